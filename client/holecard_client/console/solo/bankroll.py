"""The credits of a solo game, which last between runs and which one console holds at a time."""

import contextlib
import sqlite3
from typing import TYPE_CHECKING

from holecard_client.console.local_files import LocalFiles
from holecard_protocol.credits import TENTHS, format_credits
from holecard_protocol.table import Stakes

if TYPE_CHECKING:  # it loads the server, which `holecard connect` does without
    from holecard_client.console.solo.store import BankrollStore

_Held = tuple[int, bytes | None]  # the tenths that are not at stake, and any hand in play

STAKES = Stakes()
FRESH_START = "Your bankroll is spent. /rebuy makes a fresh start, which /stats counts."


class Bankroll:
    """`take` it, `stake` it on a table, and `let_go` when the player is done."""

    def __init__(self, files: LocalFiles, store: "BankrollStore") -> None:
        self.table_id: str | None = None  # where it lies
        self._files = files
        self._store = store
        self._lock: sqlite3.Connection | None = None
        self._now: _Held | None = None
        self.is_saved = True

    def take(self) -> bool:
        """False if another console holds it.

        SQLite lends its file lock, which works on every system and ends with the process.
        """
        if self._lock or not self._files.can_save():
            return True
        path = self._files.folder / "bankroll.lock"
        with contextlib.suppress(OSError):
            path.touch(0o600)
        try:
            self._lock = sqlite3.connect(path, timeout=0)
            # Of two consoles that start at once exactly one gets this, unlike an exclusive lock.
            self._lock.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            self._unlock()
            return error.sqlite_errorcode != sqlite3.SQLITE_BUSY
        if self.is_saved:  # another console may have played with it since
            self._now = self._files.bankroll() or self._now
        return True

    def stake(self, name: str, recorded_tenths: int | None) -> int:
        """Put it on the next table to be created, and return its tenths that are not at stake.

        `recorded_tenths` is the record's figure, for when the bankroll's own file is gone.
        """
        tenths, hand = self._now = self._now or self._on_disk(recorded_tenths)
        if not self._store.stake_next_table(name, tenths, hand, self._save):
            self._files.warnings.append(
                "Your unfinished hand could not be read, so its bet is lost."
            )
        return tenths

    def let_go(self) -> None:
        """Another console may have it."""
        self._store.let_go()
        self.table_id = None
        self._unlock()

    def parting_words(self) -> list[str]:
        """What the next game for credits will open with."""
        if not self._now or (self.is_saved and not self._lock):
            return []
        self._save(*self._now)
        if self.is_saved:
            tenths, hand = self._now
            waits = " Your hand waits for your next game for credits." if hand else ""
            return [f"Your bankroll: {format_credits(tenths)} credits.{waits}"]
        tenths, hand = self._on_disk(self._files.record().last_stack())
        opening = (
            f"{format_credits(tenths)} credits{' and the last hand that was saved' * bool(hand)}"
        )
        return [f"Your bankroll could not be saved. The next game opens with {opening}."]

    def _on_disk(self, recorded_tenths: int | None) -> _Held:
        fresh = STAKES.starting_credits * TENTHS if recorded_tenths is None else recorded_tenths
        return self._files.bankroll() or (fresh, None)

    def _save(self, tenths: int, hand: bytes | None) -> None:
        if (tenths, hand) != self._now or not self.is_saved:
            self._now = (tenths, hand)
            self.is_saved = self._files.save_bankroll(tenths, hand)

    def _unlock(self) -> None:
        if self._lock:
            with contextlib.suppress(sqlite3.Error):
                self._lock.close()
        self._lock = None
