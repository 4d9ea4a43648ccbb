"""Keeps keys that were not meant for a decision from answering it."""

import asyncio
from collections.abc import Callable

SETTLE_S = 0.3
_REPEAT_S = 0.25  # a held key repeats faster than this
_FIRST_REPEAT_S = 1.0  # and starts to within this
_NEXT_REPEAT_S = 0.15


class KeyTiming:
    def __init__(self, loop: asyncio.AbstractEventLoop, settled: Callable[[], None]) -> None:
        self._loop = loop
        self._settled = settled
        self.number: int | None = None  # what a line begun now would carry
        self._shown: int | None = None
        self._settling: asyncio.TimerHandle | None = None
        self._entered_at = self._ignore_until = float("-inf")
        self._undecided: asyncio.TimerHandle | None = None

    def show(self, number: int | None) -> None:
        """This decision, or none, is now in front of the player."""
        if number == self._shown:
            return
        self._shown = number
        self.number = None
        if self._settling:
            self._settling.cancel()
        # A timer, not a time: however late the loop runs, it reads waiting keys before this.
        if number is not None:
            self._settling = self._loop.call_later(SETTLE_S, self._settle)

    def enter(self, act: Callable[[], None], *, empty: bool) -> None:
        """Enter was pressed: `act`, unless the line is empty and the key is being held."""
        now = self._loop.time()
        gap_s = now - self._entered_at
        self._entered_at = now
        if self._undecided:
            self._undecided.cancel()
        if empty and now < self._ignore_until:
            return
        if not empty or gap_s >= _FIRST_REPEAT_S:
            act()
        elif gap_s >= _REPEAT_S:
            # A second press, or a held key's first repeat? Only what follows can tell.
            self._undecided = self._loop.call_later(_NEXT_REPEAT_S, act)

    def other_key(self) -> None:
        """Any other key ends a repeat."""
        self._entered_at = self._ignore_until = float("-inf")

    def ignore_enter(self) -> None:
        """The screen has changed under an Enter that may be on its way."""
        self._ignore_until = self._loop.time() + _FIRST_REPEAT_S

    def _settle(self) -> None:
        self.number = self._shown
        self._settled()
