"""`admin copy`: a stopped SQLite store into an empty PostgreSQL one, whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import AsyncExitStack
from pathlib import Path

from holecard_server.errors import StartupError
from holecard_server.storage import codec
from holecard_server.storage.entry import entry_for
from holecard_server.storage.interface import SavedTable, StoreError
from holecard_server.storage.postgres.pool import Connection, Pool
from holecard_server.storage.postgres.schema import migrate
from holecard_server.storage.postgres.url import parse_url
from holecard_server.storage.sqlite.file import damaged
from holecard_server.storage.sqlite.store import SqliteStore
from holecard_server.tournament import reports, saving

_COPY_S = 3600.0
_AS_THEY_ARE = {
    "accounts": ["id", "name", "key", "token_hash", "kind", "expires_at"],
    "bans": ["kind", "value", "until", "reason"],
    "shoes": ["table_id", "number", "retired_at", "body"],
    "entrants": ["player", "tournament_id", "still_in"],
    "results": ["code", "ended_at", "listed", "listing", "body"],
    "places": ["player", "ended_at", "code", "place"],
}
_BOOLEANS = ("still_in", "listed")  # SQLite has only 0 and 1
_ALL = ("nodes", "tables", "journal", *_AS_THEY_ARE)


async def copy_store(path: Path, url_text: str) -> dict[str, int]:
    """Returns how many there were of each thing. Raises `StartupError`."""
    url = parse_url(url_text)
    if not os.path.isfile(path) or not os.path.getsize(path):
        raise StartupError(f"There is no SQLite store at {path}.")
    source = SqliteStore(path)
    pool = Pool(url, "holecard copy", _COPY_S)
    async with AsyncExitStack() as stack:
        tables = await source.open()  # its lock keeps a server from starting meanwhile
        stack.push_async_callback(source.close)
        stack.push_async_callback(pool.close)
        try:
            await pool.reach()
            async with pool.connection() as target:
                await migrate(target, url)
                await target.execute("BEGIN")  # an error closes the connection, and so undoes it
                await _check_unused(target, url.shown)
                counts = await _copy(source, tables, target)
                await target.execute("COMMIT")
        except codec.Unreadable:
            raise damaged(source) from None
        except StoreError as error:
            raise StartupError(f"Cannot copy {source} to {url.shown}: {error}.") from None
    return counts


async def _check_unused(target: Connection, shown: str) -> None:
    running = "SELECT FROM holecard.nodes WHERE renewed_at + lease_s * interval '1 s' > now()"
    if await target.fetch(running):
        raise StartupError(f"Servers are running on {shown}: stop them first.")
    await target.execute(f"LOCK {', '.join(f'holecard.{name}' for name in _ALL)}")
    for name in _ALL[1:]:
        if await target.fetch(f"SELECT FROM holecard.{name} LIMIT 1"):
            raise StartupError(
                f"{shown} already holds a Holecard store. Copy into another database, or first "
                "run DROP SCHEMA holecard CASCADE in this one."
            )


async def _copy(
    source: SqliteStore, tables: list[SavedTable], target: Connection
) -> dict[str, int]:
    copies = {
        "tables": (["id", "code", "key", "step", "entry"], [_table_row(t) for t in tables]),
        "journal": (
            ["table_id", "step", "facts", "checkpoint"],
            [row for table in tables for row in _journal_rows(table)],
        ),
    }
    for name, columns in _AS_THEY_ARE.items():
        copies[name] = (columns, [_typed(row, columns) for row in await source.rows(name, columns)])
    for name, (columns, rows) in copies.items():
        await target.copy_records_to_table(
            name, schema_name="holecard", columns=columns, records=rows
        )
    shown = {"tables": "tables", "accounts": "names", "bans": "bans", "shoes": "retired shoes"}
    counts = {words: len(copies[name][1]) for name, words in shown.items()}
    unfinished = sum(codec.is_tournament(saved.checkpoint) for saved in tables)
    counts["tables"] -= unfinished
    if tournaments := unfinished + len(copies["results"][1]):
        counts["tournaments"] = tournaments
    return counts


def _typed(row: tuple[object, ...], columns: list[str]) -> tuple[object, ...]:
    return tuple(bool(v) if c in _BOOLEANS else v for c, v in zip(columns, row, strict=True))


def _table_row(saved: SavedTable) -> tuple[object, ...]:
    is_tournament = codec.is_tournament(saved.checkpoint)
    entry = (
        reports.entry(saving.restore(saved)) if is_tournament else entry_for(codec.restore(saved))
    )
    return saved.id, entry.listing.code, entry.key, saved.number, codec.save_entry(entry)


def _journal_rows(saved: SavedTable) -> Iterator[tuple[object, ...]]:
    first = saved.number - len(saved.steps)
    yield saved.id, first, b"", saved.checkpoint
    for number, facts in enumerate(saved.steps, first + 1):
        yield saved.id, number, facts, None
