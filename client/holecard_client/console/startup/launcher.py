"""Runs a server inside the console. Only `solo.store` and `history.replay` also import its code."""

from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager

import click

from holecard_client import Refused
from holecard_client.console.solo.store import BankrollStore
from holecard_common.address import Address
from holecard_protocol.errors import Refusal
from holecard_server.config.flags import settings_flags
from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError
from holecard_server.server import Server
from holecard_server.telemetry.logs import silence

__all__ = [
    "BankrollStore",
    "Hosted",
    "Settings",
    "hosted_server",
    "private_server",
    "settings_flags",
]

_LOOPBACK = "127.0.0.1"
_FOR_EVER_S = 10.0**9


@asynccontextmanager
async def private_server(store: BankrollStore | None = None) -> AsyncIterator[Address]:
    """For a solo game: it waits for its one player however long they take."""
    settings = Settings(
        port=0,
        store="memory",
        operator_key="none",
        silence_s=_FOR_EVER_S,
        sit_out_s=_FOR_EVER_S,
        history_rounds=0,
    )
    async with _running(settings, store, solo=True) as server:
        yield Address(_LOOPBACK, server.port)


class Hosted:
    def __init__(self, server: Server, own_port: int, season: str) -> None:
        settings = server.settings
        self._server = server
        self._season = season
        self.listening = Address(settings.host, server.port, passphrase=server.passphrase)
        self.own_address = Address(_LOOPBACK, own_port)
        self.password = server.password or None
        self.certificate = server.fingerprint
        self.host_key = server.ssh_door.fingerprint if server.ssh_door else ""
        self.warnings = server.warnings
        self.reload_certificate = server.reload_certificate

    def signed_in(self, player_id: str) -> None:
        self._server.set_owner(player_id, self._season)

    async def issue_token(self, name: str) -> str:
        return await _as_a_client(self._server.issue_token(name))

    async def mute(self, name: str, muted: bool) -> str:
        return await _as_a_client(self._server.mute(name, muted))


async def _as_a_client(asked: Awaitable[str]) -> str:
    try:
        return await asked
    except Refusal as refusal:
        raise Refused(refusal.code, refusal.message) from None


@asynccontextmanager
async def hosted_server(
    settings: Settings, *, invitation_only: bool, season: str = ""
) -> AsyncIterator[Hosted]:
    async with _running(settings, invitation_only=invitation_only) as server:
        # The host comes in by a loopback port of their own, since the server may not listen there.
        yield Hosted(server, await server.listen_on_loopback(), season)


@asynccontextmanager
async def _running(
    settings: Settings,
    store: BankrollStore | None = None,
    *,
    solo: bool = False,
    invitation_only: bool = False,
) -> AsyncIterator[Server]:
    silence()
    try:
        async with Server(
            settings, store=store, solo=solo, invitation_only=invitation_only
        ) as server:
            yield server
    except StartupError as error:
        raise click.ClickException(str(error)) from None
