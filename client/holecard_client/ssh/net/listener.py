"""Accepts TCP connections, counts them, and meters what each one sends before asyncssh sees it."""

import asyncio
import socket
import time
from typing import cast

import asyncssh
from asyncssh.packet import Byte, String, UInt32

from holecard_client.ssh.budget import Budget
from holecard_client.ssh.channel import report
from holecard_client.ssh.context import Context
from holecard_client.ssh.net.admission import Admission
from holecard_client.ssh.net.connection import Connection
from holecard_common.ssh import LimitMet
from holecard_protocol.errors import Refusal

_READ_BYTES = 8192  # small, so that one read never keeps the other visitors waiting
_MOST_CPU = 0.05  # the share of a core that one visitor's input may take
_CPU_BURST_S = 0.2
_LINGER_S = 10.0  # closing on unread input resets the link, which can lose the reason
_MOST_LINGERING = 64
_MSG_DISCONNECT = 1


class Listener:
    def __init__(self, context: Context, host_key: asyncssh.SSHKey) -> None:
        self.context = context
        self.host_key = host_key
        self.admission = Admission()
        self.connections: set[Connection] = set()
        self.lingering: set[asyncio.Transport] = set()
        self.buffer = memoryview(bytearray(_READ_BYTES))  # shared, and emptied after each read
        self._servers: list[asyncio.Server] = []

    async def start(self) -> None:
        loop = asyncio.get_running_loop()
        for descriptor in self.context.setup.listeners:
            listening = socket.socket(fileno=descriptor)
            self._servers.append(await loop.create_server(lambda: _Socket(self), sock=listening))

    async def stop(self) -> None:
        """Put every visitor's terminal back, and tell them why. Returns when all have gone."""
        for server in self._servers:
            server.close()
        for connection in list(self.connections):
            connection.refuse(Refusal("unavailable", "The server has stopped."))
        while self.connections:
            await asyncio.sleep(0.02)


class _Socket(asyncio.BufferedProtocol):
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._connection: Connection | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        listener = self._listener
        limits = listener.context.limits
        self._transport = cast(asyncio.Transport, transport)
        self._address = (transport.get_extra_info("peername") or ("0.0.0.0",))[0]
        try:
            listener.admission.admit(self._address, limits)
        except Refusal as refusal:
            self._turn_away(refusal)
            return
        self._bytes = Budget(limits.ssh_bytes_per_s, limits.ssh_bytes_per_s)
        self._cpu_s = Budget(_CPU_BURST_S, _MOST_CPU)
        self._transport.set_write_buffer_limits(high=limits.backlog_bytes)
        self._connection = Connection(listener.context, listener.host_key, self._address)
        listener.connections.add(self._connection)
        self._connection.ssh.connection_made(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._listener.lingering.discard(self._transport)
        if self._connection:
            self._listener.admission.release(self._address)
            self._listener.connections.discard(self._connection)
            self._connection.ssh.connection_lost(exc)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._listener.buffer

    def buffer_updated(self, nbytes: int) -> None:
        if not self._connection:
            self._transport.pause_reading()
            return
        began_s = time.thread_time()
        self._connection.ssh.data_received(bytes(self._listener.buffer[:nbytes]))
        self._connection.check_backlog()  # of the replies to what was read
        wait_s = max(
            self._bytes.charge(nbytes),
            self._cpu_s.charge(time.thread_time() - began_s),
        )
        if wait_s:
            self._transport.pause_reading()
            asyncio.get_running_loop().call_later(wait_s, self._transport.resume_reading)

    def eof_received(self) -> None:
        self._transport.abort()  # closing would wait for output that may never be read

    def pause_writing(self) -> None:
        if self._connection:
            self._connection.check_backlog(self._transport.get_write_buffer_size())

    def _turn_away(self, refusal: Refusal) -> None:
        report(LimitMet(refusal.limit or ""))
        self._transport.write(b"SSH-2.0-Holecard\r\n" + _disconnect_packet(refusal.message))
        if len(self._listener.lingering) < _MOST_LINGERING:
            self._listener.lingering.add(self._transport)
            asyncio.get_running_loop().call_later(_LINGER_S, self._transport.abort)
        else:
            self._transport.close()


def _disconnect_packet(reason: str) -> bytes:
    """RFC 4253, sections 6 and 11.1. A client prints it even before the key exchange."""
    payload = Byte(_MSG_DISCONNECT) + UInt32(asyncssh.DISC_TOO_MANY_CONNECTIONS)
    payload += String(reason) + String("")
    padding = 8 + -(len(payload) + 5) % 8
    return String(Byte(padding) + payload + bytes(padding))
