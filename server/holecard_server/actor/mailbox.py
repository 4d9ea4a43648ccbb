"""An actor's mailbox, which is all that others know of it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, Self, TypeVar

from holecard_server.net.contracts import Recipient as Recipient

_M = TypeVar("_M")
_A = TypeVar("_A")


class Mailbox(Generic[_M]):
    """It never drops a message. Senders keep the bound, by not reading while it is full."""

    __slots__ = ("_loop", "_messages", "_paused_senders", "_waiter", "capacity")

    def __init__(self, capacity: float = float("inf")) -> None:
        self.capacity = capacity
        self._loop = asyncio.get_running_loop()
        self._messages: list[_M] = []
        self._paused_senders: list[Callable[[], None]] = []
        self._waiter: asyncio.Future[None] | None = None

    def post(self, message: _M) -> bool:
        """True if the mailbox is now full, and the sender should wait for `when_drained`."""
        self._messages.append(message)
        if (waiter := self._waiter) is not None:
            self._waiter = None
            if not waiter.cancelled():
                waiter.set_result(None)
        return len(self._messages) >= self.capacity

    def when_drained(self, resume: Callable[[], None]) -> None:
        self._paused_senders.append(resume)

    def wait(self) -> Awaitable[None]:
        """Until there is a message."""
        waiter = self._loop.create_future()
        if self._messages:
            waiter.set_result(None)
        else:
            self._waiter = waiter
        return waiter

    def take(self) -> list[_M]:
        """All the messages that there are."""
        messages = self._messages
        self._messages = []
        while self._paused_senders:
            self._loop.call_soon(self._paused_senders.pop(0))
        return messages

    def put_back(self, messages: list[_M]) -> None:
        self._messages[:0] = messages


class Question(Generic[_A]):
    """A message that wants an answer. Only tasks ask: an actor never waits for another."""

    def __init__(self) -> None:
        self._answer: asyncio.Future[_A] = asyncio.get_running_loop().create_future()

    async def ask(self, actor: Recipient[Self]) -> _A:
        actor.post(self)
        return await self._answer

    def answer(self, value: _A) -> None:
        if not self._answer.done():  # the asker may have given up
            self._answer.set_result(value)

    def fail(self, error: Exception) -> None:
        if not self._answer.done():
            self._answer.set_exception(error)
