"""Starts the three commands. It stands outside their packages, to run before those imports do."""

import gc
import sys
from importlib import import_module


def console() -> None:
    _start("holecard_client.cli")


def server() -> None:
    if sys.platform != "win32" and sys.argv[1:2] == ["run"]:
        import signal

        # SIGHUP would kill it. Now one waits until the server is ready to take it as a reload.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    _start("holecard_server.cli", "holecard-server")


def loadtest() -> None:
    _start("holecard_loadtest.cli")


def _start(module: str, name: str | None = None) -> None:
    # Imports make many objects and little garbage. Collecting as they go delays the start.
    gc.set_threshold(100_000)
    # Wherever rich is installed, structlog spends 60 ms importing it, for what we never use.
    sys.modules.setdefault("rich", None)  # type: ignore[arg-type]
    try:
        from holecard_common import output

        cli = import_module(module)
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    with output.guarded():
        cli.main(prog_name=name)
