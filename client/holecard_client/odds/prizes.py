"""Hands that win whatever the dealer draws: bonus hands, Charlies, and 21 in Spanish 21."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from holecard_client.odds.hands import Floats, Hands, Mask, counts_of, hands_with
from holecard_client.odds.shoe import BEST_TOTAL, SUITS
from holecard_protocol.rules import Rules

NATURAL_PAYS = {"3:2": 1.5, "6:5": 1.2, "1:1": 1.0}

_TRIPLES = ((6, 7, 8), (7, 7, 7))
_BONUS_PAYS = 1.5
_BONUS_21_CARDS = 6

# These are Spanish 21's.
_MIXED_PAYS = 1.5
_SUITED_PAYS = {"c": 2.0, "d": 2.0, "h": 2.0, "s": 3.0}
_LONG_21_PAYS = {5: 1.5, 6: 2.0, 7: 3.0}  # from this many cards up


@functools.lru_cache(maxsize=128)
def prizes(rules: Rules, split_card: int, *, doubled: bool) -> Floats:
    """What each of `hands_with(split_card)` wins outright for each unit staked on it, or 0 if it
    must beat the dealer. `split_card` is 0 for a hand that was not split.
    """
    hands = hands_with(split_card)
    pays = np.zeros(len(hands.size))
    is_21 = hands.total == BEST_TOTAL
    if rules.spanish_21:
        pays[is_21] = 1
        if not doubled:
            for cards, bonus in _LONG_21_PAYS.items():
                pays[is_21 & (hands.size >= cards)] = bonus
            for triple in _TRIPLES:
                pays[_is(hands, triple)] = _average_over_suits(triple, rules.decks)
    elif not split_card:
        if rules.charlie:
            pays[hands.size >= rules.charlie] = 1
        if rules.bonus_hands:
            pays[is_21 & (hands.size == _BONUS_21_CARDS)] = _BONUS_PAYS
            for triple in _TRIPLES:
                pays[_is(hands, triple)] = _BONUS_PAYS
    return pays


def suit_premium(decks: int, cards: Sequence[str], gone: Sequence[str]) -> tuple[int, float] | None:
    """If one card can make these two a Spanish 6-7-8 or 7-7-7: that card's value, and how much
    more the hand then pays on average, given its suits, than `prizes` allows for.

    `gone` are the other cards that have left the shoe. One with no suit says nothing of suits.
    """
    if len(cards) != 2 or any(card[0] not in "678" or len(card) == 1 for card in cards):
        return None
    values = [int(card[0]) for card in cards]
    needed = BEST_TOTAL - sum(values)
    triple = tuple(sorted([*values, needed]))
    if triple not in _TRIPLES:
        return None
    pays = _MIXED_PAYS
    suit = cards[0][1]
    if suit == cards[1][1]:
        seen = [card[1] for card in (*cards, *gone) if card[0] == str(needed) and card[1:]]
        suited = max(decks - seen.count(suit), 0) / max(SUITS * decks - len(seen), 1)
        pays += suited * (_SUITED_PAYS[suit] - _MIXED_PAYS)
    return needed, pays - _average_over_suits(triple, decks)


def _is(hands: Hands, cards: Sequence[int]) -> Mask:
    same: Mask = (counts_of(cards) == hands.counts).all(axis=0)
    return same


def _average_over_suits(triple: tuple[int, ...], decks: int) -> float:
    one_suit = math.prod(
        math.perm(decks, triple.count(value)) / math.perm(SUITS * decks, triple.count(value))
        for value in set(triple)
    )
    return _MIXED_PAYS + one_suit * sum(pays - _MIXED_PAYS for pays in _SUITED_PAYS.values())
