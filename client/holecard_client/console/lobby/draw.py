"""The lobby's screen, down to the input line."""

from holecard_client.console.draw.frame import Size, choice_line, paragraph, rows, rule, title_bar
from holecard_client.console.lobby.invitation import Invitation
from holecard_client.console.lobby.model import Lobby, Row, is_full
from holecard_client.console.text.spans import Line, fit, left, shorten
from holecard_client.console.text.words import (
    CHEAT_WARNING,
    brief_credits,
    counted,
    rule_sentences,
    rules_name,
    settings_sentence,
    tournament_terms,
)
from holecard_protocol.credits import TENTHS
from holecard_protocol.table import Listing
from holecard_protocol.text import clean
from holecard_protocol.tournament import TournamentListing

_DETAIL_ROWS = 7
_SHOWN_INVITATIONS = 3


def list_rows(size: Size, invitation: Invitation | None, *, small: bool) -> int:
    """How many tables a page holds."""
    if small:
        return size.height - 2
    return size.height - 3 - _DETAIL_ROWS - len(_invitation(invitation, size.width))


def draw_lobby(
    lobby: Lobby, size: Size, who: str, edge: str, invitation: Invitation | None, *, small: bool
) -> list[Line]:
    width = size.width
    count = list_rows(size, invitation, small=small)
    online = f", {lobby.online:,} online" if lobby.online else ""
    title = title_bar([("strong", "HOLECARD"), ("", "   Lobby")], shorten(who, 48) + online, width)
    listed = [
        _row(str(place), table, table is lobby.chosen, width)
        for place, table in enumerate(lobby.tables, 1)
    ]
    heading: Line = [("dim", _cells("  #", "Table", "Mode", "Seats", "Rules", "Now", width))]
    tables = [heading, *rows(listed or [[], *paragraph(emptiness(lobby), width)], count)]
    if small:
        return rows([title, *tables], size.height)
    details: list[Line] = []
    name = ""
    if table := lobby.chosen:
        name = shorten(table_title(table), width - 28)
        if table.rules.second_chances:
            details += [[("", "  "), ("alarm", CHEAT_WARNING)]]
        details += paragraph(seated(table), width)[:2] + paragraph(edge, width, "strong")
        terms = [terms_of(table), *rule_sentences(table.rules)]
        details += paragraph(" ".join(terms), width)
    return [
        title,
        *_invitation(invitation, width),
        *tables,
        rule(width, name, page_note(lobby)),
        *rows(details, _DETAIL_ROWS),
    ]


def lobby_prompt(lobby: Lobby, width: int) -> list[Line]:
    count = len(lobby.tables)
    main = [("c", "Create a table"), ("t", "Tournament"), ("j", "Quick join"), ("p", "Play solo")]
    picks = [(f"1-{count}" if count > 1 else "1", "Join"), ("w", "Watch")] if count else []
    more = [*picks, ("", "Type a name or a code to find it."), ("", "New here? /learn")]
    quiet = [(style or "dim", text) for style, text in choice_line(more, width)]
    return [choice_line(main, width), quiet]


def emptiness(lobby: Lobby) -> str:
    if lobby.loaded is None:
        return "Looking for tables..."
    if lobby.loaded:
        return f"No listed table matches {lobby.loaded!r}."
    return "No tables yet. Create one with c, or let j open one for you."


def page_note(lobby: Lobby) -> str:
    if lobby.total <= len(lobby.tables):
        return ""
    return f"{lobby.offset + 1:,}-{lobby.offset + len(lobby.tables):,} of {lobby.total:,}"


def table_title(table: Row) -> str:
    host = f", hosted by {clean(table.host)}" if table.host else ""
    return f"{clean(table.settings.name)} ({clean(table.code)}){host}"


def terms_of(table: Row) -> str:
    if isinstance(table, TournamentListing):
        return tournament_terms(table.settings)
    return settings_sentence(table.settings)


def seated(table: Row) -> str:
    if isinstance(table, TournamentListing):
        state = "You can enter it" if table.phase == "open" else "It has started, and you can watch"
        return f"{counted(table.total, 'entrant')}. {state}."
    watching = f" {table.watching:,} watching." if table.watching else ""
    return f"Seated: {', '.join(map(clean, table.players)) or 'nobody yet'}.{watching}"


def _invitation(invitation: Invitation | None, width: int) -> list[Line]:
    if not invitation:
        return []
    commands = invitation.commands
    more = "/invite has more" if len(commands) > _SHOWN_INVITATIONS else ""
    return [
        *paragraph(invitation.opening, width, "notice"),
        *([("strong", f"    {command}")] for command in commands[:_SHOWN_INVITATIONS]),
        *(line for note in invitation.notes for line in paragraph(note, width, "dim")),
        rule(width, note=more),
    ]


def _cells(number: str, name: str, mode: str, seats: str, rules: str, now: str, width: int) -> str:
    if width < 80:
        return f"{number:<5}{left(name, max(width - 22, 6))} {left(seats, 5)} {mode.split(',')[0]}"
    names = min(width - 60, 32)
    return f"{number:<5}{left(name, names)} {left(mode, 17)} {seats:<6}{left(rules, 17)} {now}"


def _row(number: str, table: Row, chosen: bool, width: int) -> Line:
    if isinstance(table, TournamentListing):
        now = "enter now" if table.phase == "open" else f"stage {table.stage}"
        about = ("TOURNAMENT", f"{table.total:,}", rules_name(table.rules), now)
    else:
        about = _about(table)
    text = _cells(f"{'>' if chosen else ' '}{number:>2}", table.settings.name, *about, width)
    return fit([("", text)], width, "chosen" if chosen else "")


def _about(table: Listing) -> tuple[str, str, str, str]:
    """Its mode, seats and rules, and what it is doing."""
    stakes = table.settings.stakes
    mode = f"Credits, min {brief_credits(stakes.min_bet * TENTHS)}" if stakes else "Free Play"
    states = {
        "full: watch": is_full(table),
        "paused": table.paused,
        "open": not table.players,
        "taking bets": table.phase == "betting" and stakes is not None,
    }
    now = next((state for state, holds in states.items() if holds), f"round {table.round}")
    rules = "DEALER CHEATS" if table.rules.second_chances else rules_name(table.rules)
    return mode, f"{len(table.players)}/{table.settings.seats}", rules, now
