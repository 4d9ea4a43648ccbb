"""What a chart of the player's own costs, and which of its cells cost most."""

import functools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from holecard_client.odds.by_chart import (
    Chart,
    cell,
    chances_of_drawing_to,
    chart_move,
    doubles_and_hits,
    openings,
    returns_by_chart,
)
from holecard_client.odds.edge import UP_CARDS, Row, row_of
from holecard_client.odds.moves import LOSS, Spot
from holecard_client.odds.play import play
from holecard_client.odds.shoe import SUITS, TEN, Shoe, fresh_shoe
from holecard_client.odds.splits import most_hands, split_and_resplit
from holecard_protocol.rules import Rules

_NOTICEABLE = 0.00005  # points of edge


class WrongCell(NamedTuple):
    row: Row
    up: int
    yours: str
    best: str
    cost_percent: float
    """About what it adds to the house edge. Hands that came of a split are left out."""


def edge_by_chart(rules: Rules, shoe: Shoe, chart: Chart) -> float:
    """The house edge in percent, against one seat that follows the chart and never insures."""
    net = 0.0
    for up in UP_CARDS:
        by_hand = returns_by_chart(play(rules, shoe, up), chart, up)
        for spot, chance, move, _ in openings(rules, shoe, chart, up):
            if move == "hit":
                net += chance * (float(by_hand[spot.place]) + (1 - spot.goes_on) * LOSS)
            else:
                net += chance * _first_move(spot, move, chart)
    return -100 * net


def _first_move(spot: Spot, move: str, chart: Chart) -> float:
    """What the round returns. After a split the chart is followed, and splits again if it can."""
    if move != "split":
        return spot.before_peek(move)
    rules = spot.rules
    card = spot.cards[0]
    matching = None
    if card == TEN and not rules.split_any_tens:
        of_the_rank = spot.shoe[TEN - 1] * SUITS * rules.decks / fresh_shoe(rules)[TEN - 1]
        matching = max(of_the_rank - 2 - (spot.up == TEN) / 4, 0)
    played = split_and_resplit(
        rules,
        spot.shoe,
        spot.up,
        card,
        hands=1,
        resplits=most_hands(rules, card) - 2,
        returns_of=functools.partial(returns_by_chart, chart=chart, up=spot.up),
        matching=matching,
    )
    return played + (1 - spot.goes_on) * LOSS


def wrong_cells(rules: Rules, shoe: Shoe, chart: Chart, best: Chart) -> list[WrongCell]:
    """Where the chart loses by not playing as `best` does, the dearest first."""
    cells = [
        WrongCell(row, up, cell(chart, row, up), cell(best, row, up), 100 * cost)
        for up in UP_CARDS
        for row, cost in _costs(rules, shoe, chart, best, up).items()
        if 100 * cost >= _NOTICEABLE
    ]
    return sorted(cells, key=lambda wrong: -wrong.cost_percent)


def _costs(rules: Rules, shoe: Shoe, chart: Chart, best: Chart, up: int) -> dict[Row, float]:
    """By row: how often each of its hands comes, times what the chart's move gives away."""
    costs: dict[Row, float] = defaultdict(float)
    for spot, chance, move, legal in openings(rules, shoe, chart, up):
        better = chart_move(best, spot.cards, up, legal)
        if better != move:
            # A pair's own row is to blame only if it is the one that decides.
            pair = row_of(spot.cards)
            decides = {"P", "U"} & {cell(each, pair, up)[0] for each in (chart, best)}
            row = row_of(spot.cards, as_pair="split" in legal and bool(decides))
            costs[row] += chance * (_first_move(spot, better, best) - _first_move(spot, move, best))

    solved = play(rules, shoe, up)
    theirs, better_returns = (
        np.select(doubles_and_hits(solved, each, up), [solved.double, solved.hit], solved.stand)
        for each in (chart, best)
    )
    lost = chances_of_drawing_to(rules, shoe, chart, up) * (better_returns - theirs)
    for place in lost.nonzero()[0]:
        kind = "soft" if solved.hands.soft[place] else "hard"
        costs[kind, int(solved.hands.total[place])] += float(lost[place])
    return costs
