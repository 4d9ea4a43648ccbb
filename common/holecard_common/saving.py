"""The one way in which a file is made: it appears whole or not at all, even if the power fails."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def whole_file(
    path: Path, *, replace: bool = False, private: bool = True, flush: bool = True
) -> Iterator[Path]:
    """Yields an empty draft to fill, which then becomes `path`. Missing folders are made.

    Raises `OSError`. Without `replace`, that is `FileExistsError` if `path` is already there, so
    of several processes that make one file at once, exactly one succeeds.
    Without `flush` it does not wait for the disk, and a loss of power may spoil the file.
    """
    if os.path.exists(path):
        if not replace:
            raise _exists(path)
        if not path.is_file():  # such as /dev/stdout, which must not be replaced
            yield path
            return
    path = Path(os.path.realpath(path))  # a symbolic link stays one
    if not path.parent.exists():
        path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name:.50}.{os.urandom(4).hex()}.new")
    draft.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        yield draft
        if flush:
            _flush(draft, os.O_RDWR)
        if replace:
            draft.replace(path)
        else:
            _add(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    if flush and sys.platform != "win32":
        with suppress(OSError):  # some file systems cannot flush a folder
            _flush(path.parent, os.O_RDONLY)


def _add(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)  # unlike a rename, it never overwrites
    except OSError:
        if os.path.lexists(path):
            raise _exists(path) from None
        draft.rename(path)  # a FAT drive has no links


def _exists(path: Path) -> FileExistsError:
    return FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
