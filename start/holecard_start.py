"""Starts the three commands. It stands outside their packages, to run before those imports do."""

import gc
from importlib import import_module


def console() -> None:
    # Imports make many objects and little garbage. Collecting as they go delays the first hand.
    gc.set_threshold(100_000)
    _start("holecard_client.cli")


def server() -> None:
    _start("holecard_server.cli")


def loadtest() -> None:
    _start("holecard_loadtest.cli")


def _start(module: str) -> None:
    try:
        from holecard_common import output

        cli = import_module(module)
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    with output.guarded():
        cli.main()
