"""`holecard drill`: practise the chart, or counting, one question after another."""

import contextlib
import io
import math
import random
import sys
import time
import unicodedata
from collections.abc import Sequence
from typing import cast

import click

from holecard_client.coach.count import NO_HI_LO, running_count, signed
from holecard_client.coach.decisions import Decision, bets, better_to
from holecard_client.coach.drill import Drill, shoe_cards
from holecard_client.coach.judge import judge
from holecard_client.coach.record import STICKS_AFTER, Record, Tally
from holecard_client.coach.review import accuracy
from holecard_client.commands.rules import advised_rules, rules_in_words
from holecard_client.console.displays.renderer import write_spans
from holecard_client.console.displays.stdio import Printer
from holecard_client.console.draw.cards import CARD_ROWS, big_cards
from holecard_client.console.input.intents import LETTERS, Answer, Question, read_line
from holecard_client.console.local_files import data_folder
from holecard_client.console.startup.runner import DisplayMode, choose_display_mode
from holecard_client.console.text.spans import Line, wrap
from holecard_client.console.text.words import card_name, card_names, counted
from holecard_client.odds import chart
from holecard_common.commands import Command
from holecard_common.flags import (
    Count,
    Duration,
)
from holecard_protocol.cards import DECK, Card
from holecard_protocol.events import Asked
from holecard_protocol.rules import Rules
from holecard_protocol.table import Action

_CARDS_A_QUESTION = range(8, 17)
_LINE_CHARS = 4096
_READING_S = 4.0
_STOP_WORDS = ("q", "quit", "/quit", "exit", "/exit")


@click.command(cls=Command)
@advised_rules
@click.option(
    "--questions", type=Count(1), default=20, metavar="N", help="How many to ask. Default: 20."
)
@click.option("--count", "counting", is_flag=True, help="Practise the Hi-Lo count instead.")
@click.option(
    "--pace",
    type=Duration(0, 60),
    metavar="SECONDS",
    help="With --count, how long each card is shown. Default: 1, or 0 on a pipe.",
)
@click.option("--plain", is_flag=True, help="Write cards, and draw none. Automatic on a pipe.")
@click.option("--ascii", "ascii_cards", is_flag=True, help="Write cards as Ks 10h.")
def drill(
    rules: Rules, questions: int, counting: bool, pace: float | None, plain: bool, ascii_cards: bool
) -> None:
    """Practise the best move, on the hands that you get wrong and that cost the most."""
    if pace is not None and not counting:
        raise click.UsageError("--pace is for the counting drill: add --count.")
    if counting and rules.spanish_21:
        raise click.ClickException(NO_HI_LO)
    mode = choose_display_mode(plain, ascii_cards)
    quiz = _Quiz(mode)
    if counting:
        _drill_count(quiz, rules, questions, float(mode.keyboard) if pace is None else pace)
    else:
        with contextlib.closing(Record(data_folder(), quiz.say)) as record:
            _drill_chart(quiz, rules, questions, record)


class _Quiz:
    """The terminal, a line at a time, and the score."""

    def __init__(self, mode: DisplayMode) -> None:
        self._mode = mode
        self._printer = Printer(mode.terminal, ascii_cards=mode.ascii_cards)
        self._marks: list[bool] = []
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")

    def say(self, text: str = "") -> None:
        for part in wrap(text, chart.WIDTH - 1) if text and not self._mode.plain else [text]:
            self._printer.print(part)

    def ask(self, prompt: str) -> str:
        """Raises `EOFError` when the player stops."""
        self._printer.write(f"{prompt} > " if self._mode.keyboard else f"{prompt}\n")
        line = sys.stdin.readline(_LINE_CHARS) if sys.stdin else ""
        if not line or line.strip().lower() in _STOP_WORDS or self._mode.terminal.broken:
            raise EOFError
        return line.strip().lstrip("\ufeff")

    def mark(self, is_right: bool, correction: str) -> None:
        self._marks.append(is_right)
        self.say("Right." if is_right else f"No: {correction}")

    def leave_time_to_read(self) -> None:
        """Before the chart scrolls the last correction away."""
        if not self._mode.plain and not self._marks[-1]:
            time.sleep(_READING_S)

    def score(self) -> str:
        asked = len(self._marks)
        if not asked:
            return "You answered no question."
        wrong = self._marks.count(False)
        return f"You got {asked - wrong:,} of {asked:,} right ({accuracy(asked, wrong)})."

    def show_hand(self, decision: Decision) -> None:
        if self._mode.plain:
            self.say(
                f"You have {card_names(decision.cards)}. Dealer shows {card_name(decision.up)}."
            )
            return
        dealer = _labelled("DEALER", [decision.up, None])
        yours = _labelled("YOU", decision.cards)
        self._draw([left + right for left, right in zip(dealer, yours, strict=True)])

    def deal(self, cards: Sequence[Card], pace_s: float) -> None:
        """Each card takes the last one's place, so that it must be counted as it comes."""
        if not pace_s:
            self.say(card_names(cards))
            return
        for place, card in enumerate(cards):
            if self._mode.plain:
                self.say(card_name(card))
            else:
                # It moves from side to side, or two like cards would pass for one.
                self._draw(_labelled(" " * 16 * (place % 2), [card]))
            time.sleep(pace_s)
            if not self._mode.plain:
                output = self._mode.terminal.open_output()
                output.cursor_up(CARD_ROWS)
                output.erase_down()
                output.flush()

    def _draw(self, lines: list[Line]) -> None:
        output = self._mode.terminal.open_output()
        for line in lines:
            write_spans(output, line, output.get_default_color_depth(), self._mode.ascii_cards)
            output.write("\n")
        output.flush()


def _labelled(label: str, cards: Sequence[Card | None]) -> list[Line]:
    rows = enumerate(big_cards(cards, chart.WIDTH) or [])
    blank = " " * len(label)
    return [[("strong", f"{label if n == 1 else blank:>8}  "), *row] for n, row in rows]


def _drill_chart(quiz: _Quiz, rules: Rules, questions: int, record: Record) -> None:
    quiz.say(f"{rules_in_words(rules)} Type a move, then Enter. q stops.")
    hands = Drill(rules, record.cells(rules), random.Random())
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        for number in range(1, questions + 1):
            decision = hands.ask()
            quiz.say()
            quiz.say(f"Question {number:,} of {questions:,}: {decision.name}")
            quiz.show_hand(decision)
            played = _ask_move(quiz, decision)
            judgment = judge(decision, played, explain=True)
            hands.answered(judgment)
            record.add(Tally(answers=[(rules, judgment)]))
            better = f"{better_to(judgment.best)}, by {bets(judgment.cost)}."
            quiz.mark(not judgment.is_mistake, f"{better} {judgment.reason}")
        quiz.leave_time_to_read()
    # The chart, the score and the shell's prompt fit in 24 rows.
    chart.echo(["", *chart.chart_lines(hands.chart())])
    if weak := len(hands.weak):
        marked = f"{chart.MARK} marks {counted(weak, 'weak cell')}"
        quiz.say(f"{quiz.score()} {marked}: {STICKS_AFTER} right in a row clears one.")
    else:
        quiz.say(f"{quiz.score()} You have no weak cells.")


def _ask_move(quiz: _Quiz, decision: Decision) -> str:
    """It takes the words that the table takes."""
    actions = cast(tuple[Action, ...], decision.actions)
    question = Question(Asked(0, 0, "offer" if decision.is_offer else "turn", actions))
    if decision.is_offer:
        prompt = "Surrender, before the dealer peeks? y Yes  n No"
    else:
        prompt = "  ".join(f"{LETTERS[action]} {action.capitalize()}" for action in actions)
    while True:
        intent = read_line(quiz.ask(prompt), question, 0)
        if isinstance(intent, Answer):
            return intent.action
        quiz.say("That is none of these moves. q stops.")


def _drill_count(quiz: _Quiz, rules: Rules, questions: int, pace_s: float) -> None:
    quiz.say("Hi-Lo: 2 to 6 count +1, 7 to 9 count 0, and ten-values and Aces count -1.")
    quiz.say("The true count is the running count over the decks left, rounded toward zero.")
    quiz.say("q stops.")
    shoe: list[Card] = []
    size = len(shoe_cards(rules))
    running = 0
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        for number in range(1, questions + 1):
            quiz.say()
            is_spent = 100 * (size - len(shoe)) > rules.penetration * size
            if is_spent or len(shoe) <= _CARDS_A_QUESTION[-1]:
                shoe = random.sample(shoe_cards(rules), size)
                running = 0
                quiz.say("A new shoe: the count starts from 0.")
            quiz.say(f"Question {number:,} of {questions:,}")
            cards = [shoe.pop() for _ in range(random.choice(_CARDS_A_QUESTION))]
            quiz.deal(cards, pace_s)
            running += running_count(cards)
            quiz.mark(_ask_count(quiz, "Running count?") == running, f"it is {signed(running)}.")
            decks = max(round(2 * len(shoe) / len(DECK)), 1) / 2
            true = math.trunc(running / decks)
            answer = _ask_count(quiz, f"Decks left: {decks:g}. True count?")
            divided = f"{signed(running)} divided by {decks:g}"
            quiz.mark(answer == true, f"{divided}, rounded toward zero, is {signed(true)}.")
    quiz.say()
    quiz.say(quiz.score())


def _ask_count(quiz: _Quiz, prompt: str) -> int:
    while True:
        typed = unicodedata.normalize("NFKC", quiz.ask(prompt))
        try:
            return int(typed.translate({ord("−"): "-", ord("–"): "-"}).replace("- ", "-"))
        except ValueError:
            quiz.say("Type a whole number, such as 3, 0 or -2.")
