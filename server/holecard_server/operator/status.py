"""How one server is doing, for `admin status`, the metrics and the other nodes."""

import asyncio
from collections.abc import Awaitable, Callable

from holecard_protocol import __version__
from holecard_protocol.errors import Refusal
from holecard_server.actor.context import Context
from holecard_server.lobby.messages import Census, FindPlayer, TakeCensus
from holecard_server.lobby.peers import Page, Peers, Row
from holecard_server.net.connections import Connections
from holecard_server.operator.recent import chat_rows, leaver_rows

_SAVE_S = 8.0
_POLL_S = 0.02
_NOT_SAVED = "That is not saved, so a restart would undo it. Try again once the server can save."


class Status:
    def __init__(
        self, context: Context, connections: Connections, fingerprint: Callable[[], str]
    ) -> None:
        self._fingerprint = fingerprint
        self._context = context
        self._connections = connections
        self._lobby = context.lobby
        self._started_at = context.wall_clock()

    async def census(self, start: int = 0, stop: int | None = None) -> Census:
        return await TakeCensus(start, stop).ask(self._lobby)

    async def table_of(self, player_id: str) -> str:
        return await FindPlayer(player_id).ask(self._lobby)

    async def until_saved(self, done: Callable[[], Awaitable[bool]], peers: Peers) -> None:
        """Wait for an order to take effect. The lobby hears of a change only once it is saved."""
        deadline = asyncio.get_running_loop().time() + _SAVE_S
        while not await done():
            in_time = asyncio.get_running_loop().time() < deadline
            if not (in_time and self._context.journal.available.is_set()):
                raise Refusal("unavailable", _NOT_SAVED)
            await asyncio.sleep(_POLL_S)
            await peers.catch_up()

    async def summary(self) -> Row:
        census = await self.census(0, 0)
        context = self._context
        return {
            "version": __version__,
            "uptime_s": round(context.wall_clock() - self._started_at),
            "store": str(context.journal.store),
            "fingerprint": self._fingerprint(),
            "saving": context.journal.available.is_set(),
            "connections": len(self._connections),
            "players": census.all_players,
            "tables": census.all_running,
            "tournaments": len(census.tournaments),
            "rounds": context.meters.rounds,
        }

    async def answer(self, about: str, *details: str) -> list[Row]:
        """This node's part of a list that is made from every node's."""
        if about == "chat":
            return chat_rows(self._connections, *details)
        return leaver_rows(self._connections) if about == "recent" else (await self.players()).rows

    async def players(self, start: int = 0, stop: int | None = None) -> Page:
        census = await self.census(start, stop)
        rows = [
            {
                "name": connection.account.name,
                "address": connection.host,
                "table": connection.table.code if connection.table else None,
            }
            for connection in census.players
            if connection.account
        ]
        return Page(rows, census.all_players)
