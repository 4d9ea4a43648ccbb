"""When each move is made. Latency counts from when it was due, however late it was sent."""

import asyncio
import itertools
import random
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any

Act = Callable[[float], Coroutine[Any, Any, None]]
"""Makes one move, given the time at which it was due."""

_TIMER_S = 0.001  # uvloop rounds a timer to this, and would spin on a shorter one
_BURST = 50  # of overdue moves, and then the loop reads its sockets again
_MAX_UNSENT = 100_000


class Lane:
    """One table's moves."""

    __slots__ = ("free_moves", "queued", "waiting")

    def __init__(self, free_moves: int = 0) -> None:
        self.waiting: deque[Act] = deque()
        self.queued = False
        self.free_moves = free_moves  # to be made at once, whatever the pace


class Pace(ABC):
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.in_flight: set[asyncio.Task[None]] = set()
        self._held = False

    def offer(self, lane: Lane, act: Act) -> None:
        if lane.free_moves:
            lane.free_moves -= 1
            self.launch(act(time.monotonic()))
        elif self._held:
            lane.waiting.append(act)
        else:
            self._queue(lane, act)

    def hold(self) -> None:
        """From now on, only a table that is hurried plays."""
        self._held = True

    def hurry(self, lane: Lane) -> None:
        """Let this table play on as fast as it can."""
        lane.free_moves = 1 << 30
        while lane.waiting:
            self.offer(lane, lane.waiting.popleft())

    def launch(self, work: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(work)
        self.in_flight.add(task)
        task.add_done_callback(self.in_flight.discard)

    @abstractmethod
    def restart(self, share: float = 1) -> None:
        """Go on with nothing overdue, now that this share of the tables is playing."""

    @abstractmethod
    def unsent_s(self) -> list[float]:
        """How late each move is that is due and has no table to make it."""

    @abstractmethod
    def _queue(self, lane: Lane, act: Act) -> None: ...


class Thinking(Pace):
    """Each bot thinks for about `think_s`, then moves: a slow server is given less to do."""

    def __init__(self, think_s: float) -> None:
        super().__init__()
        self._think_s = think_s

    def restart(self, share: float = 1) -> None:
        pass

    def unsent_s(self) -> list[float]:
        return []

    def _queue(self, lane: Lane, act: Act) -> None:
        if self._think_s:
            think_s = self._think_s * random.uniform(0.5, 1.5)
            lane.waiting.append(act)
            self._loop.call_later(think_s, self._move, lane, act, time.monotonic() + think_s)
        else:
            self.launch(act(time.monotonic()))

    def _move(self, lane: Lane, act: Act, due: float) -> None:
        if act in lane.waiting and not self._held:
            lane.waiting.remove(act)
            self.launch(act(min(due, time.monotonic())))


class Metronome(Pace):
    """`rate` moves fall due each second whatever the server does, and the tables take turns.

    A table has one move in flight at a time. When none is free, the move waits and its clock runs.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self._rate = rate
        self._beat_s = 1 / rate
        self._due = time.monotonic()
        self._lanes: deque[Lane] = deque()
        self._timer: asyncio.TimerHandle | None = None

    def restart(self, share: float = 1) -> None:
        self._beat_s = 1 / (self._rate * share)
        self._due = time.monotonic() + random.random() * self._beat_s
        self._send_due()

    def unsent_s(self) -> list[float]:
        self._send_due()
        late_s = time.monotonic() - self._due
        unsent = min(int(late_s / self._beat_s), _MAX_UNSENT)
        return [late_s * (n + 1) / unsent for n in range(unsent)]

    def _queue(self, lane: Lane, act: Act) -> None:
        lane.waiting.append(act)
        if not lane.queued:
            self._line_up(lane)

    def _line_up(self, lane: Lane) -> None:
        lane.queued = bool(lane.waiting)
        if lane.queued:
            self._lanes.append(lane)
            if not self._timer:
                self._send_due()

    def _send_due(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        now = time.monotonic()
        for sent in itertools.count():
            if self._held or not self._lanes:
                return
            if self._due > now or sent == _BURST:
                wait_s = max(self._due - now, _TIMER_S)
                self._timer = self._loop.call_later(wait_s, self._send_due)
                return
            lane = self._lanes.popleft()
            if lane.waiting:
                self.launch(self._move(lane, lane.waiting.popleft(), self._due))
                self._due += self._beat_s
            else:
                lane.queued = False

    async def _move(self, lane: Lane, act: Act, due: float) -> None:
        await act(due)
        self._line_up(lane)


async def watch_lag(record: Callable[[float], None], every_s: float = 0.01) -> None:
    """Reports how late this loop runs: once for each `every_s`, so that a stall counts in full."""
    due = time.monotonic()
    while True:
        due += every_s
        if (wait_s := due - time.monotonic()) > 0:
            await asyncio.sleep(wait_s)
        record(max(time.monotonic() - due, 0.0))
