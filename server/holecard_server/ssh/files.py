"""Where the door keeps its host key and its visitors' records."""

import tempfile
from pathlib import Path

from holecard_server.config.folders import data_folder
from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError
from holecard_server.storage.interface import Store


def host_key_path(settings: Settings, store: Store) -> Path:
    """Even a server that keeps nothing keeps this: ssh refuses a host whose key has changed."""
    if settings.ssh_host_key:
        return Path(settings.ssh_host_key).absolute()
    folder = store.path.parent if store.path else data_folder()
    return folder.absolute() / "ssh_host_key"


def make_records_folder(settings: Settings, store: Store) -> Path | None:
    """None if no records are kept. Raises `StartupError`."""
    folder = _records_path(settings, store)
    if folder:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise StartupError(
                f"Cannot keep ssh visitors' records in {folder}: {error.strerror}. "
                "--ssh-records names another folder, or none."
            ) from None
    return folder


def _records_path(settings: Settings, store: Store) -> Path | None:
    if settings.ssh_records.lower() == "none":
        return None
    if settings.ssh_records:
        return Path(settings.ssh_records).absolute()
    if store.path:
        return Path(f"{store.path.absolute()}-visitors")
    return data_folder() / "visitors" if store.node else None
