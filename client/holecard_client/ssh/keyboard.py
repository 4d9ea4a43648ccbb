"""What a visitor types, cut into keys, with limits on its rate and size.

prompt_toolkit's table names the keys. Its parser is not for strangers: it keeps all of a paste, and
remembers every escape sequence that it has ever seen.
"""

import asyncio
import re
from collections import deque
from collections.abc import Callable

from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.key_binding import KeyPress

from holecard_client.console.displays.terminal import ESCAPE_S, Press
from holecard_client.console.input.keys import read_key
from holecard_client.ssh import budget
from holecard_common.rates import RateLimiter
from holecard_common.ssh import DoorLimits

_OPENING = r"\x1b(?:\[\[?[0-?]{0,32}|O)"  # an escape sequence, but for its last character
_KEY = re.compile(rf"(?P<unfinished>(?:{_OPENING}|\x1b)\Z)|{_OPENING}[!-~]|\x1b\t|.", re.DOTALL)
_PASTE_START = "\x1b[200~"
_PASTE_END = "\x1b[201~"
_KEYS_A_TURN = 32  # then other visitors get theirs
_TURN_S = 0.01
_PASTE_KEYS = 20  # what one paste costs, in keys


class Keyboard:
    """A long paste is cut short, and keys that come too fast are dropped.

    A terminal that does not mark its pastes sends them as keys, so a burst of keys may be as long
    as a paste.
    """

    def __init__(self, limits: DoorLimits, limit_met: Callable[[str], None]) -> None:
        self._most = limits.ssh_paste_chars
        self._limit_met = limit_met
        self._rate = RateLimiter(lambda: self._most, self._most / limits.ssh_keys_per_s)
        self._loop = asyncio.get_running_loop()
        self._unfinished = ""  # what may be the start of an escape sequence
        self._paste: str | None = None  # one whose end has yet to come
        self._keys: deque[tuple[str, str]] = deque()
        self._press: Press | None = None
        self._turn: asyncio.Handle | None = None
        self._flushing: asyncio.TimerHandle | None = None

    def listen(self, press: Press | None) -> None:
        """Keys wait while nobody listens."""
        self._press = press
        self._deliver_in(0)

    def feed(self, text: str) -> None:
        if self._flushing:
            self._flushing.cancel()
        text, self._unfinished = self._unfinished + text, ""
        while text:
            text = self._read_key(text) if self._paste is None else self._read_paste(text)
        if self._unfinished and self._paste is None:
            self._flushing = self._loop.call_later(ESCAPE_S, self._flush)
        self._deliver_in(0)

    def _read_key(self, text: str) -> str:
        """Returns the rest of `text`, as `_read_paste` does."""
        if not self._rate.has() or len(self._keys) >= self._most:
            self._limit_met("ssh_keys_per_s")
            return ""
        found = _KEY.match(text)
        assert found
        if found["unfinished"]:
            self._unfinished = text
        elif found[0] == _PASTE_START:
            self._paste = ""
        else:
            self._add(found[0])
        return text[found.end() :]

    def _read_paste(self, text: str) -> str:
        pasted, end, rest = text.partition(_PASTE_END)
        if not end:  # the end's mark may come in two pieces
            pasted, self._unfinished = text[: -len(_PASTE_END)], text[-len(_PASTE_END) :]
        pasted = f"{self._paste}{pasted}"
        if len(pasted) > self._most:
            self._limit_met("ssh_paste_chars")
        self._paste = None if end else pasted[: self._most]
        if end:
            self._rate.charge(cost=_PASTE_KEYS)
            self._keys.append(("paste", pasted[: self._most]))
        return rest

    def _add(self, sent: str) -> None:
        self._rate.charge()
        known = ANSI_SEQUENCES.get(sent, sent if len(sent) == 1 else ())
        for each in known if isinstance(known, tuple) else [known]:
            if (key := read_key(KeyPress(each, sent))) and key[0] != "c-z":
                self._keys.append(key)

    def _flush(self) -> None:
        """Nothing followed, so it was the Esc key."""
        rest, self._unfinished = self._unfinished[1:], ""
        self._add("\x1b")
        self.feed(rest)

    def _deliver_in(self, seconds: float) -> None:
        if self._press and self._keys and not self._turn:
            self._turn = self._loop.call_later(max(seconds, budget.rest_s()), self._deliver)

    def _deliver(self) -> None:
        self._turn = None
        for _ in range(0 if budget.rest_s() else _KEYS_A_TURN):
            if not (self._press and self._keys):
                return
            key, text = self._keys.popleft()
            self._press(key, text)
            # These cost most, and Enter may end this listener, so each ends the turn.
            if key in ("enter", "paste"):
                break
        self._deliver_in(_TURN_S)
