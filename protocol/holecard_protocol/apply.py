"""How each event changes the view. Nothing is decided here.

Play, recovery and every client run this one code, so a snapshot and the events after it always
equal the server's view.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec.structs import replace

from holecard_protocol import events as e
from holecard_protocol.credits import TENTHS
from holecard_protocol.table import LOSSES, Hand, Shoe
from holecard_protocol.view import Seat, TableView

_E = TypeVar("_E", bound=e.Event)
_CHANGES: dict[type[e.Event], Callable[[TableView, Any], None]] = {}


def apply(view: TableView, event: e.Event) -> None:
    view.seq = event.seq
    change = _CHANGES.get(type(event))
    if change:
        change(view, event)


def _change(function: Callable[[TableView, _E], None]) -> Callable[[TableView, _E], None]:
    _CHANGES[function.__annotations__["event"]] = function
    return function


def _stake(seat: Seat, tenths: int) -> None:
    if seat.player.stack_tenths is not None:
        seat.player.stack_tenths -= tenths


def _answered(seat: Seat) -> None:
    seat.decision = seat.clock_s = None


def _return_bet(seat: Seat) -> None:
    _stake(seat, -(seat.bet or 0) * TENTHS)
    seat.ready = False
    seat.bet = None
    _answered(seat)


# Seats


@_change
def _sat(view: TableView, event: e.Sat) -> None:
    view.seats[event.seat] = Seat(event.seat, replace(event.player), event.seq)


@_change
def _seat_freed(view: TableView, event: e.SeatFreed) -> None:
    view.seats[event.seat] = None


@_change
def _presence_changed(view: TableView, event: e.PresenceChanged) -> None:
    seat = view.seat(event.seat)
    seat.presence = event.presence
    seat.timeouts = 0


@_change
def _sat_out(view: TableView, event: e.SatOut) -> None:
    seat = view.seat(event.seat)
    seat.sitting_out = event.out
    if not event.out:
        seat.timeouts = 0


@_change
def _rebought(view: TableView, event: e.Rebought) -> None:
    player = view.seat(event.seat).player
    player.stack_tenths = event.stack_tenths
    player.rebuys += 1


@_change
def _renamed(view: TableView, event: e.Renamed) -> None:
    view.seat(event.seat).player.name = event.name
    if contest := view.tournament:
        ranks = (
            replace(r, name=event.name) if r.seat == event.seat else r for r in contest.ranking
        )
        view.tournament = replace(contest, ranking=tuple(ranks))


# Decisions


@_change
def _asked(view: TableView, event: e.Asked) -> None:
    seat = view.seat(event.seat)
    seat.decision = event
    seat.clock_s = event.seconds
    view.decisions = event.decision


@_change
def _clock_set(view: TableView, event: e.ClockSet) -> None:
    for number in event.seats:
        seat = view.seat(number)
        seat.clock_s = event.seconds
        seat.had_grace |= event.grace


# A round


@_change
def _betting_opened(view: TableView, event: e.BettingOpened) -> None:
    view.round = event.round
    view.phase = "betting"


@_change
def _bet_placed(view: TableView, event: e.BetPlaced) -> None:
    seat = view.seat(event.seat)
    _answered(seat)
    seat.ready = True
    if event.amount:
        seat.bet = seat.last_bet = event.amount
        _stake(seat, event.amount * TENTHS)
    if not event.timeout:
        seat.timeouts = 0
    elif view.tournament:
        seat.timeouts += 1


@_change
def _passed(view: TableView, event: e.Passed) -> None:
    seat = view.seat(event.seat)
    _return_bet(seat)
    seat.timeouts += event.timeout


@_change
def _dealt(view: TableView, event: e.Dealt) -> None:
    view.phase = "playing"
    view.dealer = [event.up]
    view.discards = []
    view.shoe.dealt += 2 * len(event.hands) + 2
    for seat in view.occupied():
        seat.hands = []
        seat.had_grace = False
        seat.insurance_tenths = seat.net_tenths = None
    for hand in event.hands:
        seat = view.seat(hand.seat)
        seat.hands.append(Hand(list(hand.cards), seat.bet))
        seat.ready = False
        seat.bet = None


@_change
def _moved(view: TableView, event: e.Moved) -> None:
    seat = view.seat(event.seat)
    hand = seat.hands[event.hand]
    action = event.action
    _answered(seat)
    seat.timeouts = seat.timeouts + 1 if event.timeout else 0
    view.shoe.dealt += len(event.cards)
    if action == "stand":
        hand.stood = True
    elif action == "hit":
        hand.cards += event.cards
    elif action == "double":
        hand.cards += event.cards
        hand.doubled = True
        if hand.bet:
            _stake(seat, hand.bet * TENTHS)
            hand.bet *= 2
    elif action == "split":
        seat.hands.insert(event.hand + 1, Hand([hand.cards[1], event.cards[1]], hand.bet))
        hand.cards[1] = event.cards[0]
        _stake(seat, (hand.bet or 0) * TENTHS)
    elif action == "surrender":
        hand.surrendered = True
    elif action == "even_money":
        hand.even_money = True
    elif action == "insurance":
        seat.insurance_tenths = (hand.bet or 0) * TENTHS // 2
        _stake(seat, seat.insurance_tenths)


@_change
def _hole_turned(view: TableView, event: e.HoleTurned) -> None:
    view.dealer.append(event.card)


@_change
def _dealer_drew(view: TableView, event: e.DealerDrew) -> None:
    (view.discards if event.discarded else view.dealer).append(event.card)
    view.shoe.dealt += 1


@_change
def _settled(view: TableView, event: e.Settled) -> None:
    view.phase = "settled"
    for result in event.results:
        seat = view.seat(result.seat)
        player = seat.player
        for hand, settled in zip(seat.hands, result.hands, strict=True):
            hand.outcome = settled.outcome
            hand.net_tenths = settled.net_tenths
            if settled.outcome in LOSSES:
                player.lost += 1
            elif settled.outcome == "push":
                player.pushed += 1
            else:
                player.won += 1
        if result.net_tenths is not None:
            seat.net_tenths = result.net_tenths
            player.stack_tenths = result.stack_tenths
            player.net_tenths = (player.net_tenths or 0) + result.net_tenths


@_change
def _voided(view: TableView, event: e.Voided) -> None:
    for seat in view.occupied():
        _return_bet(seat)
        if view.phase == "playing":
            bets = sum(hand.bet or 0 for hand in seat.hands)
            _stake(seat, -bets * TENTHS - (seat.insurance_tenths or 0))
            seat.hands = []
            seat.insurance_tenths = None
    view.phase = "settled"


# The shoe


@_change
def _shoe_committed(view: TableView, event: e.ShoeCommitted) -> None:
    view.phase = "shuffling"
    view.shoe = Shoe(event.shoe, event.commitment, event.shares)


@_change
def _shuffled(view: TableView, event: e.Shuffled) -> None:
    view.phase = "betting"
    view.shoe.size = event.size
    view.shoe.shares = event.shares


@_change
def _shoe_refilled(view: TableView, event: e.ShoeRefilled) -> None:
    view.shoe.size = event.size
    view.shoe.refills.append(event.start)


@_change
def _shoe_retired(view: TableView, event: e.ShoeRetired) -> None:
    view.shoe.seed = event.seed


# The host


@_change
def _host_changed(view: TableView, event: e.HostChanged) -> None:
    view.host = event.player


@_change
def _paused(view: TableView, event: e.Paused) -> None:
    view.paused = event.paused


@_change
def _muted(view: TableView, event: e.Muted) -> None:
    others = [player for player in view.muted if player != event.player]
    view.muted = [*others, event.player] if event.muted else others


@_change
def _minimum_changed(view: TableView, event: e.MinimumChanged) -> None:
    if view.settings.stakes:
        stakes = replace(view.settings.stakes, min_bet=event.min_bet)
        view.settings = replace(view.settings, stakes=stakes)


@_change
def _bots_wanted(view: TableView, event: e.BotsWanted) -> None:
    view.bots = event.count


@_change
def _closing(view: TableView, event: e.Closing) -> None:
    view.closing = event.reason


@_change
def _closed(view: TableView, event: e.Closed) -> None:
    view.phase = "closed"


# At a tournament's table


@_change
def _ranked(view: TableView, event: e.Ranked) -> None:
    view.tournament = event.tournament


@_change
def _restacked(view: TableView, event: e.Restacked) -> None:
    for number in event.seats:
        view.seat(number).player.stack_tenths = event.stack_tenths
