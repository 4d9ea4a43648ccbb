"""One round, in order: the deal, offers, the peek, turns, the dealer's hand, and settling."""

from typing import Literal

from holecard_protocol import events as e
from holecard_protocol.cards import count, is_natural, total
from holecard_protocol.errors import Refusal
from holecard_protocol.table import Action
from holecard_protocol.view import Seat
from holecard_server.engine import moves, payouts, variants
from holecard_server.engine.game import Game
from holecard_server.engine.state import HoleDealt

_DRAWS = {"hit": 1, "double": 1, "split": 2}


def deal(game: Game) -> None:
    """Deal to every seat that is ready, and play on to the first decision."""
    view = game.view
    seats = [seat for seat in view.seats if seat and seat.ready]
    cards = game.next_cards(2 * len(seats) + 2)
    *first, up = cards[: len(seats) + 1]
    *second, hole = cards[len(seats) + 1 :]
    hands = [e.DealtHand(seat.number, (first[i], second[i])) for i, seat in enumerate(seats)]
    game.conceal(HoleDealt(hole))
    game.emit(e.Dealt(hands, up))
    if game.button:
        seats = in_turn(game)
    for seat in seats:
        _offer(game, seat, moves.first_offer(view.rules, seat, up))
    _after_offers(game)


def answer(game: Game, seat: Seat, word: str, *, timeout: bool = False) -> None:
    """Take a seat's answer to its offer or turn, and play on to the next decision."""
    asked = seat.decision
    if asked is None or word not in asked.actions:
        choices = " or ".join(asked.actions) if asked else "wait"
        raise Refusal("illegal_action", f"{word!r:.20} is not allowed now. You may {choices}.")
    action = asked.actions[asked.actions.index(word)]
    cards = tuple(game.next_cards(_DRAWS[action])) if action in _DRAWS else ()
    game.emit(e.Moved(seat.number, asked.hand, action, cards, timeout))
    if asked.kind == "turn":
        _next_turn(game, seat.number, asked.hand + (action == "stand"))
        return
    if "surrender" in asked.actions and action == "decline":
        _offer(game, seat, moves.offer_against_ace(game.view.rules, seat, game.view.dealer[0]))
    _after_offers(game)


def in_turn(game: Game) -> list[Seat]:
    """The seats that hold cards, from the button."""
    return [seat for seat in _up_to_button(game, game.button) if seat and seat.hands]


def _up_to_button(game: Game, from_seat: int) -> list[Seat | None]:
    """Round the table from that seat, ending with the one before the button."""
    seats = game.view.seats
    if from_seat < game.button:
        return seats[from_seat : game.button]
    return seats[from_seat:] + seats[: game.button]


def _ask(
    game: Game, seat: Seat, kind: Literal["offer", "turn"], actions: tuple[Action, ...], hand: int
) -> None:
    seconds = game.view.settings.decision_s or None
    game.ask(e.Asked(seat.number, game.view.decisions + 1, kind, actions, seconds, hand))


def _offer(game: Game, seat: Seat, offer: Action | None) -> None:
    if offer:
        _ask(game, seat, "offer", (offer, "decline"), 0)


def _after_offers(game: Game) -> None:
    view = game.view
    if any(seat and seat.decision for seat in view.seats):
        return
    if moves.dealer_peeks(view.rules, view.dealer[0]):
        natural = is_natural([view.dealer[0], _hole(game)])
        game.emit(e.Peeked(natural))
        if natural:
            _finish(game)
            return
    _next_turn(game, game.button, 0)


def _next_turn(game: Game, from_seat: int, from_hand: int) -> None:
    for seat in _up_to_button(game, from_seat) if game.button else game.view.seats[from_seat:]:
        if seat:
            for number in range(from_hand, len(seat.hands)):
                if legal := moves.legal_moves(game.view.rules, seat, seat.hands[number]):
                    _ask(game, seat, "turn", legal, number)
                    return
        from_hand = 0
    _finish(game)


def _finish(game: Game) -> None:
    view = game.view
    game.emit(e.HoleTurned(_hole(game)))
    seats = view.in_round()
    natural = is_natural(view.dealer)
    waiting_totals = []
    for seat in seats:
        for hand in seat.hands:
            points = total(hand.cards)
            if not payouts.decided(view.rules, hand, len(seat.hands) > 1, points, natural):
                waiting_totals.append(points)
    while waiting_totals and _must_draw(game):
        (card,) = game.next_cards(1)
        if variants.dealer_discards(view.rules, view.dealer, card, waiting_totals):
            game.emit(e.DealerDrew(card, discarded=True))
            (card,) = game.next_cards(1)
        game.emit(e.DealerDrew(card))
    points = total(view.dealer)
    results = [payouts.settle(view.rules, seat, points, natural) for seat in seats]
    game.settle(e.Settled(view.round, results))


def _must_draw(game: Game) -> bool:
    points, soft = count(game.view.dealer)
    return points < 17 or (points == 17 and soft and game.view.rules.dealer_hits_soft_17)


def _hole(game: Game) -> str:
    assert game.state.hole is not None
    return game.state.hole
