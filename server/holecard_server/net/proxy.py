"""The PROXY protocol's header, by which a proxy says whose connection it is passing on."""

import asyncio
import struct
from socket import socket

from proxyprotocol.detect import ProxyProtocolDetect
from proxyprotocol.reader import ProxyProtocolReader
from proxyprotocol.result import is_ipv4, is_ipv6

from holecard_server.net.bans import parse_host

_LINE_BYTES = 107  # the longest header of version 1. Version 2 states its length, in 16 bits.


class BadHeader(ConnectionError):
    pass


async def read_header(link: socket) -> str | None:
    """The client's IP address, if the header has one. Raises `OSError`, such as `BadHeader`."""
    try:
        header = await ProxyProtocolReader(ProxyProtocolDetect()).read(_Unbuffered(link))
    except (ValueError, struct.error):
        raise BadHeader from None
    if is_ipv4(header) or is_ipv6(header):
        # A proxy that takes both families on one socket writes 192.0.2.7 as ::ffff:c000:207.
        return str(parse_host(str(header.source[0])))
    return None


class _Unbuffered:
    """Reads no byte past the header, since what follows it may be for TLS to read."""

    def __init__(self, link: socket) -> None:
        self._link = link

    async def readexactly(self, n: int) -> bytes:
        data = bytearray()
        while len(data) < n:
            more = await asyncio.get_running_loop().sock_recv(self._link, n - len(data))
            if not more:
                raise ConnectionResetError  # as a health check that only connects does
            data += more
        return bytes(data)

    async def readline(self) -> bytes:
        line = b""
        while not line.endswith(b"\n"):
            if len(line) >= _LINE_BYTES:
                raise ValueError
            line += await self.readexactly(1)
        return line
