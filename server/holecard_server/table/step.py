"""One step of a table, with no waiting: messages go in, and one `Result` comes out."""

from holecard_protocol import events as e
from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.replies import Chat, Left, Notice, Ok, Reply, Snapshot, Standings
from holecard_protocol.table import Shoe
from holecard_protocol.text import clean
from holecard_protocol.wire import encode
from holecard_server.actor.outbox import Outbox, People
from holecard_server.engine import flow, hosting, seating
from holecard_server.engine.table import Person, Table
from holecard_server.engine.tournament import flow as tournament
from holecard_server.net.connection import DISPLACED, Connection, Dropped, Sent, not_at_table
from holecard_server.table import house_tables
from holecard_server.table.messages import (
    Arrived,
    Close,
    CloseIfEmpty,
    Edit,
    Eject,
    FromTable,
    GiveUpSeat,
    LimitsChanged,
    SatDown,
    Stop,
    Tick,
    ToTable,
    Withdraw,
)

FAREWELLS = {
    "left": "You have left the table.",
    "closed": "The table has closed.",
    "kicked": "The host has removed you from the table.",
    "idle": "You sat out for so long that your seat was freed.",
    "expired": "Your seat is no longer held.",
    "withdrawn": "You have withdrawn from the tournament.",
}
_CALLED_AWAY = Left("left", "Your tournament's table is ready.")

FAULT = Refusal("server_fault", "The server failed to do that. Nothing has changed.")
_RESTORED = Notice("fault", "The table hit a fault, and has gone back to its last saved state.")
_ABANDONED = Notice("fault", "The table hit a fault again, and must close. Open bets go back.")

_RELISTS = frozenset({
    e.Sat, e.SeatFreed, e.PresenceChanged, e.HostChanged, e.Paused, e.MinimumChanged, e.Closing,
    e.Ranked,
})  # fmt: skip
_RELISTS_IF_LISTED = _RELISTS | {e.BettingOpened, e.Dealt}


class Result:
    """All that a step did. Nothing in it has any effect until the actor has saved it."""

    # Most steps are one move, and leave these as they are.
    shoes: tuple[Shoe, ...] = ()  # retired, to be kept
    came_or_went: tuple[Connection, ...] = ()
    answered: tuple[Connection, ...] = ()  # those that were waiting on a request
    for_lobby: tuple[FromTable, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    rounds = 0
    relisted = False  # the lobby must hear of it
    stop = False
    fault: Exception | None = None  # the table in memory can no longer be trusted
    unread: tuple[ToTable, ...] = ()  # the messages after a stop or a fault

    def __init__(self, people: People) -> None:
        self.facts = b""
        self.outbox = Outbox(people)
        self.moves_sent_at: list[float] = []


def play(table: Table, people: People, messages: list[ToTable]) -> Result:
    result = Result(people)
    for index, message in enumerate(messages):
        try:
            _read(table, result, message)
        except Exception as error:
            result.fault = error
            if isinstance(message, Sent | Arrived):
                _reply(result, message, FAULT.reply(message.request_id))
        if result.stop or result.fault:
            result.unread = tuple(messages[index + 1 :])
            break
    return result


def recover(table: Table, people: People, broken: Table, *, again: bool) -> Result:
    """`table` is what was last saved of `broken`. A table that has failed `again` is closed."""
    table.pledges = broken.pledges
    table.waiting = [person for person in broken.waiting if person in people.values()]
    for person in people.values():
        seating.vouch_for(table, person)
    result = Result(people)
    result.relisted = True
    result.outbox.tell_all(encode(_ABANDONED if again else _RESTORED))
    if again or table.view.phase == "closed":
        hosting.abandon(table)
        _advance(table, result)
        _dismiss(result, list(people.values()), "closed")
    return result


def give_up(people: People, unsaved: Result | None) -> Result:
    """Send everyone back to the lobby, without a look at the table."""
    result = Result(people)
    if unsaved:
        result.came_or_went = unsaved.came_or_went
        result.answered = unsaved.answered
        result.for_lobby = tuple(m for m in unsaved.for_lobby if isinstance(m, Arrived))
    _dismiss(result, list(people.values()), "closed")
    return result


def watching(table: Table, people: People) -> int:
    return sum(not seating.is_seated(table, person) for person in people.values())


def _read(table: Table, result: Result, message: ToTable) -> None:
    if type(message) is Sent or type(message) is Arrived:
        _answer(table, result, message)
    elif isinstance(message, Tick):
        flow.tick(table)
        _advance(table, result)
        result.relisted |= table.is_stalled()
    elif isinstance(message, Dropped):
        if person := result.outbox.people.get(message.connection):
            _remove(result, message.connection)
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
        hosting.start_closing(table, house_tables.CHANGED)
        _advance(table, result)
    elif isinstance(message, LimitsChanged):
        table.clocks.set_length("hold", table.limits.hold_s)
        table.clocks.set_length("sit_out", table.limits.sit_out_s)
        table.clocks.set_length("empty", table.limits.empty_table_s)
    elif isinstance(message, Eject):
        _unseat(table, result, message.player_id, Left("kicked", message.why))
    elif isinstance(message, GiveUpSeat):
        connection = result.outbox.connection_of(message.player_id)
        gone = connection is None or connection.closed  # else they have come back here since
        if gone and not table.view.tournament:  # whose seat outranks any other
            _unseat(table, result, message.player_id, Left("left", FAREWELLS["left"]))
    elif isinstance(message, Withdraw):
        tournament.withdraw(table, message.person)
        _advance(table, result)
    elif isinstance(message, Stop):
        result.stop = True
    while table.dismissed:
        person, reason = table.dismissed.pop(0)
        _dismiss(result, [person], reason)
    if table.view.phase == "closed":
        if table.view.closing == house_tables.CHANGED:
            for connection in list(result.outbox.people):
                result.outbox.tell(connection, _reopened(table))
                _remove(result, connection)
        _dismiss(result, list(result.outbox.people.values()), "closed")


def _advance(table: Table, result: Result) -> None:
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
    table.facts.clear()
    result.facts += saved
    if shown:
        result.outbox.tell_all(shown)
    if table.retired:
        result.shoes += tuple(table.retired)
        table.retired.clear()


# Requests


def _answer(table: Table, result: Result, message: Sent | Arrived) -> None:
    try:
        if isinstance(message, Sent):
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
        result.refusals += (refusal,)
        reply = refusal.reply(message.request_id)
    _reply(result, message, reply)


def _reply(result: Result, message: Sent | Arrived, reply: Reply) -> None:
    result.outbox.tell(message.connection, reply)
    if type(message) is Arrived or type(message.request) is r.Leave:
        result.answered += (message.connection,)


def _obey(table: Table, result: Result, sent: Sent) -> Reply:
    request = sent.request
    people = result.outbox.people
    person = people.get(sent.connection)
    if person is None:
        raise not_at_table()
    if type(request) is r.Move or type(request) is r.Bet:
        flow.play(table, person, request)
        result.moves_sent_at.append(sent.at_s)
    elif isinstance(request, r.Say):
        result.outbox.tell_all(encode(_chat(table, person, clean(request.text))))
    elif isinstance(request, r.ListStandings):
        players = table.standings()
        page = players[request.offset : request.offset + r.PAGE_PLAYERS]
        return Standings(page, len(players), id=request.id)
    elif isinstance(request, r.Leave):
        seating.leave(table, person, "left")
        _advance(table, result)
        _remove(result, sent.connection)
        return Left("left", FAREWELLS["left"], id=request.id)
    elif isinstance(request, r.HostRequest):
        hosting.obey(table, person, request, list(people.values()))
    elif isinstance(request, r.TableRequest):
        flow.play(table, person, request)
    _advance(table, result)
    return Ok(id=request.id)


def _chat(table: Table, person: Person, text: str) -> Chat:
    if person.id in table.view.muted:
        raise Refusal("muted", "The host has muted you.")
    if not text:
        raise Refusal("bad_message", "There is nothing in that to say.")
    return Chat(person.name, text, watching=not seating.is_seated(table, person))


# Coming and going


def _let_in(table: Table, result: Result, arrived: Arrived) -> Reply:
    connection = arrived.connection
    request = arrived.request
    assert connection.account is not None
    person = Person(connection.account.id, connection.account.name)
    seated = seating.is_seated(table, person)
    older = result.outbox.connection_of(person.id)
    if request is None and (not seated or table.view.phase == "closed"):
        reason = "kicked" if person.id in table.state.kicked else "expired"
        return Left(reason, FAREWELLS[reason])
    if table.view.phase == "closed":
        raise Refusal("table_closing", "That table has closed.")
    if isinstance(request, r.Join) and request.watch and not seated:
        seating.admit(table, person)
        exempt = older or arrived.entrant
        if not exempt and watching(table, result.outbox.people) >= table.limits.spectators:
            raise over_limit("spectators", "That table has no room for more spectators.")
    else:
        seating.sit(table, person)
    _advance(table, result)
    if seating.is_seated(table, person) or person in table.waiting:
        result.for_lobby += (SatDown(connection, table.view.code),)
    if older and older is not connection:
        _remove(result, older)
        older.hang_up(DISPLACED)
    result.outbox.add(connection, person)
    result.came_or_went += (connection,)
    left_s = [table.time_left_s(seat) if seat else None for seat in table.view.seats]
    return Snapshot(table.view, left_s, person in table.waiting, id=arrived.request_id)


def _unseat(table: Table, result: Result, player_id: str, farewell: Left) -> None:
    if table.view.phase == "closed":
        return
    connection = result.outbox.connection_of(player_id)
    person = result.outbox.people[connection] if connection else Person(player_id, "")
    seating.leave(table, person, farewell.reason)
    _advance(table, result)
    if connection:
        result.outbox.tell(connection, farewell)
        _remove(result, connection)


def _dismiss(result: Result, people: list[Person], reason: str) -> None:
    for person in people:
        if connection := result.outbox.connection_of(person.id):
            result.outbox.tell(connection, Left(reason, FAREWELLS[reason]))
            _remove(result, connection)


def _reopened(table: Table) -> Left:
    return Left("closed", f"The table has new settings. Its code is still {table.view.code}.")


def _remove(result: Result, connection: Connection) -> None:
    result.outbox.remove(connection)
    result.came_or_went += (connection,)
    result.relisted = True
