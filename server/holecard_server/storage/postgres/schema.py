"""The `holecard` schema, which creates and migrates itself."""

from holecard_server.errors import StartupError
from holecard_server.storage.postgres.pool import Connection
from holecard_server.storage.postgres.url import Url

OLDEST_POSTGRESQL = 13
_LOCK = int.from_bytes(b"HOLE")

# Script N takes the schema from format N to N + 1. Add to the end, and never change a released
# one. No node of an older release is running when it is applied.
MIGRATIONS = [
    """
    IF to_regnamespace('holecard') IS NULL THEN CREATE SCHEMA holecard; END IF;
    CREATE TABLE holecard.format (version integer NOT NULL);
    INSERT INTO holecard.format VALUES (0);

    -- A row is a lease. Its id is never used again, not even by the same process.
    CREATE TABLE holecard.nodes (
        id text PRIMARY KEY, address text NOT NULL, house_keys text[] NOT NULL,
        lease_s float8 NOT NULL, renewed_at timestamptz NOT NULL DEFAULT now(),
        status bytea, players bytea, players_for text
    ) WITH (fillfactor = 50);

    -- `changed` is the transaction that last changed the entry or the node, or closed the table.
    -- A step alone changes no indexed column, so with room on the page it touches no index.
    CREATE TABLE holecard.tables (
        id text PRIMARY KEY, code text UNIQUE, key text UNIQUE,
        node text REFERENCES holecard.nodes ON DELETE SET NULL,
        epoch bigint NOT NULL DEFAULT 1, step bigint NOT NULL,
        changed xid8 NOT NULL DEFAULT pg_current_xact_id(), closed_at timestamptz, entry bytea
    ) WITH (fillfactor = 50);
    CREATE INDEX ON holecard.tables (changed);
    CREATE INDEX ON holecard.tables (node) WHERE closed_at IS NULL;

    -- A table's oldest row holds its checkpoint.
    CREATE TABLE holecard.journal (
        table_id text COLLATE "C", step bigint, facts bytea NOT NULL, checkpoint bytea,
        PRIMARY KEY (table_id, step)
    );
    CREATE TABLE holecard.shoes (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, table_id text NOT NULL,
        number bigint NOT NULL, retired_at float8 NOT NULL, body bytea NOT NULL,
        UNIQUE (table_id, number)
    );
    CREATE INDEX ON holecard.shoes (retired_at);
    CREATE TABLE holecard.accounts (
        id text NOT NULL, name text NOT NULL, key text PRIMARY KEY,
        token_hash bytea NOT NULL, kind text NOT NULL, expires_at float8 NOT NULL
    );
    CREATE INDEX ON holecard.accounts (id);
    CREATE INDEX ON holecard.accounts (expires_at);
    CREATE TABLE holecard.bans (kind text, value text COLLATE "C", PRIMARY KEY (kind, value));
    CREATE TABLE holecard.orders (
        changed xid8 PRIMARY KEY DEFAULT pg_current_xact_id(),
        given_at timestamptz NOT NULL DEFAULT now(), body bytea NOT NULL
    );
    """,
    """
    CREATE UNIQUE INDEX ON holecard.accounts (token_hash) WHERE length(token_hash) > 32;
    -- With this, a node vouches to the others for a visitor who came through its ssh door.
    CREATE TABLE holecard.secret (secret bytea NOT NULL);
    INSERT INTO holecard.secret SELECT uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid());

    ALTER TABLE holecard.bans ADD until float8, ADD reason text NOT NULL DEFAULT '';
    CREATE INDEX ON holecard.bans (until);

    -- Not unique, since older names may share one. Nodes of the release before leave them empty.
    ALTER TABLE holecard.accounts
        ADD skeleton text COLLATE "C", ADD folded_skeleton text COLLATE "C";
    CREATE INDEX ON holecard.accounts (skeleton);
    CREATE INDEX ON holecard.accounts (folded_skeleton);

    -- A name is still in one unfinished tournament at most, and does not expire while it has a row.
    CREATE TABLE holecard.entrants (
        player text PRIMARY KEY, tournament_id text NOT NULL, still_in boolean NOT NULL
    );
    CREATE INDEX ON holecard.entrants (tournament_id);
    CREATE FUNCTION holecard.is_held(account holecard.accounts, moment float8)
    RETURNS boolean STABLE LANGUAGE sql AS $$
        SELECT account.expires_at > moment
            OR EXISTS (SELECT FROM holecard.entrants WHERE player = account.id)
    $$;
    -- Rivals take turns. In a function, the look is taken after the wait, and so sees the winner.
    CREATE FUNCTION holecard.has_lookalike(player text, exact text, folded text, moment float8)
    RETURNS boolean VOLATILE LANGUAGE sql AS $$
        SELECT pg_advisory_xact_lock(1, hashtext(exact));
        SELECT pg_advisory_xact_lock(2, hashtext(folded));
        SELECT coalesce(bool_or(id != player AND holecard.is_held(a, moment)), false)
        FROM holecard.accounts a WHERE skeleton = exact OR folded_skeleton = folded;
    $$;

    CREATE TABLE holecard.results (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, code text NOT NULL UNIQUE,
        ended_at float8 NOT NULL, listed boolean NOT NULL,
        listing bytea NOT NULL, body bytea NOT NULL
    );
    CREATE INDEX ON holecard.results (ended_at);
    CREATE INDEX ON holecard.results (ended_at) WHERE listed;
    CREATE TABLE holecard.places (
        player text, ended_at float8,
        code text REFERENCES holecard.results (code) ON DELETE CASCADE,
        place integer NOT NULL, PRIMARY KEY (player, ended_at, code)
    );
    CREATE INDEX ON holecard.places (code);

    -- A node of the release before cannot run a tournament. None opens while such a node has a
    -- lease, and one that lost its lease, say by freezing, gets no other until they have all ended.
    ALTER TABLE holecard.nodes ADD format integer NOT NULL DEFAULT 1;
    CREATE FUNCTION holecard.refuse_older_node() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF EXISTS (SELECT FROM holecard.entrants) THEN
            RAISE 'this node must be upgraded: the others have opened a tournament';
        END IF;
        RETURN NEW;
    END $$;
    CREATE TRIGGER older_node BEFORE INSERT ON holecard.nodes FOR EACH ROW WHEN (NEW.format < 2)
    EXECUTE FUNCTION holecard.refuse_older_node();
    """,
    """
    CREATE TABLE holecard.kept (
        shelf text, name text COLLATE "C", body bytea NOT NULL, until float8,
        PRIMARY KEY (shelf, name)
    );
    CREATE INDEX ON holecard.kept (until);
    CREATE INDEX ON holecard.accounts (token_hash);

    -- The hand log.
    CREATE SEQUENCE holecard.sheet_ids;
    CREATE TABLE holecard.sheets (
        id bigint PRIMARY KEY, at float8 NOT NULL, body bytea NOT NULL,
        checksum integer GENERATED ALWAYS AS (hashint8(id) # hashfloat8(at)) STORED
    );
    CREATE INDEX ON holecard.sheets (at);
    CREATE TABLE holecard.sheet_keys (
        key text COLLATE "C", sheet bigint, at float8 NOT NULL, PRIMARY KEY (key, sheet),
        checksum integer GENERATED ALWAYS AS (
            hashtext(key) # hashint8(sheet) # hashfloat8(at)
        ) STORED
    );
    CREATE INDEX ON holecard.sheet_keys (sheet);

    -- An older node that wakes from a freeze now fails to write its row, and so gets no lease.
    DROP FUNCTION holecard.refuse_older_node CASCADE;
    ALTER TABLE holecard.nodes DROP format, DROP house_keys, ADD house_tables bytea NOT NULL;

    -- A dump's rows are written anew as it is restored, so this one no longer says where it is.
    CREATE TABLE holecard.origin (place text NOT NULL);
    INSERT INTO holecard.origin
    VALUES ('holecard.origin'::regclass::oid || ' ' || pg_current_xact_id()::xid);
    -- The step that the table had reached in the backup that it came from.
    ALTER TABLE holecard.tables ADD backup_step bigint;

    -- Bytes are under a checksum of ours, and these cover the other columns: see damage.py.
    ALTER TABLE holecard.tables ADD checksum integer GENERATED ALWAYS AS (
        hashtext(id || code || key) # hashint8(coalesce(backup_step, -1))
    ) STORED;
    ALTER TABLE holecard.accounts ADD checksum integer GENERATED ALWAYS AS (
        hashtext(id || name || key || encode(token_hash, 'hex') || kind) # hashfloat8(expires_at)
        # hashtext(coalesce(skeleton || folded_skeleton, ''))
    ) STORED;
    ALTER TABLE holecard.bans ADD checksum integer GENERATED ALWAYS AS (
        hashtext(kind || value || reason) # hashfloat8(coalesce(until, -1))
    ) STORED;
    ALTER TABLE holecard.entrants ADD checksum integer GENERATED ALWAYS AS (
        hashtext(player || tournament_id) # still_in::integer
    ) STORED;
    ALTER TABLE holecard.results ADD checksum integer GENERATED ALWAYS AS (
        hashtext(code) # hashfloat8(ended_at) # listed::integer
    ) STORED;
    ALTER TABLE holecard.kept ADD checksum integer GENERATED ALWAYS AS (
        hashtext(shelf || name) # hashfloat8(coalesce(until, -1))
    ) STORED;
    ALTER TABLE holecard.places ADD checksum integer GENERATED ALWAYS AS (
        hashtext(player || code) # hashfloat8(ended_at) # place
    ) STORED;
    """,
]
_ALONE = """
    LOCK holecard.nodes;
    IF EXISTS (SELECT FROM holecard.nodes WHERE renewed_at + lease_s * interval '1 s' > now()) THEN
        RAISE 'nodes of an older Holecard are running on it, so stop them all first';
    END IF;
    DELETE FROM holecard.nodes;
    DELETE FROM holecard.orders;
"""


# Of the nodes that start together, one changes the row, and the others wait and find it changed.
NOTICE_RESTORE = """
    WITH restored AS (
        UPDATE holecard.origin SET place = tableoid || ' ' || pg_current_xact_id()::xid
        WHERE place != tableoid || ' ' || xmin RETURNING place
    ),
    marked AS (UPDATE holecard.tables SET backup_step = step WHERE EXISTS (TABLE restored)),
    orders AS (DELETE FROM holecard.orders WHERE EXISTS (TABLE restored))
    DELETE FROM holecard.nodes WHERE EXISTS (TABLE restored)
"""


async def migrate(connection: Connection, url: Url) -> None:
    """Raises `StartupError`, with nothing changed, for a database that we cannot use."""
    if connection.get_server_version().major < OLDEST_POSTGRESQL:
        raise StartupError(f"The store {url!r} needs PostgreSQL {OLDEST_POSTGRESQL} or newer.")
    if (encoding := connection.get_settings().server_encoding) not in ("UTF8", "SQL_ASCII"):
        raise StartupError(f"The database {url!r} is in {encoding}: players' names need UTF8.")
    while (version := await _version(connection)) < len(MIGRATIONS):
        # One message, so one transaction that never waits for us. Of the nodes that start
        # together, the first to get the lock does the work, and the rest find it done.
        await connection.execute(
            f"""
            SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
            SELECT pg_advisory_xact_lock({_LOCK});
            DO $migration$ BEGIN
                IF {_HAS_FORMAT} THEN
                    IF (SELECT version FROM holecard.format) > {version} THEN RETURN; END IF;
                END IF;
                {_ALONE if version else ""}
                {MIGRATIONS[version]}
                UPDATE holecard.format SET version = {version + 1};
            END $migration$
            """
        )
    if version > len(MIGRATIONS):
        raise StartupError(
            f"The store {url!r} is in format {version}, from a newer Holecard than this one, "
            f"which reads up to format {len(MIGRATIONS)}: upgrade to open it."
        )


async def contents(connection: Connection) -> list[str]:
    """The SQL tables that are empty in a new store, in whichever format this one is."""
    rows = await connection.fetch(
        "SELECT format('holecard.%I', tablename) FROM pg_tables WHERE schemaname = 'holecard'"
        " AND tablename NOT IN ('format', 'secret', 'origin', 'nodes', 'orders') ORDER BY 1"
    )
    return [name for (name,) in rows]


_HAS_FORMAT = (
    "EXISTS (SELECT FROM pg_tables WHERE schemaname = 'holecard' AND tablename = 'format')"
)


async def _version(connection: Connection) -> int:
    if not await connection.fetchval(f"SELECT {_HAS_FORMAT}"):
        return 0
    return int(await connection.fetchval("SELECT version FROM holecard.format"))
