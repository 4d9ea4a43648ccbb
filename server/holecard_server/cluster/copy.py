"""`admin copy`: a stopped SQLite store into an empty PostgreSQL one, whole or not at all.

The source is only read. A SQL table that a later format adds to both stores is copied unasked.
"""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError
from holecard_server.storage import codec, visitors
from holecard_server.storage.entry import entry_for
from holecard_server.storage.interface import SavedTable, StoreError, damaged
from holecard_server.storage.postgres import hand_log
from holecard_server.storage.postgres.pool import Connection, Pool
from holecard_server.storage.postgres.schema import contents, migrate
from holecard_server.storage.postgres.url import parse_url
from holecard_server.storage.sqlite.store import Snapshot
from holecard_server.tournament import reports, saving

_COPY_S = 3600.0
_ROWS_AT_ONCE = 1000
_OWN_SHAPE = ("tables", "journal", "journal_ends")  # every other SQL table is copied as it is
_NUMBERED = ("shoes",)  # whose ids PostgreSQL gives out itself
_BOOLEANS = ("still_in", "listed")  # SQLite has only 0 and 1


async def copy_store(path: Path, url_text: str) -> dict[str, int]:
    """Returns how many there were of each thing. Raises `StartupError`."""
    url = parse_url(url_text)
    if not os.path.isfile(path) or not os.path.getsize(path):
        raise StartupError(f"There is no SQLite store at {path}.")
    source = Snapshot(path)
    pool = Pool(url, "holecard copy", _COPY_S)
    async with AsyncExitStack() as stack:
        tables = await source.open()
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
        except codec.Unreadable as error:
            raise damaged(source, str(error)) from None
        except StoreError as error:
            raise StartupError(f"Cannot copy {source} to {url.shown}: {error}.") from None
    return counts


async def _check_unused(target: Connection, shown: str) -> None:
    running = "SELECT FROM holecard.nodes WHERE renewed_at + lease_s * interval '1 s' > now()"
    if await target.fetch(running):
        raise StartupError(f"Servers are running on {shown}: stop them first.")
    names = await contents(target)
    await target.execute(f"LOCK holecard.nodes, {', '.join(names)}")
    # A node that was only tried out has made its own secrets. Players know the source's.
    await target.execute("DELETE FROM holecard.kept WHERE shelf = 'server'")
    for name in names:
        if await target.fetch(f"SELECT FROM {name} LIMIT 1"):
            raise StartupError(
                f"{shown} already holds a Holecard store. Copy into another database, or first "
                "run DROP SCHEMA holecard CASCADE in this one."
            )


async def _copy(source: Snapshot, tables: list[SavedTable], target: Connection) -> dict[str, int]:
    copies: dict[str, tuple[list[str], Any]] = {
        "tables": (
            ["id", "code", "key", "step", "entry", "backup_step"],
            [_table_row(t) for t in tables],
        ),
        "journal": (
            ["table_id", "step", "facts", "checkpoint"],
            [row for table in tables for row in _journal_rows(table)],
        ),
    }
    await source.file_rounds()
    for thing in visitors.pack(Settings(), source):
        await source.keep([thing], replace=False)
    for name, columns in (await source.columns()).items():
        if name not in _OWN_SHAPE:
            wanted = [column for column in columns if name not in _NUMBERED or column != "id"]
            copies[name] = (wanted, _rows(source, name, wanted))
    copied = {}
    for name, (columns, rows) in copies.items():
        status = await target.copy_records_to_table(
            name, schema_name="holecard", columns=columns, records=rows
        )
        copied[name] = int(status.removeprefix("COPY "))
    await target.execute(hand_log.COUNT_ON)
    shown = {"tables": "tables", "accounts": "names", "bans": "bans", "shoes": "retired shoes"}
    counts = {words: copied[name] for name, words in shown.items()}
    unfinished = sum(codec.is_tournament(saved.checkpoint) for saved in tables)
    counts["tables"] -= unfinished
    if tournaments := unfinished + copied["results"]:
        counts["tournaments"] = tournaments
    return counts


async def _rows(source: Snapshot, name: str, columns: list[str]) -> AsyncIterator[list[object]]:
    """A few at a time, since the hand log may be hundreds of megabytes."""
    last = None
    while rows := await source.rows(name, ["rowid", *columns], last, _ROWS_AT_ONCE):
        last = rows[-1][0]
        for _, *row in rows:
            yield [bool(v) if c in _BOOLEANS else v for c, v in zip(columns, row, strict=True)]


def _table_row(saved: SavedTable) -> tuple[object, ...]:
    is_tournament = codec.is_tournament(saved.checkpoint)
    entry = (
        reports.entry(saving.restore(saved)) if is_tournament else entry_for(codec.restore(saved))
    )
    backup_step = saved.number if saved.from_backup else None
    code = entry.listing.code
    return saved.id, code, entry.key, saved.number, codec.save_entry(entry), backup_step


def _journal_rows(saved: SavedTable) -> Iterator[tuple[object, ...]]:
    first = saved.number - len(saved.steps)
    yield saved.id, first, b"", saved.checkpoint
    for number, facts in enumerate(saved.steps, first + 1):
        yield saved.id, number, facts, None
