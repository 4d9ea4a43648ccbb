"""prompt_toolkit's key presses, under the names that the console uses."""

import os
import signal
import sys
from collections.abc import Callable

from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

_NAMES = {
    Keys.ControlM: "enter",
    Keys.ControlJ: "enter",
    Keys.ControlH: "backspace",
    Keys.ControlI: "tab",
    Keys.BracketedPaste: "paste",
    Keys.SIGINT: "c-c",
}


def key_name(press: KeyPress) -> str:
    if isinstance(press.key, Keys):
        return _NAMES.get(press.key, press.key.value)
    return "text"


def suspender() -> Callable[[], None]:
    """Ctrl-Z, handing back the terminal's mode as it is now. prompt_toolkit's own only guesses."""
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
