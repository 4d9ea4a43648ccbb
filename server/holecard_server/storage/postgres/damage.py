"""Finds damage in a PostgreSQL store as a node opens it.

Bytes are under a checksum of ours. For the other columns, a table has a generated column named
`checksum`, which PostgreSQL keeps up. Here it is worked out afresh and compared.
"""

from holecard_server.storage.interface import PARTS, Store, damaged
from holecard_server.storage.postgres.pool import Connection
from holecard_server.telemetry.logs import log

# No game depends on these, so a bad row is dropped.
_HISTORY = ("results", "places", "sheets", "sheet_keys")
_CHECKSUMS = """
    SELECT table_name, generation_expression FROM information_schema.columns
    WHERE table_schema = 'holecard' AND column_name = 'checksum' ORDER BY 1
"""


async def check(connection: Connection, store: Store) -> None:
    """Raises `StartupError`."""
    for table, expression in await connection.fetch(_CHECKSUMS):
        bad = f"FROM holecard.{table} WHERE checksum IS DISTINCT FROM ({expression})"
        if table in _HISTORY:
            if dropped := await connection.fetch(f"DELETE {bad} RETURNING 1"):
                log.error("damage_dropped", **{table: len(dropped)})
        elif await connection.fetch(f"SELECT {bad} LIMIT 1"):
            raise damaged(store, PARTS.get(table, ""))
