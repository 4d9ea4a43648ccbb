"""One step of a table, with no waiting: letters in; facts to save and lines to show out."""

from holecard_protocol import events as e
from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.replies import Chat, Left, Ok, Reply, Snapshot, Standings
from holecard_protocol.text import clean
from holecard_protocol.wire import encode
from holecard_server.engine import flow, hosting, seating
from holecard_server.engine.table import Person, Table
from holecard_server.net.connection import Connection, not_at_table
from holecard_server.table.messages import Arrived, Dropped, Sent, Shut, TableLetter, Tick
from holecard_server.table.outbox import Audience
from holecard_server.telemetry.meters import Meters

DISPLACED = Refusal("displaced", "You have signed in from somewhere else.")
FAREWELLS = {
    "left": "You have left the table.",
    "closed": "The table has closed.",
    "kicked": "The host has removed you from the table.",
    "idle": "You sat out for so long that your seat was freed.",
    "expired": "Your seat is no longer held.",
}

_RELISTS = frozenset(
    {e.Sat, e.SeatFreed, e.PresenceChanged, e.HostChanged, e.Paused, e.MinimumChanged, e.Closing}
)
_RELISTS_IF_LISTED = _RELISTS | {e.BettingOpened, e.Dealt}


class Croupier:
    def __init__(self, table: Table, meters: Meters) -> None:
        self.table, self._meters = table, meters
        self.audience = Audience()
        self._relists = _RELISTS_IF_LISTED if table.view.settings.listed else _RELISTS
        # What the step has yielded so far, for the actor to collect.
        self.facts = b""
        self.relisted = False
        self.moves_sent_at: list[float] = []
        self.came_or_went: list[Connection] = []
        self.turned_away: list[Arrived] = []  # quick joins, for the lobby to seat elsewhere
        self.rounds = 0

    def read(self, letter: TableLetter) -> None:
        if isinstance(letter, (Sent, Arrived)):
            try:
                reply = self._obey(letter) if isinstance(letter, Sent) else self._let_in(letter)
            except Refusal as refusal:
                if isinstance(letter, Arrived) and isinstance(letter.request, r.QuickJoin):
                    self.turned_away.append(letter)
                    return
                self._meters.refused(refusal)
                reply = refusal.reply(letter.request_id)
            self.audience.tell(letter.connection, reply)
        elif isinstance(letter, Tick):
            flow.tick(self.table)
            self.advance()
        elif isinstance(letter, Dropped):
            if person := self._remove(letter.connection):
                seating.drop(self.table, person)
                self.advance()
        elif isinstance(letter, Shut):
            hosting.start_closing(self.table, "operator")
            self.advance()
        if self.table.dismissed or self.table.view.phase == "closed":
            self.show_out()

    def advance(self) -> None:
        """Play on, and encode each new fact once, for the journal and for every connection."""
        flow.advance(self.table)
        facts, self.table.facts = self.table.facts, []
        saved = shown = b""
        for fact in facts:
            line = encode(fact)
            saved += line
            if isinstance(fact, e.Event):
                shown += line
                if type(fact) in self._relists:
                    self.relisted = True
                elif type(fact) is e.Settled:
                    self.rounds += 1
        self.facts += saved
        if shown:
            self.audience.tell_all(shown)

    def show_out(self, *, everyone: bool = False) -> None:
        dismissed, self.table.dismissed = self.table.dismissed, []
        if everyone or self.table.view.phase == "closed":
            dismissed += [(person, "closed") for person in self.audience.people.values()]
        for person, reason in dismissed:
            if connection := self.audience.connection_of(person):
                self.audience.tell(connection, Left(reason, FAREWELLS[reason]))
                self._remove(connection)

    def watching(self) -> int:
        return sum(not seating.is_seated(self.table, p) for p in self.audience.people.values())

    def _obey(self, sent: Sent) -> Reply:
        table, request = self.table, sent.request
        person = self.audience.people.get(sent.connection)
        if person is None:
            raise not_at_table()
        if type(request) is r.Move or type(request) is r.Bet:
            flow.play(table, person, request)
            self.moves_sent_at.append(sent.at_s)
        elif isinstance(request, r.Say):
            self._say(person, clean(request.text))
        elif isinstance(request, r.ListStandings):
            players = table.standings()
            page = players[request.offset : request.offset + r.PAGE_PLAYERS]
            return Standings(page, len(players), id=request.id)
        elif isinstance(request, r.Leave):
            seating.leave(table, person, "left")
            self.advance()
            self._remove(sent.connection)
            return Left("left", FAREWELLS["left"], id=request.id)
        elif isinstance(request, r.HostRequest):
            hosting.obey(table, person, request, list(self.audience.people.values()))
        elif isinstance(request, r.TableRequest):
            flow.play(table, person, request)
        self.advance()
        return Ok(id=request.id)

    def _say(self, person: Person, text: str) -> None:
        if person.id in self.table.view.muted:
            raise Refusal("muted", "The host has muted you.")
        if not text:
            raise Refusal("bad_message", "There is nothing in that to say.")
        watching = not seating.is_seated(self.table, person)
        self.audience.tell_all(encode(Chat(person.name, text, watching)))

    def _let_in(self, arrived: Arrived) -> Reply:
        table, connection, request = self.table, arrived.connection, arrived.request
        assert connection.account is not None
        person = Person(connection.account.id, connection.account.name)
        self.came_or_went.append(connection)
        seated, older = seating.is_seated(table, person), self.audience.connection_of(person)
        if request is None and (not seated or table.view.phase == "closed"):
            reason = "kicked" if person.id in table.state.kicked else "expired"
            return Left(reason, FAREWELLS[reason])
        if table.view.phase == "closed":
            raise Refusal("table_closing", "That table has closed.")
        if isinstance(request, r.Join) and request.watch and not seated:
            seating.admit(table, person)
            if not older and self.watching() >= table.limits.spectators:
                raise over_limit("spectators", "That table has no room for more spectators.")
        else:
            seating.sit(table, person)
        self.advance()
        if older and older is not connection:
            self._remove(older)
            older.hang_up(DISPLACED)
        self.audience.add(connection, person)
        self.relisted = True
        left_s = [table.time_left_s(seat) if seat else None for seat in table.view.seats]
        return Snapshot(table.view, left_s, person in table.waiting, id=arrived.request_id)

    def _remove(self, connection: Connection) -> Person | None:
        self.came_or_went.append(connection)
        self.relisted = True
        return self.audience.remove(connection)
