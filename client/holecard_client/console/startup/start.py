"""Runs a console, and turns however it ends into one sentence and an exit status."""

import asyncio
import io
import os
import sys
from collections.abc import Awaitable, Callable

import click

from holecard_client import HolecardError
from holecard_client.console import commands
from holecard_client.console.controller import Launch
from holecard_client.console.displays.stdio import Printer, ask
from holecard_client.console.local_files import (
    VERSION,
    KnownServer,
    LocalFiles,
    Remembered,
)
from holecard_client.console.solo.bankroll import Bankroll
from holecard_client.console.startup.runner import DisplayMode, Runner
from holecard_client.console.startup.sign_in import Login, choose_name, usual_name
from holecard_client.console.startup.signals import Signals
from holecard_common.address import Address, parse_address
from holecard_common.commands import INTERRUPTED
from holecard_common.paths import data_folder
from holecard_common.typed.options import unquoted
from holecard_protocol.rules import Rules, changes
from holecard_protocol.text import clean


def run(console: Callable[[LocalFiles, Signals], Awaitable[None]]) -> None:
    async def main() -> None:
        await console(LocalFiles(data_folder()), Signals())

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # others' names need not be in our encoding
    try:
        asyncio.run(main())
    except HolecardError as error:
        raise click.ClickException(clean(str(error))) from None
    except (KeyboardInterrupt, asyncio.CancelledError, EOFError):
        sys.exit(INTERRUPTED)
    except click.ClickException:
        raise
    except Exception as error:
        if os.environ.get("HOLECARD_DEBUG"):
            raise
        # Not its repr: that of an encoding error holds the whole text, which may be a password.
        fault = clean(f"{type(error).__name__}: {error}")
        raise click.ClickException(
            f"The console met a fault ({fault:.200}). Any seat is held for you. "
            "HOLECARD_DEBUG=1 shows where it was."
        ) from None
    finally:
        Printer().write("")  # finds out if the terminal has gone, before Python's last flush does


def solo(rules: Rules | None, game: str | None, name: str | None, mode: DisplayMode) -> None:
    """`game` is free or credits. What the flags left open is as it was last time, at a keyboard."""
    from holecard_client.console.startup import launcher

    if game == "credits" and rules and rules.second_chances:
        raise click.UsageError(commands.NO_CREDITS)

    async def console(files: LocalFiles, signals: Signals) -> None:
        told = {"name": name, "solo_mode": game, "solo_rules": rules and changes(rules)}
        if chosen := {key: value for key, value in told.items() if value is not None}:
            files.remember(**chosen)
        last = files.recall() if mode.keyboard else Remembered(VERSION)
        wanted = rules or last.last_solo_rules() or Rules()
        for_credits = (game or last.solo_mode) == "credits"
        play = commands.play_for_credits if for_credits else commands.play_free
        store = launcher.BankrollStore()
        bankroll = Bankroll(files, store)
        try:
            async with launcher.private_server(store) as address:
                login = Login(address, name or usual_name(files), known_as=None)
                launch = Launch("on this machine", wanted, bankroll=bankroll)
                runner = Runner(login, launch, files, mode, signals)
                await runner.run(lambda controller: play(controller, wanted))
        finally:
            bankroll.let_go()

    run(console)


def connect(
    address: Address | None,
    name: str | None,
    table: str | None,
    watch: bool,
    ca: str | None,
    fingerprint: str | None,
    mode: DisplayMode,
) -> None:
    async def console(files: LocalFiles, signals: Signals) -> None:
        last = files.recall()
        where = address or await _choose_server(last.servers, can_ask=mode.keyboard)
        known = last.known(where)
        invited = address and address.passphrase
        login = Login(
            where._replace(passphrase=where.passphrase or known.passphrase),
            name or known.name or await choose_name(files, can_ask=mode.keyboard),
            known_as=str(where._replace(plain=False)),
            ca=ca or known.ca,
            fingerprint=fingerprint,
            password=invited or os.environ.get("HOLECARD_PASSWORD"),
            token=os.environ.get("HOLECARD_TOKEN"),
        )
        launch = Launch(f"at {where.host}", remote=True)
        enter = commands.watch if watch else commands.join
        opening = (lambda controller: enter(controller, unquoted(table))) if table else None
        await Runner(login, launch, files, mode, signals).run(opening)

    run(console)


async def _choose_server(servers: list[KnownServer], *, can_ask: bool) -> Address:
    if not servers:
        raise click.UsageError("Give the server's address: holecard connect HOST[:PORT]")
    typed = ""
    if can_ask and len(servers) > 1:
        for place, server in enumerate(servers, 1):
            Printer().print(f"{place}  {server.address}, as {server.name}")
        typed = await ask("Which server? [1]")
    numbered = {str(place): server.address for place, server in enumerate(servers, 1)}
    try:
        return parse_address(numbered.get(typed or "1", typed))
    except ValueError as error:
        raise click.UsageError(str(error)) from None
