"""The plain console: a sentence for each event, for screen readers, dumb terminals and scripts."""

import asyncio
import math
from collections.abc import Awaitable, Callable

from holecard_client.console import commands
from holecard_client.console.advice import edge_sentence
from holecard_client.console.draw.lobby import emptiness, page_note, seated, table_title
from holecard_client.console.entry import Answer, Command, Intent, may_answer
from holecard_client.console.form import SETUP, Form
from holecard_client.console.narration import Note, is_broke
from holecard_client.console.pages import Page
from holecard_client.console.scroll import PipedLines, Scroll, keyboard
from holecard_client.console.status import Choice, choices, headline
from holecard_client.console.table import Table
from holecard_client.console.text import unstyled
from holecard_client.console.typist import Typist, carry_out, intent_of
from holecard_client.console.visit import Visit
from holecard_client.console.words import (
    CHEAT_WARNING,
    card_names,
    mode_name,
    rule_sentences,
    rules_name,
    settings_sentence,
    total_name,
)
from holecard_protocol.credits import format_credits
from holecard_protocol.rules import PRESETS, Rules

_PAGE_COLUMNS = 200  # a reader stumbles over lines that were broken for it


class Plain:
    """What both plain consoles say."""

    def __init__(self, visit: Visit, scroll: Scroll) -> None:
        self.visit, self.scroll = visit, scroll
        self._prompted = ""
        self._loop = asyncio.get_running_loop()
        self._prompting: asyncio.Handle | None = None

    def changed(self) -> None:
        # Once for a whole burst of events, when the table has come to rest.
        if not self._prompting:
            self._prompting = self._loop.call_soon(self.prompt)

    def prompt(self) -> None:
        self._prompting = None
        table = self.visit.table
        if self.scroll.broken:
            self.visit.end()
        if not table or self.visit.over.done():
            return
        question = table.question
        offered = " ".join(map(_sentence, choices(table)))
        key = str(question.asked.decision) if question else offered
        if key != self._prompted and question:
            self._ask(table, offered)
        elif key != self._prompted and offered:
            self.tell(offered)
        self._prompted = key

    def _ask(self, table: Table, offered: str) -> None:
        clock = table.clock()
        time = f" {math.ceil(clock[0])} seconds." if clock else ""
        self.tell(f"{headline(table)[1].rstrip('.')}. {offered}{time}".replace("?.", "?"))

    def moved(self) -> None:
        self._prompted = ""
        if self.visit.table:
            for sentence in _arrival(self.visit.table):
                self.note(Note(sentence))
        elif not self.visit.over.done():
            self.visit.start(self._list())

    async def _list(self) -> None:
        if not self.visit.table:
            await commands.run(self.visit, Command("tables"))

    def note(self, note: Note) -> None:
        self.scroll.print(str(note))

    def tell(self, text: str) -> None:
        self.note(Note(text))

    def show(self, page: Page) -> None:
        self.tell(page.title)
        for line in page.lines(_PAGE_COLUMNS):
            self.scroll.print(unstyled(line).rstrip())
        if page.edge_of:
            self.visit.start(self._tell_edge(page.edge_of))

    async def _tell_edge(self, rules: Rules) -> None:
        self.tell(await edge_sentence(rules))

    def show_lobby(self) -> None:
        lobby = self.visit.lobby
        if self.visit.table:
            return
        more = f" Tables {page_note(lobby)}: /next, /back." if page_note(lobby) else ""
        self.tell(f"The lobby, {lobby.online:,} online.{more if lobby.tables else ''}")
        for place, table in enumerate(lobby.tables, 1):
            about = f"{mode_name(table.settings)}. {rules_name(table.rules)}. {seated(table)}"
            warning = f" {CHEAT_WARNING}" * table.rules.second_chances
            self.tell(f"{place}: {table_title(table)}. {about}{warning}")
        if lobby.tables:
            self.tell("A number joins, and w before it watches. /tables looks again.")
        else:
            self.tell(emptiness(lobby))
        self.tell("c: Create a table. j: Quick join. p: Play solo. /join CODE. /help.")

    def set_up(self, form: Form) -> None:
        self.tell("Type /create, a name, and any options: /create Ours mode=free preset=vegas")
        self.tell(f"preset: {', '.join(PRESETS)}. Each rule in holecard --help is an option too.")
        for key, option in list(SETUP.items())[1:]:
            usual = str(form.value(key)).lower()
            self.tell(f"{key}: {option.takes}; default {usual}. {option.description}")

    def ring(self) -> None:
        pass

    def begin(self) -> None:
        if not self.visit.table:
            self.moved()
        self.changed()


class Typed(Plain):
    """For a person at a keyboard. The input rules are those of the full screen."""

    def __init__(self, visit: Visit, scroll: Scroll) -> None:
        super().__init__(visit, scroll)
        self._typist = Typist(visit)
        self._then: Callable[[], Awaitable[None]] | None = None

    async def run(self) -> None:
        with keyboard(self._press, self.visit.may_suspend):
            self.begin()
            await asyncio.wait([self.visit.over])
            self.scroll.echo("")

    def changed(self) -> None:
        self._typist.follow()
        super().changed()

    def prompt(self) -> None:
        super().prompt()
        self.scroll.echo(self._typist.draft.text)
        self._typist.shown()

    def moved(self) -> None:
        self._typist.start_afresh()
        super().moved()

    def confirm(self, question: str, then: Callable[[], Awaitable[None]]) -> None:
        self._then = then
        self.tell(f"{question} Press y or n.")

    def ring(self) -> None:
        self.scroll.write("\a")

    def _press(self, key: str, text: str) -> None:
        typist, then, self._then = self._typist, self._then, None
        if key != "enter":
            typist.guard.other_key()
        if key == "gone":
            self.visit.end(leave=False)
        elif then:
            typist.guard.ignore_enter()
            if text.lower() == "y" or (then == self.visit.quit and key in ("c-c", "c-d")):
                self.visit.start(then())
            else:
                self.tell("Playing on.")
        elif key in ("c-c", "c-d") and not typist.draft.text:
            self.confirm(commands.quit_question(self.visit), self.visit.quit)
        elif key == "f1":
            carry_out(self.visit, Command("help"))
        elif key == "enter":
            if typist.draft.text:
                self.scroll.keep_line()
            typist.enter(self._act)
        elif key not in ("left", "right", "home", "c-a"):  # the echo's cursor stays at the end
            typist.press(key, text)
        self.scroll.echo(typist.draft.text)

    def _act(self, intent: Intent) -> None:
        carry_out(self.visit, intent)


class Piped(Plain):
    """For a script. Each line waits for the next decision, and the end of input leaves."""

    def __init__(self, visit: Visit, scroll: Scroll) -> None:
        super().__init__(visit, scroll)
        self._stirred = asyncio.Event()

    async def run(self) -> None:
        self.visit.start(self._follow(PipedLines(self._stirred.set)))
        await asyncio.wait([self.visit.over])

    def prompt(self) -> None:
        super().prompt()
        self._stirred.set()

    def _ask(self, table: Table, offered: str) -> None:
        if table.question and table.question.asked.kind != "ready":
            super()._ask(table, offered)

    def confirm(self, question: str, then: Callable[[], Awaitable[None]]) -> None:
        self.visit.start(then())

    async def _follow(self, lines: PipedLines) -> None:
        visit = self.visit
        self.begin()
        await visit.finish_work()  # the first line may pick a table from the list
        while not visit.over.done():
            self.prompt()
            self._stirred.clear()
            table = visit.table
            question = table.question if table else None
            if lines.ended and not lines.waiting:
                visit.end()
            elif lines.waiting and not _must_wait(table, lines.waiting[0]):
                number = question.asked.decision if question else None
                if task := carry_out(visit, intent_of(visit, lines.take(), number)):
                    await task
                await visit.finish_work()
            elif question and question.asked.kind == "ready":
                await visit.answer(Answer(question.asked, "ready"))
            else:
                await self._stirred.wait()


def _sentence(choice: Choice) -> str:
    key, text = choice
    return f"{key}: {text}." if key else f"{text[0].upper()}{text[1:].rstrip('.')}."


def _must_wait(table: Table | None, line: str) -> bool:
    """Whether `line` is the answer to a decision that has yet to be asked."""
    if not table or not (may_answer(line) or line.lower() == "/hint"):
        return False
    seat, stakes = table.seat, table.view.settings.stakes
    if table.question:
        return table.question.asked.kind == "ready"
    if not seat:
        return table.waiting
    in_play = table.view.phase == "playing" and bool(seat.hands)
    return in_play or not (seat.sitting_out or (stakes and is_broke(table.view, seat)))


def _arrival(table: Table) -> list[str]:
    view = table.view
    sentences = [
        f"{view.settings.name}, code {view.code}. {settings_sentence(view.settings)}",
        " ".join(rule_sentences(view.rules)),
        *([CHEAT_WARNING] if view.rules.second_chances else []),
    ]
    for seat in view.occupied():
        stack = seat.player.stack_tenths
        credits = "" if stack is None else f", with {format_credits(stack)} credits"
        hands = [f"{card_names(hand.cards)} ({total_name(hand.cards)})" for hand in seat.hands]
        held = f", holding {' and '.join(hands)}" if hands and view.phase == "playing" else ""
        sentences.append(f"Seat {seat.number + 1}: {seat.player.name}{credits}{held}.")
    if view.phase == "playing":
        sentences.append(f"Dealer shows {card_names(view.dealer)}.")
    return sentences
