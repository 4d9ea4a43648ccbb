"""Turns the server's totals into figures for each interval."""

import time
from collections import deque
from math import inf
from typing import Any, NamedTuple

from holecard_common.histogram import percentile_ms

Row = dict[str, Any]

_KEPT = 500  # intervals, which is more than a terminal has columns


class Figures(NamedTuple):
    """None is not known, as is the latency of an interval with no move."""

    players: float | None = None
    tables: float | None = None
    moves_per_s: float | None = None
    move_p99_ms: float | None = None
    commits_per_s: float | None = None
    commit_p99_ms: float | None = None
    cpu_percent: float | None = None
    memory_mb: float | None = None
    refusals: float | None = None


class Watch:
    def __init__(self, first: Row) -> None:
        self.latest = first
        self.heard_at = time.monotonic()
        self.trouble = ""
        self.history = deque([_levels(first)], _KEPT)
        self.refused_at: dict[str, float] = {}  # when each cause was last seen to grow

    def add(self, new: Row) -> None:
        old = self.latest
        self.latest = new
        self.heard_at = time.monotonic()
        self.trouble = ""
        if new["process"] != old["process"]:  # a restart, after which the totals begin again
            self.refused_at = dict.fromkeys(new["refusals"], self.heard_at)
            self.history.append(_levels(new))
            return
        seconds = new["clock_s"] - old["clock_s"]
        grown = {cause: n - old["refusals"].get(cause, 0) for cause, n in new["refusals"].items()}
        self.refused_at |= {cause: self.heard_at for cause, n in grown.items() if n}
        self.history.append(
            _levels(new)._replace(
                moves_per_s=(new["moves"][-1] - old["moves"][-1]) / seconds,
                move_p99_ms=_p99_ms(old, new, "moves"),
                commits_per_s=(new["commits"][-1] - old["commits"][-1]) / seconds,
                commit_p99_ms=_p99_ms(old, new, "commits"),
                cpu_percent=100 * (new["cpu_s"] - old["cpu_s"]) / seconds,
                refusals=sum(grown.values()),
            )
        )

    def miss(self, trouble: str) -> None:
        self.trouble = trouble
        self.history.append(Figures())


def _levels(row: Row) -> Figures:
    return Figures(row["players"], row["tables"], memory_mb=row["rss_bytes"] / 2**20)


def _p99_ms(old: Row, new: Row, name: str) -> float | None:
    before, after = (dict(zip([*r["bounds_s"], inf], r[name], strict=True)) for r in (old, new))
    return percentile_ms(before, after, 99)
