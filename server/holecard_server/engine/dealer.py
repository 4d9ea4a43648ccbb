"""One round, in order: the deal, offers, the peek, turns, the dealer's hand, and settling."""

from typing import Literal

from holecard_protocol import events as e
from holecard_protocol.cards import count, is_natural, total
from holecard_protocol.errors import Refusal
from holecard_protocol.table import Action
from holecard_protocol.view import Seat
from holecard_server.engine import moves, payouts, variants
from holecard_server.engine.felt import Felt
from holecard_server.engine.state import HoleDealt

_DRAWS = {"hit": 1, "double": 1, "split": 2}


def deal(felt: Felt) -> None:
    """Deal to every seat that is ready, and play on to the first decision."""
    view = felt.view
    seats = [seat for seat in view.seats if seat and seat.ready]
    cards = felt.next_cards(2 * len(seats) + 2)
    (*first, up), (*second, hole) = cards[: len(seats) + 1], cards[len(seats) + 1 :]
    hands = [e.DealtHand(seat.number, (first[i], second[i])) for i, seat in enumerate(seats)]
    felt.conceal(HoleDealt(hole))
    felt.emit(e.Dealt(hands, up))
    for seat in seats:
        _offer(felt, seat, moves.first_offer(view.rules, seat, up))
    _after_offers(felt)


def answer(felt: Felt, seat: Seat, word: str, *, timeout: bool = False) -> None:
    """Take a seat's answer to its offer or turn, and play on to the next decision."""
    asked = seat.decision
    if asked is None or word not in asked.actions:
        choices = " or ".join(asked.actions) if asked else "wait"
        raise Refusal("illegal_action", f"{word!r:.20} is not allowed now. You may {choices}.")
    action = asked.actions[asked.actions.index(word)]
    cards = tuple(felt.next_cards(_DRAWS[action])) if action in _DRAWS else ()
    felt.emit(e.Moved(seat.number, asked.hand, action, cards, timeout))
    if asked.kind == "turn":
        _next_turn(felt, seat.number, asked.hand)
        return
    if "surrender" in asked.actions and action == "decline":
        _offer(felt, seat, moves.offer_against_ace(felt.view.rules, seat, felt.view.dealer[0]))
    _after_offers(felt)


def _ask(
    felt: Felt, seat: Seat, kind: Literal["offer", "turn"], actions: tuple[Action, ...], hand: int
) -> None:
    seconds = felt.view.settings.decision_s or None
    felt.ask(e.Asked(seat.number, felt.view.decisions + 1, kind, actions, seconds, hand))


def _offer(felt: Felt, seat: Seat, offer: Action | None) -> None:
    if offer:
        _ask(felt, seat, "offer", (offer, "decline"), 0)


def _after_offers(felt: Felt) -> None:
    view = felt.view
    if any(seat and seat.decision for seat in view.seats):
        return
    if moves.dealer_peeks(view.rules, view.dealer[0]):
        natural = is_natural([view.dealer[0], _hole(felt)])
        felt.emit(e.Peeked(natural))
        if natural:
            _finish(felt)
            return
    _next_turn(felt, 0, 0)


def _next_turn(felt: Felt, from_seat: int, from_hand: int) -> None:
    for seat in felt.view.seats[from_seat:]:
        if seat:
            for number in range(from_hand, len(seat.hands)):
                if legal := moves.legal_moves(felt.view.rules, seat, seat.hands[number]):
                    _ask(felt, seat, "turn", legal, number)
                    return
        from_hand = 0
    _finish(felt)


def _finish(felt: Felt) -> None:
    view = felt.view
    felt.emit(e.HoleTurned(_hole(felt)))
    seats, natural = view.in_round(), is_natural(view.dealer)
    waiting_totals = []
    for seat in seats:
        for hand in seat.hands:
            points = total(hand.cards)
            if not payouts.decided(view.rules, hand, len(seat.hands) > 1, points, natural):
                waiting_totals.append(points)
    while waiting_totals and _must_draw(felt):
        (card,) = felt.next_cards(1)
        if variants.dealer_discards(view.rules, view.dealer, card, waiting_totals):
            felt.emit(e.DealerDrew(card, discarded=True))
            (card,) = felt.next_cards(1)
        felt.emit(e.DealerDrew(card))
    points = total(view.dealer)
    results = [payouts.settle(view.rules, seat, points, natural) for seat in seats]
    felt.emit(e.Settled(view.round, results))


def _must_draw(felt: Felt) -> bool:
    points, soft = count(felt.view.dealer)
    return points < 17 or (points == 17 and soft and felt.view.rules.dealer_hits_soft_17)


def _hole(felt: Felt) -> str:
    assert felt.state.hole is not None
    return felt.state.hole
