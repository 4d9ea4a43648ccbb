"""A drill's terminal, a line at a time, and its score."""

import asyncio
import re
import sys
import textwrap
import time
from collections.abc import Callable, Sequence
from typing import cast

from holecard_client.coach.count import read_signed
from holecard_client.coach.decisions import Decision, move_name
from holecard_client.coach.review import accuracy
from holecard_client.console.displays import stdio
from holecard_client.console.displays.renderer import write_spans
from holecard_client.console.displays.terminal import Terminal
from holecard_client.console.draw.cards import CARD_ROWS, big_cards
from holecard_client.console.input.draft import Draft
from holecard_client.console.input.intents import LETTERS, Answer, Question, fold, read_line
from holecard_client.console.text.spans import Line, length, wrap
from holecard_client.console.text.words import card_name, card_names
from holecard_common.commands import room
from holecard_protocol.cards import Card
from holecard_protocol.events import Asked
from holecard_protocol.table import Action

_LINE_CHARS = 4096
_ANSWER_COLUMNS = 8
_READING_S = 4.0
_STOP_WORDS = ("q", "quit", "/quit", "exit", "/exit")
_CHART_CELL = re.compile("u[pd]?[hs]?|[dp][hs]")


class Quiz:
    """Each question raises `EOFError` when the player stops."""

    def __init__(self, plain: bool, ascii_cards: bool, keyboard: bool, terminal: Terminal) -> None:
        self._plain = plain
        self._ascii_cards = ascii_cards
        self._keyboard = keyboard
        self._terminal = terminal
        self._printer = stdio.Printer(terminal, ascii_cards=ascii_cards)
        self._draft = Draft()
        self._marks: list[bool] = []

    def say(self, text: str = "") -> None:
        for part in wrap(text, room() - 1) if text and not self._plain else [text]:
            self._printer.print(part)

    def ask(self, prompt: str) -> str:
        if self._keyboard:
            if len(prompt) + _ANSWER_COLUMNS > room():
                whole = re.sub(r"(?<!\S)(\S) ", "\\1\0", prompt)  # a key stays with its move
                for part in textwrap.wrap(whole, room() - 1):
                    self._printer.print(part.replace("\0", " "))
                prompt = ""
            line = asyncio.run(stdio.ask(f"{prompt} >".lstrip(), self._terminal, draft=self._draft))
        else:
            self._printer.print(prompt)
            line = self._piped_line()
        if fold(line) in _STOP_WORDS or self._terminal.broken:
            raise EOFError
        return line

    def ask_move(self, decision: Decision, hint: Callable[[], str]) -> tuple[str, bool]:
        """The move, and whether it was hinted. It takes the table's words and the chart's."""
        actions = cast(tuple[Action, ...], decision.actions)
        question = Question(Asked(0, 0, "offer" if decision.is_offer else "turn", actions))
        if not decision.is_offer:
            prompt = "  ".join(f"{LETTERS[action]} {action.capitalize()}" for action in actions)
        else:
            when = ", before the dealer peeks" * (decision.offer == "surrender")
            prompt = f"{move_name(decision.offer).capitalize()}{when}? y Yes  n No"
        hinted = False
        while True:
            line = fold(self.ask(f"{prompt}  ? Hint"))
            if _CHART_CELL.fullmatch(line):
                line = line[0].replace("u", LETTERS["surrender"])
            if isinstance(intent := read_line(line, question, 0), Answer):
                return intent.action, hinted
            hinted |= (wants_hint := line in ("?", "hint", "/hint"))
            self.say(hint() if wants_hint else "That is none of these moves. q stops.")

    def ask_count(self, prompt: str) -> float | None:
        """None if the player wants to be told."""
        while fold(line := self.ask(prompt)) != "?":
            if (number := read_signed(line)) is not None:
                return number
            self.say("Type a number, such as 3, 0 or -2. ? tells you, and q stops.")
        return None

    def mark(self, is_right: bool, correction: str) -> None:
        self._marks.append(is_right)
        self.say("Right." if is_right else f"No: {correction}")

    def leave_time_to_read(self) -> None:
        """Before the chart scrolls the last correction away."""
        if not self._plain and self._marks[-1:] == [False]:
            time.sleep(_READING_S)

    def score(self) -> str:
        asked = len(self._marks)
        if not asked:
            return "You answered no question without a hint."
        wrong = self._marks.count(False)
        return f"You got {asked - wrong:,} of {asked:,} right ({accuracy(asked, wrong)})."

    def _piped_line(self) -> str:
        try:
            line = sys.stdin.readline(_LINE_CHARS) if sys.stdin else ""
        except UnicodeError:
            self.say(f"The input is not {sys.stdin.encoding} text.")
            line = ""
        if not line:
            raise EOFError
        return line

    def show_hand(self, decision: Decision) -> None:
        if self._plain:
            self.say(
                f"You have {card_names(decision.cards)}. Dealer shows {card_name(decision.up)}."
            )
            return
        dealer = _labelled("DEALER", [decision.up, None])
        yours = _labelled("YOU", decision.cards)
        beside = [left + right for left, right in zip(dealer, yours, strict=True)]
        self._draw(beside if length(beside[0]) < room() else dealer + yours)

    def deal(self, cards: Sequence[Card], pace_s: float) -> None:
        """Each card takes the last one's place, so that it must be counted as it comes."""
        if not pace_s:
            self.say(card_names(cards))
            return
        for place, card in enumerate(cards):
            if self._plain:
                self.say(card_name(card))
            else:
                # It moves from side to side, or two like cards would pass for one.
                self._draw(_labelled(" " * 16 * (place % 2), [card]))
            time.sleep(pace_s)
            if not self._plain:
                output = self._terminal.open_output()
                output.cursor_up(CARD_ROWS)
                output.erase_down()
                output.flush()

    def _draw(self, lines: list[Line]) -> None:
        output = self._terminal.open_output()
        for line in lines:
            write_spans(output, line, output.get_default_color_depth(), self._ascii_cards)
            output.write("\n")
        output.flush()


def _labelled(label: str, cards: Sequence[Card | None]) -> list[Line]:
    rows = enumerate(big_cards(cards, room()) or [])
    blank = " " * len(label)
    return [[("strong", f"{label if n == 1 else blank:>8}  "), *row] for n, row in rows]
