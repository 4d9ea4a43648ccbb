"""prompt_toolkit's key presses, under the names that the console uses."""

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
