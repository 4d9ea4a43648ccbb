"""The chances of the dealer's final totals, for many shoes at once."""

import functools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from holecard_client.odds.hands import Floats, Ints, at_least_one, hands_with
from holecard_client.odds.shoe import ACE, BEST_TOTAL, TEN, VALUES, Shoe, total_of

STANDS_ON = 17
FINAL_TOTALS = np.arange(STANDS_ON, BEST_TOTAL + 1)
BLACKJACK_HOLE = {ACE: TEN, TEN: ACE}
"""The hole card that makes a natural of each up card."""


class Draw(NamedTuple):
    """A hand that the dealer must draw to, and what each card that is no bust makes of it."""

    drawn: tuple[int, ...]
    """The values after the up card, sorted."""
    total: int
    is_soft: bool
    onward: list[tuple[int, int]]
    """A card's value, and the number of the `Draw` that it leads to."""
    final: list[tuple[int, int]]
    """A card's value, and the total on which the dealer then stands."""


@functools.cache
def draws(up: int, hits_soft_17: bool) -> list[Draw]:
    """The dealer's drawing hands. Each comes after all those that lead to it."""
    numbers: dict[tuple[int, ...], int] = {(): 0}
    queue: list[tuple[int, ...]] = [()]
    found = []
    for drawn in queue:
        draw = Draw(drawn, *total_of((up, *drawn)), [], [])
        for value in VALUES[: BEST_TOTAL - up - sum(drawn)]:
            hand = tuple(sorted((*drawn, value)))
            total, is_soft = total_of((up, *hand))
            if total > STANDS_ON or (total == STANDS_ON and not (is_soft and hits_soft_17)):
                draw.final.append((value, total))
                continue
            if hand not in numbers:
                numbers[hand] = len(queue)
                queue.append(hand)
            draw.onward.append((value, numbers[hand]))
        found.append(draw)
    return found


class _Group(NamedTuple):
    """The `draws` that have one total. The same cards end them, so they are worked out together."""

    numbers: Ints
    sizes: Ints
    before: Ints
    """For each, one of the draws that lead to it."""
    last: Ints
    """For each, the row of the value that leads from `before` to it."""
    copies: Ints
    """For each, how many cards of that value `before` has drawn already."""
    orders: Floats
    """For each, in how many orders the dealer can draw its cards."""
    ending: Ints
    """The rows of the values on which the dealer then stands."""
    totals: Ints
    """The row of the total that each of `ending` makes."""
    held: Floats
    """By `ending`, then by draw: how many such cards it has drawn, times its `orders`."""


@functools.cache
def _groups(up: int, hits_soft_17: bool) -> list[_Group]:
    """Each comes after those that lead to it. The first is the up card alone."""
    every = draws(up, hits_soft_17)
    orders = np.zeros(len(every))
    orders[0] = 1
    steps = np.zeros((len(every), 3), dtype=np.int64)
    by_total = defaultdict(list)
    for number, draw in enumerate(every):
        by_total[sum(draw.drawn), draw.is_soft].append(number)
        for value, onward in draw.onward:
            orders[onward] += orders[number]
            steps[onward] = number, value - 1, draw.drawn.count(value)

    def group(numbers: list[int]) -> _Group:
        hands = [every[number].drawn for number in numbers]
        values, totals = np.array(every[numbers[0]].final, dtype=np.int64).reshape(-1, 2).T
        held = np.array([[hand.count(value) for hand in hands] for value in values])
        before, last, copies = steps[numbers].T
        return _Group(
            numbers=np.array(numbers),
            sizes=np.array([len(hand) for hand in hands]),
            before=before,
            last=last,
            copies=copies,
            orders=orders[numbers],
            ending=values - 1,
            totals=totals - STANDS_ON,
            held=held.reshape(len(values), len(hands)) * orders[numbers],
        )

    return [group(by_total[key]) for key in sorted(by_total)]


def final_totals(left: Floats, up: int, hits_soft_17: bool) -> Floats:
    """By `FINAL_TOTALS`, then by shoe: its chance, with a natural counted as 21.

    `left` has the cards in each shoe, by value. What the chances lack of 1 is a bust.
    """
    one_in = 1 / at_least_one(left.sum(axis=0) - np.arange(STANDS_ON)[:, None])
    finals = np.zeros((len(FINAL_TOTALS), left.shape[1]))
    # By draw: the chance of its cards in one order, and then of one particular card. Every order
    # is as likely as another, so it is enough to follow one.
    each_card = np.empty((len(draws(up, hits_soft_17)), left.shape[1]))
    for group in _groups(up, hits_soft_17):
        chances = one_in[group.sizes]
        if group.sizes.any():
            chances *= each_card[group.before]
            chances *= left[group.last] - group.copies[:, None]
        each_card[group.numbers] = chances
        # The cards that end a draw are those in the shoe, less those that it holds itself.
        # `@` would start threads, which are slower on a busy machine than `einsum` is.
        finals[group.totals] += left[group.ending] * np.einsum("d,ds->s", group.orders, chances)
        finals[group.totals] -= np.einsum("vd,ds->vs", group.held, chances)
    return finals


@functools.lru_cache(maxsize=400)
def final_totals_by_hand(shoe: Shoe, first: int, up: int, hits_soft_17: bool) -> Floats:
    """`final_totals` against each of `hands_with(first)`.

    Most of the time goes here, and few options matter to it, so tables share the answers.
    """
    return final_totals(hands_with(first).left_in(shoe), up, hits_soft_17)
