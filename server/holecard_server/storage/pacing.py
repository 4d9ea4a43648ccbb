"""When a commit starts. The journal asks this one policy, whatever the store."""

import asyncio
from collections.abc import Callable

from holecard_server.telemetry.meters import Meters

Sleep = Callable[[float], None]


class Pacing:
    """An idle server commits at once. A busy one gathers moves, which then share the cost.

    A move that arrives during the wait cannot be shown before the commit, so waking for it gains
    nothing. Given `block`, the whole loop sleeps, and then reads all such moves with one wake-up
    and warm caches: see docs/performance.md.
    """

    def __init__(self, window_s: float, meters: Meters, block: Sleep | None = None) -> None:
        self._window_s = window_s
        self._meters = meters
        self._block = block
        self._loop = asyncio.get_running_loop()
        self._not_before = 0.0
        self._store_tasks = meters.store_tasks

    async def wait(self) -> None:
        """Returns when the next commit should start."""
        if self._not_before > self._loop.time():
            await self._sleep_until(self._not_before)
        self._not_before = self._loop.time() + self._window_s

    async def _sleep_until(self, when: float) -> None:
        signing_in = self._store_tasks != self._meters.store_tasks  # each takes several wake-ups
        self._store_tasks = self._meters.store_tasks
        if signing_in or not self._block:
            await asyncio.sleep(when - self._loop.time())
            return
        await _turns(2)  # tables publish the last commit, and the loop sends it
        self._block(max(when - self._loop.time(), 0))
        await _turns(3)  # connections read, and tables step


async def _turns(count: int) -> None:
    for _ in range(count):
        await asyncio.sleep(0)
