"""What both commands need in order to spread their work over processes."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterable, Iterator


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextlib.contextmanager
def ignoring(signals: Iterable[signal.Signals]) -> Iterator[None]:
    """A process started here ignores them from its first moment, and prints no traceback."""
    with contextlib.ExitStack() as stack:
        for number in signals:
            stack.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield
