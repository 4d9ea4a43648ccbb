"""The operator's commands. Only the key grants them: being on loopback does not."""

import ipaddress
from contextlib import suppress
from pathlib import Path

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Report
from holecard_protocol.requests import PAGE_PLAYERS, Admin
from holecard_protocol.text import clean, name_key, read_code
from holecard_server.lobby.messages import Order
from holecard_server.lobby.names import Names, matches
from holecard_server.lobby.peers import Peers, Row
from holecard_server.lobby.status import Status
from holecard_server.net.admission import Admission
from holecard_server.net.connection import Connection
from holecard_server.storage.interface import Ban, StoreError
from holecard_server.storage.journal import Journal
from holecard_server.telemetry.logs import log


class Operator:
    """A command runs as a task, and reaches the lobby by messages as anyone else does."""

    def __init__(
        self,
        key: str | None,
        journal: Journal,
        admission: Admission,
        names: Names,
        peers: Peers,
        status: Status,
    ) -> None:
        self._key = key
        self._journal = journal
        self._store = journal.store
        self._admission = admission
        self._names = names
        self._peers = peers
        self._status = status

    def check_key(self, connection: Connection, request: Admin) -> None:
        connection.origin.check_guess("key")
        if not self._key or not matches(request.key, self._key):
            connection.origin.guessed_wrong("key")
            raise Refusal("bad_key", "That is not this server's operator key.")
        connection.heard()

    async def obey(self, request: Admin) -> Report:
        if request.command in ("status", "tables", "players", "bans"):
            rows = await self._rows(request)
            page = rows[request.offset : request.offset + PAGE_PLAYERS]
            return Report("", page, len(rows), id=request.id)
        message = await self._do(request)
        log.info("admin", command=request.command)
        return Report(message, id=request.id)

    async def issue_token(self, name: str) -> str:
        account, token = await self._names.reissue(name)
        await self._peers.order(Order("displace", account.id))
        return token

    async def _do(self, request: Admin) -> str:
        argument = clean(request.argument)
        if not argument:
            raise Refusal("bad_message", f"`{request.command}` needs an argument.")
        match request.command:
            case "announce":
                await self._peers.order(Order("announce", argument))
                return "Announced."
            case "close":
                if not await self._store.find_table(code := read_code(argument)):
                    raise Refusal("no_such_table", "There is no table with that code.")
                await self._peers.order(Order("close", code))
                return "The table closes once its round is settled."
            case "token":
                return await self.issue_token(argument)
            case "backup":
                return await self._backup(Path(request.argument))
        ban = _network(argument) if request.address else Ban("name", name_key(argument))
        if request.command == "unban" and ban not in await self._store.bans():
            raise Refusal("not_now", f"The {ban.kind} {ban.value} is not banned.")
        await self._store.set_ban(ban, request.command == "ban")
        await self._peers.bans_changed()
        return f"The {ban.kind} {ban.value} is {request.command}ned."

    async def _backup(self, path: Path) -> str:
        try:
            await self._store.backup(path)
        except StoreError as error:
            raise Refusal("not_now", f"The server cannot write {path}: {error}.") from None
        return f"The store is backed up to {path}."

    async def _rows(self, request: Admin) -> list[Row]:
        if self._journal.available.is_set():
            with suppress(StoreError):  # what we last knew will do
                await self._peers.catch_up()
        match request.command:
            case "status":
                own = [await self._status.summary()]
            case "tables":
                own = await self._status.tables()
            case "players":
                own = await self._status.players()
            case _:
                own = [ban._asdict() for ban in self._admission.bans]
        return await self._peers.report(request.command, own, first_page=not request.offset)


def _network(text: str) -> Ban:
    try:
        return Ban("address", str(ipaddress.ip_network(text, strict=False)))
    except ValueError:
        raise Refusal("bad_message", f"{text:.60} is not an IP address or a network.") from None
