"""Keeps the player's record up to date, on its own thread so that no key waits for the disk."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from holecard_client.coach.record import Record, Tally

_T = TypeVar("_T")


class Recorder:
    """Add to `tally`, then call `save`. What comes during one write goes into the next."""

    def __init__(self, record: Record, saved: Callable[[], None]) -> None:
        self.tally = Tally()
        self._record = record
        self._saved = saved
        self._thread = ThreadPoolExecutor(1, "record")
        self._saving: asyncio.Task[None] | None = None

    def save(self) -> None:
        if not self._saving or self._saving.done():
            self._saving = asyncio.create_task(self._save())

    async def flush(self) -> None:
        if self._saving:
            await asyncio.shield(self._saving)

    async def read(self, query: Callable[[Record], _T]) -> _T:
        """Once all that has been added is in."""
        await self.flush()
        return await asyncio.wrap_future(self._thread.submit(query, self._record))

    async def close(self) -> None:
        await self.flush()
        self._thread.shutdown()

    async def _save(self) -> None:
        while self.tally != Tally():
            tally = self.tally
            self.tally = Tally()
            await asyncio.wrap_future(self._thread.submit(self._record.add, tally))
        self._saved()
