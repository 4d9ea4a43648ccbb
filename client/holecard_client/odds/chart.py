"""Draws a strategy chart for a terminal."""

import itertools
import os
from collections.abc import Iterable, Mapping

import click

from holecard_client.odds.edge import LETTERS, UP_CARDS
from holecard_client.odds.shoe import value_name

WIDTH = 80
MARK = "*"
"""A cell that ends in this stands out."""

_GUTTER = "  "
# These are among the 256 colours of a terminal.
# Black on a pale ground reads the same on a light terminal and a dark one.
_GROUNDS = {"H": 253, "S": 222, "D": 114, "P": 117, "U": 217}
_MARKED_GROUND = 160
_BLACK = 16
_WHITE = 231


def echo(lines: Iterable[str]) -> None:
    """Print lines that may be in colour, unless the terminal wants none."""
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    click.echo("\n".join(lines), color=False if is_plain else None)


def chart_lines(chart: Mapping[str, dict[str, str]]) -> list[str]:
    """Hard totals, with soft totals and pairs beside them if there is room, or else below."""
    hard, soft, pair = (_block(kind, rows) for kind, rows in chart.items())
    rest = [*soft, "", *pair]
    blank = " " * _width(hard)
    beside = [a + _GUTTER + b for a, b in itertools.zip_longest(hard, rest, fillvalue=blank)]
    lines = beside if _width(beside) <= WIDTH else [*hard, "", *rest]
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
    if MARK in cell:
        return click.style(cell, fg=_WHITE, bg=_MARKED_GROUND, bold=True)
    ground = _GROUNDS.get(cell.strip()[0])
    return click.style(cell, fg=_BLACK, bg=ground) if ground else cell


def legend() -> list[str]:
    """What the letters of a chart mean."""
    keys = "  ".join(f"{_paint(f' {letter.upper()} ')} {move}" for move, letter in LETTERS.items())
    return [
        keys,
        "Your first two cards are down the side, and the dealer's up card along the top.",
        "Small letters are what to do if the first move is not allowed.",
    ]
