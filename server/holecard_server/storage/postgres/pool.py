"""Connections to PostgreSQL. Any failure, silence included, is a `StoreError`."""

import asyncio
import os
import re
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple, TypeAlias

import asyncpg

from holecard_protocol.text import clean
from holecard_server.errors import StartupError
from holecard_server.storage.interface import StoreError

Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record]"

_FAILURES = (
    asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError, OSError, EOFError
)  # fmt: skip
_POOLED = (asyncpg.DuplicatePreparedStatementError, asyncpg.InvalidSQLStatementNameError)
_UNCACHED = "statement_cache_size=0"
_HOW_TO_WRITE = (
    "write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? # [ ] & in the "
    "password percent-encoded, and only libpq's options after it"
)
_URL = re.compile(
    r"postgres(?:ql)?://(?:[^/?#@\[\]]*@)?"
    r"(?P<place>(?:(?:\[[^\]@]*\]|[^:/?#@,]*)(?::\d{1,5})?(?:,|(?=[/?]|$)))+(?:/[^?#@]*)?)"
    r"(?:\?(?P<query>[^#@]*))?"
)


class Url(NamedTuple):
    secret: str  # for asyncpg alone
    shown: str  # with no user, password or options
    cache_statements: bool

    def __repr__(self) -> str:
        return self.shown


def parse_url(text: str) -> Url:
    """Strict, since a stray character in a password makes the rest of it pass for a host."""
    match = _URL.fullmatch(text)
    if not match:
        raise StartupError(f"The store's URL is not valid: {_HOW_TO_WRITE}.")
    options = (match["query"] or "").split("&")
    others = "&".join(option for option in options if option != _UNCACHED)
    secret = f"{text.partition('?')[0]}?{others}"
    return Url(secret, clean(f"postgresql://{match['place']}"), _UNCACHED not in options)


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
                    connection = await self._take()
                    yield connection
            except BaseException as error:
                self._discard(connection)
                if isinstance(error, _FAILURES):
                    raise StoreError(_reason(error, wait_s)) from None
                raise
            self._idle.append(connection)

    async def close(self) -> None:
        self._discard(None)
        await asyncio.gather(*self._closing)

    async def _take(self) -> Connection:
        while self._idle:
            if not (connection := self._idle.pop()).is_closed():
                return connection
        self.connected += 1
        try:
            return await asyncpg.connect(
                self._url.secret,
                statement_cache_size=100 if self._url.cache_statements else 0,
                server_settings={"application_name": self._name},
            )
        except (ValueError, LookupError, OverflowError) as error:
            if isinstance(error, OSError) or str(error).startswith("root certificate file"):
                raise
            # Not the error's own text, which may quote the URL.
            raise StoreError(f"its URL is not valid: {_HOW_TO_WRITE}") from None

    def _discard(self, failed: "Connection | None") -> None:
        """The idle ones go too: whatever broke one has probably broken them."""
        for connection in filter(None, (failed, *self._idle)):
            task = asyncio.create_task(_close(connection))
            self._closing.add(task)
            task.add_done_callback(self._closing.discard)
        self._idle.clear()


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
    if isinstance(error, _POOLED):
        return f"a connection pooler has mixed up our statements, so add ?{_UNCACHED} to the URL"
    if isinstance(error, socket.gaierror):
        return "no machine has that name"
    if type(error).__module__ == "builtins" and (number := getattr(error, "errno", None)):
        file = getattr(error, "filename", None)
        return os.strerror(number).lower() + (f" ({file})" if file else "")
    # The first line only: the details after it may quote a row, and so a card.
    return clean(str(error).partition("\n")[0]).rstrip(".") or type(error).__name__
