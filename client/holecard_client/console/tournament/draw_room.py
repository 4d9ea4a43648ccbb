"""The screen of a tournament's room, down to the input line."""

import math

from holecard_client.console.club.season import season_lines
from holecard_client.console.draw.frame import (
    Size,
    choice_lines,
    cut,
    paragraph,
    prompt_rows,
    rows,
    rule,
    title_bar,
)
from holecard_client.console.draw.space import ALL, share
from holecard_client.console.table.draw_chat import chat_lines
from holecard_client.console.text.spans import Line, columns, fit, left, length, shorten, wrap
from holecard_client.console.text.words import brief_credits, counted, ordinal, rules_name
from holecard_client.console.tournament.draw_ranking import leaders, ranking_lines
from holecard_client.console.tournament.ranking import progress
from holecard_client.console.tournament.room import Room, stage_of, terms
from holecard_protocol.replies import Tournament
from holecard_protocol.table import MAX_SEATS
from holecard_protocol.tournament import Entrant, TournamentTable

_ENTRANT_COLUMNS = 26
_PANEL_COLUMNS = 26
_LEAST_COLUMNS = 20  # of an entrant or a panel
_PANEL_ROWS = 8
_CHIPS_COLUMNS = 10
_SPACIOUS_ROWS = 26


def draw_room(room: Room, size: Size, inviting: str, *, solo: bool = False) -> list[Line]:
    """`inviting` says how friends get in. With `solo`, there is nobody to chat with."""
    width = size.width
    tournament = room.tournament
    is_open = tournament.phase == "open"
    about = f"{terms(tournament)} {rules_name(tournament.rules)}: /rules."
    opening = paragraph(about, width) if is_open else _winner(tournament, width)
    season = 2 + len(room.season.rows) if room.season else 0
    if season and size.height < _SPACIOUS_ROWS:
        opening = [line for line in opening if line]
    invitation = paragraph(inviting * is_open, width, "hint")
    given = share(
        size.height - size.lent - 1,
        ("list", 0, 3),
        ("chat", 0, 3),
        ("invitation", 0, len(invitation)),
        ("opening", 0, len(opening)),
        ("season", 3, min(season, 5)),
        ("list", 0, 1 + (min(tournament.total, MAX_SEATS) if season else _PANEL_ROWS)),
        ("season", 3, min(season, 10)),
        ("chat", 0, 6 if room.chat_open else 3),
        ("season", 3, min(season, 20)),
        ("list", 0, ALL),
    )
    space = max(given["list"] - 1, 1)
    top = [
        _title(room, width, solo),
        *cut(opening, given["opening"], width),
        *cut(invitation, given["invitation"], width),
        *(_tables(room, width, space) if room.at_tables else _entrants(tournament, width, space)),
        *(season_lines(room.season, width, given["season"]) if room.season else []),
    ]
    chat = chat_lines(room.notes, width, size.height - len(top) - 1)
    return rows([*top, rule(width, "" if room.why_no_chat or solo else "Chat"), *chat], size.height)


def room_prompt(room: Room, width: int) -> list[Line]:
    style = "notice" if room.is_missed else "strong"
    lines: list[Line] = [[("", " "), (style, part)] for part in wrap(room.headline(), width - 2)]
    return lines + choice_lines(room.choices(), width, prompt_rows(width) - len(lines))


def entrant_label(entrant: Entrant, tournament: Tournament) -> str:
    """What sets an entrant apart, to follow their name."""
    tags = {
        "you": tournament.you is not None and entrant.name == tournament.you.name,
        "host": tournament.phase == "open" and entrant.name == tournament.host,
        "withdrew": entrant.withdrawn,
    }
    shown = [tag for tag, fits in tags.items() if fits]
    return f" ({', '.join(shown)})" if shown else ""


def _title(room: Room, width: int, solo: bool) -> Line:
    tournament = room.tournament
    last = {
        "open": "Waiting room",
        "playing": f"{stage_of(tournament)}{' is next' * room.in_break}",
        "finished": "Results",
        "cancelled": "Cancelled",
    }[tournament.phase]
    return title_bar(room.name, width, ["" if solo else f"({room.code})", "Tournament"], [last])


def _winner(tournament: Tournament, width: int) -> list[Line]:
    winner = next((entrant for entrant in tournament.entrants if entrant.place == 1), None)
    if not winner:
        return []
    banner = f"  * * *   {shorten(winner.name, min(32, width - 26))} wins   * * *  "
    return [[], [("", " " * ((width - columns(banner)) // 2)), ("turn", banner)], []]


def _entrants(tournament: Tournament, width: int, space: int) -> list[Line]:
    """In columns, with as many as fit."""
    crowded = len(tournament.entrants) > space
    chips = _CHIPS_COLUMNS * any(e.chips_tenths is not None for e in tournament.entrants)
    widest = _ENTRANT_COLUMNS + chips
    across = max(width // widest, min(width // (_LEAST_COLUMNS + chips), 2) * crowded, 1)
    each = width if across == 1 and not chips else min(width // across, widest)
    shown = tournament.entrants[: space * across]
    down = max(min(len(shown), space, 6), math.ceil(len(shown) / across), 1)
    cells = [_entrant(entrant, tournament, each) for entrant in shown]
    lines = [[span for cell in cells[row::down] for span in cell] for row in range(down)]
    title = counted(tournament.total, "entrant") + ", with chips" * bool(chips)
    if tournament.phase == "playing":
        title = f"{tournament.remaining:,} of {title} go on"
    more = tournament.total - len(shown)
    notes = (f"{more:,} more: /standings", "/standings") if more > 0 else ()
    note = next((note for note in notes if len(title + note) + 8 <= width), "")
    return [rule(width, title, note), *lines]


def _entrant(entrant: Entrant, tournament: Tournament, width: int) -> Line:
    place = f"{ordinal(entrant.place):>5} " if entrant.place else "  "
    if tournament.phase == "playing" and not entrant.place:
        place = f"{'out' if entrant.out else 'in':>5} "
    label = entrant_label(entrant, tournament)
    chips = "" if entrant.chips_tenths is None else f"{brief_credits(entrant.chips_tenths)} "
    room = width - len(place) - len(chips)
    name = shorten(entrant.name, max(room - len(label) - 1, 5))
    style = "you" if label.startswith(" (you") else ""
    return [("dim", place), (style, name), ("dim", left(label, room - columns(name))), ("", chips)]


def _tables(room: Room, width: int, space: int) -> list[Line]:
    """Side by side if they all fit, or else a line for each."""
    tournament = room.tournament
    count = tournament.tables
    me = tournament.you.name if tournament.you else ""
    each = min(width // count, _PANEL_COLUMNS)
    side_by_side = each >= _LEAST_COLUMNS and space >= _PANEL_ROWS
    room.page_size = count if side_by_side else min(space, 30)
    tables = room.page()
    note = ""
    if tables and len(tables) < count:
        note = f"{tables[0].number}-{tables[-1].number} of {count}: Up/Down"
    heading = rule(width, counted(count, "table"), note)
    if not side_by_side:
        return [heading, *rows([_line(table, me, width) for table in tables], min(space, count))]
    panels = [rows(_panel(table, me, each - 2), _PANEL_ROWS) for table in tables]
    lines = [
        [span for part in parts for span in fit(part, each)] for parts in zip(*panels, strict=True)
    ]
    return [heading, *rows(lines, _PANEL_ROWS)]


def _panel(table: TournamentTable, me: str, width: int) -> list[Line]:
    name = f" Table {table.number}" if table.tables > 1 else " Final"
    title: Line = [("key", name), ("", f"  {_progress(table, width - len(name) - 1)}")]
    return [title, *ranking_lines(table, me, width)]


def _line(table: TournamentTable, me: str, width: int) -> Line:
    room = 15 if width >= 60 else 8
    line: Line = [("key", f" {table.number:>3} "), ("", left(_progress(table, room), room + 1))]
    return [*line, *leaders(table, me, width - length(line))]


def _progress(table: TournamentTable, width: int) -> str:
    if len(progress(table)) <= width:
        return progress(table)
    return "Play-off" if table.play_off else f"{max(table.hand, 1)}/{table.hands}"
