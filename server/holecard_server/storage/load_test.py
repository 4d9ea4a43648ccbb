"""Keeps a load test off a store that people use. Its servers would close their tables.

A load test marks an empty store as its own, and any other server that opens it removes the mark.
"""

import os
from contextlib import AsyncExitStack

from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError
from holecard_server.storage.choose import is_postgresql, sqlite_store
from holecard_server.storage.interface import Kept, Store, StoreError
from holecard_server.storage.sqlite.store import Snapshot

OWN_SERVER = "HOLECARD_STARTED_BY_A_LOAD_TEST"
"""This variable is set for the servers that a load test starts."""

_MARK = Kept("server", "load test", b"")


async def claim(store: str) -> None:
    """Raises `StartupError`, with nothing changed, if the store holds anyone else's things."""
    try:
        await (_claim_database(store) if is_postgresql(store) else _claim_file(store))
    except StoreError as error:
        raise StartupError(f"Cannot use the store: {error}.") from None


async def unmark(store: Store) -> None:
    if OWN_SERVER not in os.environ and await store.shelf(*_MARK[:2], _MARK.name, 1):
        await store.keep([_MARK._replace(body=None)])


async def _claim_file(name: str) -> None:
    store = sqlite_store(Settings(store=name))
    async with AsyncExitStack() as stack:
        if store.path and os.path.isfile(store.path):
            before = Snapshot(store.path)
            await before.open()
            stack.push_async_callback(before.close)
            if not await before.shelf(*_MARK[:2], _MARK.name, 1):
                for table in await before.columns():
                    if table != "journal_ends" and await before.rows(table, ["rowid"], most=1):
                        raise _in_use(store)
        await store.open()
        stack.push_async_callback(store.close)
        await store.keep([_MARK])


async def _claim_database(text: str) -> None:
    from holecard_server.storage.postgres import schema
    from holecard_server.storage.postgres.pool import Pool
    from holecard_server.storage.postgres.url import parse_url

    url = parse_url(text)
    pool = Pool(url, "holecard load test", 60)
    try:
        async with pool.connection() as connection:
            tables = await schema.contents(connection)
            marked = "SELECT FROM holecard.kept WHERE shelf = $1 AND name = $2"
            if "holecard.kept" in tables and await connection.fetch(marked, *_MARK[:2]):
                return
            for table in [*tables, "holecard.nodes"] if tables else ():
                if await connection.fetch(f"SELECT FROM {table} LIMIT 1"):
                    raise _in_use(url.shown)
            await schema.migrate(connection, url)
            insert = "INSERT INTO holecard.kept VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING"
            await connection.execute(insert, *_MARK.sealed())
    finally:
        await pool.close()


def _in_use(store: object) -> StartupError:
    return StartupError(
        f"The store {store} holds things that no load test put there, and a run would destroy "
        "them. Leave --store out, or name a new file or an empty database."
    )
