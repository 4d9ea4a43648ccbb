"""How a SQLite store keeps the hand log, at next to no cost to a commit.

A round is first saved in the journal's row, with the step that settled it. A table's rounds are
later filed together as one sheet, which shares one entry in the index for each key. That happens
before the journal can lose them: at the table's next checkpoint, or as it closes. Its `filed_step`
says where a restart must take up the rounds that are still in the journal alone.
"""

import sqlite3
from collections.abc import Collection, Iterable, Sequence

from holecard_server.storage.interface import KeptRound, Step, seal_sheet
from holecard_server.storage.sqlite.rows import for_rows

# A table's rounds are filed at its checkpoint, or sooner once it has this many.
SHEET_ROUNDS = 64
_FORGET_AT_ONCE = 25

Sheets = dict[str, list[KeptRound]]
"""By table."""


class HandLog:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._unfiled: Sheets = {}

    def due(self, steps: Iterable[Step]) -> Sheets:
        """What must be filed in the commit of these steps."""
        unfiled = self._unfiled
        due = {}
        for step in steps:
            ends = step.checkpoint or step.last
            if step.rounds or ends:
                earlier = unfiled.get(step.table_id, ())
                if len(earlier) + len(step.rounds) >= (1 if ends else SHEET_ROUNDS):
                    due[step.table_id] = [*earlier, *step.rounds]
        return due

    def waiting(self, keys: Collection[str] | None) -> Sheets:
        """The tables' unfiled rounds, where any has one of these keys. None is any key."""
        wanted = set(keys or ())
        return {
            table_id: rounds
            for table_id, rounds in self._unfiled.items()
            if keys is None or any(not wanted.isdisjoint(its_keys) for _, its_keys, _ in rounds)
        }

    def saved(self, table_id: str, rounds: Iterable[KeptRound]) -> None:
        """Note rounds that are now in the journal, and are still to be filed."""
        self._unfiled.setdefault(table_id, []).extend(rounds)

    def file(self, sheets: Sheets, last_steps: dict[str, int]) -> None:
        """Within a transaction. Call `filed` once that is committed."""
        (last_id,) = self._db.execute("SELECT coalesce(max(id), 0) FROM sheets").fetchone()
        rows = []
        index = []
        for rounds in sheets.values():
            last_id += len(rounds)  # so that ids tell how many rounds there are
            rows.append((last_id, rounds[-1][0], seal_sheet(rounds)))
            latest = {key: at for at, keys, _ in rounds for key in keys}
            index += [(key, last_id, at) for key, at in latest.items()]
        for_rows(self._db, "INSERT INTO sheets VALUES {}", rows)
        for_rows(self._db, "INSERT INTO sheet_keys VALUES {}", index)
        mark = "UPDATE tables SET filed_step = column2 FROM (VALUES {}) WHERE id = column1"
        for_rows(self._db, mark, [(table_id, last_steps[table_id]) for table_id in sheets])

    def filed(self, sheets: Sheets) -> None:
        for table_id in sheets:
            self._unfiled.pop(table_id, None)

    def find(
        self, keys: Sequence[str], since: float, after: int, most: int
    ) -> list[tuple[int, bytes]]:
        """As one row, since the store's thread waits for the interpreter's lock after each."""
        one = "SELECT sheet FROM sheet_keys WHERE key = ? AND sheet > ? AND at >= ?"
        (joined,) = self._db.execute(
            "SELECT group_concat(id || ' ' || hex(body)) FROM sheets"
            f" WHERE id IN ({' UNION '.join([one] * len(keys))} ORDER BY sheet LIMIT ?)",
            [*(value for key in keys for value in (key, after, since)), most],
        ).fetchone()
        rows = (row.split(" ") for row in joined.split(",")) if joined else ()
        return sorted((int(number), bytes.fromhex(body)) for number, body in rows)

    def forget(self, before: float, most: int) -> bool:
        """Delete a few of the oldest sheets, whose keys go with them. True if there may be more."""
        deleted = self._db.execute(
            "DELETE FROM sheets WHERE id IN (SELECT id FROM sheets WHERE at <= ?"
            " UNION ALL SELECT id FROM sheets WHERE id <= (SELECT max(id) FROM sheets) - ?"
            " LIMIT ?)",
            (before, most, _FORGET_AT_ONCE),
        )
        return deleted.rowcount > 0
