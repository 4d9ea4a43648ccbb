"""Connections to PostgreSQL. Any failure, silence included, is a `StoreError`."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeAlias

import asyncpg

from holecard_protocol.text import clean
from holecard_server.storage.interface import StoreError
from holecard_server.storage.postgres.url import HOW_TO_WRITE, Url

Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record]"

_FAILURES = (
    asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError, OSError, EOFError
)  # fmt: skip
_POOLED = (asyncpg.DuplicatePreparedStatementError, asyncpg.InvalidSQLStatementNameError)
_FIRST_CONTACT_S = 10.0
_HEAD_START_S = 0.25  # that each host has over the next, as in RFC 8305


class Pool:
    """Up to `width` connections, each made when first needed.

    asyncpg's pool waits for a connection that has timed out, which is just when we must not.
    """

    def __init__(self, url: Url, name: str, wait_s: float, width: int = 1) -> None:
        self._url = url
        self._name = name
        self._wait_s = wait_s
        self._turns = asyncio.Semaphore(width)
        self._idle: list[Connection] = []
        self._closing: set[asyncio.Task[None]] = set()
        self.connected = 0  # how many times

    async def fetch(self, sql: str, *args: Any, wait_s: float = 0) -> list[asyncpg.Record]:
        """One statement, which commits by itself: a node that freezes holds no lock."""
        async with self.connection(wait_s) as connection:
            return await connection.fetch(sql, *args)

    @asynccontextmanager
    async def connection(self, wait_s: float = 0) -> AsyncIterator[Connection]:
        wait_s = wait_s or self._wait_s
        connection = None
        async with self._turns:
            try:
                async with asyncio.timeout(wait_s):
                    connection = await self._take(wait_s)
                    yield connection
            except BaseException as error:
                self._discard(connection)
                if isinstance(error, _FAILURES):
                    raise StoreError(_reason(error, wait_s)) from None
                raise
            self._idle.append(connection)

    async def reach(self) -> None:
        """The first contact, which is given longer: the database may have to wake up."""
        await self.fetch("SELECT", wait_s=max(_FIRST_CONTACT_S, self._url.connect_s or 0))

    async def close(self) -> None:
        self._discard(None)
        await asyncio.gather(*self._closing)

    async def _take(self, wait_s: float) -> Connection:
        while self._idle:
            if not (connection := self._idle.pop()).is_closed():
                return connection
        self.connected += 1
        return await self._first_to_answer(min(_HEAD_START_S, wait_s / 2 / len(self._url.secrets)))

    async def _first_to_answer(self, head_start_s: float) -> Connection:
        """Try the hosts in order. One that is slow may still win, but does not hold up the next."""
        untried = list(self._url.secrets)
        tries: list[asyncio.Task[Connection]] = []
        chosen = None
        try:
            while untried or not all(each.done() for each in tries):
                if untried:
                    tries.append(asyncio.create_task(self._connect(untried.pop(0))))
                await asyncio.wait(
                    [each for each in tries if not each.done()],
                    timeout=head_start_s if untried else None,
                    return_when=asyncio.FIRST_COMPLETED,
                )
                if chosen := next(filter(_succeeded, tries), None):
                    return chosen.result()
            # A host that refused our password says more than one that could not be reached.
            return min(tries, key=lambda each: isinstance(each.exception(), OSError)).result()
        finally:
            for each in tries:
                if each is not chosen:
                    each.cancel()
                    each.add_done_callback(_hang_up)

    async def _connect(self, secret: str) -> Connection:
        url = self._url
        try:
            async with asyncio.timeout(url.connect_s) as deadline:
                return await asyncpg.connect(
                    secret,
                    statement_cache_size=100 if url.cache_statements else 0,
                    server_settings={"application_name": url.application_name or self._name},
                )
        except TimeoutError:
            if deadline.expired():
                raise ConnectionError(f"no answer came within {url.connect_s:g} s") from None
            raise
        except (ValueError, LookupError, OverflowError) as error:
            if isinstance(error, OSError) or str(error).startswith("root certificate file"):
                raise
            # Not the error's own text, which may quote the URL.
            raise StoreError(f"its URL is not valid: {HOW_TO_WRITE}") from None

    def _discard(self, failed: "Connection | None") -> None:
        """The idle ones go too: whatever broke one has probably broken them."""
        for connection in filter(None, (failed, *self._idle)):
            task = asyncio.create_task(_close(connection))
            self._closing.add(task)
            task.add_done_callback(self._closing.discard)
        self._idle.clear()


def _succeeded(attempt: "asyncio.Task[Connection]") -> bool:
    return attempt.done() and not attempt.cancelled() and not attempt.exception()


def _hang_up(attempt: "asyncio.Task[Connection]") -> None:
    if _succeeded(attempt):
        attempt.result().terminate()


async def _close(connection: Connection) -> None:
    """Politely if it can, which cancels a statement that is still waiting for a lock."""
    try:
        with suppress(*_FAILURES):
            await asyncio.wait_for(connection.close(), 0.5)
    finally:
        connection.terminate()


def _reason(error: Exception, wait_s: float) -> str:
    if isinstance(error, TimeoutError):
        return f"no answer came within {wait_s:g} s"
    if isinstance(error, asyncpg.TargetServerAttributeNotMatched):
        return "no host that answered takes writes, or is what target_session_attrs asks for"
    if isinstance(error, _POOLED):
        return (
            "a connection pooler has mixed up our statements, "
            "so add ?statement_cache_size=0 to the URL"
        )
    if isinstance(error, ConnectionError) and "rejected SSL" in str(error):
        return "it offers no TLS, so turn on its ssl, or add ?sslmode=disable to use plain text"
    if isinstance(error, socket.gaierror):
        return "no machine has that name"
    if type(error).__module__ == "builtins" and (number := getattr(error, "errno", None)):
        file = getattr(error, "filename", None)
        return os.strerror(number).lower() + (f" ({file})" if file else "")
    # The first line only: the details after it may quote a row, and so a card.
    return clean(str(error).partition("\n")[0]).rstrip(".") or type(error).__name__
