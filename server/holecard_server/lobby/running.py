"""The tables that run on this server: starting them, and clearing up after each one ends."""

from contextlib import suppress
from functools import partial

from holecard_protocol.errors import Refusal
from holecard_server.actor.context import Context
from holecard_server.actor.mailbox import Recipient
from holecard_server.lobby.directory import Directory
from holecard_server.lobby.messages import (
    OpenHouseTables,
    Order,
    Started,
    StopTables,
    TablesChanged,
    ToLobby,
)
from holecard_server.lobby.peers import Peers
from holecard_server.net.connection import Connection
from holecard_server.storage.codec import Unreadable, is_tournament
from holecard_server.storage.interface import SavedTable, StoreError
from holecard_server.table.actor import return_unread, start_table
from holecard_server.table.messages import (
    CloseIfEmpty,
    Eject,
    Ended,
    GiveUpSeat,
    LimitsChanged,
    Stop,
    TableRef,
    ToTable,
)
from holecard_server.telemetry.logs import log
from holecard_server.tournament.messages import TableLost
from holecard_server.tournament.registry import Registry


class Tables:
    def __init__(self, context: Context, peers: Peers, lobby: Recipient[ToLobby]) -> None:
        self._context = context
        self._peers = peers
        self._lobby = lobby
        self.directory = Directory()
        self.tournaments = Registry(context, self.directory, lobby)
        self.running: dict[str, TableRef] = {}  # by code
        self._ids: set[str] = set()  # of those
        self.stopping: StopTables | None = None

    def start(self, saved: SavedTable) -> None:
        """Unless it is running, or the server is stopping. Raises `Unreadable`."""
        if self.stopping or saved.id in self._ids:
            return
        if is_tournament(saved.checkpoint):  # the store keeps one as it keeps a table
            self.tournaments.start(saved)
            return
        table, entry = start_table(saved, self._context, self._lobby)
        self.running[table.code] = table
        self._ids.add(table.id)
        self.directory.put(entry)
        if entry.progress:
            self._lobby.post(Started(table.code))
        if not saved.number:
            log.info("table_opened", table=saved.id, name=entry.listing.settings.name)

    def adopt(self, saved: SavedTable) -> bool:
        try:
            self.start(saved)
        except Unreadable:
            log.error("table_unreadable", table=saved.id)
            return False
        return True

    def post(self, code: str, message: ToTable) -> None:
        """To that table, if it runs here."""
        if table := self.running.get(code):
            table.mailbox.post(message)

    def give_up_seats(self, player_id: str, but: str) -> None:
        for code in self.directory.seats_of(player_id):
            if code != but:
                self.post(code, GiveUpSeat(player_id))

    def eject(self, player_id: str, why: str, connection: Connection | None) -> None:
        """From their seat, their tournament, and wherever their `connection` is watching."""
        watching = [connection.table.code] if connection and connection.table else []
        for code in dict.fromkeys(self.directory.seats_of(player_id) + watching):
            self.post(code, Eject(player_id, why))
        self.tournaments.post(self.tournaments.still_in(player_id), Eject(player_id, why))

    def place_of(self, player_id: str) -> str:
        """The code of the table or the tournament that keeps a place for them, if one does."""
        return self.directory.seat_of(player_id) or self.tournaments.still_in(player_id)

    def count(self) -> int:
        """Of those that run here or are promised to a tournament, less those making room."""
        closing = sum(code in self.running for code in self.directory.evicted)
        return len(self.running) + self.tournaments.reserved() - closing

    def empty_here(self) -> int:
        """How many could be closed to make room."""
        return sum(code in self.running for code in self.directory.empty())

    def make_room(self, creator: str | None = None) -> bool:
        """Close the longest empty of this server's tables, or of one player's. False if none is."""
        empty = self.directory.empty(creator)
        code = next(empty if creator else filter(self.running.__contains__, empty), None)
        if code is None:
            return False
        self.directory.evict(code)
        if code in self.running:
            self.post(code, CloseIfEmpty())
        else:
            order = partial(self._peers.order, Order("evict", code))
            self._context.supervisor.start(self._context.journal.until_done(order))
        return True

    def changed_elsewhere(self, news: TablesChanged) -> None:
        """A table that runs here tells the lobby sooner than the database can."""
        for entry in news.closed:
            known = self.directory.entries.get(entry.listing.code)
            if known and known.id == entry.id and entry.id not in self._ids:
                self.directory.remove(entry.listing.code)
        for entry in news.open:
            if entry.listing.code not in self.running:
                self.directory.put(entry)

    def limits_changed(self) -> None:
        for table in self.running.values():
            table.mailbox.capacity = self._context.limits.mailbox
            table.mailbox.post(LimitsChanged())

    def stop(self, question: StopTables) -> None:
        self.stopping = question
        for table in self.running.values():
            table.mailbox.post(Stop())
        for tournament in self.tournaments.running.values():
            tournament.mailbox.post(Stop())
        self.answer_if_stopped()

    def answer_if_stopped(self) -> None:
        if self.stopping and not self.running and not self.tournaments.running:
            self.stopping.answer(None)

    def ended(self, ended: Ended) -> None:
        table = ended.table
        del self.running[table.code]
        self._ids.remove(table.id)
        if self.stopping:
            self.answer_if_stopped()
            return
        entry = self.directory.remove(table.code)
        stranded = return_unread(ended, self._lobby)
        if ended.how == "closed":
            log.info("table_closed", table=table.id)
            if ended.successor:
                self.start(ended.successor)
            if entry.house:
                self._lobby.post(OpenHouseTables())
            elif entry.progress:
                self.tournaments.post(entry.progress.standing.code, TableLost(table.code))
        else:
            if moved := self._peers.entry_of(table.id):
                self.directory.put(moved)
            self._context.supervisor.start(self.send_after(table.code, stranded))

    async def send_after(self, code: str, stranded: list[Connection]) -> None:
        """Send the connections of a table, or a tournament, to the node that has it now."""
        try:
            home = await self._context.journal.store.find_table(code)
        except StoreError:
            home = None  # they come back by themselves, and are sent on then
        for connection in stranded:
            if home and home.node:
                with suppress(Refusal):
                    connection.send(self._peers.redirect(home.node))
            connection.hang_up()
