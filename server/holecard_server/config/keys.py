"""The files that hold a server's secrets: its password and its operator's key."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from holecard_common.lines import read_secret
from holecard_common.paths import data_folder
from holecard_common.saving import whole_file
from holecard_protocol.options import OptionError
from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError

_OPEN_TO_OTHERS = 0o027  # its group may read it, as container platforms mount their secrets


def read_password(settings: Settings) -> str:
    if not settings.password_file:
        return settings.password
    return _first_line(Path(settings.password_file), "password")


def operator_key_path(setting: str) -> Path:
    return Path(setting).expanduser() if setting else data_folder() / "operator.key"


def ensure_operator_key(path: Path) -> str:
    try:
        with suppress(FileExistsError), whole_file(path) as draft:
            draft.write_text(os.urandom(32).hex() + "\n")
    except OSError as error:
        raise StartupError(f"Cannot write the operator's key {path}: {error.strerror}.") from None
    return read_operator_key(path)


def read_operator_key(path: Path) -> str:
    key = _first_line(path, "operator's key")
    check_private(path, "operator's key")
    return key


def kept_in_data_folder(name: str, make: Callable[[], bytes]) -> bytes:
    """For a server whose store is in memory. If this cannot be kept either, it lasts one run."""
    path = data_folder() / name.lower().replace(" ", "_")
    try:
        if not path.exists():
            with suppress(FileExistsError), whole_file(path) as draft:
                draft.write_bytes(make())
        return path.read_bytes().strip() or make()  # an empty passphrase would let anyone in
    except OSError:
        return make()


def check_private(path: Path, what: str) -> None:
    if sys.platform != "win32" and path.stat().st_mode & _OPEN_TO_OTHERS:
        raise StartupError(f"Others can read or change the {what} {path}: run chmod 600 on it.")


def _first_line(path: Path, what: str) -> str:
    try:
        line = read_secret(path)
    except OSError as error:
        raise StartupError(f"Cannot read the {what} from {path}: {error.strerror}.") from None
    except OptionError as error:
        raise StartupError(f"Cannot read the {what} from {path}. {error}") from None
    if not line:
        raise StartupError(f"The {what} file {path} is empty.")
    return line
