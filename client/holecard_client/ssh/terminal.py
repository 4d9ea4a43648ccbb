"""A visitor's terminal, at the far end of an ssh channel."""

import asyncio
import codecs
import io
from collections.abc import Callable, Mapping
from typing import TextIO, cast

from prompt_toolkit.data_structures import Size
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.utils import is_dumb_terminal

from holecard_client.console.displays.terminal import Terminal
from holecard_client.console.startup.runner import DisplayMode
from holecard_client.ssh.keyboard import Keyboard
from holecard_common.ssh import DoorLimits

LANGUAGE_VARIABLES = (b"LC_ALL", b"LC_CTYPE", b"LANG")  # the first that is set decides
_USUAL_SIZE = Size(24, 80)  # for a terminal that does not know its own
_ANY_OUTPUT = Vt100_Output(io.StringIO(), lambda: _USUAL_SIZE)


class RemoteTerminal(Terminal):
    size_poll_s = None

    def __init__(
        self,
        kind: str,
        variables: Mapping[bytes, bytes],
        send: Callable[[bytes], None],
        limits: DoorLimits,
        limit_met: Callable[[str], None],
    ) -> None:
        self._kind = kind
        # Windows sends no language, and its terminals take UTF-8.
        language = next(filter(None, map(variables.get, LANGUAGE_VARIABLES)), b"utf-8")
        self._encoding = "utf-8" if b"utf" in language.lower() else "ascii"
        self._decoder = codecs.getincrementaldecoder(self._encoding)("ignore")
        self._send = send
        self._limits = limits
        self._keyboard = Keyboard(limits, limit_met)
        self._size = self._wanted_size = _USUAL_SIZE
        self._resizing: asyncio.TimerHandle | None = None

    def mode(self) -> DisplayMode:
        plain = is_dumb_terminal(self._kind)
        return DisplayMode(plain, self._encoding == "ascii", keyboard=True, terminal=self)

    def receive(self, data: bytes) -> None:
        self._keyboard.feed(self._decoder.decode(data))

    def resize(self, columns: int, rows: int) -> None:
        """A larger window is used only in part. Of sizes that come too fast, the last counts."""
        self._wanted_size = Size(
            min(rows or _USUAL_SIZE.rows, self._limits.ssh_rows),
            min(columns or _USUAL_SIZE.columns, self._limits.ssh_columns),
        )
        if not self._resizing:
            self._take_size()

    def _take_size(self) -> None:
        self._resizing = None
        if self._size != self._wanted_size:
            self._size = self._wanted_size
            rest_s = 1 / self._limits.ssh_resizes_per_s
            self._resizing = asyncio.get_running_loop().call_later(rest_s, self._take_size)
            if self.on_resize:
                self.on_resize()

    def write(self, text: str) -> None:
        if text:  # there is no terminal driver at this end to add the carriage returns
            self._send(text.replace("\n", "\r\n").encode(self._encoding, "replace"))

    def flush(self) -> None:
        """With `write`, this is all that prompt_toolkit needs of a stream."""

    def open_input(self) -> Keyboard:
        return self._keyboard

    def open_output(self) -> Vt100_Output:
        output = Vt100_Output(cast(TextIO, self), lambda: self._size, self._kind, enable_cpr=False)
        # Finding the nearest of 256 colours is slow, and comes out the same for everyone.
        output._escape_code_caches = _ANY_OUTPUT._escape_code_caches
        return output

    def suspender(self) -> Callable[[], None]:
        return lambda: None
