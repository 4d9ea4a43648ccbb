"""Takes a connection to the table that `placement` names, finding it or opening it first."""

from functools import partial
from typing import NamedTuple

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.replies import Left
from holecard_protocol.tournament import tournament_of
from holecard_server.actor.context import Context
from holecard_server.actor.messages import Arrived, Ref
from holecard_server.actor.outbox import person_of
from holecard_server.actor.store_tasks import StoreTasks
from holecard_server.engine.state import State
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.placement import not_a_table
from holecard_server.lobby.running import Running
from holecard_server.net.connection import Connection
from holecard_server.storage.interface import Home, SavedTable
from holecard_server.table import opening
from holecard_server.table.step import FAREWELLS


class Found(NamedTuple):
    """The store's answer about a table that was not running here, or is new."""

    home: Home | None
    saved: SavedTable | None  # if it is this node's


class Router:
    def __init__(self, context: Context, running: Running, peers: Peers, tasks: StoreTasks) -> None:
        self._context = context
        self._running = running
        self._tables = running.tables
        self._tournaments = running.tournaments
        self._peers = peers
        self._tasks = tasks
        self._opening: set[Connection] = set()  # whose new tables are on their way to the store

    def route(self, arrival: Arrived) -> None:
        connection = arrival.connection
        request = arrival.request
        if connection.closed or self._running.stopping:
            return
        if request:
            code = self._running.place(person_of(connection).id, request, arrival.passed_over).table
            if isinstance(request, r.QuickJoin):
                _check_in_lobby(connection, None)
            if isinstance(request, r.Create | r.QuickJoin) and not code:
                code = self._create(arrival, request)
                if not code:
                    return
            arrival.code = code
        table = self._context.find("table", arrival.code)
        if request is None and connection.table and connection.table is not table:
            # A tournament has called it. The table that it is at lets it go, and posts this back.
            self._context.post(connection.table.code, arrival)
            return
        _check_in_lobby(connection, table)
        if table:
            self._send_in(arrival, table)
        else:
            # Retry until the store is back: a resume has no request that we could refuse.
            find = partial(self._context.journal.until_done, partial(self._find, arrival.code))
            self._tasks.start(arrival, find, partial(self._found, arrival))

    def summoned(self, connection: Connection) -> None:
        code = self._running.place(person_of(connection).id, None).table
        table = self._context.find("table", code)
        if table and table is not connection.table:
            self.route(Arrived(connection, None, code))
        else:
            connection.answered()

    def _found(self, arrival: Arrived, found: Found) -> None:
        home, saved = found
        connection = arrival.connection
        if saved:
            self._running.start(saved)
        if connection.closed or self._running.stopping:
            return
        if home and home.node:
            connection.answered(self._peers.redirect(home.node, arrival.request_id))
        elif home and home.code in self._tournaments.entries:
            raise not_a_table()
        elif home and (table := self._context.find("table", home.code)):
            self._send_in(arrival, table)
        elif home and home.code not in self._context.running:  # it has just closed or moved
            self.route(arrival)
        elif isinstance(arrival.request, r.QuickJoin):
            arrival.passed_over |= {arrival.code}
            self.route(arrival)
        elif arrival.request:
            # A table of a tournament's earlier stage is no wild guess.
            if tournament_of(arrival.code) not in self._tournaments.entries:
                connection.origin.guessed_wrong("code")
            raise Refusal("no_such_table", "There is no table with that code.")
        else:
            connection.answered(Left("expired", FAREWELLS["expired"]))

    def _send_in(self, arrival: Arrived, table: Ref) -> None:
        if isinstance(arrival.request, r.Join) and arrival.request.watch:
            followed = self._tournaments.followed_by(person_of(arrival.connection).id)
            arrival.entrant = bool(followed) and tournament_of(table.code) == followed
        else:
            self._tables.expect_player(table.code)
        arrival.code = table.code
        table.mailbox.post(arrival)

    def _create(self, arrival: Arrived, request: r.Create | r.QuickJoin) -> str:
        """Begin to open a table. If this request has made one before, return its code instead."""
        connection = arrival.connection
        running = self._running
        limits = self._context.limits
        assert connection.account is not None
        key = opening.request_key(connection.account, request, self._context)
        made = self._tables.made_by(connection.account.id)
        if resent := next((entry for entry in made if entry.key == key), None):
            return resent.listing.code
        _check_in_lobby(connection, None)
        state = opening.requested(connection.account, request, key, self._context)
        if len(made) >= limits.tables_per_player and not running.make_room(state.creator):
            raise over_limit("tables_per_player", "You have too many tables. Close one first.")
        full = running.tables_taken() + len(self._opening) >= limits.tables
        if full and not self._peers.have_room() and not running.make_room():
            raise over_limit("tables", "This server has no room for another table.")
        self._opening.add(connection)
        self._tasks.start(
            arrival,
            partial(self.open, state, running.tables_open()),
            partial(self._found, arrival),
            always=partial(self._opening.discard, connection),
        )
        return ""

    # These run as tasks, so they leave the lobby's state alone.

    async def open(self, state: State, tables_open: int) -> Found:
        create = self._peers.create_table
        return await self._load(
            await opening.register(state, tables_open, create, self._context.random)
        )

    async def _find(self, code: str) -> Found:
        plausible = code.isascii() and code.isprintable()
        store = self._context.journal.store
        return await self._load(await store.find_table(code) if plausible else None)

    async def _load(self, home: Home | None) -> Found:
        if home and not home.node:
            return Found(home, await self._context.journal.store.load(home.id))
        return Found(home, None)


def _check_in_lobby(connection: Connection, unless_at: Ref | None) -> None:
    if connection.table and connection.table is not unless_at:
        raise Refusal("already_at_table", "Leave your table first.")
