"""`holecard odds`: the house edge of some rules, and their strategy chart."""

import json
import textwrap

import click
import msgspec

from holecard_client.commands.rules import advised_rules, rules_in_words
from holecard_client.odds.chart import WIDTH, chart_lines, echo
from holecard_client.odds.edge import NO_SUCH_HAND, Odds, house_edge
from holecard_client.odds.shoe import read_seen
from holecard_common.commands import Command
from holecard_protocol.rules import Rules


@click.command(cls=Command)
@advised_rules
@click.option(
    "--seen",
    multiple=True,
    metavar="CARDS",
    help='Cards that have left the shoe, such as "5 5 K A". Suits are optional.',
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def odds(rules: Rules, seen: tuple[str, ...], as_json: bool) -> None:
    """Show the house edge of some rules, and the best first move for every hand."""
    try:
        gone = read_seen(" ".join(seen))
        found = house_edge(rules, seen=gone) if gone else house_edge(rules)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--seen") from None
    if as_json:
        report = {
            "edge_percent": round(found.edge_percent, 6),
            "estimate": found.estimate,
            "rules": msgspec.structs.asdict(rules),
            "chart": found.chart,
        }
        click.echo(json.dumps(report))
        return
    echo([*_headline(rules, found, len(gone)), *chart_lines(found.chart)])


def _headline(rules: Rules, found: Odds, seen: int) -> list[str]:
    edge = found.edge_percent
    figure = f"{edge:.2f}% (estimate)" if found.estimate else f"{edge:.3f}%"
    meaning = f"{'loses' if edge > 0 else 'wins'} {abs(edge) * 10:.1f} of every 1,000 you bet"
    game = rules_in_words(rules) + f" {seen} card{'s' * (seen > 1)} gone." * bool(seen)
    if any(NO_SUCH_HAND in row for rows in found.chart.values() for row in rows.values()):
        game += f" A {NO_SUCH_HAND} is a hand that the rest cannot make."
    return [
        *textwrap.wrap(game, WIDTH),
        click.style(f"House edge: {figure}.", bold=True) + f" The best play {meaning}.",
    ]
