"""An actor's mailbox."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

_L = TypeVar("_L")


class Mailbox(Generic[_L]):
    """It never drops a letter. The bound is kept by senders, who stop reading while it is full."""

    __slots__ = ("_capacity", "_held_back", "_letters", "_loop", "_waiter")

    def __init__(self, capacity: int) -> None:
        self._capacity, self._loop = capacity, asyncio.get_running_loop()
        self._letters: list[_L] = []
        self._held_back: list[Callable[[], None]] = []
        self._waiter: asyncio.Future[None] | None = None

    def post(self, letter: _L) -> bool:
        """True if the mailbox is now full, and the sender should wait for `when_drained`."""
        self._letters.append(letter)
        if (waiter := self._waiter) is not None:
            self._waiter = None
            if not waiter.cancelled():
                waiter.set_result(None)
        return len(self._letters) >= self._capacity

    def when_drained(self, resume: Callable[[], None]) -> None:
        self._held_back.append(resume)

    async def drain(self) -> list[_L]:
        """Wait for a letter, and take all that there are."""
        if not self._letters:
            self._waiter = self._loop.create_future()
            await self._waiter
        return self.take()

    def take(self) -> list[_L]:
        letters, self._letters = self._letters, []
        while self._held_back:
            self._loop.call_soon(self._held_back.pop(0))
        return letters

    def put_back(self, letters: list[_L]) -> None:
        self._letters[:0] = letters
