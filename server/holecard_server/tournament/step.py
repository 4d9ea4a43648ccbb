"""One step of a tournament, with no waiting: each message changes it, and adds to the result."""

import math
from collections.abc import Iterable, Set

from msgspec.structs import replace

from holecard_protocol import replies
from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Reply
from holecard_protocol.tournament import TournamentTable
from holecard_protocol.wire import encode
from holecard_server.actor.chat import chat_line
from holecard_server.actor.messages import Close, CloseIfEmpty, Eject, Tick
from holecard_server.actor.outbox import Outbox, person_of
from holecard_server.actor.result import Result
from holecard_server.config.settings import Settings
from holecard_server.engine.state import State as TableState
from holecard_server.engine.table import Person
from holecard_server.net.connection import Connection, Dropped, Sent
from holecard_server.storage.entry import Progress
from holecard_server.table.messages import TableClosed, Withdraw
from holecard_server.tournament import draw, hosting, reports
from holecard_server.tournament import messages as m
from holecard_server.tournament.rules import Tournament, already_ended, in_another, not_entered
from holecard_server.tournament.state import Paused, StageBegan

HOST_GONE_S = 30.0
TOO_LATE_S = 600.0  # past a start that the server slept through
LONGEST_PAUSE_S = 1800.0
_LOOK_AT_CALENDAR_S = 5.0  # the wall clock may be set, or the machine may sleep
_WAITING_ROOM_S = 1.0  # between updates, which would else grow as the square of the entrants

ENTRIES = (r.Enter, r.CreateTournament, r.Rematch)
"""The requests that enter their sender. The lobby has already done the rest of each."""


class TournamentResult(Result):
    tables: tuple[TableState, ...] = ()  # newly drawn, to be saved with the facts
    released: Set[str] = frozenset()  # players who may now enter another
    summoned: tuple[Connection, ...] = ()  # back to their tables


class Director:
    """Runs a tournament's rules, with what is not saved: who is connected, and the clocks."""

    def __init__(
        self, tournament: Tournament, limits: Settings, outbox: Outbox, now_s: float
    ) -> None:
        self._tournament = tournament
        self._limits = limits
        self._outbox = outbox
        self._hosting = hosting.Hosting(tournament, limits, outbox)
        self._followers = outbox.connections  # the entrants who are connected, by player
        self.state = tournament.state
        self.taken: Set[str] = frozenset()  # who ask to enter, but another tournament holds them
        self._announced: tuple[object, ...] = self._stage()
        self._live: dict[str, TournamentTable] = {}  # the latest from this stage's tables
        self._watched: dict[str, bool] = {}  # whether each of those has a spectator
        self._now_s = now_s
        self._break_ends_s = now_s + self.state.settings.break_s
        self._pause_ends_s = now_s + LONGEST_PAUSE_S
        self._host_seen_s = now_s
        self._anyone_seen_s = now_s
        self._deserted_s = 0.0  # in all, so that looking in for a moment does not start it afresh
        self.deserted_since_s: float | None = None
        self._room_changed = False
        self._room_shown_s = -math.inf

    def start_afresh(self) -> None:
        """After a fault, when the state has gone back to what was saved."""
        self._announced = ()
        for player_id in self._followers.keys() - self.state.members.keys():
            self._outbox.remove(player_id)

    def wake_s(self) -> float:
        """When it next needs a step, even with no message."""
        state = self.state
        if state.paused:
            return self._pause_ends_s
        if state.phase == "playing":
            return math.inf if state.tables else self._break_ends_s
        deadlines = [self._anyone_seen_s + self._limits.empty_table_s]
        if state.starts_at:
            left_s = state.starts_at - self._tournament.clock()
            deadlines = [self._now_s + min(left_s if left_s > 0 else 1, _LOOK_AT_CALENDAR_S)]
        if self._followers and self._room_changed:
            deadlines.append(self._room_shown_s + _WAITING_ROOM_S)
        if self._followers and state.host and state.host not in self._followers:
            deadlines.append(self._host_seen_s + HOST_GONE_S)
        return min(deadlines)

    def read(self, result: TournamentResult, message: m.ToTournament) -> None:
        self._read(result, message)
        facts = self._tournament.take_facts()
        if any(isinstance(fact, StageBegan) for fact in facts):
            break_s = self.state.settings.break_s if self.state.stage > 1 else 0
            self._break_ends_s = self._now_s + break_s
        if any(isinstance(fact, Paused) for fact in facts):
            self._pause_ends_s = self._now_s + LONGEST_PAUSE_S
        if facts:
            result.facts += b"".join(map(encode, facts))
            result.relisted = result.progressed = self._room_changed = True

    def _read(self, result: TournamentResult, message: m.ToTournament) -> None:
        match message:
            case Sent():
                self._answer(result, message)
            case Tick():
                self._mind_clocks(result)
            case m.SetAside(tables):
                self._hosting.tables_set_aside = tables
            case m.Follows(connection):
                person = person_of(connection)
                if self._is_entrant(person):
                    self._tournament.come_back(person)
                    self._outbox.add(connection)
                    self._announce([connection])
            case Dropped(connection) if connection in self._outbox.people:
                self._outbox.remove(person_of(connection).id)
            case Progress():
                self._take_progress(result, message)
            case TableClosed(code) if code in self.state.tables and not self.state.has_ended:
                self._tournament.take_result(self._live.get(code, self.state.tables[code].standing))
            case Eject(player_id, why) if not self.state.has_ended:
                self._eject(result, player_id, why)
            case Close() if not self.state.has_ended:
                self._tournament.cancel()
            case CloseIfEmpty() if self.state.phase == "open" and not self._followers:
                self._tournament.cancel()

    # Tables

    def _take_progress(self, result: TournamentResult, progress: Progress) -> None:
        """A table reports again after any crash, until it is closed. So nothing here is lost."""
        standing = progress.standing
        table = self.state.tables.get(standing.table)
        if table and not standing.finished:
            if standing.table not in self._live:
                result.post(standing.table, self._hosting.orders())
            self._live[standing.table] = standing
            self._watched[standing.table] = progress.watched
            for rank in standing.ranking:
                member = self.state.members[table.players[rank.seat]]
                if member.withdrawn and not rank.withdrawn:
                    person = Person(member.id, member.name)
                    result.post(standing.table, Withdraw(person))
            return
        if not self.state.has_ended:
            self._tournament.take_result(standing, progress.absent)
        result.post(standing.table, Close())

    # Clocks

    def pass_time(self, now_s: float) -> None:
        if self._followers:
            self._anyone_seen_s = now_s
        else:
            self._deserted_s += now_s - self._now_s
        self._now_s = now_s
        if self.state.host in self._followers:
            self._host_seen_s = now_s

    def _mind_clocks(self, result: TournamentResult) -> None:
        self.pass_time(self._now_s)  # for those who came in this step
        if self.state.phase == "open":
            self._mind_waiting_room(result)
        if self.state.phase == "playing":
            self._mind_play(result)

    def _mind_waiting_room(self, result: TournamentResult) -> None:
        state = self.state
        late_s = self._tournament.clock() - (state.starts_at or math.inf)
        given_up = self._now_s >= self._anyone_seen_s + self._limits.empty_table_s
        host_has_gone = state.host and self._now_s >= self._host_seen_s + HOST_GONE_S
        if late_s >= TOO_LATE_S:
            self._cancel("The server was down at its start, so the tournament is cancelled.")
        elif late_s >= 0:
            try:
                self._hosting.start(result, None)
            except Refusal:
                self._cancel("Too few have entered, so the tournament is cancelled.")
        elif given_up and not state.starts_at:
            self._tournament.cancel()
        elif host_has_gone and (successor := self._hosting.longest_here()):
            self._tournament.hand_over(successor)

    def _mind_play(self, result: TournamentResult) -> None:
        state = self.state
        if state.paused and self._now_s >= self._pause_ends_s:
            self._hosting.pause(result, False)
        if self._is_left_to_bots():
            self._tournament.cut_short(self._live)
        elif not (state.tables or state.paused) and self._now_s >= self._break_ends_s:
            self._live.clear()
            self._watched.clear()
            drawn = self._tournament.draw()
            result.tables = tuple(draw.first_state(state, t, self._followers) for t in drawn)

    def _cancel(self, why: str) -> None:
        self._tournament.cancel()
        self._outbox.tell_all(encode(replies.Notice("cancelled", why)))

    def _is_left_to_bots(self) -> bool:
        """A table that has not yet reported may be watched, for all that we know."""
        if self._followers or not all(member.bot for member in self.state.remaining()):
            return False
        tables = self.state.tables.items()
        return not any(self._watched.get(c, True) for c, t in tables if not t.standing.finished)

    # Requests

    def _answer(self, result: TournamentResult, sent: Sent) -> None:
        try:
            if reply := self._obey(result, sent):
                result.answer(sent, replace(reply, id=sent.request_id))
        except Refusal as refusal:
            result.refuse(sent, refusal)

    def _obey(self, result: TournamentResult, sent: Sent) -> Reply | None:
        """None if the answer must wait for the lobby."""
        request = sent.request
        person = person_of(sent.connection)
        if isinstance(request, r.FetchTournament):
            return self._page(person.id, request.offset)
        if isinstance(request, r.ListTournamentTables):
            return reports.tables_page(self.state, self._live, request)
        if self.state.has_ended:
            raise already_ended()
        if isinstance(request, ENTRIES):
            if person.id in self.taken:
                raise in_another()
            self._tournament.enter(person, self._limits.entrants)
            self._take_back(result, sent.connection)
            return self._page(person.id)
        if isinstance(request, hosting.REQUESTS):
            return self._hosting.obey(result, sent)
        if not self._is_entrant(person):
            raise not_entered()
        match request:
            case r.Withdraw():
                self._withdraw(result, person)
            case r.SitOut(out=False):
                self._tournament.come_back(person)
                self._take_back(result, sent.connection)
            case r.Say(text):
                self._outbox.tell_all(
                    encode(chat_line(person, text, self.state.muted, tournament=self.state.code))
                )
        return replies.Ok()

    def _is_entrant(self, person: Person) -> bool:
        return person.id in self.state.members and not self.state.members[person.id].gone

    def _take_back(self, result: TournamentResult, connection: Connection) -> None:
        member = self.state.members[person_of(connection).id]
        if not connection.closed:  # or its `Dropped` may have come and gone
            self._outbox.add(connection)
        if member.table and not member.withdrawn:
            result.summoned += (connection,)

    def _withdraw(self, result: TournamentResult, person: Person) -> None:
        table = self.state.members[person.id].table
        self._outbox.remove(person.id)
        self._tournament.withdraw(person, self._hosting.longest_here())
        if table:
            result.post(table, Withdraw(person))

    def _eject(self, result: TournamentResult, player_id: str, why: str) -> None:
        member = self.state.members.get(player_id)
        if member is None or member.gone:
            return
        if connection := self._followers.get(player_id):
            self._outbox.tell(connection, replies.Notice("removed", why))
        self._withdraw(result, Person(member.id, member.name))

    # What is shown

    def show(self, result: TournamentResult) -> None:
        """At the end of a step, tell the entrants and the lobby what has changed."""
        deserted = self.state.phase == "open" and not self.state.house and not self._followers
        if deserted != (self.deserted_since_s is not None):
            self.deserted_since_s = self._now_s - self._deserted_s if deserted else None
            result.relisted = True
        if self._stage() != self._announced:
            self._announced = self._stage()
            self._announce(self._followers.values())
        elif self.state.phase == "open":
            self._show_room()

    def _stage(self) -> tuple[object, ...]:
        state = self.state
        return state.phase, state.stage, bool(state.tables), state.counts_towards

    def _page(self, player_id: str, offset: int = 0) -> replies.Tournament:
        state = self.state
        in_break = state.phase == "playing" and state.stage > 1 and not state.tables
        left_s = round(max(self._break_ends_s - self._now_s, 0.0), 2) if in_break else None
        you = reports.you(state, player_id)
        return replace(
            reports.page(state, self._tournament.clock(), offset), you=you, break_left_s=left_s
        )

    def _announce(self, connections: Iterable[Connection]) -> None:
        page = self._page("")
        for connection in connections:
            you = reports.you(self.state, person_of(connection).id)
            self._outbox.tell(connection, replace(page, you=you))

    def _show_room(self) -> None:
        if self._room_changed and self._now_s >= self._room_shown_s + _WAITING_ROOM_S:
            self._room_changed = False
            self._room_shown_s = self._now_s
            page = reports.page(self.state, self._tournament.clock())
            room = replies.WaitingRoom(page.code, page.total, page.entrants, page.host)
            self._outbox.tell_all(encode(room))
