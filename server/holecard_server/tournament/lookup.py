"""What the lobby asks the store about tournaments. These run as tasks, so leave its state alone."""

import asyncio
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from holecard_protocol import replies
from holecard_protocol import requests as r
from holecard_protocol.tournament import TournamentListing, TournamentTable
from holecard_server.actor.context import Context
from holecard_server.storage import codec
from holecard_server.storage.interface import Home, SavedTable
from holecard_server.table import opening
from holecard_server.telemetry.logs import log
from holecard_server.tournament import reports, saving
from holecard_server.tournament.saving import Results
from holecard_server.tournament.state import State

_AS_IF_TABLES = 100  # a tournament keeps its code as long as its results, so its code is longer


class Found(NamedTuple):
    """The store's answer about a tournament that was not running here, or is new."""

    code: str
    home: Home | None = None
    saved: SavedTable | None = None  # only to be read, if its home is another node
    results: Results | None = None  # if it has ended

    @property
    def node(self) -> str | None:
        """The address of the other node that has it."""
        return self.home.node if self.home else None


class Lookup:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.journal.store
        # Each reading of results is one short statement. With one at a time, commits never queue
        # behind a crowd of them.
        self._reading = asyncio.Lock()

    async def find(self, code: str) -> Found:
        """A tournament that does not run here: it is ours to start, elsewhere, ended or unknown."""
        home = await self._store.find_table(code) if _is_plausible(code) else None
        return await self._found(code, home)

    async def open(self, state: State, tables_open: int) -> Found:
        """Save a new one under a free code, or find the one that its key has already made."""
        state.id = self._context.random(12).hex()
        while True:
            state.code = opening.new_code(max(tables_open, _AS_IF_TABLES), self._context.random)
            entry = reports.entry(state)
            if home := await self._store.create_table(entry, saving.checkpoint(state)):
                return await self._found(home.code, home)

    async def _found(self, code: str, home: Home | None) -> Found:
        saved = None
        if home:
            saved = await (self._store.peek(home.id) if home.node else self._store.load(home.id))
        if home and saved and codec.is_tournament(saved.checkpoint):
            return Found(code, home, saved)
        if home and not saved and await self._store.find_table(code):  # it has just moved
            return await self.find(code)
        return Found(code, results=await self._results(code))

    async def _results(self, code: str) -> Results | None:
        async with self._reading:
            body = await self._store.results(code) if _is_plausible(code) else None
        with codec.naming_damage(f"the results of {code}"):
            return saving.read_results(body) if body is not None else None

    async def list_results(self, request: r.ListResults, player_id: str) -> replies.Results:
        async with self._reading:
            rows = await self._store.list_results(
                player_id if request.mine else None, request.offset, r.PAGE_TABLES + 1
            )
        listings = []
        for listing, place in rows[: r.PAGE_TABLES]:
            try:
                listings.append(replace(codec.read(listing, TournamentListing), place=place))
            except codec.Unreadable:  # it costs only itself
                log.error("result_unreadable")
        return replies.Results(listings, len(rows) > r.PAGE_TABLES, id=request.id)


def answer_from_store(
    found: Found,
    request: reports.Reading,
    player_id: str,
    live: Mapping[str, TournamentTable],
    now: float,
) -> replies.Reply:
    """For a tournament that has ended or runs on another node, so that reading never redirects."""
    if found.saved:
        state = saving.restore(found.saved)
        if isinstance(request, r.ListTournamentTables):
            return reports.tables_page(state, live, request)
        you = reports.you(state, player_id)
        return replace(reports.page(state, now, request.offset), you=you, id=request.id)
    assert found.results is not None
    if isinstance(request, r.ListTournamentTables):
        return replies.TournamentTables([], 0, id=request.id)
    return replace(found.results.page(request.offset, player_id), id=request.id)


def _is_plausible(code: str) -> bool:
    return code.isascii() and code.isalnum()
