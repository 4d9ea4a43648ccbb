"""The rows of the operator's lists. A page is made of its own rows alone."""

from datetime import UTC, datetime

from holecard_protocol.requests import PAGE_PLAYERS, Admin
from holecard_server.lobby.peers import Page, Peers, Row
from holecard_server.net.bans import Bans
from holecard_server.operator.status import Status
from holecard_server.storage.entry import Entry, TournamentEntry
from holecard_server.storage.interface import Ban


class Lists:
    def __init__(self, status: Status, bans: Bans, peers: Peers) -> None:
        self._status = status
        self._bans = bans
        self._peers = peers

    async def page(self, request: Admin) -> Page:
        start = request.offset
        stop = start + PAGE_PLAYERS
        match request.command:
            case "status":
                return Page([self._peers.status(await self._status.summary())][start:], 1)
            case "players":
                own = await self._status.players(start, stop)
                return await self._peers.players(own, start, stop)
            case "tables":
                census = await self._status.census(start, stop)
                return Page(list(map(self._table_row, census.entries)), census.all_entries)
            case "tournaments":
                entries = (await self._status.census(0, 0)).tournament_entries
                return Page(list(map(self._tournament_row, entries[start:stop])), len(entries))
            case _:
                bans, total = self._bans.page(start, stop, mutes=request.command == "mutes")
                return Page(list(map(_ban_row, bans)), total)

    def _table_row(self, entry: Entry) -> Row:
        listing = entry.listing
        return {
            "code": listing.code,
            "name": listing.settings.name,
            "listed": listing.settings.listed,
            "players": len(entry.seated),
            "seats": listing.settings.seats,
            "host": listing.host,
            "id": entry.id,  # by which the log names it
            **self._peers.about_table(entry.id),
        }

    def _tournament_row(self, entry: TournamentEntry) -> Row:
        listing = entry.listing
        return {
            "code": listing.code,
            "name": listing.settings.name,
            "listed": listing.settings.listed,
            "phase": listing.phase,
            "stage": listing.stage,
            "entrants": listing.total,
            "host": listing.host,
            "id": entry.id,
            **self._peers.about_table(entry.id),
        }


def _ban_row(ban: Ban) -> Row:
    until = ban.until and f"{datetime.fromtimestamp(ban.until, UTC):%Y-%m-%dT%H:%M:%SZ}"
    return {"kind": ban.kind, "value": ban.value, "until": until, "reason": ban.reason or None}
