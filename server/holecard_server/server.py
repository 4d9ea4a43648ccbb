"""Puts a server together, and takes it down again."""

import asyncio
import ipaddress
import os
import ssl
import time
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from typing import Any, Self

from msgspec.structs import replace

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Notice
from holecard_server.config import keys
from holecard_server.config.settings import Settings
from holecard_server.context import House
from holecard_server.engine.table import RandomBytes
from holecard_server.errors import StartupError, cannot_listen
from holecard_server.lobby.actor import Lobby
from holecard_server.net.connection import Connection
from holecard_server.net.connections import Door
from holecard_server.storage import choose_store, is_postgresql
from holecard_server.storage.codec import Unreadable
from holecard_server.storage.interface import Store, StoreError
from holecard_server.storage.journal import Journal
from holecard_server.storage.sqlite.file import damaged
from holecard_server.telemetry.logs import log
from holecard_server.telemetry.meters import Meters

_STOP_S = 3.0  # for the last commits, should the store be away
_UPKEEP_S = 1.0
_SHUTDOWN = Notice("shutdown", "The server is stopping.")


class Server:
    """`async with Server(settings) as server`. Raises `StartupError`."""

    def __init__(
        self,
        settings: Settings,
        *,
        store: Store | None = None,
        random: RandomBytes = os.urandom,
        wall_clock: Callable[[], float] = time.time,
    ) -> None:
        self.settings, self.port = settings, settings.port
        self.warnings: list[str] = []
        self._store, self._random, self._wall_clock = store, random, wall_clock
        self._tls: ssl.SSLContext | None = None
        self._tasks: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            await self._start(stack)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def failure(self) -> BaseException | None:
        """Returns only if a part that all tables rely on has raised."""
        done, _ = await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)
        return done.pop().exception()

    async def issue_token(self, name: str) -> str:
        """Raises `Refusal` if nobody holds the name."""
        try:
            return await self.lobby.operator.issue_token(name)
        except StoreError as error:
            raise Refusal("unavailable", f"The store cannot be written: {error}.") from None

    @property
    def password(self) -> str:
        return self.lobby.house.limits.password

    async def open_side_door(self) -> int:
        """Listen on a free loopback port too, without TLS, for a client in this process."""
        listener = await asyncio.get_running_loop().create_server(
            lambda: Connection(self.lobby.door, self.lobby), "127.0.0.1", 0
        )
        self._stack.callback(listener.close)
        return int(listener.sockets[0].getsockname()[1])

    def reload_certificate(self) -> None:
        """For new connections. If the files are wrong, the old certificate stays."""
        if self._tls:
            try:
                keys.load_certificate(self.settings, into=self._tls)
                log.info("certificate_reloaded")
            except StartupError as error:
                log.error("certificate_kept", reason=str(error))

    async def _start(self, stack: AsyncExitStack) -> None:
        settings = replace(self.settings, password=keys.read_password(self.settings))
        if settings.tls_key and not settings.tls_cert:
            raise StartupError("--tls-key needs --tls-cert as well.")
        self._tls = keys.load_certificate(settings) if settings.tls_cert else None
        meters = Meters()
        door = Door(settings, meters)

        # The port first: a server that cannot have it must not touch the store.
        listener = await self._bind(lambda: Connection(door, self.lobby))
        stack.callback(listener.close)
        store = self._store or choose_store(replace(settings, port=self.port), self.warnings.append)
        saved_tables = await store.open()
        stack.push_async_callback(store.close)
        journal = Journal(store, meters, door.tell_all)
        house = House(settings, journal, meters, self._random, self._wall_clock)
        lobby = self.lobby = Lobby(house, door, self._operator_key())
        stack.push_async_callback(self._cancel_tasks)
        try:
            door.guards.set_bans(await store.bans())
            for saved in saved_tables:
                lobby.start_table(saved)
        except (Unreadable, StoreError):
            raise damaged(store) from None
        for part in (journal.run(), lobby.run(), door.sweep_for_ever(), self._keep_up()):
            self._keep_running(part)
        if is_postgresql(settings.store):
            from holecard_server.cluster.node import join_cluster

            await join_cluster(lobby, self._keep_running)
        await lobby.usher.open_house_tables()
        if settings.metrics_port:
            from holecard_server.telemetry.metrics import serve_metrics  # a heavy import

            stack.callback((await serve_metrics(lobby)).close)
        try:
            await listener.start_serving()
        except OSError as error:  # another server bound the port in the same moment
            raise cannot_listen(settings.host, self.port, error) from None
        stack.push_async_callback(self._stop, listener)
        log.info(
            "listening",
            host=settings.host,
            port=self.port,
            tls=bool(self._tls),
            store=str(store),
            tables=len(lobby.tables),
        )
        for warning in self.warnings:
            log.warning("warning", message=warning)

    async def _bind(self, factory: Callable[[], Connection]) -> asyncio.Server:
        host, port = self.settings.host, self.settings.port
        try:
            listener = await asyncio.get_running_loop().create_server(
                factory,
                host,
                port,
                backlog=4096,
                ssl=self._tls,
                ssl_handshake_timeout=self.settings.hello_s if self._tls else None,
                start_serving=False,
            )
        except (OSError, UnicodeError) as error:
            raise cannot_listen(host, port, error) from None
        addresses = [sock.getsockname() for sock in listener.sockets]
        self.port = addresses[0][1]
        if not self._tls and not all(ipaddress.ip_address(a[0]).is_loopback for a in addresses):
            self.warnings.append(
                "This server is open beyond this machine without TLS, so anyone on the path can "
                "read its tokens, password and chat."
            )
        return listener

    def _operator_key(self) -> str | None:
        setting = self.settings.operator_key
        if setting.lower() == "none":
            return None
        try:
            return keys.ensure_operator_key(keys.operator_key_path(setting))
        except StartupError as error:
            if setting:
                raise
            self.warnings.append(f"{error} Until then, `admin` is off.")
            return None

    def _keep_running(self, part: Coroutine[Any, Any, None]) -> None:
        self._tasks.append(asyncio.create_task(part))

    async def _keep_up(self) -> None:
        lobby, limits = self.lobby, self.settings
        every_s = min(10.0, limits.guest_name_s / 5, limits.name_s / 5, limits.history_s / 5)
        swept_s = -every_s
        while True:
            await asyncio.sleep(min(_UPKEEP_S, every_s))
            with suppress(StoreError):  # the journal reports outages; this is simply tried again
                await lobby.names.save_renewals()
                if lobby.door.swept_s >= swept_s + every_s:
                    swept_s = lobby.door.swept_s
                    lobby.door.guards.forget_idle()
                    lobby.names.renew_ageing(c.account for c in lobby.online.values() if c.account)
                    await lobby.names.save_renewals()
                    await lobby.house.journal.store.sweep(
                        self._wall_clock(), limits.history_s, limits.history_shoes
                    )

    async def _stop(self, listener: asyncio.Server) -> None:
        listener.close()
        with suppress(TimeoutError, StoreError):
            async with asyncio.timeout(_STOP_S):
                await self.lobby.stop_tables()
                await self.lobby.peers.hand_over()
                await self.lobby.names.save_renewals()
        self.lobby.door.tell_all(_SHUTDOWN)
        connections = list(self.lobby.door.connections)
        for connection in connections:
            connection.hang_up()
        await asyncio.sleep(0.05 if connections else 0)  # for those last words to leave
        for connection in connections:
            connection.abort()
        log.info("stopped")

    async def _cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.lobby.errands.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
