"""Writing to many connections at once, in slices, so that moves elsewhere do not wait for it."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence

from holecard_protocol.errors import over_limit
from holecard_server.actor.context import Context
from holecard_server.net.connection import Connection
from holecard_server.net.rates import take_turn

SLICE = 64  # writes: under a millisecond
MOST_WAITING = 1000  # lines. Past it, the oldest are lost.


async def write_to_all(
    connections: Sequence[Connection], lines: bytes, context: Context, part: float = 1
) -> None:
    """All the server's crowds share one allowance, so together they take a small part of a core.

    This one uses at most its `part` of that, in slices that are smaller in proportion.
    """
    size = int(SLICE * part)
    for start in range(0, len(connections), size):
        some = connections[start : start + size]
        for connection in some:
            connection.write(lines)
        rest_s = len(some) * (1 / part - 1) / context.limits.crowd_writes_per_s
        await asyncio.sleep(take_turn(context.rates.crowd_writes, None, len(some)) + rest_s)


class Room:
    """People who hear the same unsaved lines. Those said during one round of writes share one."""

    def __init__(
        self, context: Context, listeners: Callable[[], Iterable[Connection]], part: float = 1
    ) -> None:
        self._part = part  # this room's share of the allowance for crowds
        self._context = context
        self._listeners = listeners
        self._lines: deque[bytes] = deque(maxlen=MOST_WAITING)
        self._writing = False

    def say(self, line: bytes) -> None:
        """Raises `Refusal` if there is already as much waiting as one round of writes takes."""
        if sum(map(len, self._lines)) >= self._most_bytes():
            raise over_limit("backlog_bytes", "Too many are talking at once. Wait a moment.")
        self.tell(line)

    def tell(self, line: bytes) -> None:
        """For a line that can no longer be refused, such as one from another node."""
        self._lines.append(line)
        if not self._writing:
            self._writing = True
            self._context.supervisor.start(self._write())

    async def _write(self) -> None:
        try:
            while self._lines:
                lines = b""
                while self._lines and len(lines) < self._most_bytes():
                    lines += self._lines.popleft()
                await write_to_all(list(self._listeners()), lines, self._context, self._part)
        finally:
            self._writing = False

    def _most_bytes(self) -> int:
        """The most in one write. A backlog holds several, so that a slow reader is not dropped."""
        return self._context.limits.backlog_bytes // 8
