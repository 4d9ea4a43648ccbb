"""Everything that a server listens on, and which entrance each leads to."""

import socket
import ssl
from collections.abc import Callable, Coroutine
from typing import Any

from holecard_server.net import operator_socket
from holecard_server.net.connections import Connections
from holecard_server.net.contracts import Supervisor
from holecard_server.net.entrance import Entrance
from holecard_server.net.listener import Acceptor, Listener, bind
from holecard_server.net.pool import Pool
from holecard_server.telemetry.meters import Meters

SCRAPES_AT_ONCE = 16

Scrape = Callable[[socket.socket], Coroutine[Any, Any, None]]


class Ports:
    """Each method that binds or serves raises `StartupError`."""

    def __init__(
        self,
        connections: Connections,
        supervisor: Supervisor,
        meters: Meters,
        tls: ssl.SSLContext | None,
    ) -> None:
        self._settings = connections.admission.limits
        self._supervisor = supervisor
        self._entrance = Entrance(connections, supervisor, meters, tls)
        self.without_tls = Entrance(connections, supervisor, meters)
        self._acceptor = Acceptor(supervisor)
        self._listeners: list[Listener] = []
        self._proxy: Listener | None = None
        self._metrics: Listener | None = None

    async def bind(self) -> Listener:
        """Returns the game's own."""
        settings = self._settings
        self._game = self._keep(await bind(settings.host, settings.port))
        if settings.proxy_port:
            self._proxy = self._keep(await bind(settings.host, settings.proxy_port))
        if settings.metrics_port:
            self._metrics = self._keep(await bind(settings.metrics_host, settings.metrics_port))
        return self._game

    def serve(self, operator_key: str | None, scrape: Scrape | None) -> None:
        entrance = self._entrance
        serve = self._acceptor.serve
        serve(self._game, _from_its_peer(entrance), entrance.refuse_for_files)
        if self._proxy:
            serve(self._proxy, entrance.accept_proxied)
        if self._metrics and scrape:
            scrapes = Pool(SCRAPES_AT_ONCE, self._supervisor)
            serve(self._metrics, lambda link, host: scrapes.start(link, host, scrape(link)))
        if operator_key:
            listener = self._keep(operator_socket.bind(operator_key, self._game))
            serve(listener, entrance.accept_operator, entrance.accept_operator)

    async def serve_loopback(self) -> int:
        """Serve a free loopback port too, without TLS. Returns that port."""
        listener = self._keep(await bind("127.0.0.1", 0))
        self._acceptor.serve(listener, _from_its_peer(self.without_tls))
        return listener.port

    async def close(self) -> None:
        await self._acceptor.stop()  # the loop must let go of a socket before it is closed
        while self._listeners:
            self._listeners.pop().close()

    def _keep(self, listener: Listener) -> Listener:
        self._listeners.append(listener)
        return listener


def _from_its_peer(entrance: Entrance) -> Callable[[socket.socket, str], None]:
    return lambda link, host: entrance.accept(link, host, may_trust=True)
