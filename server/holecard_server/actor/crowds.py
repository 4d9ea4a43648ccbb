"""Writing to many connections at once, in slices, so that moves elsewhere do not wait for it."""

import asyncio
from collections.abc import Callable, Iterable, Sequence

from holecard_server.actor.context import Context
from holecard_server.net.connection import Connection
from holecard_server.net.rates import take_turn

SLICE = 64  # writes: under a millisecond


async def write_to_all(connections: Sequence[Connection], lines: bytes, context: Context) -> None:
    """All the server's crowds share one allowance, so together they take a small part of a core."""
    for start in range(0, len(connections), SLICE):
        some = connections[start : start + SLICE]
        for connection in some:
            connection.write(lines)
        await asyncio.sleep(take_turn(context.rates.crowd_writes, None, len(some)))


class Room:
    """People who hear the same unsaved lines. Those said during one round of writes share one."""

    def __init__(self, context: Context, listeners: Callable[[], Iterable[Connection]]) -> None:
        self._context = context
        self._listeners = listeners
        self._lines: list[bytes] = []
        self._writing = False

    def tell(self, line: bytes) -> None:
        self._lines.append(line)
        if not self._writing:
            self._writing = True
            self._context.supervisor.start(self._write())

    async def _write(self) -> None:
        try:
            while lines := b"".join(self._lines):
                self._lines.clear()
                await write_to_all(list(self._listeners()), lines, self._context)
        finally:
            self._writing = False
