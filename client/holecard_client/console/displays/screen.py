"""The full screen, apart from any terminal: which of its views is up, and what each key does."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from holecard_client import HolecardError
from holecard_client.console import commands
from holecard_client.console.coach.advice import Edges
from holecard_client.console.controller import Controller
from holecard_client.console.displays.line_editor import LineEditor, carry_out
from holecard_client.console.displays.reader import Reader
from holecard_client.console.draw.frame import Size
from holecard_client.console.input.intents import (
    Answer,
    Command,
    Held,
    Intent,
    Nothing,
    Say,
    fold,
    is_command,
)
from holecard_client.console.lobby.form import Form
from holecard_client.console.lobby.model import is_search
from holecard_client.console.pages import Page, chat_page
from holecard_client.console.table.narration import Note
from holecard_client.console.text.spans import Line

_ENTERING = ("join", "watch", "quick", "solo", "create", "tournament", "rematch")
_MESSAGE_S = 8.0
_LISTING_S = 1.5
_TOURNAMENTS_S = 3.0  # between listings of them, or of their tables, which cost the server more
_BETWEEN_LISTINGS_S = 0.1  # keeps fast typing in the search under the server's message rate


class Confirmation(NamedTuple):
    question: str
    then: Callable[[], Awaitable[None]]


class Screen:
    def __init__(self, controller: Controller) -> None:
        self.controller = controller
        self.editor = LineEditor(controller)
        self.edges = Edges(controller.coach.advisor, self.changed)
        self.reader: Reader | None = None  # of the page that is up
        self.form: Form | None = None
        self.confirmation: Confirmation | None = None
        self.message = ""
        self.news = ""  # such as why you are back in the lobby: it stays until a key is pressed
        self.unread = 0  # lines of chat that came while a page hid them
        self._chat: Reader | None = None
        self.redraw: Callable[[], None] = lambda: None
        self.bell_due = False
        # The table as last drawn, and in what room. Typing and the clock do not change it.
        self.drawn_table: tuple[Size, list[Line]] | None = None
        self._message_timer: asyncio.TimerHandle | None = None
        self._listing_due = asyncio.Event()
        self._entering: asyncio.Task[None] | None = None
        self._kept_filter = ""
        self._held: tuple[str, int | None] = ("", None)  # why, and during which decision

    # What the controller asks of its display

    def changed(self) -> None:
        self.drawn_table = None
        self.editor.follow()
        self.controller.set_reading(bool(self.page or self.confirmation))
        reason, decision = self._held
        if self.message == reason and decision != self.editor.decision:
            self.message = ""  # "It is not your turn" must not outlast its truth
        self.redraw()

    def moved(self) -> None:
        self.drawn_table = None
        self.reader = None
        self.form = None
        self.confirmation = None
        self.message = ""
        self.news = ""
        self._kept_filter = ""
        self.editor.start_afresh()
        self.controller.lobby.clear()
        self.controller.lounge.leave()
        self.list_again()

    def note(self, note: Note) -> None:
        self.drawn_table = None
        lounge = self.controller.lounge
        in_lounge = lounge.is_open and note.speaker is not None
        place = self.controller.table or self.controller.room or (lounge if in_lounge else None)
        if note.lasting and not place:
            self.news = note.text
        elif not place:
            self.tell(note.text)
        elif self.page and not note.drawn:
            self.unread += note.speaker is not None
            if self._chat and self.shows_chat:
                self._chat.page = chat_page(place.notes)

    @property
    def page(self) -> Page | None:
        return self.reader.page if self.reader else None

    @property
    def shows_chat(self) -> bool:
        return self.reader is not None and self.reader is self._chat

    def tell(self, text: str) -> None:
        self.message = text
        if self._message_timer:
            self._message_timer.cancel()
        if text:
            self._message_timer = asyncio.get_running_loop().call_later(_MESSAGE_S, self.tell, "")
        self.redraw()

    def show(self, page: Page) -> None:
        self.reader = Reader(page)
        self.unread = 0
        if page is self.controller.standings:
            self.editor.timing.ignore_enter()
        self.changed()

    def show_lobby(self) -> None:
        self._kept_filter = self.controller.lobby.filter

    def set_up(self, form: Form) -> None:
        self.form = form
        self.editor.draft.replace()

    def confirm(self, question: str, then: Callable[[], Awaitable[None]]) -> None:
        self.confirmation = Confirmation(question, then)

    def ring(self) -> None:
        self.bell_due = True

    # The lobby

    def list_again(self) -> None:
        self._listing_due.set()

    async def keep_listing(self) -> None:
        controller = self.controller
        while True:
            self._listing_due.clear()
            # Rows must not shift under a number that has been typed.
            picking = self.editor.draft.text.lstrip("wW ").strip().isdigit()
            room = controller.room
            if not (controller.table or self.form or picking):
                with contextlib.suppress(HolecardError):
                    if room:
                        await controller.tournaments.refresh(room)
                    else:
                        await controller.lobby.refresh(controller.client, stale_s=_TOURNAMENTS_S)
                        await controller.lounge.refresh(stale_s=_TOURNAMENTS_S)
                self.redraw()
            await asyncio.sleep(_BETWEEN_LISTINGS_S)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_TOURNAMENTS_S if room else _LISTING_S):
                    await self._listing_due.wait()

    # Keys

    def intent(self) -> Intent:
        if self.confirmation:
            return Nothing("STAY")
        if self.page and not self.editor.draft.text.strip():
            return Nothing("BACK")
        return self.editor.intent()

    def press(self, key: str, text: str = "") -> None:
        empty = not self.editor.draft.text
        room = self.controller.room
        lounge = self.controller.lounge
        place = self.controller.table or room or (lounge if lounge.chatting else None)
        self.news = ""
        if key != "enter":
            self.editor.timing.other_key()
            self.message = ""
        if self.confirmation:
            self._press_in_confirmation(self.confirmation, key, fold(text))
        elif key == "f1":
            carry_out(self.controller, Command("help"))
        elif self.reader and self._press_in_page(self.reader, key, empty):
            pass
        elif self.form:
            self._press_in_form(self.form, key, text)
        elif key in ("c-c", "c-d") and empty:
            self.confirm(commands.quit_question(self.controller), self.controller.quit)
        elif key == "enter":
            self.editor.enter(self._act)
        elif self._switches_chat(key):
            lounge.chatting = not lounge.chatting
            self.controller.lobby.search(self._kept_filter)
            self.list_again()
        elif not place:
            self._press_in_lobby(key, text)
        elif key == "pageup":
            self.reader = self._chat = Reader(chat_page(place.notes), following=True)
        elif room and key in ("up", "down") and room.tournament.tables > room.page_size:
            room.turn(1 if key == "down" else -1)
            self.list_again()
        else:
            self.editor.press(key, text)
        self.changed()

    def _switches_chat(self, key: str) -> bool:
        """In the lobby, Tab goes to and from the chat, and Esc on an empty line leaves it."""
        controller = self.controller
        text = self.editor.draft.text
        if controller.table or controller.room or not controller.lounge.is_open:
            return False
        leaves = key == "escape" and controller.lounge.chatting and not text
        return leaves or (key == "tab" and not is_command(text))

    def _act(self, intent: Intent) -> None:
        if not isinstance(intent, Nothing):
            self.tell("")
        if isinstance(intent, Held):
            self._held = (intent.reason, self.editor.decision)
        if isinstance(intent, Answer | Say | Command):
            self._close_page()
        if not (isinstance(intent, Command) and intent.name in _ENTERING):
            carry_out(self.controller, intent)
        elif not self._is_entering():
            self._entering = carry_out(self.controller, intent)

    def _is_entering(self) -> bool:
        """A second Enter must not open a second table while the first is on its way."""
        return self._entering is not None and not self._entering.done()

    def _press_in_confirmation(self, asked: Confirmation, key: str, text: str) -> None:
        self.confirmation = None
        self.editor.timing.ignore_enter()
        quitting = asked.then == self.controller.quit
        if (key, text) == ("text", "y") or (quitting and key in ("c-c", "c-d")):
            self.controller.start(asked.then())
        elif (key, text) == ("text", "l") and quitting and self.controller.table:
            self.controller.start(self.controller.client.leave())  # the question named any stake

    def _press_in_page(self, reader: Reader, key: str, empty: bool) -> bool:
        rows = max(reader.height - 1, 1)
        steps = {"up": -1, "down": 1, "pageup": -rows, "pagedown": rows}
        if key in steps:
            reader.to_scroll += steps[key]
        elif key == "escape" or (key in ("c-c", "c-d") and empty):
            self._close_page()
        elif key == "enter" and not self.editor.draft.text.strip():
            self.editor.timing.enter(self._close_page, empty=True)
        else:
            return self.form is not None
        return True

    def _close_page(self) -> None:
        self.reader = None
        self.changed()

    def _press_in_form(self, form: Form, key: str, text: str) -> None:
        moves = {"up": -1, "s-tab": -1, "down": 1, "tab": 1}
        if key in moves:
            form.move(moves[key])
        elif key in ("left", "right"):
            form.change(1 if key == "right" else -1)
        elif key in ("text", "paste"):
            form.type(" ".join(text.splitlines()))
        elif key in ("backspace", "delete"):
            form.erase()
        elif key in ("escape", "c-c", "c-d"):
            self.form = None
        elif key == "enter":
            self.editor.timing.enter(lambda: self._create(form), empty=True)

    def _create(self, form: Form) -> None:
        if self.form is form and not self._is_entering():
            self._entering = self.controller.start(commands.create(self.controller, form))

    def _press_in_lobby(self, key: str, text: str) -> None:
        lobby = self.controller.lobby
        draft = self.editor.draft
        before = (lobby.filter, lobby.offset)
        steps = {"up": -1, "down": 1, "pageup": -lobby.page_size, "pagedown": lobby.page_size}
        if key in steps:
            lobby.move(steps[key])
        else:
            if key == "escape":
                self._kept_filter = ""
            self.editor.press(key, text)
            lobby.search(draft.text if is_search(draft.text) else self._kept_filter)
        if (lobby.filter, lobby.offset) != before:
            self.list_again()
