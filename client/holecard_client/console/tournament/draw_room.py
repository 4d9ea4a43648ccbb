"""The screen of a tournament's room, down to the input line."""

import math

from holecard_client.console.draw.frame import Size, choice_line, paragraph, rows, rule, title_bar
from holecard_client.console.table.draw import note_lines
from holecard_client.console.text.spans import Line, fit, left, length, shorten
from holecard_client.console.text.words import counted, ordinal, rules_name, tournament_terms
from holecard_client.console.tournament.draw_ranking import leaders, ranking_lines
from holecard_client.console.tournament.ranking import progress
from holecard_client.console.tournament.room import Room, stage_of
from holecard_protocol.replies import Tournament
from holecard_protocol.tournament import Entrant, TournamentTable

_CHAT_ROWS = 5
_ENTRANT_COLUMNS = 26
_PANEL_COLUMNS = 26
_PANEL_ROWS = 8


def draw_room(room: Room, size: Size, inviting: str) -> list[Line]:
    """`inviting` says how friends get in."""
    width, height = size
    tournament = room.tournament
    top = [_title(room, width), *_opening(room, width, inviting)]
    chat_rows = min(_CHAT_ROWS, height // 3) if room.chat_open else 2
    space = max(height - len(top) - chat_rows - 2, 1)
    if room.at_tables:
        top += _tables(room, width, space)
    else:
        top += _entrants(tournament, width, space)
    left_over = max(height - len(top) - 1, 0)
    chat = note_lines(list(room.notes)[-left_over:], width)[-left_over:]
    title = "" if room.why_no_chat else "Chat"
    return rows([*top, rule(width, title), *chat], height)


def room_prompt(room: Room, width: int) -> list[Line]:
    style = "notice" if room.is_missed else "strong"
    return [
        [("", " "), (style, shorten(room.headline(), width - 2))],
        choice_line(room.choices(), width),
    ]


def entrant_label(entrant: Entrant, tournament: Tournament) -> str:
    """What sets an entrant apart, to follow their name."""
    tags = {
        "you": tournament.you is not None and entrant.name == tournament.you.name,
        "host": tournament.phase == "open" and entrant.name == tournament.host,
        "withdrew": entrant.withdrawn,
    }
    shown = [tag for tag, fits in tags.items() if fits]
    return f" ({', '.join(shown)})" if shown else ""


def _title(room: Room, width: int) -> Line:
    tournament = room.tournament
    last = {
        "open": "Waiting room",
        "playing": f"{stage_of(tournament)}{' is next' * room.in_break}",
        "finished": "Results",
        "cancelled": "Cancelled",
    }[tournament.phase]
    about = f" ({room.code})  Tournament"
    name = shorten(room.name, max(width - len(last) - len(about) - 4, 8))
    return title_bar([("strong", name), ("", about)], last, width)


def _opening(room: Room, width: int, inviting: str) -> list[Line]:
    tournament = room.tournament
    if tournament.phase == "open":
        terms = f"{tournament_terms(tournament.settings)} {rules_name(tournament.rules)}: /rules."
        return [*paragraph(terms, width), *paragraph(inviting, width, "hint")]
    winner = next((entrant for entrant in tournament.entrants if entrant.place == 1), None)
    if not winner:
        return []
    banner = f"  * * *   {shorten(winner.name, 32)} wins   * * *  "
    return [[], [("", " " * max((width - len(banner)) // 2, 0)), ("turn", banner)], []]


def _entrants(tournament: Tournament, width: int, space: int) -> list[Line]:
    """In columns, with as many as fit."""
    across = max(width // _ENTRANT_COLUMNS, 1)
    shown = tournament.entrants[: space * across]
    down = max(min(len(shown), space, 6), math.ceil(len(shown) / across), 1)
    cells = [_entrant(entrant, tournament) for entrant in shown]
    lines = [[span for cell in cells[row::down] for span in cell] for row in range(down)]
    title = counted(tournament.total, "entrant")
    if tournament.phase == "playing":
        title = f"{tournament.remaining:,} of {title} go on"
    more = tournament.total - len(shown)
    return [rule(width, title, f"{more:,} more: /standings" if more > 0 else ""), *lines]


def _entrant(entrant: Entrant, tournament: Tournament) -> Line:
    place = f"{ordinal(entrant.place):>6} " if entrant.place else "  "
    if tournament.phase == "playing" and not entrant.place:
        place = f"{'out' if entrant.out else 'in':>6} "
    label = entrant_label(entrant, tournament)
    room = _ENTRANT_COLUMNS - len(place)
    name = shorten(entrant.name, max(room - len(label) - 1, 6))
    style = "you" if label.startswith(" (you") else ""
    return [("dim", place), *fit([(style, name), ("dim", label)], room)]


def _tables(room: Room, width: int, space: int) -> list[Line]:
    """Side by side if they all fit, or else a line for each."""
    tournament = room.tournament
    count = tournament.tables
    me = tournament.you.name if tournament.you else ""
    side_by_side = count * _PANEL_COLUMNS <= width and space >= _PANEL_ROWS
    room.page_size = count if side_by_side else min(space, 30)
    tables = room.page()
    note = ""
    if tables and len(tables) < count:
        note = f"{tables[0].number}-{tables[-1].number} of {count}: Up/Down"
    heading = rule(width, counted(count, "table"), note)
    if not side_by_side:
        return [heading, *rows([_line(table, me, width) for table in tables], min(space, count))]
    panels = [rows(_panel(table, me), _PANEL_ROWS) for table in tables]
    lines = [
        [span for part in parts for span in fit(part, _PANEL_COLUMNS)]
        for parts in zip(*panels, strict=True)
    ]
    return [heading, *rows(lines, _PANEL_ROWS)]


def _panel(table: TournamentTable, me: str) -> list[Line]:
    title: Line = [
        ("key", f" Table {table.number}" if table.tables > 1 else " Final"),
        ("", f"  {progress(table)}"),
    ]
    return [title, *ranking_lines(table, me, _PANEL_COLUMNS - 2)]


def _line(table: TournamentTable, me: str, width: int) -> Line:
    line: Line = [("key", f" {table.number:>3} "), ("", left(progress(table), 16))]
    return [*line, *leaders(table, me, width - length(line))]
