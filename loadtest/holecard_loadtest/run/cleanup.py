"""Leaves no process and no folder behind, however the load test ends.

Nothing can run in a process after SIGKILL, so this file also runs as a small process of its own. It
tidies up when the pipe from the load test closes. It uses only the standard library, to start fast.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM]
if sys.platform == "win32":
    _KILL = signal.SIGTERM
else:
    _KILL = signal.SIGKILL
    STOP_SIGNALS.append(signal.SIGHUP)


class Scratch:
    """A temporary folder, and the processes that must go with it."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.gettempdir(), f"holecard-load-{os.urandom(8).hex()}")
        self._cleaner = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, self.folder],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # out of reach of a signal to the load test's group
        )
        self.folder.mkdir(0o700)

    def add(self, pid: int) -> None:
        self._tell(pid)

    def discard(self, pid: int) -> None:
        """Call this once a process has ended, since its number may be used again."""
        self._tell(-pid)

    def close(self) -> None:
        self._cleaner.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)  # in case the cleaner was killed

    def _tell(self, number: int) -> None:
        assert self._cleaner.stdin
        with contextlib.suppress(OSError):
            self._cleaner.stdin.write(b"%d\n" % number)


def _clean_up_after(folder: str) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    pids: set[int] = set()
    for pid in map(int, sys.stdin):
        if pid > 0:
            pids.add(pid)
        else:
            pids.discard(-pid)
    for pid in pids:
        with contextlib.suppress(OSError):
            os.kill(pid, _KILL)
    for _ in range(100):  # a server that is dying may yet make a file, or on Windows hold one
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            break
        time.sleep(0.05)


if __name__ == "__main__":
    _clean_up_after(sys.argv[1])
