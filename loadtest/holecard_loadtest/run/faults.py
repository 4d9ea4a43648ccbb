"""Faults on demand. They are done one at a time, and only to servers that the run started."""

import asyncio
import contextlib
import os
import random
import time

from holecard_common.address import Address
from holecard_loadtest.bots import misbehaving
from holecard_loadtest.bots.fleet import Fleet
from holecard_loadtest.checks import Violation
from holecard_loadtest.plan import CannotRun, Plan
from holecard_loadtest.results.record import Record
from holecard_loadtest.run.servers import Node
from holecard_loadtest.run.workers import Workers
from holecard_server.config.settings import Settings

_RETURN_S = 180.0  # for every bot to be seated again
_POLL_S = 0.02
_PLAY_S = (0.1, 0.6)  # at least, between faults


class Faults:
    def __init__(self, plan: Plan, nodes: list[Node], workers: Workers, record: Record) -> None:
        self._plan = plan
        self._nodes = nodes
        self._workers = workers
        self._record = record

    async def run(self) -> None:
        """Spread the faults over the run. If they take longer than it, it lasts longer."""
        kinds = [kind for kind, count in self._plan.faults.items() for _ in range(count)]
        random.shuffle(kinds)
        for number, kind in enumerate(kinds, 1):
            await asyncio.sleep(random.uniform(*_PLAY_S))
            while min(await self._workers.all(Fleet.progress)) < number / (len(kinds) + 1):
                await asyncio.sleep(_POLL_S)
            target = await random.choice(self._workers.members).do(Fleet.pick_table)
            if target is None:
                raise CannotRun("No table is left in play.")
            at = time.monotonic()
            await self._do(kind, *target)
            self._record.faults.append((at, kind))

    async def _do(self, kind: str, address: Address, code: str) -> None:
        node = next(node for node in self._nodes if node.address.port == address.port)
        if kind == "kill":
            await self._kill(node)
        elif kind == "freeze":
            await self._freeze(node)
        elif kind == "drop":
            await random.choice(self._workers.members).do(Fleet.cut_links)
            await self._all_seated()
        else:
            client = misbehaving.stop_reading if kind == "slow" else misbehaving.talk_nonsense
            try:
                await client(self._plan, address, code)
            except Violation as violation:
                self._record.whole.violations.add(str(violation))
            except OSError as error:
                why = str(error) or "the server did not answer"
                self._record.whole.errors.add(f"The `{kind}` fault could not be done: {why}.")

    async def _kill(self, node: Node) -> None:
        await self._workers.all(Fleet.take_revivals)
        killed_at = time.monotonic()
        alone = len(self._nodes) == 1
        node.kill()
        await (node.start() if alone else asyncio.sleep(0.5))
        self._record.reseats_s.append(max(await self._all_seated() - killed_at, 0))
        if not alone:  # and the bots are back, so the others have adopted its tables
            for revivals_at in await self._workers.all(Fleet.take_revivals):
                self._record.takeovers_s += [at - killed_at for at in revivals_at]
            await node.start()

    async def _freeze(self, node: Node) -> None:
        node.freeze(True)
        try:
            await asyncio.sleep(1.5 * _lease_s() + 1)
        finally:
            node.freeze(False)
        await asyncio.sleep(1)  # for it to find out what it has lost, and send those bots on
        await self._all_seated()

    async def _all_seated(self) -> float:
        """Waits until no bot is away, and returns when the last came back."""
        deadline = time.monotonic() + _RETURN_S
        while True:
            censuses = await self._workers.all(Fleet.census)
            away = sum(census.away for census in censuses)
            if not away:
                return max(census.last_return_at for census in censuses)
            if time.monotonic() > deadline:
                raise CannotRun(f"{away:,} bots had no seat {_RETURN_S:.0f} s after a fault.")
            await asyncio.sleep(_POLL_S)


def _lease_s() -> float:
    with contextlib.suppress(KeyError, ValueError):
        return float(os.environ["HOLECARD_LEASE_S"])
    return Settings().lease_s
