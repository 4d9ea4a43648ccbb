"""Which store the `store` setting means."""

import importlib
import re

from holecard_common.paths import data_folder
from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError
from holecard_server.storage.interface import Store
from holecard_server.storage.sqlite.store import MemoryStore, SqliteStore


def sqlite_store(settings: Settings) -> Store:
    if settings.store.lower() in ("memory", ":memory:"):
        return MemoryStore()
    # A mistyped URL must not be taken for a path, which is logged with any password in it.
    if re.search(r"://|^postgres(ql)?:|\bpassword=", settings.store, re.IGNORECASE):
        raise StartupError("A store is a SQLite file's path, memory, or a postgresql:// URL.")
    path = settings.store or data_folder() / "server.db"
    return SqliteStore(path, power_safe=settings.power_safe)


def is_postgresql(store: str) -> bool:
    """Raises `StartupError` if it is, and the driver is missing."""
    if not store.startswith(("postgresql://", "postgres://")):
        return False
    try:
        importlib.import_module("asyncpg")
    except ImportError:
        raise StartupError(
            "A PostgreSQL store needs asyncpg: install it with pip install 'holecard[cluster]'."
        ) from None
    return True
