"""Opens a SQLite file as a store: locked, checked, private and in the current format."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from holecard_common.saving import whole_file
from holecard_server.errors import StartupError
from holecard_server.storage.checksum import Unreadable
from holecard_server.storage.interface import damaged
from holecard_server.storage.sqlite import damage, journal_rows, wal

APPLICATION_ID = int.from_bytes(b"HOLE")
_OLDEST_SQLITE = (3, 33)
_FAILURES = (OSError, sqlite3.Error, UnicodeError, Unreadable, StartupError)

# Script N takes a file from format N to N + 1. Add to the end, and never change a released one.
MIGRATIONS = [
    """
    CREATE TABLE tables (
        id TEXT PRIMARY KEY, code TEXT NOT NULL UNIQUE, key TEXT NOT NULL UNIQUE,
        step INTEGER NOT NULL, checkpoint BLOB NOT NULL
    );
    -- One row a commit: a msgpack list of [table id, step number, facts].
    CREATE TABLE journal (id INTEGER PRIMARY KEY, steps BLOB NOT NULL);
    CREATE TABLE shoes (
        id INTEGER PRIMARY KEY, table_id TEXT NOT NULL, number INTEGER NOT NULL,
        retired_at REAL NOT NULL, body BLOB NOT NULL, UNIQUE (table_id, number)
    );
    CREATE INDEX shoes_by_age ON shoes (retired_at);
    CREATE TABLE accounts (
        id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, key TEXT PRIMARY KEY,
        token_hash BLOB NOT NULL, kind TEXT NOT NULL, expires_at REAL NOT NULL
    );
    CREATE INDEX accounts_by_age ON accounts (expires_at);
    CREATE TABLE bans (kind TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, value));
    """,
    """
    CREATE UNIQUE INDEX accounts_by_ssh_key ON accounts (token_hash) WHERE length(token_hash) > 32;
    ALTER TABLE accounts ADD COLUMN skeleton TEXT;
    ALTER TABLE accounts ADD COLUMN folded_skeleton TEXT;
    CREATE INDEX accounts_by_skeleton ON accounts (skeleton);
    CREATE INDEX accounts_by_folded_skeleton ON accounts (folded_skeleton);
    ALTER TABLE bans ADD COLUMN until REAL;
    ALTER TABLE bans ADD COLUMN reason TEXT NOT NULL DEFAULT '';
    CREATE INDEX bans_by_end ON bans (until);

    -- A name is still in one unfinished tournament at most, and does not expire while it has a row.
    CREATE TABLE entrants (
        player TEXT PRIMARY KEY, tournament_id TEXT NOT NULL, still_in INTEGER NOT NULL
    );
    CREATE INDEX entrants_by_tournament ON entrants (tournament_id);
    CREATE TABLE results (
        code TEXT PRIMARY KEY, ended_at REAL NOT NULL, listed INTEGER NOT NULL,
        listing BLOB NOT NULL, body BLOB NOT NULL
    );
    CREATE INDEX results_by_age ON results (ended_at);
    CREATE INDEX listed_results ON results (ended_at, code) WHERE listed;
    CREATE TABLE places (
        player TEXT NOT NULL, ended_at REAL NOT NULL, code TEXT NOT NULL, place INTEGER NOT NULL,
        PRIMARY KEY (player, ended_at, code)
    );
    CREATE INDEX places_by_code ON places (code);
    CREATE TRIGGER places_go_with_results AFTER DELETE ON results
    BEGIN DELETE FROM places WHERE code = old.code; END;
    """,
    """
    CREATE TABLE kept (
        shelf TEXT NOT NULL, name TEXT NOT NULL, body BLOB NOT NULL, until REAL,
        PRIMARY KEY (shelf, name)
    );
    CREATE INDEX kept_by_end ON kept (until);

    -- In a backup, the step that the table had reached.
    ALTER TABLE tables ADD COLUMN backup_step INTEGER;

    -- The hand log: see hand_log.py.
    CREATE TABLE sheets (id INTEGER PRIMARY KEY, at REAL NOT NULL, body BLOB NOT NULL);
    CREATE INDEX sheets_copy ON sheets (at);
    CREATE TABLE sheet_keys (key TEXT NOT NULL, sheet INTEGER NOT NULL, at REAL NOT NULL);
    CREATE INDEX sheet_keys_copy ON sheet_keys (key, sheet, at);
    CREATE INDEX keys_by_sheet ON sheet_keys (sheet);
    CREATE TRIGGER keys_go_with_sheets AFTER DELETE ON sheets
    BEGIN DELETE FROM sheet_keys WHERE sheet = old.id; END;
    ALTER TABLE tables ADD COLUMN filed_step INTEGER;

    ALTER TABLE journal RENAME TO unsealed;
    CREATE TABLE journal (id INTEGER PRIMARY KEY, steps BLOB NOT NULL);
    INSERT INTO journal SELECT number, sealed(number, steps)
    FROM (SELECT row_number() OVER (ORDER BY id) AS number, steps FROM unsealed);
    DROP TABLE unsealed;
    CREATE TABLE journal_ends (first INTEGER NOT NULL, last INTEGER NOT NULL);
    INSERT INTO journal_ends SELECT 1, count(*) FROM journal;

    -- With these, every column that has no checksum has a second copy: see damage.py.
    CREATE INDEX tables_copy ON tables (step, backup_step, filed_step);
    CREATE INDEX accounts_copy ON accounts (token_hash, name, kind);
    CREATE INDEX results_copy ON results (code, ended_at, listed);
    DROP INDEX bans_by_end;
    CREATE INDEX bans_copy ON bans (until, reason);
    DROP INDEX entrants_by_tournament;
    CREATE INDEX entrants_copy ON entrants (tournament_id, still_in);
    DROP INDEX places_by_code;
    CREATE INDEX places_copy ON places (code, player, ended_at, place);
    DROP INDEX shoes_by_age;
    CREATE INDEX shoes_copy ON shoes (retired_at, table_id, number);
    """,
]


def check_sqlite() -> None:
    """Raises `StartupError` if Python's SQLite is too old, which it may be on an old Linux."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StartupError(
            f"Holecard needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or newer, and this Python "
            f"has {sqlite3.sqlite_version}: use a newer Python, such as one that uv installs."
        )


def open_file(path: Path, *, power_safe: bool) -> sqlite3.Connection:
    check_sqlite()
    db = None
    try:
        with suppress(FileExistsError), whole_file(path):
            pass  # an empty file is a new store
        if Path(f"{path}-wal").exists():
            # Closing a writable connection would fold that log into a file that we then refuse.
            with closing(_connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as reader:
                _identify(reader, path)
            if power_safe:  # or else a power cut may have torn any of the last commits
                wal.check(Path(f"{path}-wal").read_bytes())
        db = _connect(str(path))
        db.execute("PRAGMA locking_mode = EXCLUSIVE")  # the lock dies with this process
        _identify(db, path)
        _check(db)
        for private in (path, Path(f"{path}-wal")):
            if private.exists() and private.stat().st_mode & 0o077:
                private.chmod(0o600)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"PRAGMA synchronous = {'FULL' if power_safe else 'NORMAL'}")
        db.execute(f"PRAGMA fullfsync = {int(power_safe)}")  # on macOS, fsync stops at the cache
        db.execute(f"PRAGMA journal_size_limit = {8 << 20}")
        db.execute("PRAGMA wal_autocheckpoint = 250")  # pages: commits wait while they are flushed
        db.execute("PRAGMA secure_delete = FAST")  # some builds would write the journal twice
        db.executescript("BEGIN IMMEDIATE; COMMIT")
        migrate(db)
    except _FAILURES as error:
        if db:
            db.close()
        raise _explained(error, path) from None
    return db


def open_snapshot(path: Path) -> sqlite3.Connection:
    """A copy in memory, in the current format. The file is only read."""
    check_sqlite()
    db = _connect(":memory:")
    # A running server has a log. Without one, SQLite would make one, unless it is told not to.
    log = Path(f"{path}-wal")
    mode = "mode=ro" if log.exists() else "immutable=1"
    try:
        with closing(_connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as reader:
            _identify(reader, path)
            reader.backup(db)
        wal.check(log.read_bytes() if log.exists() else b"")
        _check(db)
        migrate(db)
    except _FAILURES as error:
        db.close()
        raise _explained(error, path, "read") from None
    return db


def open_memory() -> sqlite3.Connection:
    check_sqlite()
    db = _connect(":memory:")
    migrate(db)
    return db


def migrate(db: sqlite3.Connection, to: int | None = None) -> None:
    db.create_function("sealed", 2, journal_rows.sealed)
    for version in range(_pragma(db, "user_version"), len(MIGRATIONS) if to is None else to):
        db.executescript(
            f"BEGIN; {MIGRATIONS[version]}; PRAGMA application_id = {APPLICATION_ID};"
            f"PRAGMA user_version = {version + 1}; COMMIT"
        )


def _connect(name: str, *, uri: bool = False) -> sqlite3.Connection:
    db = sqlite3.connect(name, timeout=0.2, isolation_level=None, uri=uri)
    db.execute("PRAGMA temp_store = MEMORY")  # a service may have no folder for temporary files
    return db


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])


def _identify(db: sqlite3.Connection, path: Path) -> None:
    blank = not db.execute("SELECT 1 FROM sqlite_master").fetchone()
    if not blank and _pragma(db, "application_id") != APPLICATION_ID:
        raise StartupError(f"{path} is some other program's database, not a Holecard store.")
    if (version := _pragma(db, "user_version")) > len(MIGRATIONS):
        raise StartupError(
            f"The store {path} is in format {version}, from a newer Holecard than this one, "
            f"which reads up to format {len(MIGRATIONS)}: upgrade to open it."
        )
    if version < (0 if blank else 1):
        raise Unreadable


def _check(db: sqlite3.Connection) -> None:
    with closing(_connect(":memory:")) as blank:
        migrate(blank, _pragma(db, "user_version"))
        damage.check(db, blank)


def _explained(error: Exception, path: Path, verb: str = "written") -> StartupError:
    if isinstance(error, StartupError):
        return error
    if isinstance(error, Unreadable):
        return damaged(path, str(error))
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return StartupError(f"The store {path} is in use by another server.")
    is_nonsense = not name and not isinstance(error, OSError)  # such as a text that is not UTF-8
    if is_nonsense or name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
        return damaged(path)
    reason = "it is a folder" if path.is_dir() else getattr(error, "strerror", None) or error
    return StartupError(f"The store {path} cannot be {verb}: {str(reason).lower()}.")
