"""The journal's rows, one for each commit. A row that is changed, moved or lost is found out.

Each is sealed with its number, and the numbers have no gap. `journal_ends` holds the first, and the
last as of the latest sweep or stop: to write that with every commit would double the cost.
"""

import sqlite3
from collections.abc import Iterator, Sequence

from msgspec import msgpack

from holecard_server.storage.checksum import Unreadable, seal, unseal
from holecard_server.storage.interface import KeptRound, Step


def sealed(row: int, packed: bytes) -> bytes:
    return seal(packed, at=str(row))


def append(db: sqlite3.Connection, row: int, steps: Sequence[Step]) -> None:
    packed = msgpack.encode([(s.table_id, s.number, s.facts, s.rounds) for s in steps])
    db.execute("INSERT OR REPLACE INTO journal VALUES (?, ?)", (row, sealed(row, packed)))


def ends(db: sqlite3.Connection) -> tuple[int, int]:
    """The numbers of the first row and the last. With no rows, the first is after the last."""
    query = "SELECT first, max(last, coalesce((SELECT max(id) FROM journal), 0)) FROM journal_ends"
    first, last = db.execute(query).fetchone()
    if not 0 < first <= last + 1:
        raise Unreadable("the journal")
    return first, last


def note_end(db: sqlite3.Connection, last: int) -> None:
    db.execute("UPDATE journal_ends SET last = ? WHERE last != ?", (last, last))


def trim(db: sqlite3.Connection, before: int, most: int) -> int:
    """Within a transaction. Returns how many rows went."""
    first, _ = ends(db)
    before = min(before, first + most)
    db.execute("UPDATE journal_ends SET first = ? WHERE first < ?", (before, before))
    return db.execute("DELETE FROM journal WHERE id < ?", (before,)).rowcount


def read(
    db: sqlite3.Connection, first: int, last: int
) -> Iterator[tuple[int, str, int, bytes, Sequence[KeptRound]]]:
    """Each step's row, table id, number, facts and rounds. Raises `Unreadable`."""
    rows = db.execute("SELECT steps FROM journal WHERE id >= ? ORDER BY id", (first,))
    try:
        # All at once, since a cursor that is left half read would keep the file locked.
        for row, (steps,) in zip(range(first, last + 1), rows.fetchall(), strict=True):
            for table_id, number, facts, *rounds in msgpack.decode(unseal(steps, at=str(row))):
                yield row, table_id, number, facts, rounds[0] if rounds else ()  # none in format 2
    except (Unreadable, ValueError):
        raise Unreadable("the journal") from None
