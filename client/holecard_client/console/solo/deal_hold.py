"""Keeps Free Play from dealing on while its only player reads a page or a correction."""

import contextlib
from collections.abc import Awaitable, Callable

from holecard_client import Client, HolecardError


class DealHold:
    """Pauses the table between rounds, which its only player may do as its host."""

    def __init__(self, client: Client, start: Callable[[Awaitable[object]], object]) -> None:
        self._client = client
        self._start = start
        self._table_id: str | None = None  # of the table that is being held

    @property
    def holding(self) -> bool:
        return self._table_id is not None

    def update(self, reading: bool) -> None:
        view = self._client.view
        if not view or self._table_id not in (None, view.id):
            self._table_id = None  # a table goes on by itself once you have left it
            return
        wanted = reading and self._about_to_deal()
        if wanted != self.holding and not (wanted and view.paused):
            self._table_id = view.id if wanted else None
            self._start(self._pause(wanted))

    def _about_to_deal(self) -> bool:
        view = self._client.view
        seat = self._client.seat
        if not (view and seat and seat.decision and seat.decision.kind == "ready"):
            return False
        people = [other for other in view.occupied() if not other.player.bot]
        return len(people) == 1 and view.host == seat.player.id

    async def _pause(self, paused: bool) -> None:
        with contextlib.suppress(HolecardError):  # the player asked for nothing
            await self._client.pause(paused)
