"""The lobby's waiting is done for it: each call on the store is a task that posts its result."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import nullcontext
from typing import Any

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Reply
from holecard_protocol.requests import RequestId
from holecard_server.mailbox import Mailbox
from holecard_server.net.connection import Connection
from holecard_server.storage.interface import StoreError
from holecard_server.table.messages import LobbyLetter
from holecard_server.telemetry.logs import log, log_fault

_AT_ONCE = 16  # so that a crowd signing in does not keep commits waiting behind it


def unavailable() -> Refusal:
    return Refusal("unavailable", "The server cannot save just now. Try again in a moment.")


def turn_down(connection: Connection, request_id: RequestId | None, error: Exception) -> None:
    """Answer the request that a connection is held for with an error."""
    if isinstance(error, StoreError):
        log.error("store_failed", reason=str(error))
        error = unavailable()
    elif not isinstance(error, Refusal):
        log_fault("lobby_fault", error)
        error = Refusal("server_fault", "The server failed to do that.")
    if error.code == "banned":
        connection.hang_up(error)
    connection.refuse(error, request_id)
    connection.release()


class Errands:
    def __init__(self, mailbox: Mailbox[LobbyLetter]) -> None:
        self._mailbox = mailbox
        self._tasks: dict[asyncio.Task[None], None] = {}
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self.started = 0

    def run(
        self,
        connection: Connection,
        request_id: RequestId | None,
        work: Callable[[], Awaitable[LobbyLetter | Reply]],
        *,
        urgent: bool = False,
    ) -> None:
        """`work` gives a letter for the lobby, or the reply for the held connection."""

        async def errand() -> None:
            try:
                async with nullcontext() if urgent else self._turns:
                    if connection.closed:
                        return
                    result = await work()
            except Exception as error:
                turn_down(connection, request_id, error)
                return
            if isinstance(result, Reply):
                connection.answer(result)
            else:
                self._mailbox.post(result)

        self.started += 1
        self.spawn(errand())

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks[task] = None
        task.add_done_callback(self._tasks.pop)
        return task

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
