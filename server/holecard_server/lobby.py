"""The lobby actor: names, the listing, making tables, and sending connections to them.

Moves do not pass through it, and it never waits: errands do that, and post back what they find.
"""

import asyncio
import sys
from functools import partial

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.replies import Left, Notice, Redirect, Reply, RetiredShoe, Welcome
from holecard_protocol.table import Shoe
from holecard_protocol.text import name_key, player_name
from holecard_server import letters as mail
from holecard_server import opening, saving
from holecard_server.connection import Connection
from holecard_server.croupier import DISPLACED, FAREWELLS
from holecard_server.directory import Directory
from holecard_server.door import Door
from holecard_server.engine.state import State
from holecard_server.errands import Errands, turn_down, unavailable
from holecard_server.guards import BANNED
from holecard_server.house import House
from holecard_server.logs import log, log_fault
from holecard_server.mailbox import Mailbox
from holecard_server.names import Names, matches
from holecard_server.operator_desk import Operator
from holecard_server.store.interface import Home, SavedTable, StoreError
from holecard_server.table_actor import TableActor


class Lobby:
    def __init__(self, house: House, door: Door, operator_key: str | None) -> None:
        self.house, self.door, self._store = house, door, house.journal.store
        self.mailbox: Mailbox[mail.LobbyLetter] = Mailbox(sys.maxsize)  # see `Connection._route`
        self.directory, self.names = Directory(), Names(house)
        self.online: dict[str, Connection] = {}  # by player
        self.tables: dict[str, TableActor] = {}  # those that run here, by code
        self.errands = Errands(self.mailbox)
        self.operator = Operator(self, operator_key)
        self._running: dict[str, asyncio.Task[None]] = {}
        self._opening = 0  # tables on their way into the store
        self._stopping = False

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
                self._welcome(letter)
            case mail.Arrived():
                self._route(letter)
            case mail.Found(arrival, home, saved):
                self._found(arrival, home, saved)
            case mail.Dropped(connection):
                if (account := connection.account) and self.online.get(account.id) is connection:
                    del self.online[account.id]
                    self.names.renew(account)
            case mail.Ended(actor):
                self._ended(actor)
            case mail.Order():
                self._carry_out(letter)

    def _failed(self, letter: mail.LobbyLetter, error: Exception) -> None:
        asking = letter.arrival if isinstance(letter, mail.Found) else letter
        if isinstance(asking, mail.Sent | mail.Arrived):
            turn_down(asking.connection, asking.request_id, error)
        else:
            log_fault("lobby_fault", error)

    def _serve(self, connection: Connection, request: r.Request) -> None:
        errand = partial(self.errands.run, connection, request.id)
        if isinstance(request, r.ListTables):
            connection.answer(self.directory.page(request, len(self.online)))
        elif isinstance(request, r.Admin):
            self.operator.check_key(connection, request)
            errand(partial(self.operator.obey, request))
        elif self._stopping or not self.house.journal.available.is_set():
            raise unavailable()
        elif isinstance(request, r.Hello):
            errand(partial(self._sign_in, connection, request, self._screen(connection, request)))
        elif isinstance(request, r.FetchShoe):
            errand(partial(self._fetch_shoe, request))
        elif isinstance(request, r.Join):
            connection.origin.check_guess("code")
            self._route(mail.Arrived(connection, request, request.code.strip().upper()))
        elif isinstance(request, r.Create):
            self._create(mail.Arrived(connection, request), request)
        else:
            self._route(mail.Arrived(connection, request))

    # Signing in

    def _screen(self, connection: Connection, hello: r.Hello) -> str:
        """The name that this hello may ask for."""
        if connection.account:
            raise Refusal("already_welcomed", "You have already said hello.")
        if hello.version != r.VERSION:
            raise Refusal("bad_version", f"This server speaks version {r.VERSION} of the protocol.")
        if password := self.house.limits.password:
            connection.origin.check_guess("password")
            if not hello.password:
                raise Refusal("bad_password", "This server needs a password.")
            if not matches(hello.password, password):
                connection.origin.guessed_wrong("password")
                raise Refusal("bad_password", "That is not this server's password.")
        name = player_name(hello.name)
        if self.door.guards.is_banned(connection.host, name_key(name)):
            raise Refusal("banned", BANNED)
        return name

    async def _sign_in(self, connection: Connection, hello: r.Hello, name: str) -> mail.SignedIn:
        account, token = await self.names.sign_in(name, hello, connection.origin)
        return mail.SignedIn(connection, hello, account, token)

    def _welcome(self, signed_in: mail.SignedIn) -> None:
        connection, hello, account = signed_in.connection, signed_in.hello, signed_in.account
        if connection.closed:
            return
        older, self.online[account.id] = self.online.get(account.id), connection
        connection.account, connection.heard_s = account, self.door.swept_s
        held = self.directory.seat_of.get(account.id)
        named = hello.table is not None and (
            hello.table == "" or connection.origin.may_guess("code")
        )
        code = (hello.table if named else held) or None
        silence_s = self.house.limits.silence_s
        connection.send(
            Welcome(
                r.VERSION, account.name, signed_in.token, account.id, silence_s, code, id=hello.id
            )
        )
        if code:
            self._route(mail.Arrived(connection, None, code))
        else:
            connection.release()
        if older:  # last, so that its table hears of the new connection before the old one's end
            older.hang_up(DISPLACED)

    # Finding tables

    def _route(self, arrival: mail.Arrived) -> None:
        connection, request = arrival.connection, arrival.request
        if connection.closed or not connection.account:
            return
        if isinstance(request, r.QuickJoin):
            _check_in_lobby(connection, None)
            held = self.directory.seat_of.get(connection.account.id)
            code = held if held not in arrival.passed_over else None
            arrival.code = code or self.directory.liveliest(request.mode, arrival.passed_over) or ""
            if not arrival.code:
                self._create(arrival, request)
                return
        actor = self.tables.get(arrival.code)
        _check_in_lobby(connection, actor)
        if actor:
            self._send_in(arrival, actor)
        else:
            self.errands.run(connection, arrival.request_id, partial(self._find, arrival))

    async def _find(self, arrival: mail.Arrived) -> mail.Found:
        plausible = arrival.code.isascii() and arrival.code.isalnum()
        return await self._load(
            arrival, await self._store.find_table(arrival.code) if plausible else None
        )

    async def _load(self, arrival: mail.Arrived | None, home: Home | None) -> mail.Found:
        if home and not home.node and home.code not in self.tables:
            return mail.Found(arrival, home, await self._store.load(home.id))
        return mail.Found(arrival, home, None)

    def _found(
        self, arrival: mail.Arrived | None, home: Home | None, saved: SavedTable | None
    ) -> None:
        if home and saved and home.code not in self.tables and not self._stopping:
            self.start_table(saved)
        if arrival is None or arrival.connection.closed:
            return
        connection, request = arrival.connection, arrival.request
        if home and home.node:
            connection.answer(Redirect(home.node, id=arrival.request_id))
        elif home and home.code in self.tables:
            self._send_in(arrival, self.tables[home.code])
        elif isinstance(request, r.QuickJoin):
            arrival.passed_over |= {arrival.code}
            self._route(arrival)
        else:
            if request:
                connection.origin.guessed_wrong("code")
                raise Refusal("no_such_table", "There is no table with that code.")
            connection.answer(Left("expired", FAREWELLS["expired"]))

    def _send_in(self, arrival: mail.Arrived, actor: TableActor) -> None:
        connection, request = arrival.connection, arrival.request
        if connection.account and not (isinstance(request, r.Join) and request.watch):
            self.names.sat_down(connection.account)
        arrival.code, connection.table = actor.entry.listing.code, actor
        actor.mailbox.post(arrival)

    async def _fetch_shoe(self, request: r.FetchShoe) -> Reply:
        kept = await self._store.shoe(request.table_id, request.shoe)
        if kept is None:
            raise Refusal("no_such_shoe", "That shoe is still in play, or is no longer kept.")
        return RetiredShoe(request.table_id, saving.read(kept, Shoe), id=request.id)

    # Opening and closing tables

    def _create(self, arrival: mail.Arrived, request: r.Create | r.QuickJoin) -> None:
        connection, limits = arrival.connection, self.house.limits
        assert connection.account is not None
        key = opening.request_key(connection.account, request, self.house)
        made = self.directory.made_by(connection.account.id)
        if resent := next((entry for entry in made if entry.key == key), None):
            arrival.code = resent.listing.code
            self._route(arrival)
            return
        _check_in_lobby(connection, None)
        state = opening.requested(connection.account, request, key, self.house)
        if len(made) >= limits.tables_per_player:
            raise over_limit("tables_per_player", "You have too many tables. Close one first.")
        self.errands.run(connection, request.id, partial(self._open, state, arrival))

    async def _open(self, state: State, arrival: mail.Arrived | None) -> mail.Found:
        if arrival and len(self.tables) + self._opening >= self.house.limits.tables:
            raise over_limit("tables", "This server has no room for another table.")
        self._opening += 1
        try:
            home = await opening.register(state, self.directory, self.house)
            return await self._load(arrival, home)
        finally:
            self._opening -= 1

    async def open_house_tables(self) -> None:
        """Open those that the settings list, and close those that they no longer do."""
        wanted = {opening.house_key(table): table for table in self.house.limits.house_tables}
        for actor in self.tables.values():
            if actor.entry.house and actor.entry.key not in wanted:
                actor.mailbox.post(mail.Shut())
        for table in wanted.values():
            state = opening.for_the_house(table)
            found = await self.house.journal.patiently(partial(self._open, state, None))
            self._found(None, found.home, found.saved)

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
        if not self._stopping:
            self.mailbox.post(mail.Ended(actor))

    async def stop_tables(self) -> None:
        """Let each table finish its step, and take no more."""
        self._stopping = True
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
                self.errands.spawn(self.open_house_tables())
        else:
            self.errands.spawn(self.send_on(actor))

    async def send_on(self, actor: TableActor) -> None:
        """Send a table's connections after it, to the node that has it now."""
        try:
            home = await self._store.find_table(actor.entry.listing.code)
        except StoreError:
            home = None  # they come back by themselves, and are sent on then
        for connection in actor.stranded():
            if home and home.node:
                connection.send(Redirect(home.node))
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
            guards = self.door.guards
            guards.set_bans(order.bans)
            for connection in list(self.online.values()):
                account = connection.account
                if account and guards.is_banned(connection.host, account.key):
                    connection.hang_up(Refusal("banned", BANNED))


def _check_in_lobby(connection: Connection, unless_at: TableActor | None) -> None:
    if connection.table and connection.table is not unless_at:
        raise Refusal("already_at_table", "Leave your table first.")
