"""What the server counts. Plain numbers, since a move cannot afford a lock; see `metrics`."""

from bisect import bisect_left
from collections import Counter
from itertools import accumulate
from time import perf_counter

from holecard_protocol.errors import Refusal

BOUNDS_S = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)
_WINDOW_S = 10


class Timings:
    def __init__(self) -> None:
        self.counts = [0] * (len(BOUNDS_S) + 1)
        self.sum_s = 0.0

    def observe(self, seconds: float) -> None:
        self.counts[bisect_left(BOUNDS_S, seconds)] += 1
        self.sum_s += seconds

    def running_totals(self) -> list[int]:
        """How many were within each bound, and last how many there were in all."""
        return list(accumulate(self.counts))


class BusyTables:
    """Each table's moves in this window of time and the one before, so idle tables drop out."""

    def __init__(self) -> None:
        self._moves: Counter[str] = Counter()
        self._earlier: Counter[str] = Counter()
        self._began_at = self._earlier_began_at = perf_counter()

    def moved(self, table_id: str, at: float) -> None:
        if at - self._began_at > _WINDOW_S:
            self._turn(at)
        self._moves[table_id] += 1

    def rates(self, now: float) -> list[tuple[str, float]]:
        """Tables' ids with their moves a second, the busiest first."""
        if now - self._began_at > _WINDOW_S:
            self._turn(now)
        seconds = now - self._earlier_began_at
        return [(table, n / seconds) for table, n in (self._moves + self._earlier).most_common()]

    def _turn(self, now: float) -> None:
        windows = (now - self._began_at) // _WINDOW_S
        self._earlier = self._moves if windows == 1 else Counter()
        self._moves = Counter()
        self._began_at += windows * _WINDOW_S
        self._earlier_began_at = self._began_at - _WINDOW_S


class Meters:
    def __init__(self) -> None:
        self.rounds = 0
        self.faults: Counter[str] = Counter()  # by kind of actor
        self.tournaments_ended: Counter[str] = Counter()  # by phase
        self.move_s = Timings()
        self.busy_tables = BusyTables()
        self.commit_s = Timings()
        self.loop_lag_s = Timings()
        self.refusals: Counter[str] = Counter()

    def refused(self, refusal: Refusal) -> None:
        self.refusals[refusal.limit or refusal.code] += 1
