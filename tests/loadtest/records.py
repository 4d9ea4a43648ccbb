"""Records of runs that never happened."""

from holecard_loadtest.results.record import Point, Record
from holecard_loadtest.results.tally import Tally


def recorded(latency_ms=5, lag_ms=1, **fields):
    record = Record(0, measured_from=2, seconds=10, seated=10, **fields)
    record.add(Tally([latency_ms / 1000] * 100, lags_s=[lag_ms / 1000], rounds=7), measured=True)
    return record


def point(at, measured=True, **fields):
    timing = {"actions_per_s": 10, "p50_ms": 1, "p99_ms": 2}
    return Point(at=at, measured=measured, bots_cpu_percent=5, bots_rss_mb=30, **timing, **fields)
