"""How one server is doing, for `admin status`, the metrics and the other nodes."""

from holecard_protocol import __version__
from holecard_server.actor.context import Context
from holecard_server.actor.mailbox import Recipient
from holecard_server.lobby.messages import Census, FindPlayer, TakeCensus, ToLobby
from holecard_server.lobby.peers import Page, Row
from holecard_server.net.connections import Connections


class Status:
    def __init__(
        self, context: Context, connections: Connections, lobby: Recipient[ToLobby]
    ) -> None:
        self._context = context
        self._connections = connections
        self._lobby = lobby
        self._started_at = context.wall_clock()

    async def census(self, start: int = 0, stop: int | None = None) -> Census:
        return await TakeCensus(start, stop).ask(self._lobby)

    async def table_of(self, player_id: str) -> str:
        return await FindPlayer(player_id).ask(self._lobby)

    async def summary(self) -> Row:
        census = await self.census(0, 0)
        context = self._context
        return {
            "version": __version__,
            "uptime_s": round(context.wall_clock() - self._started_at),
            "store": str(context.journal.store),
            "saving": context.journal.available.is_set(),
            "connections": len(self._connections),
            "players": census.all_players,
            "tables": census.all_running,
            "tournaments": len(census.tournaments),
            "rounds": context.meters.rounds,
        }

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
