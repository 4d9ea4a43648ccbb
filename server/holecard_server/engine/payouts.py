"""What each hand wins or loses, exactly."""

from holecard_protocol.cards import total
from holecard_protocol.credits import TENTHS
from holecard_protocol.events import HandResult, SeatResult
from holecard_protocol.rules import Rules
from holecard_protocol.table import Hand
from holecard_protocol.view import Seat
from holecard_server.engine import variants
from holecard_server.engine.variants import Payout

BLACKJACK_PAYS = {"3:2": 15, "6:5": 12, "1:1": 10}
_WIN: Payout = ("win", 10)
_PUSH: Payout = ("push", 0)
_LOSE: Payout = ("lose", -10)


def decided(rules: Rules, hand: Hand, split: bool, points: int, natural: bool) -> Payout | None:
    """The payout of a hand that does not wait on the dealer's total. The first rule to fit wins.

    `points` is the hand's total, and `natural` is the dealer's.
    """
    blackjack: Payout | None = None
    if points == 21 and len(hand.cards) == 2 and not split:
        blackjack = ("blackjack", BLACKJACK_PAYS[rules.blackjack_pays])
    if rules.spanish_21 and (payout := variants.spanish_payout(hand, points, blackjack)):
        return payout

    if hand.even_money:
        return "even_money", 10
    if hand.surrendered:
        return _LOSE if natural and rules.surrender == "late" else ("surrender", -5)
    if points > 21:
        return "bust", -10
    if blackjack:
        return _PUSH if natural else blackjack
    if natural:
        return _LOSE
    return variants.automatic_winner(rules, hand, split, points)


def against(points: int, dealer_points: int) -> Payout:
    if dealer_points > 21 or points > dealer_points:
        return _WIN
    return _PUSH if points == dealer_points else _LOSE


def settle(rules: Rules, seat: Seat, dealer_points: int, natural: bool) -> SeatResult:
    split = len(seat.hands) > 1
    hands = []
    staked = 0
    net = 0
    for hand in seat.hands:
        points = total(hand.cards)
        outcome, pays = decided(rules, hand, split, points, natural) or against(
            points, dealer_points
        )
        if hand.bet is None:
            hands.append(HandResult(outcome))
        else:
            hands.append(HandResult(outcome, hand.bet * pays))
            staked += hand.bet * TENTHS
            net += hand.bet * pays
    if not staked:
        return SeatResult(seat.number, hands)

    insurance = None
    if seat.insurance_tenths:
        insurance = seat.insurance_tenths * (2 if natural else -1)
        staked += seat.insurance_tenths
        net += insurance
    stack = seat.player.stack_tenths
    stack = None if stack is None else stack + staked + net
    return SeatResult(seat.number, hands, net, stack, insurance)
