"""What the load test asks of the machine: files, cores, a fast loop, and what a process uses."""

import asyncio
import contextlib
import math
import os
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

import psutil

from holecard_loadtest.plan import CannotRun

_T = TypeVar("_T")
SPARE_FILES = 200
_LINKS_PER_SOURCE = 4000
_MACOS_FILES = 10240  # what it grants when the hard limit reads as unlimited


def run_loop(main: Coroutine[Any, Any, _T]) -> _T:
    if sys.platform == "win32":
        return asyncio.run(main)
    import uvloop

    return uvloop.run(main)


def raise_file_limit(connections: int, remedy: str) -> None:
    """For this process, and so for those that it starts."""
    if sys.platform != "win32":
        import resource

        needed = connections + SPARE_FILES
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in (hard, max(needed, soft, _MACOS_FILES), max(needed, soft)):
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                break
        soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < needed:
            raise CannotRun(
                f"This run needs {needed:,} open files in one process, and the limit is {soft:,}. "
                f"Raise it with `ulimit -n {needed}` as root or in /etc/security/limits.conf, "
                f"or {remedy}."
            )


def loopback_sources(connections: int) -> tuple[str, ...]:
    """Linux takes milliseconds to find a port once one address has used some 14,000."""
    count = min(math.ceil(connections / _LINKS_PER_SOURCE), 250)
    if sys.platform != "linux" or count < 2:
        return ()
    return tuple(f"127.0.0.{n + 2}" for n in range(count))


def split_cores(servers: int) -> tuple[set[int], set[int]]:
    """A core for each server, and the rest for the bots."""
    if sys.platform != "linux":
        raise CannotRun("--pin works on Linux only.")
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) <= servers:
        raise CannotRun(f"--pin needs {servers + 1} cores, and this machine has {len(cores)}.")
    return set(cores[:servers]), set(cores[servers:])


def pin(pid: int, cores: set[int]) -> None:
    if sys.platform == "linux":
        for thread in psutil.Process(pid).threads():
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(thread.id, cores)


class Gauge:
    """Reads one process. Once it has gone, its CPU time stays at the last reading."""

    def __init__(self, pid: int) -> None:
        self._process = psutil.Process(pid)
        self._cpu_s = 0.0

    def cpu_s(self) -> float:
        """User and system time, of all its threads."""
        with contextlib.suppress(psutil.Error):
            times = self._process.cpu_times()
            self._cpu_s = max(self._cpu_s, times.user + times.system)
        return self._cpu_s

    def rss_mb(self) -> float:
        with contextlib.suppress(psutil.Error):
            return self._process.memory_info().rss / 2**20
        return 0

    def descriptors(self) -> int:
        with contextlib.suppress(psutil.Error):
            if sys.platform == "win32":
                return self._process.num_handles()
            return self._process.num_fds()
        return 0
