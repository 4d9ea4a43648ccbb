"""Counts the door's connections from the moment that they are accepted."""

from collections import Counter

from holecard_client.ssh.context import Context, origin_of
from holecard_common.rates import RateLimiter
from holecard_protocol.errors import over_limit


class Admission:
    """No address is spared these limits, not even one that the server trusts."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._open: Counter[bytes] = Counter()
        self._total = 0
        self._connects = RateLimiter(lambda: context.limits.ssh_connects_per_minute, 60)

    def admit(self, address: str) -> bytes:
        """Raises `Refusal`. Otherwise give what it returns to `release` at the connection's end."""
        limits = self._context.limits
        origin = origin_of(address)
        if self._total >= limits.ssh_connections:
            raise over_limit("ssh_connections", "The server is full. Try again later.")
        if self._open[origin] >= limits.connections_per_address:
            raise over_limit("connections_per_address", "Your address has too many connections.")
        if not self._connects.spend(origin):
            raise over_limit(
                "ssh_connects_per_minute", "Your address connects too often. Wait a minute."
            )
        self._open[origin] += 1
        self._total += 1
        return origin

    def release(self, origin: bytes) -> None:
        self._total -= 1
        self._open[origin] -= 1
        if not self._open[origin]:
            del self._open[origin]
