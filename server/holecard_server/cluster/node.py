"""A server as one node of several. All that it knows of the others, it polls from the database."""

import asyncio
import random
from contextlib import suppress
from time import monotonic

import msgspec

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Redirect
from holecard_protocol.requests import RequestId
from holecard_server.actor.context import Context
from holecard_server.actor.messages import Ref, Run, Tick
from holecard_server.cluster import orders
from holecard_server.cluster.cut_off import still_saving
from holecard_server.cluster.lease import Lease
from holecard_server.cluster.lounge import SharedLounge
from holecard_server.cluster.news import NewsReader
from holecard_server.cluster.reports import NODES_SHOWN, Reports, status_of
from holecard_server.cluster.roster import Roster
from holecard_server.cluster.sign_ins import SignIns
from holecard_server.config.settings import HouseTable
from holecard_server.errors import StartupError
from holecard_server.lobby.messages import OpenHouseTables, Order, SignedInElsewhere
from holecard_server.lobby.peers import Peers, Row
from holecard_server.lounge.desk import Lounge
from holecard_server.net.connection import Connection
from holecard_server.net.connections import Connections
from holecard_server.operator.status import Status
from holecard_server.storage.entry import Entry
from holecard_server.storage.interface import Home, StoreError, Target
from holecard_server.storage.postgres.store import TABLES_A_READ, PostgresStore
from holecard_server.telemetry.logs import log


class Cluster(Peers):
    _store: PostgresStore

    def __init__(
        self, context: Context, connections: Connections, status: Status, lounge: Lounge
    ) -> None:
        super().__init__(context.journal.store, context.lobby)
        self._context = context
        self._journal = context.journal
        self._connections = connections
        self._status = status
        self._member = self._store.member
        self._roster = Roster(self._member)
        self._news = NewsReader(self._store, self._roster, context.lobby, self._obey)
        self._lease = Lease(self._member, self._roster, self.catch_up)
        self._reports = Reports(self._member, self._roster)
        self._sign_ins = SignIns(self._member)
        self._lounge = SharedLounge(lounge, self._member, self._roster)
        self._renewing = asyncio.Lock()
        self._renewed = asyncio.Event()
        self._unreadable: set[str] = set()

    async def join(self) -> None:
        try:
            await self.catch_up()
        except StoreError as error:
            raise StartupError(f"Cannot use the store {self._store}: {error}.") from None
        for work in (self._keep_lease(), self._mind_tables(), self._notice_cut_off()):
            self._context.supervisor.start(work, essential=True)
        self._context.supervisor.start(self._lounge.run(self._lease.every_s / 2))

    async def catch_up(self) -> None:
        await self._news.catch_up()

    # The lease

    async def _keep_lease(self) -> None:
        while True:
            await asyncio.sleep(self._lease.every_s)
            await self._journal.until_done(self._renew)  # so even an idle node notices an outage

    async def _renew(self) -> None:
        async with self._renewing:
            if not self._member.id:  # we have handed over
                return
            self._member.house_tables = msgspec.json.encode(self._context.limits.house_tables)
            await self._lease.beat(msgspec.msgpack.encode(await self._status.summary()))
            await self._sign_ins.announce()
            if self._news.orphans:
                await self._lease.rehome()
        self._renewed.set()

    async def hand_over(self) -> None:
        tables = self._roster.count(self._member.id)
        async with self._renewing:
            await self._member.leave()
            await self.catch_up()
            await self._lease.rehome()
            await self.catch_up()
        if addresses := [node.address for node in self._roster.takers()]:
            log.info("handed_over", tables=tables)
            self._send_everyone_to(addresses)

    async def _notice_cut_off(self) -> None:
        available = self._journal.available
        saving: list[str] = []
        while True:
            await asyncio.sleep(2 * self._lease.every_s)
            lapsed = monotonic() > self._member.sure_until and not available.is_set()
            players = len(list(self._connections.signed_in())) if lapsed else 0
            were_saving = saving
            saving = await still_saving(self.addresses() if players else [])
            # Twice running, since after an outage one node has to be the first back.
            if were_saving and saving and not available.is_set():
                log.error("cut_off", players=players)
                self._send_everyone_to(saving)

    def _send_everyone_to(self, addresses: list[str]) -> None:
        for connection in self._connections.signed_in():
            home = self._roster.address_of(connection.table.id) if connection.table else None
            connection.send(Redirect(home if home in addresses else random.choice(addresses)))
            connection.hang_up()

    # Tables

    async def _mind_tables(self) -> None:
        """Apart from the lease, which must not wait while a thousand tables are read."""
        while True:
            await self._renewed.wait()
            self._renewed.clear()
            for table in await self._running():
                if not self._store.surely_holds(table.id, table.epoch):
                    table.mailbox.post(Tick())  # which has it find out
            await self._journal.until_done(self._adopt_tables)
            if self._news.house_tables_changed():
                self._lobby.post(OpenHouseTables())

    async def _running(self) -> list[Ref]:
        census = await self._status.census()
        return [*census.running, *census.tournaments]

    async def _adopt_tables(self) -> None:
        """Those that are ours and not yet running."""
        # By code, since an edited house table's successor must wait until the lobby sees it end.
        running = {table.code for table in await self._running()}
        entries = self._roster.entries | self._roster.tournaments
        ours = [
            table_id
            for table_id in self._roster.tables_of(self._member.id)
            if table_id not in self._unreadable and entries[table_id].listing.code not in running
        ]
        for start in range(0, len(ours), TABLES_A_READ):
            for saved in await self._store.load_many(ours[start : start + TABLES_A_READ]):
                if not await Run(saved).ask(self._lobby):
                    self._unreadable.add(saved.id)

    def entry_of(self, table_id: str) -> Entry | None:
        return self._roster.entries.get(table_id)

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
        limit = self._context.limits.tables
        return node_id != self._member.id and self._roster.count(node_id) < limit

    def house_tables(self) -> list[HouseTable]:
        lists = (
            msgspec.json.decode(each, type=list[HouseTable]) for each in self._roster.house_tables()
        )
        return [table for tables in lists for table in tables]

    # Players

    def addresses(self) -> list[str]:
        safe = [n.address for n in self._roster.others() if self._roster.is_safe(n.address)]
        return safe[:NODES_SHOWN]

    def online(self) -> int:
        return sum(int(status_of(node).get("players", 0)) for node in self._roster.others())

    def now(self) -> float:
        # Signing in catches up, so this is later than the time of any connection welcomed before.
        return self._news.at

    def welcomed(self, connection: Connection) -> None:
        self._sign_ins.welcomed.append(connection)

    def sat_down(self, player_id: str, code: str, signed_in_at: float) -> None:
        self._sign_ins.seats.append((player_id, (signed_in_at, code)))

    def redirect(self, address: str, request_id: RequestId | None = None) -> Redirect:
        if not self._roster.is_safe(address):
            raise Refusal("unavailable", "That table is on a node that has no TLS.")
        if address == self._member.address:
            log.error("address_shared", node=address, hint="give each node its own --advertise")
        return super().redirect(address, request_id)

    # Orders

    async def order(self, order: Order) -> None:
        await self._give(orders.FromOperator(order.kind, order.argument, order.why))

    async def ban_changed(self, target: Target) -> None:
        await self._give(orders.BanChanged(target))

    def status(self, own: Row) -> Row:
        return self._reports.status(own)

    def about_table(self, table_id: str) -> Row:
        return {"node": self._roster.address_of(table_id)}

    async def ask_others(self, *question: str) -> list[Row]:
        return await self._reports.call_roll(question)

    async def _give(self, order: orders.ClusterOrder) -> None:
        await self._member.give_order(orders.pack(order))
        with suppress(StoreError):  # it is given, and we will read it with the rest
            await self.catch_up()

    def _obey(self, order: orders.ClusterOrder) -> None:
        if isinstance(order, orders.RollCall):
            self._context.supervisor.start(self._reports.answer(order, self._status.answer))
        elif isinstance(order, orders.SignIns):
            self._lobby.post(SignedInElsewhere(order.players))
        elif isinstance(order, orders.FromLounge):
            self._lounge.hear(order)
        elif isinstance(order, orders.BanChanged):
            pass  # it is read with the news
        elif order.kind == "close":
            self._context.supervisor.start(self._close_table(order.argument, order.why))
        else:
            self._lobby.post(Order(order.kind, order.argument, order.why))

    async def _close_table(self, code: str, why: str) -> None:
        await self._journal.until_done(self._adopt_tables)  # it may only just have come to us
        self._lobby.post(Order("close", code, why))
