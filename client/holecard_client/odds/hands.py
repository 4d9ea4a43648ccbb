"""Every hand that is not a bust, as arrays with one place for each hand.

Here a card is only its value, from 1 for an Ace to 10, and the order of a hand does not matter.
"""

import functools
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from holecard_protocol.rules import Rules

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Shoe = tuple[int, ...]
"""How many cards of each value are left, Aces first."""

ACE, TEN = 1, 10
VALUES = range(ACE, TEN + 1)

# No hand has 32 cards of a value, so its counts are the digits of one number.
_DIGITS = 32 ** np.arange(10, dtype=np.int64)


def fresh_shoe(rules: Rules, without: Iterable[int] = ()) -> Shoe:
    shoe = [4 * rules.decks] * 9 + [(12 if rules.spanish_21 else 16) * rules.decks]
    for value in without:
        shoe[value - 1] -= 1
    return tuple(shoe)


class Hands:
    """The hands that hold `first`, or all hands if it is 0, from the fewest cards to the most."""

    def __init__(self, first: int) -> None:
        keys, points = np.array([_DIGITS[first - 1] if first else 0]), np.array([first])
        for value in VALUES:
            copies = np.arange(21 // value + 1)[:, None]
            keys, points = keys + copies * _DIGITS[value - 1], points + copies * value
            keys, points = keys[points <= 21], points[points <= 21]
        counts = keys // _DIGITS[:, None] % 32
        order = np.argsort(counts.sum(axis=0), kind="stable")
        keys, points = keys[order], points[order]

        self.counts: Ints = np.ascontiguousarray(counts[:, order])
        """By value, then by hand: how many such cards the hand holds."""
        self.size: Ints = self.counts.sum(axis=0)
        self.soft: Mask = (self.counts[0] > 0) & (points <= 11)
        self.total: Ints = points + 10 * self.soft
        self.busts: Mask = points + np.array(VALUES)[:, None] > 21
        """By value, then by hand: whether drawing that card is a bust."""

        self._keys, self._by_key = np.sort(keys), np.argsort(keys)
        drawn = np.where(self.busts, keys, keys + _DIGITS[:, None])
        self.after: Ints = self._by_key[np.searchsorted(self._keys, drawn)]
        """By value, then by hand: the hand that the card makes, unless it `busts`."""

        starts = np.searchsorted(self.size, np.arange(self.size[0], self.size[-1] + 2)).tolist()
        self.by_size = list(map(slice, starts, starts[1:]))

    def find(self, cards: Iterable[int]) -> int:
        """The place of a hand in the arrays."""
        key = sum(32 ** (value - 1) for value in cards)
        return int(self._by_key[self._keys.searchsorted(key)])

    def left_in(self, shoe: Shoe) -> Floats:
        """By value, then by hand: the cards in `shoe` once the hand is taken out of it."""
        # A hand that the shoe cannot supply is never reached, so its odds need only be finite.
        left: Floats = np.maximum(np.array(shoe, dtype=float)[:, None] - self.counts, 0.0)
        return left


@functools.cache
def hands_with(first: int) -> Hands:
    return Hands(first)
