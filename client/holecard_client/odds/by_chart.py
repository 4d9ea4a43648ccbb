"""Playing by a chart: the move that it gives, and how each hand then fares."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from holecard_client.odds.edge import LETTERS, UP_CARDS, Row, chance_of_deal, row_of, tens_that_pair
from holecard_client.odds.hands import Floats, Mask
from holecard_client.odds.moves import Spot
from holecard_client.odds.play import Play, play
from holecard_client.odds.shoe import BEST_TOTAL, TEN, VALUES, Shoe, value_name
from holecard_protocol.rules import Rules

Chart = Mapping[str, Mapping[str, str]]
"""As `Odds.chart` is."""
Overrides = Mapping[tuple[Row, int, str], bool]
"""Whether a row wants a move against an up card, where the chart is not to say."""


def cell(chart: Chart, row: Row, up: int) -> str:
    """Hard 4 and soft 12 have no row, and hit."""
    kind, number = row
    cells = chart[kind].get(value_name(number))
    return cells.split()[UP_CARDS.index(up)] if cells else "H"


def wants(chart: Chart, row: Row, up: int, move: str) -> bool:
    return LETTERS[move] in cell(chart, row, up).lower()


def chart_move(
    chart: Chart,
    cards: Sequence[int],
    up: int,
    legal: Collection[str],
    overrides: Overrides | None = None,
) -> str:
    """The first of surrender, split, double and stand that is allowed and wanted, or else hit.

    A pair that is neither surrendered nor split is played as its total.
    """
    overrides = overrides or {}
    as_pair = [(row_of(cards), move) for move in ("surrender", "split") if "split" in legal]
    total = row_of(cards, as_pair=False)
    for row, move in as_pair + [(total, move) for move in ("surrender", "double", "stand")]:
        if move in legal and overrides.get((row, up, move), wants(chart, row, up, move)):
            return move
    return "hit" if "hit" in legal else "stand"


class Opening(NamedTuple):
    """Two first cards, and what the chart does with them."""

    spot: Spot
    chance: float
    """Of being dealt them, and the up card."""
    move: str
    legal: list[str]


def openings(rules: Rules, shoe: Shoe, chart: Chart, up: int) -> list[Opening]:
    """Every deal that the shoe can make against this up card."""
    found = []
    for cards in itertools.combinations_with_replacement(VALUES, 2):
        if chance := chance_of_deal(shoe, cards, up):
            spot = Spot(rules, shoe, cards, up, always_resplit=True)
            legal = spot.legal()
            kinds = [(1.0, legal)]
            if cards == (TEN, TEN) and not rules.split_any_tens:
                pairs = tens_that_pair(rules)
                kinds = [(pairs, legal), (1 - pairs, [move for move in legal if move != "split"])]
            found += [
                Opening(spot, chance * share, chart_move(chart, cards, up, moves), moves)
                for share, moves in kinds
            ]
    return found


def in_row(solved: Play, row: Row) -> Mask:
    """The hands that are played by a `hard` or a `soft` row."""
    kind, total = row
    found: Mask = (solved.hands.total == total) & (solved.hands.soft == (kind == "soft"))
    return found


def doubles_and_hits(solved: Play, chart: Chart, up: int) -> tuple[Mask, Mask]:
    """The hands that double, and those that hit, unless they are surrendered or split."""

    def wanted(move: str) -> Mask:
        totals = range(BEST_TOTAL + 1)
        by_row = [[wants(chart, (kind, n), up, move) for n in totals] for kind in ("hard", "soft")]
        found: Mask = np.array(by_row)[solved.hands.soft.astype(int), solved.hands.total]
        return found

    doubles = solved.may_double & wanted("double")
    return doubles, solved.may_hit & ~doubles & ~wanted("stand")


def returns_by_chart(solved: Play, chart: Chart, up: int) -> Floats:
    """As `Play.best`, for a player who follows the chart."""
    doubles, hits = doubles_and_hits(solved, chart, up)
    returns = np.where(doubles, solved.double, solved.stand)
    for some in reversed(solved.hands.by_size):
        drawn = solved.draw[:, some] * returns[solved.hands.after[:, some]]
        np.copyto(returns[some], drawn.sum(axis=0) - solved.busts[some], where=hits[some])
    return returns


def chances_of_drawing_to(rules: Rules, shoe: Shoe, chart: Chart, up: int) -> Floats:
    """By hand: how often a round has this up card, and the chart hits its way to that hand."""
    solved = play(rules, shoe, up)
    hands = solved.hands
    _, hits = doubles_and_hits(solved, chart, up)
    dealt = np.zeros(len(hits))
    for opening in openings(rules, shoe, chart, up):
        dealt[opening.spot.place] += opening.chance * (opening.move == "hit")
    drawn = np.zeros(len(hits))
    for some in hands.by_size:
        hitting = dealt[some] + drawn[some] * hits[some]
        np.add.at(drawn, hands.after[:, some], solved.draw[:, some] * hitting)
    return drawn
