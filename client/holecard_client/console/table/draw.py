"""The screen of a table, down to the input line."""

import math
from collections.abc import Iterable

from holecard_client.console.draw.cards import card_row
from holecard_client.console.draw.frame import Size, choice_line, paragraph, rows, rule, title_bar
from holecard_client.console.table.draw_hands import BIG_HANDS_ROWS, big_hands
from holecard_client.console.table.draw_seats import (
    SEAT_ROWS,
    dealer_cards,
    dealer_status,
    hand_status,
    seat_table,
)
from holecard_client.console.table.model import Table
from holecard_client.console.table.narration import Note
from holecard_client.console.table.status import choices, headline
from holecard_client.console.text.spans import Line, fit, length, shorten, spread, wrap
from holecard_client.console.text.words import (
    CHEAT_WARNING,
    brief_credits,
    mode_name,
    rule_sentences,
    total_name,
)
from holecard_client.console.tournament import ranking
from holecard_client.console.tournament.draw_ranking import ranking_panel
from holecard_protocol.tournament import TournamentTable
from holecard_protocol.view import TableView

_CHAT_ROWS = 4
_BAR_COLUMNS = 20
_URGENT_S = 5


def draw_table(table: Table, size: Size) -> list[Line]:
    """Everything above `table_prompt`, in `size.height` rows."""
    view = table.view
    (width, height) = size
    if view.tournament:
        return _draw_tournament_table(table, view.tournament, size)
    top = [_title(view, width), _rules(view, width), *_hands(table, width, height - 2)]
    room = height - len(top) - 1
    said = [note for note in table.notes if not note.drawn and note is not table.correction]
    chat = [*note_lines(said[-room:], width), *_advice(table, width)[:room]][-room:]
    return [*top, rule(width, table.count or "Chat"), *rows(chat, room)]


def _draw_tournament_table(table: Table, contest: TournamentTable, size: Size) -> list[Line]:
    """The ranking takes the left of the chat's rows."""
    view = table.view
    (width, height) = size
    panel = ranking_panel(view, contest, ranking.rank_of(view, table.me))
    top = [_tournament_title(view, contest, width), _position(table, contest)]
    top += _tournament_hands(table, width, height - len(top) - len(panel))
    room = max(height - len(top), 2)
    beside = width - length(panel[0]) - 1
    said = [note for note in table.notes if not note.drawn][-room:]
    chat = [rule(beside, "Chat"), *note_lines(said, beside + 1)[1 - room :]]
    pairs = zip(rows(panel, room), rows(chat, room), strict=True)
    below = [[*fit(ranks, width - beside), *words] for ranks, words in pairs]
    return rows([*top, *below], height)


def _tournament_hands(table: Table, width: int, height: int) -> list[Line]:
    """They give way to the ranking: blank rows first, then the top row, then split hands."""
    hands = _hands(table, width, height + 1 + _CHAT_ROWS)
    if hands[0] == rule(width):
        hands[0] = _rules(table.view, width)
    while len(hands) > height and not hands[-1]:
        hands.pop()
    if len(hands) <= height + 1:
        return hands[-height:]
    return seat_table(table.view, table.me, width, {table.acting.number} if table.acting else set())


def _tournament_title(view: TableView, contest: TournamentTable, width: int) -> Line:
    last = ranking.progress(contest)
    about = f" ({view.code})  {ranking.stage_name(contest)}"
    name = shorten(view.settings.name, max(width - len(last) - len(about) - 4, 8))
    return title_bar([("strong", name), ("", about)], last, width)


def _position(table: Table, contest: TournamentTable) -> Line:
    climax = ranking.climax(contest)
    flag: Line = [("turn", f" {climax} "), ("", " ")] if climax else []
    mine = ranking.rank_of(table.view, table.me)
    text = (
        ranking.cut_name(contest).capitalize() + "."
        if contest.finished
        else ranking.position(contest, mine)
    )
    return [("", " "), *flag, ("strong", text)]


def draw_small_table(table: Table, size: Size) -> list[Line]:
    view = table.view
    seat = table.seat or table.acting
    (width, height) = size
    room = max(width - 28, 9)
    lines = [[("strong", " Dealer "), *card_row(dealer_cards(view), room), dealer_status(view)]]
    for index, hand in enumerate(seat.hands if seat else []):
        assert seat
        asked = seat.decision and seat.decision.kind == "turn" and seat.decision.hand == index
        name = "You" if seat is table.seat else shorten(seat.player.name, 6)
        line = [("strong", f"{'>' if asked else ' '}{name:<7}"), *card_row(hand.cards, room)]
        line += [("", f"({total_name(hand.cards)}) "), hand_status(view, seat, index, table.me)]
        if len(seat.hands) < height or asked or not seat.decision:
            lines.append(line)
    if contest := view.tournament:
        mine = ranking.rank_of(view, table.me)
        lines += paragraph(f"{ranking.progress(contest)}. {ranking.position(contest, mine)}", width)
        lines += ranking_panel(view, contest, mine)
    elif table.seat and table.seat.player.stack_tenths is not None:
        lines.append([("dim", f" {brief_credits(table.seat.player.stack_tenths)} credits")])
    if view.rules.second_chances:
        lines += paragraph(CHEAT_WARNING, width, "loss")
    if table.count:
        lines += paragraph(table.count, width, "strong")
    return rows([*lines, *_advice(table, width)], height)


def table_prompt(table: Table, width: int) -> list[Line]:
    """What the table waits for, with the clock, and what you can do."""
    style, text = headline(table)
    status: Line = [("", " "), (style, f" {text} " if style in ("turn", "alarm") else text)]
    if (clock := table.clock()) and not table.trouble:
        left_s, full_s = clock
        seconds = f"{math.ceil(left_s)}s"
        in_turn = table.view.phase == "playing" or table.view.tournament
        urgent = "loss" if left_s <= _URGENT_S and in_turn else "clock"
        lead = "" if in_turn else "Deal in "
        bar = min(_BAR_COLUMNS, width - length(status) - len(lead) - 10)
        filled = math.ceil(bar * left_s / full_s)
        drawn: Line = [("dim", lead), (urgent, f"{seconds:>3}")]
        if bar >= 5:
            drawn[1:1] = [
                ("dim", "["),
                (urgent, "#" * filled),
                ("dim", "." * (bar - filled) + "] "),
            ]
        status = [status[0], (style, shorten(status[1][1], width - length(drawn) - 3))]
        status = spread(status, drawn, width)
    return [status, choice_line(choices(table), width)]


def note_lines(notes: Iterable[Note], width: int) -> list[Line]:
    """What someone said goes on behind a bar, so that no part of it can pass for a `*` line."""
    lines: list[Line] = []
    for note in notes:
        first, *rest = wrap(str(note), width - 5)
        if note.speaker is None:
            lines += [[(note.style or "dim", f"  {part}")] for part in (first, *_hang(rest))]
        else:
            name, colon, said = first.partition(": ")
            lines.append([(note.style or "speaker", f"  {name}{colon}"), ("", said)])
            lines += [[("dim", "  | "), ("", part)] for part in rest]
    return lines


def _hang(parts: list[str]) -> list[str]:
    return [f"  {part}" for part in parts]


def _advice(table: Table, width: int) -> list[Line]:
    """It stays below the chat, which would soon scroll it away."""
    lines = paragraph(table.correction.text, width, "notice") if table.correction else []
    question = table.question
    if question and table.hint and table.hint[0] == question.asked.decision:
        lines += paragraph(table.hint[1], width, "hint")
    return lines


def _title(view: TableView, width: int) -> Line:
    shoe = view.shoe
    left = f"Shoe {max(shoe.size - shoe.dealt, 0)}/{shoe.size}" if shoe.in_play else "New shoe"
    # The results of a round stay up while the next one's bets are taken.
    shown = view.round - (view.phase in ("betting", "shuffling") and bool(view.in_round()))
    last = f"Round {shown}   {left}"
    about = f" ({view.code})  {mode_name(view.settings)}"
    name = shorten(view.settings.name, max(width - len(last) - len(about) - 4, 8))
    return title_bar([("strong", name), ("", about)], last, width)


def _rules(view: TableView, width: int) -> Line:
    if view.rules.second_chances:
        return [("", " "), ("alarm", CHEAT_WARNING)]
    text = ""
    more = "More: /rules"
    for sentence in rule_sentences(view.rules):
        if len(text + sentence + more) + 3 > width:
            break
        text += f"{sentence} "
    return [("dim", f" {text}{more}")]


def _hands(table: Table, width: int, height: int) -> list[Line]:
    """The rows of seats, big cards in their place for a lone player, or both if there is room."""
    view = table.view
    focus = table.acting or table.seat
    unfolded = {focus.number} if focus else set()
    everyone = {seat.number for seat in view.occupied()}
    listed = seat_table(view, table.me, width, everyone)
    if len(listed) > SEAT_ROWS + 2:
        listed = seat_table(view, table.me, width, unfolded)
    mine = table.seat if table.seat and table.seat.hands else None
    shown = mine or table.acting or next(iter(view.in_round()), None)
    seat_rows = 1 + min(SEAT_ROWS, len(everyone) + 3)
    has_room = len(everyone) == 1 or height >= BIG_HANDS_ROWS + 1 + seat_rows + 1 + _CHAT_ROWS
    big = big_hands(view, shown, table.me, width) if shown and has_room else None
    if len(everyone) == 1:
        return big or rows([rule(width), *listed], BIG_HANDS_ROWS)
    if big:
        return [*big, rule(width), *rows(listed[1:], max(seat_rows, len(listed) - 1))]
    return [rule(width), *rows(listed, max(seat_rows + 1, len(listed)))]
