"""Chooses the hands and counts of a drill on index plays."""

import itertools
import random
from collections.abc import Collection
from typing import NamedTuple

from holecard_client.coach.decisions import Decision, IndexPlay
from holecard_client.coach.drills.chart import GAPS, dealt, is_of_kind
from holecard_client.coach.index_plays import governing_indices, index_play
from holecard_client.counting.counts import RANK_NAMES
from holecard_client.counting.indices import Index, IndexList
from holecard_client.odds import best_move
from holecard_client.odds.edge import row_of
from holecard_client.odds.shoe import ACE, BEST_TOTAL, TEN, VALUES, total_of
from holecard_protocol.rules import Rules

_FROM_THE_INDEX = (-3, -2, -1, -1, 0, 0, 1, 2)  # most often, one of the two counts where it turns
_FIRST_FEW = 6  # the first index of a list is asked twice as often as the one this far down
_INSURANCE = Index(("hard", 0), ACE, "insurance", 0)


class Question(NamedTuple):
    decision: Decision
    number: int  # the count
    answer: IndexPlay


class IndexDrill:
    """Call `ask`, then `answered`, and again. It favours the top of the list."""

    def __init__(
        self, rules: Rules, indices: IndexList, kinds: Collection[str], chance: random.Random
    ) -> None:
        self._rules = rules
        self._indices = indices
        self._random = chance
        listed = [i for i in indices.plays if is_of_kind(kinds, i.row, i.move == "surrender")]
        if indices.insurance_at is not None and rules.insurance and not kinds:
            listed.insert(0, _INSURANCE._replace(at=indices.insurance_at))
        self._weights = {index: 1 / (_FIRST_FEW + place) for place, index in enumerate(listed)}
        self._due: dict[Index, int] = {}
        self._asked = 0
        self._last = _INSURANCE

    def ask(self) -> Question | None:
        """None if these rules allow none of the list's plays."""
        self._asked += 1
        while self._weights:
            due = [index for index, number in self._due.items() if number <= self._asked]
            others = [index for index in self._weights if index != self._last] or [self._last]
            self._last = due[0] if due else self._choose(others)
            self._due.pop(self._last, None)
            if question := self._pose(self._last):
                return question
            del self._weights[self._last]
        return None

    def answered(self, is_right: bool) -> None:
        if not is_right:
            self._due[self._last] = self._asked + GAPS[0]

    def _choose(self, indices: list[Index]) -> Index:
        return self._random.choices(indices, [self._weights[index] for index in indices])[0]

    def _pose(self, index: Index) -> Question | None:
        """A hand of two cards if one will do. But 16 may stand only once it cannot surrender."""
        near = index.at + self._random.choice(_FROM_THE_INDEX)
        for size, count in itertools.product((2, 3), (near, index.at, index.at - 1)):
            hands = [*itertools.combinations_with_replacement(VALUES, size)]
            for values in self._random.sample(hands, len(hands)):
                decision = self._facing(index, values)
                if decision and (answer := self._answer(index, decision, count)):
                    return Question(decision, count, answer)
        return None

    def _facing(self, index: Index, values: tuple[int, ...]) -> Decision | None:
        is_offer = index.move == "insurance"
        in_row = index.row in (row_of(values), row_of(values, as_pair=False))
        if total_of(values)[0] >= BEST_TOTAL or not (in_row or is_offer):
            return None
        ten = self._random.choice(RANK_NAMES[-1] + "JQK")
        ranks = [ten if value == TEN else RANK_NAMES[value - 1] for value in (*values, index.up)]
        *cards, up = dealt(self._rules, ranks, self._random)
        legal = ("insurance", "decline") if is_offer else best_move(self._rules, cards, up).returns
        return Decision(self._rules, tuple(cards), up, tuple(legal))

    def _answer(self, index: Index, decision: Decision, count: int) -> IndexPlay | None:
        if decision.is_offer or index in governing_indices(decision, self._indices, count):
            return index_play(decision, self._indices, count)
        return None
