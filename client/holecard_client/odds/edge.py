"""The house edge of a table, and its strategy chart."""

import functools
import itertools
from collections import defaultdict
from dataclasses import dataclass

from holecard_client.odds.hands import ACE, TEN, VALUES, fresh_shoe
from holecard_client.odds.moves import Spot
from holecard_protocol.rules import Rules

UP_CARDS = (*range(2, TEN + 1), ACE)
LETTERS = {"hit": "h", "stand": "s", "double": "d", "split": "p", "surrender": "u"}
_ROWS = {"hard": range(5, 22), "soft": range(13, 22), "pair": UP_CARDS}


@dataclass(frozen=True)
class Odds:
    edge_percent: float
    """What the house keeps of the first bet, on average. Below 0, the player has the edge."""
    estimate: bool
    """Whether these rules called for an approximation."""
    chart: dict[str, dict[str, str]]
    """`hard`, `soft` and `pair`, each from a hand to its moves against 2 to 10, then an Ace."""


def is_estimate(rules: Rules) -> bool:
    return rules.spanish_21 or rules.second_chances


def value_name(value: int) -> str:
    return "A" if value == ACE else str(value)


@functools.lru_cache(maxsize=128)
def house_edge(rules: Rules) -> Odds:
    """The odds for one seat, a fresh shoe each round, and the best play for the exact cards."""
    net = 0.0
    cells: dict[tuple[str, int, int], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for up in UP_CARDS:
        for cards in itertools.combinations_with_replacement(VALUES, 2):
            chance = _chance_of_deal(rules, cards, up)
            spot = Spot(rules, cards, up)
            returns = {move: spot.before_peek(move) for move in spot.legal()}
            # Any two ten-values count as a pair here. No rules make it best to split them.
            best = max(returns.values())
            if spot.is_natural and up == ACE and rules.even_money:
                best = max(best, 1.0)
            net += chance * best
            for move, value in returns.items():
                cells[*_row_of(cards), up][move] += chance * value
    for up in UP_CARDS:  # the hard totals that no two different values make
        cells["hard", 20, up] = {m: v for m, v in cells["pair", TEN, up].items() if m != "split"}
        cells["hard", 21, up] = {"stand": 0.0}
    chart = {
        kind: {
            value_name(row): " ".join(_cell(cells[kind, row, up]) for up in UP_CARDS)
            for row in rows
        }
        for kind, rows in _ROWS.items()
    }
    return Odds(-100 * net, is_estimate(rules), chart)


def _chance_of_deal(rules: Rules, cards: tuple[int, int], up: int) -> float:
    shoe = list(fresh_shoe(rules))
    chance = 1.0 if cards[0] == cards[1] else 2.0
    for value in (up, *cards):
        chance *= shoe[value - 1] / sum(shoe)
        shoe[value - 1] -= 1
    return chance


def _row_of(cards: tuple[int, int]) -> tuple[str, int]:
    low, high = cards
    if low == high:
        return "pair", low
    return ("soft", 11 + high) if low == ACE else ("hard", low + high)


def _cell(returns: dict[str, float]) -> str:
    """The best move's letter, then those to fall back on, down to a hit or a stand."""
    ranked = sorted(returns, key=returns.__getitem__, reverse=True)
    moves = ranked[:1]
    if moves[-1] == "surrender":
        moves.append(ranked[1])
    if moves[-1] in ("double", "split"):
        moves.append(next(move for move in ranked if move in ("hit", "stand")))
    return "".join(LETTERS[move] for move in moves).capitalize()
