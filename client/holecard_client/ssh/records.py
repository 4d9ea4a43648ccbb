"""A folder for each key, which holds what a console would keep on its player's own machine."""

import asyncio
import contextlib
import os
import re
import shutil
import time
from collections import Counter
from pathlib import Path

from holecard_client.coach.record import Record
from holecard_client.console.local_files import KnownServer, LocalFiles
from holecard_client.ssh.channel import report
from holecard_common.ssh import DoorLimits, Fault

_FOLDER_NAME = re.compile("[0-9a-f]{64}")
_BLOCK_BYTES = 4096  # the least that a file or a folder takes
_SPARE_BYTES = 65536  # of a key's disk, for SQLite's journal and the console's settings


class VisitorFiles(LocalFiles):
    """A console plays on when its folder cannot be written, so a guest is given such a folder."""

    def __init__(self, folder: Path | None, most_bytes: int) -> None:
        super().__init__(folder or Path(os.devnull))
        self._is_kept = folder is not None
        self._most_bytes = most_bytes

    def record(self) -> Record:
        folder = self.folder if self._is_kept else None
        return Record(folder, self._warn, self._most_bytes - _SPARE_BYTES)

    def remember_server(self, server: KnownServer) -> None:
        """There is only one."""

    def open_hands(self) -> None:
        """A visitor could never fetch a hand history."""

    def _warn(self, warning: str) -> None:
        if self._is_kept:
            report(Fault(warning))  # it names a path, so it is for the operator alone


class Records:
    """A folder in use counts as full, so the total holds however each of them grows."""

    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._sizes: dict[str, int] = {}
        self._total = 0
        self._in_use: Counter[str] = Counter()

    def open(self, key: bytes, limits: DoorLimits) -> Path | None:
        """The key's folder, or None if there is no room. It is made when it is first written to."""
        name = key.hex()
        if self._root is None:
            return None
        others = self._total - self._sizes.get(name, 0)
        if others + limits.ssh_record_bytes > limits.ssh_records_bytes:
            return None
        self._count(name, limits.ssh_record_bytes)
        self._in_use[name] += 1
        return self._root / name

    def close(self, folder: Path) -> None:
        self._in_use[folder.name] -= 1
        if not self._in_use[folder.name]:
            del self._in_use[folder.name]
            self._count(folder.name, 0)
            with contextlib.suppress(OSError):
                os.utime(folder)
                self._count(folder.name, _size(folder))

    async def sweep(self, unused_s: float) -> None:
        """Measure every folder, and delete those whose key has been away for `unused_s`."""
        if self._root is None or not os.path.isdir(self._root):
            return
        for name in await asyncio.to_thread(os.listdir, self._root):
            await asyncio.sleep(0)
            folder = self._root / name
            if name in self._in_use or not _FOLDER_NAME.fullmatch(name):
                continue
            with contextlib.suppress(OSError):
                if folder.stat().st_mtime < time.time() - unused_s:
                    shutil.rmtree(folder)
                    self._count(name, 0)
                else:
                    self._count(name, _size(folder))

    def _count(self, name: str, size: int) -> None:
        self._total += size - self._sizes.pop(name, 0)
        if size:
            self._sizes[name] = size


def _size(folder: Path) -> int:
    return _BLOCK_BYTES + sum(max(file.stat().st_size, _BLOCK_BYTES) for file in folder.iterdir())
