"""One step of a table, with no waiting: each message changes the game, and adds to the result."""

from msgspec.structs import asdict

from holecard_common.history import Round
from holecard_protocol import events as e
from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.replies import Left, Notice, Ok, Reply, Snapshot, Standings
from holecard_protocol.table import Shoe
from holecard_protocol.wire import encode
from holecard_server.actor.chat import chat_line
from holecard_server.actor.messages import (
    Arrived,
    Asking,
    Close,
    CloseIfEmpty,
    Eject,
    LimitsChanged,
    Tick,
)
from holecard_server.actor.outbox import Outbox, person_of
from holecard_server.actor.result import Result
from holecard_server.engine import flow, hosting, seating
from holecard_server.engine.table import Person, Table
from holecard_server.engine.tournament import flow as tournament
from holecard_server.net.connection import Connection, Dropped, Sent, not_at_table
from holecard_server.table import house_stacks, house_tables
from holecard_server.table.messages import (
    Edit,
    GiveUpSeat,
    HostsOrders,
    Renamed,
    ReportProgress,
    Reset,
    SatDown,
    SentAtTable,
    ToTable,
    Withdraw,
)

FAREWELLS = {
    "left": "You have left the table.",
    "closed": "The table has closed.",
    "kicked": "The host has removed you from the table.",
    "removed": "The operator has removed you.",
    "idle": "You sat out for so long that your seat was freed.",
    "expired": "Your seat is no longer held.",
    "withdrawn": "You have withdrawn from the tournament.",
}
_CALLED_AWAY = Left("left", "Your tournament's table is ready.")

_RESTORED = Notice("fault", "The table hit a fault, and has gone back to its last saved state.")
_ABANDONED = Notice("fault", "The table hit a fault again, and must close. Open bets go back.")

_RELISTS = frozenset({
    e.Sat, e.SeatFreed, e.PresenceChanged, e.HostChanged, e.Paused, e.MinimumChanged, e.Closing,
    e.Ranked, e.Renamed,
})  # fmt: skip
_RELISTS_IF_LISTED = _RELISTS | {e.BettingOpened, e.Dealt}


class TableResult(Result):
    shoes: tuple[Shoe, ...] = ()  # retired, to be kept
    settled: tuple[Round, ...] = ()  # for the hand log
    came_or_went: tuple[Connection, ...] = ()
    moves_sent_at: tuple[float, ...] = ()
    rounds: int = 0
    must_report: bool = False  # to its tournament


def recover(table: Table, result: TableResult, broken: Table, *, again: bool) -> None:
    """`table` is what was last saved of `broken`. A table that has failed `again` is closed."""
    people = list(result.outbox.people.values())
    table.pledges = broken.pledges
    table.held = broken.held
    table.waiting = [person for person in broken.waiting if person in people]
    for person in people:
        seating.vouch_for(table, person)
    result.outbox.tell_all(encode(_ABANDONED if again else _RESTORED))
    if again or table.view.phase == "closed":
        hosting.abandon(table)
        _advance(table, result)
        _dismiss(result, people, "closed")


def watching(table: Table, outbox: Outbox) -> int:
    seated = sum(seat.player.id in outbox.connections for seat in table.people())
    return len(outbox.people) - seated


def read(table: Table, result: TableResult, message: ToTable) -> None:
    if type(message) is Sent or type(message) is Arrived:
        _answer(table, result, message)
    elif isinstance(message, Tick):
        flow.tick(table)
        _advance(table, result)
        result.relisted |= table.is_stalled()
    elif isinstance(message, Dropped):
        if person := result.outbox.people.get(message.connection):
            _remove(result, person.id)
            seating.drop(table, person)
            _advance(table, result)
    elif isinstance(message, Close):
        reason = tournament.why_closing(table) if table.view.tournament else "operator"
        hosting.start_closing(table, reason)
        _advance(table, result)
    elif isinstance(message, CloseIfEmpty):
        if not table.people() and not table.waiting:
            hosting.start_closing(table, "empty")
            _advance(table, result)
    elif isinstance(message, Edit):
        table.edit = message.table
        table.edit_stacks = message.stacks
        hosting.start_closing(table, house_tables.CHANGED)
        _advance(table, result)
    elif isinstance(message, Reset):
        # Even if it is already closing, since the reason decides whether stacks are kept.
        if table.view.house and table.view.phase != "closed":
            table.pause(False)
            table.emit(e.Closing(house_stacks.RESET))
            _advance(table, result)
    elif isinstance(message, LimitsChanged):
        table.clocks.set_length("hold", table.limits.hold_s)
        table.clocks.set_length("sit_out", table.limits.sit_out_s)
        table.clocks.set_length("empty", table.limits.empty_table_s)
        result.relisted |= not table.people()  # the listing says how long an empty table will last
    elif isinstance(message, Eject):
        _unseat(table, result, message.player_id, Left("kicked", message.why), "removed")
    elif isinstance(message, GiveUpSeat):
        connection = result.outbox.connections.get(message.player_id)
        gone = connection is None or connection.closed  # else they have come back here since
        # A seat in a tournament is never given up for a seat elsewhere.
        if gone and not table.view.tournament:
            _unseat(table, result, message.player_id, Left("left", FAREWELLS["left"]))
    elif isinstance(message, Renamed):
        # Someone who is away gets the new name when they come back.
        if message.connection in result.outbox.people:
            person = result.outbox.people[message.connection] = person_of(message.connection)
            seating.take_name(table, person)
            _advance(table, result)
    elif isinstance(message, Withdraw):
        tournament.withdraw(table, message.person)
        _advance(table, result)
    elif isinstance(message, HostsOrders):
        tournament.obey(table, message.paused, message.muted)
        _advance(table, result)
    elif isinstance(message, ReportProgress):
        result.must_report = True
    while table.dismissed:
        person, reason = table.dismissed.pop(0)
        _dismiss(result, [person], reason)
    if table.view.phase == "closed":
        if table.view.closing == house_tables.CHANGED:
            for player_id in list(result.outbox.connections):
                _remove(result, player_id, _reopened(table))
        _dismiss(result, list(result.outbox.people.values()), "closed")


def _advance(table: Table, result: TableResult) -> None:
    """Play on, and encode each new fact once, for the journal and for every connection."""
    flow.advance(table)
    relists = _RELISTS_IF_LISTED if table.view.settings.listed else _RELISTS
    saved = shown = b""
    for fact in table.facts:
        line = encode(fact)
        saved += line
        if isinstance(fact, e.Event):
            shown += line
            if type(fact) in relists:
                result.relisted = True
            elif type(fact) is e.Settled:
                result.rounds += 1
                result.progressed = True
    table.facts.clear()
    result.facts += saved
    if shown:
        result.outbox.tell_all(shown)
    if table.settled:
        result.settled += tuple(table.settled)
        table.settled.clear()
    if table.retired:
        result.shoes += tuple(table.retired)
        table.retired.clear()


# Requests


def _answer(table: Table, result: TableResult, message: Asking) -> None:
    try:
        if isinstance(message, Sent):
            if table.view.tournament and isinstance(message.request, r.Pause | r.Mute):
                present = list(result.outbox.people.values())
                order = SentAtTable(**asdict(message), present=present)
                result.post(table.view.tournament.code, order)
                return
            reply = _obey(table, result, message)
        elif message.code != table.view.code:
            if person := result.outbox.people.get(message.connection):
                _unseat(table, result, person.id, _CALLED_AWAY)
            result.for_lobby += (message,)
            return
        else:
            result.relisted = True  # refused or not: the lobby waits to hear if the table is empty
            reply = _let_in(table, result, message)
    except Refusal as refusal:
        if isinstance(message, Arrived) and isinstance(message.request, r.QuickJoin):
            message.passed_over |= {table.view.code}
            result.for_lobby += (message,)
            return
        result.refuse(message, refusal)
    else:
        result.answer(message, reply)


def _obey(table: Table, result: TableResult, sent: Sent) -> Reply:
    request = sent.request
    people = result.outbox.people
    person = people.get(sent.connection)
    if person is None:
        raise not_at_table()
    if type(request) is r.Move or type(request) is r.Bet:
        flow.play(table, person, request)
        result.moves_sent_at += (sent.at_s,)
    elif isinstance(request, r.Say):
        watches = not seating.is_seated(table, person)
        line = chat_line(person, request.text, table.view.muted, watching=watches)
        result.outbox.tell_all(encode(line))
    elif isinstance(request, r.ListStandings):
        players = table.standings()
        page = players[request.offset : request.offset + r.PAGE_PLAYERS]
        return Standings(page, len(players), id=request.id)
    elif isinstance(request, r.Leave):
        seating.leave(table, person, "left")
        _advance(table, result)
        _remove(result, person.id)
        return Left("left", FAREWELLS["left"], id=request.id)
    elif isinstance(request, r.HostRequest):
        hosting.obey(table, person, request, list(people.values()))
    elif isinstance(request, r.TableRequest):
        flow.play(table, person, request)
    _advance(table, result)
    return Ok(id=request.id)


# Coming and going


def _let_in(table: Table, result: TableResult, arrived: Arrived) -> Reply:
    connection = arrived.connection
    request = arrived.request
    person = person_of(connection)
    seated = seating.is_seated(table, person)
    older = result.outbox.connections.get(person.id)
    if request is None and (not seated or table.view.phase == "closed"):
        reason = "kicked" if person.id in table.state.kicked else "expired"
        return Left(reason, FAREWELLS[reason])
    if table.view.phase == "closed":
        raise Refusal("table_closing", "That table has closed.")
    if isinstance(request, r.Join) and request.watch and not seated:
        seating.admit(table, person)
        exempt = older or arrived.entrant
        if not exempt and watching(table, result.outbox) >= table.limits.spectators:
            raise over_limit("spectators", "That table has no room for more spectators.")
    else:
        seating.sit(table, person)
    _advance(table, result)
    if seating.is_seated(table, person) or person in table.waiting:
        result.for_lobby += (SatDown(connection, table.view.code),)
    result.outbox.add(connection)
    result.came_or_went += (connection,)
    left_s = [table.time_left_s(seat) if seat else None for seat in table.view.seats]
    return Snapshot(table.view, left_s, person in table.waiting, id=arrived.request_id)


def _unseat(
    table: Table, result: TableResult, player_id: str, farewell: Left, reason: str = ""
) -> None:
    """Give `reason` if the others are to hear another reason than the one in `farewell`."""
    if table.view.phase == "closed":
        return
    connection = result.outbox.connections.get(player_id)
    person = result.outbox.people[connection] if connection else Person(player_id, "")
    seating.leave(table, person, reason or farewell.reason)
    _advance(table, result)
    _remove(result, player_id, farewell)


def _dismiss(result: TableResult, people: list[Person], reason: str) -> None:
    for person in people:
        _remove(result, person.id, Left(reason, FAREWELLS[reason]))


def _reopened(table: Table) -> Left:
    return Left("closed", f"The table has new settings. Its code is still {table.view.code}.")


def _remove(result: TableResult, player_id: str, farewell: Left | None = None) -> None:
    if connection := result.outbox.remove(player_id):
        result.came_or_went += (connection,)
        result.relisted = True
        if farewell:
            result.outbox.tell(connection, farewell)
