"""The thread that all of a store's calls run on, one at a time and in order.

An executor would do, but its locks and its second future cost more, at every commit.
"""

import asyncio
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

_T = TypeVar("_T")


class StoreThread:
    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], Any], asyncio.Future[Any]] | None]
        self._calls = SimpleQueue()
        self._thread: threading.Thread | None = None

    def run(self, work: Callable[[], _T]) -> asyncio.Future[_T]:
        if self._thread is None:
            self._thread = threading.Thread(target=self._serve, name="sqlite", daemon=True)
            self._thread.start()
        done: asyncio.Future[_T] = asyncio.get_running_loop().create_future()
        self._calls.put((work, done))
        return done

    def stop(self) -> None:
        self._calls.put(None)

    def _serve(self) -> None:
        for work, done in iter(self._calls.get, None):
            try:
                done.get_loop().call_soon_threadsafe(_settle, done, work(), None)
            except Exception as error:
                done.get_loop().call_soon_threadsafe(_settle, done, None, error)


def _settle(done: asyncio.Future[Any], result: object, error: Exception | None) -> None:
    if done.cancelled():
        return
    if error:
        done.set_exception(error)
    else:
        done.set_result(result)
