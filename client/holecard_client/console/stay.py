"""From signing in to saying goodbye, with whichever display suits the terminal."""

import asyncio
import contextlib
import os
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple, TextIO

import click

from holecard_client import Client, HolecardError, Player, Refused, TableView
from holecard_client.audit import Auditor
from holecard_client.console import plain
from holecard_client.console.home import Home, KnownServer
from holecard_client.console.pages import Page, standings_page
from holecard_client.console.screen import Screen
from holecard_client.console.scroll import Scroll
from holecard_client.console.signals import Signals
from holecard_client.console.signin import Door, sign_in
from holecard_client.console.text import unstyled
from holecard_client.console.visit import Venue, Visit
from holecard_client.history import HandHistory
from holecard_protocol.table import rank

Opening = Callable[[Visit], Awaitable[None]]
_GOODBYE_S = 2.0


class Look(NamedTuple):
    plain: bool
    ascii_cards: bool
    keyboard: bool  # a person types, and can be asked things


def choose_look(plain: bool, ascii_cards: bool) -> Look:
    if sys.stdout is None:
        raise click.ClickException("Standard output is closed, so there is nowhere to play.")
    keyboard = sys.stdin is not None and sys.stdin.isatty()
    dumb = os.environ.get("TERM", "").lower() in ("dumb", "unknown")
    plain = plain or dumb or not (keyboard and sys.stdout.isatty()) or not _console_is_usable()
    try:
        "♠".encode(sys.stdout.encoding)
    except UnicodeError:
        ascii_cards = True
    return Look(plain, ascii_cards, keyboard)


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
    visit: Visit
    run: Callable[[], Awaitable[None]]
    auditor: Auditor
    history: HandHistory


class Stay:
    def __init__(self, door: Door, venue: Venue, home: Home, look: Look, signals: Signals) -> None:
        self._door, self._venue, self._home, self._look = door, venue, home, look
        self._signals = signals
        self._scroll = Scroll(ascii_cards=look.ascii_cards)
        self._hands: TextIO | None = None

    async def run(self, opening: Opening | None) -> None:
        """Raises `HolecardError` if it was not the player who ended it."""
        self._hands = self._home.open_hands()
        try:
            while why := await self._visit(opening):
                # A server that has lost its memory no longer knows the token: sign in afresh.
                if not (
                    isinstance(why, Refused) and why.code == "bad_token" and self._look.keyboard
                ):
                    raise why
                opening = None
        finally:
            self._close_hands()

    async def _visit(self, opening: Opening | None) -> HolecardError | None:
        self._signals.visit = None
        attached = await sign_in(self._door, self._home, self._attach, can_ask=self._look.keyboard)
        visit, client = attached.visit, attached.visit.client
        try:
            saved = self._remember()
            await self._open(visit, opening)
            self._signals.visit = visit
            await attached.run()
            why = client.status.error if client.status.state == "closed" else None
            await visit.stop_work()
            await self._say_goodbye(attached)
        finally:
            await visit.stop_work()
            await client.close()
            attached.history.close()
        if not saved and self._look.keyboard:
            self._scroll.print(f"To come back as {client.name}, set HOLECARD_TOKEN={client.token}")
        if isinstance(why, Refused) and why.code == "displaced":
            return Refused(why.code, f"{client.name} signed in on another console. This one stops.")
        return why

    def _attach(self, client: Client) -> _Attached:
        visit = Visit(client, self._venue, self._home, paced=self._look.keyboard)
        visit.hands_file = self._hands.name if self._hands else None
        run, auditor = self._display(visit), Auditor(client, visit.report_shoe)
        return _Attached(visit, run, auditor, HandHistory(client, self._hands))

    def _display(self, visit: Visit) -> Callable[[], Awaitable[None]]:
        if self._look.plain:
            kind = plain.Typed if self._look.keyboard else plain.Piped
            visit.display = display = kind(visit, self._scroll)
            return display.run
        from holecard_client.console import fullscreen  # prompt_toolkit is slow to load

        visit.display = screen = Screen(visit)
        return lambda: fullscreen.run(screen, ascii_cards=self._look.ascii_cards)

    def _remember(self) -> bool:
        """False if the token could not be saved."""
        door, home = self._door, self._home
        if self._venue.remote:
            ca = door.ca and os.path.abspath(door.ca)
            home.remember_server(KnownServer(str(door.address), door.name, ca))
        if not door.known_as or not door.token:
            return True
        return home.save_token(door.known_as, door.name, door.token)

    async def _open(self, visit: Visit, opening: Opening | None) -> None:
        warnings = [*self._venue.warnings, *self._home.warnings]
        try:
            if opening:
                await opening(visit)
        except Refused as refused:
            if not self._look.keyboard:
                raise
            warnings.insert(0, str(refused))
        if warnings:
            visit.display.tell(" ".join(warnings))

    async def _say_goodbye(self, attached: _Attached) -> None:
        visit, client = attached.visit, attached.visit.client
        leave = visit.over.result()
        visit.catch_up()
        standings = None if self._look.plain else visit.standings
        table = visit.table
        players, counted_seq = (_seated(table.view), table.view.seq) if table else ({}, 0)
        if leave and client.status.state == "online":
            with contextlib.suppress(HolecardError, TimeoutError):
                async with asyncio.timeout(_GOODBYE_S):
                    if client.view:
                        players = {player.id: player for player in await client.standings()}
                    if not self._venue.issue_token:  # a host's game goes on from its file
                        await client.leave()
        await attached.auditor.finish()
        if table:
            # Leaving stands your hand, which may have ended the round.
            visit.catch_up()
            if table.rounds and table.rounds[-1].seq > counted_seq:
                players |= _seated(table.rounds[-1])
            standings = standings_page("Standings", sorted(players.values(), key=rank), table.me)
        if standings:
            self._print(standings)
        for sentence in visit.parting_words:
            self._scroll.print(sentence)
        if error := attached.history.error:
            self._scroll.print(f"The hand history is cut short: {error}.")

    def _print(self, page: Page) -> None:
        self._scroll.print(page.title)
        for line in page.lines(80):
            self._scroll.print(unstyled(line).rstrip())

    def _close_hands(self) -> None:
        if not self._hands:
            return
        with contextlib.suppress(OSError):
            self._hands.close()
            path = Path(self._hands.name)
            if path.stat().st_size:
                self._scroll.print(f"Your hands, for holecard verify: {path}")
            else:
                path.unlink()


def _seated(view: TableView) -> dict[str, Player]:
    return {seat.player.id: seat.player for seat in view.occupied()}
