"""What a server's own metrics say, and which of its parts gave out first."""

from collections.abc import Sequence
from dataclasses import dataclass

from holecard_common.histogram import Buckets, percentile_ms

SATURATED_PERCENT = 90  # of a core


@dataclass(frozen=True, kw_only=True)
class Reading:
    """One server's metrics at one moment. The figures of its process exist only on Linux."""

    at: float
    cpu_s: float | None
    rss_mb: float | None
    tasks: int
    moves: Buckets
    commits: Buckets
    lags: Buckets


@dataclass(frozen=True, kw_only=True)
class Strain:
    """How hard the servers worked between two readings of each. Each figure is the worst node's."""

    cpu_percent: float | None
    move_p99_ms: float | None
    commit_p99_ms: float | None
    loop_lag_p99_ms: float | None

    def gave_out(self, goal_ms: float) -> str | None:
        """A full core also makes the loop late, and a late loop makes commits look slow."""
        if (self.cpu_percent or 0) > SATURATED_PERCENT:
            return "cpu"
        if (self.loop_lag_p99_ms or 0) > goal_ms / 2:
            return "loop"
        return "disk" if (self.commit_p99_ms or 0) > goal_ms / 2 else None


def cpu_percents(before: Sequence[Reading], after: Sequence[Reading]) -> list[float]:
    """Of each node that says, and that did not restart in between."""
    return [
        round(100 * (new.cpu_s - old.cpu_s) / (new.at - old.at), 1)
        for old, new in zip(before, after, strict=True)
        if old.cpu_s is not None and new.cpu_s is not None and new.cpu_s >= old.cpu_s
    ]


def strain(before: Sequence[Reading], after: Sequence[Reading]) -> Strain:
    def worst_p99_ms(name: str) -> float | None:
        pairs = zip(before, after, strict=True)
        each = (percentile_ms(getattr(old, name), getattr(new, name), 99) for old, new in pairs)
        return max((ms for ms in each if ms is not None), default=None)

    return Strain(
        cpu_percent=max(cpu_percents(before, after), default=None),
        move_p99_ms=worst_p99_ms("moves"),
        commit_p99_ms=worst_p99_ms("commits"),
        loop_lag_p99_ms=worst_p99_ms("lags"),
    )
