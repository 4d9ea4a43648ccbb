"""Keeps the room of the tournament that you entered, or that you look at, up to date."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from holecard_client import Client, Refused, replies
from holecard_client.console.table.model import Table
from holecard_client.console.table.narration import Note
from holecard_client.console.table.pacer import LINGER_S
from holecard_client.console.table.status import PLACE_IS_HELD
from holecard_client.console.tournament.ranking import outcome, rank_of
from holecard_client.console.tournament.room import Room, news, result
from holecard_client.following import is_running, is_still_in
from holecard_protocol.text import clean

_SMALL_FIELD = 18  # the chat of a larger one would drown a table's own


class Followed(NamedTuple):
    """Your tournament has changed. It waits its turn behind the cards that decide it."""

    tournament: replies.Tournament | None


class _Console(Protocol):
    client: Client
    table: Table | None

    def start(self, work: Awaitable[object]) -> asyncio.Task[None]: ...
    def note(self, note: Note) -> None: ...
    def moved(self) -> None: ...
    def ring(self) -> None: ...


class Tournaments:
    def __init__(self, console: _Console, *, owner: bool) -> None:
        self._console = console
        self._owner = owner
        self._client = console.client
        self._now = asyncio.get_running_loop().time
        self.own: Room | None = None  # of the one that you entered last
        self.shown: Room | None = None  # in place of the lobby
        self._heard: replies.Tournament | None = None

    @property
    def in_view(self) -> Room | None:
        """The tournament whose room, or one of whose tables, is on the screen."""
        table = self._console.table
        return self.shown if not table or table.view.tournament else None

    @property
    def at_table(self) -> bool:
        return self._console.table is not None and self.in_view is not None

    @property
    def still_in(self) -> bool:
        return self.own is not None and is_still_in(self.own.tournament)

    def change(self) -> Followed | None:
        """What the client has learnt of your tournament since this was last called."""
        if self._client.tournament is self._heard:
            return None
        self._heard = self._client.tournament
        return Followed(self._heard)

    def follow(self, tournament: replies.Tournament | None) -> None:
        room = self.own
        if not tournament:
            self.own = None
            if room and self.shown is room:
                self.show(None)
        elif room and room.code == tournament.code:
            self._update(room, tournament)
        else:
            self.own = Room(tournament, self._now, owner=self._owner)
            table = self._console.table
            if not table or table.view.tournament:
                self.show(self.own)

    def show(self, room: Room | None) -> None:
        """With None, the lobby."""
        if room is not self.shown:
            self.shown = room
            if not self._console.table:
                self._console.moved()

    async def look_at(self, code: str) -> None:
        tournament = await self._client.fetch_tournament(code)
        self.show(self._room(tournament.code) or Room(tournament, self._now, owner=self._owner))

    async def refresh(self, room: Room, *, whole: bool = False) -> None:
        """An entrant hears of each new stage unasked, so only the tables need asking for."""
        if is_running(room.tournament) and (whole or room is not self.own):
            tournament = await self._fetch(room)
            if room is not self.own:
                self._update(room, tournament)
        if room.lacks_season:
            with suppress(Refused):  # nobody has scored in it
                room.season = await self._client.season(room.tournament.season or "")
            room.season_asked = True
        if room.at_tables:
            page = await self._client.tournament_tables(room.code, room.offset)
            room.tables = [table for table in page.tables if table.stage == room.tournament.stage]

    def arrive(self, table: Table) -> None:
        contest = table.view.tournament
        room = self._room(contest.code) if contest else None
        self.shown = room
        if contest and not room:
            self._console.start(self.look_at(contest.code))
        if room and table.seat:
            hurried = room.tournament.settings.break_s < LINGER_S  # there was no time to read it
            if hurried and (last := room.last_table) and (ending := _ending(last)):
                table.notes.append(Note(f"At your last table: {ending}"))
            room.last_table = table
            self._console.ring()

    def depart(self, table: Table) -> None:
        room = self.shown
        if room and table.view.tournament:
            # Nobody is told unasked that they are out, until the stage ends.
            self._console.start(self.refresh(room, whole=True))

    async def say(self, room: Room, text: str) -> None:
        if room is not self.own:  # `say` names no tournament, and would go to your own
            raise Refused("not_entered", "You can chat only in the tournament that you are in.")
        try:
            await self._client.say(text)
        except Refused as refused:
            if refused.code != "not_at_table" or is_running(room.tournament):
                raise
            room.chat_open = False
            raise Refused(refused.code, room.why_no_chat) from None

    def hear_chat(self, note: Note) -> None:
        """A line that was said in your tournament's room."""
        room = self.own
        if room and self._is_on_screen(room):
            self._console.note(note)
        elif room:
            room.notes.append(note)
            if room.tournament.total <= _SMALL_FIELD or not self._client.view:
                where = "waiting room" if is_running(room.tournament) else "results"
                self._console.note(Note(note.text, note.style, f"{note.speaker} ({where})"))

    def invite(self, invitation: replies.Invitation) -> None:
        host = clean(invitation.host)
        how = f"/join {clean(invitation.code)}"
        if self.own and self.own.code == invitation.rematch_of:
            self.own.invited = True
            how = "/rematch"
        text = f"{host} invites you to a rematch of {clean(invitation.name)}. {how} enters it."
        self._console.note(Note(text, "notice", lasting=True))
        self._console.ring()

    def absence(self) -> str:
        """What becomes of your place while you are gone, to go before a question."""
        if not self.own or not self.still_in:
            return ""
        if self.own.tournament.phase == "open":
            return f"You stay entered in {self.own.name}, and it may start without you. "
        return PLACE_IS_HELD

    async def _fetch(self, room: Room) -> replies.Tournament:
        try:
            return await self._client.fetch_tournament(room.code)
        except Refused as refused:
            if refused.code != "no_such_tournament":
                raise
            return replace(room.tournament, phase="cancelled")  # which leaves no results

    def _room(self, code: str) -> Room | None:
        return next((room for room in (self.own, self.shown) if room and room.code == code), None)

    def _is_on_screen(self, room: Room) -> bool:
        return room is self.shown and not self._console.table

    def _update(self, room: Room, tournament: replies.Tournament) -> None:
        before = room.tournament
        room.update(tournament)
        if is_running(tournament):
            for text in news(before, tournament):
                self._tell(room, Note(text))
        elif not is_running(before):
            return
        elif tournament.phase == "cancelled":
            if room is self.shown:
                self.show(None)
            text = (
                f"{room.name}: {room.why_cancelled}" if room.why_cancelled else result(tournament)
            )
            self._console.note(Note(text, "notice", lasting=True))
        elif self._is_on_screen(room):
            self._console.moved()
        elif room is not self.in_view:
            text = f"{result(tournament)} /results {room.code} has every place."
            self._console.note(Note(text, "notice", lasting=True))

    def _tell(self, room: Room, note: Note) -> None:
        if self._is_on_screen(room):
            self._console.note(note)
        else:
            room.notes.append(note)


def _ending(table: Table) -> str:
    contest = table.view.tournament
    if not contest or not contest.finished or contest.tables == 1:
        return ""
    return outcome(contest, rank_of(table.view, table.me))
