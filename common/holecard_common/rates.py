"""The one rate limiter: a token bucket for each key, such as a name or an address."""

import asyncio
from collections.abc import Callable, Hashable

_ROUNDING = 1e-6


class RateLimiter:
    """Each key may spend `limit()` units in `period_s`, all at once if it likes.

    The limit is read at each use, so a setting that is reloaded takes effect with no more ado.
    Leave out the key where there is only one spender.
    """

    __slots__ = ("_limit", "_period_s", "_spent", "_tidy_at")

    def __init__(self, limit: Callable[[], float], period_s: float = 1) -> None:
        self._limit = limit
        self._period_s = period_s
        self._spent: dict[Hashable, tuple[float, float, float]] = {}  # units, when, and the limit
        self._tidy_at = 64

    def left(self, key: Hashable = None) -> float:
        """How many units it may spend now. Below zero, it is in debt."""
        limit = self._limit()
        if key not in self._spent:
            return limit
        units, at, old_limit = self._spent[key]
        units = max(units - (_now() - at) * old_limit / self._period_s, 0.0)
        if limit != old_limit:  # what has been spent stays spent, up to all of the new limit
            units = min(units, limit)
            self._spent[key] = (units, _now(), limit)
        return limit - units

    def has(self, key: Hashable = None, cost: float = 1) -> bool:
        return self.left(key) + _ROUNDING >= cost

    def spend(self, key: Hashable = None, cost: float = 1) -> bool:
        """False, with nothing spent, unless it has that much left."""
        if not self.has(key, cost):
            return False
        self.charge(key, cost)
        return True

    def charge(self, key: Hashable = None, cost: float = 1) -> None:
        """Spend that much, going into debt if need be."""
        limit = self._limit()
        self._spent[key] = (limit - self.left(key) + cost, _now(), limit)
        if len(self._spent) > self._tidy_at:  # a key whose bucket is full again needs no memory
            self._spent = {k: self._spent[k] for k in list(self._spent) if self.left(k) < limit}
            self._tidy_at = 64 + 2 * len(self._spent)

    def wait_s(self, key: Hashable = None, until_left: float = 0) -> float:
        """How long until it is out of debt, or has that much left."""
        return max(until_left - self.left(key), 0.0) * self._period_s / self._limit()


def _now() -> float:
    return asyncio.get_running_loop().time()
