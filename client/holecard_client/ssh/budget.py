"""Rate limits for the door."""

from time import monotonic


class Budget:
    """Holds up to `most` units, and gains `per_s` of them each second."""

    def __init__(self, most: float, per_s: float) -> None:
        self._most = most
        self._per_s = per_s
        self._left = most
        self._charged_at = monotonic()

    @property
    def left(self) -> float:
        return min(self._most, self._left + (monotonic() - self._charged_at) * self._per_s)

    @property
    def is_full(self) -> bool:
        return self.left >= self._most

    def charge(self, units: float) -> float:
        """Spend `units`, on credit if need be. Returns the seconds until any debt is paid."""
        self._left = self.left - units
        self._charged_at = monotonic()
        return max(-self._left, 0) / self._per_s

    def spend(self) -> bool:
        """Spend one unit, if there is one."""
        if self.left < 1:
            return False
        self.charge(1)
        return True
