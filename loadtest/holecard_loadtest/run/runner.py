"""One run, from start to end: servers, ramp-up, the measured part, faults, and tidying up."""

import asyncio
import contextlib
import dataclasses
import math
import os
import time
from collections.abc import Callable

from holecard_loadtest.bots.crowd import crowd_size
from holecard_loadtest.bots.fleet import Fleet
from holecard_loadtest.plan import CannotRun, Plan
from holecard_loadtest.results.record import Record
from holecard_loadtest.run.cleanup import Scratch
from holecard_loadtest.run.faults import Faults
from holecard_loadtest.run.machine import loopback_sources, pin, raise_file_limit, split_cores
from holecard_loadtest.run.meter import Meter
from holecard_loadtest.run.progress import Progress
from holecard_loadtest.run.servers import Node, certified_host, claim_store
from holecard_loadtest.run.workers import Workers

_TICK_S = 0.1  # short, so that gathering never holds up the bots for long


async def run_load(plan: Plan, progress: Progress, stop: asyncio.Event) -> Record:
    """Setting `stop` ends the run early, and tidily. Raises `CannotRun` if it cannot begin."""
    _make_room(plan)
    if not plan.address:
        plan = dataclasses.replace(plan, sources=loopback_sources(plan.tables * plan.seats))
    record = Record(time.monotonic())
    async with contextlib.AsyncExitStack() as stack:
        stack.callback(progress.clear)
        scratch = stack.enter_context(contextlib.closing(Scratch()))
        nodes = [] if plan.address else await _make_nodes(plan, scratch, stack)
        for node in nodes:
            progress.show("Starting a server")
            stack.callback(node.kill)
            await node.start()
        workers = Workers(plan, [plan.address] if plan.address else [n.address for n in nodes])
        stack.callback(workers.stop)
        if nodes:  # at someone else's server, workers that are orphaned close their tables first
            for pid in {member.pid for member in workers.members} - {os.getpid()}:
                scratch.add(pid)
                stack.callback(scratch.discard, pid)
        meter = Meter(plan, workers, nodes, record)
        await meter.start()
        run = _Run(plan, workers, nodes, meter, record)
        try:
            await run.play(progress, stop)
        except CannotRun as error:
            record.whole.errors.add(str(error))
        progress.show("Closing the tables")
        for tally in await workers.all(Fleet.close):
            record.add(tally, measured=False)
        for node in nodes:
            for trouble in await node.stop():
                record.whole.errors.add(trouble)
    return record


def _make_room(plan: Plan) -> None:
    tables = math.ceil(plan.tables / plan.processes) if plan.address else plan.tables
    raise_file_limit(
        tables * plan.seats + plan.crowd * crowd_size(tables),
        "spread the bots with --processes" if plan.address else "use fewer tables",
    )


async def _make_nodes(plan: Plan, scratch: Scratch, stack: contextlib.AsyncExitStack) -> list[Node]:
    await claim_store(plan)
    host = await certified_host(plan)
    servers_cores = None
    if plan.pin:
        servers_cores, bots_cores = split_cores(plan.nodes)
        stack.callback(pin, os.getpid(), servers_cores | bots_cores)
        pin(os.getpid(), bots_cores)
    return [Node(plan, scratch, host, servers_cores) for _ in range(plan.nodes)]


class _Run:
    def __init__(
        self, plan: Plan, workers: Workers, nodes: list[Node], meter: Meter, record: Record
    ) -> None:
        self._plan = plan
        self._workers = workers
        self._nodes = nodes
        self._meter = meter
        self._record = record
        self._opening = True
        self._progress = 0.0

    async def play(self, progress: Progress, stop: asyncio.Event) -> None:
        plan = self._plan
        record = self._record

        async def until(done: Callable[[], bool], stage: str) -> bool:
            while not (done() or stop.is_set()):
                await asyncio.sleep(_TICK_S)
                await self._tick()
                progress.update(stage, plan, record)
            record.interrupted = stop.is_set()
            return not record.interrupted

        await self._workers.all(Fleet.open)
        if not await until(lambda: not self._opening, "Ramping up") or record.started < plan.tables:
            return
        warm_at = time.monotonic() + plan.warm_up_s
        if not await until(lambda: time.monotonic() >= warm_at, "Warming up"):
            return
        await self._meter.begin()
        faults = asyncio.create_task(Faults(plan, self._nodes, self._workers, record).run())

        def over() -> bool:
            return faults.done() and (self._progress >= 1 or bool(faults.exception()))

        try:
            finished = await until(over, "Playing")
        finally:
            faults.cancel()
            await asyncio.wait([faults])
            await self._meter.end()
        if finished:
            faults.result()
            progress.show("Making the last checks")
            await self._workers.all(Fleet.check_end)

    async def _tick(self) -> None:
        for node in self._nodes:
            node.check_alive()
        await self._meter.read()
        if self._meter.measuring:
            self._progress = min(await self._workers.all(Fleet.progress))
        elif self._opening:
            censuses = await self._workers.all(Fleet.census)
            self._opening = any(census.opening for census in censuses)
            self._record.seated = sum(census.seated for census in censuses)
            self._record.started = sum(census.started for census in censuses)
