"""Many rows in few statements: the store's thread waits for the interpreter's lock after each."""

import sqlite3
from collections.abc import Sequence

_VALUES_AT_ONCE = 900  # every SQLite allows a statement at least 999


def for_rows(db: sqlite3.Connection, statement: str, rows: Sequence[Sequence[object]]) -> None:
    """Run a statement with these rows as its VALUES, in as few parts as can be."""
    width = len(rows[0]) if rows else 1
    marks = f"({', '.join('?' * width)})"
    for start in range(0, len(rows), _VALUES_AT_ONCE // width):
        some = rows[start : start + _VALUES_AT_ONCE // width]
        values = [value for row in some for value in row]
        db.execute(statement.format(", ".join([marks] * len(some))), values)
