"""Where the door keeps its host key and its visitors' records."""

import contextlib
import os
import tempfile
from pathlib import Path

from holecard_common.paths import data_folder
from holecard_common.saving import whole_file
from holecard_server.config import keys
from holecard_server.config.cryptographer import is_ssh_key, make_ssh_key
from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError
from holecard_server.storage import visitors
from holecard_server.storage.interface import Store, StoreError

_KEY_BYTES = 65536


def host_key_path(settings: Settings, store: Store) -> Path | None:
    """None if the key is in the store, where backups carry it and a cluster's nodes share it.

    Even a server that keeps nothing keeps its key: ssh refuses a host whose key has changed.
    """
    if settings.ssh_host_key:
        return Path(settings.ssh_host_key).absolute()
    return None if store.path or store.node else data_folder().absolute() / "ssh_host_key"


async def load_host_key(settings: Settings, store: Store) -> bytes:
    """It is made if it is missing. Raises `StartupError`."""
    path = host_key_path(settings, store)
    if not path:
        return await store.kept_once("ssh host key", lambda: _first_key_of(store))
    try:
        with contextlib.suppress(FileExistsError), whole_file(path) as draft:
            draft.write_bytes(make_ssh_key())
    except OSError as error:
        raise StartupError(f"Cannot make the ssh host key {path}: {error.strerror}.") from None
    return read_host_key(path)


def read_host_key(path: Path) -> bytes:
    """Raises `StartupError`."""
    try:
        with path.open("rb") as file:
            key = file.read(_KEY_BYTES)
        keys.check_private(path, "ssh host key")
    except OSError as error:
        raise StartupError(f"Cannot read the ssh host key {path}: {error.strerror}.") from None
    if not is_ssh_key(key):
        raise StartupError(f"The ssh host key {path} is not a private key without a passphrase.")
    return key


def _first_key_of(store: Store) -> bytes:
    """Earlier releases kept it in a file beside the store, and visitors know that one."""
    beside = store.path and store.path.with_name("ssh_host_key")
    return read_host_key(beside) if beside and os.path.exists(beside) else make_ssh_key()


async def open_records(settings: Settings, store: Store, now: float) -> Path | None:
    """Their folder, if they are kept, with any that came in a backup. Raises `StartupError`."""
    folder = visitors.records_path(settings, store)
    if folder:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            await visitors.unpack(store, folder, now + settings.name_s)
        except OSError as error:
            raise StartupError(
                f"Cannot keep ssh visitors' records in {folder}: {error.strerror}. "
                "--ssh-records names another folder, or none."
            ) from None
        except StoreError as error:
            raise StartupError(f"Cannot use the store {store}: {error}.") from None
    return folder
