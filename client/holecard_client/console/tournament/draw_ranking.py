"""The ranking at a tournament's table, with a line at the cut."""

from holecard_client.console.table.status import NAME_COLUMNS
from holecard_client.console.text.spans import Line, Span, fit, left, length, right, shorten
from holecard_client.console.text.words import brief_credits
from holecard_client.console.tournament.ranking import (
    cut_name,
    has_chips,
    holding,
    is_ranked,
    rank_of,
)
from holecard_protocol.credits import TENTHS
from holecard_protocol.tournament import Rank, TournamentTable
from holecard_protocol.view import TableView

_RANK_COLUMNS = 22
_GAP_COLUMNS = 8
_BET_COLUMNS = 7


def ranking_lines(contest: TournamentTable, my_name: str, width: int) -> list[Line]:
    """Each player's place, name and chips."""
    lines = [_row(contest, rank, rank.name == my_name, width) for rank in _in_order(contest)]
    return _with_cut(contest, lines, width)


def ranking_panel(view: TableView, contest: TournamentTable, me: str, width: int) -> list[Line]:
    """All that a bet depends on: the chips as the hand began, the gap to you, and the bets."""
    mine = rank_of(view, me)
    ranks = _in_order(contest)
    gaps = [_gap(rank, mine) for rank in ranks]
    bets = [_bet(view, rank) for rank in ranks]
    gap_columns = max([_GAP_COLUMNS, *(len(gap) + 1 for gap in gaps)])
    bet_columns = max([_BET_COLUMNS, *(len(bet) + 1 for _, bet in bets)])
    rank_columns = min(_RANK_COLUMNS, width - gap_columns - bet_columns)
    heading = "-- Ranking ".ljust(rank_columns - 6, "-") + " Chips"
    heading += right("vs you" if mine else "", gap_columns) + right("Bet", bet_columns)
    lines = [
        [
            *_row(contest, rank, rank == mine, rank_columns),
            ("dim", right(gap, gap_columns) + " " * (bet_columns - len(bet[1]))),
            bet,
        ]
        for rank, gap, bet in zip(ranks, gaps, bets, strict=True)
    ]
    return [[("dim", heading)], *_with_cut(contest, lines, len(heading))]


def leaders(contest: TournamentTable, my_name: str, width: int) -> Line:
    """A table on one line, the best first, with as many players as fit whole."""
    line: Line = []
    longest = min(NAME_COLUMNS, width - 11)
    for count, rank in enumerate(_in_order(contest)):
        at_cut = count == contest.go_on and is_ranked(contest)
        style = "you" if rank.name == my_name else "dim" if count >= contest.go_on else ""
        name = "You" if rank.name == my_name else shorten(rank.name, longest)
        entry = [
            ("dim", " | " if at_cut else ", " * bool(count)),
            (style, f"{name} {_chips(rank)}"),
        ]
        if length([*line, *entry]) > width:
            break
        line += entry
    return line


def _in_order(contest: TournamentTable) -> list[Rank]:
    return sorted(contest.ranking, key=lambda rank: 0 if is_ranked(contest) else rank.seat)


def _row(contest: TournamentTable, rank: Rank, mine: bool, width: int) -> Line:
    playing = has_chips(rank) and (contest.finished or rank.seat in contest.playing)
    style = "you" if mine else "" if playing else "dim"
    chips = _chips(rank)
    name = left("You" if mine else rank.name, width - 4 - len(chips))
    return [("dim", f" {rank.place if is_ranked(contest) else ' '} "), (style, f"{name} {chips}")]


def _chips(rank: Rank) -> str:
    return brief_credits(rank.chips_tenths) if has_chips(rank) else holding(rank)


def _gap(rank: Rank, mine: Rank | None) -> str:
    if not mine or not has_chips(mine) or not has_chips(rank):
        return ""
    gap_tenths = rank.chips_tenths - mine.chips_tenths
    return brief_credits(gap_tenths, signed=True) if gap_tenths else ""


def _bet(view: TableView, rank: Rank) -> Span:
    seat = view.seats[rank.seat] if rank.seat < len(view.seats) else None
    if not seat:
        return "", ""
    if seat.decision and seat.decision.kind == "bet":
        return "turn", "?"
    bet = sum(hand.bet or 0 for hand in seat.hands) if view.phase == "playing" else seat.bet
    return "strong", brief_credits(bet * TENTHS) if bet else ""


def _with_cut(contest: TournamentTable, lines: list[Line], width: int) -> list[Line]:
    if not is_ranked(contest):
        return lines
    cut = fit([("dim", f" {f' {cut_name(contest)} ':.^{max(width - 1, 1)}}")], width)
    return [*lines[: contest.go_on], cut, *lines[contest.go_on :]]
