"""The screen of a table, down to the input line."""

import math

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
from holecard_client.console.draw.space import ALL, Want, share
from holecard_client.console.table.draw_chat import chat_lines
from holecard_client.console.table.draw_hands import BIG_HANDS_ROWS, big_hands
from holecard_client.console.table.draw_seats import Seats
from holecard_client.console.table.model import Table
from holecard_client.console.table.status import choices, headline
from holecard_client.console.text.spans import Line, fit, length, spread, wrap
from holecard_client.console.text.words import (
    CHEAT_WARNING,
    brief_credits,
    mode_name,
    rule_sentences,
)
from holecard_client.console.tournament import ranking
from holecard_client.console.tournament.draw_ranking import ranking_panel
from holecard_protocol.table import MAX_SEATS
from holecard_protocol.view import Seat, TableView

_LEAST_CHAT_COLUMNS = 32  # beside the ranking. With fewer, the chat goes below it
_BAR_COLUMNS = 20
_URGENT_S = 5


def draw_table(table: Table, size: Size, *, solo: bool = False) -> list[Line]:
    """Everything above `table_prompt`. With `solo`, there is nobody to chat with or to invite."""
    view = table.view
    width = size.width
    seated = list(view.occupied())
    alone = len(seated) == 1
    mine = table.seat if table.seat and table.seat.hands else None
    shown = mine or table.acting or next(iter(view.in_round()), None)
    big = big_hands(view, shown, table.me, width) if shown else None
    contest = view.tournament
    panel = ranking_panel(view, contest, table.me, width) if contest else []
    beside = width - length(panel[0]) - 1 if panel else 0
    chat_is_beside = beside >= _LEAST_CHAT_COLUMNS
    warning = paragraph(CHEAT_WARNING * view.rules.second_chances, width, "alarm")
    position = _position(table, width)
    advice = _advice(table, width)
    counting = paragraph(table.count, width, "strong") if len(table.count) > width - 5 else []

    # The chat's first row is its heading. Big cards take the place of the dealer's row, and of a
    # lone player's too. Beside the chat, the ranking takes none of its own rows.
    listed = 1 + sum(max(len(seat.hands), 1) for seat in seated) if alone else 1
    cards: Want = ("big", (BIG_HANDS_ROWS - listed) * bool(big or alone))
    ranks: Want = ("chat", len(panel)) if chat_is_beside else ("ranking", len(panel))
    focus = table.acting or table.seat
    splits = sorted(seated, key=lambda seat: (seat is not focus, seat is not table.seat))
    spreads: list[Want] = [(f"seat {seat.number}", max(len(seat.hands) - 1, 0)) for seat in splits]
    given = share(
        size.height - 1 - len(seated),
        ("chat", 0, 2),
        *spreads[:1],
        ("warning", len(warning)),
        ("advice", 0, len(advice)),
        ("title", 1),
        ("count", len(counting)),
        *([cards] if alone else []),
        ranks if chat_is_beside else ("heading", int(bool(contest))),
        ("position", len(position)),
        ("heading", int(bool(contest))),
        ("chat", 0, 3),
        *spreads,
        ("chat", 0, 4),
        ("heading", int(not alone)),
        ranks,
        ("chat", 0, 4 + size.lent),
        ("rules", int(alone)),
        ("chat", 0, 5 + size.lent),
        cards,
        ("rules", 1),
        ("gap", 1),
        ("chat", 0, 6 + size.lent),
        ("free seats", 0, 0 if alone else min(MAX_SEATS + 1 - len(seated), 3)),
        ("chat", 0, ALL),
    )
    chat_is_beside &= given["chat"] >= len(panel)
    chips = bool(contest) and not (chat_is_beside or given["ranking"])
    seats = Seats(view, table.me, width, chips=chips)
    hands = [seats.heading()] * given["heading"]
    for seat in seated:
        hands += seats.of(seat, spread=bool(given[f"seat {seat.number}"]))
    gap = [rule(width)] * given["gap"]
    if big and given["big"]:
        hands = [*[[]] * given["gap"], *big] if alone else [*big, *gap, *hands]
    else:
        hands = rows([*gap, seats.dealer(), *hands], len(gap) + 1 + len(hands) + given["big"])
    has_credits = seats.shows_credits or bool(big and given["big"] and shown is table.seat)
    lines = [
        *[_title(view, None if has_credits else table.seat, width, solo)] * given["title"],
        *position[: given["position"]],
        *warning[: given["warning"]],
        *[_rules(view, width)] * given["rules"],
        *hands,
        *rows([], given["free seats"]),
        *panel[: given["ranking"]],
        *counting[: given["count"]],
    ]
    room = size.height - len(lines) - given["advice"]
    across = beside if chat_is_beside else width
    notes = [note for note in table.notes if note is not table.correction]
    heading = (table.count if not counting else "") or "Chat" * (not solo)
    chat = [rule(across, heading), *chat_lines(notes, across, room - 1)][:room]
    if chat_is_beside:
        pairs = zip(rows(panel, room), rows(chat, room), strict=True)
        chat = [[*fit(ranked, width - beside), *words] for ranked, words in pairs]
    return rows([*lines, *chat, *cut(advice, given["advice"], width)], size.height)


def table_prompt(table: Table, width: int) -> list[Line]:
    """What the table waits for, with the clock, and what you can do."""
    style, text = headline(table)
    pad = " " * (style in ("turn", "alarm"))
    parts = wrap(text, width - 1 - 2 * len(pad))
    lines: list[Line] = [[("", " "), (style, f"{pad}{part}{pad}")] for part in parts]
    if (clock := table.clock()) and not table.trouble:
        in_turn = table.view.phase == "playing" or table.view.tournament
        lead = "" if in_turn else "Deal in "
        left_s, full_s = clock
        urgent = "loss" if left_s <= _URGENT_S and in_turn else "clock"
        drawn: Line = [("dim", lead), (urgent, f"{math.ceil(left_s):>2}s")]
        if length(lines[-1]) + length(drawn) + 2 > width:
            lines.append([])
        bar = min(_BAR_COLUMNS, width - length(lines[-1]) - len(lead) - 10)
        filled = math.ceil(bar * left_s / full_s)
        if bar >= 5:
            drawn[1:1] = [
                ("dim", "["),
                (urgent, "#" * filled),
                ("dim", "." * (bar - filled) + "] "),
            ]
        lines[-1] = spread(lines[-1], drawn, width)
    return lines + choice_lines(choices(table), width, prompt_rows(width) - len(lines))


def _advice(table: Table, width: int) -> list[Line]:
    """It stays below the chat, which would soon scroll it away."""
    lines = paragraph(table.correction.text, width, "notice") if table.correction else []
    question = table.question
    if question and table.hint and table.hint[0] == question.asked.decision:
        lines += paragraph(table.hint[1], width, "hint")
    return lines


def _title(view: TableView, seat: Seat | None, width: int, solo: bool) -> Line:
    """With the credits of `seat`, which are shown nowhere else."""
    code = "" if solo else f"({view.code})"
    if contest := view.tournament:
        stage = ranking.stage_name(contest)
        about = [stage if width >= 60 else stage.partition(" of ")[0], code]
        return title_bar(view.settings.name, width, about, [ranking.progress(contest)])
    shoe = view.shoe
    left = f"Shoe {max(shoe.size - shoe.dealt, 0)}/{shoe.size}" if shoe.in_play else "New shoe"
    # The results of a round stay up while the next one's bets are taken.
    shown = view.round - (view.phase in ("betting", "shuffling") and bool(view.in_round()))
    notes = [f"Round {shown}", left]
    if seat and seat.player.stack_tenths is not None:
        notes.insert(0, f"{brief_credits(seat.player.stack_tenths)} credits")
    return title_bar(view.settings.name, width, [code, mode_name(view.settings)], notes)


def _position(table: Table, width: int) -> list[Line]:
    """Where you stand in a tournament."""
    contest = table.view.tournament
    if not contest:
        return []
    climax = ranking.climax(contest)
    flag: Line = [("turn", f" {climax} "), ("", " ")] if climax else []
    text = ranking.position(contest, ranking.rank_of(table.view, table.me))
    if contest.finished:
        text = ranking.cut_name(contest).capitalize() + "."
    # The flag is wrapped as a word of the sentence, and then takes its place.
    first, *rest = wrap(f"{'#' * (length(flag) - 1)} {text}".lstrip(), width - 2)
    lines = [[("", " "), *flag, ("strong", first.lstrip("# "))]]
    return lines + [[("strong", f" {part}")] for part in rest]


def _rules(view: TableView, width: int) -> Line:
    text = ""
    more = "More: /rules"
    for sentence in rule_sentences(view.rules):
        if len(text + sentence + more) + 3 > width:
            break
        text += f"{sentence} "
    return [("dim", f" {text}{more}")]
