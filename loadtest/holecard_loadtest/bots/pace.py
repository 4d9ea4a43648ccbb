"""When each move is made. Latency counts from when it was due, however late it was sent."""

import asyncio
import itertools
import random
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable

Act = Callable[[float], bool]
"""Sends one move, given the time at which it was due. False if there was none left to send."""

_TIMER_S = 0.001  # uvloop rounds a timer to this, and would spin on a shorter one
_BURST = 50  # of overdue moves, and then the loop reads its sockets again
_MAX_UNSENT = 100_000


class Lane:
    """One table's moves."""

    __slots__ = ("free_moves", "out", "queued", "waiting")

    def __init__(self, free_moves: int = 0) -> None:
        self.waiting: deque[Act] = deque()
        self.queued = False
        self.out = 0  # sent, and not yet answered
        self.free_moves = free_moves  # to be made at once, whatever the pace

    def send(self, act: Act, due: float) -> bool:
        sent = act(due)
        self.out += sent
        return sent


class Pace(ABC):
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._held = False

    def offer(self, lane: Lane, act: Act) -> None:
        if lane.free_moves:
            lane.free_moves -= 1
            lane.send(act, time.monotonic())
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

    def answered(self, lane: Lane) -> None:
        """Call this once for each move that was sent."""
        lane.out -= 1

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
            lane.send(act, time.monotonic())

    def _move(self, lane: Lane, act: Act, due: float) -> None:
        if act in lane.waiting and not self._held:
            lane.waiting.remove(act)
            lane.send(act, min(due, time.monotonic()))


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

    def answered(self, lane: Lane) -> None:
        lane.out -= 1
        self._line_up(lane)

    def _queue(self, lane: Lane, act: Act) -> None:
        lane.waiting.append(act)
        self._line_up(lane)

    def _line_up(self, lane: Lane) -> None:
        if lane.waiting and not (lane.out or lane.queued):
            lane.queued = True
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
            lane.queued = False
            while lane.waiting and not lane.out:
                self._due += self._beat_s * lane.send(lane.waiting.popleft(), self._due)


async def watch_lag(record: Callable[[float], None], every_s: float = 0.01) -> None:
    """Reports how late this loop runs: once for each `every_s`, so that a stall counts in full."""
    due = time.monotonic()
    while True:
        due += every_s
        if (wait_s := due - time.monotonic()) > 0:
            await asyncio.sleep(wait_s)
        record(max(time.monotonic() - due, 0.0))
