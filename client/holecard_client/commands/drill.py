"""`holecard drill`: practise the chart, the count or index plays, one question after another."""

import contextlib
import functools
import os
import random
from collections.abc import Iterator

import click
from msgspec.structs import replace

from holecard_client.coach.count import tags_in_words
from holecard_client.coach.decisions import Decision, bets, move_phrase
from holecard_client.coach.drills.chart import KINDS, ChartDrill
from holecard_client.coach.drills.counting import CountDrill
from holecard_client.coach.drills.indices import IndexDrill
from holecard_client.coach.index_plays import indices_against
from holecard_client.coach.judge import hint, judge
from holecard_client.coach.plan import NO_COUNT, Plan, read_plan_indices
from holecard_client.coach.record import STICKS_AFTER, Record, Tally
from holecard_client.coach.review import marked
from holecard_client.commands.rules import advised_rules, rules_in_words
from holecard_client.console.coach.advice import hint_sentence, index_hint_sentence
from holecard_client.console.displays.quiz import Quiz
from holecard_client.console.local_files import LocalFiles, data_folder
from holecard_client.console.startup.runner import choose_display_mode
from holecard_client.console.text.words import counted
from holecard_client.counting.counts import COUNTS, read_count, signed
from holecard_client.counting.indices import LIST_NAMES
from holecard_client.odds import chart
from holecard_common.commands import Command
from holecard_common.flags import Count, Duration
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules

_KEYS = "Type a move, then Enter. q stops."


@click.command(cls=Command)
@click.argument("words", nargs=-1, metavar="[WHAT]...")
@advised_rules
@click.option(
    "--questions", type=Count(1), default=20, metavar="N", help="How many to ask. Default: 20."
)
@click.option("--count", "counting", is_flag=True, help="Practise keeping the count instead.")
@click.option("--indices", is_flag=True, help="Practise the move at a given count instead.")
@click.option(
    "--pace",
    type=Duration(0, 60),
    metavar="SECONDS",
    help="With --count, how long each card is shown. Default: 1, or 0 on a pipe.",
)
@click.option("--plain", is_flag=True, help="Write cards, and draw none. Automatic on a pipe.")
@click.option("--ascii", "ascii_cards", is_flag=True, help="Write cards as Ks 10h.")
def drill(
    rules: Rules,
    words: tuple[str, ...],
    questions: int,
    counting: bool,
    indices: bool,
    pace: float | None,
    plain: bool,
    ascii_cards: bool,
) -> None:
    """Practise the best move, on the hands that you get wrong and that cost the most.

    WHAT chooses the hands: hard, soft, pairs or surrender. With --count or --indices it may name
    your count, such as zen, and your indices: auto, i18, i18+fab4 or a file. Both are remembered.
    """
    if pace is not None and (indices or not counting):
        raise click.UsageError("--pace is for the counting drill: use --count alone.")
    if (counting or indices) and rules.spanish_21:
        raise click.ClickException(NO_COUNT)
    files = LocalFiles(data_folder())
    kinds, plan = _read_words(words, before := files.recall().plan, counting, indices)
    if "surrender" in kinds and rules.surrender == "none":
        raise click.UsageError("These rules have no surrender. Add --rule LS, or --preset vegas.")
    if plan != before:
        files.remember(plan=plan)
    mode = choose_display_mode(plain, ascii_cards)
    quiz = Quiz(*mode)
    for warning in files.warnings:
        quiz.say(warning)
    record = Record(files.folder, quiz.say)
    quiz.say(rules_in_words(rules, counted=counting or indices))
    if indices:
        _drill_indices(quiz, rules, plan, kinds, questions, record)
    elif counting:
        pace_s = float(mode.keyboard) if pace is None else pace
        _drill_count(quiz, rules, plan, pace_s, questions, record)
    else:
        _drill_chart(quiz, rules, kinds, questions, record)


def _read_words(
    words: tuple[str, ...], plan: Plan, counting: bool, indices: bool
) -> tuple[set[str], Plan]:
    """The kinds of hand, and the plan with any count or indices that were named."""
    kinds = set()
    for word in words:
        named = {word.lower().removesuffix("s") for word in word.replace(",", " ").split()}
        try:
            if named and named <= KINDS and (indices or not counting):
                kinds |= named
            elif indices and (word.lower() in LIST_NAMES or os.path.exists(word)):
                plan = replace(plan, indices=read_plan_indices(word, may_be_file=True))
            elif counting or indices:
                plan = replace(plan, count=str(read_count(word)))
            else:
                counts = ", ".join(COUNTS)
                raise OptionError(f"Choose hard, soft, pairs or surrender. --count takes {counts}.")
        except OptionError as error:
            lists = f" Indices are {', '.join(LIST_NAMES)} or a file." * indices
            raise click.UsageError(f"{word!r:.60}: {error}{lists}") from None
    return kinds, plan


def _drill_chart(quiz: Quiz, rules: Rules, kinds: set[str], questions: int, record: Record) -> None:
    quiz.say(_KEYS)
    hands = ChartDrill(rules, record.cells(rules), random.Random(), kinds)
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        for heading in _headings(quiz, questions):
            decision = hands.ask()
            quiz.say(f"{heading}: {decision.name}")
            quiz.show_hand(decision)
            played, hinted = quiz.ask_move(decision, functools.partial(_hint, decision))
            judgment = judge(decision, played, explain=True)
            if hinted and not judgment.is_mistake:
                hands.bring_back()
                quiz.say("Right, with a hint. This hand will come back.")
                continue
            hands.answered(judgment)
            is_right = not judgment.is_mistake
            record.add(Tally(marked("chart_drill", is_right), answers=[(rules, judgment)]))
            better = f"better to {move_phrase(decision, judgment.best)}, by {bets(judgment.cost)}."
            quiz.mark(is_right, f"{better} {judgment.reason}")
        quiz.leave_time_to_read()
    quiz.say()
    quiz.say(rules_in_words(rules))
    chart.echo(chart.chart_lines(hands.chart()))
    if weak := len(hands.weak):
        marks = f"{chart.MARK} marks {counted(weak, 'weak cell')}"
        quiz.say(f"{quiz.score()} {marks}, until {STICKS_AFTER} right in a row.")
    else:
        quiz.say(f"{quiz.score()} You have no weak cells.")


def _hint(decision: Decision) -> str:
    """A drill's hand does come from a fresh shoe, so that goes without saying."""
    return hint_sentence(decision, replace(hint(decision), is_fresh=False))


def _drill_indices(
    quiz: Quiz, rules: Rules, plan: Plan, kinds: set[str], questions: int, record: Record
) -> None:
    quiz.say(f"Count: {plan.count}. Indices: {plan.indices_name}. {_KEYS}")
    plays = IndexDrill(rules, indices_against(plan, rules), kinds, random.Random())
    which = "true" if plan.system.is_balanced else "running"
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        for heading in _headings(quiz, questions):
            if not (question := plays.ask()):
                raise click.ClickException("Your indices have no such play under these rules.")
            decision, count, answer = question
            quiz.say(f"{heading}: {decision.name}, at a {which} count of {signed(count)}")
            quiz.show_hand(decision)
            told = functools.partial(index_hint_sentence, decision, answer)
            played, hinted = quiz.ask_move(decision, told)
            is_right = played == answer.move
            plays.answered(is_right and not hinted)
            if hinted and is_right:
                quiz.say("Right, with a hint. This hand will come back.")
                continue
            record.add(Tally(marked("index_drill", is_right)))
            quiz.mark(
                is_right, f"{move_phrase(decision, answer.move)}. Your index: {answer.index}."
            )
    quiz.say()
    quiz.say(quiz.score())


def _drill_count(
    quiz: Quiz, rules: Rules, plan: Plan, pace_s: float, questions: int, record: Record
) -> None:
    count = plan.system
    quiz.say(f"{count.name}: {tags_in_words(count)}.")
    if count.is_balanced:
        quiz.say("The true count is the running count over the decks left, rounded down.")
    quiz.say("? tells you, and q stops.")
    shoe = CountDrill(rules, count, random.Random())

    def ask(prompt: str, answer: float, correction: str) -> None:
        is_right = quiz.ask_count(prompt) == answer
        record.add(Tally(marked("count_drill", is_right)))
        quiz.mark(is_right, f"{correction} is {signed(answer)}.")

    with contextlib.suppress(EOFError, KeyboardInterrupt):
        for heading in _headings(quiz, questions):
            is_new_shoe, cards, (running, decks, true) = shoe.ask()
            if is_new_shoe:
                quiz.say(f"A new shoe: the count starts from {signed(count.start(rules.decks))}.")
            quiz.say(heading)
            quiz.deal(cards, pace_s)
            ask("Running count?", running, "it")
            if count.is_balanced:
                divided = f"{signed(running)} divided by {decks:g}, rounded down,"
                ask(f"Decks left: {decks:g}. True count?", true, divided)
    quiz.say()
    quiz.say(quiz.score())


def _headings(quiz: Quiz, questions: int) -> Iterator[str]:
    for number in range(1, questions + 1):
        quiz.say()
        yield f"Question {number:,} of {questions:,}"
