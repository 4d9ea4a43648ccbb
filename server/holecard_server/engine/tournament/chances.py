"""How hands tend to end, as house bots reckon it: from an endless shoe, with no bonus hands.

A card is its points, with an Ace as 1. A hand is its total, and whether that is soft.
"""

import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

from holecard_server.engine import house_bots

_T = TypeVar("_T")
Chances = Mapping[_T, float]
"""Each thing that may happen, and how likely it is."""

BUST = 22
BLACKJACK = 23  # with the totals, the ways in which a hand can end
CARDS: Chances[int] = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}


def mixed(parts: Iterable[tuple[Chances[_T], float]]) -> dict[_T, float]:
    """The chances in all, from those of several cases and the chance of each case."""
    whole: dict[_T, float] = defaultdict(float)
    for chances, weight in parts:
        for thing, chance in chances.items():
            whole[thing] += chance * weight
    return dict(whole)


def with_card(total: int, soft: bool, card: int) -> tuple[int, bool]:
    """The hand after one more card."""
    hard = total - 10 * soft + card
    if (soft or card == 1) and hard <= 11:
        return hard + 10, True
    return min(hard, BUST), False


def pays(mine: int, dealers: int) -> int:
    """What a hand that is no blackjack wins, in bets."""
    if mine == BUST or dealers == BLACKJACK:
        return -1
    return 1 if dealers == BUST or mine > dealers else 0 if mine == dealers else -1


@functools.cache
def dealer_endings(up: int, hits_soft_17: bool, has_peeked: bool) -> Chances[int]:
    """How the dealer's hand ends. If play goes on after a peek, it is no blackjack."""
    holes = {card: p for card, p in CARDS.items() if not (has_peeked and {up, card} == {1, 10})}
    hands = {card: with_card(*with_card(0, False, up), card) for card in holes}
    return mixed(
        (
            {BLACKJACK: 1.0}
            if hands[card][0] == 21
            else _drawn(*hands[card], 17, 17 + hits_soft_17),
            chance / sum(holes.values()),
        )
        for card, chance in holes.items()
    )


def player_endings(total: int, soft: bool, up: int) -> Chances[int]:
    """How a hand ends that hits and stands in the usual way."""
    return _drawn(total, soft, house_bots.stands_on(False, up), house_bots.stands_on(True, up))


@functools.cache
def _drawn(total: int, soft: bool, hard_stop: int, soft_stop: int) -> Chances[int]:
    if total >= (soft_stop if soft else hard_stop):
        return {total: 1.0}
    return mixed(
        (_drawn(*with_card(total, soft, card), hard_stop, soft_stop), chance)
        for card, chance in CARDS.items()
    )


@functools.cache
def undealt_results(blackjack_pays: float) -> list[tuple[float, Chances[float]]]:
    """What a hand that is not yet dealt wins, in bets: if the dealer busts, is weak, or is strong.

    Each of the three comes after its own chance. They are kept apart because all the hands at a
    table face one dealer, and so tend to win and lose together.
    """
    cases: list[list[tuple[Chances[float], float]]] = [[], [], []]
    for up, up_chance in CARDS.items():
        endings = mixed(
            (_fresh_endings(first, second, up), CARDS[first] * CARDS[second])
            for first in CARDS
            for second in CARDS
        )
        for dealers, chance in dealer_endings(up, False, False).items():
            case = cases[0 if dealers == BUST else 1 if dealers < 20 else 2]
            for (mine, bets), my_chance in endings.items():
                won: float = bets * pays(mine, dealers)
                if mine == BLACKJACK:
                    won = blackjack_pays * (dealers != BLACKJACK)
                case.append(({won: 1.0}, up_chance * chance * my_chance))
    weights = [sum(chance for _, chance in case) for case in cases]
    return [(w, mixed([(mixed(case), 1 / w)])) for w, case in zip(weights, cases, strict=True)]


def _fresh_endings(first: int, second: int, up: int) -> Chances[tuple[int, int]]:
    """How two cards end, and with how many bets on them."""
    total, soft = with_card(*with_card(0, False, first), second)
    if total == 21:
        return {(BLACKJACK, 1): 1.0}
    if total in (10, 11) and 1 < up < total:
        return mixed(({(with_card(total, soft, card)[0], 2): 1.0}, p) for card, p in CARDS.items())
    return {(ending, 1): chance for ending, chance in player_endings(total, soft, up).items()}
