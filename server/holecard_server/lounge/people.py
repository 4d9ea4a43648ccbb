"""Who is online and where, worked out from the lobby's census and shared by all who ask."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from itertools import chain

from holecard_protocol.replies import People, Someone
from holecard_protocol.requests import PAGE_PLAYERS, ListPeople
from holecard_protocol.table import Listing
from holecard_protocol.tournament import TournamentListing, tournament_of
from holecard_server.actor.context import Context
from holecard_server.actor.outbox import person_of
from holecard_server.lobby.messages import TakeCensus
from holecard_server.net.connection import Connection

# A list is kept for longer the longer it is, so making lists takes a fixed part of a core.
_KEPT_S_A_ROW = 0.002
_A_TURN = 250  # rows, and then moves get their turn


class Whereabouts:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.on_other_nodes: Callable[[], Iterable[Someone]] = tuple
        self._here: list[Someone] = []
        self._everyone: list[Someone] = []
        self._stale_at = 0.0
        self._making = asyncio.Lock()

    async def page(self, request: ListPeople) -> People:
        await self._refresh()
        rows = self._everyone[request.offset : request.offset + PAGE_PLAYERS]
        return People(rows, len(self._everyone), id=request.id)

    async def here(self) -> list[Someone]:
        await self._refresh()
        return self._here

    async def _refresh(self) -> None:
        now = asyncio.get_running_loop().time
        async with self._making:
            if now() < self._stale_at:
                return
            census = await TakeCensus().ask(self._context.lobby)
            places: dict[str, Listing | TournamentListing] = {
                entry.listing.code: entry.listing
                for entries in (census.entries, census.tournament_entries)
                for entry in entries
            }
            here: list[Someone] = []
            for start in range(0, len(census.players), _A_TURN):
                here += (_someone(each, places) for each in census.players[start : start + _A_TURN])
                await asyncio.sleep(0)
            # Someone who has just changed nodes may be on both lists.
            by_name = {each.name: each for each in chain(self.on_other_nodes(), here)}
            self._here = here
            self._everyone = [by_name[name] for name in sorted(by_name, key=str.casefold)]
            self._stale_at = now() + _KEPT_S_A_ROW * (len(by_name) + len(places))


def _someone(connection: Connection, places: Mapping[str, Listing | TournamentListing]) -> Someone:
    name = person_of(connection).name
    if not connection.table:
        return Someone(name, "lobby")
    tournament = tournament_of(connection.table.code)
    listing = places.get(tournament or connection.table.code)
    if not listing or not listing.settings.listed:
        return Someone(name, "elsewhere")
    where = "tournament" if tournament else "table"
    return Someone(name, where, listing.code, listing.settings.name)
