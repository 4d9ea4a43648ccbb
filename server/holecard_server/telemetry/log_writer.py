"""Writes the log from a thread of its own, so that a reader who stalls cannot stall the game."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable

WAITING_LINES = 1000  # past these, a line is lost and counted
_WRITE_BYTES = 4096  # a pipe takes this much whole, so no line is cut or mixed with another's
_RETRY_S = 0.05


class LogWriter:
    """A logger for structlog. `tell_lost` words the line that says how many were lost."""

    def __init__(self, descriptor: int, tell_lost: Callable[[int], str]) -> None:
        self.lost = 0
        self._told = 0
        self._descriptor = descriptor
        self._tell_lost = tell_lost
        self._lines: deque[bytes] = deque()
        self._changed = threading.Condition()
        self._idle = True
        threading.Thread(target=self._run, name="log", daemon=True).start()

    def info(self, line: str) -> None:
        with self._changed:
            if len(self._lines) >= WAITING_LINES:
                self.lost += 1
                return
            self._lines.append(_encode(line))
            self._idle = False
            self._changed.notify_all()

    warning = error = info

    def flush(self, wait_s: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._idle, wait_s)

    def _run(self) -> None:
        while True:
            lines = self._take()
            if not self._write(b"".join(lines)):
                with self._changed:
                    self.lost += len(lines)
            elif (untold := self.lost - self._told) and len(self._lines) < WAITING_LINES // 2:
                self._told += untold if self._write(_encode(self._tell_lost(untold))) else 0

    def _take(self) -> list[bytes]:
        with self._changed:
            while not self._lines:
                self._idle = True
                self._changed.notify_all()
                self._changed.wait()
            lines = [self._lines.popleft()]
            room = _WRITE_BYTES - len(lines[0])
            while self._lines and (room := room - len(self._lines[0])) >= 0:
                lines.append(self._lines.popleft())
            return lines

    def _write(self, data: bytes) -> bool:
        while data:
            try:
                data = data[os.write(self._descriptor, data) :]
            except BlockingIOError:  # whoever shares the pipe has made it non-blocking
                time.sleep(_RETRY_S)
            except OSError:  # a full disk, or a closed pipe
                return False
        return True


def _encode(line: str) -> bytes:
    return f"{line}\n".encode(errors="backslashreplace")
