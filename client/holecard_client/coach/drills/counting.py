"""Deals the cards of a drill on keeping the count."""

import random
from typing import NamedTuple

from holecard_client.coach.count import Reading, reading
from holecard_client.coach.drills.chart import shoe_cards
from holecard_client.counting.counts import Count
from holecard_protocol.cards import Card
from holecard_protocol.rules import Rules

_CARDS_A_QUESTION = range(8, 17)


class Deal(NamedTuple):
    is_new_shoe: bool
    cards: list[Card]
    reading: Reading  # once they have been seen


class CountDrill:
    def __init__(self, rules: Rules, count: Count, chance: random.Random) -> None:
        self._rules = rules
        self._count = count
        self._random = chance
        self._shoe: list[Card] = []
        self._dealt = 0

    def ask(self) -> Deal:
        size = len(self._shoe)
        is_spent = 100 * self._dealt > self._rules.penetration * size
        if is_new := is_spent or size - self._dealt <= _CARDS_A_QUESTION[-1]:
            self._shoe = shoe_cards(self._rules)
            self._random.shuffle(self._shoe)
            self._dealt = 0
        first = self._dealt
        self._dealt += self._random.choice(_CARDS_A_QUESTION)
        seen = self._shoe[: self._dealt]
        return Deal(is_new, seen[first:], reading(self._count, seen, self._rules.decks))
