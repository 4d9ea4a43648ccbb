"""A visitor's terminal, at the far end of an ssh channel."""

import asyncio
import codecs
import contextlib
import locale
import re
from collections.abc import Callable, Iterator, Mapping
from typing import TextIO, cast

from prompt_toolkit.data_structures import Size
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.utils import is_dumb_terminal

from holecard_client.console.displays.terminal import Press, Terminal
from holecard_client.console.startup.runner import DisplayMode
from holecard_client.ssh import budget
from holecard_client.ssh.keyboard import Keyboard
from holecard_common.ssh import DoorLimits

LANGUAGE_VARIABLES = (b"LC_ALL", b"LC_CTYPE", b"LANG")  # the first that is set decides
# The families that locales use. Python's other codecs, such as punycode, are not for strangers.
_CODESET = re.compile(r"\.((?:iso|koi|cp|euc|gb|big|sjis|shift|tis)[\w-]{0,12})", re.IGNORECASE)
_USUAL_SIZE = Size(24, 80)  # for a terminal that does not know its own


class RemoteTerminal(Terminal):
    def __init__(
        self,
        kind: str,
        variables: Mapping[bytes, bytes],
        send: Callable[[bytes], None],
        limits: DoorLimits,
        limit_met: Callable[[str], None],
    ) -> None:
        self._kind = kind
        language = next(filter(None, map(variables.get, LANGUAGE_VARIABLES)), b"")
        self._encoding = _encoding_of(language)
        self._has_suits = self._encoding == "utf-8" and language not in (b"C", b"POSIX")
        self._decoder = codecs.getincrementaldecoder(self._encoding)("replace")
        self._resized: Callable[[], None] | None = None
        self._send = send
        self._limits = limits
        self._keyboard = Keyboard(limits, limit_met)
        self._size = self._wanted_size = _USUAL_SIZE
        self._resizing: asyncio.TimerHandle | None = None

    def mode(self) -> DisplayMode:
        plain = is_dumb_terminal(self._kind)
        return DisplayMode(plain, not self._has_suits, keyboard=True, terminal=self)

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
            if self._resized:
                self._resized()

    def write(self, text: str) -> None:
        if text:  # there is no terminal driver at this end to add the carriage returns
            self._send(text.replace("\n", "\r\n").encode(self._encoding, "replace"))

    def flush(self) -> None:
        """With `write`, this is all that prompt_toolkit needs of a stream."""

    def rest_s(self) -> float:
        return budget.rest_s()

    def open_output(self) -> Vt100_Output:
        return Vt100_Output(cast(TextIO, self), lambda: self._size, self._kind, enable_cpr=False)

    @contextlib.contextmanager
    def keys(self, press: Press, may_suspend: Callable[[], bool] = lambda: True) -> Iterator[None]:
        """The visitor's ssh looks after their terminal's mode, and there is no job to suspend."""
        self._keyboard.listen(press)
        try:
            yield
        finally:
            self._keyboard.listen(None)

    @contextlib.contextmanager
    def resizes(self, resized: Callable[[], None]) -> Iterator[None]:
        self._resized = resized
        try:
            yield
        finally:
            self._resized = None


def _encoding_of(language: bytes) -> str:
    """UTF-8, unless the locale names another encoding, as de_DE.ISO-8859-1 does."""
    name = language[:64].decode("ascii", "replace")
    if "." in name and (named := _CODESET.search(locale.normalize(name))):
        with contextlib.suppress(LookupError):
            return codecs.lookup(named[1]).name
    return "utf-8"
