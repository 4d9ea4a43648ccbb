"""The input line of a person at a keyboard, in the full screen or the plain console."""

import asyncio
from collections.abc import Callable

from holecard_client.coach.count import read_signed
from holecard_client.console import commands
from holecard_client.console.controller import Controller
from holecard_client.console.input.draft import Draft
from holecard_client.console.input.intents import (
    Answer,
    Command,
    Held,
    Intent,
    Nothing,
    Question,
    Say,
    fold,
    is_command,
    may_answer,
    read_line,
)
from holecard_client.console.input.key_timing import KeyTiming
from holecard_client.console.text.spans import shared_start
from holecard_protocol.text import clean


def intent_of(
    controller: Controller, text: str, number: int | None, *, pasted: bool = False
) -> Intent:
    if table := controller.table:
        if table.asks_count and (fold(text) == "?" or read_signed(text) is not None):
            return Command("count", text, label="COUNT")
        return read_line(
            text, table.question, number, pasted=pasted, idle=table.idle, no_bets=table.no_bets
        )
    if room := controller.room:
        return room.read_line(text, pasted=pasted)
    if controller.lounge.chatting and (pasted or not is_command(text)):
        return Say(clean(text)) if clean(text) else Nothing("SAY")
    return controller.lobby.read_line(text)


def carry_out(controller: Controller, intent: Intent) -> asyncio.Task[None] | None:
    match intent:
        case Answer():
            return controller.answer(intent)
        case Say():
            return controller.start(commands.run(controller, Command("say", intent.text)))
        case Command():
            return controller.start(commands.run(controller, intent))
        case Held():
            controller.display.tell(intent.reason)
    return None


class LineEditor:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self.draft = Draft()
        self.timing = KeyTiming(asyncio.get_running_loop(), lambda: controller.display.changed())
        self._question: Question | None = None
        self._offered: list[str] = []  # what Tab is stepping through

    @property
    def decision(self) -> int | None:
        """The one that can be answered now."""
        question = self._controller.table.question if self._controller.table else None
        return question.asked.decision if question else None

    def shown(self) -> None:
        """The player has just been shown the table as it now is."""
        self.timing.show(self.decision)

    def follow(self) -> None:
        """When a decision ends, a move that was armed for it goes too. Chat stays."""
        table = self._controller.table
        draft = self.draft
        old = self._question
        self._question = table.question if table else None
        if old and (not self._question or self._question.asked.decision != old.asked.decision):
            self.timing.show(None)
            if isinstance(read_line(draft.text, old, draft.number, pasted=draft.pasted), Answer):
                draft.replace()

    def start_afresh(self) -> None:
        """Decisions are numbered by table, so no move may go from one table to the next.

        A tournament moves you unasked, so there a line of chat that is half typed comes along.
        """
        old = self.draft
        self.draft = Draft()
        if self._controller.tournaments.in_view and (old.pasted or not may_answer(old.text)):
            self.draft.type(old.text, None)
            self.draft.pasted = old.pasted
        self._question = None
        self.timing.show(None)

    def intent(self) -> Intent:
        draft = self.draft
        number = draft.number if draft.text.strip() else self.timing.number
        return intent_of(self._controller, draft.text, number, pasted=draft.pasted)

    def press(self, key: str, text: str = "") -> None:
        """Any key but Enter. `text` is what it types or pastes."""
        draft = self.draft
        if key == "paste":
            draft.paste(text)
        elif key == "text":
            draft.type(text, self.timing.number)
        elif key == "tab":
            self._complete()
        elif key in ("up", "down"):
            draft.recall(1 if key == "up" else -1)
        elif key in ("escape", "c-c"):
            draft.set_aside()
        else:
            draft.edit(key)

    def enter(self, act: Callable[[Intent], object]) -> None:
        intent = self.intent()
        empty = not self.draft.text.strip()
        table = self._controller.table

        def act_here() -> None:
            if self._controller.table is table:
                act(intent)

        if isinstance(intent, Answer):
            self.draft.replace()
        else:
            self.draft.set_aside()
        self.timing.enter(act_here, empty=empty)

    def _complete(self) -> None:
        draft = self.draft
        offered = self._offered
        if not draft.text.startswith("/") or draft.pasted:
            return
        if draft.text in offered and len(offered) > 1:
            draft.replace(offered[(offered.index(draft.text) + 1) % len(offered)])
        elif found := commands.completions(self._controller, draft.text):
            shared = shared_start(found)
            self._offered = found
            draft.replace(shared if len(shared) > len(draft.text) else found[0])
