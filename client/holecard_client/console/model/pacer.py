"""Slows the dealer to a speed that a person can follow."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from holecard_client import events
from holecard_protocol.table import DEALER_CARD_S

_SLOW = (events.HoleTurned, events.DealerDrew, events.Settled)
_T = TypeVar("_T")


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
        while self._queue and not isinstance(self._queue[0], _SLOW):
            self._show(self._queue.popleft())
        self._timer = self._loop.call_later(DEALER_CARD_S, self._next) if self._queue else None

    def _next(self) -> None:
        self._show(self._queue.popleft())
        self._run()
