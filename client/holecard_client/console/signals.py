"""Every way in which a console is stopped from outside ends with the terminal put back."""

import asyncio
import contextlib
import signal
import sys
from collections.abc import Callable, Iterator
from typing import Any

from holecard_client.console.visit import Visit


class Signals:
    """Make one in the console's main task."""

    def __init__(self) -> None:
        self._loop, self._main = asyncio.get_running_loop(), asyncio.current_task()
        self._visit: Visit | None = None
        self._loop.set_exception_handler(self._fail)
        if sys.platform != "win32":
            self._loop.add_signal_handler(signal.SIGINT, self._stop, True)
            # The player did not choose to go, so the seat is held for them.
            self._loop.add_signal_handler(signal.SIGTERM, self._stop, False)
            self.on_hang_up(lambda: self._stop(False))

    def on_hang_up(self, act: Callable[[], object]) -> None:
        if sys.platform != "win32":
            self._loop.add_signal_handler(signal.SIGHUP, act)

    @contextlib.contextmanager
    def ending(self, visit: Visit) -> Iterator[None]:
        self._visit = visit
        try:
            yield
        finally:
            self._visit = None

    def _stop(self, leave: bool) -> None:
        if self._visit:
            self._visit.end(leave=leave)
        elif self._main:
            self._main.cancel()

    def _fail(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """A callback raised. The loop's own report would be written across the screen."""
        error = context.get("exception")
        if self._visit and error and not isinstance(error, OSError):
            self._visit.fail(error)
