"""How a server with a process to itself waits for its next commit.

A move that arrives meanwhile cannot be shown before that commit, so waking for it gains nothing.
Reading all such moves in one go costs one wake-up, with warm caches: see docs/performance.md.
"""

import asyncio
import time

from holecard_server.lobby.store_tasks import Errands


class Dozer:
    def __init__(self, errands: Errands) -> None:
        self._errands, self._seen = errands, errands.started

    async def __call__(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        seen, self._seen = self._seen, self._errands.started
        if seen != self._seen:  # people are signing in, which takes several wake-ups each
            await asyncio.sleep(seconds)
            return
        await _turns(2)  # tables publish the last commit, and the loop sends it
        time.sleep(max(until - time.monotonic(), 0))  # blocks the loop, on purpose
        await _turns(3)  # connections read, and tables step


async def _turns(count: int) -> None:
    for _ in range(count):
        await asyncio.sleep(0)
