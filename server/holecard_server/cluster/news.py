"""Reads what has changed in the database, and passes it on to the roster and the lobby."""

import asyncio
from collections.abc import Callable
from time import monotonic

from holecard_server.actor.mailbox import Recipient
from holecard_server.cluster import orders
from holecard_server.cluster.roster import Roster
from holecard_server.lobby.messages import BansChanged, TablesChanged, ToLobby
from holecard_server.storage.entry import TournamentEntry
from holecard_server.storage.interface import StoreError
from holecard_server.storage.postgres.membership import NEWS_KEPT_S, TableRow
from holecard_server.storage.postgres.store import PostgresStore


class NewsReader:
    def __init__(
        self,
        store: PostgresStore,
        roster: Roster,
        lobby: Recipient[ToLobby],
        obey: Callable[[orders.ClusterOrder], None],
    ) -> None:
        self._store = store
        self._roster = roster
        self._lobby = lobby
        self._obey = obey
        self.at = 0.0  # of the last reading, by the database's clock
        self.orphans = False  # some tables have no node
        self._cursor: str | None = None
        self._reading = asyncio.Lock()
        self._began_at = 0.0  # the last reading
        self._failure: StoreError | None = None
        self._last_good = (0, 0.0)  # the pool's count of connections, and the time
        self._house_changed = False

    async def catch_up(self) -> None:
        """All who ask during one reading share the next."""
        asked_at = monotonic()
        async with self._reading:
            if self._began_at <= asked_at:
                self._began_at = monotonic()
                try:
                    await self._read()
                    self._failure = None
                except StoreError as error:
                    self._failure = error
                except asyncio.CancelledError:
                    self._began_at = 0.0
                    raise
            if self._failure:
                raise StoreError(str(self._failure))

    def house_tables_changed(self) -> bool:
        """Since this was last called."""
        changed = self._house_changed
        self._house_changed = False
        return changed

    async def _read(self) -> None:
        member = self._store.member
        connected = member.pool.connected
        was_connected, read_at = self._last_good
        # A new connection may be to another database, after a failover; and old news is deleted.
        afresh = connected != was_connected or self._began_at - read_at > NEWS_KEPT_S / 10
        news = await member.news(self._cursor, every_table=afresh)
        given = [order for order in map(orders.unpack, news.orders) if order]
        changed_bans = [order.target for order in given if isinstance(order, orders.BanChanged)]
        for only in [None] if afresh else changed_bans:
            self._lobby.post(BansChanged(await self._store.bans(only), only))
        self._cursor = news.cursor
        self._last_good = (connected, self._began_at)
        self.at = news.at
        self.orphans = news.orphans

        house_tables = self._roster.house_tables()
        self._roster.nodes = news.nodes
        self._house_changed |= house_tables != self._roster.house_tables()
        gone = set(self._roster.ids()) - {row.id for row in news.tables} if afresh else ()
        changed = self._note([TableRow(table_id, None, None) for table_id in gone] + news.tables)
        for order in given:
            self._obey(order)
        await changed.ask(self._lobby)

    def _note(self, rows: list[TableRow]) -> TablesChanged:
        changed = TablesChanged()
        for row in rows:
            moved = self._roster.owners.get(row.id) != row.node
            entry = self._roster.note(row)
            if isinstance(entry, TournamentEntry):
                changed.tournaments.append((entry, row.entry is None))
            elif entry:
                self._house_changed |= entry.house and (moved or row.entry is None)
                (changed.open if row.entry else changed.closed).append(entry)
        return changed
