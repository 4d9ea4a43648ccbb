"""What a visitor types, as a prompt_toolkit input with limits on its rate and size."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable, Iterator

from prompt_toolkit.input import Input, vt100_parser
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from holecard_client.ssh.budget import Budget
from holecard_common.ssh import DoorLimits

_SLICE_CHARS = 64  # longer than any key's escape sequence
_KEYS_A_TURN = 32  # then other visitors get theirs
_TURN_S = 0.01
_PASTE_KEYS = 20  # what one paste costs, in keys
_END_MARK_CHARS = len("\x1b[201~")
_CACHED_PREFIXES = 10_000


class _Parser(vt100_parser.Vt100Parser):
    """prompt_toolkit's own keeps all of a paste, and searches it again with each piece."""

    @property
    def in_paste(self) -> bool:
        return self._in_bracketed_paste

    def cut_paste(self, chars: int) -> None:
        if self.in_paste and len(self._paste_buffer) > chars + _END_MARK_CHARS:
            self._paste_buffer = self._paste_buffer[:chars] + self._paste_buffer[-_END_MARK_CHARS:]


class Keyboard(Input):
    """A long paste is cut short, and keys that come too fast are dropped.

    A terminal that does not mark its pastes sends them as keys, so a burst of keys may be as long
    as a paste.
    """

    def __init__(self, limits: DoorLimits, limit_met: Callable[[str], None]) -> None:
        self._paste_chars = limits.ssh_paste_chars
        self._limit_met = limit_met
        self._budget = Budget(limits.ssh_paste_chars, limits.ssh_keys_per_s)
        self._parser = _Parser(self._add)
        self._keys: deque[KeyPress] = deque()
        self._parsed = False  # whether the last slice gave a key
        self._reader: Callable[[], None] | None = None
        self._turn: asyncio.TimerHandle | None = None

    def feed(self, text: str) -> None:
        parser = self._parser
        for start in range(0, len(text), _SLICE_CHARS):
            if not parser.in_paste and self._budget.left < 1:
                self._limit_met("ssh_keys_per_s")
                break
            self._parsed = False
            piece = text[start : start + _SLICE_CHARS]
            parser.feed(piece)
            parser.cut_paste(self._paste_chars)
            if len(piece) == _SLICE_CHARS and not (self._parsed or parser.in_paste):
                parser.flush()  # an escape sequence with no end
        _forget_prefixes()
        if not self._turn:
            self._deliver()

    def _add(self, press: KeyPress) -> None:
        self._parsed = True
        pasted = press.key == Keys.BracketedPaste
        if pasted and len(press.data) > self._paste_chars:
            self._limit_met("ssh_paste_chars")
            press = KeyPress(press.key, press.data[: self._paste_chars])
        if self._budget.left < 1 or len(self._keys) >= self._paste_chars:
            self._limit_met("ssh_keys_per_s")
            return
        self._budget.charge(_PASTE_KEYS if pasted else 1)
        self._keys.append(press)

    def _deliver(self) -> None:
        self._turn = None
        if self._reader:
            self._reader()
            self._deliver_later()

    def _deliver_later(self) -> None:
        if self._keys and not self._turn:
            self._turn = asyncio.get_running_loop().call_later(_TURN_S, self._deliver)

    # What prompt_toolkit asks of an input

    def read_keys(self) -> list[KeyPress]:
        return [self._keys.popleft() for _ in range(min(len(self._keys), _KEYS_A_TURN))]

    def flush_keys(self) -> list[KeyPress]:
        if self._keys:
            return []
        self._parser.flush()
        return self.read_keys()

    @contextlib.contextmanager
    def attach(self, input_ready_callback: Callable[[], None]) -> Iterator[None]:
        self._reader = input_ready_callback
        self._deliver_later()
        try:
            yield
        finally:
            self._reader = None
            # prompt_toolkit keeps unread keys for the whole process, under `typeahead_hash`.
            clear_typeahead(self)

    def typeahead_hash(self) -> str:
        return f"ssh-{id(self)}"

    @property
    def closed(self) -> bool:
        return False  # a lost link stops the console from outside

    def fileno(self) -> int:
        raise NotImplementedError

    def raw_mode(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()  # the visitor's ssh looks after their terminal's mode

    cooked_mode = detach = raw_mode


def _forget_prefixes() -> None:
    """prompt_toolkit remembers every start of an escape sequence that it has ever seen."""
    cache = vt100_parser._IS_PREFIX_OF_LONGER_MATCH_CACHE
    if len(cache) > _CACHED_PREFIXES:
        cache.clear()
