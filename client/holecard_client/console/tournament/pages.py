"""Things to read about tournaments: entrants and places, tables, and past results."""

import time
from collections.abc import Sequence
from functools import partial

from holecard_client.console.draw.space import Column, grid
from holecard_client.console.pages import Block, Page, block_lines
from holecard_client.console.text.spans import Line, shorten
from holecard_client.console.text.words import counted, ordinal
from holecard_client.console.tournament.draw_room import entrant_label
from holecard_client.console.tournament.ranking import (
    cut_name,
    is_ranked,
    progress,
    ranking_sentence,
)
from holecard_client.console.tournament.room import result, stage_of, terms
from holecard_protocol.credits import format_credits
from holecard_protocol.replies import Results, Tournament
from holecard_protocol.text import clean
from holecard_protocol.tournament import Entrant, TournamentListing, TournamentTable

_LAST_DATE_S = 2**32


def tournament_page(
    tournament: Tournament, entrants: Sequence[Entrant], tables: Sequence[TournamentTable]
) -> Page:
    """`entrants` and `tables` may be only the first of them."""
    body: list[Block] = []
    title = f"{clean(tournament.settings.name)} ({clean(tournament.code)})"
    if tournament.phase == "open":
        title += f": {counted(tournament.total, 'entrant')}"
        body += [terms(tournament)]
    elif tournament.phase == "playing":
        title += f": {stage_of(tournament).lower()}{'' if tournament.tables else ' is next'}"
    else:
        title += ": results"
        body += [result(tournament)]
    if tables:
        body += [f"{counted(tournament.tables, 'table')}, where {cut_name(tables[0])}."]
        body += [partial(_standing, table) for table in tables]
    listed = [entrant for entrant in entrants if entrant.place or not tables]
    body += [partial(_entrant, entrant, tournament) for entrant in listed]
    if len(tables) < tournament.tables if tables else len(entrants) < tournament.total:
        body += ["/standings has them all."]
    return Page(title, body)


def results_page(mine: Results, listed: Results) -> Page:
    yours = {tournament.code for tournament in mine.tournaments}
    others = [tournament for tournament in listed.tournaments if tournament.code not in yours]
    if not yours and not others:
        return Page("Results", ["No tournament has finished here yet. /tournament opens one."])
    body: list[Block] = ["/results CODE has every place in one of them."]
    if mine.more or listed.more:
        body += ["/results 2 has the page before this one, and so on."]
    for heading, tournaments in (("Yours", mine.tournaments), ("Others", others)):
        if tournaments:
            body += ["", partial(_past, heading, tournaments)]
    return Page("Results", body)


def _standing(table: TournamentTable, width: int) -> list[Line]:
    names = ", ".join(clean(rank.name) for rank in table.ranking)
    text = f"{progress(table)}. {ranking_sentence(table) if is_ranked(table) else f'{names}.'}"
    return block_lines((f"Table {table.number}", text), width)


def _entrant(entrant: Entrant, tournament: Tournament, width: int) -> list[Line]:
    label = entrant_label(entrant, tournament)
    place = ordinal(entrant.place) if entrant.place else ""
    if tournament.phase == "playing" and not place:
        place = "out" if entrant.out else "in"
    if entrant.chips_tenths is not None:
        label += f", {format_credits(entrant.chips_tenths)} chips"
    style = "you" if label.startswith(" (you") else ""
    place = f"  {place:>7} " if place else "  "
    name = shorten(entrant.name, width - len(place + label))
    return [[("dim", place), (style, name), ("dim", label)]]


def _past(heading: str, tournaments: Sequence[TournamentListing], width: int) -> list[Line]:
    styles = ["win" if tournament.place == 1 else "" for tournament in tournaments]
    rows = [_cells(tournament) for tournament in tournaments]
    headings = ("Ended", "Code", heading, "Winner", "Players", "You" * (heading == "Yours"))
    columns = {
        name: Column(
            name, [(style, row[at]) for style, row in zip(styles, rows, strict=True)], at > 3
        )
        for at, name in enumerate(headings)
    }
    first = ("Code", (heading, 0, 11), ("Winner", 0, 9), headings[-1], "Ended")
    more = ((heading, 0, 19), "Players", ("Winner", 0, 18), (heading, 0, 27))
    return grid(columns, width, *first, *more)


def _cells(tournament: TournamentListing) -> tuple[str, ...]:
    ended_s = tournament.ended_at or 0
    day = time.strftime("%d %b", time.localtime(ended_s)) if 0 < ended_s < _LAST_DATE_S else ""
    place = ordinal(tournament.place) if tournament.place else ""
    name = tournament.settings.name
    return day, tournament.code, name, tournament.winner or "", f"{tournament.total:,}", place
