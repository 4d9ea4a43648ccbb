"""One step of a tournament, with no waiting: messages go in, and one `Result` comes out."""

import math
from collections.abc import Container, Iterable

from msgspec.structs import replace

from holecard_protocol import replies
from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Reply
from holecard_protocol.text import clean
from holecard_protocol.tournament import TournamentTable
from holecard_protocol.wire import encode
from holecard_server.config.settings import Settings
from holecard_server.engine.state import State as TableState
from holecard_server.engine.table import Person
from holecard_server.net.connection import Connection, Dropped, Sent
from holecard_server.storage.entry import Progress
from holecard_server.table.messages import Close, Eject
from holecard_server.tournament import draw, reports
from holecard_server.tournament import messages as m
from holecard_server.tournament.rules import Tournament, has_ended, in_another, not_entered
from holecard_server.tournament.state import Fact, StageBegan

HOST_GONE_S = 30.0
_WAITING_ROOM_S = 1.0  # between updates, which would else grow as the square of the entrants

ENTRIES = (r.Enter, r.CreateTournament, r.Rematch)
"""The requests that enter their sender. The lobby has already done the rest of each."""

_REMOVED = replies.Notice("removed", "The host has removed you from the tournament.")


class Result:
    """All that a step did. Nothing in it has any effect until the actor has saved it."""

    def __init__(self) -> None:
        self.facts: list[Fact] = []
        self.tables: list[TableState] = []  # newly drawn, to be saved with the facts
        self.lines: dict[Connection, list[bytes]] = {}  # each one's go out in one write
        self.answered: list[Connection] = []
        self.refusals: list[Refusal] = []
        self.for_lobby: list[m.FromTournament] = []
        self.relisted = False

    def tell(self, connections: Iterable[Connection], reply: Reply) -> None:
        line = encode(reply)
        for connection in connections:
            self.lines.setdefault(connection, []).append(line)

    def answer(self, sent: Sent, reply: Reply) -> None:
        self.tell([sent.connection], replace(reply, id=sent.request_id))
        self.answered.append(sent.connection)

    def refuse(self, sent: Sent, refusal: Refusal) -> None:
        self.refusals.append(refusal)
        self.answer(sent, refusal.reply())


def person_of(connection: Connection) -> Person:
    assert connection.account is not None
    return Person(connection.account.id, connection.account.name)


def chat_line(person: Person, text: str, code: str) -> replies.Chat:
    if not (said := clean(text)):
        raise Refusal("bad_message", "There is nothing in that to say.")
    return replies.Chat(person.name, said, tournament=code)


class Director:
    """Runs a tournament's rules, with what is not saved: who is connected, and the clocks."""

    def __init__(self, tournament: Tournament, limits: Settings, now_s: float) -> None:
        self._tournament = tournament
        self._limits = limits
        self.state = tournament.state
        self.followers: dict[str, Connection] = {}  # by player
        self._live: dict[str, TournamentTable] = {}  # the latest from this stage's tables
        self._now_s = now_s
        self._break_ends_s = now_s + self.state.settings.break_s
        self._host_seen_s = now_s
        self._anyone_seen_s = now_s
        self._room_changed = False
        self._room_shown_s = -math.inf

    def play(
        self, messages: list[m.ToTournament], now_s: float, taken: Container[str] = ()
    ) -> Result:
        """`taken` has those who ask to enter, but whom another tournament holds."""
        state = self.state
        result = Result()
        self._pass_time(now_s)
        before = (state.phase, state.stage, bool(state.tables))
        for message in messages:
            self._read(result, message, taken)
        result.facts = self._tournament.take_facts()
        if any(isinstance(fact, StageBegan) for fact in result.facts):
            self._break_ends_s = now_s + (state.settings.break_s if state.stage > 1 else 0)
        self._mind_clocks(result)
        result.facts += self._tournament.take_facts()
        result.relisted |= bool(result.facts)
        if (state.phase, state.stage, bool(state.tables)) != before:
            self._announce(result, self.followers)
        elif state.phase == "open":
            self._show_room(result)
        return result

    def wake_s(self) -> float:
        """When it next needs a step, even with no message."""
        if self.state.phase == "playing":
            return math.inf if self.state.tables else self._break_ends_s
        if not self.followers:
            return self._anyone_seen_s + self._limits.empty_table_s
        room_s = self._room_shown_s + _WAITING_ROOM_S if self._room_changed else math.inf
        host_s = math.inf if self.state.host in self.followers else self._host_seen_s + HOST_GONE_S
        return min(room_s, host_s)

    def tables_to_run(self) -> m.RunTables:
        playing = {c: t.id for c, t in self.state.tables.items() if not t.standing.finished}
        return m.RunTables(self.state.code, playing)

    def _read(self, result: Result, message: m.ToTournament, taken: Container[str]) -> None:
        match message:
            case Sent():
                self._answer(result, message, taken)
            case m.Reserved(sent, tables):
                result.for_lobby.append(m.Unreserve(self.state.code))
                self._answer(result, sent, taken, tables)
            case m.Follows(connection):
                person = person_of(connection)
                if self._is_entrant(person):
                    self._tournament.come_back(person)
                    self.followers[person.id] = connection
                    self._announce(result, {person.id: connection})
            case Dropped(connection):
                player_id = person_of(connection).id
                if self.followers.get(player_id) is connection:
                    del self.followers[player_id]
            case Progress():
                self._take_progress(result, message)
            case m.TableLost(code) if code in self.state.tables and not self.state.has_ended:
                self._tournament.take_result(self._live.get(code, self.state.tables[code].standing))
            case Eject(player_id, why) if not self.state.has_ended:
                self._eject(result, player_id, why)
            case Close() if not self.state.has_ended:
                self._tournament.cancel()

    # Tables

    def _take_progress(self, result: Result, progress: Progress) -> None:
        """A table reports again after any crash, until it is closed. So nothing here is lost."""
        standing = progress.standing
        table = self.state.tables.get(standing.table)
        if table and not standing.finished:
            self._live[standing.table] = standing
            for rank in standing.ranking:
                member = self.state.members[table.players[rank.seat]]
                if member.withdrawn and not rank.withdrawn:
                    person = Person(member.id, member.name)
                    result.for_lobby.append(m.WithdrawFrom(standing.table, person))
            return
        if not self.state.has_ended:
            self._tournament.take_result(standing, progress.absent)
        result.for_lobby.append(m.CloseTable(standing.table))

    # Clocks

    def _pass_time(self, now_s: float) -> None:
        self._now_s = now_s
        if self.followers:
            self._anyone_seen_s = now_s
        if self.state.host in self.followers:
            self._host_seen_s = now_s

    def _mind_clocks(self, result: Result) -> None:
        state = self.state
        now_s = self._now_s
        self._pass_time(now_s)  # for those who came in this step
        if state.phase == "playing" and not state.tables and now_s >= self._break_ends_s:
            self._live.clear()
            drawn = self._tournament.draw()
            result.tables = [draw.first_state(state, table, self.followers) for table in drawn]
            result.for_lobby.append(self.tables_to_run())
        elif state.phase != "open":
            return
        elif now_s >= self._anyone_seen_s + self._limits.empty_table_s:
            self._tournament.cancel()
        elif now_s >= self._host_seen_s + HOST_GONE_S and (successor := self._longest_here()):
            self._tournament.hand_over(successor)

    def _longest_here(self) -> str | None:
        return next((player for player in self.state.members if player in self.followers), None)

    # Requests

    def _answer(self, result: Result, sent: Sent, taken: Container[str], reserved: int = 0) -> None:
        try:
            if reply := self._obey(result, sent, taken, reserved):
                result.answer(sent, reply)
        except Refusal as refusal:
            result.refuse(sent, refusal)

    def _obey(
        self, result: Result, sent: Sent, taken: Container[str], reserved: int
    ) -> Reply | None:
        """None if the answer must wait for the lobby."""
        request = sent.request
        person = person_of(sent.connection)
        if isinstance(request, r.FetchTournament):
            return self._page(person.id, request.offset)
        if isinstance(request, r.ListTournamentTables):
            return reports.tables_page(self.state, self._live, request)
        if self.state.has_ended:
            raise has_ended()
        if isinstance(request, ENTRIES):
            if person.id in taken:
                raise in_another()
            self._tournament.enter(person, self._limits.entrants)
            self._take_back(result, sent.connection)
            return self._page(person.id)
        if not self._is_entrant(person):
            raise not_entered()
        match request:
            case r.StartTournament() if self.state.phase == "open" or person.id != self.state.host:
                needed = self._tournament.check_start(person)
                if needed > reserved:  # an entry may have come since the lobby was asked
                    result.for_lobby.append(m.Reserve(self.state.code, sent, needed))
                    return None
                self._tournament.start(person)
            case r.CancelTournament():
                self._tournament.cancel(person)
            case r.RemoveEntrant(name):
                if removed := self.followers.pop(self._tournament.remove(person, name).id, None):
                    result.tell([removed], _REMOVED)
            case r.Withdraw():
                self._withdraw(result, person)
            case r.SitOut(out=False):
                self._tournament.come_back(person)
                self._take_back(result, sent.connection)
            case r.Say(text):
                result.tell(self.followers.values(), chat_line(person, text, self.state.code))
        return replies.Ok()

    def _is_entrant(self, person: Person) -> bool:
        return person.id in self.state.members and not self.state.members[person.id].gone

    def _take_back(self, result: Result, connection: Connection) -> None:
        member = self.state.members[person_of(connection).id]
        if not connection.closed:  # or its `Dropped` may have come and gone
            self.followers[member.id] = connection
        if member.table and not member.withdrawn:
            result.for_lobby.append(m.SendBack(connection, member.table))

    def _withdraw(self, result: Result, person: Person) -> None:
        table = self.state.members[person.id].table
        self.followers.pop(person.id, None)
        self._tournament.withdraw(person, self._longest_here())
        if table:
            result.for_lobby.append(m.WithdrawFrom(table, person))

    def _eject(self, result: Result, player_id: str, why: str) -> None:
        member = self.state.members.get(player_id)
        if member is None or member.gone:
            return
        if connection := self.followers.get(player_id):
            result.tell([connection], replies.Notice("removed", why))
        self._withdraw(result, Person(member.id, member.name))

    # What is shown

    def _page(self, player_id: str, offset: int = 0) -> replies.Tournament:
        state = self.state
        in_break = state.phase == "playing" and state.stage > 1 and not state.tables
        left_s = round(max(self._break_ends_s - self._now_s, 0.0), 2) if in_break else None
        you = reports.you(state, player_id)
        return replace(reports.page(state, offset), you=you, break_left_s=left_s)

    def _announce(self, result: Result, followers: dict[str, Connection]) -> None:
        page = self._page("")
        for player_id, connection in followers.items():
            result.tell([connection], replace(page, you=reports.you(self.state, player_id)))

    def _show_room(self, result: Result) -> None:
        self._room_changed |= bool(result.facts)
        if self._room_changed and self._now_s >= self._room_shown_s + _WAITING_ROOM_S:
            self._room_changed = False
            self._room_shown_s = self._now_s
            page = reports.page(self.state)
            room = replies.WaitingRoom(page.code, page.total, page.entrants, page.host)
            result.tell(self.followers.values(), room)
