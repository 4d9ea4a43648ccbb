"""Every way in which a console is stopped from outside ends with the terminal put back."""

import asyncio
import signal
import sys
from collections.abc import Callable
from typing import Any

from holecard_client.console.controller import Controller


class Stopper:
    """Stops a console from outside. Make one in the console's main task."""

    def __init__(self) -> None:
        self._main = asyncio.current_task()
        self.controller: Controller | None = None

    def stop(self, leave: bool) -> None:
        if self.controller:
            self.controller.end(leave=leave)
        elif self._main:
            self._main.cancel()


class Signals(Stopper):
    """Stops the console that has this process to itself."""

    def __init__(self) -> None:
        super().__init__()
        self._loop = asyncio.get_running_loop()
        self._loop.set_exception_handler(self._fail)
        if sys.platform != "win32":
            self._loop.add_signal_handler(signal.SIGINT, self.stop, True)
            # The player did not choose to go, so the seat is held for them.
            self._loop.add_signal_handler(signal.SIGTERM, self.stop, False)
            self.on_hang_up(lambda: self.stop(False))

    def on_hang_up(self, act: Callable[[], object]) -> None:
        if sys.platform != "win32":
            self._loop.add_signal_handler(signal.SIGHUP, act)

    def _fail(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """A callback raised. The loop's own report would be written across the screen."""
        error = context.get("exception")
        if self.controller and error and not isinstance(error, OSError):
            self.controller.fail(error)
