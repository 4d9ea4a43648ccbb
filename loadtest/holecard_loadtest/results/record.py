"""Everything that a run measured."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from holecard_loadtest.results.readings import Reading, Strain
from holecard_loadtest.results.tally import Tally


class Durations:
    """A histogram that keeps three digits of each, so its size does not grow with the run."""

    def __init__(self) -> None:
        self._counts_us: Counter[float] = Counter()

    def add(self, durations_s: list[float]) -> None:
        micros = np.maximum(np.array(durations_s) * 1e6, 1)
        unit = 10 ** (np.floor(np.log10(micros)) - 2)
        self._counts_us.update((np.round(micros / unit) * unit).tolist())

    @property
    def count(self) -> int:
        return self._counts_us.total()

    def ms(self, percentile: float) -> float:
        """The least time that this share of them did not pass."""
        if not self._counts_us:
            return 0.0
        micros, counts = zip(*sorted(self._counts_us.items()), strict=True)
        place = np.searchsorted(np.cumsum(counts), self.count * percentile / 100)
        return round(float(micros[int(place)]) / 1000, 2)


@dataclass(frozen=True, kw_only=True)
class Point:
    """A moment of the run, with figures for the time since the one before."""

    at: float
    measured: bool
    actions_per_s: float
    p50_ms: float | None
    p99_ms: float | None
    bots_cpu_percent: float  # of one core, in the busiest process
    bots_rss_mb: float
    server_cpu_percent: float | None = None
    rss_mb: float | None = None
    descriptors: int | None = None
    tasks: int | None = None
    store_mb: float | None = None
    strain: Strain | None = None  # from the servers' own metrics


@dataclass
class Record:
    began_at: float
    date: datetime = field(default_factory=lambda: datetime.now().astimezone())
    measured_from: float | None = None
    seconds: float = 0  # that were measured
    seated: int = 0  # tables
    started: int = 0
    interrupted: bool = False

    # Over the whole run
    whole: Tally = field(default_factory=Tally)
    points: list[Point] = field(default_factory=list)
    empty_rss_mb: float = 0
    missed_readings: int = 0  # of the servers' metrics

    # Over the measured part
    actions: int = 0
    rounds: int = 0
    unsent: int = 0
    timeouts: int = 0
    idle_tables: int = 0
    slowest_answer_s: float = 0
    latency: Durations = field(default_factory=Durations)
    requests: defaultdict[str, Durations] = field(default_factory=lambda: defaultdict(Durations))
    lag: Durations = field(default_factory=Durations)
    server_cpu_s: float = 0
    readings: tuple[list[Reading], list[Reading]] | None = None  # the first and the last
    bots_cpu_s: float = 0  # of the busiest process
    faults: list[tuple[float, str]] = field(default_factory=list)
    reseats_s: list[float] = field(default_factory=list)
    takeovers_s: list[float] = field(default_factory=list)

    def add(self, tally: Tally, measured: bool) -> None:
        self.whole.add_counts(tally)
        if measured:
            self.actions += len(tally.latencies_s)
            self.rounds += tally.rounds
            self.timeouts += tally.timeouts
            self.unsent += len(tally.unsent_s)
            self.slowest_answer_s = max(self.slowest_answer_s, tally.slowest_answer_s)
            self.latency.add(tally.latencies_s + tally.unsent_s)
            self.lag.add(tally.lags_s)
            for kind, durations_s in tally.requests_s.items():
                self.requests[kind].add(durations_s)
