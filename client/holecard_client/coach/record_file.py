"""The file that holds a player's record.

It is SQLite, which lets two consoles add to it at once and survives a loss of power. But SQLite
does not notice a changed figure, so the whole record is one value, under a checksum.
"""

import contextlib
import copy
import datetime
import os
import sqlite3
import time
import zlib
from collections.abc import Callable
from pathlib import Path

import msgspec

FORMAT = 2

_BUSY_S = 10.0
# These faults say nothing against the file's contents. Any other is damage.
_NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_PERM")


class _Versioned(msgspec.Struct):
    version: int = FORMAT


class Contents(_Versioned):
    weeks: dict[datetime.date, dict[str, int]] = {}  # sums, by each week's Monday
    stacks: list[int] = []
    cells: dict[str, tuple[int, int, float]] = {}  # by rules and cell, the latest played last


class _Newer(Exception):
    pass


# Damage can also make SQLite's texts undecodable, or a value's length absurd.
_FAULTS = (sqlite3.Error, OSError, ValueError, msgspec.DecodeError, MemoryError, _Newer)


class RecordFile:
    """A file that fails costs a warning. A damaged one is set aside, and a new one is begun.

    After any other fault, or with no `path`, the record goes on in memory.
    """

    def __init__(
        self, path: Path | None, warn: Callable[[str], None], most_bytes: int | None
    ) -> None:
        self._path = path
        self._warn = warn
        self._most_bytes = most_bytes
        self._last_read = Contents()

    def read(self) -> Contents:
        self._use(None)
        return self._last_read

    def change(self, edit: Callable[[Contents], None]) -> None:
        """No other console's change can come between the reading and the writing."""
        if not self._use(edit):
            edit(self._last_read)

    def _use(self, edit: Callable[[Contents], None] | None, *, may_renew: bool = True) -> bool:
        if not (path := self._path):
            return False
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if edit or path.exists():
                self._transact(path, edit)
            return True
        except _Newer:
            self._warn(f"{path} is from a newer Holecard, and is left alone.")
        except _FAULTS as error:
            if may_renew and _is_damage(path, error) and self._set_aside(path):
                return self._use(edit, may_renew=False)
            why = getattr(error, "strerror", None) or error
            self._warn(f"Your record is not saved in {path.parent}: {why}.")
        self._path = None
        return False

    def _transact(self, path: Path, edit: Callable[[Contents], None] | None) -> None:
        """The file is opened each time, since another console may have set it aside."""
        if not path.exists():
            path.touch(0o600)
        with contextlib.closing(sqlite3.connect(path, _BUSY_S, isolation_level=None)) as db:
            # Without these, a loss of power can undo the last commit.
            db.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
            if self._most_bytes:
                db.execute(
                    f"PRAGMA max_page_count = {self._most_bytes // _pragma(db, 'page_size')}"
                )
            try:
                db.execute("BEGIN IMMEDIATE" if edit else "BEGIN")
            finally:  # a file that cannot be written may still be read
                self._last_read = _read(db)
            if edit:
                changed = _copy(self._last_read)
                edit(changed)
                _write(db, changed)
                db.execute("COMMIT")
                self._last_read = changed

    def _set_aside(self, path: Path) -> bool:
        aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
        try:
            path.rename(aside)
        except OSError:
            return False
        self._warn(f"{path.name} was damaged, and is kept as {aside}.")
        self._last_read = Contents()
        return True


def _is_damage(path: Path, error: BaseException) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_READONLY":  # a changed header can say so, of a file that may be written
        return os.access(path, os.W_OK)
    return not isinstance(error, OSError) and not name.startswith((*_NOT_DAMAGE, "SQLITE_READONLY"))


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])


def _copy(contents: Contents) -> Contents:
    return Contents(FORMAT, copy.deepcopy(contents.weeks), [*contents.stacks], {**contents.cells})


def _read(db: sqlite3.Connection) -> Contents:
    """The version that counts is the one under the checksum. The header's is for older releases."""
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    if "record" in tables:
        ((packed, checksum),) = db.execute("SELECT packed, checksum FROM record").fetchall()
        if not isinstance(packed, bytes) or zlib.crc32(packed) != checksum:
            raise ValueError("its checksum is wrong")
        if msgspec.msgpack.decode(packed, type=_Versioned).version > FORMAT:
            raise _Newer
        return msgspec.msgpack.decode(packed, type=Contents)
    version = _pragma(db, "user_version")
    if version > FORMAT and "weeks" not in tables:
        raise _Newer
    return _read_format_1(db) if tables or version else Contents()


def _read_format_1(db: sqlite3.Connection) -> Contents:
    """Format 1 had a row for each figure, and no checksum."""
    if db.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
        raise ValueError("it fails SQLite's own check")
    weeks: dict[str, dict[str, int]] = {}
    for monday, what, amount in db.execute("SELECT monday, what, amount FROM weeks"):
        weeks.setdefault(monday, {})[what] = amount
    stacks = [tenths for (tenths,) in db.execute("SELECT tenths FROM stacks ORDER BY number")]
    query = (
        "SELECT lower(hex(rules)) || ' ' || cell, missed, streak, cost FROM cells ORDER BY touched"
    )
    cells = {name: figures for name, *figures in db.execute(query)}
    return msgspec.convert({"weeks": weeks, "stacks": stacks, "cells": cells}, Contents)


def _write(db: sqlite3.Connection, contents: Contents) -> None:
    for table in ("weeks", "stacks", "cells"):
        db.execute(f"DROP TABLE IF EXISTS {table}")
    db.execute("CREATE TABLE IF NOT EXISTS record (packed BLOB, checksum INTEGER)")
    db.execute(f"PRAGMA user_version = {FORMAT}")
    packed = msgspec.msgpack.encode(contents)
    db.execute("DELETE FROM record")
    db.execute("INSERT INTO record VALUES (?, ?)", [packed, zlib.crc32(packed)])
