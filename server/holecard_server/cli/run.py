"""A server as a process of its own: the loop, the collector, open files and signals."""

import asyncio
import gc
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from holecard_server.config.settings import Settings
from holecard_server.server import Server
from holecard_server.telemetry import logs


def run_until_stopped(settings: Settings, reread: Callable[[], Settings]) -> bool:
    """False if it ended in a fault. Raises `StartupError`."""
    _allow_open_files()
    try:
        from uvloop import new_event_loop
    except ImportError:
        from asyncio import new_event_loop  # type: ignore[assignment,unused-ignore]
    with logs.to_stderr(), asyncio.Runner(loop_factory=new_event_loop) as runner:
        try:
            return runner.run(_serve(settings, reread))
        finally:
            # A SIGHUP must not kill the server while it writes its last lines.
            if sys.platform != "win32":
                runner.get_loop().remove_signal_handler(signal.SIGHUP)
                signal.signal(signal.SIGHUP, signal.SIG_IGN)


async def _serve(settings: Settings, reread: Callable[[], Settings]) -> bool:
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(logs.log_loop_error)
    server = Server(settings, block=time.sleep)
    # A signal that comes while the server is starting waits its turn.
    happened: asyncio.Queue[Literal["stop", "reload", "fault"]] = asyncio.Queue()
    if sys.platform != "win32":
        loop.add_signal_handler(signal.SIGINT, happened.put_nowait, "stop")
        loop.add_signal_handler(signal.SIGTERM, happened.put_nowait, "stop")
        loop.add_signal_handler(signal.SIGHUP, happened.put_nowait, "reload")
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])  # see `holecard_start`
    async with server:
        # Nearly all garbage here is freed by counting, and a full collection stops every table.
        gc.freeze()
        gc.set_threshold(50_000, 20, 100)
        failure = asyncio.create_task(server.failure())
        failure.add_done_callback(lambda _: happened.put_nowait("fault"))
        while (event := await happened.get()) == "reload":
            try:
                await server.reload_settings(reread)
                server.reload_certificate()
            except Exception as error:
                logs.log_fault("reload_fault", error)
        failure.cancel()
        return event == "stop"


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in (hard, 10_240):  # macOS reports no hard limit, and has one
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
                break
