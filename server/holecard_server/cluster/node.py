"""A server as one node of several. All that it knows of the others, it polls from the database."""

import asyncio
import random
from collections.abc import Callable, Coroutine
from contextlib import suppress
from time import monotonic
from typing import Any

import msgspec

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Redirect
from holecard_protocol.requests import RequestId
from holecard_server.cluster import orders
from holecard_server.cluster.cut_off import still_saving
from holecard_server.cluster.lease import Lease
from holecard_server.cluster.reports import Reports, status_of
from holecard_server.cluster.roster import Roster
from holecard_server.errors import StartupError
from holecard_server.lobby.actor import Lobby
from holecard_server.lobby.directory import Entry
from holecard_server.lobby.peers import Peers, Row
from holecard_server.net.connection import Connection
from holecard_server.storage.codec import Unreadable
from holecard_server.storage.interface import Home, StoreError
from holecard_server.storage.postgres.membership import NEWS_KEPT_S, News, TableRow
from holecard_server.storage.postgres.store import TABLES_A_READ, PostgresStore
from holecard_server.table.messages import Order, Tick
from holecard_server.table.step import DISPLACED
from holecard_server.telemetry.logs import log


async def join_cluster(
    lobby: Lobby, keep_running: Callable[[Coroutine[Any, Any, None]], None]
) -> None:
    store = lobby.house.journal.store
    assert isinstance(store, PostgresStore)
    cluster = lobby.peers = Cluster(lobby, store)
    try:
        await cluster.catch_up()
    except StoreError as error:
        raise StartupError(f"Cannot use the store {store}: {error}.") from None
    keep_running(cluster.keep_lease())
    keep_running(cluster.mind_tables())
    keep_running(cluster.notice_cut_off())


class Cluster(Peers):
    def __init__(self, lobby: Lobby, store: PostgresStore) -> None:
        super().__init__(lobby)
        self._store, self._member, self._journal = store, store.member, lobby.house.journal
        self._roster = Roster(store.member)
        self._lease = Lease(store.member, self._roster, self.catch_up)
        self._reports = Reports(store.member, self._roster)
        self._beating, self._reading = asyncio.Lock(), asyncio.Lock()
        self._news: News | None = None
        self._read_at = 0.0  # when the last reading began
        self._read_failure: StoreError | None = None
        self._whole_as_of = (0, 0.0)  # the link, and the time, of the last reading that worked
        self._signed_in_at: dict[Connection, float] = {}
        self._unannounced: list[Connection] = []
        self._unreadable: set[str] = set()
        self._stirred, self._house_changed = asyncio.Event(), False

    async def keep_lease(self) -> None:
        while True:
            await asyncio.sleep(self._lease.every_s)
            await self._journal.patiently(self._beat)  # so even an idle node notices an outage

    async def _beat(self) -> None:
        async with self._beating:
            if not self._member.id:  # we have handed over
                return
            await self._lease.beat(msgspec.msgpack.encode(self._lobby.operator.status()))
            await self._announce_sign_ins()
            if self._news and self._news.orphans:
                await self._lease.rehome()
        self._stirred.set()

    async def hand_over(self) -> None:
        async with self._beating:
            await self._member.leave()
            await self.catch_up()
            await self._lease.rehome()
            await self.catch_up()
        if addresses := [node.address for node in self._roster.takers()]:
            log.info("handed_over", tables=len(self._lobby.tables))
            self._send_everyone_to(addresses)

    async def notice_cut_off(self) -> None:
        saving: list[str] = []
        while True:
            await asyncio.sleep(2 * self._lease.every_s)
            lapsed = monotonic() > self._member.sure_until and not self._journal.available.is_set()
            asking = self.addresses() if lapsed and self._lobby.online else []
            before, saving = saving, await still_saving(asking)
            # Twice running, since after an outage one node has to be the first back.
            if before and saving and not self._journal.available.is_set():
                log.error("cut_off", players=len(self._lobby.online))
                self._send_everyone_to(saving)

    def _send_everyone_to(self, addresses: list[str]) -> None:
        for connection in list(self._lobby.online.values()):
            home = self._roster.address_of(connection.table.entry.id) if connection.table else None
            connection.send(Redirect(home if home in addresses else random.choice(addresses)))
            connection.hang_up()

    # Reading the news

    async def catch_up(self) -> None:
        """All who ask during one reading share the next."""
        asked_at = monotonic()
        async with self._reading:
            if self._read_at <= asked_at:
                self._read_at = monotonic()
                try:
                    await self._read()
                    self._read_failure = None
                except StoreError as error:
                    self._read_failure = error
                except asyncio.CancelledError:
                    self._read_at = 0.0
                    raise
            if self._read_failure:
                raise StoreError(str(self._read_failure))

    async def _read(self) -> None:
        # A new connection may be to another database, after a failover; and old news is deleted.
        link, (connected, read_at) = self._member.link, self._whole_as_of
        afresh = connected != link.connected or self._read_at - read_at > NEWS_KEPT_S / 10
        connected, house_keys = link.connected, self.house_keys()
        news = await self._member.news(self._news and self._news.cursor, every_table=afresh)
        given = [orders.unpack(body) for body in news.orders]
        if afresh or any(isinstance(o, orders.FromOperator) and o.kind == "bans" for o in given):
            self._lobby.reception.enforce(await self._store.bans())
        self._news, self._roster.nodes = news, news.nodes
        self._whole_as_of = (connected, self._read_at)
        self._house_changed |= house_keys != self.house_keys()
        gone = self._roster.entries.keys() - {row.id for row in news.tables} if afresh else ()
        for row in [TableRow(table_id, None, None) for table_id in gone] + news.tables:
            self._note(row)
        for order in filter(None, given):
            self._obey(order)

    def _note(self, row: TableRow) -> None:
        moved = self._roster.owners.get(row.id) != row.node
        if entry := self._roster.note(row):
            self._house_changed |= entry.house and (moved or row.entry is None)
            code, directory = entry.listing.code, self._lobby.directory
            if code in self._lobby.tables:
                return  # its actor tells the lobby sooner than the database can
            if row.entry:
                directory.put(entry)
            elif code in directory.entries and directory.entries[code].id == entry.id:
                directory.remove(code)

    def _obey(self, order: orders.ClusterOrder) -> None:
        lobby = self._lobby
        if isinstance(order, orders.RollCall):
            lobby.errands.spawn(self._reports.answer(order, lobby.operator.players))
        elif isinstance(order, orders.SignIns):
            for player_id, at in order.at.items():
                older = lobby.online.get(player_id)
                if older and self._signed_in_at.get(older, at) < at:
                    older.hang_up(DISPLACED)
        elif order.kind == "close":
            lobby.errands.spawn(self._close_table(order.argument))
        elif order.kind != "bans":
            lobby.mailbox.post(Order(order.kind, order.argument))

    async def _close_table(self, code: str) -> None:
        await self._journal.patiently(self._start_tables)  # it may only just have come to us
        self._lobby.mailbox.post(Order("close", code))

    # Tables

    async def mind_tables(self) -> None:
        """Apart from the lease, which must not wait while a thousand tables are read."""
        while True:
            await self._stirred.wait()
            self._stirred.clear()
            for actor in self._lobby.tables.values():
                if not self._store.surely_holds(actor.entry.id, actor.epoch):
                    actor.mailbox.post(Tick())  # which has it find out
            await self._journal.patiently(self._start_tables)
            if self._house_changed and not self._lobby.stopping:
                self._house_changed = False
                await self._lobby.usher.open_house_tables()

    async def _start_tables(self) -> None:
        """Those that are ours and not yet running."""
        lobby, running = self._lobby, self._lobby.tables
        ours = [
            entry.id
            for entry in self._roster.entries.values()
            if self._roster.owners.get(entry.id) == self._member.id
            and entry.listing.code not in running
            and entry.id not in self._unreadable
        ]
        for start in range(0, len(ours), TABLES_A_READ):
            for saved in await self._store.load_many(ours[start : start + TABLES_A_READ]):
                entry = self._roster.entries.get(saved.id)
                if entry and entry.listing.code not in running and not lobby.stopping:
                    try:
                        lobby.start_table(saved)
                    except Unreadable:
                        log.error("table_unreadable", table=saved.id)
                        self._unreadable.add(saved.id)

    def table_moved(self, table_id: str) -> None:
        if entry := self._roster.entries.get(table_id):
            self._lobby.directory.put(entry)

    async def create_table(self, entry: Entry, checkpoint: bytes) -> Home | None:
        node_id = self._roster.least_busy()
        self._roster.assign(entry.id, node_id)  # now, for the next in a crowd to count it
        home = None
        try:
            home = await self._store.create_table(entry, checkpoint, node_id)
        finally:
            if entry.id not in self._roster.entries and not (home and home.id == entry.id):
                self._roster.forget(entry.id)
        return home

    def have_room(self) -> bool:
        node_id = self._roster.least_busy()
        limit = self._lobby.house.limits.tables
        return node_id != self._member.id and self._roster.count(node_id) < limit

    def house_keys(self) -> set[str]:
        return {key for node in self._roster.nodes for key in node.house_keys}

    # Players

    def addresses(self) -> list[str]:
        return [n.address for n in self._roster.others() if self._roster.is_safe(n.address)]

    def online(self) -> int:
        elsewhere = sum(int(status_of(node).get("players", 0)) for node in self._roster.others())
        return super().online() + elsewhere

    def welcomed(self, connection: Connection) -> None:
        # Signing in caught up, so this is later than the time of any connection welcomed before.
        self._signed_in_at[connection] = self._news.at if self._news else 0.0
        self._unannounced.append(connection)

    async def _announce_sign_ins(self) -> None:
        """Only of connections that are still open, so a hello that was given up displaces none."""
        fresh = list(self._unannounced)
        at = {c.account.id: self._signed_in_at[c] for c in fresh if c.account and not c.closed}
        if at:
            await self._member.give_order(orders.pack(orders.SignIns(at)))
        del self._unannounced[: len(fresh)]
        if len(self._signed_in_at) > 1.1 * len(self._lobby.online):
            self._signed_in_at = {c: t for c, t in self._signed_in_at.items() if not c.closed}

    def redirect(self, address: str, request_id: RequestId | None = None) -> Redirect:
        if not self._roster.is_safe(address):
            raise Refusal("unavailable", "That table is on a node that has no TLS.")
        if address == self._member.address:
            log.error("address_shared", node=address, hint="give each node its own --advertise")
        return super().redirect(address, request_id)

    # The operator

    async def order(self, order: Order) -> None:
        await self._member.give_order(orders.pack(orders.FromOperator(order.kind, order.argument)))
        with suppress(StoreError):  # it is given, and we will read it with the rest
            await self.catch_up()

    async def report(self, command: str, own: list[Row], *, first_page: bool) -> list[Row]:
        if command == "players":
            return await self._reports.players(own, first_page=first_page)
        if command == "status":
            return [self._reports.status(own[0])]
        return self._reports.tables(own) if command == "tables" else own
