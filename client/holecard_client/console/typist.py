"""The input line of a person at a keyboard, in the full screen or the plain console."""

import asyncio
from collections.abc import Callable

from holecard_client.console import commands
from holecard_client.console.draft import Draft
from holecard_client.console.entry import (
    Answer,
    Command,
    Held,
    Intent,
    Question,
    Say,
    read_line,
)
from holecard_client.console.guard import Guard
from holecard_client.console.text import shared_start
from holecard_client.console.visit import Visit


def intent_of(visit: Visit, text: str, number: int | None, *, pasted: bool = False) -> Intent:
    if table := visit.table:
        return read_line(text, table.question, number, pasted=pasted, idle=table.idle)
    return visit.lobby.read_line(text)


def carry_out(visit: Visit, intent: Intent) -> asyncio.Task[None] | None:
    match intent:
        case Answer():
            return visit.answer(intent)
        case Say():
            return visit.start(commands.run(visit, Command("say", intent.text)))
        case Command():
            return visit.start(commands.run(visit, intent))
        case Held():
            visit.display.tell(intent.reason)
    return None


class Typist:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self.draft = Draft()
        self.guard = Guard(asyncio.get_running_loop(), lambda: visit.display.changed())
        self._question: Question | None = None
        self._offered: list[str] = []  # what Tab is stepping through

    @property
    def decision(self) -> int | None:
        """The one that can be answered now."""
        question = self._visit.table.question if self._visit.table else None
        return question.asked.decision if question else None

    def shown(self) -> None:
        """The player has just been shown the table as it now is."""
        self.guard.show(self.decision)

    def follow(self) -> None:
        """When a decision ends, a move that was armed for it goes too. Chat stays."""
        table, draft, old = self._visit.table, self.draft, self._question
        self._question = table.question if table else None
        if old and (not self._question or self._question.asked.decision != old.asked.decision):
            self.guard.show(None)
            if isinstance(read_line(draft.text, old, draft.number, pasted=draft.pasted), Answer):
                draft.replace()

    def start_afresh(self) -> None:
        """Decisions are numbered by table, so no line may go from one table to the next."""
        self.draft, self._question = Draft(), None
        self.guard.show(None)

    def intent(self) -> Intent:
        draft = self.draft
        number = draft.number if draft.text.strip() else self.guard.number
        return intent_of(self._visit, draft.text, number, pasted=draft.pasted)

    def press(self, key: str, text: str = "") -> None:
        """Any key but Enter. `text` is what it types or pastes."""
        draft = self.draft
        if key == "paste":
            draft.paste(text)
        elif key == "text":
            draft.type(text, self.guard.number)
        elif key == "tab":
            self._complete()
        elif key in ("up", "down"):
            draft.recall(1 if key == "up" else -1)
        elif key in ("escape", "c-c"):
            draft.set_aside()
        else:
            draft.edit(key)

    def enter(self, act: Callable[[Intent], object]) -> None:
        intent, empty, table = self.intent(), not self.draft.text.strip(), self._visit.table

        def act_here() -> None:
            if self._visit.table is table:
                act(intent)

        if isinstance(intent, Answer):
            self.draft.replace()
        else:
            self.draft.set_aside()
        self.guard.enter(act_here, empty=empty)

    def _complete(self) -> None:
        draft, offered = self.draft, self._offered
        if not draft.text.startswith("/") or draft.pasted:
            return
        if draft.text in offered and len(offered) > 1:
            draft.replace(offered[(offered.index(draft.text) + 1) % len(offered)])
        elif found := commands.completions(self._visit, draft.text):
            shared = shared_start(found)
            self._offered = found
            draft.replace(shared if len(shared) > len(draft.text) else found[0])
