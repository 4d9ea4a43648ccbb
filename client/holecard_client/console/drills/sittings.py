"""Each drill from its first question to its score."""

import contextlib
import functools
import random
from collections.abc import Iterator

from msgspec.structs import replace

from holecard_client.coach.count import tags_in_words
from holecard_client.coach.decisions import Decision, bets, move_phrase
from holecard_client.coach.drills.chart import ChartDrill
from holecard_client.coach.drills.counting import CountDrill
from holecard_client.coach.drills.indices import IndexDrill
from holecard_client.coach.index_plays import indices_against
from holecard_client.coach.judge import hint, judge
from holecard_client.coach.plan import Plan
from holecard_client.coach.record import STICKS_AFTER, Record, Tally
from holecard_client.coach.review import marked
from holecard_client.console.coach.advice import hint_sentence, index_hint_sentence
from holecard_client.console.drills.quiz import Quiz
from holecard_client.console.text.words import counted
from holecard_client.counting.counts import signed
from holecard_client.odds import chart
from holecard_common.commands import echo
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules

_KEYS = "Type a move, then Enter. q stops."


def drill_chart(
    quiz: Quiz, rules: Rules, kinds: set[str], questions: int, record: Record, title: str
) -> None:
    """It ends with the chart, under `title`."""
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
    quiz.say(title)
    echo(chart.chart_lines(hands.chart()))
    if weak := len(hands.weak):
        marks = f"{chart.MARK} marks {counted(weak, 'weak cell')}"
        quiz.say(f"{quiz.score()} {marks}, until {STICKS_AFTER} right in a row.")
    else:
        quiz.say(f"{quiz.score()} You have no weak cells.")


def _hint(decision: Decision) -> str:
    """A drill's hand does come from a fresh shoe, so that goes without saying."""
    return hint_sentence(decision, replace(hint(decision), is_fresh=False))


def drill_indices(
    quiz: Quiz, rules: Rules, plan: Plan, kinds: set[str], questions: int, record: Record
) -> None:
    """Raises `OptionError` if there is nothing to ask."""
    quiz.say(f"Count: {plan.count}. Indices: {plan.indices_name}. {_KEYS}")
    plays = IndexDrill(rules, indices_against(plan, rules), kinds, random.Random())
    which = "true" if plan.system.is_balanced else "running"
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        for heading in _headings(quiz, questions):
            if not (question := plays.ask()):
                raise OptionError(
                    f"Your indices ({plan.indices_name}) have no such play under these rules. "
                    "To choose others: holecard drill --indices auto"
                )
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


def drill_count(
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
