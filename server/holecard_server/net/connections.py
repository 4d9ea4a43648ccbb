"""All the open connections: making them, telling them all, and noticing those that are quiet."""

import asyncio
from collections.abc import Iterator
from typing import TypeVar

from holecard_protocol.replies import Notice
from holecard_protocol.wire import encode
from holecard_server.config.settings import Settings
from holecard_server.net.admission import Admission
from holecard_server.net.bans import Bans
from holecard_server.net.connection import Connection, Desks, Dropped, Sent, Summoned
from holecard_server.net.contracts import Recipient
from holecard_server.net.recent import Recent
from holecard_server.telemetry.meters import Meters

_FORGET_EVERY = 10  # sweeps
_LAST_WORDS_S = 0.05

_C = TypeVar("_C", bound=Connection)


class Connections:
    def __init__(
        self,
        limits: Settings,
        bans: Bans,
        recent: Recent,
        meters: Meters,
        lobby: Recipient[Sent | Dropped | Summoned],
    ) -> None:
        self.admission = Admission(limits, bans, recent)
        self._limits = limits
        self._meters = meters
        self._lobby = lobby
        self.desks: Desks = {}
        self._open: dict[Connection, None] = {}  # a set, in the order they came

    def __len__(self) -> int:
        return len(self._open)

    def new(self, kind: type[_C]) -> _C:
        return kind(self.admission, self._meters, self._lobby, self.desks, self._open)

    def limits_changed(self) -> None:
        self.admission.limits_changed()
        for connection in list(self._open):
            connection.limits_changed()

    def signed_in(self) -> Iterator[Connection]:
        return (each for each in list(self._open) if each.account and not each.closed)

    def tell_all(self, notice: Notice) -> None:
        line = encode(notice)
        for connection in self.signed_in():
            connection.write(line)

    async def watch_silence(self) -> None:
        """One timer for all connections costs far less than one each.

        Silence is counted in sweeps, so a stalled server does not blame its clients.
        """
        loop = asyncio.get_running_loop()
        while True:
            for _ in range(_FORGET_EVERY):
                every_s = min(self._limits.silence_s, self._limits.hello_s, 10) / 10
                due = loop.time() + every_s
                await asyncio.sleep(every_s)
                self._meters.loop_lag_s.observe(max(loop.time() - due, 0))
                for connection in list(self._open):
                    connection.time_passed(every_s)
            self.admission.forget_idle()

    async def close(self, last_words: Notice) -> None:
        self.tell_all(last_words)
        connections = list(self._open)
        for connection in connections:
            connection.hang_up()
        await asyncio.sleep(_LAST_WORDS_S if connections else 0)
        for connection in connections:
            connection.abort()
