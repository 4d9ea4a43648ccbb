"""The door's process. `holecard_common.ssh` describes how a server runs it."""

import asyncio
import contextlib
import gc
import os
import resource
import signal
import sys
import threading
from pathlib import Path
from typing import Any

import asyncssh
import msgspec

from holecard_client.console.displays import fullscreen  # noqa: F401  (so no visitor waits for it)
from holecard_client.ssh.budget import MeteredLoop
from holecard_client.ssh.channel import Channel, report, report_fault
from holecard_client.ssh.context import Context
from holecard_client.ssh.net.listener import Listener
from holecard_client.ssh.odds import Calculator
from holecard_client.ssh.records import Records
from holecard_common.ssh import GOODBYES_S, READY_S, DoorLimits, Ready, Setup

assert sys.platform != "win32"

_UPKEEP_S = 600.0


def main() -> None:
    """The loop gets a thread of its own, and the main thread waits for the server to go.

    So even a stuck loop cannot outlive the server.
    """
    setup = msgspec.json.decode(sys.stdin.buffer.readline(), type=Setup)
    records = Records(Path(setup.records) if setup.records else None)
    context = Context(setup, setup.limits, Channel(setup), records, Calculator())
    listener = Listener(context, asyncssh.import_private_key(setup.host_key))
    _allow_open_files(setup.limits)
    sys.setswitchinterval(0.0005)  # or each write of the loop's waits 5 ms for the records' thread
    loop = MeteredLoop()
    loop.set_exception_handler(_report_loop_error)
    stop = asyncio.Event()
    thread = threading.Thread(target=_run, args=(loop, listener, stop), daemon=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        thread.start()
        for line in sys.stdin.buffer:
            context.limits = msgspec.json.decode(line, type=DoorLimits)
            _allow_open_files(context.limits)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    loop.call_soon_threadsafe(stop.set)
    thread.join(GOODBYES_S)
    os._exit(0)


def _run(loop: asyncio.AbstractEventLoop, listener: Listener, stop: asyncio.Event) -> None:
    try:
        loop.run_until_complete(_serve(listener, stop))
    except BaseException as error:
        report_fault(error)
        os._exit(1)


async def _serve(listener: Listener, stop: asyncio.Event) -> None:
    context = listener.context
    await context.records.sweep(context.limits.name_s)
    await listener.start()
    # A collection stops every console. The young ones are kept short, and the full ones rare.
    gc.freeze()
    gc.set_threshold(1000, 5, 200)
    upkeep = asyncio.create_task(_keep_up(context))
    ready = Ready(listener.host_key.get_fingerprint())
    while not stop.is_set():
        with contextlib.suppress(OSError):  # out of files
            if await listener.admits():
                report(ready)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), READY_S)
    upkeep.cancel()
    await listener.stop()
    await context.calculator.worker.close()


async def _keep_up(context: Context) -> None:
    while True:
        await asyncio.sleep(_UPKEEP_S)
        gc.collect()  # consoles that have ended are cycles
        await context.records.sweep(context.limits.name_s)


def _report_loop_error(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if error := context.get("exception"):
        report_fault(error)


def _allow_open_files(limits: DoorLimits) -> None:
    wanted = 6 * limits.ssh_connections + 256
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


if __name__ == "__main__":
    main()
