"""Where a console reads keys and writes text."""

import asyncio
import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from holecard_common import output

if TYPE_CHECKING:  # prompt_toolkit is slow to load, and a pipe needs none of it
    from prompt_toolkit.key_binding import KeyPress
    from prompt_toolkit.output import Output

Press = Callable[[str, str], None]
"""Takes a key's name, and what it types or pastes."""

ESCAPE_S = 0.05  # how long Esc waits to be told from the start of an arrow key
_SIZE_POLL_S = 0.5


class Terminal:
    """This process's own terminal, or its pipes. The ssh door has a subclass for each visitor."""

    broken = False  # whoever was reading has gone

    def write(self, text: str) -> None:
        try:
            sys.stdout.write(text)
            sys.stdout.flush()
            self.broken |= output.failure() is not None
        except OSError:  # a terminal that has closed
            self.broken = True
            # Or Python would try to flush again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def rest_s(self) -> float:
        """How long the next frame must wait, for the sake of other consoles in this process."""
        return 0.0

    def open_output(self) -> "Output":
        from prompt_toolkit.output import create_output

        return create_output()

    @contextlib.contextmanager
    def keys(self, press: Press, may_suspend: Callable[[], bool] = lambda: True) -> Iterator[None]:
        """Each key as it is pressed. The key "gone" means that the terminal has closed."""
        from prompt_toolkit.input import create_input

        from holecard_client.console.input.keys import read_key

        source = create_input()
        suspend = _suspender()
        loop = asyncio.get_running_loop()

        def deliver(presses: list["KeyPress"]) -> None:
            for key, text in filter(None, map(read_key, presses)):
                if key != "c-z":
                    press(key, text)
                elif may_suspend():
                    suspend()

        def flush() -> None:
            deliver(source.flush_keys())

        flushing = loop.call_later(ESCAPE_S, flush)

        def read() -> None:
            nonlocal flushing
            flushing.cancel()
            flushing = loop.call_later(ESCAPE_S, flush)
            deliver(source.read_keys())
            if source.closed:
                press("gone", "")

        try:
            with source.raw_mode(), source.attach(read):
                yield
        finally:
            flushing.cancel()

    @contextlib.contextmanager
    def resizes(self, resized: Callable[[], None]) -> Iterator[None]:
        """Call `resized` whenever the window may have a new size."""
        loop = asyncio.get_running_loop()

        async def poll() -> None:
            while True:
                await asyncio.sleep(_SIZE_POLL_S)
                resized()

        with contextlib.ExitStack() as stack:
            if sys.platform == "win32":  # which has no signal for it
                stack.callback(loop.create_task(poll()).cancel)
            else:
                loop.add_signal_handler(signal.SIGWINCH, resized)
                stack.callback(loop.remove_signal_handler, signal.SIGWINCH)
            yield


def _suspender() -> Callable[[], None]:
    """Ctrl-Z, handing back the terminal's mode as it is now. prompt_toolkit's only guesses."""
    if sys.platform == "win32":
        return lambda: None
    import termios

    found = termios.tcgetattr(sys.stdin)

    def suspend() -> None:
        ours = termios.tcgetattr(sys.stdin)
        termios.tcsetattr(sys.stdin, termios.TCSANOW, found)
        os.kill(0, signal.SIGTSTP)
        termios.tcsetattr(sys.stdin, termios.TCSANOW, ours)

    return suspend
