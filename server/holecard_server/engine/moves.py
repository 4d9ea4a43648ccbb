"""What a seat may do: the offers before play, and the moves on its turn."""

from holecard_protocol.cards import POINTS, Card, is_ace, is_natural, total
from holecard_protocol.credits import TENTHS
from holecard_protocol.rules import Rules
from holecard_protocol.table import Action, Hand
from holecard_protocol.view import Seat
from holecard_server.engine import variants

_DOUBLE_ON = {"any": range(21), "9-11": range(9, 12), "10-11": range(10, 12)}


def dealer_peeks(rules: Rules, up: Card) -> bool:
    return rules.peek_on_ace if is_ace(up) else rules.peek_on_ten and POINTS[up] == 10


def first_offer(rules: Rules, seat: Seat, up: Card) -> Action | None:
    if rules.surrender == "early" and dealer_peeks(rules, up) and not has_natural(seat):
        return "surrender"
    return offer_against_ace(rules, seat, up)


def offer_against_ace(rules: Rules, seat: Seat, up: Card) -> Action | None:
    bet = seat.hands[0].bet
    if not is_ace(up) or bet is None:
        return None
    if rules.even_money and has_natural(seat):
        return "even_money"
    if rules.insurance and _can_pay(seat, bet * TENTHS // 2):
        return "insurance"
    return None


def has_natural(seat: Seat) -> bool:
    return is_natural(seat.hands[0].cards, split=len(seat.hands) > 1)


def legal_moves(rules: Rules, seat: Seat, hand: Hand) -> tuple[Action, ...]:
    """The moves open to a hand, or none if it has ended."""
    if hand.stood or hand.surrendered:
        return ()
    points = total(hand.cards)
    split = len(seat.hands) > 1
    if points >= 21 or variants.is_charlie(rules, hand, split):
        return ()
    if hand.doubled:
        return variants.after_double(rules)

    two_cards = len(hand.cards) == 2
    split_ace = split and is_ace(hand.cards[0])
    can_match_bet = _can_pay(seat, (hand.bet or 0) * TENTHS)
    moves: tuple[Action, ...] = ("hit", "stand")
    if split_ace and rules.split_aces == "one_card":
        moves = ("stand",)
    if (
        can_match_bet
        and (two_cards or variants.doubles_on_any_cards(rules))
        and points in _DOUBLE_ON[rules.double_on]
        and (not split or rules.double_after_split)
        and (not split_ace or rules.split_aces == "hit_or_double")
    ):
        moves += ("double",)
    if (
        can_match_bet
        and two_cards
        and _is_pair(rules, *hand.cards)
        and len(seat.hands) < rules.resplits + 2
        and (not split_ace or rules.resplit_aces)
    ):
        moves += ("split",)
    if two_cards and not split and rules.surrender != "none":
        moves += ("surrender",)
    return moves if len(moves) > 1 else ()


def _is_pair(rules: Rules, left: Card, right: Card) -> bool:
    return POINTS[left] == POINTS[right] if rules.split_any_tens else left[0] == right[0]


def _can_pay(seat: Seat, tenths: int) -> bool:
    return seat.player.stack_tenths is None or seat.player.stack_tenths >= tenths
