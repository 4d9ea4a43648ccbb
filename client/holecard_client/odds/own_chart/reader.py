"""Reads a strategy chart as people keep one: what `holecard odds` prints, or a spreadsheet's CSV.

First the grids are found, whether one under another or side by side. Then each row's label is
read, and then its cells.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import click

from holecard_client.odds.by_chart import Chart
from holecard_client.odds.edge import UP_CARDS, Row
from holecard_client.odds.own_chart.cells import CELL, Written, spell_out
from holecard_client.odds.shoe import ACE, BEST_TOTAL, TEN, total_of, value_name
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules

MOST_WORDS = 50_000
"""A chart has under a thousand, and a spreadsheet may pad it with empty cells."""

_NAMES = "ace two three four five six seven eight nine ten jack queen king"
_RANKS = (
    {name: rank for rank, name in enumerate(_NAMES.split(), 1)}
    | {name: rank for rank, name in enumerate("a23456789tjqk", 1)}
    | {"10": TEN, "1": ACE, "11": ACE}
)
_KINDS = {"h": "hard", "s": "soft", "p": "pair"}
_TIDY = str.maketrans(
    dict.fromkeys("\"'“”‘’`*#\ufeff\u200b\x1a") | dict.fromkeys("–—−‐‑", "-") | {"\xa0": " "}
)
_HEADING = re.compile(r"hard|soft|pairs?|split(?:s|ting)?")
_BESIDE_HEADING = re.compile(r"|totals?|hands?|table|chart|strategy|players?|dealers?|up|cards?|v")
_CARD = r"10|[2-9atjqk]"
_LABEL = re.compile(
    rf"""(?:(?P<kind>hard|soft|pairs?(?:\ of)?|[hsp])[ _:-]?)?
    (?: (?P<twice>{_CARD}) [ /+-]? (?P=twice) | a[ /+-]?(?P<with_ace>{_CARD})
      | (?P<card>[at])s? | (?P<low>\d\d?) (?: \ ?(?:-|to)\ ? (?P<high>\d\d?) )?
        (?:\ ?(?: (?P<upward>\+|(?:or|and)\ (?:more|up|higher))
                | (?P<downward>-|(?:or|and)\ (?:less|under|lower)) ))? )""",
    re.VERBOSE,
)
_LONGEST_LABEL = 4  # words, as in "hard 17 or more"


@dataclass
class _Grid:
    kind: str | None = None
    """What its heading calls it."""
    ups: list[int] = field(default_factory=list)
    rows: list[tuple[re.Match[str], list[str]]] = field(default_factory=list)


def read_chart(text: str, rules: Rules) -> Chart:
    """Raises `OptionError`. The rules settle the cells that say to split only if they allow."""
    text = click.unstyle(text)
    if text.lstrip().startswith("{"):
        text = _from_json(text)
    written: dict[tuple[Row, int], str] = {}
    grids = [grid for grid in _grids(text) if grid.rows]
    if not grids:
        raise OptionError(
            "It holds no chart. One has the dealer's cards, 2 to 10 and A, along the top, "
            "and a row for each hand, as `holecard odds` prints."
        )
    for grid in grids:
        kind = grid.kind or _kind_by_rows(grid, is_alone=len(grids) == 1)
        for label, cells in grid.rows:
            for row in _rows(label, kind):
                _write(written, row, zip(grid.ups, cells, strict=True))
    return spell_out(written, rules)


def _write(written: Written, row: Row, cells: Iterator[tuple[int, str]]) -> None:
    for up, letters in cells:
        if (before := written.setdefault((row, up), letters)) != letters:
            raise OptionError(
                f"{row[0].capitalize()} {value_name(row[1])} against {value_name(up)} is given "
                f"twice, as {before!r:.20} and as {letters!r:.20}."
            )


def _from_json(text: str) -> str:
    """What `holecard odds --json` prints, or its `chart` alone, as one grid."""
    try:
        fields = json.loads(text)
        chart: Mapping[str, Mapping[str, str]] = fields.get("chart", fields)
        rows = [f"{k} {name} {row}" for k in _KINDS.values() for name, row in chart[k].items()]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise OptionError("It is not the JSON that `holecard odds --json` prints.") from None
    return "\n".join([" ".join(map(value_name, UP_CARDS)), *rows])


def _grids(text: str) -> list[_Grid]:
    grids: list[_Grid] = []
    across: dict[int, _Grid] = {}  # the grids that are open, by their place from the left
    words_left = MOST_WORDS
    for number, line in enumerate(text.splitlines(), 1):
        words = re.split(
            r" ?[,;|\t] ?| ", re.sub(" +", " ", line.translate(_TIDY).lower()).strip(" ")
        )
        words = [re.sub(r"(?<=\d)\.0+$", "", word) for word in words[: words_left + 1]]
        if (words_left := words_left - len(words)) < 0:
            raise OptionError(f"It has more than {MOST_WORDS:,} words, which is no chart.")
        ups = next((grid.ups for grid in reversed(grids) if grid.ups), [])
        if all(_HEADING.fullmatch(word) or _BESIDE_HEADING.fullmatch(word) for word in words):
            for place, kind in enumerate(dict.fromkeys(filter(None, map(_kind_named, words)))):
                across[place] = _Grid(kind, ups)
                grids.append(across[place])
            continue
        try:
            _read_line(words, across, grids)
        except OptionError as error:
            raise OptionError(f"Line {number}: {error}") from None
    return grids


def _read_line(words: list[str], across: dict[int, _Grid], grids: list[_Grid]) -> None:
    """Take in each row of up cards and each row of moves, from left to right."""
    place = start = last_end = 0
    while start < len(words):
        if words[start] and not any(words[last_end:start]):  # empty cells may be a grid's place
            place += (start - last_end) // (len(UP_CARDS) + 1)
        grid = across.get(place) or across.get(0) or _Grid()
        if ups := _header(words[start : start + 13]):
            named = next(filter(None, map(_kind_named, words[last_end:start][-3:])), None)
            is_titled = place in across and not grid.rows
            across[place] = _Grid(named or (grid.kind if is_titled else None), ups)
            grids.append(across[place])
            start += len(ups)
        elif end := _take_row(words, start, grid):
            start = end
        else:
            start += 1
            continue
        place += 1
        last_end = start


def _header(words: list[str]) -> list[int]:
    """The values of the up cards, if these words begin with all of them."""
    ranks = [_RANKS.get(word, 0) for word in words]
    for columns in (13, TEN):
        if sorted(ranks[:columns]) == list(range(1, columns + 1)):
            return [min(rank, TEN) for rank in ranks[:columns]]
    return []


def _take_row(words: list[str], start: int, grid: _Grid) -> int | None:
    """If a label and its cells start here, add them to the grid and say where they end."""
    width = len(grid.ups) or len(UP_CARDS)
    for first in range(start + _LONGEST_LABEL, start, -1):
        cells = words[first : first + width]
        moves = sum(bool(CELL.fullmatch(cell)) for cell in cells)
        label = _LABEL.fullmatch(" ".join(words[start:first]))
        if label and moves and moves + cells.count("") > width // 2:
            after = words[first + width : first + width + 1]
            if not grid.ups:
                raise OptionError("Above the rows, name the dealer's cards: 2 to 10, and A.")
            if len(cells) < width or (after and CELL.fullmatch(after[0])):
                raise OptionError(f"Row {label[0].upper()} does not have {width} cells.")
            grid.rows.append((label, cells))
            return first + width
    cells = words[start : start + width]
    # A legend names each move once, so cells that repeat are a row with a bad label.
    if len(set(cells)) < len(cells) == width and all(map(CELL.fullmatch, cells)):
        label_words = " ".join(words[max(start - 2, 0) : start]).strip()
        fault = f"{label_words!r:.30} is not a hand" if label_words else "The row names no hand"
        raise OptionError(f"{fault}, such as 16, A7 or 8-8.")
    return None


def _kind_named(word: str) -> str | None:
    if not _HEADING.fullmatch(word):
        return None
    return "pair" if word.startswith("split") else _KINDS[word[0]]


def _kind_by_rows(grid: _Grid, *, is_alone: bool) -> str:
    """What the bare numbers of a grid with no heading are."""
    numbers = [int(label["low"]) for label, _ in grid.rows if label["low"] and not label["kind"]]
    if is_alone or not numbers:
        return "hard"
    return "soft" if min(numbers) >= 12 else "pair" if max(numbers) <= 11 else "hard"


def _rows(label: re.Match[str], kind: str) -> list[Row]:
    """The rows that a label stands for, in a grid of this kind."""
    kind = _KINDS[label["kind"][0]] if label["kind"] else kind
    if label["with_ace"]:
        return [("soft", total_of([ACE, min(_RANKS[label["with_ace"]], TEN)])[0])]
    if card := label["twice"] or label["card"]:
        return [("pair", min(_RANKS[card], TEN))]
    low = 0 if label["downward"] else int(label["low"])
    high = BEST_TOTAL if label["upward"] else int(label["high"] or label["low"])
    low, high = sorted([low, high])
    if kind == "pair":
        if low != high or label["low"] not in _RANKS:
            raise OptionError(f"Row {label[0].upper()} is no pair. Write pairs as 8-8 or A-A.")
        return [("pair", _RANKS[label["low"]])]
    lowest = 12 if kind == "soft" else 4
    return [(kind, total) for total in range(max(low, lowest), min(high, BEST_TOTAL) + 1)]
