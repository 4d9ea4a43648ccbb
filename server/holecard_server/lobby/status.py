"""How one server is doing, for `admin status`, the metrics and the other nodes."""

from holecard_protocol import __version__
from holecard_server.context import Context
from holecard_server.lobby.messages import Census, TakeCensus, ToLobby
from holecard_server.lobby.peers import Row
from holecard_server.mailbox import Recipient
from holecard_server.net.connections import Connections


class Status:
    def __init__(
        self, context: Context, connections: Connections, lobby: Recipient[ToLobby]
    ) -> None:
        self._context = context
        self._connections = connections
        self._lobby = lobby
        self._started_at = context.wall_clock()

    async def census(self) -> Census:
        return await TakeCensus().ask(self._lobby)

    async def summary(self) -> Row:
        census = await self.census()
        context = self._context
        return {
            "version": __version__,
            "uptime_s": round(context.wall_clock() - self._started_at),
            "store": str(context.journal.store),
            "saving": context.journal.available.is_set(),
            "connections": len(self._connections),
            "players": len(census.players),
            "tables": len(census.running),
            "rounds": context.meters.rounds,
        }

    async def tables(self) -> list[Row]:
        return [
            {
                "code": entry.listing.code,
                "name": entry.listing.settings.name,
                "listed": entry.listing.settings.listed,
                "players": len(entry.seated),
                "seats": entry.listing.settings.seats,
                "host": entry.listing.host,
            }
            for entry in (await self.census()).entries
        ]

    async def players(self) -> list[Row]:
        return [
            {
                "name": connection.account.name,
                "address": connection.host,
                "table": connection.table.code if connection.table else None,
            }
            for connection in (await self.census()).players
            if connection.account
        ]
