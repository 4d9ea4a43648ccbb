"""What the server counts. Plain numbers, since a move cannot afford a lock; see `metrics`."""

from bisect import bisect_left
from collections import Counter

from holecard_protocol.errors import Refusal

BOUNDS_S = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)


class Timings:
    def __init__(self) -> None:
        self.counts = [0] * (len(BOUNDS_S) + 1)
        self.sum_s = 0.0

    def observe(self, seconds: float) -> None:
        self.counts[bisect_left(BOUNDS_S, seconds)] += 1
        self.sum_s += seconds


class Meters:
    def __init__(self) -> None:
        self.rounds = 0
        self.faults: Counter[str] = Counter()  # by kind of actor
        self.tournaments_ended: Counter[str] = Counter()  # by phase
        self.move_s = Timings()
        self.commit_s = Timings()
        self.loop_lag_s = Timings()
        self.refusals: Counter[str] = Counter()

    def refused(self, refusal: Refusal) -> None:
        self.refusals[refusal.limit or refusal.code] += 1
