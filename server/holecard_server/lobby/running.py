"""The actors that run on this node: starting them, their limit, and clearing up after each."""

from collections import Counter, deque
from contextlib import suppress
from functools import partial
from typing import Any

from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.replies import Redirect
from holecard_protocol.requests import Request, RequestId
from holecard_protocol.tournament import TournamentTable
from holecard_server.actor.context import Context
from holecard_server.actor.loop import SavedActor
from holecard_server.actor.messages import (
    Arrived,
    Close,
    CloseIfEmpty,
    Eject,
    Ended,
    LimitsChanged,
    Stop,
)
from holecard_server.lobby import placement
from holecard_server.lobby.directory import Directory
from holecard_server.lobby.messages import OpenHouseTables, Order, Started, StopTables
from holecard_server.lobby.peers import Peers
from holecard_server.net.connection import Connection, Sent, not_at_table
from holecard_server.storage.codec import Unreadable, mark_of
from holecard_server.storage.entry import Entry, TournamentEntry
from holecard_server.storage.interface import SavedTable, StoreError
from holecard_server.table.actor import TableActor
from holecard_server.table.messages import GiveUpSeat
from holecard_server.telemetry.logs import log
from holecard_server.tournament.actor import TournamentActor
from holecard_server.tournament.messages import Follows, Reserve, SetAside
from holecard_server.tournament.registry import Registry

KINDS: list[type[SavedActor[Any, Any]]] = [TableActor, TournamentActor]


class Running:
    def __init__(self, context: Context, peers: Peers) -> None:
        self._context = context
        self._peers = peers
        # These two list the whole cluster's, and not only this node's.
        self.tables = Directory()
        self.tournaments = Registry()
        self.stopping: StopTables | None = None
        self._ids: set[str] = set()  # of the actors in `context.running`
        self._counts: Counter[str] = Counter()  # of the same, by kind
        self._closed: deque[str] = deque(maxlen=1000)  # ids, of which news may still be on its way
        self._granted: dict[str, int] = {}  # by tournament: tables set aside for its start

    def start(self, saved: SavedTable) -> None:
        """Unless it has been started since it was read from the store. Raises `Unreadable`."""
        if self.stopping or self.has_run(saved.id):
            return
        kind = next(kind for kind in KINDS if kind.mark == mark_of(saved.checkpoint))
        actor = kind(saved, self._context)
        code = actor.ref.code
        self._context.supervisor.start(actor.run())
        self._context.running[code] = actor.ref
        self._ids.add(saved.id)
        self._counts[actor.kind] += 1
        if isinstance(actor.entry, Entry):
            self.tables.put(actor.entry)
        elif isinstance(actor.entry, TournamentEntry):
            self.tournaments.put(actor.entry)
            self.tournaments.here.add(code)
        self._context.lobby.post(Started(code))

    def adopt(self, saved: SavedTable) -> bool:
        try:
            self.start(saved)
        except Unreadable:
            log.error("table_unreadable", table=saved.id)
            return False
        return True

    def has_run(self, actor_id: str) -> bool:
        """Whether it runs here, or has lately closed here. The store's news of it is then stale."""
        return actor_id in self._ids or actor_id in self._closed

    def changed_elsewhere(self, opened: list[Entry], closed: list[Entry]) -> None:
        for entry in closed:
            known = self.tables.entries.get(entry.listing.code)
            if known and known.id == entry.id and entry.id not in self._ids:
                self.tables.remove(entry.listing.code)
        for entry in opened:
            if entry.listing.code not in self._context.running:
                self.tables.put(entry)

    def standings(self, code: str) -> dict[str, TournamentTable]:
        """The latest from a tournament's tables, by their codes."""
        tables = self.tables.tables_of(code)
        return {table.listing.code: table.progress.standing for table in tables if table.progress}

    # Players

    def place(
        self, player_id: str, wish: Request | None, passed_over: frozenset[str] = frozenset()
    ) -> placement.Destination:
        return placement.place(
            player_id, wish, self.tables, self.tournaments, self._context.running, passed_over
        )

    def held_for(self, player_id: str) -> str:
        """The code of the table or the tournament that keeps a place for them, if one does."""
        return self.tables.seat_of(player_id) or self.tournaments.still_in(player_id)

    def give_up_seats(self, player_id: str, but: str) -> None:
        for code in self.tables.seats_of(player_id):
            if code != but:
                self._context.post(code, GiveUpSeat(player_id))

    def eject(self, player_id: str, why: str, connection: Connection | None) -> None:
        """From their seat, their tournament, and wherever their `connection` is watching."""
        watching = [connection.table.code] if connection and connection.table else []
        codes = [*self.tables.seats_of(player_id), *watching, self.tournaments.still_in(player_id)]
        for code in dict.fromkeys(codes):
            self._context.post(code, Eject(player_id, why))

    def redirect(self, address: str, request_id: RequestId | None = None) -> Redirect:
        return self._peers.redirect(address, request_id)

    def send_on(self, connection: Connection, address: str | None) -> None:
        """Redirect and hang up. With no address, the client is redirected when it reconnects."""
        if address:
            with suppress(Refusal):
                connection.send(self.redirect(address))
        connection.hang_up()

    # The limit on tables

    def tables_open(self) -> int:
        """On every node."""
        return len(self.tables.entries)

    def tables_here(self) -> int:
        return self._counts["table"]

    def tables_taken(self) -> int:
        """The tables that run here or are promised to a tournament, less any closing for room."""
        promised = 0
        for code in self.tournaments.here & self.tournaments.entries.keys():
            needed = self.tournaments.entries[code].tables or self._granted.get(code, 0)
            promised += max(needed - len(self.tables.tables_of(code)), 0)
        closing = sum(code in self._context.running for code in self.tables.evicted)
        return self.tables_here() + promised - closing

    def reserve(self, reserve: Reserve) -> None:
        """Later stages need fewer tables than the first, so a tournament asks only as it starts."""
        code, sent, needed = reserve.code, reserve.asking, reserve.tables
        self._granted.pop(code, None)
        room = self._context.limits.tables - self.tables_taken()
        most = max(room + sum(each in self._context.running for each in self.tables.empty()), 0)
        if needed > most and not sent:
            log.warning("no_room_for_tournament", tables=needed, room=most)
            self._context.post(code, Close())
            return
        if needed > most:
            raise over_limit(
                "tables",
                f"The tournament needs {needed:,} tables, and this server has room for "
                f"only {most:,}.",
            )
        if sent:
            self._context.lobby.post(sent)
        if self._context.post(code, SetAside(needed)):  # unless it has ended or moved meanwhile
            self._granted[code] = needed
            for _ in range(needed - room):
                self.make_room()

    def make_room(self, creator: str | None = None) -> bool:
        """Close the longest empty of this server's tables, or of one player's. False if none is."""
        empty = self.tables.empty(creator)
        code = next(empty if creator else filter(self._context.running.__contains__, empty), None)
        if code is None:
            return False
        self.tables.evict(code)
        if not self._context.post(code, CloseIfEmpty()):
            order = partial(self._peers.order, Order("evict", code))
            self._context.supervisor.start(self._context.journal.until_done(order))
        return True

    def limits_changed(self) -> None:
        for actor in self._context.running.values():
            actor.mailbox.capacity = self._context.limits.mailbox
            actor.mailbox.post(LimitsChanged())

    # Endings

    def stop(self, question: StopTables) -> None:
        self.stopping = question
        for actor in self._context.running.values():
            actor.mailbox.post(Stop())
        if not self._context.running:
            question.answer(None)

    def ended(self, ended: Ended) -> None:
        actor = ended.actor
        del self._context.running[actor.code]
        self._ids.remove(actor.id)
        self._counts[actor.kind] -= 1
        self._granted.pop(actor.code, None)
        self.tournaments.here.discard(actor.code)
        if self.stopping:
            if not self._context.running:
                self.stopping.answer(None)
            return
        table = self.tables.remove(actor.code) if actor.code in self.tables.entries else None
        unread = [m for m in actor.mailbox.take() if isinstance(m, Sent | Arrived | Follows)]
        if ended.how == "moved":
            if moved := self._peers.entry_of(actor.id):
                self.tables.put(moved)
            stranded = dict.fromkeys(ended.stranded + [message.connection for message in unread])
            self._context.supervisor.start(self._send_after(actor.code, list(stranded)))
            return
        self._closed.append(actor.id)
        for message in unread:
            if isinstance(message, Sent) and not message.waits:
                message.connection.refuse(not_at_table(), message.request_id)
            else:
                self._context.lobby.post(message)  # to be routed afresh
        self.close_tables_of(actor.code)
        if ended.successor:
            self.start(ended.successor)
        if table and table.house:
            self._context.lobby.post(OpenHouseTables())

    def close_tables_of(self, code: str) -> None:
        """Close the tables of a tournament that has ended."""
        for table in self.tables.tables_of(code):
            self._context.post(table.listing.code, Close())

    async def _send_after(self, code: str, stranded: list[Connection]) -> None:
        home = None
        with suppress(StoreError):
            home = await self._context.journal.store.find_table(code)
        for connection in stranded:
            self.send_on(connection, home.node if home else None)
