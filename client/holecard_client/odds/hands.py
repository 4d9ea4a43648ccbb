"""Every hand that is not a bust, as arrays with one place for each hand.

Here a card is only its value, from 1 for an Ace to 10, and the order of a hand does not matter.
"""

import functools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from holecard_client.odds.shoe import ACE, BEST_TOTAL, SOFT_POINTS, VALUES, Shoe

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

# A hand's key is one number, whose digits are its counts of each value.
_BASE = BEST_TOTAL + 1  # more than the most Aces that a hand can hold
_DIGITS = _BASE ** np.arange(len(VALUES), dtype=np.int64)


class Hands:
    """The hands that hold `first`, or all hands if it is 0, from the fewest cards to the most."""

    def __init__(self, first: int) -> None:
        keys = np.array([_DIGITS[first - 1] if first else 0])
        points = np.array([first])
        for value in VALUES:
            copies = np.arange(BEST_TOTAL // value + 1)[:, None]
            points = points + copies * value
            keys = (keys + copies * _DIGITS[value - 1])[points <= BEST_TOTAL]
            points = points[points <= BEST_TOTAL]
        counts = keys // _DIGITS[:, None] % _BASE
        order = np.argsort(counts.sum(axis=0), kind="stable")
        keys = keys[order]
        points = points[order]

        self.counts: Ints = np.ascontiguousarray(counts[:, order])
        """By value, then by hand: how many such cards the hand holds."""
        self.size: Ints = self.counts.sum(axis=0)
        self.soft: Mask = (self.counts[ACE - 1] > 0) & (points + SOFT_POINTS <= BEST_TOTAL)
        self.total: Ints = points + SOFT_POINTS * self.soft
        self.busts: Mask = points + np.array(VALUES)[:, None] > BEST_TOTAL
        """By value, then by hand: whether drawing that card is a bust."""

        self._keys = np.sort(keys)
        self._by_key = np.argsort(keys)
        drawn = np.where(self.busts, keys, keys + _DIGITS[:, None])
        self.after: Ints = self._by_key[np.searchsorted(self._keys, drawn)]
        """By value, then by hand: the hand that the card makes, unless it `busts`."""

        starts = np.searchsorted(self.size, np.arange(self.size[0], self.size[-1] + 2)).tolist()
        self.by_size = list(map(slice, starts, starts[1:]))

    def find(self, cards: Iterable[int]) -> int:
        """The place of a hand in the arrays."""
        key = sum(_BASE ** (value - 1) for value in cards)
        return int(self._by_key[self._keys.searchsorted(key)])

    def left_in(self, shoe: Shoe) -> Floats:
        """By value, then by hand: the cards in `shoe` once the hand is taken out of it."""
        # A hand that the shoe cannot supply is never reached, so its odds need only be finite.
        left: Floats = np.maximum(np.array(shoe, dtype=float)[:, None] - self.counts, 0.0)
        return left


@functools.cache
def hands_with(first: int) -> Hands:
    """`Hands(first)`, made once."""
    return Hands(first)


def counts_of(cards: Sequence[int]) -> Ints:
    """One hand as a column of `Hands.counts`."""
    return np.array([[cards.count(value)] for value in VALUES])


def at_least_one(cards: Floats) -> Floats:
    """Sizes of shoes, safe to divide by. No round draws from one that is empty."""
    sizes: Floats = np.maximum(cards, 1.0)
    return sizes
