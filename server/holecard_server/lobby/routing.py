"""The lobby's usher: finds the table that a connection wants, or opens it, and shows them in."""

from functools import partial
from typing import TYPE_CHECKING

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.replies import Left
from holecard_server.engine.state import State
from holecard_server.lobby import opening
from holecard_server.net.connection import Connection
from holecard_server.storage.interface import Home
from holecard_server.table.actor import TableActor
from holecard_server.table.messages import Arrived, Found, Shut
from holecard_server.table.step import FAREWELLS

if TYPE_CHECKING:
    from holecard_server.lobby.actor import Lobby


class Usher:
    def __init__(self, lobby: "Lobby") -> None:
        self._lobby, self._house, self._store = lobby, lobby.house, lobby.house.journal.store
        self._directory, self._tables = lobby.directory, lobby.tables
        self._opening = 0  # tables on their way into the store and back

    # Finding tables

    def route(self, arrival: Arrived) -> None:
        connection, request = arrival.connection, arrival.request
        if connection.closed or not connection.account or self._lobby.stopping:
            return
        if isinstance(request, r.QuickJoin):
            _check_in_lobby(connection, None)
            arrival.code = self._choose(connection.account.id, request, arrival.passed_over)
            if not arrival.code:
                self.create(arrival, request)
                return
        actor = self._tables.get(arrival.code)
        _check_in_lobby(connection, actor)
        if actor:
            self._send_in(arrival, actor)
        else:
            # Patiently, since someone who is resuming has no request to be refused and try again.
            find = partial(self._house.journal.patiently, partial(self._find, arrival))
            self._lobby.errands.run(connection, arrival.request_id, find)

    def _choose(self, player_id: str, request: r.QuickJoin, passed_over: frozenset[str]) -> str:
        """The code of the table for a quick join, or "" if it needs a new one."""
        held = self._directory.seat_of.get(player_id)
        if held and held not in passed_over:
            return held
        if liveliest := self._directory.liveliest(request.mode, passed_over):
            return liveliest
        made = self._directory.made_by(player_id)
        resent = (entry.listing.code for entry in made if opening.awaits(entry, request))
        return next((code for code in resent if code not in passed_over), "")

    async def _find(self, arrival: Arrived) -> Found:
        plausible = arrival.code.isascii() and arrival.code.isalnum()
        home = await self._store.find_table(arrival.code) if plausible else None
        return await self._load(arrival, home)

    async def _load(self, arrival: Arrived | None, home: Home | None) -> Found:
        if home and not home.node and home.code not in self._tables:
            return Found(arrival, home, await self._store.load(home.id))
        return Found(arrival, home, None)

    def found(self, found: Found) -> None:
        arrival, home = found.arrival, found.home
        self._opening -= found.opened
        if self._lobby.stopping:
            return
        if home and found.saved and home.code not in self._tables:
            self._lobby.start_table(found.saved)
        if arrival is None or arrival.connection.closed:
            return
        connection, request = arrival.connection, arrival.request
        if home and home.node:
            connection.answer(self._lobby.peers.redirect(home.node, arrival.request_id))
        elif home and home.code in self._tables:
            self._send_in(arrival, self._tables[home.code])
        elif home:  # it closed or moved while the store was being asked
            arrival.code = home.code
            self.route(arrival)
        elif isinstance(request, r.QuickJoin):
            arrival.passed_over |= {arrival.code}
            self.route(arrival)
        else:
            if request:
                connection.origin.guessed_wrong("code")
                raise Refusal("no_such_table", "There is no table with that code.")
            connection.answer(Left("expired", FAREWELLS["expired"]))

    def _send_in(self, arrival: Arrived, actor: TableActor) -> None:
        connection, request = arrival.connection, arrival.request
        if connection.account and not (isinstance(request, r.Join) and request.watch):
            self._lobby.names.sat_down(connection.account)
        arrival.code, connection.table = actor.entry.listing.code, actor
        actor.mailbox.post(arrival)

    # Opening tables

    def create(self, arrival: Arrived, request: r.Create | r.QuickJoin) -> None:
        connection, limits = arrival.connection, self._house.limits
        assert connection.account is not None
        key = opening.request_key(connection.account, request, self._house)
        made = self._directory.made_by(connection.account.id)
        if resent := next((entry for entry in made if entry.key == key), None):
            arrival.code = resent.listing.code
            self.route(arrival)
            return
        _check_in_lobby(connection, None)
        state = opening.requested(connection.account, request, key, self._house)
        if len(made) >= limits.tables_per_player:
            raise over_limit("tables_per_player", "You have too many tables. Close one first.")
        self._lobby.errands.run(connection, request.id, partial(self._open, state, arrival))

    async def _open(self, state: State, arrival: Arrived | None) -> Found:
        full = len(self._tables) + self._opening >= self._house.limits.tables
        if arrival and full and not self._lobby.peers.have_room():
            raise over_limit("tables", "This server has no room for another table.")
        self._opening += 1
        try:
            home = await opening.register(state, self._directory, self._lobby.peers, self._house)
            found = await self._load(arrival, home)
        except BaseException:
            self._opening -= 1
            raise
        found.opened = True
        return found

    async def open_house_tables(self) -> None:
        """Open those that the settings list, and close those that they no longer do."""
        listed = {opening.house_key(table): table for table in self._house.limits.house_tables}
        wanted = listed.keys() | self._lobby.peers.house_keys()
        for actor in self._tables.values():
            if actor.entry.house and actor.entry.key not in wanted:
                actor.mailbox.post(Shut())
        for table in listed.values():
            state = opening.for_the_house(table)
            self.found(await self._house.journal.patiently(partial(self._open, state, None)))


def _check_in_lobby(connection: Connection, unless_at: TableActor | None) -> None:
    if connection.table and connection.table is not unless_at:
        raise Refusal("already_at_table", "Leave your table first.")
