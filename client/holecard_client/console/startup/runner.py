"""From signing in to saying goodbye, with whichever display suits the terminal."""

import asyncio
import contextlib
import os
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple, TextIO

import click

from holecard_client import Client, HolecardError, Player, Refused, TableView, replies
from holecard_client.console.controller import Controller, Launch
from holecard_client.console.displays import plain
from holecard_client.console.displays.screen import Screen
from holecard_client.console.displays.stdio import Printer
from holecard_client.console.displays.terminal import Terminal
from holecard_client.console.local_files import KnownServer, LocalFiles
from holecard_client.console.pages import Page, standings_page
from holecard_client.console.startup.sign_in import Login, sign_in
from holecard_client.console.startup.signals import Stopper
from holecard_client.console.text.spans import unstyled
from holecard_client.fairness.auditor import Auditor
from holecard_client.history.writer import HandHistory
from holecard_protocol.table import rank
from holecard_protocol.text import name_key

Opening = Callable[[Controller], Awaitable[None]]
_GOODBYE_S = 2.0


class DisplayMode(NamedTuple):
    plain: bool
    ascii_cards: bool
    keyboard: bool  # a person types, and can be asked things
    terminal: Terminal


def choose_display_mode(plain: bool, ascii_cards: bool) -> DisplayMode:
    if sys.stdout is None:
        raise click.ClickException("Standard output is closed, so there is nowhere to play.")
    keyboard = sys.stdin is not None and sys.stdin.isatty()
    dumb = os.environ.get("TERM", "").lower() in ("dumb", "unknown")
    plain = plain or dumb or not (keyboard and sys.stdout.isatty()) or not _console_is_usable()
    try:
        "♠".encode(sys.stdout.encoding)
    except UnicodeError:
        ascii_cards = True
    return DisplayMode(plain, ascii_cards, keyboard, Terminal())


def _console_is_usable() -> bool:
    if sys.platform == "win32":
        from prompt_toolkit.output import create_output
        from prompt_toolkit.output.win32 import NoConsoleScreenBufferError

        try:
            create_output()
        except NoConsoleScreenBufferError:
            return False
    return True


class _Attached(NamedTuple):
    controller: Controller
    run: Callable[[], Awaitable[None]]
    auditor: Auditor | None
    history: HandHistory


class Runner:
    def __init__(
        self, login: Login, launch: Launch, files: LocalFiles, mode: DisplayMode, stopper: Stopper
    ) -> None:
        self._login = login
        self._launch = launch
        self._files = files
        self._mode = mode
        self._stopper = stopper
        self._printer = Printer(mode.terminal, ascii_cards=mode.ascii_cards)
        self._hands: TextIO | None = None

    async def run(self, opening: Opening | None) -> None:
        """Raises `HolecardError` if it was not the player who ended it."""
        self._hands = self._files.open_hands()
        try:
            while why := await self._connect_and_play(opening):
                # A server that has lost its memory no longer knows the token: sign in afresh.
                if not (
                    isinstance(why, Refused) and why.code == "bad_token" and self._mode.keyboard
                ):
                    raise why
                opening = None
        finally:
            self._close_hands()

    async def _connect_and_play(self, opening: Opening | None) -> HolecardError | None:
        self._stopper.controller = None
        attached = await sign_in(
            self._login, self._files, self._attach, self._mode.terminal, can_ask=self._mode.keyboard
        )
        controller = attached.controller
        client = attached.controller.client
        try:
            saved = self._remember()
            await self._open(controller, opening)
            self._stopper.controller = controller
            await attached.run()
            why = client.status.error if client.status.state == "closed" else None
            await controller.stop_work()
            await self._say_goodbye(attached)
        finally:
            await controller.stop_work()
            await client.close()
            attached.history.close()
            await controller.coach.finish()
        if not saved and self._mode.keyboard:
            self._printer.print(f"To come back as {client.name}, set HOLECARD_TOKEN={client.token}")
        if _closed_for(client, "displaced"):
            words = f"{client.name} signed in on another console, or was given a new token."
            return Refused("displaced", words)
        return why

    def _attach(self, client: Client) -> _Attached:
        controller = Controller(client, self._launch, self._files, paced=self._mode.keyboard)
        controller.hands_file = self._hands.name if self._hands else None
        run = self._display(controller)
        # A check that runs on the server's own machine would prove nothing against the server.
        auditor = None if self._launch.over_ssh else Auditor(client, controller.report_shoe)
        history = HandHistory(client, self._hands)
        client.listen(self._notice_rename)
        history.marks = controller.coach.marks
        return _Attached(controller, run, auditor, history)

    def _display(self, controller: Controller) -> Callable[[], Awaitable[None]]:
        if self._mode.plain:
            kind = plain.Typed if self._mode.keyboard else plain.Piped
            controller.display = display = kind(controller, self._printer)
            return display.run
        from holecard_client.console.displays import fullscreen  # slow to load

        controller.display = screen = Screen(controller)
        return lambda: fullscreen.run(
            screen, self._mode.terminal, ascii_cards=self._mode.ascii_cards
        )

    def _notice_rename(self, message: object) -> None:
        if isinstance(message, replies.Named):
            login = self._login
            old, login.name = login.name, message.name
            self._files.remember(name=login.name)
            if self._remember() and login.known_as and name_key(old) != name_key(login.name):
                self._files.forget_token(login.known_as, old)

    def _remember(self) -> bool:
        """False if the token could not be saved."""
        login = self._login
        files = self._files
        if self._launch.remote:
            ca = login.ca and os.path.abspath(login.ca)
            files.remember_server(
                KnownServer(str(login.address), login.name, ca, login.address.passphrase)
            )
        elif self._launch.owner:
            files.remember(host_name=login.name)
        if not login.known_as or not login.token:
            return True
        return files.save_token(login.known_as, login.name, login.token)

    async def _open(self, controller: Controller, opening: Opening | None) -> None:
        warnings = [*self._launch.warnings, *filter(None, [self._login.first_seen])]
        try:
            if opening:
                await opening(controller)
        except Refused as refused:
            if not self._mode.keyboard:
                raise
            warnings.insert(0, str(refused))
        controller.tell_warnings(*warnings)

    async def _say_goodbye(self, attached: _Attached) -> None:
        controller = attached.controller
        client = attached.controller.client
        leave = controller.over.result()
        controller.catch_up()
        standings = None if self._mode.plain else controller.standings
        table, solo = controller.table, controller.solo
        if table and table.view.tournament:  # its standings are the tournament's to give
            table = None
        absence = controller.tournaments.absence()
        if absence and not _closed_for(client, "displaced", "banned"):
            controller.parting_words.append(absence.strip())
        players, counted_seq = (_seated(table.view), table.view.seq) if table else ({}, 0)
        if leave and client.status.state == "online":
            with contextlib.suppress(HolecardError, TimeoutError):
                async with asyncio.timeout(_GOODBYE_S):
                    if client.view:
                        players = {player.id: player for player in await client.standings()}
                    if not controller.hand_is_kept:
                        await client.leave()
        if attached.auditor:
            await attached.auditor.finish()
        if table:
            # Leaving stands your hand, which may have ended the round.
            controller.catch_up()
            if table.rounds and table.rounds[-1].seq > counted_seq:
                players |= _seated(table.rounds[-1])
            ranked = sorted(players.values(), key=rank)
            if ranked[1:] or not solo:
                standings = standings_page("Standings", ranked, table.me)
        if standings:
            self._print(standings)
        for sentence in [*await controller.coach.parting_words(), *controller.parting_words]:
            self._printer.print(sentence)
        if error := attached.history.error:
            self._printer.print(f"The hand history is cut short: {error}.")

    def _print(self, page: Page) -> None:
        self._printer.print(page.title)
        terminal = self._printer.terminal
        width = 80 if self._mode.plain else min(terminal.open_output().get_size().columns, 80)
        for line in page.lines(width):
            self._printer.print(unstyled(line).rstrip())

    def _close_hands(self) -> None:
        if not self._hands:
            return
        with contextlib.suppress(OSError):
            self._hands.close()
            path = Path(self._hands.name)
            if path.stat().st_size:
                self._printer.print(f"Your hands, for holecard verify: {path}")
            else:
                path.unlink()


def _seated(view: TableView) -> dict[str, Player]:
    return {seat.player.id: seat.player for seat in view.occupied()}


def _closed_for(client: Client, *codes: str) -> bool:
    why = client.status.error
    return client.status.state == "closed" and isinstance(why, Refused) and why.code in codes
