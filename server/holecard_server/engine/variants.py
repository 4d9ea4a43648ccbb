"""The extras: bonus hands, Charlies, Spanish 21 and second chances.

With these options off, every function here says no, and the base rules are the whole game.
"""

from collections.abc import Sequence

from holecard_protocol.cards import Card, total
from holecard_protocol.rules import Rules
from holecard_protocol.table import Action, Hand, Outcome

Payout = tuple[Outcome, int]
"""An outcome, and its net in tenths for each credit of the hand's bet."""


# Bonus hands and Charlies


def is_charlie(rules: Rules, hand: Hand, split: bool) -> bool:
    return len(hand.cards) == rules.charlie and not split


def automatic_winner(rules: Rules, hand: Hand, split: bool, points: int) -> Payout | None:
    """For a hand that is not bust. It still loses to a dealer's natural."""
    may_be_bonus = rules.bonus_hands and points == 21 and not split
    if may_be_bonus and (len(hand.cards) == 6 or _is_678_or_777(hand.cards)):
        return "bonus", 15
    return ("charlie", 10) if is_charlie(rules, hand, split) else None


def _is_678_or_777(cards: Sequence[Card]) -> bool:
    return "".join(sorted(card[0] for card in cards)) in ("678", "777")


# Spanish 21


def doubles_on_any_cards(rules: Rules) -> bool:
    return rules.spanish_21


def after_double(rules: Rules) -> tuple[Action, ...]:
    """The rescue."""
    return ("stand", "surrender") if rules.spanish_21 else ()


def spanish_payout(hand: Hand, points: int, blackjack: Payout | None) -> Payout | None:
    """These stand whatever the dealer holds. `blackjack` is given if the hand is a natural."""
    if hand.surrendered:
        return ("surrender", -5) if hand.doubled else None
    if points != 21:
        return None
    bonus = 0 if hand.doubled else _spanish_bonus(hand.cards)
    return blackjack or (("bonus", bonus) if bonus else ("win", 10))


def _spanish_bonus(cards: Sequence[Card]) -> int:
    if _is_678_or_777(cards):
        suits = {card[1] for card in cards}
        return 30 if suits == {"s"} else 20 if len(suits) == 1 else 15
    return {5: 15, 6: 20, 7: 30}.get(min(len(cards), 7), 0)


# Second chances


def dealer_discards(
    rules: Rules, dealer: Sequence[Card], card: Card, waiting_totals: Sequence[int]
) -> bool:
    return (
        rules.second_chances
        and total([*dealer, card]) > 21
        and any(points >= 17 for points in waiting_totals)
    )
