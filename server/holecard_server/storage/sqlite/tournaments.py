"""The statements by which a SQLite store keeps tournaments' entrants and results.

Each takes or gives one row where it can. The store's thread waits for the interpreter's lock after
every row, and commits queue behind it.
"""

import sqlite3
from collections.abc import Sequence

from holecard_server.storage.interface import KeptResults, Step
from holecard_server.storage.sqlite.rows import for_rows

_FORGET_AT_ONCE = 20


def save(db: sqlite3.Connection, step: Step) -> None:
    """A tournament's own writes, within the commit of its step."""
    assert step.tournament is not None
    tables, released, results = step.tournament
    rows = [(e.id, e.listing.code, e.key, 0, checkpoint) for e, checkpoint in tables]
    for_rows(db, "INSERT INTO tables (id, code, key, step, checkpoint) VALUES {}", rows)
    release = "UPDATE entrants SET still_in = 0 WHERE (player, tournament_id) IN (VALUES {})"
    for_rows(db, release, [(player, step.table_id) for player in released])
    if step.last:
        db.execute("DELETE FROM entrants WHERE tournament_id = ?", (step.table_id,))
    if results:
        _keep(db, results)


def _keep(db: sqlite3.Connection, results: KeptResults) -> None:
    db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?)", results[:-1])
    places = [(p, results.ended_at, results.code, place) for p, place in results.places.items()]
    for_rows(db, "INSERT INTO places VALUES {}", places)


def claim(db: sqlite3.Connection, tournament_id: str, players: Sequence[str]) -> None:
    for_rows(
        db,
        "INSERT INTO entrants VALUES {} ON CONFLICT (player) DO UPDATE"
        " SET tournament_id = excluded.tournament_id, still_in = 1 WHERE NOT still_in",
        [(player, tournament_id, 1) for player in players],
    )


def claimed(db: sqlite3.Connection, tournament_id: str) -> set[str]:
    query = "SELECT group_concat(player) FROM entrants WHERE tournament_id = ? AND still_in"
    (players,) = db.execute(query, (tournament_id,)).fetchone()
    return set(players.split(",")) if players else set()


def list_results(
    db: sqlite3.Connection, player: str | None, offset: int, limit: int
) -> list[tuple[bytes, int | None]]:
    if player is None:
        found = "SELECT code, ended_at, 0 AS place FROM results WHERE listed"
    else:
        found = "SELECT code, ended_at, place FROM places WHERE player = :player"
    (joined,) = db.execute(
        "SELECT group_concat(page.ended_at || ' ' || hex(listing) || ' ' || place)"
        f" FROM ({found} ORDER BY ended_at DESC LIMIT :limit OFFSET :offset) AS page"
        " JOIN results USING (code)",
        {"player": player, "limit": limit, "offset": offset},
    ).fetchone()
    rows = [row.split(" ") for row in joined.split(",")] if joined else []
    rows.sort(key=lambda row: float(row[0]), reverse=True)
    return [(bytes.fromhex(listing), int(place) or None) for _, listing, place in rows]


def forget_results(db: sqlite3.Connection, before: float, most: int) -> bool:
    """Delete a few of the oldest, whose places go with them. True if there may be more."""
    deleted = db.execute(
        "DELETE FROM results WHERE rowid IN (SELECT rowid FROM results WHERE ended_at <= ?"
        " UNION ALL SELECT rowid FROM results WHERE rowid <= (SELECT max(rowid) FROM results) - ?"
        " LIMIT ?)",
        (before, most, _FORGET_AT_ONCE),
    )
    return deleted.rowcount > 0
