"""The SQLite store, on a thread of its own, and the memory store, which is the same with no file.

A commit appends one row to the journal. Tables write checkpoints every so often, so the journal is
trimmed from its old end and needs no index.
"""

import asyncio
import functools
import sqlite3
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from msgspec.structs import asdict

from holecard_common.saving import whole_file
from holecard_server.storage.checksum import Unreadable
from holecard_server.storage.entry import AnyEntry
from holecard_server.storage.interface import (
    Account,
    Ban,
    Home,
    Kept,
    SavedTable,
    Skeletons,
    Step,
    Store,
    StoreError,
    Target,
    damaged,
)
from holecard_server.storage.sqlite import file, journal_rows, tournaments
from holecard_server.storage.sqlite.hand_log import HandLog
from holecard_server.storage.sqlite.thread import StoreThread

_P = ParamSpec("_P")
_T = TypeVar("_T")
_ACCOUNT = "id, name, key, token_hash, kind, expires_at"
_HELD = "(expires_at > :now OR id IN (SELECT player FROM entrants))"
_TABLES = "SELECT id, step, checkpoint, code, backup_step FROM tables"
_NEW_TABLE = "INSERT OR IGNORE INTO tables (id, code, key, step, checkpoint)"
_TRIM_ROWS = 100  # at a time, since commits queue behind each call


def _off_loop(
    method: Callable[Concatenate["SqliteStore", _P], _T],
) -> Callable[Concatenate["SqliteStore", _P], Coroutine[Any, Any, _T]]:
    """Makes a blocking method a coroutine. They run one at a time, in the order called."""

    @functools.wraps(method)
    async def call(self: "SqliteStore", /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        try:
            return await self._run(functools.partial(method, self, *args, **kwargs))
        except (sqlite3.Error, OSError) as error:
            raise _as_store_error(error) from None

    return call


def _as_store_error(error: Exception) -> StoreError:
    return StoreError(getattr(error, "strerror", None) or str(error))


class SqliteStore(Store):
    def __init__(self, path: str | Path | None, *, power_safe: bool = False) -> None:
        self.path = None if path is None else Path(path).expanduser()
        self._power_safe = power_safe
        self._thread = StoreThread()
        self._last_step: dict[str, int] = {}  # of each open table
        self._first_row: dict[str, int] = {}  # the oldest row of the journal that a table needs
        self._last_row = 0

    def __str__(self) -> str:
        return str(self.path or "memory")

    async def _run(self, work: Callable[[], _T]) -> _T:
        return await self._thread.run(work)

    def _connect(self) -> sqlite3.Connection:
        if self.path is None:
            return file.open_memory()
        return file.open_file(self.path, power_safe=self._power_safe)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN")
        try:
            yield
            self._db.execute("COMMIT")
        finally:
            self._db.rollback()

    @_off_loop
    def open(self) -> list[SavedTable]:
        self._db = self._connect()
        self._hand_log = HandLog(self._db)
        try:
            first_row, self._last_row = journal_rows.ends(self._db)
            filed = dict(self._db.execute("SELECT id, coalesce(filed_step, 0) FROM tables"))
            return self._read(self._db.execute(_TABLES).fetchall(), first_row, filed)
        except (Unreadable, sqlite3.Error, TypeError) as error:
            self._db.close()
            raise damaged(self, str(error) if isinstance(error, Unreadable) else "") from None

    async def close(self) -> None:
        await self._run(self._close)
        self._thread.stop()

    def _close(self) -> None:
        with suppress(sqlite3.Error):  # on a full disk, the end stays as it was last noted
            journal_rows.note_end(self._db, self._last_row)
        self._db.close()

    # Tables

    @_off_loop
    def commit(self, steps: Sequence[Step]) -> set[str]:
        known = self._last_step
        lost = {step.table_id for step in steps if step.table_id not in known and not step.last}
        steps = [step for step in steps if step.number > known.get(step.table_id, step.number)]
        if not steps:
            return lost
        row = self._last_row + 1
        sheets = self._hand_log.due(steps)
        if sheets or any(
            s.checkpoint or s.shoes or s.last or s.tournament or s.kept for s in steps
        ):
            with self._transaction():
                journal_rows.append(self._db, row, steps)
                if sheets:
                    self._hand_log.file(sheets, {step.table_id: step.number for step in steps})
                for step in steps:
                    self._save_extras(step)
        else:
            journal_rows.append(self._db, row, steps)
        self._last_row = row
        for step in steps:
            known[step.table_id] = step.number
            self._first_row.setdefault(step.table_id, row)
            if step.rounds:
                self._hand_log.saved(step.table_id, step.rounds)
            if step.checkpoint or step.last:
                del self._first_row[step.table_id]
            if step.last:
                del known[step.table_id]
            if step.successor and self._is_open(step.successor.entry.id):
                known[step.successor.entry.id] = 0
            if step.tournament:
                known.update({table.entry.id: 0 for table in step.tournament.tables})
        self._hand_log.filed(sheets)
        return lost

    def _is_open(self, table_id: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM tables WHERE id = ?", (table_id,)).fetchone())

    def _save_extras(self, step: Step) -> None:
        for shoe in step.shoes:
            self._db.execute(
                "INSERT OR IGNORE INTO shoes VALUES (NULL, ?, ?, ?, ?)", (step.table_id, *shoe)
            )
        self._keep(step.kept)
        if step.tournament:
            tournaments.save(self._db, step)
        if step.last:
            self._db.execute("DELETE FROM tables WHERE id = ?", (step.table_id,))
            if step.successor:
                entry, checkpoint = step.successor
                self._db.execute(
                    f"{_NEW_TABLE} VALUES (?, ?, ?, 0, ?)",
                    (entry.id, entry.listing.code, entry.key, checkpoint),
                )
        elif step.checkpoint:
            self._db.execute(
                "UPDATE tables SET step = ?, checkpoint = ? WHERE id = ?",
                (step.number, step.checkpoint, step.table_id),
            )

    @_off_loop
    def create_table(self, entry: AnyEntry, checkpoint: bytes) -> Home | None:
        if self._db.execute(
            f"{_NEW_TABLE} SELECT ?, ?, ?, 0, ?"
            " WHERE NOT EXISTS (SELECT 1 FROM results WHERE code = ?)",
            (entry.id, entry.listing.code, entry.key, checkpoint, entry.listing.code),
        ).rowcount:
            self._last_step[entry.id] = 0
        row = self._db.execute("SELECT id, code FROM tables WHERE key = ?", (entry.key,)).fetchone()
        return Home(*row) if row else None

    @_off_loop
    def find_table(self, code: str) -> Home | None:
        row = self._db.execute("SELECT id, code FROM tables WHERE code = ?", (code,)).fetchone()
        return Home(*row) if row else None

    @_off_loop
    def load(self, table_id: str) -> SavedTable | None:
        return next(iter(self._load([table_id])), None)

    def _load(self, ids: Sequence[str]) -> list[SavedTable]:
        marks = ", ".join("?" * len(ids))
        rows = self._db.execute(f"{_TABLES} WHERE id IN ({marks})", ids).fetchall()
        first_row = min(self._first_row.get(table_id, self._last_row + 1) for table_id in ids)
        try:
            return self._read(rows, first_row)
        except Unreadable:
            # Return each table with no checkpoint, so that restoring it names the damage.
            return [SavedTable(id_, b"", [], step, code=code) for id_, step, _, code, _ in rows]

    def _read(
        self, rows: list[Any], first_row: int, filed: Mapping[str, int] | None = None
    ) -> list[SavedTable]:
        """As the store opens, `filed` has the last step of each table whose rounds are filed."""
        last = {table_id: step for table_id, step, *_ in rows}
        since: dict[str, list[bytes]] = {table_id: [] for table_id in last}
        steps = journal_rows.read(self._db, first_row, self._last_row)
        for row, table_id, number, facts, rounds in steps:
            if number > last.get(table_id, number):
                if number != last[table_id] + 1:
                    raise Unreadable("the journal")
                last[table_id] = number
                since[table_id].append(facts)
                if rounds and filed and number > filed[table_id]:
                    self._hand_log.saved(table_id, rounds)
                self._first_row.setdefault(table_id, row)
        self._last_step.update(last)
        return [
            SavedTable(id_, state, since[id_], last[id_], 0, code, backup_step == last[id_])
            for id_, _, state, code, backup_step in rows
        ]

    @_off_loop
    def shoe(self, table_id: str, number: int) -> bytes | None:
        row = self._db.execute(
            "SELECT body FROM shoes WHERE table_id = ? AND number = ?", (table_id, number)
        ).fetchone()
        return row[0] if row else None

    # The hand log

    async def sheets(
        self, keys: Sequence[str], since: float, after: int, most: int
    ) -> list[tuple[int, bytes]]:
        if not after:
            await self.file_rounds(keys)
        return await self._sheets(keys, since, after, most)

    @_off_loop
    def _sheets(
        self, keys: Sequence[str], since: float, after: int, most: int
    ) -> list[tuple[int, bytes]]:
        return self._hand_log.find(keys, since, after, most)

    @_off_loop
    def file_rounds(self, keys: Sequence[str] | None = None) -> None:
        """Make sheets of those that are in the journal alone: all, or those with these keys."""
        if sheets := self._hand_log.waiting(keys):
            with self._transaction():
                self._hand_log.file(sheets, self._last_step)
            self._hand_log.filed(sheets)

    async def forget_rounds(self, before: float, most: int) -> None:
        while await self._forget_some_rounds(before, most):
            pass

    @_off_loop
    def _forget_some_rounds(self, before: float, most: int) -> bool:
        return self._hand_log.forget(before, most)

    # Tournaments

    @_off_loop
    def load_drawn(self, table_ids: Sequence[str]) -> list[SavedTable]:
        parts = (table_ids[start : start + 900] for start in range(0, len(table_ids), 900))
        return [table for part in parts for table in self._load(part)]

    @_off_loop
    def claim(self, tournament_id: str, epoch: int, players: Sequence[str]) -> set[str]:
        tournaments.claim(self._db, tournament_id, players)
        return tournaments.claimed(self._db, tournament_id).intersection(players)

    @_off_loop
    def claimed(self, tournament_id: str) -> set[str]:
        return tournaments.claimed(self._db, tournament_id)

    @_off_loop
    def results(self, code: str) -> bytes | None:
        row = self._db.execute("SELECT body FROM results WHERE code = ?", (code,)).fetchone()
        return row[0] if row else None

    @_off_loop
    def list_results(
        self, player: str | None, offset: int, limit: int
    ) -> list[tuple[bytes, int | None]]:
        return tournaments.list_results(self._db, player, offset, limit)

    async def forget_results(self, before: float, most: int) -> None:
        while await self._forget_some_results(before, most):
            pass

    @_off_loop
    def _forget_some_results(self, before: float, most: int) -> bool:
        return tournaments.forget_results(self._db, before, most)

    # Names

    @_off_loop
    def account(self, key: str, now: float) -> Account | None:
        row = self._db.execute(
            f"SELECT {_ACCOUNT} FROM accounts WHERE key = :key AND {_HELD}",
            {"key": key, "now": now},
        ).fetchone()
        return Account(*row) if row else None

    @_off_loop
    def account_of_ssh_key(self, key_hash: bytes) -> Account | None:
        row = self._db.execute(
            f"SELECT {_ACCOUNT} FROM accounts WHERE token_hash = ? AND length(token_hash) > 32",
            (key_hash,),
        ).fetchone()
        return Account(*row) if row else None

    @_off_loop
    def add_account(self, account: Account, now: float, skeletons: Skeletons | None = None) -> bool:
        exact, folded = skeletons or (None, None)
        return bool(
            self._db.execute(
                "INSERT OR REPLACE INTO accounts"
                " SELECT :id, :name, :key, :token_hash, :kind, :expires_at, :exact, :folded"
                f" WHERE NOT EXISTS (SELECT 1 FROM accounts WHERE id != :id AND {_HELD}"
                " AND (key = :key OR skeleton = :exact OR folded_skeleton = :folded))"
                " AND NOT EXISTS (SELECT 1 FROM accounts"
                " WHERE token_hash = :token_hash AND length(token_hash) > 32 AND id != :id)",
                asdict(account) | {"exact": exact, "folded": folded, "now": now},
            ).rowcount
        )

    @_off_loop
    def account_of_token(self, token_hash: bytes, now: float) -> Account | None:
        row = self._db.execute(
            f"SELECT {_ACCOUNT} FROM accounts WHERE token_hash = :token_hash AND {_HELD}",
            {"token_hash": token_hash, "now": now},
        ).fetchone()
        return Account(*row) if row else None

    @_off_loop
    def rename_account(
        self, player_id: str, name: str, key: str, now: float, skeletons: Skeletons | None
    ) -> bool:
        exact, folded = skeletons or (None, None)
        return bool(
            self._db.execute(
                "UPDATE OR REPLACE accounts"
                " SET name = :name, key = :key, skeleton = :exact, folded_skeleton = :folded"
                " WHERE id = :id"
                f" AND NOT EXISTS (SELECT 1 FROM accounts WHERE id != :id AND {_HELD}"
                " AND (key = :key OR skeleton = :exact OR folded_skeleton = :folded))",
                {"id": player_id, "name": name, "key": key, "now": now}
                | {"exact": exact, "folded": folded},
            ).rowcount
        )

    @_off_loop
    def names_without_skeletons(self, most: int) -> dict[str, str]:
        query = "SELECT id, name FROM accounts WHERE skeleton IS NULL LIMIT ?"
        return dict(self._db.execute(query, (most,)))

    @_off_loop
    def set_skeletons(self, by_player: Mapping[str, Skeletons]) -> None:
        with self._transaction():
            self._db.executemany(
                "UPDATE accounts SET skeleton = ?, folded_skeleton = ? WHERE id = ?",
                [(*skeletons, player_id) for player_id, skeletons in by_player.items()],
            )

    @_off_loop
    def renew_accounts(self, accounts: Sequence[Account]) -> None:
        # In few statements: this thread waits for the interpreter's lock after each one.
        with self._transaction():
            for start in range(0, len(accounts), 300):
                some = accounts[start : start + 300]
                self._db.execute(
                    "UPDATE accounts SET kind = column2, expires_at = column3"
                    f" FROM (VALUES {', '.join(['(?, ?, ?)'] * len(some))}) WHERE id = column1",
                    [value for a in some for value in (a.id, a.kind, a.expires_at)],
                )

    @_off_loop
    def set_token(self, player_id: str, token_hash: bytes) -> None:
        self._db.execute("UPDATE accounts SET token_hash = ? WHERE id = ?", (token_hash, player_id))

    @_off_loop
    def bans(self, only: Target | None = None) -> list[Ban]:
        which = "WHERE kind = ? AND value = ?" if only else "ORDER BY kind, value"
        return [Ban(*row) for row in self._db.execute(f"SELECT * FROM bans {which}", only or ())]

    @_off_loop
    def set_ban(self, ban: Ban, banned: bool) -> None:
        if banned:
            self._db.execute("INSERT OR REPLACE INTO bans VALUES (?, ?, ?, ?)", ban)
        else:
            self._db.execute("DELETE FROM bans WHERE kind = ? AND value = ?", ban.target)

    # Shelves

    @_off_loop
    def keep(self, things: Sequence[Kept], *, replace: bool = True) -> None:
        with self._transaction():
            self._keep(things, replace=replace)

    def _keep(self, things: Sequence[Kept], *, replace: bool = True) -> None:
        insert = f"INSERT OR {'REPLACE' if replace else 'IGNORE'} INTO kept VALUES (?, ?, ?, ?)"
        for thing in things:
            if thing.body is None:
                self._db.execute("DELETE FROM kept WHERE shelf = ? AND name = ?", thing[:2])
            else:
                self._db.execute(insert, thing.sealed())

    @_off_loop
    def shelf(self, shelf: str, first: str, last: str, most: int) -> list[Kept]:
        query = "SELECT * FROM kept WHERE shelf = ? AND name BETWEEN ? AND ? ORDER BY name LIMIT ?"
        return [Kept(*row) for row in self._db.execute(query, (shelf, first, last, most))]

    # Upkeep

    async def sweep(self, now: float, history_s: float, history_shoes: int) -> None:
        while await self._trim_journal() == _TRIM_ROWS:
            pass
        await self._forget(now, history_s, history_shoes)

    @_off_loop
    def _trim_journal(self) -> int:
        needed = min(self._first_row.values(), default=self._last_row + 1)
        with self._transaction():
            journal_rows.note_end(self._db, self._last_row)
            return journal_rows.trim(self._db, needed, _TRIM_ROWS)

    @_off_loop
    def _forget(self, now: float, history_s: float, history_shoes: int) -> None:
        with self._transaction():
            self._db.execute("DELETE FROM bans WHERE until <= ?", (now,))
            self._db.execute("DELETE FROM kept WHERE until <= ?", (now,))
            self._db.execute(
                "DELETE FROM accounts WHERE expires_at <= ?"
                " AND id NOT IN (SELECT player FROM entrants) AND NOT (length(token_hash) > 32"
                " AND key IN (SELECT value FROM bans WHERE kind = 'name'))",
                (now,),
            )
            self._db.execute("DELETE FROM shoes WHERE retired_at <= ?", (now - history_s,))
            self._db.execute(
                "DELETE FROM shoes WHERE id <= (SELECT max(id) FROM shoes) - ?", (history_shoes,)
            )

    @_off_loop
    def columns(self) -> dict[str, list[str]]:
        """Of each SQL table that a store has, in the order in which they were made."""
        with closing(file.open_memory()) as blank:
            names = blank.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            query = "SELECT name FROM pragma_table_info(?)"
            return {name[0]: [column for (column,) in blank.execute(query, name)] for name in names}

    @_off_loop
    def rows(
        self, table: str, columns: Sequence[str], after: object = None, most: int = -1
    ) -> list[tuple[object, ...]]:
        """Of one SQL table, the oldest first, from `after` that rowid, for a copy to elsewhere."""
        since = "?1 IS NULL" if after is None else "rowid > ?1"
        query = f"SELECT {', '.join(columns)} FROM {table} WHERE {since} ORDER BY rowid LIMIT ?2"
        return self._db.execute(query, (after, most)).fetchall()

    async def backup(self, path: Path, besides: Iterable[Kept] = ()) -> None:
        try:
            with ExitStack() as stack:
                draft = stack.enter_context(whole_file(path))
                await self._copy_to(draft)
                # On another thread, so that commits do not wait for these.
                await asyncio.to_thread(_add_to_backup, draft, besides)
                await asyncio.to_thread(stack.pop_all().close)
        except (sqlite3.Error, OSError) as error:
            raise _as_store_error(error) from None

    @_off_loop
    def _copy_to(self, draft: Path) -> None:
        with closing(sqlite3.connect(draft)) as copy:
            copy.execute("PRAGMA synchronous = OFF")  # it is flushed once it is whole
            self._db.backup(copy)
            copy.execute("PRAGMA journal_mode = MEMORY")
            with copy:
                journal_rows.note_end(copy, self._last_row)
                steps = [(step, table_id) for table_id, step in self._last_step.items()]
                copy.executemany("UPDATE tables SET backup_step = ? WHERE id = ?", steps)


def _add_to_backup(draft: Path, things: Iterable[Kept]) -> None:
    with closing(sqlite3.connect(draft)) as copy, copy:
        copy.executemany("INSERT OR IGNORE INTO kept VALUES (?, ?, ?, ?)", map(Kept.sealed, things))


class Snapshot(SqliteStore):
    """A stopped server's file as it is now. Nothing that is done to this reaches the file."""

    def _connect(self) -> sqlite3.Connection:
        assert self.path
        return file.open_snapshot(self.path)


class MemoryStore(SqliteStore):
    """Keeps nothing past the process, so it needs no thread."""

    def __init__(self) -> None:
        super().__init__(None)

    async def _run(self, work: Callable[[], _T]) -> _T:
        return work()
