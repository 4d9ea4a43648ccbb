"""The fleets of a run: one in this process, or each in a process of its own."""

import asyncio
import contextlib
import dataclasses
import multiprocessing
import os
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from holecard_common.address import Address
from holecard_common.processes import ignoring
from holecard_loadtest.bots.fleet import Fleet, TableFleet
from holecard_loadtest.bots.tournament import TournamentFleet
from holecard_loadtest.plan import CannotRun, Plan
from holecard_loadtest.run.cleanup import STOP_SIGNALS
from holecard_loadtest.run.machine import run_loop

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as Connection
else:
    from multiprocessing.connection import Connection

_T = TypeVar("_T")
Order = Callable[[Fleet], Coroutine[Any, Any, _T]]
"""A method of `Fleet`."""


class _InProcess:
    def __init__(self, plan: Plan, addresses: list[Address]) -> None:
        self.pid = os.getpid()
        self._fleet = _fleet(plan, addresses)

    async def do(self, order: Order[_T]) -> _T:
        return await _obey(self._fleet, order)

    def stop(self) -> None:
        pass


class _Subprocess:
    def __init__(self, plan: Plan, addresses: list[Address]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, plan, addresses), daemon=True)
        with ignoring(STOP_SIGNALS):  # they reach the whole group, and the tables must be closed
            self._process.start()
        theirs.close()
        self.pid = self._process.pid or 0
        self._line = ThreadPoolExecutor(1)  # so that orders and their answers stay in step

    async def do(self, order: Order[_T]) -> _T:
        return await asyncio.get_running_loop().run_in_executor(self._line, self._ask, order)

    def _ask(self, order: Order[_T]) -> _T:
        try:
            self._pipe.send(order)
            answer: _T = self._pipe.recv()
        except (EOFError, OSError):
            raise CannotRun("One of the load test's own processes has died.") from None
        return answer

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._line.shutdown()
        self._pipe.close()


class Workers:
    def __init__(self, plan: Plan, addresses: list[Address]) -> None:
        count = min(plan.processes, plan.tables)
        kind = _InProcess if count == 1 else _Subprocess
        self.members = [kind(_share(plan, n, count), addresses) for n in range(count)]

    async def all(self, order: Order[_T]) -> list[_T]:
        return await asyncio.gather(*(member.do(order) for member in self.members))

    def stop(self) -> None:
        for member in self.members:
            member.stop()


def _fleet(plan: Plan, addresses: list[Address]) -> Fleet:
    return (TournamentFleet if plan.tournament else TableFleet)(plan, addresses)


async def _obey(fleet: Fleet, order: Order[_T]) -> _T:
    answer: _T = await getattr(fleet, order.__name__)()  # by name, since it may be overridden
    return answer


def _share(plan: Plan, number: int, count: int) -> Plan:
    tables = len(range(number, plan.tables, count))
    rate = plan.rate and plan.rate * tables / plan.tables
    return dataclasses.replace(plan, tables=tables, rate=rate)


def _work(pipe: Connection, plan: Plan, addresses: list[Address]) -> None:
    async def obey() -> None:
        fleet = _fleet(plan, addresses)
        with contextlib.suppress(EOFError, OSError):
            while True:
                order = await asyncio.to_thread(pipe.recv)
                pipe.send(await _obey(fleet, order))
        await fleet.close()  # the run was killed

    run_loop(obey())
