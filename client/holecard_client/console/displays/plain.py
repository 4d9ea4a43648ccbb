"""The plain console: a sentence for each event, for screen readers, dumb terminals and scripts."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence

from holecard_client.console import commands
from holecard_client.console.club.season import season_page
from holecard_client.console.coach.advice import edge_sentence
from holecard_client.console.controller import Controller
from holecard_client.console.displays.line_editor import LineEditor, carry_out, intent_of
from holecard_client.console.displays.stdio import PipedLines, Printer
from holecard_client.console.draw.frame import Choice
from holecard_client.console.input.intents import Answer, Command, Intent, fold, may_answer
from holecard_client.console.lobby.draw import emptiness, page_note, seated, table_title
from holecard_client.console.lobby.form import Form
from holecard_client.console.pages import Block, Page
from holecard_client.console.table.model import Table
from holecard_client.console.table.narration import Note, is_broke, opening_notes
from holecard_client.console.table.status import choices, headline
from holecard_client.console.text.spans import unstyled
from holecard_client.console.text.words import (
    CHEAT_WARNING,
    card_names,
    mode_name,
    rule_sentences,
    rules_name,
    settings_sentence,
    total_name,
)
from holecard_client.console.tournament import ranking
from holecard_client.console.tournament.pages import tournament_page
from holecard_client.console.tournament.room import Room
from holecard_client.following import is_running
from holecard_protocol.credits import format_credits
from holecard_protocol.rules import PRESETS, Rules
from holecard_protocol.tournament import TournamentListing

_NAMED_ENTRANTS = 24  # unasked, since each is read out
_PAGE_COLUMNS = 200  # a reader stumbles over lines that were broken for it
# A page of more blocks than this is printed a few at a time.
_LONG_PAGE = 150
_BLOCKS_A_TURN = 25


class Plain:
    """What both plain consoles say."""

    def __init__(self, controller: Controller, printer: Printer) -> None:
        self.controller = controller
        self.printer = printer
        self._prompted = ""
        self._scene: tuple[str, str, int, int] | None = None  # of the room that was last described
        self._loop = asyncio.get_running_loop()
        self._prompting: asyncio.Handle | None = None

    def changed(self) -> None:
        # Once for a whole burst of events, when the table has come to rest.
        if not self._prompting:
            self._prompting = self._loop.call_soon(self.prompt)

    def prompt(self) -> None:
        self._prompting = None
        table = self.controller.table
        if self.printer.terminal.broken:
            self.controller.end()
        if self.controller.over.done():
            return
        if room := self.controller.room:
            self._describe(room)
        if not table:
            return
        question = table.question
        offered = " ".join(map(_sentence, choices(table)))
        key = str(question.asked.decision) if question else offered
        if key != self._prompted and question:
            self._ask(table, offered)
        elif key != self._prompted and offered:
            self.tell(offered)
        self._prompted = key

    def _describe(self, room: Room) -> None:
        """All of it when its phase or stage is new, and else only a change in what you can do."""
        tournament = room.tournament
        if room.is_being_seated:
            return
        scene = (room.code, tournament.phase, tournament.stage, tournament.tables)
        offered = " ".join(map(_sentence, room.choices()))
        # The results say who won, and a countdown is said once.
        situation = room.headline() if is_running(tournament) else ""
        counts_down = room.in_break or room.starts_in_s is not None
        key = f"{scene} {offered} {'' if counts_down else situation}"
        if scene != self._scene and room.at_tables:
            self.controller.start(self._tell_tables(room))
        elif scene != self._scene:
            page = tournament_page(tournament, tournament.entrants[:_NAMED_ENTRANTS], [])
            Plain.show(self, page)
            if tournament.phase == "open":
                self.tell(self.controller.launch.inviting(room.code))
            if tournament.phase == "finished" and tournament.season:
                self.controller.start(self._tell_season(room))
        if key != self._prompted:
            self.tell(f"{situation} {offered}".strip())
        self._scene = scene
        self._prompted = key

    async def _tell_tables(self, room: Room) -> None:
        await self.controller.tournaments.refresh(room)
        if room is self.controller.room and (tables := room.page()):
            Plain.show(self, tournament_page(room.tournament, [], tables))

    async def _tell_season(self, room: Room) -> None:
        await self.controller.tournaments.refresh(room)
        if room.season:
            Plain.show(self, season_page(room.season, room.season.rows[:_NAMED_ENTRANTS]))

    def _ask(self, table: Table, offered: str) -> None:
        clock = table.clock()
        time = f" {math.ceil(clock[0])} seconds." if clock else ""
        self.tell(f"{headline(table)[1].rstrip('.')}. {offered}{time}".replace("?.", "?"))

    def moved(self) -> None:
        self._prompted = ""
        self._scene = None
        if self.controller.table:
            for sentence in _arrival(self.controller.table, self.controller.solo):
                self.note(Note(sentence))
        elif self.controller.room:
            self.changed()
        elif not self.controller.over.done():
            self.controller.start(self._list())

    async def _list(self) -> None:
        if not self.controller.table and not self.controller.room:
            await commands.run(self.controller, Command("tables"))

    def note(self, note: Note) -> None:
        self.printer.print(str(note))

    def tell(self, text: str) -> None:
        self.note(Note(text))

    def show(self, page: Page) -> None:
        self.tell(page.title)
        if len(page.body) > _LONG_PAGE:
            self.controller.start(self._print_in_turns(page.body))
        else:
            self._print(page.body)
        if page.edge_of:
            self.controller.start(self._tell_edge(page.edge_of))

    def _print(self, blocks: Sequence[Block]) -> None:
        for line in Page("", blocks).lines(_PAGE_COLUMNS):
            self.printer.print(unstyled(line).rstrip())

    async def _print_in_turns(self, blocks: Sequence[Block]) -> None:
        """Other consoles in this process must not wait for a list of a thousand entrants."""
        for start in range(0, len(blocks), _BLOCKS_A_TURN):
            self._print(blocks[start : start + _BLOCKS_A_TURN])
            await asyncio.sleep(self.printer.terminal.rest_s())

    async def _tell_edge(self, rules: Rules) -> None:
        self.tell(await edge_sentence(self.controller.coach.advisor, rules))

    def show_lobby(self) -> None:
        lobby = self.controller.lobby
        if self.controller.table or self.controller.room:
            return
        more = f" Tables {page_note(lobby)}: /next, /back." if page_note(lobby) else ""
        self.tell(f"The lobby, {lobby.online:,} online.{more if lobby.tables else ''}")
        if others := self.controller.lounge.others(_NAMED_ENTRANTS):
            self.tell(f"Online: {others}. /say chats with the lobby.")
        for place, table in enumerate(lobby.tables, 1):
            mode = (
                "Tournament" if isinstance(table, TournamentListing) else mode_name(table.settings)
            )
            about = f"{mode}. {rules_name(table.rules)}. {seated(table)}"
            warning = f" {CHEAT_WARNING}" * table.rules.second_chances
            self.tell(f"{place}: {table_title(table)}. {about}{warning}")
        if lobby.tables:
            self.tell("A number joins, and w before it watches. /tables looks again.")
        else:
            self.tell(emptiness(lobby))
        self.tell(
            "c: Create a table. t: Tournament. j: Quick join. p: Play solo. /join CODE. /help."
        )

    def set_up(self, form: Form) -> None:
        self.tell(f"Type /{form.command}, a name, and any options: /{form.command} {form.example}")
        rule = "house rule" if self.controller.launch.over_ssh else "rule in holecard --help"
        self.tell(f"preset: {', '.join(PRESETS)}. Each {rule} is an option too.")
        for key, option in list(form.options.items())[1:]:
            usual = str(form.value(key)).lower() or "none"
            self.tell(f"{option.names[-1]}: {option.takes}; default {usual}. {option.description}")

    def ring(self) -> None:
        pass

    def begin(self) -> None:
        if not self.controller.table:
            self.moved()
        self.changed()


class Typed(Plain):
    """For a person at a keyboard. The input rules are those of the full screen."""

    def __init__(self, controller: Controller, printer: Printer) -> None:
        super().__init__(controller, printer)
        self._editor = LineEditor(controller)
        self._then: Callable[[], Awaitable[None]] | None = None
        self._reading = False  # a page was printed, and no key has been pressed since

    async def run(self) -> None:
        with self.printer.terminal.keys(self._press, self.controller.may_suspend):
            self.begin()
            await asyncio.wait([self.controller.over])
            self.printer.echo("")

    def changed(self) -> None:
        self._editor.follow()
        self.controller.set_reading(self._reading or self._then is not None)
        super().changed()

    def prompt(self) -> None:
        super().prompt()
        self.printer.echo(self._editor.draft.text)
        self._editor.shown()

    def moved(self) -> None:
        self._editor.start_afresh()
        super().moved()

    def confirm(self, question: str, then: Callable[[], Awaitable[None]]) -> None:
        self._then = then
        self.tell(f"{question} Press y or n.")

    def show(self, page: Page) -> None:
        self._reading = True
        super().show(page)

    def ring(self) -> None:
        self.printer.write("\a")

    def _press(self, key: str, text: str) -> None:
        editor = self._editor
        then = self._then
        self._then = None
        self._reading = False
        if key != "enter":
            editor.timing.other_key()
        if key == "gone":
            self.controller.end(leave=False)
        elif then:
            editor.timing.ignore_enter()
            if fold(text) == "y" or (then == self.controller.quit and key in ("c-c", "c-d")):
                self.controller.start(then())
            else:
                self.tell("Playing on.")
        elif key in ("c-c", "c-d") and not editor.draft.text:
            self.confirm(commands.quit_question(self.controller), self.controller.quit)
        elif key == "f1":
            carry_out(self.controller, Command("help"))
        elif key == "enter":
            if editor.draft.text:
                self.printer.keep_line()
            editor.enter(self._act)
        elif key not in ("left", "right", "home", "c-a"):  # the echo's cursor stays at the end
            editor.press(key, text)
        self.printer.echo(editor.draft.text)
        self.changed()

    def _act(self, intent: Intent) -> None:
        carry_out(self.controller, intent)


class Piped(Plain):
    """For a script. Each line waits for the next decision, and the end of input leaves."""

    def __init__(self, controller: Controller, printer: Printer) -> None:
        super().__init__(controller, printer)
        self._changed = asyncio.Event()

    async def run(self) -> None:
        self.controller.start(self._follow(PipedLines(self._changed.set)))
        await asyncio.wait([self.controller.over])

    def prompt(self) -> None:
        super().prompt()
        self._changed.set()

    def _ask(self, table: Table, offered: str) -> None:
        if table.question and table.question.asked.kind != "ready":
            super()._ask(table, offered)

    def confirm(self, question: str, then: Callable[[], Awaitable[None]]) -> None:
        self.controller.start(then())

    async def _follow(self, lines: PipedLines) -> None:
        controller = self.controller
        self.begin()
        await controller.finish_work()  # the first line may pick a table from the list
        while not controller.over.done():
            self.prompt()
            self._changed.clear()
            table = controller.table
            question = table.question if table else None
            if lines.ended and not lines.waiting:
                if lines.problem:
                    self.tell(lines.problem)
                controller.end()
            elif lines.waiting and not _must_wait(controller, lines.waiting[0]):
                number = question.asked.decision if question else None
                if task := carry_out(controller, intent_of(controller, lines.take(), number)):
                    await task
                await controller.finish_work()
            elif question and question.asked.kind == "ready":
                await controller.answer(Answer(question.asked, "ready"))
            else:
                await self._changed.wait()


def _sentence(choice: Choice) -> str:
    key, text = choice
    return f"{key}: {text}." if key else f"{text[0].upper()}{text[1:].rstrip('.')}."


def _must_wait(controller: Controller, line: str) -> bool:
    """Whether `line` is the answer to a decision that has yet to be asked."""
    table = controller.table
    tournaments = controller.tournaments
    if not (may_answer(line) or fold(line) == "/hint"):
        return False
    if tournaments.still_in and tournaments.in_view is tournaments.own:
        return not (table and table.question)
    if not table or table.asks_count:
        return False
    seat = table.seat
    stakes = table.view.settings.stakes
    if table.question:
        return table.question.asked.kind == "ready"
    if not seat:
        return table.waiting
    in_play = table.view.phase == "playing" and bool(seat.hands)
    return in_play or not (seat.sitting_out or (stakes and is_broke(table.view, seat)))


def _arrival(table: Table, solo: bool) -> list[str]:
    view = table.view
    name = view.settings.name if solo else f"{view.settings.name}, code {view.code}"
    sentences = [
        f"{name}. {settings_sentence(view.settings)}",
        " ".join(rule_sentences(view.rules)),
        *([CHEAT_WARNING] if view.rules.second_chances else []),
    ]
    unit = "chips" if view.tournament else "credits"
    for seat in view.occupied():
        stack = seat.player.stack_tenths
        credits = "" if stack is None else f", with {format_credits(stack)} {unit}"
        credits += f" and a bet of {seat.bet:,}" if seat.bet else ""
        hands = [f"{card_names(hand.cards)} ({total_name(hand.cards)})" for hand in seat.hands]
        held = f", holding {' and '.join(hands)}" if hands and view.phase == "playing" else ""
        sentences.append(f"Seat {seat.number + 1}: {seat.player.name}{credits}{held}.")
    if contest := view.tournament:
        sentences[0] = f"{name}. {ranking.stage_name(contest)}."
        if contest.hand:
            sentences += [note.text for note in opening_notes(view, contest, table.me)]
    if view.phase == "playing":
        sentences.append(f"Dealer shows {card_names(view.dealer)}.")
    return sentences
