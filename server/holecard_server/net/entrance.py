"""From an accepted socket to a connection, or to a refusal.

A socket counts against the limits from here on, before any PROXY header or TLS handshake, and
`hello_s` covers those too. One that is refused holds no file, or else a place in a small pool.

One port takes both TLS and plain TCP, and tells them apart by the client's first byte.
"""

import asyncio
import socket
import ssl
import sys
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import Any, cast

from holecard_common.address import is_loopback
from holecard_protocol.errors import Refusal
from holecard_protocol.wire import encode
from holecard_server.net import operator_socket
from holecard_server.net.admission import server_full
from holecard_server.net.bans import parse_host, parse_network
from holecard_server.net.connection import LINGER_S, Connection
from holecard_server.net.connections import Connections
from holecard_server.net.contracts import Supervisor
from holecard_server.net.operator_socket import OperatorConnection
from holecard_server.net.pool import Pool
from holecard_server.telemetry.logs import warn_rarely
from holecard_server.telemetry.meters import Meters

REFUSALS_AT_ONCE = 16  # of those that need a header or a handshake before they can be told why
OPERATORS_AT_ONCE = 8  # besides those whose commands are running

_TLS_HANDSHAKE = b"\x16"  # no message starts so
_TLS_REQUIRED = Refusal(
    "tls_required",
    "This server takes only encrypted connections from your address. Connect with TLS, as "
    "Holecard 2 does by itself, or ask the operator to allow your network with --plain-from.",
)


class Entrance:
    """With no `tls`, it is for links that never leave the machine. Each method owns its socket."""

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
            self._turn_away(link, host, refusal, self._may_be_plain(host))
        else:
            work = self._let_in(connection, link, host, self._may_be_plain(host))
            self._open(connection, link, work)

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
            self._refusals.start(link, proxy, self._explain(link, refusal, False, proxy))
        else:
            connection = self._connections.new(Connection)
            self._open(connection, link, self._connect_proxied(connection, link, proxy))

    def refuse_for_files(self, link: socket.socket, host: str) -> None:
        """The process has no file to spare, so there is no time for a handshake."""
        self._meters.refused(server_full())
        with link:
            if self._may_be_plain(host):
                _tell(link, server_full())

    def _may_be_plain(self, host: str) -> bool:
        return not self._tls or is_loopback(host) or self._is_in_plain_from(host)

    def _is_in_plain_from(self, host: str) -> bool:
        networks = self._admission.limits.plain_from
        return any(parse_host(host) in parse_network(network) for network in networks)

    def _open(
        self, connection: Connection, link: socket.socket, work: Coroutine[Any, Any, bool]
    ) -> None:
        """`work` says whether the socket has found a new owner."""
        task = self._supervisor.start(work)
        connection.opens_by(task)
        task.add_done_callback(partial(_close_unless_owned, connection, link))

    async def _let_in(
        self, connection: Connection, link: socket.socket, host: str, may_be_plain: bool
    ) -> bool:
        if may_be_plain:
            connection.may_be_told_by(partial(_send, link))
        try:
            tls = await self._tls_for(link)
        except OSError:
            return False
        if tls or may_be_plain:
            return await _connect(connection, link, tls)
        connection.connection_lost(None)
        self._turn_away(link, host, _TLS_REQUIRED, may_be_plain)
        return True

    async def _tls_for(self, link: socket.socket) -> ssl.SSLContext | None:
        """Raises `OSError` if the client goes before it has said anything."""
        return self._tls if self._tls and await first_byte(link) == _TLS_HANDSHAKE else None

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
            self._turn_away(link, host or proxy, refusal, not self._admission.limits.tls_cert)
            return True
        # A proxy may have ended TLS itself, unless the server was given a certificate for that.
        may_be_plain = not self._admission.limits.tls_cert or self._is_in_plain_from(host or proxy)
        return await self._let_in(connection, link, host or proxy, may_be_plain)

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

    def _turn_away(
        self, link: socket.socket, host: str, refusal: Refusal, may_be_plain: bool
    ) -> None:
        self._meters.refused(refusal)
        if self._tls:
            self._refusals.start(link, host, self._explain(link, refusal, may_be_plain))
        else:
            with link:
                _tell(link, refusal)

    async def _explain(
        self, link: socket.socket, refusal: Refusal, may_be_plain: bool, proxy: str = ""
    ) -> None:
        last_words = _LastWords(refusal)
        # If it never speaks, or a newcomer takes its place, the refusal goes in plain TCP.
        tell_anyway = may_be_plain
        try:
            with suppress(OSError):
                async with asyncio.timeout(LINGER_S):
                    if proxy:
                        await self._read_header(link, proxy)
                    tls = await self._tls_for(link)
                    tell_anyway = False
                    if await _connect(last_words, link, tls):
                        await last_words.lost.wait()
        finally:
            last_words.abort()
            if tell_anyway:
                _tell(link, refusal)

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
            if await self._let_in(connection, link, "", may_be_plain=True):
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


async def first_byte(link: socket.socket) -> bytes:
    """Wait for the first byte, and leave it in the socket to be read. Raises `OSError`."""
    while True:
        with suppress(BlockingIOError):
            if byte := link.recv(1, socket.MSG_PEEK):
                return byte
            raise ConnectionResetError  # as a health check that only connects does
        await _readable(link)


async def _readable(link: socket.socket) -> None:
    if sys.platform == "win32":  # its loop cannot wait for a socket without reading it
        await asyncio.sleep(0.01)
    else:
        loop = asyncio.get_running_loop()
        readable = asyncio.Event()
        descriptor = link.fileno()
        loop.add_reader(descriptor, readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(descriptor)


async def _connect(
    protocol: asyncio.Protocol, link: socket.socket, tls: ssl.SSLContext | None
) -> bool:
    try:
        if link.family in (socket.AF_INET, socket.AF_INET6):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        await asyncio.get_running_loop().connect_accepted_socket(lambda: protocol, link, ssl=tls)
    except OSError:  # it has gone, or its handshake failed
        return False
    return True


def _tell(link: socket.socket, refusal: Refusal) -> None:
    _send(link, encode(refusal.reply(closing=True)))


def _send(link: socket.socket, line: bytes) -> None:
    with suppress(OSError):
        link.send(line)


def _close_unless_owned(
    connection: Connection, link: socket.socket, task: asyncio.Task[bool]
) -> None:
    if task.cancelled() or task.exception() or not task.result():
        connection.connection_lost(None)
        link.close()
