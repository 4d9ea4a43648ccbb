"""The lobby never waits. A call on the store is a task, and the lobby goes on from its answer."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from msgspec import Struct

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Left, Reply
from holecard_server.actor.context import Context
from holecard_server.actor.messages import Asking
from holecard_server.net.connection import Sent
from holecard_server.storage.checksum import Unreadable
from holecard_server.storage.interface import StoreError
from holecard_server.telemetry.logs import log, log_fault

_AT_ONCE = 16  # so that a crowd signing in does not keep commits waiting behind it

_T = TypeVar("_T")


class Done(Struct):
    """A task has ended. The lobby calls `then`, and turns `asking` down if that raises."""

    then: Callable[[], None]
    asking: Asking | None = None


class StoreTasks:
    """`work` runs as a task, so it must leave the lobby's state alone. `then` runs in the lobby."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._slots = asyncio.Semaphore(_AT_ONCE)

    def start(
        self,
        asking: Asking,
        work: Callable[[], Awaitable[_T]],
        then: Callable[[_T], None],
        always: Callable[[], None] = lambda: None,
    ) -> None:
        """For a request, which is refused if the store fails. `always` runs either way."""

        async def run() -> None:
            try:
                async with self._slots:
                    if asking.connection.closed:
                        raise unavailable()
                    next_step = partial(then, await work())
            except Exception as error:
                next_step = partial(turn_down, asking, error)
            self._context.lobby.post(Done(always))
            self._context.lobby.post(Done(next_step, asking))

        self._context.journal.pacing.stay_awake()
        self._context.supervisor.start(run())

    def insist(self, work: Callable[[], Awaitable[_T]], then: Callable[[_T], None]) -> None:
        """With no request that could be refused: try until the store is back."""

        async def run() -> None:
            answer = await self._context.journal.until_done(work)
            self._context.lobby.post(Done(partial(then, answer)))

        self._context.supervisor.start(run())


def desk(context: Context, serve: Callable[[Sent], Awaitable[Reply]]) -> Callable[[Sent], None]:
    """For requests that need nothing of the lobby: each is served by a task of its own."""

    async def run(sent: Sent) -> None:
        try:
            sent.connection.answered(await serve(sent))
        except Exception as error:
            turn_down(sent, error)

    def take(sent: Sent) -> None:
        context.supervisor.start(run(sent))

    return take


def unavailable() -> Refusal:
    return Refusal("unavailable", "The server cannot save just now. Try again in a moment.")


def turn_down(asking: Asking, error: Exception) -> None:
    """Whatever went wrong, a connection that waits gets an answer."""
    connection = asking.connection
    if isinstance(error, StoreError):
        log.error("store_failed", reason=str(error))
        error = unavailable()
    elif isinstance(error, Unreadable):
        part = str(error) or "what you asked for"
        log.error("store_damaged", part=part)
        error = Refusal("server_fault", f"The server's store is damaged, in {part}.")
    elif not isinstance(error, Refusal):
        log_fault("lobby_fault", error)
        error = Refusal("server_fault", "The server failed to do that.")
    if not connection.waiting:
        return
    if asking.request is None:  # it would meet the same error each time that it came back
        connection.answered(Left("expired", "Your table cannot be reached."))
    elif error.code == "banned":
        connection.hang_up(error)
    else:
        connection.refuse(error, asking.request_id)
        connection.answered()
