"""The operator's way in on the server's own machine: a Unix socket beside each listening address.

No proxy leads to it and no limit on players applies to it. Its name is worked out from the address
and the operator's key, so `admin` finds it with no setting and no shared folder. It grants nothing:
it asks for the key as the port does. Windows has no such sockets.
"""

import asyncio
import hmac
import ipaddress
import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Reply
from holecard_server.errors import StartupError
from holecard_server.net.connection import Connection
from holecard_server.net.listener import Listener

_WILDCARDS = {socket.AF_INET: "0.0.0.0", socket.AF_INET6: "::"}


class OperatorConnection(Connection):
    """It takes one `admin` request, and ends. It shares no address's count of wrong keys."""

    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self.host = "127.0.0.1"  # for the log
        self.lost = asyncio.Event()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.lost.set()

    def answered(self, reply: Reply | None = None) -> None:
        if reply:
            self.send(reply)
        self.hang_up()

    def _route(self, request: r.Request) -> None:
        if not isinstance(request, r.Admin):
            raise Refusal("bad_key", "This socket is for the operator alone.")
        super()._route(request)


class OperatorListener(Listener):
    def close(self) -> None:
        super().close()
        for name in self.addresses:
            _remove(name)


def bind(key: str, beside: Listener) -> Listener:
    """Raises `StartupError`."""
    sockets: list[socket.socket] = []
    if sys.platform != "win32":
        for host, port, *_ in beside.addresses:
            name = _name(key, host, port)
            sockets.append(socket.socket(socket.AF_UNIX))
            try:
                _remove(name)  # we hold the port, so a server that was killed left it
                sockets[-1].bind(name)
            except OSError as error:
                Listener(sockets).close()
                raise StartupError(f"Cannot open the socket for admin: {error.strerror}.") from None
    return OperatorListener(sockets)


def connect(key: str, host: str, port: int, wait_s: float) -> socket.socket | None:
    """None unless a server on this machine has that key and address. Raises `OSError`."""
    if sys.platform != "win32":
        for bound in _bound_as(host, port):
            link = socket.socket(socket.AF_UNIX)
            link.settimeout(wait_s)
            if link.connect_ex(_name(key, bound, port)) == 0:
                return link
            link.close()
    return None


def user_of(link: socket.socket) -> str:
    """Who has connected. Elsewhere than Linux the socket is a file, which keeps other users out."""
    if sys.platform != "linux":
        return ""
    credentials = link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return str(struct.unpack("3I", credentials)[1])


def _bound_as(host: str, port: int) -> Iterator[str]:
    """What a server here would have bound, for a connection to `host` to reach it."""
    for family, _, _, _, address in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM):
        with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as route:
            route.connect(address)  # sends nothing, and picks the address that we would send from
            ours = route.getsockname()[0]
            if ours == address[0] or ipaddress.ip_address(ours).is_loopback:
                yield str(address[0])
                yield _WILDCARDS[family]


def _name(key: str, host: str, port: int) -> str:
    digest = hmac.digest(key.encode(), f"{host} {port}".encode(), "sha256")
    # Linux has names that are no files, which reach as far as loopback does, PrivateTmp or not.
    folder = "\0" if sys.platform == "linux" else "/tmp/"
    return f"{folder}holecard-admin-{digest.hex()[:32]}"


def _remove(name: str) -> None:
    if sys.platform != "linux":
        with suppress(FileNotFoundError):
            os.unlink(name)
