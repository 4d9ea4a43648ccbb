"""Prices a move against the best one for the exact cards. See docs/guide/solo.md."""

from msgspec.structs import replace

from holecard_client.coach.decisions import Decision, Hint, IndexPlay, Judgment, Seen
from holecard_client.coach.index_plays import index_play, indices_against
from holecard_client.coach.reasons import reason
from holecard_client.odds import Advice
from holecard_client.odds.advice import advise, spot_of
from holecard_client.odds.edge import Row, column, row_of
from holecard_client.odds.shoe import fresh_shoe, shoe_after
from holecard_protocol.cards import POINTS

CHART_GRACE = 0.02
"""What the chart's move may cost after the first two cards, in bets, and be no mistake."""
LEAST_MISTAKE = 0.001
"""A move that costs less than this, in bets, is as good as the best."""


def judge(decision: Decision, played: str, *, explain: bool = False) -> Judgment:
    """As `price`, with the chart's cell and the index, for the record."""
    judgment = price(decision, played, explain=explain)
    return replace(judgment, cell=_cell(decision), by_index=_by_index(decision))


def price(decision: Decision, played: str, *, explain: bool = False) -> Judgment:
    """Raises `ValueError` if no such decision can arise, or `played` was not one of its actions."""
    if played not in decision.actions:
        raise ValueError(f"{played!r:.20} was not one of the actions.")
    gone: list[str] = []
    advice = _advice(decision, gone)
    cost = _cost(advice, played)
    if cost < LEAST_MISTAKE or (
        (len(decision.cards) == 2 or cost < CHART_GRACE) and played in chart_moves(decision)
    ):
        return Judgment(played, played)
    if decision.seen:
        gone, advice = _advice_for_shoe(decision)
        cost = _cost(advice, played)
        if cost < LEAST_MISTAKE:
            return Judgment(played, played)
    if (by_index := _by_index(decision)) and by_index.move == played:
        return Judgment(played, played)
    why = _reason(decision, gone, advice, played) if explain else ""
    return Judgment(played, advice.action, cost, why, is_fresh=not gone)


def hint(decision: Decision) -> Hint:
    """The best move, for this shoe if the player is counting. Raises `ValueError`."""
    if by_index := _by_index(decision):
        return Hint({}, "", by_index=by_index)
    if decision.by_plan:  # this shoe's figures would give the count away
        decision = replace(decision, seen=None)
    gone, advice = _advice_for_shoe(decision)
    ranked = sorted(advice.returns, key=advice.returns.__getitem__, reverse=True)
    instead_of = None
    if gone:
        usual = chart_moves(decision) or [_advice(decision, []).action]
        instead_of = None if advice.action in usual else usual[0]
    why = _reason(decision, gone, advice, instead_of or ranked[1])
    return Hint({move: advice.returns[move] for move in ranked}, why, instead_of, not gone)


def chart_moves(decision: Decision) -> list[str]:
    """What the chart says: the first move of the hand's cell that is allowed.

    A pair that cannot be split may be looked up as a pair or by its total, so there can be two.
    """
    if not _is_charted(decision):
        return []
    rules = decision.rules
    cells = column(rules, fresh_shoe(rules), POINTS[decision.up]).moves
    rows = [row_of([POINTS[card] for card in decision.cards]), _row(decision)]
    if decision.is_offer:
        return ["surrender" if cells[rows[0]][0] == "surrender" else "decline"]
    allowed = ([move for move in cells.get(row, ()) if move in decision.actions] for row in rows)
    return [moves[0] for moves in allowed if moves]


def cell_name(row: Row, up: int) -> str:
    """How the record knows a cell of the chart: `hard 16 10`. An Ace is 1."""
    return f"{row[0]} {row[1]} {up}"


def _by_index(decision: Decision) -> IndexPlay | None:
    if not decision.by_plan:
        return None
    plan, count = decision.by_plan
    indices = indices_against(plan, decision.rules, (POINTS[decision.up],))
    return index_play(decision, indices, count)


def _cell(decision: Decision) -> str:
    if not _is_charted(decision):
        return ""
    values = [POINTS[card] for card in decision.cards]
    return cell_name(row_of(values) if decision.is_offer else _row(decision), POINTS[decision.up])


def _is_charted(decision: Decision) -> bool:
    return "surrender" in decision.actions if decision.is_offer else not decision.is_rescue


def _row(decision: Decision) -> Row:
    values = [POINTS[card] for card in decision.cards]
    return row_of(values, as_pair="split" in decision.actions)


def _advice(decision: Decision, gone: list[str]) -> Advice:
    rules = decision.rules
    return advise(rules, decision.cards, decision.up, decision.actions, decision.hands, gone)


def _advice_for_shoe(decision: Decision) -> tuple[list[str], Advice]:
    """The cards that were allowed for, and the advice."""
    gone = ranks(decision.seen or ())
    try:
        return gone, _advice(decision, gone)
    except ValueError:  # the shoe is about to run dry, and the next will be fresh
        return [], _advice(decision, [])


def ranks(seen: Seen) -> list[str]:
    """Counts of each value, as the cards that the calculator takes."""
    return [rank for rank, count in zip("A23456789T", seen, strict=False) for _ in range(count)]


def _cost(advice: Advice, played: str) -> float:
    return advice.returns[advice.action] - advice.returns[played]


def _reason(decision: Decision, gone: list[str], advice: Advice, other: str) -> str:
    rules = decision.rules
    values = [POINTS[card] for card in decision.cards]
    shoe = shoe_after(rules, gone) if gone else None
    spot = spot_of(rules, shoe, values, POINTS[decision.up], decision.hands)
    return reason(decision, spot, advice, other)
