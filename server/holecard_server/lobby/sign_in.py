"""From `hello` to `welcome`, and on to wherever the player belongs."""

from functools import partial

from msgspec.structs import replace

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Named, Welcome
from holecard_protocol.requests import VERSION, Hello, Rename
from holecard_protocol.text import name_key, player_name, read_password
from holecard_server.actor.context import Context
from holecard_server.actor.messages import Arrived
from holecard_server.actor.store_tasks import StoreTasks
from holecard_server.config.passphrase import as_passphrase
from holecard_server.lobby.following import Following
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.presence import Presence
from holecard_server.lobby.routing import Router
from holecard_server.lobby.running import Running
from holecard_server.names.register import Names, matches
from holecard_server.net.admission import Admission
from holecard_server.net.connection import DISPLACED, Connection, Sent
from holecard_server.storage.interface import Account
from holecard_server.table.messages import Renamed


class SignIn:
    def __init__(
        self,
        admission: Admission,
        names: Names,
        running: Running,
        peers: Peers,
        tasks: StoreTasks,
        presence: Presence,
        router: Router,
        following: Following,
    ) -> None:
        self._bans = admission.bans
        self._limits = admission.limits
        self._names = names
        self._running = running
        self._peers = peers
        self._tasks = tasks
        self._presence = presence
        self._router = router
        self._following = following

    def greet(self, sent: Sent, hello: Hello) -> None:
        connection = sent.connection
        if connection.account:
            raise Refusal("already_welcomed", "You have already said hello.")
        if hello.version != VERSION:
            raise Refusal("bad_version", f"This server speaks version {VERSION} of the protocol.")
        ssh_key = None
        if hello.voucher:
            voucher = self._names.read_voucher(hello.voucher)
            connection.comes_from(voucher.address, by_ssh=True)
            ssh_key = voucher.key or None
        if not self._limits.passphrase:
            self._check_password(connection, hello)
        work = partial(self._look_up, connection, hello, ssh_key)
        self._tasks.start(
            sent, work, lambda signed_in: self._welcome(connection, hello, *signed_in)
        )

    def _welcome(self, connection: Connection, hello: Hello, account: Account, token: str) -> None:
        if connection.closed:
            return
        self._check_bans(connection, account.key)  # one may have come while the store was asked
        connection.welcomed(account, self._peers.now())
        older = self._presence.came(connection)
        if hello.table and not connection.origin.may_guess("code"):
            hello = replace(hello, table=None)
        destination = self._running.place(account.id, hello)
        followed = self._running.tournaments.followed_by(account.id)
        welcome = Welcome(
            version=VERSION,
            name=account.name,
            token=token,
            player=account.id,
            silence_s=self._limits.silence_s,
            table=destination.table or None,
            nodes=self._peers.addresses(),
            tournament=followed or None,
            id=hello.id,
        )
        connection.send(welcome)
        if destination.table:
            self._router.route(Arrived(connection, None, destination.table))
        else:
            connection.answered()
        if older:  # now, so that its table hears of the new connection before the old one's end
            older.hang_up(DISPLACED)
        self._following.follow(connection, followed, go_there=bool(destination.tournament))

    def _check_password(self, connection: Connection, hello: Hello) -> None:
        if password := self._limits.password or self._limits.passphrase:
            connection.origin.check_guess("password")
            if not hello.password:
                raise Refusal("bad_password", "This server needs a password.")
            read = as_passphrase if self._limits.passphrase else read_password
            if not matches(read(hello.password), read(password)):
                connection.origin.guessed_wrong("password")
                raise Refusal("bad_password", "That is not this server's password.")

    def _check_bans(self, connection: Connection, key: str) -> None:
        if refusal := self._bans.refusal(connection.host, key):
            raise refusal

    async def _look_up(
        self, connection: Connection, hello: Hello, ssh_key: bytes | None
    ) -> tuple[Account, str]:
        """The account, and its token."""
        await self._peers.catch_up()
        if ssh_key:  # a key that holds a name gets it, whatever name was asked for
            check_bans = partial(self._check_bans, connection)
            if held := await self._names.held_by_ssh_key(ssh_key, check_bans):
                self._names.came_back(held)
                return held, ""
        if hello.token:
            self._check_bans(connection, name_key(hello.name))
            return await self._names.come_back(hello, hello.token, connection.origin, ssh_key)
        if self._limits.passphrase:  # a key or a token shows an earlier visit
            self._check_password(connection, hello)
        name = player_name(hello.name)
        self._check_bans(connection, name_key(name))
        return await self._names.take(name, hello, connection.origin, ssh_key)

    def rename(self, sent: Sent, request: Rename, context: Context) -> None:
        connection = sent.connection
        account = connection.account
        assert account is not None

        def renamed(name: str) -> None:
            # They may have signed in again while the store was asked.
            newest = self._presence.online.get(account.id, connection)
            for each in filter(None, (account, newest.account)):
                each.name, each.key = name, name_key(name)
            connection.answered(Named(name, id=request.id))
            if newest.table:
                context.post(newest.table.code, Renamed(newest))
            self._following.follow(newest, self._running.tournaments.followed_by(account.id))

        work = partial(self._names.rename, account, request.name, connection.origin, self._bans)
        self._tasks.start(sent, work, renamed)
