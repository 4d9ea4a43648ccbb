"""Opens the house's tournaments: those that the settings list, and single ones for the operator.

Each start has a key, which the store lets only one tournament hold. The commit that ends that
tournament leaves a mark in its place. So a start opens once, whichever nodes try and however often.
"""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial

from holecard_protocol.requests import CreateTournament
from holecard_server.actor.context import Context
from holecard_server.actor.messages import Close, Run
from holecard_server.actor.store_tasks import unavailable
from holecard_server.config.settings import HouseTournament
from holecard_server.storage.interface import Kept, StoreError
from holecard_server.table.opening import hashed_key
from holecard_server.telemetry.logs import log
from holecard_server.tournament import opening
from holecard_server.tournament.lookup import Lookup
from holecard_server.tournament.state import State
from holecard_server.tournament.step import TOO_LATE_S

OPENS_BEFORE_S = 1800.0
_LAST_CALL_S = 120.0  # for entries, if the server was down from before it opened until its start
_TOO_SOON_S = 15.0  # for anyone to enter, so a start that is this near counts as passed
_LOOK_EVERY_S = 1.0  # at the wall clock, which may be set or may sleep, as no timer would notice
_OPERATOR_WAITS_S = 4.0  # for a store that is away
_MARKS = "scheduled starts"
_MARK_S = 35 * 86400.0  # longer than any clock is likely to be set back


def mark_to_keep(state: State) -> Iterator[Kept]:
    if state.house and state.starts_at:
        yield Kept(_MARKS, state.key, b"", state.starts_at + _MARK_S)


class Schedule:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.journal.store
        self._lookup = Lookup(context)
        self._seen_to: set[str] = set()  # the keys of the starts that are due, and have opened

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY_S)
            await self.open_due()

    async def open_due(self) -> None:
        now = self._context.wall_clock()
        due = {
            _key(house, start): (house, start.timestamp())
            for house in self._context.limits.house_tournaments
            for start in house.starts.after(now - TOO_LATE_S)
            if start.timestamp() <= now + OPENS_BEFORE_S
        }
        self._seen_to &= due.keys()
        for key, (house, starts_at) in due.items():
            if key not in self._seen_to:
                state = State(id="", code="", key=key, settings=house.settings, rules=house.rules)
                state.season = house.season
                is_late = starts_at < now + _TOO_SOON_S
                with suppress(StoreError):  # it is tried again in a moment
                    await self._open(state, now + _LAST_CALL_S if is_late else starts_at)
                    self._seen_to.add(key)

    async def open_one(self, request: CreateTournament) -> str:
        """Returns its code. Raises `Refusal`."""
        key = hashed_key(self._context.random(16))
        state = opening.requested(request, "The house", key, self._context)
        state.season = opening.checked_season(request.season or "")
        starts_at = state.starts_at or self._context.wall_clock()
        try:
            async with asyncio.timeout(_OPERATOR_WAITS_S):
                # With the same key, since the store may have made it and lost only its answer.
                return await self._context.journal.until_done(partial(self._open, state, starts_at))
        except TimeoutError:
            raise unavailable() from None

    async def _open(self, state: State, starts_at: float) -> str:
        if await self._has_been(state):
            return ""
        state.house = True
        state.starts_at = starts_at
        found = await self._lookup.open(state, len(self._context.running))
        if found.saved and not found.node and await Run(found.saved).ask(self._context.lobby):
            if await self._has_been(state):  # on another node, while this one stood still
                self._context.post(found.code, Close())
            elif found.saved.id == state.id:
                log.info("tournament_scheduled", tournament=state.id, name=state.settings.name)
        return found.code

    async def _has_been(self, state: State) -> bool:
        return bool(await self._store.shelf(_MARKS, state.key, state.key, 1))


def _key(house: HouseTournament, start: datetime) -> str:
    """By the wall clock, so that nodes which disagree about the time zone still open only one."""
    return hashed_key(f"house {house.settings.name} {start:%Y-%m-%d %H:%M}".encode())
