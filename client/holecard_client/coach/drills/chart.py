"""Chooses the hands of a drill on the chart. See docs/guide/solo.md."""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from holecard_client.coach.decisions import Decision, Judgment
from holecard_client.coach.judge import cell_name, chart_moves
from holecard_client.coach.record import Cell
from holecard_client.odds import best_move, house_edge
from holecard_client.odds.chart import MARK
from holecard_client.odds.dealer import STANDS_ON
from holecard_client.odds.edge import UP_CARDS, Row, row_of
from holecard_client.odds.play import peeks
from holecard_client.odds.shoe import ACE, BEST_TOTAL, value_of
from holecard_protocol.cards import DECK, SUITS, Card, count
from holecard_protocol.rules import Rules

KINDS = {"hard", "soft", "pair", "surrender"}
GAPS = (3, 6, 12)
"""How many questions on a missed hand comes back, by its right answers since the miss."""

_ANY_HAND = 0.03  # the weight, in bets, of a hand that nobody gets wrong
_MOST_WEIGHT = 0.4
_CLOSE_CALL = 0.1
_MISSES_WEIGHT = 10.0
_NEAR_SURRENDER = 0.1  # a hand is one to know if surrender is this close to its best move
_OFFERS_TO_DECLINE = 0.25


def shoe_cards(rules: Rules) -> list[Card]:
    """Every card of a fresh shoe."""
    return [card for card in DECK if not (rules.spanish_21 and card[0] == "T")] * rules.decks


def dealt(rules: Rules, ranks: Iterable[str], chance: random.Random) -> list[Card]:
    """Cards of these ranks, from one shoe."""
    shoe = shoe_cards(rules)
    cards = []
    for rank in ranks:
        cards.append(chance.choice([card for card in shoe if card[0] == rank]))
        shoe.remove(cards[-1])
    return cards


def is_of_kind(kinds: Collection[str], row: Row, may_surrender: bool) -> bool:
    """Whether the hand is of one of these kinds. With no `kinds`, every hand counts."""
    return not kinds or row[0] in kinds or ("surrender" in kinds and may_surrender)


class ChartDrill:
    """Call `ask`, then `answered`, and again."""

    def __init__(
        self,
        rules: Rules,
        cells: Mapping[str, Cell],
        chance: random.Random,
        kinds: Collection[str] = (),
    ) -> None:
        self._rules = rules
        self._random = chance
        self._deals = _deals(rules, kinds)
        self._stakes = {name: _stake(rules, deals) for name, deals in self._deals.items()}
        self._cells = {name: cells.get(name, Cell()) for name in self._deals}
        self._asked = 0
        self._last = ""
        # Every other question is from an earlier run's misses, the dearest first.
        weak = sorted(self.weak, key=lambda name: -self._cells[name].cost)
        self._due = {name: 1 + 2 * place for place, name in enumerate(weak)}

    @property
    def weak(self) -> list[str]:
        """The cells that have been missed, and have not stuck yet."""
        return [name for name, cell in self._cells.items() if cell.is_weak]

    def ask(self) -> Decision:
        """The next hand."""
        self._asked += 1
        name = min(self._due, key=self._due.__getitem__, default="")
        if not name or self._due[name] > self._asked:
            names = [n for n in self._deals if n not in self._due and n != self._last]
            name = self._random.choices(names, list(map(self._weight, names)))[0] if names else name
        self._last = name
        return self._pose(self._random.choice(self._deals[name]))

    def answered(self, judgment: Judgment) -> None:
        """Learn from the answer to the hand that was asked last."""
        cell = self._cells[judgment.cell] = self._cells[judgment.cell].after(judgment)
        self._due.pop(judgment.cell, None)
        if cell.is_weak:
            self._due[judgment.cell] = self._asked + GAPS[cell.streak]

    def bring_back(self) -> None:
        """Ask the last hand again soon, without counting it as known or as missed."""
        self._due[self._last] = self._asked + GAPS[0]

    def chart(self) -> dict[str, dict[str, str]]:
        """The chart of these rules, with a mark in each weak cell."""
        weak = set(self.weak)
        marked: dict[str, dict[str, str]] = defaultdict(dict)
        for kind, rows in house_edge(self._rules).chart.items():
            for name, letters in rows.items():
                row = (kind, ACE if name == "A" else int(name))
                marked[kind][name] = " ".join(
                    cell + MARK * (cell_name(row, up) in weak)
                    for up, cell in zip(UP_CARDS, letters.split(), strict=True)
                )
        return marked

    def _weight(self, name: str) -> float:
        cell = self._cells[name]
        return (self._stakes[name] + _MISSES_WEIGHT * min(cell.cost, 2)) / (1 + cell.streak)

    def _pose(self, ranks: str) -> Decision:
        rules = self._rules
        *cards, up = dealt(rules, ranks, self._random)
        actions = tuple(best_move(rules, cards, up).returns)
        if rules.surrender == "early" and peeks(rules, value_of(up)):
            # At the table this is an offer before the peek, and it is weighed as one.
            offer = Decision(rules, tuple(cards), up, ("surrender", "decline"))
            if chart_moves(offer) == ["surrender"] or self._random.random() < _OFFERS_TO_DECLINE:
                return offer
            actions = tuple(action for action in actions if action != "surrender")
        return Decision(rules, tuple(cards), up, actions)


def _deals(rules: Rules, kinds: Collection[str]) -> dict[str, list[str]]:
    """For each cell of the chart, the ranks that make it: two cards, then the up card."""
    ranks = sorted({card[0] for card in shoe_cards(rules)})
    deals = defaultdict(list)
    for first, second, up in itertools.product(ranks, repeat=3):
        values = [value_of(first), value_of(second)]
        row = row_of(values, as_pair=first == second or rules.split_any_tens)
        is_near = "surrender" in kinds and _is_near_surrender(rules, first + second, up)
        if row != ("soft", BEST_TOTAL) and is_of_kind(kinds, row, is_near):
            deals[cell_name(row, value_of(up))].append(first + second + up)
    return deals


def _is_near_surrender(rules: Rules, ranks: str, up: str) -> bool:
    returns = best_move(rules, [*ranks], up).returns
    return returns.get("surrender", -math.inf) > max(returns.values()) - _NEAR_SURRENDER


def _stake(rules: Rules, deals: list[str]) -> float:
    """How much a cell matters: how often it comes, and what playing like the dealer costs."""
    *cards, up = (rank + SUITS[0] for rank in deals[0])
    returns = best_move(rules, cards, up).returns
    best, second, *_ = sorted(returns.values(), reverse=True)
    as_the_dealer = returns["hit" if count(cards)[0] < STANDS_ON else "stand"]
    weight = _ANY_HAND * (2 if best - second < _CLOSE_CALL else 1) + best - as_the_dealer
    return min(weight, _MOST_WEIGHT) * math.sqrt(len(deals))
