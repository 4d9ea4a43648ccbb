"""From an accepted socket to a connection, or to a refusal.

A socket counts against the limits from here on, before any PROXY header or TLS handshake, and
`hello_s` covers those too. One that is refused holds no file, or else a place in a small pool.
"""

import asyncio
import socket
import ssl
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import Any, cast

from holecard_protocol.errors import Refusal
from holecard_protocol.wire import encode
from holecard_server.net import operator_socket
from holecard_server.net.admission import server_full
from holecard_server.net.connection import LINGER_S, Connection
from holecard_server.net.connections import Connections
from holecard_server.net.contracts import Supervisor
from holecard_server.net.operator_socket import OperatorConnection
from holecard_server.net.pool import Pool
from holecard_server.telemetry.logs import warn_rarely
from holecard_server.telemetry.meters import Meters

REFUSALS_AT_ONCE = 16  # of those that need a header or a handshake before they can be told why
OPERATORS_AT_ONCE = 8  # besides those whose commands are running


class Entrance:
    """One for each kind of link. Each method owns the socket that it is given."""

    def __init__(
        self,
        connections: Connections,
        supervisor: Supervisor,
        meters: Meters,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self._connections = connections
        self._admission = connections.admission
        self._supervisor = supervisor
        self._meters = meters
        self._tls = tls
        self._refusals = Pool(REFUSALS_AT_ONCE, supervisor)
        self._operators = Pool(OPERATORS_AT_ONCE, supervisor)

    # Players

    def accept(self, link: socket.socket, host: str, *, may_trust: bool = False) -> None:
        """Take any connected stream socket as a player's, from the IP address `host`."""
        connection = self._connections.new(Connection)
        try:
            self._admission.check_room(len(self._connections))
            connection.comes_from(host, may_trust=may_trust)
        except Refusal as refusal:
            self._turn_away(link, host, refusal)
        else:
            self._open(connection, link, self._connect(connection, link))

    def accept_proxied(self, link: socket.socket, proxy: str) -> None:
        """Take a socket that must begin with a PROXY header."""
        if not self._admission.is_proxy(proxy):
            self._note_bad_proxy("proxy_from", proxy, "it is not in proxy_from")
            link.close()
            return
        try:
            self._admission.check_room(len(self._connections))
        except Refusal as refusal:
            self._meters.refused(refusal)
            self._refusals.start(link, proxy, self._explain(link, refusal, proxy))
        else:
            connection = self._connections.new(Connection)
            self._open(connection, link, self._connect_proxied(connection, link, proxy))

    def refuse_for_files(self, link: socket.socket, _: str) -> None:
        """The process has no file to spare, so there is no time for a handshake."""
        self._meters.refused(server_full())
        with link:
            if not self._tls:
                _tell(link, server_full())

    def _open(
        self, connection: Connection, link: socket.socket, work: Coroutine[Any, Any, bool]
    ) -> None:
        """`work` says whether the socket has found a new owner."""
        task = self._supervisor.start(work)
        connection.opens_by(task)
        task.add_done_callback(partial(_close_unless_owned, connection, link))

    async def _connect(self, protocol: asyncio.Protocol, link: socket.socket) -> bool:
        try:
            if link.family in (socket.AF_INET, socket.AF_INET6):
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            await asyncio.get_running_loop().connect_accepted_socket(
                lambda: protocol, link, ssl=self._tls
            )
        except OSError:  # it has gone, or does not speak TLS
            return False
        return True

    async def _connect_proxied(
        self, connection: Connection, link: socket.socket, proxy: str
    ) -> bool:
        try:
            host = await self._read_header(link, proxy)
            # With no address in the header it is the proxy's own, and may be anyone.
            connection.comes_from(host or proxy, may_trust=bool(host))
        except OSError:
            return False
        except Refusal as refusal:
            connection.connection_lost(None)
            self._meters.refused(refusal)
            self._refusals.start(link, host or proxy, self._explain(link, refusal))
            return True
        return await self._connect(connection, link)

    async def _read_header(self, link: socket.socket, proxy: str) -> str | None:
        """Raises `OSError`."""
        from holecard_server.net.proxy import BadHeader, read_header  # a heavy import

        try:
            return await read_header(link)
        except BadHeader:
            self._note_bad_proxy("proxy_header", proxy, "it sent no valid PROXY header")
            raise

    def _note_bad_proxy(self, cause: str, proxy: str, reason: str) -> None:
        self._meters.refusals[cause] += 1
        warn_rarely("proxy_refused", reason, address=proxy)

    # Refusals

    def _turn_away(self, link: socket.socket, host: str, refusal: Refusal) -> None:
        self._meters.refused(refusal)
        if self._tls:
            self._refusals.start(link, host, self._explain(link, refusal))
        else:
            with link:
                _tell(link, refusal)

    async def _explain(self, link: socket.socket, refusal: Refusal, proxy: str = "") -> None:
        last_words = _LastWords(refusal)
        try:
            with suppress(OSError):
                async with asyncio.timeout(LINGER_S):
                    if proxy:
                        await self._read_header(link, proxy)
                    if await self._connect(last_words, link):
                        await last_words.lost.wait()
        finally:
            last_words.abort()

    # The operator

    def accept_operator(self, link: socket.socket, _: str) -> None:
        """Take a socket from `operator_socket`, however full the server is."""
        connection = self._connections.new(OperatorConnection)
        work = self._serve_operator(connection, link)
        user = operator_socket.user_of(link)
        self._operators.start(link, user, work, is_busy=lambda: connection.waiting)

    async def _serve_operator(self, connection: OperatorConnection, link: socket.socket) -> None:
        connection.opens_by(cast(asyncio.Task[None], asyncio.current_task()))
        try:
            if await self._connect(connection, link):
                await connection.lost.wait()
        finally:
            connection.abort()
            connection.connection_lost(None)


class _LastWords(asyncio.Protocol):
    """Says why, and lets the peer close first: a reset can make a proxy drop the reason."""

    def __init__(self, refusal: Refusal) -> None:
        self.lost = asyncio.Event()
        self._refusal = refusal
        self._transport: asyncio.Transport | None = None

    def connection_made(self, transport: Any) -> None:
        self._transport = transport
        transport.write(encode(self._refusal.reply(closing=True)))
        with suppress(OSError):
            if transport.can_write_eof():
                transport.write_eof()
            else:
                transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport = None
        self.lost.set()

    def abort(self) -> None:
        if self._transport:
            self._transport.abort()


def _tell(link: socket.socket, refusal: Refusal) -> None:
    with suppress(OSError):
        link.send(encode(refusal.reply(closing=True)))


def _close_unless_owned(
    connection: Connection, link: socket.socket, task: asyncio.Task[bool]
) -> None:
    if task.cancelled() or task.exception() or not task.result():
        connection.connection_lost(None)
        link.close()
