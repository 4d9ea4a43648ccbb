"""Commands for getting better: hints, the review, your record and the count."""

from holecard_client import Rules
from holecard_client.coach.advisor import NoAnswer
from holecard_client.coach.count import NO_HI_LO
from holecard_client.coach.decisions import Edge
from holecard_client.coach.record import Record
from holecard_client.coach.stats import stats_lines
from holecard_client.console.catalogue import command, mistake, table_of
from holecard_client.console.controller import Controller
from holecard_client.console.pages import LEARN, Page
from holecard_client.console.table.narration import Note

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
    "learn [off]", "anywhere", "The game in one screen, then hints and corrections.", words=["off"]
)
async def _learn(controller: Controller, off: str) -> None:
    coach = controller.coach
    coach.learning = off.lower() not in _OFF
    controller.files.remember(learning=coach.learning)
    if not coach.learning:
        controller.display.tell("Hints and corrections are off. ? still gives a hint.")
        return
    controller.display.show(LEARN)
    if controller.table:
        await coach.give_hint(controller.table)


@command("review", "anywhere", "This sitting: accuracy, dearest mistakes, luck and play.")
async def _review(controller: Controller, _: str) -> None:
    coach = controller.coach
    await coach.catch_up()
    edges: dict[Rules, Edge] = {}
    try:
        while unknown := coach.review.rules - edges.keys():  # play goes on meanwhile
            rules = unknown.pop()
            edges[rules] = await coach.advisor.edge(rules)
    except NoAnswer as error:
        raise mistake(str(error)) from None
    controller.catch_up()  # the result includes cards that the dealer may still be turning
    controller.display.show(_page("Review of this sitting", coach.review.lines(edges)))


@command("stats", "anywhere", "Your record: hands, results, bankroll, accuracy by week.")
async def _stats(controller: Controller, _: str) -> None:
    await controller.coach.catch_up()
    stats = await controller.coach.recorder.read(Record.stats)
    lines = stats_lines(stats, installed=not controller.launch.over_ssh)
    controller.display.show(_page("Your record", lines))


@command(
    "count [off]", "table", "In a solo game, the Hi-Lo count and the shoe's edge.", words=["off"]
)
async def _count(controller: Controller, off: str) -> None:
    table = table_of(controller)
    counting = off.lower() not in _OFF
    if counting and not controller.coach.is_solo(table.view):
        raise mistake("/count is for a solo game, and is not offered at shared tables.")
    controller.coach.set_counting(table, counting)
    if not counting:
        controller.display.tell("Counting is off.")
    elif table.view.rules.spanish_21:
        controller.note(Note(f"{NO_HI_LO} The edge and ? still follow this shoe.", "hint"))


def _page(title: str, lines: list[str]) -> Page:
    """The lines are laid out already. One that heads a table stands out."""
    heads = [not before for before in ["", *lines]]
    return Page(
        title, [[("strong" * head, f" {line}")] for line, head in zip(lines, heads, strict=False)]
    )
