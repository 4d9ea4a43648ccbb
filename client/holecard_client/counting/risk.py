"""The chances of going broke, for a bankroll that drifts and swings as a game's rounds do."""

import math
from statistics import NormalDist
from typing import NamedTuple

_NORMAL = NormalDist()


class Risk(NamedTuple):
    """A round's mean net and its standard deviation. Bankrolls are in the same units."""

    mean: float
    deviation: float

    def ruin(self, bankroll: float, rounds: float = math.inf) -> float:
        """The chance of losing it all at some point, from 0 to 1."""
        if not self.deviation:
            return float(self.mean < 0 and -self.mean * rounds >= bankroll)
        exponent = -2 * self.mean * bankroll / self.deviation**2
        if rounds == math.inf:
            return math.exp(min(exponent, 0))
        drift, swing = self.mean * rounds, self.deviation * math.sqrt(rounds)
        ends_broke = _NORMAL.cdf((-bankroll - drift) / swing)
        # Those who went broke on the way, and would have come back. One factor can be too large
        # for a float and the other too small, and far out in the tail their product is this.
        back = (bankroll - drift) / swing
        if back > 30:
            return min(ends_broke + _NORMAL.pdf((bankroll + drift) / swing) / back, 1)
        return min(ends_broke + math.exp(exponent) * math.erfc(back / math.sqrt(2)) / 2, 1)

    def bankroll_for(self, chance: float, rounds: float = math.inf) -> float:
        """The bankroll that has this chance of ruin. To play a losing game for ever, none is."""
        if rounds == math.inf:
            return (
                -math.log(chance) * self.deviation**2 / (2 * self.mean) if self.mean > 0 else rounds
            )
        low, high = 0.0, abs(self.mean) * rounds + 10 * self.deviation * math.sqrt(rounds)
        for _ in range(50):
            middle = (low + high) / 2
            low, high = (middle, high) if self.ruin(middle, rounds) > chance else (low, middle)
        return high

    def net_after(self, rounds: float, share: float) -> float:
        """The net that this share of such trips fall short of."""
        return self.mean * rounds + _NORMAL.inv_cdf(share) * self.deviation * math.sqrt(rounds)
