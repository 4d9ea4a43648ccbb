"""Accepts TCP connections, counts them, and meters what each one sends before asyncssh sees it.

asyncssh reads as fast as a peer sends, and keeps whatever it cannot write. So it is given one end
of a socket pair, and the bytes are passed on here, where both directions can be limited.
"""

import asyncio
import socket
import struct
from typing import cast

import asyncssh

from holecard_client.ssh.budget import open_budget
from holecard_client.ssh.channel import report
from holecard_client.ssh.context import Context
from holecard_client.ssh.net.admission import Admission
from holecard_client.ssh.net.connection import VERSION, Connection
from holecard_common.rates import RateLimiter
from holecard_common.ssh import LimitMet
from holecard_protocol.errors import Refusal

_READ_BYTES = 1024  # even of the smallest packets, this much takes only a millisecond
_LEAST_BYTES = 256  # what a shorter read counts as: a change of keys is dear, and takes few bytes
_TYPING_BYTES_PER_S = 2048  # a visitor within this never waits for others at their address
_BURST_S = 0.1
_LINGER_S = 10.0  # closing on unread input resets the link, which can lose the reason
_MOST_LINGERING = 64
_MSG_DISCONNECT = 1
_GREETING = f"SSH-2.0-{VERSION}\r\n".encode()


class Listener:
    def __init__(self, context: Context, host_key: asyncssh.SSHKey) -> None:
        self.context = context
        self.host_key = host_key
        self.admission = Admission(context)
        self.typing = RateLimiter(lambda: _TYPING_BYTES_PER_S)  # by connection
        self.bytes = RateLimiter(lambda: context.limits.ssh_bytes_per_s * _BURST_S, _BURST_S)
        self.connections: set[Connection] = set()
        self.lingering: set[asyncio.Transport] = set()
        self.buffer = memoryview(bytearray(_READ_BYTES))  # shared, and emptied after each read
        self._servers: list[asyncio.Server] = []

    async def start(self) -> None:
        loop = asyncio.get_running_loop()
        for descriptor in self.context.setup.listeners:
            listening = socket.socket(fileno=descriptor)
            self._servers.append(await loop.create_server(lambda: _Socket(self), sock=listening))

    async def admits(self) -> bool:
        """Whether a visitor who came now would be greeted."""
        ours, theirs = socket.socketpair()
        with ours:
            ours.setblocking(False)
            connection = Connection(self.context, self.host_key, "")
            serving = asyncio.create_task(connection.serve(theirs))
            heard = await asyncio.get_running_loop().sock_recv(ours, len(_GREETING))
        await serving
        return heard == _GREETING

    async def stop(self) -> None:
        """Put every visitor's terminal back, and tell them why. Returns when all have gone."""
        for server in self._servers:
            server.close()
        for connection in list(self.connections):
            connection.refuse(Refusal("unavailable", "The server has stopped."))
        while self.connections:
            await asyncio.sleep(0.02)


class _Socket(asyncio.BufferedProtocol):
    """The visitor's side."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._loop = asyncio.get_running_loop()
        self._connection: Connection | None = None
        self._inward: asyncio.Transport | None = None
        self._is_lost = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        listener = self._listener
        self._transport = cast(asyncio.Transport, transport)
        self._transport.pause_reading()
        address = (transport.get_extra_info("peername") or ("0.0.0.0",))[0]
        try:
            self._origin = listener.admission.admit(address)
        except Refusal as refusal:
            self._turn_away(refusal)
            return
        self._connection = Connection(listener.context, listener.host_key, address)
        listener.connections.add(self._connection)
        self._transport.set_write_buffer_limits(high=self._connection.limits.backlog_bytes)
        self._task = asyncio.create_task(self._serve(self._connection))

    async def _serve(self, connection: Connection) -> None:
        open_budget()
        try:
            ours, theirs = socket.socketpair()
            self._inward, _ = await self._loop.create_connection(
                lambda: _Outward(self._transport, connection), sock=ours
            )
        except OSError:  # out of files
            self._transport.abort()
            return
        if self._is_lost:
            self._inward.close()
        self._transport.resume_reading()
        await connection.serve(theirs)

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_lost = True
        self._listener.lingering.discard(self._transport)
        if self._inward:
            self._inward.close()
        if self._connection:
            self._listener.admission.release(self._origin)
            self._listener.connections.discard(self._connection)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._listener.buffer

    def buffer_updated(self, nbytes: int) -> None:
        listener = self._listener
        if not self._inward or self._inward.is_closing():
            self._transport.pause_reading()
            return
        self._inward.write(bytes(listener.buffer[:nbytes]))
        cost = max(nbytes, _LEAST_BYTES)
        if not listener.typing.spend(id(self), cost):
            listener.bytes.charge(self._origin, cost)
            if wait_s := listener.bytes.wait_s(self._origin):
                self._transport.pause_reading()
                self._loop.call_later(wait_s, self._transport.resume_reading)

    def eof_received(self) -> None:
        self._transport.abort()  # closing would wait for output that may never be read

    def pause_writing(self) -> None:
        report(LimitMet("backlog_bytes"))
        self._transport.abort()

    def _turn_away(self, refusal: Refusal) -> None:
        report(LimitMet(refusal.limit or ""))
        self._transport.write(_GREETING + _disconnect_packet(refusal.message))
        if len(self._listener.lingering) < _MOST_LINGERING:
            self._listener.lingering.add(self._transport)
            self._loop.call_later(_LINGER_S, self._transport.abort)
        else:
            self._transport.close()


class _Outward(asyncio.Protocol):
    """asyncssh's side."""

    def __init__(self, visitor: asyncio.Transport, connection: Connection) -> None:
        self._visitor = visitor
        self._connection = connection

    def data_received(self, data: bytes) -> None:
        self._connection.passed_on(len(data))
        if not self._visitor.is_closing():
            self._visitor.write(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._visitor.close()
        asyncio.get_running_loop().call_later(_LINGER_S, self._visitor.abort)


def _disconnect_packet(reason: str) -> bytes:
    """RFC 4253, sections 6 and 11.1. A client prints it even before the key exchange."""
    text = reason.encode()
    code = asyncssh.DISC_TOO_MANY_CONNECTIONS
    payload = struct.pack(f"!BII{len(text)}sI", _MSG_DISCONNECT, code, len(text), text, 0)
    padding = 8 + -(len(payload) + 5) % 8
    return struct.pack("!IB", 1 + len(payload) + padding, padding) + payload + bytes(padding)
