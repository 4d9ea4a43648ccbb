"""The key by which visitors know the server."""

import contextlib
import os
import tempfile
from pathlib import Path

import asyncssh

_FILE_BYTES = 65536


class BadHostKey(Exception):
    """Its text is a sentence for the operator."""


def load_host_key(path: Path) -> asyncssh.SSHKey:
    """The key in `path`, which is made if it is missing."""
    try:
        if not path.exists():
            _create(path)
        with path.open("rb") as file:
            mode = os.fstat(file.fileno()).st_mode
            key = asyncssh.import_private_key(file.read(_FILE_BYTES))
    except OSError as error:
        raise BadHostKey(
            f"Cannot use the ssh host key {path}: {error.strerror}. "
            "--ssh-host-key FILE names another."
        ) from None
    except ValueError:
        raise BadHostKey(
            f"The ssh host key {path} is not a private key without a passphrase. "
            "Name a file that does not exist, and a key is made there."
        ) from None
    if mode & 0o027:  # a group may read it, since container platforms mount secrets so
        raise BadHostKey(f"Others can read the ssh host key {path}: run chmod 600 on it.")
    return key


def _create(path: Path) -> None:
    """The file appears whole, and servers that start together all get the same one."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
        draft.write(asyncssh.generate_private_key("ssh-ed25519").export_private_key())
        draft.flush()
        os.fsync(draft.fileno())
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)
