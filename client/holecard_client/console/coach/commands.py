"""Commands for getting better: hints, the review, your record and the count."""

import contextlib
import re
from collections.abc import Iterator

from msgspec.structs import replace

from holecard_client import Rules
from holecard_client.coach.advisor import NoAnswer
from holecard_client.coach.count import read_signed, tags_in_words
from holecard_client.coach.decisions import Edge
from holecard_client.coach.plan import NO_COUNT, read_plan_indices
from holecard_client.coach.record import Record
from holecard_client.coach.stats import stats_lines
from holecard_client.console.catalogue import command, mistake, table_of
from holecard_client.console.controller import Controller
from holecard_client.console.input.intents import fold
from holecard_client.console.pages import LEARN, Page, report_page
from holecard_client.console.table.narration import Note
from holecard_client.console.text.spans import Line
from holecard_client.counting.counts import COUNTS, read_count, signed
from holecard_common.typed.options import unquoted
from holecard_protocol.options import OptionError

_ON = ("", "on", "yes")
_OFF = ("off", "no", "stop")


@command("hint", "table", "The best move, and why. ? does the same.")
async def _hint(controller: Controller, _: str) -> None:
    table = table_of(controller)
    if table.view.tournament:
        raise mistake(
            "The coach is silent in a tournament: the best move depends on the standings."
        )
    if not await controller.coach.give_hint(table):
        controller.display.tell("A hint comes when it is your turn.")


@command(
    "learn [quiet|off]",
    "anywhere",
    "The game in one screen, then hints and corrections. quiet: corrections only.",
    words=["quiet", "off"],
)
async def _learn(controller: Controller, how: str) -> None:
    coach = controller.coach
    how = fold(how)
    if how not in (*_ON, *_OFF, "quiet", "quietly"):
        raise mistake("Write it as /learn, /learn quiet or /learn off")
    coach.learning = how not in _OFF
    coach.quiet = how.startswith("quiet")
    controller.files.remember(learning=coach.learning, quiet=coach.quiet)
    if how not in _ON:
        if controller.table:
            controller.table.hint = None
        state = "Mistakes are explained afterwards" if coach.quiet else "Corrections are off"
        controller.display.tell(f"{state}, and a hint comes only with ?.")
        return
    controller.display.show(LEARN)
    if controller.table:
        await coach.give_hint(controller.table)


@command(
    "review [all]", "anywhere", "This sitting: accuracy, mistakes, luck and play.", words=["all"]
)
async def _review(controller: Controller, every: str) -> None:
    coach = controller.coach
    await coach.catch_up()
    edges: dict[Rules, Edge] = {}
    with _as_mistake():
        while unknown := coach.review.rules - edges.keys():  # play goes on meanwhile
            rules = unknown.pop()
            edges[rules] = await coach.advisor.edge(rules)
    controller.catch_up()  # the result includes cards that the dealer may still be turning
    lines = coach.review.lines(edges, to_unfold=None if every else "/review all")
    controller.display.show(report_page("Review of this sitting", lines))


@command("stats", "anywhere", "Your record: hands, results, bankroll, accuracy by week.")
async def _stats(controller: Controller, _: str) -> None:
    await controller.coach.catch_up()
    stats = await controller.coach.recorder.read(Record.stats)

    def drawn(width: int) -> list[Line]:
        lines = stats_lines(stats, installed=not controller.launch.over_ssh, columns=width)
        return report_page("", lines).lines(width)

    controller.display.show(Page("Your record", [drawn]))


@command(
    "count [hidden|off|NAME]",
    "table",
    "In a solo game, the count and the edge. hidden tests you. NAME is a count: zen.",
    words=["hidden", "off", *COUNTS],
)
async def _count(controller: Controller, words: str) -> None:
    table = table_of(controller)
    counting = controller.coach.counting
    word = fold(words)
    if word in _OFF:
        counting.set_mode(table, "off")
        controller.display.tell("Counting is off.")
    elif not controller.coach.is_solo(table.view):
        raise mistake("/count is for a solo game, and is not offered at shared tables.")
    elif word == "?" or read_signed(word) is not None:
        if not table.asks_count:
            raise mistake("You are not being asked for the count. /count shows it.")
        counting.check_count(table, read_signed(word))
    elif word in (*_ON, "show", "shown"):
        counting.set_mode(table, "shown")
        if table.view.rules.spanish_21:
            controller.note(Note(f"{NO_COUNT} The edge and ? still follow this shoe.", "hint"))
    else:
        await _choose_count(controller, word)


async def _choose_count(controller: Controller, words: str) -> None:
    """`hidden`, the name or the tags of a count, or both."""
    table = table_of(controller)
    coach = controller.coach
    named, hides = re.subn(r"\b(hidden|hide)\b", "", words)
    if table.view.rules.spanish_21:
        raise mistake(NO_COUNT)
    if named.strip():
        with _as_mistake():
            coach.set_plan(replace(coach.counting.plan, count=str(read_count(named))))
    is_hidden = hides or coach.counting.mode == "hidden"
    coach.counting.set_mode(table, "hidden" if is_hidden else "shown")
    count = coach.counting.plan.system
    controller.note(Note(f"{count.name}: {tags_in_words(count)}.", "hint"))
    if is_hidden:
        _tell_plan(controller)
        running = signed(coach.counting.reading(table.view).running)
        controller.note(Note(f"The running count is {running}. Keep it from here.", "notice"))
        # The chart is worked out in parts now, so that no hint waits for the whole of it later.
        with contextlib.suppress(NoAnswer):
            await coach.advisor.edge(table.view.rules)


@command(
    "ramp [BETS]",
    "table",
    "Your bets for /count hidden: 1 +2:4 +4:8, or the best for 1-12.",
    also=["bets"],
)
async def _ramp(controller: Controller, words: str) -> None:
    from holecard_client.counting.ramps import Ramp, read_bets

    coach = controller.coach
    if words:
        with _as_mistake():
            ramp = read_bets(unquoted(words))
        bets = str(ramp) if isinstance(ramp, Ramp) else await _best_ramp(controller, str(ramp))
        coach.set_plan(replace(coach.counting.plan, bets=bets))
    _tell_plan(controller)


@command(
    "indices [LIST]",
    "table",
    "Your indices for /count hidden: auto, i18, i18+fab4, none or a file.",
    words=["auto", "i18", "i18+fab4", "none"],
)
async def _indices(controller: Controller, words: str) -> None:
    coach = controller.coach
    if words:
        with _as_mistake():  # a visitor must not read the server's files
            listed = read_plan_indices(unquoted(words), may_be_file=not controller.launch.over_ssh)
        coach.set_plan(replace(coach.counting.plan, indices=listed))
    _tell_plan(controller)


async def _best_ramp(controller: Controller, spread: str) -> str:
    if controller.launch.over_ssh:  # every visitor's hints would wait for the simulation
        raise mistake("Give the lowest bet and then each step: /ramp 1 +2:4 +4:8")
    controller.display.tell(f"Finding the best ramp for {spread}...")
    coach = controller.coach
    with _as_mistake():
        return await coach.advisor.ramp(
            table_of(controller).view.rules, coach.counting.plan, spread
        )


def _tell_plan(controller: Controller) -> None:
    view = table_of(controller).view
    plan = controller.coach.counting.plan
    stakes = view.settings.stakes
    unit = f"in units of {stakes.min_bet:,}" if stakes else "for games with bets"
    ramp = f"Your /ramp is {plan.ramp(view.rules.decks)}, {unit}."
    controller.note(Note(f"{ramp} Your /indices are {plan.indices_name}.", "hint"))


@contextlib.contextmanager
def _as_mistake() -> Iterator[None]:
    try:
        yield
    except (OptionError, NoAnswer) as error:
        raise mistake(str(error)) from None
