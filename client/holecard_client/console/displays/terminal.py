"""Where a console reads keys and writes text."""

import os
import signal
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from holecard_common import output

if TYPE_CHECKING:  # prompt_toolkit is slow to load, and a pipe needs none of it
    from prompt_toolkit.input import Input
    from prompt_toolkit.output import Output


class Terminal:
    """This process's own terminal, or its pipes. The ssh door has a subclass for each visitor."""

    broken = False  # whoever was reading has gone
    size_poll_s: float | None = 0.5  # Windows has no signal for a new size
    on_resize: Callable[[], None] | None = None  # for a terminal that is told of a new size

    def write(self, text: str) -> None:
        try:
            sys.stdout.write(text)
            sys.stdout.flush()
            self.broken |= output.failure() is not None
        except OSError:  # a terminal that has closed
            self.broken = True
            # Or Python would try to flush again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def open_input(self) -> "Input":
        from prompt_toolkit.input import create_input

        return create_input()

    def open_output(self) -> "Output":
        from prompt_toolkit.output import create_output

        return create_output()

    def suspender(self) -> Callable[[], None]:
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
