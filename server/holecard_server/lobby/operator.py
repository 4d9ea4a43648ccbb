"""The operator's commands. Only the key grants them: being on loopback does not."""

import ipaddress
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from holecard_protocol import __version__
from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Report
from holecard_protocol.requests import PAGE_PLAYERS, Admin
from holecard_protocol.text import clean, name_key, read_code
from holecard_server.lobby.names import matches
from holecard_server.lobby.peers import Row
from holecard_server.net.connection import Connection
from holecard_server.storage.interface import Ban, StoreError
from holecard_server.table.messages import Order
from holecard_server.telemetry.logs import log

if TYPE_CHECKING:
    from holecard_server.lobby.actor import Lobby


class Operator:
    def __init__(self, lobby: "Lobby", key: str | None) -> None:
        self._lobby, self._key = lobby, key
        self._store, self._started_at = lobby.house.journal.store, lobby.house.wall_clock()

    def check_key(self, connection: Connection, request: Admin) -> None:
        connection.origin.check_guess("key")
        if not self._key or not matches(request.key, self._key):
            connection.origin.guessed_wrong("key")
            raise Refusal("bad_key", "That is not this server's operator key.")
        connection.heard_s = self._lobby.door.swept_s

    async def obey(self, request: Admin) -> Report:
        lists = {
            "status": lambda: [self.status()],
            "tables": self._tables,
            "players": self.players,
            "bans": self._bans,
        }
        if request.command in lists:
            if self._lobby.house.journal.available.is_set():
                with suppress(StoreError):  # what we last knew will do
                    await self._lobby.peers.catch_up()
            own = lists[request.command]()
            rows = await self._lobby.peers.report(
                request.command, own, first_page=not request.offset
            )
            page = rows[request.offset : request.offset + PAGE_PLAYERS]
            return Report("", page, len(rows), id=request.id)
        message = await self._do(request)
        log.info("admin", command=request.command)
        return Report(message, id=request.id)

    async def issue_token(self, name: str) -> str:
        account, token = await self._lobby.names.reissue(name)
        await self._lobby.peers.order(Order("displace", account.id))
        return token

    async def _do(self, request: Admin) -> str:
        argument = clean(request.argument)
        if not argument:
            raise Refusal("bad_message", f"`{request.command}` needs an argument.")
        match request.command:
            case "announce":
                await self._lobby.peers.order(Order("announce", argument))
                return "Announced."
            case "close":
                if not await self._store.find_table(code := read_code(argument)):
                    raise Refusal("no_such_table", "There is no table with that code.")
                await self._lobby.peers.order(Order("close", code))
                return "The table closes once its round is settled."
            case "token":
                return await self.issue_token(argument)
            case "backup":
                return await self._backup(Path(request.argument))
        ban = _network(argument) if request.address else Ban("name", name_key(argument))
        if request.command == "unban" and ban not in await self._store.bans():
            raise Refusal("not_now", f"The {ban.kind} {ban.value} is not banned.")
        await self._store.set_ban(ban, request.command == "ban")
        await self._lobby.peers.order(Order("bans", bans=await self._store.bans()))
        return f"The {ban.kind} {ban.value} is {request.command}ned."

    async def _backup(self, path: Path) -> str:
        try:
            await self._store.backup(path)
        except StoreError as error:
            raise Refusal("not_now", f"The server cannot write {path}: {error}.") from None
        return f"The store is backed up to {path}."

    def status(self) -> Row:
        lobby, house = self._lobby, self._lobby.house
        return {
            "version": __version__,
            "uptime_s": round(house.wall_clock() - self._started_at),
            "store": str(self._store),
            "saving": house.journal.available.is_set(),
            "connections": len(lobby.door.connections),
            "players": len(lobby.online),
            "tables": len(lobby.tables),
            "rounds": house.meters.rounds,
        }

    def _tables(self) -> list[Row]:
        return [
            {
                "code": code,
                "name": entry.listing.settings.name,
                "listed": entry.listing.settings.listed,
                "players": len(entry.seated),
                "seats": entry.listing.settings.seats,
                "host": entry.listing.host,
            }
            for code, entry in self._lobby.directory.entries.items()
        ]

    def players(self) -> list[Row]:
        return [
            {
                "name": connection.account.name,
                "address": connection.host,
                "table": connection.table.entry.listing.code if connection.table else None,
            }
            for connection in self._lobby.online.values()
            if connection.account
        ]

    def _bans(self) -> list[Row]:
        return [ban._asdict() for ban in self._lobby.door.guards.bans]


def _network(text: str) -> Ban:
    try:
        return Ban("address", str(ipaddress.ip_network(text, strict=False)))
    except ValueError:
        raise Refusal("bad_message", f"{text:.60} is not an IP address or a network.") from None
