"""The PostgreSQL store, which several servers share. Each table's row says whose it is."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

from msgspec.structs import astuple

from holecard_protocol.tournament import tournament_of
from holecard_server.errors import StartupError
from holecard_server.storage import codec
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
)
from holecard_server.storage.postgres import damage, hand_log, tournaments
from holecard_server.storage.postgres.membership import NEWS_KEPT_S, Membership
from holecard_server.storage.postgres.pool import Pool
from holecard_server.storage.postgres.schema import NOTICE_RESTORE, migrate
from holecard_server.storage.postgres.url import parse_url

TABLES_A_READ = 100
_SLOW_WORK_S = 60.0  # for a migration or a sweep
_LEAVE_S = 1.0

# The fence is the UPDATE: it locks each row and tests it again, so an adoption comes wholly before
# or after. All else is written only for the rows that passed. A table that is already at its step
# passes too: that is a retry, whose inserts find their rows there.
_STEPS = """
    WITH batch AS (
        SELECT * FROM unnest(
            $1::text[], $2::int8[], $3::int8[], $4::bytea[], $5::bytea[], $6::bytea[], $7::bool[]
        ) AS b (id, epoch, step, facts, checkpoint, entry, last)
    ), ours AS (
        UPDATE holecard.tables t SET
            step = b.step,
            code = CASE WHEN NOT b.last THEN t.code END,
            key = CASE WHEN NOT b.last THEN t.key END,
            entry = CASE WHEN NOT b.last THEN coalesce(b.entry, t.entry) END,
            closed_at = CASE WHEN b.last THEN now() END,
            changed = CASE WHEN b.last OR b.entry IS NOT NULL
                THEN pg_current_xact_id() ELSE t.changed END
        FROM batch b
        WHERE t.id = ANY($1) AND t.id = b.id AND t.epoch = b.epoch
            AND CASE WHEN b.last THEN t.step <= b.step
                ELSE t.step IN (b.step - 1, b.step) AND t.closed_at IS NULL END
        RETURNING b.*
    ), appended AS (
        INSERT INTO holecard.journal SELECT id, step, facts, checkpoint FROM ours WHERE NOT last
        ON CONFLICT DO NOTHING
    ), trimmed AS (
        DELETE FROM holecard.journal j USING ours
        WHERE j.table_id = ANY(ARRAY(SELECT id FROM ours WHERE last OR checkpoint IS NOT NULL))
            AND j.table_id = ours.id AND j.step < ours.step
    ), retired AS (
        INSERT INTO holecard.shoes (table_id, number, retired_at, body)
        SELECT * FROM unnest($8::text[], $9::bigint[], $10::float8[], $11::bytea[]) AS s (id)
        WHERE s.id IN (SELECT id FROM ours)
        ON CONFLICT DO NOTHING
    )
"""
_LOST = "SELECT id FROM batch EXCEPT SELECT id FROM ours"
# For one step alone. Reading from `ours` makes it wait for the UPDATE that frees the code.
_SUCCESSOR = """
    , made AS (
        INSERT INTO holecard.tables (id, code, key, node, step, entry)
        SELECT $12, $13, $14, (SELECT id FROM holecard.nodes WHERE id = $15 FOR KEY SHARE), 0, $16
        FROM ours ON CONFLICT DO NOTHING RETURNING id
    ), begun AS (INSERT INTO holecard.journal SELECT id, 0, '', $17 FROM made)
"""
_CREATE = """
    WITH made AS (
        INSERT INTO holecard.tables (id, code, key, node, step, entry)
        SELECT $1, $2, $3, (SELECT id FROM holecard.nodes WHERE id = $4 FOR KEY SHARE), 0, $5
        WHERE NOT EXISTS (SELECT FROM holecard.results WHERE code = $2)
        ON CONFLICT DO NOTHING RETURNING id
    )
    INSERT INTO holecard.journal SELECT id, 0, '', $6 FROM made
"""
_READ = """
    SELECT id, epoch, step, code, backup_step, numbers, bodies FROM holecard.tables t, LATERAL (
        SELECT array_agg(j.step ORDER BY j.step) AS numbers,
            array_agg(coalesce(checkpoint, facts) ORDER BY j.step) AS bodies
        FROM holecard.journal j WHERE j.table_id = t.id COLLATE "C"
    ) AS saved
    WHERE id = ANY($1) AND closed_at IS NULL
"""
_LOAD = f"{_READ} AND node = $2"
_PUT = """
    deleted AS (
        DELETE FROM holecard.kept k USING things t
        WHERE t.body IS NULL AND (k.shelf, k.name) = (t.shelf, t.name)
    ), put AS (
        INSERT INTO holecard.kept SELECT shelf, name, body, until FROM things WHERE body IS NOT NULL
        ON CONFLICT (shelf, name) DO UPDATE SET body = excluded.body, until = excluded.until
        WHERE {replace}
    )
"""
_KEEP = f"""
    WITH things AS (
        SELECT * FROM unnest($1::text[], $2::text[], $3::bytea[], $4::float8[])
            AS t (shelf, name, body, until)
    ), {_PUT.format(replace="$5")} SELECT
"""
# This is added to the statement that saves steps, and numbers its parameters after that one's. On a
# retry `tables` has the step already, so nothing is written twice.
_KEPT_WITH_STEPS = f"""
    , things AS (
        SELECT DISTINCT ON (shelf, name) k.*
        FROM unnest(${{}}::text[], ${{}}::text[], ${{}}::text[], ${{}}::bytea[], ${{}}::float8[])
            WITH ORDINALITY AS k (id, shelf, name, body, until, place)
        JOIN ours USING (id) JOIN holecard.tables t USING (id)
        WHERE t.step < ours.step ORDER BY shelf, name, place DESC
    ), {_PUT.format(replace="true")}
"""
_SWEEP = """
    WITH names AS (
        DELETE FROM holecard.accounts a
        WHERE expires_at <= $1 AND NOT holecard.is_held(a, $1) AND NOT (
            length(token_hash) > 32 AND key IN (SELECT value FROM holecard.bans WHERE kind = 'name')
        )
    ),
    bans AS (DELETE FROM holecard.bans WHERE until <= $1),
    kept AS (DELETE FROM holecard.kept WHERE until <= $1),
    shoes AS (
        DELETE FROM holecard.shoes
        WHERE retired_at <= $2 OR id <= (SELECT max(id) FROM holecard.shoes) - $3
    ),
    orders AS (DELETE FROM holecard.orders WHERE given_at < now() - $4 * interval '1 s')
    DELETE FROM holecard.tables WHERE closed_at < now() - $4 * interval '1 s'
"""


class PostgresStore(Store):
    def __init__(self, url: str, address: str, lease_s: float, house_tables: bytes = b"[]") -> None:
        self.node = address
        self._url = parse_url(url)
        name = f"holecard {address}"
        wait_s = max(0.6 * lease_s, 1)
        # Apart, so that neither a move nor the lease waits behind a crowd that is signing in.
        self._commits, self._queries = (Pool(self._url, name, wait_s, n) for n in (1, 4))
        self.member = Membership(Pool(self._url, name, wait_s), address, lease_s, house_tables)

    def __str__(self) -> str:
        return self._url.shown

    async def open(self) -> list[SavedTable]:
        member = self.member
        try:
            await self._queries.reach()
            async with self._queries.connection(_SLOW_WORK_S) as connection:
                await migrate(connection, self._url)
                await damage.check(connection, self)
                await connection.execute(NOTICE_RESTORE)
            self.secret = (await self._queries.fetch("SELECT secret FROM holecard.secret"))[0][0]
            await member.join()
            orphans = await member.orphans()
            await member.adopt(dict.fromkeys(orphans, member.id))
            return await self.load_many(orphans)
        except (StoreError, StartupError) as error:
            await self.close()
            if isinstance(error, StartupError):
                raise
            raise StartupError(f"Cannot use the store {self}: {error}.") from None

    async def close(self) -> None:
        if self.member.id:
            with suppress(StoreError, TimeoutError):  # then the lease runs out by itself
                await asyncio.wait_for(self.member.leave(), _LEAVE_S)
        await asyncio.gather(self._commits.close(), self._queries.close(), self.member.pool.close())

    # Tables

    def surely_holds(self, table_id: str, epoch: int) -> bool:
        return monotonic() < self.member.sure_until and self.member.epochs.get(table_id) == epoch

    async def commit(self, steps: Sequence[Step]) -> set[str]:
        lost = await self._commit([step for step in steps if not step.successor])
        for step in steps:
            if step.successor:
                lost |= await self._commit([step])
        return lost

    async def _commit(self, steps: Sequence[Step]) -> set[str]:
        if not steps:
            return set()
        rows = [
            (s.table_id, s.epoch, s.number, s.facts, s.checkpoint, _packed(s.entry), s.last)
            for s in steps
        ]
        shoes = [(step.table_id, *shoe) for step in steps for shoe in step.shoes]
        columns: list[object] = [*zip(*rows, strict=True)]
        columns += zip(*shoes, strict=True) if shoes else [()] * 4
        statement = _STEPS
        if any(step.tournament for step in steps):
            statement += tournaments.WRITES
            columns += tournaments.columns(steps)
        elif steps[0].successor:
            statement += _SUCCESSOR
            columns += _new_row(*steps[0].successor, self.member.id)
        if kept := [(step.table_id, *thing.sealed()) for step in steps for thing in step.kept]:
            statement += _KEPT_WITH_STEPS.format(*range(len(columns) + 1, len(columns) + 6))
            columns += zip(*kept, strict=True)
        if settled := [step for step in steps if step.rounds]:
            statement += hand_log.WRITES.format(*range(len(columns) + 1, len(columns) + 6))
            columns += hand_log.columns(settled)
        lost = {row["id"] for row in await self._commits.fetch(statement + _LOST, *columns)}
        for step in steps:
            if step.last or step.table_id in lost:
                self.member.epochs.pop(step.table_id, None)
        return lost

    async def create_table(
        self, entry: AnyEntry, checkpoint: bytes, node_id: str | None = None
    ) -> Home | None:
        await self._queries.fetch(_CREATE, *_new_row(entry, checkpoint, node_id or self.member.id))
        return await self._home("key", entry.key)

    async def find_table(self, code: str) -> Home | None:
        return await self._home("code", code)

    async def _home(self, column: str, value: str) -> Home | None:
        for _ in range(50):
            rows = await self._queries.fetch(
                "SELECT t.id, code, node, address FROM holecard.tables t"
                f" LEFT JOIN holecard.nodes n ON n.id = node WHERE {column} = $1",
                value,
            )
            if not rows:
                return None
            table_id, code, node_id, address = rows[0]
            if node_id:
                return Home(table_id, code, None if node_id == self.member.id else address)
            if tournament := tournament_of(code):  # it goes wherever its tournament does
                await self.find_table(tournament)
            await self.member.adopt({table_id: self.member.id})
            await asyncio.sleep(0.02)  # another node may be half way through adopting it
        raise StoreError("no node has taken the table yet")

    async def load(self, table_id: str) -> SavedTable | None:
        return next(iter(await self.load_many([table_id])), None)

    async def load_many(self, table_ids: Sequence[str]) -> list[SavedTable]:
        """Those that are open and ours."""
        tables = []
        node_id = self.member.id
        epochs = self.member.epochs
        for start in range(0, len(table_ids), TABLES_A_READ):
            some = table_ids[start : start + TABLES_A_READ]
            for table in map(_saved, await self._queries.fetch(_LOAD, some, node_id)):
                tables.append(table)
                epochs[table.id] = table.epoch
        return tables

    async def shoe(self, table_id: str, number: int) -> bytes | None:
        rows = await self._queries.fetch(
            "SELECT body FROM holecard.shoes WHERE table_id = $1 AND number = $2", table_id, number
        )
        return rows[0]["body"] if rows else None

    # The hand log

    async def sheets(
        self, keys: Sequence[str], since: float, after: int, most: int
    ) -> list[tuple[int, bytes]]:
        rows = await self._queries.fetch(hand_log.FIND, keys, since, after, most)
        return [(sheet_id, body) for sheet_id, body in rows]

    async def forget_rounds(self, before: float, most: int) -> None:
        deleted = hand_log.FORGET_AT_ONCE
        while deleted >= hand_log.FORGET_AT_ONCE:
            rows = await self._queries.fetch(hand_log.FORGET, before, most, wait_s=_SLOW_WORK_S)
            deleted = len(rows)

    # Tournaments

    async def load_drawn(self, table_ids: Sequence[str]) -> list[SavedTable]:
        await self.member.adopt_drawn()
        return await self.load_many(table_ids)

    async def peek(self, table_id: str) -> SavedTable | None:
        return next(map(_saved, await self._queries.fetch(_READ, [table_id])), None)

    async def claim(self, tournament_id: str, epoch: int, players: Sequence[str]) -> set[str]:
        rows = await self._queries.fetch(tournaments.CLAIM, tournament_id, epoch, players)
        return {row[0] for row in rows}

    async def claimed(self, tournament_id: str) -> set[str]:
        return {row[0] for row in await self._queries.fetch(tournaments.CLAIMED, tournament_id)}

    async def results(self, code: str) -> bytes | None:
        rows = await self._queries.fetch("SELECT body FROM holecard.results WHERE code = $1", code)
        return rows[0][0] if rows else None

    async def list_results(
        self, player: str | None, offset: int, limit: int
    ) -> list[tuple[bytes, int | None]]:
        if player is None:
            rows = await self._queries.fetch(tournaments.LISTED_RESULTS, offset, limit)
        else:
            rows = await self._queries.fetch(tournaments.OWN_RESULTS, offset, limit, player)
        return [(listing, place) for listing, place in rows]

    async def forget_results(self, before: float, most: int) -> None:
        await self._queries.fetch(tournaments.FORGET_RESULTS, before, most, wait_s=_SLOW_WORK_S)

    # Names

    async def account(self, key: str, now: float) -> Account | None:
        rows = await self._queries.fetch(
            "SELECT id, name, key, token_hash, kind, expires_at FROM holecard.accounts a"
            " WHERE key = $1 AND holecard.is_held(a, $2)",
            *(key, now),
        )
        return Account(*rows[0]) if rows else None

    async def account_of_ssh_key(self, key_hash: bytes) -> Account | None:
        rows = await self._queries.fetch(
            "SELECT id, name, key, token_hash, kind, expires_at FROM holecard.accounts"
            " WHERE token_hash = $1 AND length(token_hash) > 32",
            key_hash,
        )
        return Account(*rows[0]) if rows else None

    async def add_account(
        self, account: Account, now: float, skeletons: Skeletons | None = None
    ) -> bool:
        return bool(
            await self._queries.fetch(
                "INSERT INTO holecard.accounts AS a SELECT $1, $2, $3, $4, $5, $6, $7, $8"
                " WHERE NOT holecard.has_lookalike($1, $7, $8, $9)"
                " AND NOT EXISTS (SELECT FROM holecard.accounts"
                " WHERE token_hash = $4 AND length(token_hash) > 32 AND id != $1)"
                " ON CONFLICT (key) DO UPDATE SET id = $1, name = $2, token_hash = $4, kind = $5,"
                " expires_at = $6, skeleton = $7, folded_skeleton = $8"
                " WHERE a.id = $1 OR NOT holecard.is_held(a, $9) RETURNING id",
                *(*astuple(account), *(skeletons or (None, None)), now),
            )
        )

    async def account_of_token(self, token_hash: bytes, now: float) -> Account | None:
        rows = await self._queries.fetch(
            "SELECT id, name, key, token_hash, kind, expires_at FROM holecard.accounts a"
            " WHERE token_hash = $1 AND holecard.is_held(a, $2)",
            *(token_hash, now),
        )
        return Account(*rows[0]) if rows else None

    async def rename_account(
        self, player_id: str, name: str, key: str, now: float, skeletons: Skeletons | None
    ) -> bool:
        await self._queries.fetch(
            "DELETE FROM holecard.accounts a"
            " WHERE key = $2 AND id != $1 AND NOT holecard.is_held(a, $3)",
            *(player_id, key, now),
        )
        return bool(
            await self._queries.fetch(
                "UPDATE holecard.accounts"
                " SET name = $2, key = $3, skeleton = $4, folded_skeleton = $5"
                " WHERE id = $1 AND NOT holecard.has_lookalike($1, $4, $5, $6)"
                " AND NOT EXISTS (SELECT FROM holecard.accounts WHERE key = $3 AND id != $1)"
                " RETURNING id",
                *(player_id, name, key, *(skeletons or (None, None)), now),
            )
        )

    async def names_without_skeletons(self, most: int) -> dict[str, str]:
        rows = await self._queries.fetch(
            # The order makes it use the index, whatever share of the rows it expects to be null.
            "SELECT id, name FROM holecard.accounts WHERE skeleton IS NULL"
            " ORDER BY skeleton LIMIT $1",
            most,
        )
        return {row["id"]: row["name"] for row in rows}

    async def set_skeletons(self, by_player: Mapping[str, Skeletons]) -> None:
        await self._queries.fetch(
            "UPDATE holecard.accounts a SET skeleton = new.exact, folded_skeleton = new.folded"
            " FROM unnest($1::text[], $2::text[], $3::text[]) AS new (id, exact, folded)"
            " WHERE a.id = ANY($1) AND a.id = new.id",
            *(list(by_player), *zip(*by_player.values(), strict=True)),
        )

    async def renew_accounts(self, accounts: Sequence[Account]) -> None:
        # The node that redirected a guest does not know that they then sat down elsewhere.
        await self._queries.fetch(
            "UPDATE holecard.accounts a SET kind = new.kind, expires_at = new.expires_at"
            " FROM unnest($1::text[], $2::text[], $3::float8[]) AS new (id, kind, expires_at)"
            " WHERE a.id = new.id AND (a.kind != 'regular' OR new.kind = 'regular')",
            *([getattr(a, field) for a in accounts] for field in ("id", "kind", "expires_at")),
        )

    async def set_token(self, player_id: str, token_hash: bytes) -> None:
        await self._queries.fetch(
            "UPDATE holecard.accounts SET token_hash = $2 WHERE id = $1", player_id, token_hash
        )

    async def bans(self, only: Target | None = None) -> list[Ban]:
        which = "WHERE kind = $1 AND value = $2" if only else "ORDER BY 1, 2"
        query = f"SELECT kind, value, until, reason FROM holecard.bans {which}"
        return [Ban(*row) for row in await self._queries.fetch(query, *only or ())]

    async def set_ban(self, ban: Ban, banned: bool) -> None:
        if banned:
            await self._queries.fetch(
                "INSERT INTO holecard.bans VALUES ($1, $2, $3, $4)"
                " ON CONFLICT (kind, value) DO UPDATE SET until = $3, reason = $4",
                *ban,
            )
        else:
            remove = "DELETE FROM holecard.bans WHERE kind = $1 AND value = $2"
            await self._queries.fetch(remove, *ban.target)

    # Shelves

    async def keep(self, things: Sequence[Kept], *, replace: bool = True) -> None:
        if rows := {thing[:2]: thing.sealed() for thing in things}.values():
            await self._queries.fetch(_KEEP, *zip(*rows, strict=True), replace)

    async def shelf(self, shelf: str, first: str, last: str, most: int) -> list[Kept]:
        rows = await self._queries.fetch(
            "SELECT shelf, name, body, until FROM holecard.kept"
            " WHERE shelf = $1 AND name BETWEEN $2 AND $3 ORDER BY name LIMIT $4",
            *(shelf, first, last, most),
        )
        return [Kept(*row) for row in rows]

    # Upkeep

    async def sweep(self, now: float, history_s: float, history_shoes: int) -> None:
        """The journal needs none: a checkpoint deletes the steps before it as it is saved."""
        await self._queries.fetch(
            _SWEEP, now, now - history_s, history_shoes, NEWS_KEPT_S, wait_s=_SLOW_WORK_S
        )

    async def backup(self, path: Path, besides: Iterable[Kept] = ()) -> None:
        raise StoreError("a PostgreSQL store is backed up with pg_dump --schema=holecard")


def _saved(row: Iterable[Any]) -> SavedTable:
    table_id, epoch, step, code, backup_step, numbers, bodies = row
    if not numbers or numbers != list(range(step + 1 - len(numbers), step + 1)):
        bodies = [b""]  # a row is lost or has moved. With no checkpoint, restoring will say so.
    return SavedTable(table_id, bodies[0], bodies[1:], step, epoch, code, backup_step == step)


def _new_row(entry: AnyEntry, checkpoint: bytes, node_id: str) -> tuple[object, ...]:
    return entry.id, entry.listing.code, entry.key, node_id, _packed(entry), checkpoint


def _packed(entry: AnyEntry | None) -> bytes | None:
    return codec.save_entry(entry) if entry else None
