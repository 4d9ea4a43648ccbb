"""Draws a strategy chart for a terminal."""

import itertools
from collections.abc import Iterable, Mapping

import click

from holecard_client.odds.edge import LETTERS, UP_CARDS
from holecard_client.odds.shoe import value_name
from holecard_common.commands import room

MARK = "*"
"""A cell that ends in this stands out."""

_GUTTER = "  "
# These are among the 256 colours of a terminal.
# Black on a pale ground reads the same on a light terminal and a dark one.
_GROUNDS = {"H": 253, "S": 222, "D": 114, "P": 117, "U": 217}
_MARKED_GROUND = 160
_BLACK = 16
_WHITE = 231


def chart_lines(chart: Mapping[str, dict[str, str]]) -> list[str]:
    """Hard totals and the legend, with soft totals and pairs beside them if there is room.

    Side by side they take about 20 rows, which leaves a small terminal room for a heading.
    """
    hard, soft, pair = (_block(kind, rows) for kind, rows in chart.items())
    left = [*hard, "", *_legend()]
    right = [*soft, *pair]
    width = _width(left)
    beside = [
        a + " " * (width - _width([a])) + _GUTTER + b
        for a, b in itertools.zip_longest(left, right, fillvalue="")
    ]
    lines = beside if _width(beside) <= room() else [*hard, *right, *_legend()]
    return [line.rstrip() for line in lines]


def _labelled(kind: str, rows: dict[str, str]) -> dict[str, str]:
    """Pairs as `8-8`. The highest totals, which are all played alike, become one row: `18+`."""
    if kind == "pair":
        return {f"{name}-{name}": row for name, row in rows.items()}
    *_, (row, alike) = ((r, list(names)) for r, names in itertools.groupby(rows, rows.__getitem__))
    lower = {name: row for name, row in rows.items() if name not in alike}
    return lower | {alike[0] + "+" * (len(alike) > 1): row}


def _block(kind: str, rows: dict[str, str]) -> list[str]:
    cells = {name: row.split() for name, row in _labelled(kind, rows).items()}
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


def _legend() -> list[str]:
    """No wider than the hard totals, under which it stands."""
    *keys, last = (_paint(f" {letter.upper()} ") + move for move, letter in LETTERS.items())
    return [
        " ".join(keys),
        f"{last}  Dh double, else hit",
        " Rows: your hand. Columns: dealer.",
    ]
