"""A port that connections come in by, with or without TLS."""

import asyncio
import ipaddress
import ssl

from holecard_server.errors import cannot_listen
from holecard_server.net.connections import Connections


class Listener:
    """It is bound first and serves later, so that a server can fail before it touches its store."""

    def __init__(self, server: asyncio.Server, host: str) -> None:
        self._server = server
        self._host = host
        addresses = [sock.getsockname() for sock in server.sockets]
        self.port: int = addresses[0][1]
        self.loopback_only = all(ipaddress.ip_address(each[0]).is_loopback for each in addresses)

    async def serve(self) -> None:
        try:
            await self._server.start_serving()
        except OSError as error:  # another server bound the port in the same moment
            raise cannot_listen(self._host, self.port, error) from None

    def close(self) -> None:
        self._server.close()


async def bind(
    connections: Connections, host: str, port: int, tls: ssl.SSLContext | None = None
) -> Listener:
    """Raises `StartupError`."""
    try:
        server = await asyncio.get_running_loop().create_server(
            connections.accept,
            host,
            port,
            backlog=4096,
            ssl=tls,
            ssl_handshake_timeout=connections.admission.limits.hello_s if tls else None,
            start_serving=False,
        )
    except (OSError, UnicodeError) as error:
        raise cannot_listen(host, port, error) from None
    return Listener(server, host)
