"""Owns every task of a server: it starts them, sees their faults, and stops things in order."""

import asyncio
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from typing import Any, TypeVar

from holecard_server.telemetry.logs import log, log_fault

_T = TypeVar("_T")


class Supervisor:
    def __init__(self) -> None:
        self.at_stop = AsyncExitStack()  # what was started last is stopped first
        self._tasks: dict[asyncio.Task[Any], bool] = {}  # to whether it is essential
        self._failed = asyncio.Event()

    def start(self, work: Coroutine[Any, Any, _T], *, essential: bool = False) -> asyncio.Task[_T]:
        """A task's fault is logged. The end of an essential one, which all rely on, is fatal."""
        task = asyncio.create_task(work, name=getattr(work, "__qualname__", None))
        self._tasks[task] = essential
        task.add_done_callback(self._ended)
        return task

    async def failure(self) -> None:
        """Returns only if an essential task has ended."""
        await self._failed.wait()

    async def cancel_tasks(self) -> None:
        while tasks := list(self._tasks):  # one may start another as it ends
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _ended(self, task: asyncio.Task[Any]) -> None:
        essential = self._tasks.pop(task)
        if task.cancelled() and task.cancelling():
            return
        event = "server_fault" if essential else "task_fault"
        if task.cancelled():  # it awaited something that another had cancelled
            log.error(event, error="CancelledError", task=task.get_name())
        elif error := task.exception():
            log_fault(event, error, task=task.get_name())
        elif essential:
            log.error(event, error="it returned", task=task.get_name())
        if essential:
            self._failed.set()
