"""Rate limits for the door."""

import asyncio


class Budget:
    """Holds up to `most` units, and gains `per_s` of them each second."""

    def __init__(self, most: float, per_s: float) -> None:
        self._most = most
        self._per_s = per_s
        self._clock = asyncio.get_running_loop().time
        self._full_at = 0.0

    @property
    def left(self) -> float:
        return self._most - max(self._full_at - self._clock(), 0) * self._per_s

    @property
    def is_full(self) -> bool:
        return self._full_at <= self._clock()

    def charge(self, units: float) -> float:
        """Spend `units`, on credit if need be. Returns the seconds until any debt is paid."""
        self._full_at = max(self._full_at, self._clock()) + units / self._per_s
        return max(-self.left, 0) / self._per_s

    def spend(self, units: float = 1) -> bool:
        """Spend `units` if there are that many."""
        if self.left < units:
            return False
        self.charge(units)
        return True
