"""Puts a server together. The supervisor takes it down again, in the opposite order."""

import asyncio
import os
import socket
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Self

from msgspec.structs import force_setattr, replace

from holecard_protocol.errors import Refusal
from holecard_protocol.options import OptionError
from holecard_protocol.replies import Notice
from holecard_protocol.requests import Admin, FetchSeason
from holecard_server.actor.context import Context
from holecard_server.actor.mailbox import Mailbox
from holecard_server.actor.messages import LimitsChanged
from holecard_server.actor.store_tasks import desk
from holecard_server.actor.supervisor import Supervisor
from holecard_server.club.desk import WITH_RESULTS, Club
from holecard_server.config import keys, reload
from holecard_server.config.certificate import Certificate
from holecard_server.config.cryptographer import make_certificate
from holecard_server.config.passphrase import make_passphrase
from holecard_server.config.settings import Settings
from holecard_server.engine.table import RandomBytes
from holecard_server.errors import StartupError
from holecard_server.lobby.actor import Lobby
from holecard_server.lobby.messages import OpenHouseTables, StopTables, ToLobby
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.upkeep import keep_up
from holecard_server.lounge.desk import Lounge
from holecard_server.names.lookalikes import Lookalikes
from holecard_server.names.register import Names
from holecard_server.net.bans import Bans, read_bans
from holecard_server.net.connections import Connections
from holecard_server.net.ports import Ports, Scrape
from holecard_server.net.recent import Recent
from holecard_server.operator.commands import Operator
from holecard_server.operator.status import Status
from holecard_server.preflight import check, check_together, choose_store, operator_key
from holecard_server.ssh import door as ssh_door
from holecard_server.storage import load_test
from holecard_server.storage.choose import is_postgresql
from holecard_server.storage.codec import Unreadable
from holecard_server.storage.interface import SavedTable, Store, StoreError, damaged
from holecard_server.storage.journal import Journal
from holecard_server.storage.pacing import Pacing, Sleep
from holecard_server.telemetry.logs import log
from holecard_server.telemetry.meters import Meters

_STOP_S = 3.0  # for the last commits, should the store be away
_SHUTDOWN = Notice("shutdown", "The server is stopping.")


async def _or_refuse(work: Awaitable[str]) -> str:
    try:
        return await work
    except StoreError as error:
        raise Refusal("unavailable", f"The store cannot be written: {error}.") from None


class Server:
    """`async with Server(settings) as server`. Raises `StartupError`.

    Give `block`, such as `time.sleep`, only to a server that has its loop to itself: see `pacing`.
    A `solo` server has one player on loopback, so it has no TLS and does not check names' looks.
    An `invitation_only` one with no password makes a passphrase, which it asks of newcomers.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        store: Store | None = None,
        random: RandomBytes = os.urandom,
        wall_clock: Callable[[], float] = time.time,
        block: Sleep | None = None,
        solo: bool = False,
        invitation_only: bool = False,
    ) -> None:
        self.settings = settings
        self.port = settings.port
        self.warnings: list[str] = []
        self.meters = Meters()
        self.ssh_door: ssh_door.Door | None = None
        self._store = store
        self._random = random
        self._wall_clock = wall_clock
        self._block = block
        self._solo = solo
        self._invitation_only = invitation_only
        self._certificate = None if solo else Certificate()
        self._supervisor = Supervisor()

    async def __aenter__(self) -> Self:
        try:
            await self._start()
        except BaseException:
            await self._supervisor.at_stop.aclose()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._supervisor.at_stop.aclose()

    async def failure(self) -> None:
        """Returns only if a part that all tables rely on has failed."""
        await self._supervisor.failure()

    # For a console that hosts the server

    @property
    def password(self) -> str:
        return self._limits.password

    @property
    def passphrase(self) -> str:
        return self._limits.passphrase

    @property
    def fingerprint(self) -> str:
        return self._certificate.fingerprint if self._certificate else ""

    async def issue_token(self, name: str) -> str:
        """Raises `Refusal` if nobody holds the name."""
        return await _or_refuse(self._operator.issue_token(name))

    async def mute(self, name: str, muted: bool) -> str:
        """As the operator would. Returns a sentence, or raises `Refusal`."""
        return await _or_refuse(self._operator.mute(name, muted))

    def set_owner(self, player_id: str, season: str) -> None:
        """They have a host's powers everywhere, and their tournaments count towards `season`."""
        force_setattr(self._limits, "owner", player_id)
        force_setattr(self._limits, "owners_season", season)

    async def listen_on_loopback(self) -> int:
        """Listen on a free loopback port too, without TLS, for a client in this process."""
        return await self._ports.serve_loopback()

    def accept(self, link: socket.socket, host: str) -> None:
        """Take a connected socket as a player's at `host`, who is not trusted. It has no TLS."""
        self._ports.without_tls.accept(link, host)

    # SIGHUP

    async def reload_settings(self, read: Callable[[], Settings]) -> None:
        """Take all that needs no restart. If anything is wrong, nothing changes."""
        try:
            fresh = read()
            fresh = replace(fresh, password=keys.read_password(fresh), passphrase=self.passphrase)
            if self.password and not fresh.password:
                raise StartupError("A reload never removes the password. Restart to do without.")
            check_together(fresh)
            if need_restart := reload.needing_restart(self._limits, fresh):
                await check(fresh, warn=lambda _: None)  # or the mistake would show only then
        except (OptionError, StartupError) as error:
            log.error("settings_kept", reason=str(error))
            return
        changed = reload.update(self._limits, fresh)
        if changed:  # a renewed certificate alone need not wake every table
            self._connections.limits_changed()
            self._lobby.post(LimitsChanged())
            self._lobby.post(OpenHouseTables())
        if self.ssh_door:
            self.ssh_door.set_limits(self._limits)
        if need_restart:
            log.warning("restart_needed", settings=need_restart)
        log.info("settings_reloaded", changed=changed)

    def reload_certificate(self) -> None:
        """For new connections. If the files are wrong, the old certificate stays."""
        if self._certificate and self.settings.tls_cert:
            try:
                self._certificate.load_files(self.settings)
                log.info("certificate_reloaded", fingerprint=self.fingerprint)
            except StartupError as error:
                log.error("certificate_kept", reason=str(error))

    # Starting

    async def _start(self) -> None:
        at_stop = self._supervisor.at_stop
        self._limits = replace(self.settings, password=keys.read_password(self.settings))
        self._lobby: Mailbox[ToLobby] = Mailbox()  # unbounded: `net.states` says what bounds it
        self._bans = Bans(self._wall_clock)
        recent = Recent(self._limits, self._wall_clock)
        self._connections = Connections(self._limits, self._bans, recent, self.meters, self._lobby)

        # The port first: a server that cannot have it must not touch the store.
        await self._bind()
        ssh_listeners = await ssh_door.listen(self._limits) if self._limits.ssh_port else []
        for each in ssh_listeners:
            at_stop.enter_context(each)
        store = self._store or choose_store(
            replace(self.settings, port=self.port), self.warnings.append
        )
        saved_tables = await store.open()
        at_stop.push_async_callback(store.close)
        at_stop.push_async_callback(self._supervisor.cancel_tasks)
        await self._load_secrets(store)
        key = operator_key(self.settings, self.warnings.append, keys.ensure_operator_key)
        context = await self._start_actors(store, saved_tables, key)
        await self.peers.join()
        await OpenHouseTables().ask(self._lobby)
        await self._club.schedule.open_due()
        self._supervisor.start(self._club.schedule.run(), essential=True)
        self._ports.serve(key, self._scraper())
        at_stop.push_async_callback(self._stop)
        if ssh_listeners:
            self.ssh_door = ssh_door.Door(context, self.accept, ssh_listeners, self.fingerprint)
            await self.ssh_door.open()
        log.info(
            "listening",
            host=self._limits.host,
            port=self.port,
            tls=bool(self._certificate),
            fingerprint=self.fingerprint,
            store=str(store),
            most_connections=self._connections.admission.capacity,
            tables=len((await self.status.census()).running),
        )
        if self._limits.proxy_port:
            log.info("proxy_listening", port=self._limits.proxy_port, only=self._limits.proxy_from)
        if self.ssh_door:
            log.info(
                "ssh_listening", port=self._limits.ssh_port, host_key=self.ssh_door.fingerprint
            )
        for warning in self.warnings:
            log.warning("warning", message=warning)

    async def _bind(self) -> None:
        settings = self.settings
        check_together(settings)
        if self._certificate and settings.tls_cert:
            self._certificate.load_files(settings)
        tls = self._certificate.context if self._certificate else None
        self._ports = Ports(self._connections, self._supervisor, self.meters, tls)
        self._supervisor.at_stop.push_async_callback(self._ports.close)
        listener = await self._ports.bind()
        self.port = listener.port

    async def _load_secrets(self, store: Store) -> None:
        async def kept(name: str, make: Callable[[], bytes]) -> bytes:
            if store.path or store.node or self._store:
                return await store.kept_once(name, make)
            # Even a server that keeps no game keeps these: clients refuse a changed certificate.
            return keys.kept_in_data_folder(name, make)

        if self._certificate and not self.settings.tls_cert:
            self._certificate.load_own(await kept("TLS certificate", make_certificate))
        if self._invitation_only and not self.password:
            passphrase = await kept("passphrase", make_passphrase)
            force_setattr(self._limits, "passphrase", passphrase.decode())

    def _scraper(self) -> Scrape | None:
        if not self._limits.metrics_port:
            return None
        from holecard_server.telemetry.metrics import answer_scrape  # a heavy import

        return partial(
            answer_scrape, self.meters, self._operator.pulse.for_metrics, self._door_admits
        )

    def _door_admits(self) -> bool:
        return self.ssh_door.admits if self.ssh_door else not self._limits.ssh_port

    async def _start_actors(
        self, store: Store, saved_tables: list[SavedTable], key: str | None
    ) -> Context:
        connections = self._connections
        lobby = self._lobby
        pacing = Pacing(self._block)
        journal = Journal(store, pacing, self.meters, connections.tell_all)
        context = Context(
            self._limits,
            journal,
            self._supervisor,
            self.meters,
            connections.admission.rates,
            self._random,
            self._wall_clock,
            lobby,
            {},
            WITH_RESULTS,
        )
        self._names = Names(context, None if self._solo else Lookalikes())
        self.status = Status(context, connections, lambda: self.fingerprint)
        self.peers = Peers(store, lobby)
        lounge = Lounge(context)
        if is_postgresql(self.settings.store):
            from holecard_server.cluster.node import Cluster

            self.peers = Cluster(context, connections, self.status, lounge)
        self._club = Club(context)
        self._operator = Operator(
            key, context, self._bans, self._names, self.peers, self.status, self._club
        )
        connections.desks[Admin] = desk(context, self._operator.serve)
        connections.desks[FetchSeason] = desk(context, self._club.serve)
        connections.desks |= dict.fromkeys(Lounge.REQUESTS, desk(context, lounge.serve))
        try:
            await load_test.unmark(store)
            await self._names.fill_in_skeletons()
            self._bans.replace(await read_bans(store))
            actor = Lobby(context, connections, self._names, self.peers, saved_tables)
        except Unreadable as error:
            raise damaged(store, str(error)) from None
        except StoreError as error:
            raise StartupError(f"Cannot use the store {store}: {error}.") from None
        self._supervisor.start(journal.run(), essential=True)
        self._supervisor.start(actor.run(), essential=True)
        self._supervisor.start(connections.watch_silence(), essential=True)
        self._supervisor.start(keep_up(context, self._names), essential=True)
        return context

    # Stopping

    async def _stop(self) -> None:
        await self._ports.close()
        try:
            async with asyncio.timeout(_STOP_S):
                await StopTables().ask(self._lobby)
                await self.peers.hand_over()
                await self._names.save_renewals()
        except (TimeoutError, StoreError) as error:
            log.warning("stop_cut_short", reason=str(error) or "the store did not answer")
        await self._connections.close(_SHUTDOWN)
        log.info("stopped")
