"""Slows the dealer to a speed that a person can follow."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from holecard_client import events
from holecard_protocol.table import DEALER_CARD_S

_SLOW = (events.HoleTurned, events.DealerDrew, events.Settled)
_T = TypeVar("_T")
LINGER_S = 4.0


class Pacer(Generic[_T]):
    """Passes things on in order, with a pause before each dealer's card and before the results.

    The server adds those pauses to the next deadline, so they cost nobody any time.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop, show: Callable[[_T], None]) -> None:
        self._loop = loop
        self._show = show
        self._queue: deque[_T] = deque()
        self._timer: asyncio.TimerHandle | None = None

    def put(self, item: _T) -> None:
        self._queue.append(item)
        if isinstance(item, events.Dealt):  # the table has not waited for us
            self.catch_up()
        elif not self._timer:
            self._run()

    def catch_up(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        while self._queue:
            self._show(self._queue.popleft())

    def _run(self) -> None:
        while self._queue and not _pause_s(self._queue[0]):
            self._show(self._queue.popleft())
        queue = self._queue
        self._timer = self._loop.call_later(_pause_s(queue[0]), self._next) if queue else None

    def _next(self) -> None:
        self._show(self._queue.popleft())
        self._run()


def _pause_s(item: object) -> float:
    if isinstance(item, events.Closing) and item.reason == "finished":
        return LINGER_S  # a tournament's table closes at once, on the hand that matters most
    return DEALER_CARD_S if isinstance(item, _SLOW) else 0
