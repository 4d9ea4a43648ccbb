"""Finds damage in a SQLite store as it is opened.

Bytes are under a checksum of ours. Every other column is in some index, which makes a second copy
of it that SQLite keeps up and `integrity_check` compares. So a new column must be indexed too.
"""

import sqlite3
from contextlib import suppress

from holecard_server.storage.checksum import Unreadable
from holecard_server.storage.interface import PARTS
from holecard_server.telemetry.logs import log

# No game depends on these, so a bad row is dropped. Each has an index that is named for it.
_HISTORY = {
    "results": "code, ended_at, listed",
    "places": "code, player, ended_at, place",
    "shoes": "retired_at, table_id, number",
    "sheets": "at",
    "sheet_keys": "key, sheet, at",
}


def check(db: sqlite3.Connection, blank: sqlite3.Connection) -> None:
    """`blank` is an empty store in the same format. Raises `Unreadable`, with nothing changed."""
    if not _schema(blank) <= _schema(db):
        raise Unreadable
    if (complaint := _complaint(db)) and not _mend(db):
        raise Unreadable(next((part for name, part in PARTS.items() if name in complaint), ""))


def _schema(db: sqlite3.Connection) -> set[tuple[str, ...]]:
    return set(db.execute("SELECT type, name, tbl_name, sql FROM sqlite_master"))


def _complaint(db: sqlite3.Connection) -> str:
    (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    return "" if verdict == "ok" else str(verdict)


def _mend(db: sqlite3.Connection) -> bool:
    """Drop the history whose two copies differ, if that leaves the store sound."""
    dropped = {}
    db.execute("BEGIN")
    with suppress(sqlite3.Error):
        for table, columns in _HISTORY.items():
            rows = f"SELECT rowid, {columns} FROM {table}"
            bad = db.execute(f"{rows} NOT INDEXED EXCEPT {rows} INDEXED BY {table}_copy").fetchall()
            db.execute(f"REINDEX {table}")
            db.executemany(f"DELETE FROM {table} WHERE rowid = ?", [row[:1] for row in bad])
            dropped[table] = len(bad)
        if not _complaint(db):
            db.commit()
            log.error("damage_dropped", **dropped)
            return True
    db.rollback()
    return False
