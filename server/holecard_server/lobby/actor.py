"""The lobby actor: names, the listing, making tables, and sending connections to them.

Moves do not pass through it, and it never waits: errands do that, and post back what they find.
`reception` signs players in, and `usher` finds and opens their tables.
"""

import asyncio
import sys
from contextlib import suppress
from functools import partial

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Left, Notice, Reply, RetiredShoe
from holecard_protocol.table import Shoe
from holecard_protocol.text import read_code
from holecard_server.context import House
from holecard_server.lobby.directory import Directory
from holecard_server.lobby.names import Names
from holecard_server.lobby.operator import Operator
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.routing import Usher
from holecard_server.lobby.sign_in import Reception
from holecard_server.lobby.store_tasks import Errands, turn_down, unavailable
from holecard_server.mailbox import Mailbox
from holecard_server.net.connection import Connection
from holecard_server.net.connections import Door
from holecard_server.storage import codec
from holecard_server.storage.interface import SavedTable, StoreError
from holecard_server.table import messages as mail
from holecard_server.table.actor import TableActor
from holecard_server.table.step import DISPLACED
from holecard_server.telemetry.logs import log, log_fault


class Lobby:
    def __init__(self, house: House, door: Door, operator_key: str | None) -> None:
        self.house, self.door, self._store = house, door, house.journal.store
        self.mailbox: Mailbox[mail.LobbyLetter] = Mailbox(sys.maxsize)  # see `Connection._route`
        self.directory, self.names = Directory(), Names(house)
        self.online: dict[str, Connection] = {}  # by player
        self.tables: dict[str, TableActor] = {}  # those that run here, by code
        self.errands = Errands(self.mailbox)
        self.reception, self.usher = Reception(self), Usher(self)
        self.operator, self.peers = Operator(self, operator_key), Peers(self)
        self._running: dict[str, asyncio.Task[None]] = {}
        self.stopping = False

    async def run(self) -> None:
        while True:
            for letter in await self.mailbox.drain():
                try:
                    self._read(letter)
                except Exception as error:
                    self._failed(letter, error)

    def _read(self, letter: mail.LobbyLetter) -> None:
        match letter:
            case mail.Relisted(entry):
                self.directory.put(entry)
            case mail.Sent(connection, request):
                self._serve(connection, request)
            case mail.SignedIn():
                self.reception.welcome(letter)
            case mail.Arrived():
                self.usher.route(letter)
            case mail.Found():
                self.usher.found(letter)
            case mail.Dropped(connection):
                self.reception.see_off(connection)
            case mail.Ended(actor):
                self._ended(actor)
            case mail.Order():
                self._carry_out(letter)

    def _failed(self, letter: mail.LobbyLetter, error: Exception) -> None:
        asking = letter.arrival if isinstance(letter, mail.Found) else letter
        if isinstance(asking, mail.SignedIn):
            turn_down(asking.connection, asking.hello.id, error)
        elif isinstance(asking, mail.Arrived) and asking.request is None:
            # It is resuming, and would meet the same error each time that it came back.
            log_fault("lobby_fault", error)
            asking.connection.answer(Left("expired", "Your table cannot be reached."))
        elif isinstance(asking, mail.Sent | mail.Arrived):
            turn_down(asking.connection, asking.request_id, error)
        else:
            log_fault("lobby_fault", error)

    def _serve(self, connection: Connection, request: r.Request) -> None:
        if isinstance(request, r.ListTables):
            connection.answer(self.directory.page(request, self.peers.online()))
        elif isinstance(request, r.Admin):
            self.operator.check_key(connection, request)
            obey = partial(self.operator.obey, request)
            self.errands.run(connection, request.id, obey, urgent=True)
        elif self.stopping and connection.account:
            return  # it is about to be hung up on or sent on, and asks again when it is back
        elif self.stopping or not self.house.journal.available.is_set():
            raise unavailable()
        elif isinstance(request, r.Hello):
            self.reception.greet(connection, request)
        elif isinstance(request, r.FetchShoe):
            self.errands.run(connection, request.id, partial(self._fetch_shoe, request))
        elif isinstance(request, r.Join):
            connection.origin.check_guess("code")
            self.usher.route(mail.Arrived(connection, request, read_code(request.code)))
        elif isinstance(request, r.Create):
            self.usher.create(mail.Arrived(connection, request), request)
        else:
            self.usher.route(mail.Arrived(connection, request))

    async def _fetch_shoe(self, request: r.FetchShoe) -> Reply:
        kept = await self._store.shoe(request.table_id, request.shoe)
        if kept is None:
            raise Refusal("no_such_shoe", "That shoe is still in play, or is no longer kept.")
        return RetiredShoe(request.table_id, codec.read(kept, Shoe), id=request.id)

    # Running tables

    def start_table(self, saved: SavedTable) -> None:
        actor = TableActor(saved, self.house, self.mailbox)
        code = actor.entry.listing.code
        self.tables[code] = actor
        self.directory.put(actor.entry)
        self._running[code] = self.errands.spawn(self._run_table(actor))
        if not saved.number:
            log.info("table_opened", table=saved.id, name=actor.entry.listing.settings.name)

    async def _run_table(self, actor: TableActor) -> None:
        await actor.run()
        if not self.stopping:
            self.mailbox.post(mail.Ended(actor))

    async def stop_tables(self) -> None:
        """Let each table finish its step, and take no more."""
        self.stopping = True
        for actor in self.tables.values():
            actor.mailbox.post(mail.Stop())
        if self._running:
            await asyncio.wait(self._running.values())

    def _ended(self, actor: TableActor) -> None:
        code = actor.entry.listing.code
        del self.tables[code], self._running[code]
        self.directory.remove(code)
        if actor.closed:
            log.info("table_closed", table=actor.entry.id)
            actor.return_mail()
            if actor.entry.house:
                self.errands.spawn(self.usher.open_house_tables())
        else:
            self.peers.table_moved(actor.entry.id)
            self.errands.spawn(self._send_on(actor))

    async def _send_on(self, actor: TableActor) -> None:
        """Send a table's connections after it, to the node that has it now."""
        try:
            home = await self._store.find_table(actor.entry.listing.code)
        except StoreError:
            home = None  # they come back by themselves, and are sent on then
        for connection in actor.stranded():
            if home and home.node:
                with suppress(Refusal):
                    connection.send(self.peers.redirect(home.node))
            connection.hang_up()

    # The operator

    def _carry_out(self, order: mail.Order) -> None:
        if order.kind == "announce":
            self.door.tell_all(Notice("announcement", order.argument))
        elif order.kind == "close" and order.argument in self.tables:
            self.tables[order.argument].mailbox.post(mail.Shut())
        elif order.kind == "displace" and order.argument in self.online:
            self.online[order.argument].hang_up(DISPLACED)
        elif order.kind == "bans":
            self.reception.enforce(order.bans)
