"""Carries the ssh door's files in a backup or a copy, since they are not in the store itself."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from holecard_common.paths import data_folder
from holecard_common.saving import whole_file
from holecard_server.config.settings import Settings
from holecard_server.storage.checksum import Unreadable
from holecard_server.storage.interface import Kept, Store
from holecard_server.telemetry.logs import log

SHELF = "visitors"
_RECORD = "record.db"
_PLAIN_NAME = re.compile(r"\w[\w.-]*", re.ASCII)


def records_path(settings: Settings, store: Store) -> Path | None:
    """None if no records are kept."""
    if settings.ssh_records.lower() == "none":
        return None
    if settings.ssh_records:
        return Path(settings.ssh_records).absolute()
    if store.path:
        return Path(f"{store.path.absolute()}-visitors")
    return data_folder() / "visitors" if store.node else None


def pack(settings: Settings, store: Store) -> Iterator[Kept]:
    """One visitor at a time, since there may be many. Raises `OSError`."""
    # An older release kept the host key here. It moves into the store when the door first opens.
    if store.path and (old_key := store.path.with_name("ssh_host_key")).is_file():
        yield Kept("server", "ssh host key", old_key.read_bytes())
    root = records_path(settings, store)
    for folder in sorted(root.glob("?" * 64)) if root else ():
        with suppress(FileNotFoundError):  # the door has just swept it
            yield Kept(SHELF, folder.name, msgspec.msgpack.encode(_files_in(folder)))


def _files_in(folder: Path) -> dict[str, bytes]:
    with closing(sqlite3.connect(":memory:", isolation_level=None, uri=True)) as db:
        with suppress(sqlite3.DatabaseError):  # there is no record yet, or a damaged one
            db.execute("ATTACH ? AS record", (f"{(folder / _RECORD).as_uri()}?mode=ro",))
            db.execute("BEGIN")
            db.execute("SELECT 1 FROM record.sqlite_master")  # now its console must wait to write
        files = {}
        # The record last: closing the file gives up this process's lock on it.
        for path in sorted(folder.iterdir(), key=lambda path: path.name == _RECORD):
            with suppress(FileNotFoundError):
                if _PLAIN_NAME.fullmatch(path.name) and path.is_file():
                    files[path.name] = path.read_bytes()
        return files


async def unpack(store: Store, root: Path, shared_until: float) -> None:
    """A file that is there already is newer, and stays. Raises `OSError` or `StoreError`.

    A cluster keeps them until `shared_until`, since each node may have a folder of its own.
    """
    first = ""
    while things := await store.shelf(SHELF, first, "~", 20):
        changes = []
        for thing in things:
            body = _unpack_one(thing, root)
            if not (store.node and body and thing.until):
                changes.append(Kept(SHELF, thing.name, body if store.node else None, shared_until))
        await store.keep(changes)
        first = things[-1].name + "!"


def _unpack_one(thing: Kept, root: Path) -> bytes | None:
    try:
        body = thing.unsealed()
    except Unreadable:
        log.error("visitor_record_unreadable", key=thing.name)
        return None
    files = msgspec.msgpack.decode(body, type=dict[str, bytes])
    folder = root / thing.name
    if all(map(_PLAIN_NAME.fullmatch, (thing.name, *files))) and not (folder / _RECORD).exists():
        for name in sorted(files, key=_RECORD.__eq__):  # last, since it marks the folder as whole
            with suppress(FileExistsError), whole_file(folder / name) as draft:
                draft.write_bytes(files[name])
    return body
