"""The rows of the operator's lists. A page is made of its own rows alone."""

import asyncio

from holecard_protocol.requests import PAGE_PLAYERS, Admin
from holecard_protocol.text import clean, name_key
from holecard_server.actor.context import Context
from holecard_server.lobby.peers import Page, Peers, Row
from holecard_server.net.bans import Bans
from holecard_server.operator.recent import in_utc, merged_chat, merged_leavers
from holecard_server.operator.status import Status
from holecard_server.storage.entry import Entry, TournamentEntry
from holecard_server.storage.interface import Ban

_GATHERED_S = 60.0


class Lists:
    def __init__(self, context: Context, status: Status, bans: Bans, peers: Peers) -> None:
        self._store = context.journal.store
        self._wall_clock = context.wall_clock
        self._status = status
        self._bans = bans
        self._peers = peers
        # The last list that nodes were asked for, by its request, kept for its later pages.
        self._gathered: dict[tuple[str, str], list[Row]] = {}

    async def page(self, request: Admin) -> Page:
        start = request.offset
        stop = start + PAGE_PLAYERS
        match request.command:
            case "status":
                return Page([self._peers.status(await self._status.summary())][start:], 1)
            case "players":
                own = await self._status.players(start, stop)
                others = await self._gather(request)
                rows = self._as_ours(own.rows)
                rows += others[max(start - own.total, 0) : max(stop - own.total, 0)]
                return Page(rows, own.total + len(others))
            case "chat" | "recent":
                rows = await self._gather(request)
                return Page(rows[start:stop], len(rows))
            case "tables":
                census = await self._status.census(start, stop)
                return Page(list(map(self._table_row, census.entries)), census.all_entries)
            case "tournaments":
                entries = (await self._status.census(0, 0)).tournament_entries
                return Page(list(map(self._tournament_row, entries[start:stop])), len(entries))
            case _:
                bans, total = self._bans.page(start, stop, mutes=request.command == "mutes")
                return Page(list(map(_ban_row, bans)), total)

    async def _gather(self, request: Admin) -> list[Row]:
        asked = (request.command, request.argument)
        if request.offset and asked in self._gathered:
            return self._gathered[asked]
        if request.command == "players":
            rows = await self._peers.ask_others("players")
        elif request.command == "recent":
            rows = merged_leavers(await self._ask_all("recent"), self._bans)
        else:
            who = clean(request.argument)
            account = await self._store.account(name_key(who), self._wall_clock())
            rows = merged_chat(await self._ask_all("chat", who, account.id if account else ""))
        gathered = self._gathered = {asked: rows}
        asyncio.get_running_loop().call_later(_GATHERED_S, gathered.clear)
        return rows

    async def _ask_all(self, *question: str) -> list[Row]:
        own = self._as_ours(await self._status.answer(*question))
        return own + await self._peers.ask_others(*question)

    def _as_ours(self, rows: list[Row]) -> list[Row]:
        node = self._store.node
        return [row | {"node": node} for row in rows] if node else rows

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
    until = ban.until and in_utc(ban.until)
    return {"kind": ban.kind, "value": ban.value, "until": until, "reason": ban.reason or None}
