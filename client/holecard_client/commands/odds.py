"""`holecard odds`: the house edge of some rules, and their strategy chart."""

import json
import textwrap

import click
import msgspec

from holecard_client.commands.counting_flags import own_chart
from holecard_client.commands.rules import advised_rules, rules_in_words
from holecard_client.odds.by_chart import Chart
from holecard_client.odds.chart import chart_lines
from holecard_client.odds.edge import NO_SUCH_HAND, Odds, house_edge
from holecard_client.odds.own_chart.cost import edge_by_chart, wrong_cells
from holecard_client.odds.shoe import read_seen, shoe_after, value_name
from holecard_common.commands import Command, echo, room
from holecard_protocol.rules import Rules

_CELLS_SHOWN = 15
_ROW_COLUMNS = 52


@click.command(cls=Command)
@advised_rules
@click.option(
    "--seen",
    multiple=True,
    metavar="CARDS",
    help='Cards that have left the shoe, such as "5 5 K A". Suits are optional.',
)
@click.option("--chart", metavar="FILE", help="Show what your own chart costs: text or CSV.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def odds(rules: Rules, seen: tuple[str, ...], chart: str | None, as_json: bool) -> None:
    """Show the house edge of some rules, and the best first move for every hand."""
    own = own_chart(chart, rules)
    try:
        gone = read_seen(" ".join(seen))
        found = house_edge(rules, seen=gone) if gone else house_edge(rules)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--seen") from None
    if own:
        _judge(rules, gone, own, found, as_json)
    elif as_json:
        click.echo(json.dumps(_report(rules, found)))
    else:
        echo([*_headline(rules, found, len(gone)), *chart_lines(found.chart)])


def _report(rules: Rules, found: Odds) -> dict[str, object]:
    return {
        "edge_percent": round(found.edge_percent, 6),
        "estimate": found.estimate,
        "rules": msgspec.structs.asdict(rules),
        "chart": found.chart,
    }


def _judge(rules: Rules, gone: list[str], own: Chart, best: Odds, as_json: bool) -> None:
    shoe = shoe_after(rules, gone)
    edge = edge_by_chart(rules, shoe, own)
    wrong = [
        {
            "hand": f"{cell.row[0]} {value_name(cell.row[1])}",
            "up": value_name(cell.up),
            "yours": cell.yours,
            "best": cell.best,
            "cost_percent": round(cell.cost_percent, 6),
        }
        for cell in wrong_cells(rules, shoe, own, best.chart)
    ]
    if as_json:
        yours = {"edge_percent": round(edge, 6), "chart": own, "wrong_cells": wrong}
        best_edge = {"best_edge_percent": round(best.edge_percent, 6)}
        click.echo(json.dumps(_report(rules, best) | yours | best_edge))
        return
    places = 2 if best.estimate else 3
    row = "{hand:>7} v {up:<2}  you have {yours:<3}  the best is {best:<3}  {cost_percent:.4f}"
    if room() < _ROW_COLUMNS:
        row = "{hand:>7} v {up:<2}  {yours:<3} should be {best:<3} {cost_percent:.4f}"
    heading = f"{len(wrong)} wrong cell{'s' * (len(wrong) > 1)}. The dearest, and what each adds:"
    echo(
        [
            *textwrap.wrap(rules_in_words(rules), room()),
            *_led(
                f"House edge with your chart: {edge:.{places}f}%.",
                f"With the best play: {best.edge_percent:.{places}f}%.",
            ),
            *textwrap.wrap(heading if wrong else "No cell of your chart is wrong.", room()),
            *(row.format(**cell) for cell in wrong[:_CELLS_SHOWN]),
        ]
    )


def _headline(rules: Rules, found: Odds, seen: int) -> list[str]:
    edge = found.edge_percent
    figure = f"{edge:.2f}% (estimate)" if found.estimate else f"{edge:.3f}%"
    meaning = f"{'loses' if edge > 0 else 'wins'} {abs(edge) * 10:.1f} of every 1,000 you bet"
    game = rules_in_words(rules) + f" {seen} card{'s' * (seen > 1)} gone." * bool(seen)
    if any(NO_SUCH_HAND in row for rows in found.chart.values() for row in rows.values()):
        game += f" A {NO_SUCH_HAND} is a hand that the rest cannot make."
    return [
        *textwrap.wrap(game, room()),
        *_led(f"House edge: {figure}.", f"The best play {meaning}."),
    ]


def _led(bold: str, rest: str) -> list[str]:
    first, *others = textwrap.wrap(f"{bold} {rest}", room())
    return [click.style(first[: len(bold)], bold=True) + first[len(bold) :], *others]
