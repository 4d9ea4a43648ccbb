"""All the open connections: letting them in, and noticing those that have gone quiet."""

import asyncio
import sys
from typing import TYPE_CHECKING

from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.replies import Notice
from holecard_protocol.wire import encode
from holecard_server.config.settings import Settings
from holecard_server.net.admission import Guards, Origin
from holecard_server.telemetry.meters import Meters

if TYPE_CHECKING:
    from holecard_server.net.connection import Connection

_SPARE_FILES = 32  # for the store, the log and the certificate, when the server is full


class Door:
    def __init__(self, limits: Settings, meters: Meters) -> None:
        self.limits, self.meters = limits, meters
        self.guards = Guards(limits)
        self.capacity = min(limits.connections, _open_files() - _SPARE_FILES)
        self.connections: dict[Connection, None] = {}  # a set, in the order they came
        # Silence is counted in sweeps, so a stalled server does not blame its clients.
        self.swept_s = 0.0

    def admit(self, connection: "Connection") -> Origin:
        if len(self.connections) >= self.capacity:
            raise over_limit("connections", "The server is full. Try again later.")
        origin = self.guards.admit(connection.host)
        self.connections[connection] = None
        return origin

    def tell_all(self, notice: Notice) -> None:
        line = encode(notice)
        for connection in list(self.connections):
            if connection.account:
                connection.write(line)

    async def sweep_for_ever(self) -> None:
        """One timer for all connections costs far less than one each."""
        loop, limits = asyncio.get_running_loop(), self.limits
        every_s = min(limits.silence_s, limits.hello_s, 10) / 10
        while True:
            due = loop.time() + every_s
            await asyncio.sleep(every_s)
            self.meters.loop_lag_s.observe(max(loop.time() - due, 0))
            self.swept_s += every_s
            cutoff_s = self.swept_s + 1e-6 - min(limits.silence_s, limits.hello_s)
            for connection in [c for c in self.connections if c.heard_s <= cutoff_s]:
                self._check(connection)

    def _check(self, connection: "Connection") -> None:
        quiet_s, limits = self.swept_s + 1e-6 - connection.heard_s, self.limits
        refusal: Refusal | None = None
        if connection.is_held:
            connection.heard_s = self.swept_s  # it is we who are not listening
        elif connection.account and quiet_s >= limits.silence_s:
            refusal = over_limit("silence_s", f"Nothing came from you for {limits.silence_s:g} s.")
        elif not connection.account and quiet_s >= limits.hello_s:
            refusal = over_limit("hello_s", f"No hello came within {limits.hello_s:g} s.")
        if refusal:
            connection.hang_up(refusal)


def _open_files() -> int:
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if allowed == resource.RLIM_INFINITY else allowed
