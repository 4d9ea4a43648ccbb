"""A second opinion on what a hand is worth, and on when the dealer draws."""

from collections.abc import Sequence

from holecard_protocol.rules import Rules
from holecard_protocol.table import Hand

_PIPS = dict(zip("A23456789TJQK", (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10), strict=True))
_NATURAL_PAYS = {"3:2": 15, "6:5": 12, "1:1": 10}

Verdict = tuple[str, int]
"""An outcome, and the tenths that it wins for each credit bet."""


def low_total(cards: Sequence[str]) -> int:
    return sum([_PIPS[card[0]] for card in cards])


def best_total(cards: Sequence[str]) -> int:
    low = low_total(cards)
    return low + 10 if low < 12 and any(card[0] == "A" for card in cards) else low


def is_blackjack(cards: Sequence[str]) -> bool:
    return len(cards) == 2 and best_total(cards) == 21


def dealer_must_draw(rules: Rules, dealer: Sequence[str]) -> bool:
    points = best_total(dealer)
    return points < 17 or (rules.dealer_hits_soft_17 and points == 17 != low_total(dealer))


def judge(rules: Rules, hand: Hand, split: bool, dealer: Sequence[str]) -> Verdict:
    decided = without_draws(rules, hand, split, is_blackjack(dealer))
    if decided:
        return decided
    ours = best_total(hand.cards)
    theirs = best_total(dealer)
    if theirs > 21 or ours > theirs:
        return "win", 10
    return ("push", 0) if ours == theirs else ("lose", -10)


def without_draws(rules: Rules, hand: Hand, split: bool, dealer_blackjack: bool) -> Verdict | None:
    """The verdict on a hand that nothing the dealer draws could change."""
    cards = hand.cards
    points = best_total(hand.cards)
    if hand.even_money:
        return "even_money", 10
    if hand.surrendered:
        too_late = dealer_blackjack and rules.surrender == "late" and not hand.doubled
        return ("lose", -10) if too_late else ("surrender", -5)
    if points > 21:
        return "bust", -10
    if points == 21 and len(cards) == 2 and not split:
        tied = dealer_blackjack and not rules.spanish_21
        return ("push", 0) if tied else ("blackjack", _NATURAL_PAYS[rules.blackjack_pays])
    if points == 21 and rules.spanish_21:
        bonus = 0 if hand.doubled else _spanish_bonus(cards)
        return ("bonus", bonus) if bonus else ("win", 10)
    if dealer_blackjack:
        return "lose", -10
    if split:
        return None
    if rules.bonus_hands and points == 21 and (len(cards) == 6 or _is_lucky_three(cards)):
        return "bonus", 15
    return ("charlie", 10) if len(cards) == rules.charlie else None


def _is_lucky_three(cards: Sequence[str]) -> bool:
    return "".join(sorted(card[0] for card in cards)) in ("678", "777")


def _spanish_bonus(cards: Sequence[str]) -> int:
    if _is_lucky_three(cards):
        suits = {card[1] for card in cards}
        return 15 if len(suits) > 1 else 30 if suits == {"s"} else 20
    return {5: 15, 6: 20, 7: 30}.get(min(len(cards), 7), 0)
