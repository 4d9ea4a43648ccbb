"""What a server does with the file that it is given."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from holecard_client import Client, Stakes, TableSettings
from holecard_server.errors import StartupError
from holecard_server.storage.sqlite import file as sqlite_file
from holecard_server.storage.sqlite.store import SqliteStore
from tests.e2e.process import server_process
from tests.server.storage.samples import new_table, step
from tests.support import running, serving


@pytest.fixture
async def store(tmp_path):
    """A file that holds a table."""
    path = tmp_path / "game.db"
    async with serving(store=str(path)) as server:
        ana = Client(server.address, "Ana")
        await ana.connect()
        await ana.create(TableSettings(name="Friday", stakes=Stakes()))
        await ana.close()
    return path


def edit(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


async def refusal(path):
    """The sentence that a server gives for this file, which it must leave as it was."""
    before = path.read_bytes() if path.is_file() else None
    with pytest.raises(StartupError) as refused:
        async with serving(store=str(path)):
            pass
    assert before is None or path.read_bytes() == before
    assert "\n" not in str(refused.value) and str(path) in str(refused.value)
    return str(refused.value)


async def test_a_second_server_is_refused_until_the_first_dies(store):
    with server_process("--store", store):
        assert "in use by another server" in await refusal(store)
    async with serving(store=str(store)) as server:
        assert await running(server) == [1]


async def test_a_newer_format(store):
    edit(store, "PRAGMA user_version = 99")
    assert "newer Holecard" in await refusal(store)


async def test_a_newer_format_that_was_left_by_a_crash(store, tmp_path):
    with closing(sqlite3.connect(store)) as db:
        db.execute("PRAGMA user_version = 99")
        for suffix in ("", "-wal"):
            left = store.with_name(store.name + suffix).read_bytes()
            (tmp_path / f"crashed.db{suffix}").write_bytes(left)
    assert "newer Holecard" in await refusal(tmp_path / "crashed.db")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database, " * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * 4096 + data[8192:],
        lambda data: data.replace(b"Friday", b"Monday"),
    ],
    ids=["text", "cut short", "a page", "inside a value"],
)
async def test_a_damaged_file(store, damage):
    store.write_bytes(damage(store.read_bytes()))
    assert "is damaged" in await refusal(store)


async def test_another_programs_database(tmp_path):
    edit(tmp_path / "notes.db", "CREATE TABLE notes (text)")
    assert "other program" in await refusal(tmp_path / "notes.db")


async def test_a_place_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert "cannot be written" in await refusal(tmp_path / "file" / "game.db")
    assert "it is a folder" in await refusal(tmp_path)


async def test_a_file_that_others_could_read_is_made_private(store):
    store.chmod(0o644)
    async with serving(store=str(store)):
        assert all(f.stat().st_mode & 0o077 == 0 for f in store.parent.glob("game.db*"))


async def test_a_migration_runs_once_and_keeps_the_tables(store, monkeypatch):
    later = [*sqlite_file.MIGRATIONS, "CREATE TABLE extras (x)"]
    monkeypatch.setattr(sqlite_file, "MIGRATIONS", later)
    for _ in range(2):
        async with serving(store=str(store)) as server:
            assert await running(server) == [1]
    edit(store, "SELECT x FROM extras")


async def test_commits_get_through_while_a_long_journal_is_trimmed(tmp_path):
    store = SqliteStore(tmp_path / "game.db")
    await store.open()
    table = await new_table(store, "a")
    for number in range(1, 351):
        await store.commit([step(table, number, checkpoint=b"late" if number == 349 else None)])
    sweep = asyncio.create_task(store.sweep(0, 1, 1))
    await asyncio.sleep(0)
    assert len(await store.rows("journal", ["id"])) == 250
    await store.commit([step(table, 351)])
    await sweep
    assert await store.rows("journal", ["id"]) == [(350,), (351,)]
    await store.close()


@pytest.mark.skipif(sys.platform == "win32", reason="it uses a limit on open files")
def test_many_names_are_renewed_and_swept_with_nowhere_for_a_temporary_file(tmp_path):
    """Root can write in any folder, so the process is kept from opening any more files."""
    script = """
import asyncio, os, resource, sys
from holecard_server.storage.interface import Account
from holecard_server.storage.sqlite.store import SqliteStore
async def main():
    store = SqliteStore(sys.argv[1])
    await store.open()
    wide = "x" * 200  # so that few rows fill enough pages to need the file
    accounts = [Account(os.urandom(8).hex(), wide, f"n{n}", b"", "guest", 1) for n in range(3000)]
    for account in accounts:
        await store.add_account(account, 0)
        account.expires_at = 5
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
    await store.renew_accounts(accounts)
    await store.sweep(2, 1, 1)
    print((await store.account("n2999", 2)).expires_at)
    await store.sweep(5, 1, 1)
    print(await store.account("n2999", 2))
asyncio.run(main())
"""
    command = [sys.executable, "-c", script, str(tmp_path / "game.db")]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.stdout.split() == ["5.0", "None"], ran.stderr


@pytest.mark.parametrize("power_safe", [False, True])
def test_power_safe_flushes_past_the_drives_cache(tmp_path, power_safe):
    with closing(sqlite_file.open_file(tmp_path / "game.db", power_safe=power_safe)) as db:
        assert db.execute("PRAGMA fullfsync").fetchone() == (power_safe,)


@pytest.mark.parametrize("name", ["memory", "game.db"])
async def test_a_sqlite_that_is_too_old_stops_the_start_and_makes_no_file(
    name, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 32, 3))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.32.3")
    with pytest.raises(StartupError, match=r"needs SQLite 3\.33 or newer.* has 3\.32\.3"):
        async with serving(store=name):
            pass
    assert list(tmp_path.iterdir()) == []
