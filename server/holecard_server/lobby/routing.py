"""Finds the table that a connection wants, or opens it, and sends the connection there."""

from functools import partial

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.replies import Left
from holecard_server.actor.context import Context
from holecard_server.actor.mailbox import Recipient
from holecard_server.actor.store_tasks import StoreTasks
from holecard_server.config.settings import HouseTable
from holecard_server.engine.state import State
from holecard_server.lobby.messages import Found, OpenHouseTables, ToLobby
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.running import Tables
from holecard_server.net.connection import Connection
from holecard_server.storage.entry import Entry
from holecard_server.storage.interface import Home
from holecard_server.table import house_tables, opening
from holecard_server.table.messages import Arrived, Close, Edit, TableRef
from holecard_server.table.step import FAREWELLS


class Router:
    def __init__(
        self,
        context: Context,
        tables: Tables,
        peers: Peers,
        tasks: StoreTasks,
        lobby: Recipient[ToLobby],
    ) -> None:
        self._context = context
        self._tables = tables
        self._directory = tables.directory
        self._tournaments = tables.tournaments
        self._peers = peers
        self._tasks = tasks
        self._lobby = lobby
        self._opening: set[Connection] = set()  # whose new tables are on their way to the store
        self._asking: list[OpenHouseTables] = []

    # Finding tables

    def route(self, arrival: Arrived) -> None:
        connection = arrival.connection
        request = arrival.request
        if connection.closed or not connection.account or self._tables.stopping:
            return
        if request:
            self._mind_tournaments(arrival)
        if isinstance(request, r.QuickJoin):
            _check_in_lobby(connection, None)
            arrival.code = self._choose(connection.account.id, request, arrival.passed_over)
            if not arrival.code:
                self.create(arrival, request)
                return
        table = self._tables.running.get(arrival.code)
        if request is None and connection.table and connection.table is not table:
            # A tournament has called it. The table that it is at lets it go, and posts this back.
            self._tables.post(connection.table.code, arrival)
            return
        _check_in_lobby(connection, table)
        if table:
            self._send_in(arrival, table)
        else:
            # Retry until the store is back: a resume has no request that we could refuse.
            find = partial(self._context.journal.until_done, partial(self._find, arrival))
            self._tasks.start(connection, arrival.request_id, find)

    def found(self, found: Found) -> None:
        if found.arrival:
            self.forget(found.arrival.connection)
        if found.saved:
            self._tables.start(found.saved)
        arrival = found.arrival
        if arrival is None or arrival.connection.closed or self._tables.stopping:
            return
        connection = arrival.connection
        home = found.home
        if home and home.node:
            connection.answered(self._peers.redirect(home.node, arrival.request_id))
        elif home and home.code in self._tables.running:
            self._send_in(arrival, self._tables.running[home.code])
        elif home and home.code in self._tournaments.entries:
            raise _is_tournament()
        elif home:  # it closed or moved while the store was being asked
            arrival.code = home.code
            self.route(arrival)
        elif isinstance(arrival.request, r.QuickJoin):
            arrival.passed_over |= {arrival.code}
            self.route(arrival)
        elif arrival.request:
            if arrival.code.partition("-")[0] not in self._tournaments.entries:
                connection.origin.guessed_wrong("code")  # else it is only a stage behind
            raise Refusal("no_such_table", "There is no table with that code.")
        else:
            connection.answered(Left("expired", FAREWELLS["expired"]))

    def _mind_tournaments(self, arrival: Arrived) -> None:
        """Someone who is playing in one may go to their own table, or watch one on this node."""
        assert arrival.connection.account is not None
        player_id = arrival.connection.account.id
        tournaments = self._tournaments
        code = arrival.code
        if code in tournaments.entries:
            raise _is_tournament()
        if not tournaments.is_playing(player_id) or (
            code and code == tournaments.table_of(player_id)
        ):
            return
        near = code in self._tables.running or code.startswith(
            f"{tournaments.still_in(player_id)}-"
        )
        if not (near and isinstance(arrival.request, r.Join) and arrival.request.watch):
            raise Refusal("not_now", "You are playing in a tournament. Withdraw from it first.")

    def _choose(self, player_id: str, request: r.QuickJoin, passed_over: frozenset[str]) -> str:
        """The code of the table for a quick join, or "" if it needs a new one."""
        held = self._directory.seat_of(player_id)
        if held and held not in passed_over:
            return held
        if liveliest := self._directory.liveliest(request.mode, passed_over):
            return liveliest
        made = self._directory.made_by(player_id)
        resent = (entry.listing.code for entry in made if opening.awaits(entry, request))
        return next((code for code in resent if code not in passed_over), "")

    def _send_in(self, arrival: Arrived, table: TableRef) -> None:
        if not (isinstance(arrival.request, r.Join) and arrival.request.watch):
            self._directory.expect_player(table.code)
        elif account := arrival.connection.account:
            arrival.entrant = table.code.startswith(f"{self._tournaments.followed_by(account.id)}-")
        arrival.code = table.code
        table.mailbox.post(arrival)

    # Opening tables

    def create(self, arrival: Arrived, request: r.Create | r.QuickJoin) -> None:
        connection = arrival.connection
        limits = self._context.limits
        assert connection.account is not None
        self._mind_tournaments(arrival)
        key = opening.request_key(connection.account, request, self._context)
        made = self._directory.made_by(connection.account.id)
        if resent := next((entry for entry in made if entry.key == key), None):
            arrival.code = resent.listing.code
            self.route(arrival)
            return
        _check_in_lobby(connection, None)
        state = opening.requested(connection.account, request, key, self._context)
        if len(made) >= limits.tables_per_player and not self._tables.make_room(state.creator):
            raise over_limit("tables_per_player", "You have too many tables. Close one first.")
        full = self._tables.count() + len(self._opening) >= limits.tables
        if full and not self._peers.have_room() and not self._tables.make_room():
            raise over_limit("tables", "This server has no room for another table.")
        self._opening.add(connection)
        work = partial(self._open, state, arrival, len(self._directory.entries))
        self._tasks.start(connection, request.id, work)

    def forget(self, connection: Connection) -> None:
        """Whatever it asked of the store is over."""
        self._opening.discard(connection)

    def open_house_tables(self, question: OpenHouseTables) -> None:
        """A house table is known by its name."""
        house_entries = [entry for entry in self._directory.entries.values() if entry.house]
        ending_now = [self._edit_or_close(entry) for entry in house_entries]
        names = {entry.listing.settings.name for entry in house_entries}
        missing = [t for t in self._context.limits.house_tables if t.settings.name not in names]
        self._asking.append(question)
        answers = []
        if not any(ending_now):  # else we are asked again when it has ended
            answers = self._asking
            self._asking = []
        work = self._open_all(missing, len(self._directory.entries), answers)
        self._context.supervisor.start(work)

    def _edit_or_close(self, entry: Entry) -> bool:
        """Unless some node still lists it as it is. True if it has no round to finish first."""
        listing = entry.listing
        if listing.code not in self._tables.running:
            return False
        listed = [*self._context.limits.house_tables, *self._peers.house_tables()]
        as_it_is = HouseTable(listing.settings, listing.rules)
        if as_it_is in listed or entry.key in self._peers.house_keys():
            if entry.closing:  # for an edit that has been taken back
                self._tables.post(listing.code, Edit(as_it_is))
            return False
        edited = next((t for t in listed if t.settings.name == listing.settings.name), None)
        self._tables.post(listing.code, Edit(edited) if edited else Close())
        return listing.phase != "playing"

    # These run as tasks, so they leave the lobby's state alone.

    async def _find(self, arrival: Arrived) -> Found:
        plausible = arrival.code.isascii() and arrival.code.replace("-", "").isalnum()
        home = await self._context.journal.store.find_table(arrival.code) if plausible else None
        return await self._load(arrival, home)

    async def _open(self, state: State, arrival: Arrived | None, tables_open: int) -> Found:
        home = await opening.register(state, tables_open, self._peers, self._context)
        return await self._load(arrival, home)

    async def _open_all(
        self, tables: list[HouseTable], tables_open: int, asking: list[OpenHouseTables]
    ) -> None:
        for table in tables:
            open_it = partial(self._open, house_tables.new_state(table), None, tables_open)
            self._lobby.post(await self._context.journal.until_done(open_it))
        for question in asking:
            question.answer(None)

    async def _load(self, arrival: Arrived | None, home: Home | None) -> Found:
        if home and not home.node:
            return Found(arrival, home, await self._context.journal.store.load(home.id))
        return Found(arrival, home, None)


def _is_tournament() -> Refusal:
    return Refusal("is_tournament", "That code is a tournament's, and not a table's.")


def _check_in_lobby(connection: Connection, unless_at: TableRef | None) -> None:
    if connection.table and connection.table is not unless_at:
        raise Refusal("already_at_table", "Leave your table first.")
