"""Counts the door's connections from the moment that they are accepted."""

import ipaddress
from collections import Counter

from holecard_client.ssh.budget import Budget
from holecard_common.ssh import DoorLimits
from holecard_protocol.errors import over_limit


class Admission:
    """No address is spared these limits, not even one that the server trusts."""

    def __init__(self) -> None:
        self._open: Counter[bytes] = Counter()
        self._total = 0
        self._connects: dict[bytes, Budget] = {}
        self._per_minute = 0  # the limit that those budgets were made for

    def admit(self, address: str, limits: DoorLimits) -> None:
        """Raises `Refusal`. Otherwise call `release` when the connection ends."""
        origin = _origin(address)
        if self._total >= limits.ssh_connections:
            raise over_limit("ssh_connections", "The server is full. Try again later.")
        if self._open[origin] >= limits.connections_per_address:
            raise over_limit("connections_per_address", "Your address has too many connections.")
        per_minute = limits.ssh_connects_per_minute
        if per_minute != self._per_minute:
            self._per_minute = per_minute
            self._connects.clear()
        if not self._connects.setdefault(origin, Budget(per_minute, per_minute / 60)).spend():
            raise over_limit(
                "ssh_connects_per_minute", "Your address connects too often. Wait a minute."
            )
        self._open[origin] += 1
        self._total += 1

    def release(self, address: str) -> None:
        origin = _origin(address)
        self._total -= 1
        self._open[origin] -= 1
        if not self._open[origin]:
            del self._open[origin]

    def forget_idle(self) -> None:
        self._connects = {key: left for key, left in self._connects.items() if not left.is_full}


def _origin(address: str) -> bytes:
    """An IPv6 /64 counts as one address, as it does in the server."""
    parsed = ipaddress.ip_address(address.partition("%")[0])
    return (getattr(parsed, "ipv4_mapped", None) or parsed).packed[:8]
