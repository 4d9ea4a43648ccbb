"""Percentiles from the server's histograms, for those who watch it from outside."""

from collections.abc import Mapping
from math import inf

Buckets = Mapping[float, float]
"""For each bound in seconds, how many timings were within it. The last bound is infinite."""


def percentile_ms(before: Buckets, after: Buckets, percent: float) -> float | None:
    """Of the timings made between two readings, taken to be spread evenly within each bucket."""
    wanted = (after.get(inf, 0) - before.get(inf, 0)) * percent / 100
    if wanted <= 0:
        return None
    low_s = below = 0.0
    for bound_s in sorted(after)[:-1]:
        within = after[bound_s] - before.get(bound_s, 0)
        if within >= wanted:
            low_s += (bound_s - low_s) * (wanted - below) / (within - below)
            break
        low_s, below = bound_s, within
    return round(1000 * low_s, 2)
