"""prompt_toolkit's key presses, under the names that the console uses."""

from typing import cast

from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from holecard_client.console.input.keypad import KEYPAD

_NAMES = {
    Keys.ControlM: "enter",
    Keys.ControlJ: "enter",
    Keys.ControlH: "backspace",
    Keys.ControlI: "tab",
    Keys.BracketedPaste: "paste",
}
_NOT_KEYS = (Keys.Ignore, Keys.CPRResponse, Keys.Vt100MouseEvent, Keys.WindowsMouseEvent)


# prompt_toolkit types out the letters of any sequence that it does not know.
for _sent, _key in KEYPAD.items():
    ANSI_SEQUENCES[_sent] = Keys.ControlM if _key == "\n" else cast(Keys, _key)
for _sent in ("\x1b[I", "\x1b[O"):  # the window gained or lost the focus
    ANSI_SEQUENCES[_sent] = Keys.Ignore


def read_key(press: KeyPress) -> tuple[str, str] | None:
    """The key's name, and what it types or pastes. None if it is a report from the terminal."""
    if press.key in _NOT_KEYS:
        return None
    if isinstance(press.key, Keys):
        return _NAMES.get(press.key, press.key.value), press.data
    return "text", press.key
