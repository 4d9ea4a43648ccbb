"""Decisions that nobody is making: those of bots, of leavers, and of people out of time."""

from holecard_protocol.view import Seat
from holecard_server.engine import dealer, house_bots
from holecard_server.engine.table import Table

GRACE_S = 30.0
TIMEOUTS_TO_SIT_OUT = 2


def answer_for_someone(table: Table) -> bool:
    """Make one decision that must not be waited for, and mind the clocks of the rest."""
    for seat in table.view.seats:
        if seat is None or seat.decision is None:
            continue
        if seat.player.bot:
            dealer.answer(table, seat, house_bots.choose(table.view, seat, seat.decision))
            return True
        # Going away clears the timeouts, so one here means that the grace has run out.
        if seat.presence == "left" or (seat.presence == "away" and seat.timeouts):
            stand(table, seat, timeout=seat.presence == "away")
            return True
        mind_clock(table, seat)
    return False


def stand(table: Table, seat: Seat, *, timeout: bool) -> None:
    """Stand, or decline an offer."""
    offer = seat.decision is not None and seat.decision.kind == "offer"
    dealer.answer(table, seat, "decline" if offer else "stand", timeout=timeout)


def mind_clock(table: Table, seat: Seat) -> None:
    """Give the seat's open decision the time that its player's absence calls for."""
    away = seat.presence == "away"
    if away and not seat.had_grace:
        seconds = (table.time_left_s(seat) or 0) + GRACE_S
        table.set_clocks([seat.number], seconds, grace=True)
    elif not table.view.settings.decision_s:
        # With the clock off, nobody may hold up the table by being absent, or its closing.
        timed = away or table.view.closing is not None
        if timed != (seat.clock_s is not None):
            table.set_clocks([seat.number], GRACE_S if timed else None)
