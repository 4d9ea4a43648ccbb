"""`holecard odds`: the house edge of some rules, and their strategy chart."""

import itertools
import json
import os
import textwrap
from collections.abc import Iterable

import click
import msgspec

from holecard_client.odds.edge import LETTERS, UP_CARDS, Odds, house_edge, value_name
from holecard_protocol.flags import CONTEXT, RulesCommand, rules_flags, version_flag
from holecard_protocol.rules import PRESETS, Rules

_WIDTH = 80
_GUTTER = "  "
# Black on a pale ground reads the same on a light terminal and a dark one.
_GROUNDS = {"H": 253, "S": 222, "D": 114, "P": 117, "U": 217}


@click.command(cls=RulesCommand, context_settings=CONTEXT)
@rules_flags
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@version_flag
def odds(rules: Rules, as_json: bool) -> None:
    """Show the house edge of some rules, and the best first move for every hand."""
    found = house_edge(rules)
    if as_json:
        report = {
            "edge_percent": round(found.edge_percent, 6),
            "estimate": found.estimate,
            "rules": msgspec.structs.asdict(rules),
            "chart": found.chart,
        }
        click.echo(json.dumps(report))
        return
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    lines = [*_headline(rules, found), "", *_chart(found), "", *_legend()]
    click.echo("\n".join(lines), color=False if is_plain else None)


def rules_in_words(rules: Rules) -> str:
    """The nearest preset and what differs from it, as `--rule` would take it."""
    values = msgspec.structs.asdict(rules)
    differences = {
        name: [key for key, value in values.items() if value != getattr(preset, key)]
        for name, preset in PRESETS.items()
    }
    name = min(differences, key=lambda name: len(differences[name]))
    changed = ", ".join(f"{key}={str(values[key]).lower()}" for key in differences[name])
    return f"{name.capitalize()} rules" + (f", with {changed}" if changed else "")


def _headline(rules: Rules, found: Odds) -> list[str]:
    edge = found.edge_percent
    figure = f"{edge:.2f}% (estimate)" if found.estimate else f"{edge:.3f}%"
    meaning = f"you {'lose' if edge > 0 else 'win'} {abs(edge) * 10:.1f} of every 1,000 you bet"
    return [
        *textwrap.wrap(rules_in_words(rules), _WIDTH),
        click.style(f"House edge: {figure}", bold=True),
        f"With the best play from a fresh shoe, {meaning}.",
    ]


def _chart(found: Odds) -> list[str]:
    """Hard totals, with soft totals and pairs beside them if there is room, or else below."""
    hard, soft, pair = (_block(kind, rows) for kind, rows in found.chart.items())
    rest = [*soft, "", *pair]
    blank = " " * _width(hard)
    beside = [a + _GUTTER + b for a, b in itertools.zip_longest(hard, rest, fillvalue=blank)]
    lines = beside if _width(beside) <= _WIDTH else [*hard, "", *rest]
    return [line.rstrip() for line in lines]


def _block(kind: str, rows: dict[str, str]) -> list[str]:
    cells = {f"{n}-{n}" if kind == "pair" else n: row.split() for n, row in rows.items()}
    widths = [max(2, *map(len, column)) for column in zip(*cells.values(), strict=True)]

    def padded(texts: Iterable[str]) -> list[str]:
        return [f" {text:<{width}}" for text, width in zip(texts, widths, strict=True)]

    heading = f"{kind.capitalize():>5} " + "".join(padded(map(value_name, UP_CARDS)))
    lines = [f"{name:>5} " + "".join(map(_paint, padded(row))) for name, row in cells.items()]
    return [click.style(heading, bold=True), *lines]


def _width(lines: list[str]) -> int:
    return max(len(click.unstyle(line)) for line in lines)


def _paint(cell: str) -> str:
    return click.style(cell, fg=16, bg=_GROUNDS[cell.strip()[0]])


def _legend() -> list[str]:
    keys = "  ".join(f"{_paint(f' {letter.upper()} ')} {move}" for move, letter in LETTERS.items())
    return [
        keys,
        "Your first two cards are down the side, and the dealer's up card along the top.",
        "Small letters are what to do if the first move is not allowed.",
    ]
