"""A season's table: as a page, and at the foot of a tournament's results."""

from collections.abc import Sequence
from functools import partial

from holecard_client.console.draw.frame import rule
from holecard_client.console.draw.space import Column, grid
from holecard_client.console.pages import Block, Page
from holecard_client.console.text.spans import Line, Span
from holecard_client.console.text.words import all_of
from holecard_protocol.replies import Season
from holecard_protocol.text import clean
from holecard_protocol.tournament import SeasonRow

_POINTS = "You get a point for playing, and one for each person who placed below you."


def season_page(season: Season, rows: Sequence[SeasonRow]) -> Page:
    """`rows` may be only the first of them."""
    body: list[Block] = [partial(_table, season, _with_yours(season, rows, len(rows) + 1))]
    body += ["", f"{_POINTS} Last is the points from the last tournament."]
    if others := [clean(name) for name in season.seasons if name != season.name]:
        body += [f"/season NAME shows another: {all_of(others)}."]
    return Page(_title(season), body)


def season_lines(season: Season, width: int, height: int) -> list[Line]:
    """A rule, the headings, and as many rows as fit. Yours is always one of them."""
    if height < 3:
        return []
    rows = _with_yours(season, season.rows, height - 2)
    more = "/season" * (len(rows) < season.total)
    return [rule(width, _title(season), more), *_table(season, rows, width)]


def _title(season: Season) -> str:
    return f"{clean(season.name)}: the table"


def _with_yours(season: Season, rows: Sequence[SeasonRow], most: int) -> list[SeasonRow]:
    shown = list(rows[:most])
    return [*shown[: most - 1], season.you] if season.you and season.you not in shown else shown


def _table(season: Season, rows: Sequence[SeasonRow], width: int) -> list[Line]:
    def numbers(heading: str, texts: list[str]) -> Column:
        return Column(heading, [("", text) for text in texts], numbers=True)

    columns = {
        "place": numbers("  #", [f"{row.place:,}" for row in rows]),
        "name": Column("Player", [("you" * (row == season.you), row.name) for row in rows]),
        "points": numbers("Points", [f"{row.points:,}" for row in rows]),
        "played": numbers("Played", [f"{row.played:,}" for row in rows]),
        "wins": numbers("Wins", [f"{row.wins:,}" for row in rows]),
        "gained": numbers("Last", [f"+{row.gained:,}" * bool(row.gained) for row in rows]),
        "moved": Column("", [_moved(row) for row in rows]),
    }
    names = columns["name"].width
    wants = ("place", ("name", 0, min(names, 9)), "points", "played", "wins", "gained", "moved")
    return grid(columns, width, *wants, ("name", 0, min(names, 26)))


def _moved(row: SeasonRow) -> Span:
    if row.moved is None:
        return "dim", "new"
    if row.moved > 0:
        return "win", f"up {row.moved:,}"
    return "loss", f"down {-row.moved:,}" if row.moved else ""
