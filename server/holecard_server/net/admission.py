"""Who may come in, and how often they may try: bans, trust, and allowances by address."""

import ipaddress
import sys
from collections.abc import Hashable
from typing import Literal

from holecard_protocol.errors import Refusal, over_limit
from holecard_server.config.settings import Settings
from holecard_server.net.bans import Bans, parse_host
from holecard_server.net.rates import Rates
from holecard_server.net.recent import Recent

Guess = Literal["password", "key", "code", "guest code"]

_SPARE_FILES = 96  # for the store, the pools and the reserve, when the server is full


class Origin:
    """One address, shared by all its connections. An IPv6 /64 counts as one: it is one home."""

    __slots__ = ("_limits", "_rates", "connections", "key", "trusted")

    def __init__(self, key: Hashable, trusted: bool, limits: Settings, rates: Rates) -> None:
        self.key = key
        self.trusted = trusted
        self.connections = 0
        self._limits = limits
        self._rates = rates

    def check_room(self) -> None:
        if not self.trusted and self.connections >= self._limits.connections_per_address:
            raise over_limit("connections_per_address", "Your address has too many connections.")

    def take_name(self) -> None:
        if not self.trusted and not self._rates.names.spend(self.key):
            raise over_limit("names_per_hour", "Too many new names have come from your address.")

    def take_tournament(self) -> None:
        if not self.trusted and not self._rates.tournaments.spend(self.key):
            raise over_limit(
                "tournaments_per_hour", "Your address has opened too many tournaments."
            )

    def may_guess(self, secret: Guess) -> bool:
        return self._rates.guesses.has((self.key, secret))

    def check_guess(self, secret: Guess) -> None:
        """A right guess is refused too, or the answer would tell them apart."""
        if not self.may_guess(secret):
            raise over_limit("guesses_per_minute", f"Too many wrong {secret}s. Wait a minute.")

    def guessed_wrong(self, secret: Guess) -> None:
        """Guesses on several connections can all pass the check before any is found wrong."""
        self._rates.guesses.charge((self.key, secret))


class Admission:
    def __init__(self, limits: Settings, bans: Bans, recent: Recent) -> None:
        self.limits = limits
        self.bans = bans
        self.recent = recent
        self.rates = Rates(limits)
        self.tables_listed = 0  # which sets the cost of a search
        self._origins: dict[tuple[bytes, bool], Origin] = {}
        self.limits_changed()

    def limits_changed(self) -> None:
        files = _open_files()
        self.capacity = min(self.limits.connections, files - min(_SPARE_FILES, files // 2))
        self._trusted = [ipaddress.ip_network(cidr, strict=False) for cidr in self.limits.trusted]
        self._proxies = [ipaddress.ip_network(cidr) for cidr in self.limits.proxy_from]

    def is_proxy(self, host: str) -> bool:
        return any(parse_host(host) in network for network in self._proxies)

    def check_room(self, already_open: int) -> None:
        if already_open >= self.capacity:
            raise server_full()

    def origin_of(self, host: str, *, may_trust: bool) -> Origin:
        address = parse_host(host)
        trusted = may_trust and any(address in network for network in self._trusted)
        grouped = address.version == 6 and not trusted
        key = (address.packed[:8] if grouped else address.packed, trusted)
        if key not in self._origins:
            self._origins[key] = Origin(key, trusted, self.limits, self.rates)
        return self._origins[key]

    def forget_idle(self) -> None:
        self.recent.forget_old()
        self._origins = {key: o for key, o in self._origins.items() if o.connections}


def server_full() -> Refusal:
    return over_limit("connections", "The server is full. Try again later.")


def _open_files() -> int:
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if allowed == resource.RLIM_INFINITY else allowed
