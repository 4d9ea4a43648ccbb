"""What is kept of a player's game between runs: results, accuracy, the bankroll and weak hands.

It is one SQLite file, since that lets two consoles add to it at once and survives a crash. It holds
sums and not hands, so it stays small. A file that fails costs a warning, and the run carries on
with a record in memory.
"""

import contextlib
import datetime
import hashlib
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from holecard_client.coach.decisions import Judgment
from holecard_protocol.rules import Rules, changes

FORMAT = 1
KEPT_STACKS = 10_000
KEPT_CELLS = 2_000
STICKS_AFTER = 3
"""How many right answers in a row make a missed hand count as learnt."""

_BUSY_S = 10.0
_READABLE = ("SQLITE_READONLY", "SQLITE_FULL")  # faults after which the file can still be copied
_SCHEMA = (
    "CREATE TABLE weeks (monday TEXT, what TEXT, amount, PRIMARY KEY (monday, what)) WITHOUT ROWID",
    "CREATE TABLE stacks (number INTEGER PRIMARY KEY, tenths INTEGER NOT NULL)",
    "CREATE TABLE cells (rules BLOB, cell TEXT, missed INTEGER, streak INTEGER, cost REAL,"
    " touched INTEGER, PRIMARY KEY (rules, cell)) WITHOUT ROWID",
    f"PRAGMA user_version = {FORMAT}",
)
_T = TypeVar("_T")


class Cell(NamedTuple):
    """How one cell of the chart has been played."""

    missed: int = 0
    streak: int = 0  # right answers since the last miss
    cost: float = 0.0  # of all the misses, in bets

    @property
    def is_weak(self) -> bool:
        return self.missed > 0 and self.streak < STICKS_AFTER

    def after(self, judgment: Judgment) -> "Cell":
        if judgment.is_mistake:
            return Cell(self.missed + 1, 0, self.cost + judgment.cost)
        return self._replace(streak=self.streak + 1)


@dataclass
class Tally:
    """What is to be added to the record."""

    amounts: Counter[str] = field(default_factory=Counter)
    """`won`, `lost`, `pushed`, `blackjacks`, `decisions`, `mistakes` and `fresh_starts`."""
    stacks: list[int] = field(default_factory=list)
    """The bankroll after each round, in tenths."""
    answers: list[tuple[Rules, Judgment]] = field(default_factory=list)


class Stats(NamedTuple):
    """All that `/stats` shows."""

    weeks: dict[str, Counter[str]]  # by their Monday's date, in order
    stacks: list[int]


class _Newer(Exception):
    pass


class Record:
    """Its methods wait for the disk and for other consoles. Call them from one thread at a time."""

    def __init__(self, folder: Path | None, warn: Callable[[str], None]) -> None:
        self._path = folder and folder / "record.db"
        self._warn = warn
        self._db: sqlite3.Connection | None = None

    def add(self, tally: Tally, today: datetime.date | None = None) -> None:
        today = today or datetime.date.today()
        monday = today - datetime.timedelta(days=today.weekday())
        self._use(lambda db: _add(db, tally, monday.isoformat()), writes=True)

    def stats(self) -> Stats:
        """The whole record, but for its cells."""
        return self._use(_stats)

    def cells(self, rules: Rules) -> dict[str, Cell]:
        """The cells that have been played under these rules, at a table or in a drill."""
        query = "SELECT cell, missed, streak, cost FROM cells WHERE rules = ?"
        rows = self._use(lambda db: db.execute(query, [_key(rules)]).fetchall())
        return {name: Cell(*figures) for name, *figures in rows}

    def last_stack(self) -> int | None:
        """The bankroll after its last round, in tenths."""
        query = "SELECT tenths FROM stacks ORDER BY number DESC LIMIT 1"
        last = self._use(lambda db: db.execute(query).fetchone())
        return last[0] if last else None

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _use(self, work: Callable[[sqlite3.Connection], _T], *, writes: bool = False) -> _T:
        """Do `work` in one transaction. If the file fails, do it again on what takes its place."""
        try:
            db = self._db = self._db or self._open()
            with db:
                db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                return work(db)
        except (sqlite3.Error, OSError, _Newer) as error:
            if not self._path:
                raise
            self._give_up(self._path, error)
            return self._use(work, writes=writes)

    def _open(self) -> sqlite3.Connection:
        if self._path and not self._path.exists():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.close(os.open(self._path, os.O_CREAT | os.O_WRONLY, 0o600))
        db = self._db = _connect(self._path)
        if _format(db) == 0:
            with db:
                db.execute("BEGIN IMMEDIATE")
                if _format(db) == 0:  # another console may have got here first
                    for statement in _SCHEMA:
                        db.execute(statement)
        if _format(db) > FORMAT:
            raise _Newer
        return db

    def _give_up(self, path: Path, error: Exception) -> None:
        failed = self._db
        self._db = None
        if type(error) is sqlite3.DatabaseError and failed:  # its subclasses are not damage
            failed.close()
            aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
            with contextlib.suppress(OSError):
                path.rename(aside)
                self._warn(f"{path.name} was damaged, and is kept as {aside}.")
                return
        self._path = None
        if isinstance(error, _Newer):
            self._warn(f"{path} is from a newer Holecard, and is left alone.")
        else:
            why = getattr(error, "strerror", None) or error
            self._warn(f"Your record is not saved in {path.parent}: {why}.")
            if failed and getattr(error, "sqlite_errorname", "").startswith(_READABLE):
                self._db = _connect(None)
                failed.backup(self._db)
        if failed:
            failed.close()


def _connect(path: Path | None) -> sqlite3.Connection:
    return sqlite3.connect(
        path or ":memory:", _BUSY_S, isolation_level=None, check_same_thread=False
    )


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _key(rules: Rules) -> bytes:
    """The same for rules that differ only in when the shoe is shuffled."""
    options = {key: value for key, value in changes(rules).items() if key != "penetration"}
    return hashlib.sha256(msgspec.json.encode(options, order="sorted")).digest()[:6]


def _add(db: sqlite3.Connection, tally: Tally, monday: str) -> None:
    db.executemany(
        "INSERT INTO weeks VALUES (?, ?, ?)"
        " ON CONFLICT (monday, what) DO UPDATE SET amount = amount + excluded.amount",
        [(monday, what, amount) for what, amount in tally.amounts.items()],
    )
    if tally.stacks:
        _add_stacks(db, tally.stacks)
    for rules, judgment in tally.answers:
        where = (_key(rules), judgment.cell)
        query = "SELECT missed, streak, cost FROM cells WHERE rules = ? AND cell = ?"
        cell = Cell(*db.execute(query, where).fetchone() or ()).after(judgment)
        db.execute(
            "REPLACE INTO cells VALUES (?, ?, ?, ?, ?, ?)", (*where, *cell, int(time.time()))
        )
    if tally.answers:
        db.execute(
            "DELETE FROM cells WHERE (rules, cell) IN"
            " (SELECT rules, cell FROM cells ORDER BY touched DESC LIMIT -1 OFFSET ?)",
            [KEPT_CELLS],
        )


def _add_stacks(db: sqlite3.Connection, stacks: list[int]) -> None:
    db.executemany("INSERT INTO stacks (tenths) VALUES (?)", [(stack,) for stack in stacks])
    db.execute(
        "DELETE FROM stacks WHERE number < (SELECT max(number) FROM stacks) - ?", [KEPT_STACKS]
    )


def _stats(db: sqlite3.Connection) -> Stats:
    weeks: dict[str, Counter[str]] = {}
    for monday, what, amount in db.execute("SELECT * FROM weeks ORDER BY monday"):
        weeks.setdefault(monday, Counter())[what] = amount
    return Stats(weeks, [row[0] for row in db.execute("SELECT tenths FROM stacks ORDER BY number")])
