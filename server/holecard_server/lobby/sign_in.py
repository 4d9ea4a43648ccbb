"""From `hello` to `welcome`, and who is online."""

from collections.abc import Callable
from functools import partial

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Welcome
from holecard_protocol.requests import VERSION, Hello
from holecard_protocol.text import name_key, player_name, read_code, read_password
from holecard_server.actor.store_tasks import StoreTasks
from holecard_server.lobby.messages import BansChanged, SignedIn
from holecard_server.lobby.names import Names, matches
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.running import Tables
from holecard_server.net.admission import Admission
from holecard_server.net.connection import DISPLACED, Connection
from holecard_server.table.messages import Arrived


class SignIn:
    def __init__(
        self,
        admission: Admission,
        names: Names,
        tables: Tables,
        peers: Peers,
        tasks: StoreTasks,
        route: Callable[[Arrived], None],
    ) -> None:
        self._bans = admission.bans
        self._limits = admission.limits
        self._names = names
        self._tables = tables
        self._directory = tables.directory
        self._tournaments = tables.tournaments
        self._peers = peers
        self._tasks = tasks
        self._route = route
        self.online: dict[str, Connection] = {}  # by player
        self._away: dict[str, tuple[str, str]] = {}  # the address and name of a held seat's player

    def greet(self, connection: Connection, hello: Hello) -> None:
        if connection.account:
            raise Refusal("already_welcomed", "You have already said hello.")
        if hello.version != VERSION:
            raise Refusal("bad_version", f"This server speaks version {VERSION} of the protocol.")
        ssh_key = None
        if hello.voucher:
            voucher = self._names.read_voucher(hello.voucher)
            connection.comes_from(voucher.address)
            ssh_key = voucher.key
        self._check_password(connection, hello)
        work = partial(self._look_up, connection, hello, ssh_key)
        self._tasks.start(connection, hello.id, work)

    def welcome(self, signed_in: SignedIn) -> None:
        connection = signed_in.connection
        account = signed_in.account
        if connection.closed:
            return
        self._check_bans(connection, account.key)  # one may have come while the store was asked
        older = self.online.get(account.id)
        self.online[account.id] = connection
        self._away.pop(account.id, None)
        connection.welcomed(account)
        self._peers.welcomed(connection)
        code = self._where_to_resume(signed_in)
        welcome = Welcome(
            version=VERSION,
            name=account.name,
            token=signed_in.token,
            player=account.id,
            silence_s=self._limits.silence_s,
            table=code or None,
            nodes=self._peers.addresses(),
            tournament=self._tournaments.followed_by(account.id) or None,
            id=signed_in.hello.id,
        )
        connection.send(welcome)
        if code:
            self._route(Arrived(connection, None, code))
        else:
            connection.answered()
        if older:  # last, so that its table hears of the new connection before the old one's end
            older.hang_up(DISPLACED)

    def dropped(self, connection: Connection) -> None:
        if (account := connection.account) and self.online.get(account.id) is connection:
            del self.online[account.id]
            self._names.renew(account)
            if connection.table or self._tables.place_of(account.id):
                self._away[account.id] = (connection.host, account.key)

    def sat_down(self, connection: Connection) -> None:
        """A drop, or a ban, may have come while they were on their way to the seat."""
        account = connection.account
        if account and connection.closed and account.id not in self.online:
            self._away[account.id] = (connection.host, account.key)
            self._put_out_if_banned(account.id, connection.host, account.key)

    def forget_unseated(self) -> None:
        place_of = self._tables.place_of
        self._away = {player: last for player, last in self._away.items() if place_of(player)}

    def enforce(self, changed: BansChanged) -> None:
        if changed.only:
            self._bans.remove(changed.only)
            for ban in changed.bans:
                self._bans.put(ban)
        else:
            self._bans.replace(changed.bans)
        if all(ban.kind == "mute" for ban in changed.bans):
            return
        for player_id, connection in self.online.items():
            assert connection.account is not None
            self._put_out_if_banned(player_id, connection.host, connection.account.key)
        for player_id, (host, key) in self._away.items():
            self._put_out_if_banned(player_id, host, key)

    def _put_out_if_banned(self, player_id: str, host: str, key: str) -> None:
        if refusal := self._bans.refusal(host, key):
            connection = self.online.get(player_id)
            if connection:
                connection.hang_up(refusal)
            self._tables.eject(player_id, refusal.message, connection)

    def _check_password(self, connection: Connection, hello: Hello) -> None:
        if password := self._limits.password:
            connection.origin.check_guess("password")
            if not hello.password:
                raise Refusal("bad_password", "This server needs a password.")
            if not matches(read_password(hello.password), read_password(password)):
                connection.origin.guessed_wrong("password")
                raise Refusal("bad_password", "That is not this server's password.")

    def _check_bans(self, connection: Connection, key: str) -> None:
        if refusal := self._bans.refusal(connection.host, key):
            raise refusal

    def _where_to_resume(self, signed_in: SignedIn) -> str:
        """A table's code, or "" for the lobby."""
        named = signed_in.hello.table
        player_id = signed_in.account.id
        if self._tournaments.is_playing(player_id):
            return self._tournaments.table_of(player_id)
        if named == "" or (named and signed_in.connection.origin.may_guess("code")):
            return "" if read_code(named) in self._tournaments.entries else read_code(named)
        return self._directory.seat_of(player_id) or self._tournaments.out_of_chips_at(player_id)

    async def _look_up(
        self, connection: Connection, hello: Hello, ssh_key: bytes | None
    ) -> SignedIn:
        await self._peers.catch_up()
        if ssh_key:  # a key that holds a name gets it, whatever name was asked for
            check_bans = partial(self._check_bans, connection)
            if held := await self._names.held_by_ssh_key(ssh_key, check_bans):
                self._names.came_back(held)
                return SignedIn(connection, hello, held, "")
        name = player_name(hello.name)
        self._check_bans(connection, name_key(name))
        account, token = await self._names.sign_in(name, hello, connection.origin, ssh_key)
        return SignedIn(connection, hello, account, token)
