"""The database's own record of who saved each step, kept by a trigger that no node knows of."""

from itertools import groupby, pairwise

import asyncpg

from holecard_server.storage.postgres.store import PostgresStore

_INSTALL = """
    CREATE TABLE ledger (
        id bigserial, table_id text, step bigint, epoch bigint, writer text, owner text
    );
    CREATE FUNCTION note_step() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO ledger VALUES (
            DEFAULT, NEW.id, NEW.step, NEW.epoch, current_setting('application_name'),
            (SELECT 'holecard ' || address FROM holecard.nodes WHERE id = NEW.node)
        );
        RETURN NULL;
    END $$;
    CREATE TRIGGER note_step AFTER UPDATE ON holecard.tables
    FOR EACH ROW WHEN (NEW.step != OLD.step) EXECUTE FUNCTION note_step();
"""


async def query(url, sql, *args):
    connection = await asyncpg.connect(url)
    try:
        return await (connection.execute(sql) if ";" in sql else connection.fetch(sql, *args))
    finally:
        await connection.close()


async def install(url):
    store = PostgresStore(url, "schema:1", 5)
    await store.open()
    await store.close()
    await query(url, _INSTALL)


async def audit(url):
    """How many steps were saved, how often a table changed hands, and each breach of ownership."""
    rows = await query(url, "SELECT * FROM ledger ORDER BY table_id, id")
    breaches = [
        f"{row['writer']} saved step {row['step']} of a table that was {row['owner']}'s"
        for row in rows
        if row["owner"] not in (row["writer"], None)
    ]
    moves = 0
    for table_id, steps in groupby(rows, lambda row: row["table_id"]):
        for before, after in pairwise(steps):
            moves += after["epoch"] != before["epoch"]
            if after["step"] != before["step"] + 1:
                breaches.append(f"{table_id} went from step {before['step']} to {after['step']}")
            if after["epoch"] <= before["epoch"] and after["writer"] != before["writer"]:
                breaches.append(f"{table_id} had two writers in epoch {after['epoch']}")
    return {"steps": len(rows), "changes_of_owner": moves, "breaches": breaches}
