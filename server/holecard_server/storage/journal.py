"""The one writer. It saves many tables' steps in each commit, and waits out the store's outages."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from time import perf_counter
from typing import TypeVar

from holecard_protocol.replies import Notice
from holecard_server.storage.interface import Step, Store, StoreError
from holecard_server.storage.pacing import Pacing
from holecard_server.telemetry.logs import log
from holecard_server.telemetry.meters import Meters

OUTAGE = Notice("outage", "The server cannot save just now. Play and the clocks are paused.")
RECOVERED = Notice("recovered", "The server can save again. Play goes on.")
_RETRY_S = 0.25
_STALL_S = 1.0  # what a commit takes beyond this is not taken from the players' clocks

_T = TypeVar("_T")


class Moved(Exception):
    """The table, or the tournament, is another node's now."""


class Journal:
    def __init__(
        self, store: Store, pacing: Pacing, meters: Meters, announce: Callable[[Notice], None]
    ) -> None:
        self.store = store
        self.pacing = pacing
        self._meters = meters
        self._announce = announce
        self._loop = asyncio.get_running_loop()
        self._waiting: list[tuple[Step, asyncio.Future[None]]] = []
        self._wanted = asyncio.Event()
        self.available = asyncio.Event()
        self.available.set()
        self._failing = 0  # calls that are being tried again
        self._stopped_at = self._stood_still_s = 0.0

    def now_s(self) -> float:
        """The tables' time, which stands still during an outage."""
        return (self._stopped_at if self._failing else self._loop.time()) - self._stood_still_s

    def save(self, step: Step) -> asyncio.Future[None]:
        """Done once it is saved. Raises `Moved`.

        A table waits for each answer, so at most one step of each is waiting.
        """
        saved: asyncio.Future[None] = self._loop.create_future()
        self._waiting.append((step, saved))
        self._wanted.set()
        return saved

    async def run(self) -> None:
        while True:
            await self._wanted.wait()
            await self.pacing.wait()
            batch = self._waiting
            self._waiting = []
            self._wanted.clear()
            steps = [step for step, _ in batch]
            self.pacing.committing([step.table_id for step in steps])
            began = perf_counter()
            stalled_at = self.now_s() + _STALL_S
            lost = await self.until_done(partial(self.store.commit, steps))
            self._stood_still_s += max(self.now_s() - stalled_at, 0.0)
            self._meters.commit_s.observe(perf_counter() - began)
            for step, saved in batch:
                if saved.cancelled():
                    continue
                if step.table_id in lost:
                    saved.set_exception(Moved())
                else:
                    saved.set_result(None)

    async def until_done(self, call: Callable[[], Awaitable[_T]]) -> _T:
        """Try a call on the store until it works, and have the tables pause until it does."""
        began_at = self._loop.time()
        try:
            return await call()
        except StoreError as error:
            self._begin_outage(began_at, error)
        try:
            while True:
                await asyncio.sleep(_RETRY_S)
                try:
                    return await call()
                except StoreError:
                    continue
        finally:
            self._end_outage()

    def _begin_outage(self, began_at: float, error: StoreError) -> None:
        self._failing += 1
        if self._failing == 1:
            self._stopped_at = began_at
            self.available.clear()
            log.error("store_unavailable", reason=str(error))
            self._announce(OUTAGE)

    def _end_outage(self) -> None:
        self._failing -= 1
        task = asyncio.current_task()
        if not self._failing and not (task and task.cancelling()):
            self._stood_still_s += self._loop.time() - self._stopped_at
            self.available.set()
            log.info("store_available")
            self._announce(RECOVERED)
