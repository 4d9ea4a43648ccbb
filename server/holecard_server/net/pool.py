"""A few places for sockets that are not players': refusals, scrapes of metrics, the operator."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine
from socket import socket
from typing import Any, NamedTuple

from holecard_server.net.contracts import Supervisor


class _Place(NamedTuple):
    peer: str
    is_busy: Callable[[], bool]


class Pool:
    """A newcomer always gets a place, so holding sockets open keeps nobody out.

    It takes the oldest place of whichever peer has the most, so a flood pushes out only itself.
    """

    def __init__(self, size: int, supervisor: Supervisor) -> None:
        self._size = size
        self._supervisor = supervisor
        self._places: dict[asyncio.Task[None], _Place] = {}  # oldest first

    def start(
        self,
        link: socket,
        peer: str,
        work: Coroutine[Any, Any, None],
        is_busy: Callable[[], bool] = lambda: False,
    ) -> None:
        """`link` is closed when `work` ends. It may be cancelled to make room, unless `is_busy`."""
        task = self._supervisor.start(work)
        task.add_done_callback(lambda _: self._ended(task, link))
        self._places[task] = _Place(peer, is_busy)
        idle = {each: place.peer for each, place in self._places.items() if not place.is_busy()}
        if len(idle) > self._size:
            held = Counter(idle.values())
            oldest = max(idle, key=lambda each: held[idle[each]])
            del self._places[oldest]
            oldest.cancel()

    def _ended(self, task: asyncio.Task[None], link: socket) -> None:
        self._places.pop(task, None)
        link.close()
