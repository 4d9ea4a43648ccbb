"""Where tables, names and retired shoes are kept."""

from holecard_server.errors import StartupError
from holecard_server.folders import data_folder
from holecard_server.settings import Settings
from holecard_server.store.interface import Store
from holecard_server.store.sqlite import MemoryStore, SqliteStore


def choose_store(settings: Settings) -> Store:
    if settings.store.lower() in ("memory", ":memory:"):
        return MemoryStore()
    if "://" in settings.store:
        raise StartupError("A store is a SQLite file's path, memory, or a postgresql:// URL.")
    path = settings.store or data_folder() / "server.db"
    return SqliteStore(path, power_safe=settings.power_safe)
