"""Who may come in, and how often they may try: bans, trust, and allowances by address."""

import asyncio
import ipaddress
import sys
from collections.abc import Iterable
from typing import Literal

from holecard_protocol.errors import over_limit
from holecard_server.config.settings import Settings
from holecard_server.storage.interface import Ban

IpAddress = ipaddress.IPv4Address | ipaddress.IPv6Address
Guess = Literal["password", "key", "code"]
BANNED = "You are banned from this server."

_SPARE_FILES = 32  # for the store, the log and the certificate, when the server is full


class Allowance:
    """`count` uses in each `period_s`, which may all be spent at once."""

    __slots__ = ("_cost_s", "_full_at", "_period_s")

    def __init__(self, count: int, period_s: float) -> None:
        self._cost_s = period_s / count
        self._period_s = period_s
        self._full_at = 0.0

    def has_any(self, now: float) -> bool:
        return self._full_at + self._cost_s - now <= self._period_s + 1e-6

    def spend(self, now: float) -> bool:
        if not self.has_any(now):
            return False
        self.charge(now)
        return True

    def charge(self, now: float) -> None:
        """Spend one, going into debt if there is none."""
        self._full_at = max(self._full_at, now) + self._cost_s

    def is_full(self, now: float) -> bool:
        return self._full_at <= now


class Origin:
    """One address, shared by all its connections. An IPv6 /64 counts as one: it is one home."""

    __slots__ = ("_guesses", "_limits", "_names", "connections", "trusted")

    def __init__(self, trusted: bool, limits: Settings) -> None:
        self.trusted = trusted
        self._limits = limits
        self.connections = 0
        self._names = Allowance(limits.names_per_hour, 3600)
        self._guesses: dict[Guess, Allowance] = {}

    def take_name(self) -> None:
        if not self.trusted and not self._names.spend(_now()):
            raise over_limit("names_per_hour", "Too many new names have come from your address.")

    def may_guess(self, secret: Guess) -> bool:
        return secret not in self._guesses or self._guesses[secret].has_any(_now())

    def check_guess(self, secret: Guess) -> None:
        """A right guess is refused too, or the answer would tell them apart."""
        if not self.may_guess(secret):
            raise over_limit("guesses_per_minute", f"Too many wrong {secret}s. Wait a minute.")

    def guessed_wrong(self, secret: Guess) -> None:
        """Guesses on several connections can all pass the check before any is found wrong."""
        allowance = Allowance(self._limits.guesses_per_minute, 60)
        self._guesses.setdefault(secret, allowance).charge(_now())

    def is_idle(self) -> bool:
        allowances = (self._names, *self._guesses.values())
        return not self.connections and all(each.is_full(_now()) for each in allowances)


class Admission:
    def __init__(self, limits: Settings) -> None:
        self.limits = limits
        self._capacity = min(limits.connections, _open_files() - _SPARE_FILES)
        self._trusted = [ipaddress.ip_network(cidr, strict=False) for cidr in limits.trusted]
        self._origins: dict[tuple[bytes, bool], Origin] = {}
        self.set_bans(())

    def set_bans(self, bans: Iterable[Ban]) -> None:
        self.bans = list(bans)
        self._banned_names = {ban.value for ban in self.bans if ban.kind == "name"}
        self._banned = [ipaddress.ip_network(b.value) for b in self.bans if b.kind == "address"]

    def is_banned(self, host: str, name_key: str) -> bool:
        return name_key in self._banned_names or any(_parse(host) in n for n in self._banned)

    def admit(self, host: str, already_open: int, *, may_trust: bool = True) -> Origin:
        """Count one more connection from `host`. Raises `Refusal`."""
        if already_open >= self._capacity:
            raise over_limit("connections", "The server is full. Try again later.")
        address = _parse(host)
        trusted = may_trust and any(address in network for network in self._trusted)
        grouped = address.version == 6 and not trusted
        key = (address.packed[:8] if grouped else address.packed, trusted)
        origin = self._origins.get(key) or Origin(trusted, self.limits)
        if not trusted and origin.connections >= self.limits.connections_per_address:
            raise over_limit("connections_per_address", "Your address has too many connections.")
        origin.connections += 1
        self._origins[key] = origin
        return origin

    def forget_idle(self) -> None:
        self._origins = {key: o for key, o in self._origins.items() if not o.is_idle()}


def _parse(host: str) -> IpAddress:
    address = ipaddress.ip_address(host.partition("%")[0])
    return getattr(address, "ipv4_mapped", None) or address


def _open_files() -> int:
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if allowed == resource.RLIM_INFINITY else allowed


def _now() -> float:
    return asyncio.get_running_loop().time()
