"""How a dealer who throws away busting cards changes the chances of each final total."""

import functools
from collections import defaultdict

import numpy as np

from holecard_client.odds.dealer import FINAL_TOTALS, STANDS_ON, draws, final_totals
from holecard_client.odds.hands import Floats, at_least_one, counts_of
from holecard_client.odds.shoe import BEST_TOTAL, TEN, VALUES, Shoe

_CAN_BUST_FROM = BEST_TOTAL - TEN + 1
_MOST_DISCARDS = STANDS_ON - _CAN_BUST_FROM  # one at each total that can bust


def cheating_shift(shoe: Shoe, left: Floats, up: int, hits_soft_17: bool) -> Floats:
    """What cheating adds to `final_totals(left)`, where each of `left` is `shoe` less some cards.

    This is an estimate: it is exact for `shoe` less any one card, and linear from there.
    """
    base, per_card = _effects_of_removal(shoe, up, hits_soft_17)
    removed = np.array(shoe)[:, None] - left
    weight = (sum(shoe) - 1) / at_least_one(left.sum(axis=0))
    shift: Floats = base + np.einsum("tv,vh->th", per_card, removed) * weight
    return shift


@functools.lru_cache(maxsize=64)
def _effects_of_removal(shoe: Shoe, up: int, hits_soft_17: bool) -> tuple[Floats, Floats]:
    """The shift for `shoe` itself, and by value what taking out one card adds to it."""
    removed = np.eye(len(VALUES), 1 + len(VALUES), k=1)  # no card, and then each value in turn
    left = np.maximum(np.array(shoe)[:, None] - removed, 0.0)
    shifts = cheated_totals(left, up, hits_soft_17) - final_totals(left, up, hits_soft_17)
    return shifts[:, :1], shifts[:, 1:] - shifts[:, :1]


def cheated_totals(left: Floats, up: int, hits_soft_17: bool) -> Floats:
    """`final_totals` for a dealer who takes every second chance.

    A card that would bust one total would bust every later one, so it is enough to know how
    many cards were thrown away, and not which.
    """
    discards = np.arange(_MOST_DISCARDS + 1)[:, None]
    finals = np.zeros((len(FINAL_TOTALS), len(discards), left.shape[1]))
    reached: dict[int, Floats] = defaultdict(lambda: np.zeros(finals.shape[1:]))
    reached[0][0] = 1
    for number, (drawn, total, is_soft, onward, final) in enumerate(draws(up, hits_soft_17)):
        stock = left - counts_of(drawn)
        in_shoe = at_least_one(stock.sum(axis=0) - discards)
        each_card = reached.pop(number) / in_shoe
        if not is_soft and total >= _CAN_BUST_FROM:
            busting = stock[BEST_TOTAL - total :].sum(axis=0) - discards
            each_card[1:] += (each_card * busting)[:-1] / in_shoe[1:]
        for value, final_total in final:
            finals[final_total - STANDS_ON] += each_card * stock[value - 1]
        for value, hand in onward:
            reached[hand] += each_card * stock[value - 1]
    totals: Floats = finals.sum(axis=1)
    return totals
