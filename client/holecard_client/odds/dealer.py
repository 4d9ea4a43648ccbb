"""The chances of the dealer's final totals, for many shoes at once."""

import functools
from typing import NamedTuple

import numpy as np

from holecard_client.odds.hands import Floats, at_least_one, hands_with
from holecard_client.odds.shoe import ACE, TEN, VALUES, Shoe

BLACKJACK_HOLE = {ACE: TEN, TEN: ACE}
"""The hole card that makes a natural of each up card."""


class Draw(NamedTuple):
    """A hand that the dealer must draw to, and what each card that is no bust makes of it."""

    drawn: tuple[int, ...]
    hard_total: int | None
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
        points = up + sum(drawn)
        has_ace = ACE in (up, *drawn)
        draw = Draw(drawn, None if has_ace and points <= 11 else points, [], [])
        for value in VALUES[: 21 - points]:
            soft = (has_ace or value == ACE) and points + value <= 11
            total = points + value + 10 * soft
            if total > 17 or (total == 17 and not (soft and hits_soft_17)):
                draw.final.append((value, total))
                continue
            hand = tuple(sorted((*drawn, value)))
            if hand not in numbers:
                numbers[hand] = len(queue)
                queue.append(hand)
            draw.onward.append((value, numbers[hand]))
        found.append(draw)
    return found


def final_totals(left: Floats, up: int, hits_soft_17: bool) -> Floats:
    """By total from 17 to 21, then by shoe: its chance, with a natural counted as 21.

    `left` has the cards in each shoe, by value. What the chances lack of 1 is a bust.
    """
    # The arrays are worked on one row at a time, which keeps them in the processor's cache.
    stock = [[left[value - 1] - copies for copies in range(16 // value + 1)] for value in VALUES]
    one_in = list(1 / at_least_one(left.sum(axis=0) - np.arange(16)[:, None]))
    finals = np.zeros((5, left.shape[1]))
    by_total = dict(enumerate(finals, start=17))
    reached = {0: np.ones(left.shape[1])}
    for number, (drawn, _, onward, final) in enumerate(draws(up, hits_soft_17)):
        each_card = reached.pop(number) * one_in[len(drawn)]
        for value, total in final:
            by_total[total] += each_card * stock[value - 1][drawn.count(value)]
        for value, hand in onward:
            chance = each_card * stock[value - 1][drawn.count(value)]
            if hand in reached:
                reached[hand] += chance
            else:
                reached[hand] = chance
    return finals


@functools.lru_cache(maxsize=400)
def final_totals_by_hand(shoe: Shoe, first: int, up: int, hits_soft_17: bool) -> Floats:
    """`final_totals` against each of `hands_with(first)`.

    Nearly all the time goes here, and few options matter to it, so tables share the answers.
    """
    return final_totals(hands_with(first).left_in(shoe), up, hits_soft_17)
