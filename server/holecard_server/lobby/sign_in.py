"""The lobby's front desk: from `hello` to `welcome`, and who is online."""

from functools import partial
from typing import TYPE_CHECKING

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Welcome
from holecard_protocol.requests import VERSION, Hello
from holecard_protocol.text import name_key, player_name, read_code
from holecard_server.lobby.names import matches
from holecard_server.net.admission import BANNED
from holecard_server.net.connection import Connection
from holecard_server.storage.interface import Ban
from holecard_server.table.messages import Arrived, SignedIn
from holecard_server.table.step import DISPLACED

if TYPE_CHECKING:
    from holecard_server.lobby.actor import Lobby


class Reception:
    def __init__(self, lobby: "Lobby") -> None:
        self._lobby, self._guards = lobby, lobby.door.guards

    def greet(self, connection: Connection, hello: Hello) -> None:
        sign_in = partial(self._sign_in, connection, hello, self._screen(connection, hello))
        self._lobby.errands.run(connection, hello.id, sign_in)

    def _screen(self, connection: Connection, hello: Hello) -> str:
        """The name that this hello may ask for."""
        if connection.account:
            raise Refusal("already_welcomed", "You have already said hello.")
        if hello.version != VERSION:
            raise Refusal("bad_version", f"This server speaks version {VERSION} of the protocol.")
        if password := self._lobby.house.limits.password:
            connection.origin.check_guess("password")
            if not hello.password:
                raise Refusal("bad_password", "This server needs a password.")
            if not matches(hello.password, password):
                connection.origin.guessed_wrong("password")
                raise Refusal("bad_password", "That is not this server's password.")
        return player_name(hello.name)

    def _check_bans(self, connection: Connection, key: str) -> None:
        if self._guards.is_banned(connection.host, key):
            raise Refusal("banned", BANNED)

    async def _sign_in(self, connection: Connection, hello: Hello, name: str) -> SignedIn:
        await self._lobby.peers.catch_up()
        self._check_bans(connection, name_key(name))
        account, token = await self._lobby.names.sign_in(name, hello, connection.origin)
        return SignedIn(connection, hello, account, token)

    def welcome(self, signed_in: SignedIn) -> None:
        connection, hello, account = signed_in.connection, signed_in.hello, signed_in.account
        if connection.closed:
            return
        self._check_bans(connection, account.key)  # one may have come while the store was asked
        lobby = self._lobby
        older, lobby.online[account.id] = lobby.online.get(account.id), connection
        connection.account, connection.heard_s = account, lobby.door.swept_s
        lobby.peers.welcomed(connection)
        held = lobby.directory.seat_of.get(account.id)
        named = hello.table is not None and (
            hello.table == "" or connection.origin.may_guess("code")
        )
        code = (read_code(hello.table or "") if named else held) or None
        you = (account.name, signed_in.token, account.id)
        silence_s, nodes = lobby.house.limits.silence_s, lobby.peers.addresses()
        connection.send(Welcome(VERSION, *you, silence_s, code, nodes, id=hello.id))
        if code:
            lobby.usher.route(Arrived(connection, None, code))
        else:
            connection.release()
        if older:  # last, so that its table hears of the new connection before the old one's end
            older.hang_up(DISPLACED)

    def see_off(self, connection: Connection) -> None:
        online = self._lobby.online
        if (account := connection.account) and online.get(account.id) is connection:
            del online[account.id]
            self._lobby.names.renew(account)

    def enforce(self, bans: list[Ban]) -> None:
        self._guards.set_bans(bans)
        for connection in list(self._lobby.online.values()):
            account = connection.account
            if account and self._guards.is_banned(connection.host, account.key):
                connection.hang_up(Refusal("banned", BANNED))
