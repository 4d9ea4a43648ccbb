"""Spreads work over processes."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from multiprocessing.connection import wait
from typing import Any, TypeVar

T = TypeVar("T")


class WorkerDied(Exception):
    pass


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


def in_processes(
    work: Callable[[range], Iterator[T]], jobs: range, processes: int
) -> Generator[T, None, None]:
    """All that `work` yields for the jobs, in no fixed order. Each process has its share of them.

    Closing the generator stops the processes. Raises `WorkerDied` or `OSError`.
    """
    processes = min(processes, len(jobs))
    if processes <= 1:
        yield from work(jobs)
        return
    context = multiprocessing.get_context("spawn")
    with contextlib.ExitStack() as cleanup:
        busy = []
        for number in range(processes):
            ours, theirs = context.Pipe(duplex=False)
            cleanup.enter_context(ours)
            worker = context.Process(
                target=_work, args=(theirs.send, work, jobs[number::processes])
            )
            # Only the main thread may set what a signal does.
            is_main = threading.current_thread() is threading.main_thread()
            with theirs, ignoring([signal.SIGINT] * is_main):
                worker.start()
                cleanup.callback(worker.join)
                cleanup.callback(worker.kill)
            busy.append(ours)
        while busy:
            ready = wait(busy)
            for pipe in [pipe for pipe in busy if pipe in ready]:
                try:
                    result = pipe.recv()
                except EOFError:
                    raise WorkerDied("One of its processes has died.") from None
                if result is None:
                    busy.remove(pipe)
                else:
                    yield result


def _work(send: Callable[[Any], None], work: Callable[[range], Iterator[Any]], jobs: range) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows it is not inherited
    with contextlib.suppress(BrokenPipeError):  # the parent was killed
        for result in work(jobs):
            send(result)
        send(None)
