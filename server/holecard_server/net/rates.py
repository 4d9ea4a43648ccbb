"""How often a connection or an address may do a thing."""

import asyncio

from holecard_protocol.errors import over_limit
from holecard_server.config.settings import Settings

_MOST_UNHEARD_S = 300.0


class Allowance:
    """`count` uses in each `period_s`, which may all be spent at once."""

    __slots__ = ("_cost_s", "_full_at", "_period_s")

    def __init__(self, count: int, period_s: float) -> None:
        self._cost_s = period_s / count
        self._period_s = period_s
        self._full_at = 0.0

    def has_any(self) -> bool:
        return self._until_full_s() + self._cost_s <= self._period_s + 1e-6

    def spend(self) -> bool:
        if not self.has_any():
            return False
        self.charge()
        return True

    def charge(self) -> None:
        """Spend one, going into debt if there is none."""
        self._full_at = max(self._full_at, _now()) + self._cost_s

    def is_full(self) -> bool:
        return not self._until_full_s()

    def until_half_full_s(self) -> float:
        return max(self._until_full_s() - self._period_s / 2, 0.0)

    def set_count(self, count: int) -> None:
        """What has been spent stays spent, up to all of the new count."""
        spent = self._until_full_s() / self._cost_s
        self._cost_s = self._period_s / count
        self._full_at = _now() + min(spent, count) * self._cost_s

    def _until_full_s(self) -> float:
        return max(self._full_at - _now(), 0.0)


class MessageRate:
    """For a connection that is not trusted."""

    __slots__ = ("_allowance", "_limits", "_unheard_s")

    def __init__(self, limits: Settings) -> None:
        self._limits = limits
        self._allowance = Allowance(limits.messages_per_s, 1)
        self._unheard_s = 0.0

    def may_send(self) -> bool:
        if self._allowance.spend():
            return True
        self._unheard_s -= 1 / self._limits.messages_per_s
        return self._unheard_s >= 0

    def unheard_for(self, seconds: float) -> None:
        """What it sent while we were not reading may then come in a burst."""
        self._unheard_s = min(self._unheard_s + seconds, _MOST_UNHEARD_S)

    def rest_s(self) -> float:
        """How long to hold back a bot that moves as fast as we answer, lest it run out."""
        return self._allowance.until_half_full_s()

    def limits_changed(self) -> None:
        self._allowance.set_count(self._limits.messages_per_s)


class ChatRate:
    __slots__ = ("_allowance", "_limits")

    def __init__(self, limits: Settings) -> None:
        self._limits = limits
        self._allowance = Allowance(limits.chat_per_minute, 60)

    def check(self, text: str) -> None:
        """Raises `Refusal`."""
        most = self._limits.chat_chars
        if len(text) > most:
            raise over_limit("chat_chars", f"Keep chat to {most} characters a line.")
        if not self._allowance.spend():
            raise over_limit("chat_per_minute", "You are chatting too fast. Wait a moment.")

    def limits_changed(self) -> None:
        self._allowance.set_count(self._limits.chat_per_minute)


def _now() -> float:
    return asyncio.get_running_loop().time()
