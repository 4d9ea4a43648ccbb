"""Damage ends in the right state or in a sentence, and never in a wrong state."""

import asyncio
import json
import os
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from holecard_client import Client, Refused
from holecard_server.errors import StartupError
from holecard_server.storage import codec
from holecard_server.storage.interface import Ban, Kept
from holecard_server.storage.sqlite.file import open_memory
from holecard_server.storage.sqlite.store import SqliteStore
from holecard_server.telemetry import logs
from tests.cluster.ledger import query
from tests.server.storage.samples import new_table, step
from tests.server.storage.test_sqlite_file import edit, refusal
from tests.support import serving

RELEASE = Path(__file__).parents[2] / "data/formats/9be14c5"
FLIPS = int(os.environ.get("FLIPS", "150"))
HISTORY = ("results", "places", "shoes", "sheets", "sheet_keys")


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A small store with rows in every SQL table, but no checkpoint that can be played on."""
    path = Path(shutil.copyfile(RELEASE / "sqlite.db", tmp_path_factory.mktemp("sound") / "s.db"))

    async def fill():
        store = SqliteStore(path)
        await store.commit([step(t, t.number + 1, last=True) for t in await store.open()])
        await store.sweep(0, 1, 2)
        await store.set_ban(Ban("mute", "ana", 1e12, "Spam"), True)
        await store.keep([Kept("server", "key", b"secret", 1e12)])
        tables = [await new_table(store, name) for name in "ab"]
        for number in range(1, 6):
            checkpoint = codec.seal(b"state") if number < 3 else None
            more = {"checkpoint": checkpoint, "rounds": [(9.0, ["key"], b"round")]}
            await store.commit([step(t, number, **more) for t in tables])
        await store.sweep(0, 1, 2)
        await store.close()

    asyncio.run(fill())
    edit(path, "PRAGMA journal_mode = DELETE; PRAGMA page_size = 1024; VACUUM")
    edit(path, "PRAGMA journal_mode = WAL")
    return path.read_bytes()


async def all_that_is_read(path):
    """What a server would believe. Bytes that fail their checksum come out as None."""

    def believed(unseal, *sealed):
        try:
            return unseal(*sealed)
        except codec.Unreadable:
            return None

    store = SqliteStore(path)
    tables = await store.open()
    try:
        state = {"open": {(*t[:1], believed(codec.unseal, t[1]), *t[2], *t[3:]) for t in tables}}
        for table, columns in (await store.columns()).items():
            plain = [c for c in columns if c not in ("checkpoint", "steps", "body", "listing")]
            state[table] = set(await store.rows(table, plain))
        del state["journal_ends"]
        (thing,) = await store.shelf("server", "", "~", 9)
        state["open"].add(("key", believed(thing.unsealed)))
        return state
    finally:
        await store.close()


async def test_a_bit_flipped_anywhere(sound, tmp_path):
    logs.silence()
    path = tmp_path / "game.db"
    path.write_bytes(sound)
    right = await all_that_is_read(path)
    assert all(right.values())
    chance = random.Random(0)
    in_use = [at for at, byte in enumerate(sound) if byte]
    refused = 0
    for flip in range(FLIPS):
        at = chance.choice(in_use) if flip % 4 else chance.randrange(len(sound))
        data = bytearray(sound)
        data[at] ^= 1 << chance.randrange(8)
        for file in tmp_path.iterdir():
            file.unlink()
        path.write_bytes(data)
        try:
            state = await all_that_is_read(path)
        except StartupError as error:
            assert str(path) in str(error) and "\n" not in str(error), at
            refused += 1
            continue
        for part, rows in state.items():
            if part in HISTORY:
                assert rows <= right[part], at
            elif part == "open":
                assert len(rows) == len(right[part]), at
                assert all(None in row for row in rows - right[part]), at
            else:
                assert rows == right[part], at
    assert 0 < refused < FLIPS


async def test_a_bit_flipped_in_the_log_that_a_crash_left(tmp_path):
    store = SqliteStore(tmp_path / "live.db", power_safe=True)
    await store.open()
    table = await new_table(store, "a")
    for number in range(1, 5):
        before_last = (tmp_path / "live.db-wal").stat().st_size
        await store.commit([step(table, number)])
    file, log = ((tmp_path / name).read_bytes() for name in ("live.db", "live.db-wal"))
    await store.close()

    async def steps_after(log):
        for old in tmp_path.iterdir():
            old.unlink()
        (tmp_path / "game.db").write_bytes(file)
        (tmp_path / "game.db-wal").write_bytes(log)
        store = SqliteStore(tmp_path / "game.db", power_safe=True)
        (table,) = await store.open()
        await store.close()
        return table.number

    assert await steps_after(log) == 4
    assert await steps_after(log[:-100] + bytes(range(100))) == 3  # torn, so it was never shown
    last_but_one = before_last - 24 - 4096
    for at in (3, 18, 30, 40, before_last - 1, *range(last_but_one, last_but_one + 24, 4)):
        with pytest.raises(StartupError, match="damaged"):
            await steps_after(log[:at] + bytes([log[at] ^ 16]) + log[at + 1 :])


def test_every_plain_column_has_a_second_copy_in_some_index():
    with closing(open_memory()) as db:
        uncovered = db.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND NOT c.pk AND (c.type != 'BLOB' OR c.name = 'token_hash')"
            " EXCEPT SELECT i.tbl_name, c.name FROM sqlite_master i, pragma_index_info(i.name) c"
        ).fetchall()
    assert uncovered == [("journal_ends", "first"), ("journal_ends", "last")]  # the rows bear out


@pytest.mark.parametrize(
    "script",
    [
        "DELETE FROM journal WHERE id = (SELECT min(id) FROM journal)",
        "DELETE FROM journal WHERE id = (SELECT min(id) + 1 FROM journal)",
        "DELETE FROM journal WHERE id = (SELECT max(id) FROM journal)",
        "DELETE FROM journal",
        "UPDATE journal SET id = id + 9 WHERE id = (SELECT max(id) FROM journal)",
        "UPDATE journal SET steps = (SELECT steps FROM journal ORDER BY id DESC)",
    ],
)
async def test_a_journal_row_that_is_lost_or_moved(sound, tmp_path, script):
    (path := tmp_path / "game.db").write_bytes(sound)
    edit(path, script)
    assert "damaged, in the journal" in await refusal(path)


async def test_a_flip_in_a_ban_is_named(sound, tmp_path):
    (path := tmp_path / "game.db").write_bytes(sound.replace(b"mallory", b"mallorx", 1))
    assert "damaged, in a ban" in await refusal(path)


async def test_a_damaged_table_is_named(tmp_path):
    path = Path(shutil.copyfile(RELEASE / "sqlite.db", tmp_path / "game.db"))
    code = json.loads((RELEASE / "sqlite.json").read_bytes())["house"]["code"]
    edit(path, f"UPDATE tables SET checkpoint = x'00' WHERE code = '{code}'")
    with pytest.raises(StartupError, match=f"damaged, in table {code}"):
        async with serving(store=str(path)):
            pass


async def test_one_bad_result_costs_only_itself(tmp_path):
    path = shutil.copyfile(RELEASE / "sqlite.db", tmp_path / "game.db")
    edit(path, "UPDATE results SET listed = 1")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("INSERT INTO results SELECT 'BADBAD', ended_at, 1, x'01', x'01' FROM results")
    async with serving(store=str(path)) as server, Client(server.address) as reader:
        assert len((await reader.results()).tournaments) == 1
        with pytest.raises(Refused, match="damaged, in the results of BADBAD"):
            await reader.fetch_tournament("BADBAD")


async def test_postgresql_names_damage_too_and_drops_a_bad_result(postgres, database):
    postgres.restore(RELEASE / "postgresql.sql")
    postgres.run("DELETE FROM holecard.nodes")
    async with serving(store=database):
        pass

    async def starts_after(change):
        await query(database, change)
        try:
            async with serving(store=database):
                return "started"
        except StartupError as error:
            return str(error)

    async def spoiled(table):
        """PostgreSQL keeps a checksum up with any UPDATE, so the formula is what changes."""
        formula = "SELECT adbin FROM pg_attrdef WHERE adrelid = 'pg_temp.other'::regclass"
        postgres.run(
            f"CREATE TEMP TABLE other (c int GENERATED ALWAYS AS (0) STORED);"
            f"UPDATE pg_attrdef SET adbin = ({formula})"
            f" WHERE adrelid = 'holecard.{table}'::regclass"
        )
        return await starts_after("SELECT")

    assert await spoiled("results") == "started"
    assert await query(database, "TABLE holecard.results") == []
    lost = "UPDATE holecard.tables SET step = step + 1 WHERE code LIKE '%-1'"
    assert "damaged, in table" in await starts_after(lost)
    assert "damaged, in a ban" in await spoiled("bans")
