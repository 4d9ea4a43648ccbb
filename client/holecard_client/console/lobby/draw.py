"""The lobby's screen, down to the input line."""

from collections import Counter

from holecard_client.console.draw.frame import (
    Size,
    choice_lines,
    cut,
    paragraph,
    rows,
    rule,
    title_bar,
)
from holecard_client.console.draw.space import ALL, Column, Want, grid, share
from holecard_client.console.lobby.invitation import Invitation
from holecard_client.console.lobby.model import Lobby, Row, is_full
from holecard_client.console.lounge.draw import lounge_lines
from holecard_client.console.lounge.model import Lounge
from holecard_client.console.text.spans import Line, fit, shorten, unstyled, wrap
from holecard_client.console.text.words import (
    CHEAT_WARNING,
    brief_credits,
    counted,
    rule_sentences,
    rules_name,
    settings_sentence,
    time_left,
    tournament_terms,
)
from holecard_protocol.credits import TENTHS
from holecard_protocol.text import clean
from holecard_protocol.tournament import TournamentListing

_SHOWN_INVITATIONS = 3


def list_rows(size: Size, invitation: Invitation | None, lounge: Lounge | None) -> int:
    """How many tables a page holds."""
    return _share(size, invitation, lounge)["list"]


def draw_lobby(
    lobby: Lobby,
    size: Size,
    who: str,
    edge: str,
    invitation: Invitation | None,
    lounge: Lounge | None,
) -> list[Line]:
    width = size.width
    given = _share(size, invitation, lounge)
    if lounge and not lobby.filter:  # a short list leaves its rows to the chat
        spare = max(given["list"] - max(lobby.total, 3), 0)
        given.update(list=-spare, lounge=spare)
    online = f"{lobby.online:,} online" if lobby.online and lounge else ""
    title = title_bar("HOLECARD", width, ["Lobby"], [shorten(who, min(48, width - 22)), online])
    heading, *listed = _list(lobby, width)
    lines = [
        title,
        *_invitation(invitation, width, given["invitation"]),
        heading,
        *rows(listed or [[], *paragraph(emptiness(lobby), width)], given["list"]),
        rule(width, table_title(lobby.chosen) if lobby.chosen else "", page_note(lobby)),
    ]
    above = size.height - given["lounge"]
    if lobby.chosen:
        lines += _details(lobby.chosen, edge, width, above - len(lines))
    elif lounge:
        lines.pop()  # the lounge has a rule of its own
        above = len(lines)
    below = lounge_lines(lounge, width, size.height - above) if lounge else []
    return rows([*rows(lines, above), *below], size.height)


def lobby_prompt(lobby: Lobby, width: int, entered: str = "") -> list[Line]:
    """`entered` names the tournament that you are in."""
    count = len(lobby.tables)
    main = [("c", "Create a table"), ("t", "Tournament"), ("j", "Quick join"), ("p", "Play solo")]
    picks = [(f"1-{count}" if count > 1 else "1", "Join"), ("w", "Watch")] if count else []
    more = [*picks, ("", "New here? /learn"), ("", "Type a name or a code to find it.")]
    if entered:
        more = [("", f"You are in {shorten(entered, width - 14)}."), ("t", "Go back")]
    plain = "notice" if entered else "dim"
    quiet = [[(style or plain, text) for style, text in line] for line in choice_lines(more, width)]
    return [*choice_lines(main, width), *quiet]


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
        if table.starts_in_s is not None:
            state += f", and it starts by itself in {time_left(table.starts_in_s)}"
        season = f" It counts towards {clean(table.season)}." if table.season else ""
        return f"{counted(table.total, 'entrant')}. {state}.{season}"
    if table.lasts_s is not None:
        return f"It is empty, and keeps your stack for another {time_left(table.lasts_s)}."
    watching = f" {table.watching:,} watching." if table.watching else ""
    return f"Seated: {', '.join(map(clean, table.players)) or 'nobody yet'}.{watching}"


def _share(size: Size, invitation: Invitation | None, lounge: Lounge | None) -> Counter[str]:
    """The title and the headings have a row each, and the first row of the details is a rule."""
    company = 1 if lounge else 0
    return share(
        size.height - size.lent - 2,
        ("list", 0, 3),
        ("details", 0, 3),
        ("lounge", 3, 3 * company),
        ("invitation", 0, len(_invitation(invitation, size.width, ALL))),
        ("lounge", 3, 4 * company),
        ("list", 0, 5),
        ("details", 0, 6),
        ("list", 0, 7),
        ("lounge", 3, (size.height - size.lent) // 4 * company),
        ("details", 0, 8),
        ("list", 0, 9),
        ("details", 0, 1 + 560 // size.width),  # the details come to about 560 letters
        ("list", 0, ALL),
    )


def _details(table: Row, edge: str, width: int, height: int) -> list[Line]:
    lines = paragraph(CHEAT_WARNING * table.rules.second_chances, width, "alarm")
    lines += cut(paragraph(seated(table), width), 2, width) + paragraph(edge, width, "strong")
    terms = [terms_of(table), *rule_sentences(table.rules)]
    while len(terms) > 1 and len(lines) + len(paragraph(" ".join(terms), width)) > height:
        terms.pop()
    return cut(lines + paragraph(" ".join(terms), width), height, width)


def _invitation(invitation: Invitation | None, width: int, height: int) -> list[Line]:
    """As many of its parts as fit whole, and a rule."""
    if not invitation or height < 1:
        return []
    indent = "    " if width >= 60 else " "
    commands = [
        [[("strong", indent + part)] for part in wrap(command, width - len(indent))]
        for command in invitation.commands
    ]
    parts = [
        paragraph(invitation.opening, width, "notice"),
        *commands[:_SHOWN_INVITATIONS],
        *(paragraph(note, width, "dim") for note in invitation.notes),
    ]
    order = [1, 0, *range(2, len(parts))][: len(parts)] if commands else range(len(parts))
    given = share(height - 1, *((str(place), len(parts[place])) for place in order))
    lines = [line for place, part in enumerate(parts) if given[str(place)] for line in part]
    whole = len(given) == len(parts) and len(commands) <= _SHOWN_INVITATIONS
    return [*lines, rule(width, note="" if whole else "/invite has more")]


def _list(lobby: Lobby, width: int) -> list[Line]:
    cells = [
        (f"{'>' if table is lobby.chosen else ' '}{place:>2}", table.settings.name, *_about(table))
        for place, table in enumerate(lobby.tables, 1)
    ]
    if width < 60:  # without the minimum bet
        cells = [(place, name, mode.split(",")[0], *rest) for place, name, mode, *rest in cells]
    columns = {
        heading: Column(heading, [("", row[place]) for row in cells])
        for place, heading in enumerate(("  #", "Table", "Mode", "Seats", "Rules", "Now"))
    }
    names = ("Table", 0, min(columns["Table"].width, 19))
    countdown = ("Now",) * any(map(_is_timed, lobby.tables))
    first: tuple[Want | str, ...] = ("  #", ("Table", 0, 10), *countdown, "Seats", "Mode")
    wants = (*first, names, "Now", "Rules", ("Table", 0, 21))
    roomy = [(name, columns[name].width + 1) for name in ("Mode", "Seats", "Rules")]
    heading, *lines = grid(columns, width, *wants, *roomy, ("Table", 0, 33))
    return [
        heading,
        *(
            fit([("", unstyled(line))], width, "chosen" * (table is lobby.chosen))
            for table, line in zip(lobby.tables, lines, strict=True)
        ),
    ]


def _is_timed(table: Row) -> bool:
    return (
        table.starts_in_s if isinstance(table, TournamentListing) else table.lasts_s
    ) is not None


def _about(table: Row) -> tuple[str, ...]:
    """Its mode, seats and rules, and what it is doing."""
    if isinstance(table, TournamentListing):
        now = "enter now" if table.phase == "open" else f"stage {table.stage}"
        if table.starts_in_s is not None:
            now = f"in {time_left(table.starts_in_s)}"
        return "TOURNAMENT", f"{table.total:,}", rules_name(table.rules), now
    stakes = table.settings.stakes
    mode = f"Credits, min {brief_credits(stakes.min_bet * TENTHS)}" if stakes else "Free Play"
    states = {
        f"{time_left(table.lasts_s or 0)} left": table.lasts_s is not None,
        "full: watch": is_full(table),
        "paused": table.paused,
        "open": not table.players,
        "taking bets": table.phase == "betting" and stakes is not None,
    }
    now = next((state for state, holds in states.items() if holds), f"round {table.round}")
    rules = "DEALER CHEATS" if table.rules.second_chances else rules_name(table.rules)
    return mode, f"{len(table.players)}/{table.settings.seats}", rules, now
