"""What a simulation adds up, and the figures that come of it.

The size of a bet changes no move, so rounds are played for one unit and tallied by their count.
Any ramp can then be laid over the tally, which is also how the best one is found.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from holecard_client.counting.lanes.shoes import NETS
from holecard_client.counting.lanes.tables import EVERY_COUNT, Table
from holecard_client.counting.ramps import Ramp, Spread
from holecard_client.counting.risk import Risk
from holecard_client.odds.hands import Floats
from holecard_protocol.credits import TENTHS

_SHOWN = range(-6, 9)  # the counts that have a figure of their own, for a count such as Hi-Lo
_RAMPS_TRIED = 200


class AtCount(NamedTuple):
    """The rounds that were bet at one count."""

    percent_of_rounds: float
    player_edge_percent: float


@dataclass(frozen=True)
class Tally:
    sums: Table = field(default_factory=lambda: np.zeros((3, len(EVERY_COUNT)), dtype=np.int64))
    """By `EVERY_COUNT`: the rounds, their net in tenths, and its squares. Being whole numbers,
    they add up to the same in any order."""

    @classmethod
    def of(cls, outcomes: Table) -> Self:
        """From what `play_shoes` gives."""
        return cls(np.array([(outcomes * NETS**power).sum(axis=1) for power in range(3)]))

    def __add__(self, other: Self) -> Self:
        return type(self)(self.sums + other.sums)

    @property
    def rounds(self) -> int:
        return int(self.sums[0].sum())

    def totals(self, ramp: Ramp) -> tuple[float, float, float]:
        """The units bet, the net, and the sum of the squares of each round's net."""
        return self._totals(np.array([ramp.units(count) for count in EVERY_COUNT.tolist()]))

    def risk(self, ramp: Ramp) -> Risk:
        _, net, squares = self.totals(ramp)
        mean = net / self.rounds
        return Risk(mean, math.sqrt(max(squares / self.rounds - mean**2, 0)))

    def _totals(self, units: Floats) -> tuple[float, float, float]:
        bet, net, squares = (self.sums * [units, units, units**2]).sum(axis=1).tolist()
        return bet, net / TENTHS, squares / TENTHS**2

    def best_ramp(self, spread: Spread) -> Ramp:
        """The ramp of whole units that wins most for its swings, and so has the best SCORE."""

        def merit(units: Floats) -> float:
            _, net, squares = self._totals(units)
            return net / math.sqrt(squares) if squares else -math.inf

        bankrolls = np.geomspace(10, 2000 * spread.most, _RAMPS_TRIED)
        units = max((self._kelly(spread, bankroll) for bankroll in bankrolls), key=merit)
        rises = np.diff(units).nonzero()[0] + 1
        steps = zip(EVERY_COUNT[rises].tolist(), units[rises].tolist(), strict=True)
        return Ramp(float(units[0]), tuple(steps))

    def _kelly(self, spread: Spread, bankroll: float) -> Floats:
        """By count: the bets that make this bankroll grow fastest, and never fall as it rises.

        Each further unit is bet from the count above which it gains most.
        """
        nets, squares = self.sums[1:, ::-1].cumsum(axis=1)  # from the highest count down
        halfway = np.arange(spread.least, spread.most)[:, None] + 0.5
        gains = bankroll * nets / TENTHS - halfway * squares / TENTHS**2
        starts = len(EVERY_COUNT) - 1 - gains.argmax(axis=1)
        further = np.bincount(starts[gains.max(axis=1) > 0], minlength=len(EVERY_COUNT))
        units: Floats = further.cumsum() + float(spread.least)
        return units

    def by_count(self, *, is_balanced: bool) -> dict[int, AtCount]:
        """Each holds the rounds from its count up to the next. The first takes in all below it."""
        rounds = self.sums[0]
        mean = np.average(EVERY_COUNT, weights=rounds)
        deviation = math.sqrt(np.average((EVERY_COUNT - mean) ** 2, weights=rounds))
        width = max(round(deviation / 4), 1)  # a count that ranges far is taken a few at a time
        middle = 0 if is_balanced else round(mean / width) + 1
        shown = np.array([width * (middle + step) for step in _SHOWN])
        places = (shown.searchsorted(EVERY_COUNT, side="right") - 1).clip(0)
        played, nets = (np.bincount(places, sums, len(shown)).tolist() for sums in self.sums[:2])
        return {
            count: AtCount(100 * some / self.rounds, 100 * net / TENTHS / some)
            for count, some, net in zip(shown.tolist(), played, nets, strict=True)
            if some
        }
