"""When a commit starts. The journal asks this one policy, whatever the store.

A quiet server commits at once. A busy one lets some time pass from one commit to the next, so that
many moves share the cost. The load is the number of tables in play, not of moves: one table has one
step in flight, so waiting would gain it nothing however fast it plays.
"""

import asyncio
from collections.abc import Callable, Iterable

LONGEST_WAIT_S = 0.010
BUSY_TABLES = 200  # from this many, the wait is the longest
IN_PLAY_S = 0.25  # a table is in play if it has saved a step about this lately
_SHORTEST_WAIT_S = 0.001  # event loops keep no finer time

Sleep = Callable[[float], None]


class Pacing:
    """A move that arrives during the wait cannot be shown before the commit, so waking for it gains
    nothing. Given `block`, the whole loop sleeps, and then reads all such moves with one wake-up
    and warm caches.
    """

    def __init__(self, block: Sleep | None = None) -> None:
        self._block = block
        self._loop = asyncio.get_running_loop()
        self._not_before = 0.0
        self._awake = False
        self._in_play: set[str] = set()  # in this span of `IN_PLAY_S`
        self._span = 0
        self._were_in_play = 0  # in the span before

    def stay_awake(self) -> None:
        """Do not block in the next wait: a call on the store needs several turns of the loop."""
        self._awake = True

    async def wait(self) -> None:
        """Returns when the next commit should start."""
        if self._not_before <= self._loop.time():
            return
        if self._awake or not self._block:
            self._awake = False
            await asyncio.sleep(self._not_before - self._loop.time())
            return
        await _turns(2)  # tables publish the last commit, and the loop sends it
        self._block(max(self._not_before - self._loop.time(), 0))
        await _turns(3)  # connections read, and tables step

    def committing(self, table_ids: Iterable[str]) -> None:
        """A commit starts now, with steps of these tables."""
        now = self._loop.time()
        span = int(now / IN_PLAY_S)
        if span != self._span:
            self._were_in_play = len(self._in_play) if span == self._span + 1 else 0
            self._in_play.clear()
            self._span = span
        self._in_play.update(table_ids)
        others = max(len(self._in_play), self._were_in_play) - 1
        wait_s = LONGEST_WAIT_S * min(others / BUSY_TABLES, 1)
        self._not_before = now + wait_s if wait_s >= _SHORTEST_WAIT_S else 0.0


async def _turns(count: int) -> None:
    for _ in range(count):
        await asyncio.sleep(0)
