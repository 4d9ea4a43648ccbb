"""The house edge of a table, and its strategy chart."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from holecard_client.odds.moves import EVEN_MONEY, Spot
from holecard_client.odds.shoe import (
    ACE,
    BEST_TOTAL,
    SUITS,
    TEN,
    VALUES,
    Seen,
    Shoe,
    fresh_shoe,
    read_seen,
    shoe_after,
    total_of,
    value_name,
    ways,
)
from holecard_common.typed.rule_names import RulesLike, as_rules
from holecard_protocol.rules import Rules

Row = tuple[str, int]
"""A row of the chart: `hard` or `soft` and a total, or `pair` and a value."""

UP_CARDS = (*range(2, TEN + 1), ACE)
LETTERS = {"hit": "h", "stand": "s", "double": "d", "split": "p", "surrender": "u"}
NO_SUCH_HAND = "-"
ROWS = {"hard": range(5, 22), "soft": range(13, 22), "pair": UP_CARDS}


@dataclass(frozen=True)
class Odds:
    """What `house_edge` found."""

    edge_percent: float
    """What the house keeps of the first bet, on average. Below 0, the player has the edge."""
    estimate: bool
    """Whether these rules called for an approximation."""
    chart: dict[str, dict[str, str]]
    """`hard`, `soft` and `pair`, each from a hand to its moves against 2 to 10, then an Ace."""


class Column(NamedTuple):
    """The rounds in which the dealer shows one up card."""

    edge_percent: float
    """Their share of the house edge: the ten columns add up to it."""
    moves: dict[Row, list[str]]
    """For each row that the shoe can deal: the best move, then those to fall back on."""


def is_estimate(rules: Rules) -> bool:
    """Whether the edge under these rules is approximated."""
    return rules.spanish_21 or rules.second_chances


def house_edge(rules: RulesLike, *, seen: Seen = ()) -> Odds:
    """The odds of the next round, for one seat and the best play for the exact cards.

    `seen` are the cards that have left the shoe, with or without suits. Raises `ValueError` if
    the shoe does not hold them, or has too few left for a round.
    """
    rules = as_rules(rules)
    return _odds(rules, shoe_after(rules, read_seen(seen)))


@functools.lru_cache(maxsize=128)
def _odds(rules: Rules, shoe: Shoe) -> Odds:
    columns = [column(rules, shoe, up) for up in UP_CARDS]
    chart = {
        kind: {
            value_name(row): " ".join(_letters(each.moves.get((kind, row))) for each in columns)
            for row in rows
        }
        for kind, rows in ROWS.items()
    }
    return Odds(sum(each.edge_percent for each in columns), is_estimate(rules), chart)


@functools.lru_cache(maxsize=512)
def column(rules: Rules, shoe: Shoe, up: int) -> Column:
    """A tenth of the work of `house_edge`, for those who need no more, or cannot wait for all."""
    net = 0.0
    cells: dict[Row, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for cards in itertools.combinations_with_replacement(VALUES, 2):
        if chance := chance_of_deal(shoe, cards, up):
            # Published analysers resplit whenever they may, and the edge follows them.
            spot = Spot(rules, shoe, cards, up, always_resplit=True)
            returns = {move: spot.before_peek(move) for move in spot.legal()}
            net += chance * _best_return(spot, returns)
            for move, value in returns.items():
                cells[row_of(cards)][move] += chance * value
    if ("pair", TEN) in cells:  # the hard totals that no two different values make
        cells["hard", TEN + TEN] = {m: v for m, v in cells["pair", TEN].items() if m != "split"}
    cells["hard", BEST_TOTAL] = {"stand": 0.0}
    return Column(-100 * net, {row: _ranked(returns) for row, returns in cells.items()})


def row_of(cards: Sequence[int], *, as_pair: bool = True) -> Row:
    """Where the chart has a hand of these values. A pair may be looked up by its total."""
    if as_pair and len(cards) == 2 and cards[0] == cards[1]:
        return "pair", cards[0]
    total, is_soft = total_of(cards)
    return "soft" if is_soft else "hard", total


def chance_of_deal(shoe: Shoe, cards: tuple[int, int], up: int) -> float:
    """The chance of being dealt these two cards, in either order, against this up card."""
    dealt = (up, *cards)
    orders = math.prod(ways(shoe[value - 1], dealt.count(value)) for value in set(dealt))
    return (1 if cards[0] == cards[1] else 2) * orders / ways(sum(shoe), len(dealt))


def _best_return(spot: Spot, returns: dict[str, float]) -> float:
    """What a deal returns with the best answer to each offer, and then the best move."""
    rules = spot.rules
    if spot.up == ACE and spot.is_natural and rules.even_money:
        return max(*returns.values(), EVEN_MONEY)
    if spot.up == ACE and rules.insurance and spot.insurance > 0:
        insured = max(spot.before_peek(move, declined=True) for move in returns) + spot.insurance
        returns = returns | {"insurance": insured}
    best = max(returns.values())
    if spot.cards == (TEN, TEN) and not rules.split_any_tens:  # only some of them are pairs
        unsplit = max(value for move, value in returns.items() if move != "split")
        return unsplit + tens_that_pair(rules) * (best - unsplit)
    return best


def tens_that_pair(rules: Rules) -> float:
    """The chance that two ten-values have the same rank."""
    return (SUITS * rules.decks - 1) / (fresh_shoe(rules)[TEN - 1] - 1)


def _ranked(returns: dict[str, float]) -> list[str]:
    """The best move, then those to fall back on, down to a hit or a stand."""
    ranked = sorted(returns, key=returns.__getitem__, reverse=True)
    moves = ranked[:1]
    if moves[-1] == "surrender":
        moves.append(ranked[1])
    if moves[-1] in ("double", "split"):
        moves.append(next(move for move in ranked if move in ("hit", "stand")))
    return moves


def _letters(moves: list[str] | None) -> str:
    return "".join(LETTERS[move] for move in moves).capitalize() if moves else NO_SUCH_HAND
