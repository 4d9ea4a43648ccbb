"""A server as a process of its own: the loop, the collector, open files and signals."""

import asyncio
import gc
import signal
import sys
import time
from contextlib import suppress
from typing import Any

from holecard_server.config.settings import Settings
from holecard_server.server import Server
from holecard_server.telemetry import logs


def run_until_stopped(settings: Settings) -> bool:
    """False if it ended in a fault. Raises `StartupError`."""
    logs.to_stderr()
    _allow_open_files()
    try:
        from uvloop import new_event_loop
    except ImportError:
        from asyncio import new_event_loop  # type: ignore[assignment,unused-ignore]
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(_serve(settings))


async def _serve(settings: Settings) -> bool:
    loop = asyncio.get_running_loop()
    server = Server(settings, block=time.sleep)
    loop.set_exception_handler(_log_loop_error)
    stop = asyncio.Event()
    if sys.platform != "win32":
        loop.add_signal_handler(signal.SIGINT, stop.set)
        loop.add_signal_handler(signal.SIGTERM, stop.set)
        loop.add_signal_handler(signal.SIGHUP, server.reload_certificate)
    async with server:
        # Nearly all garbage here is freed by counting, and a full collection stops every table.
        gc.freeze()
        gc.set_threshold(50_000, 20, 100)
        failure = asyncio.create_task(server.failure())
        stopped = asyncio.create_task(stop.wait())
        await asyncio.wait([failure, stopped], return_when=asyncio.FIRST_COMPLETED)
        stopped.cancel()
        return failure.cancel()


def _log_loop_error(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if error := context.get("exception"):
        logs.log_fault("loop_fault", error)


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in (hard, 10_240):  # macOS reports no hard limit, and has one
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
                break
