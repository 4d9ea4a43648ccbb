"""What a run is asked to do."""

import sys
from dataclasses import dataclass, field

from holecard_common.address import Address
from holecard_protocol.rules import Rules

FAULTS = ("kill", "drop", "slow", "garbage", "freeze")


@dataclass(frozen=True, kw_only=True)
class Plan:
    address: Address | None = None  # without one, the run starts servers of its own
    password: str | None = None
    ca: str | None = None
    fingerprint: str | None = None
    metrics: tuple[str, ...] = ()  # the URLs of the named server's nodes

    tables: int = 10
    seats: int = 6
    rules: Rules = field(default_factory=Rules)
    duration_s: float = 10
    warm_up_s: float = 1
    think_s: float = 0
    rate: float | None = None  # actions a second, over all tables
    churn_s: float | None = None  # about how long each table lasts
    tournament: int | None = None  # entrants, who play one to its end in place of `duration_s`
    crowd: bool = False
    processes: int = 1
    sources: tuple[str, ...] = ()  # local addresses for the bots to dial from

    server_python: str = sys.executable  # whose Holecard the servers are
    store: str | None = None
    nodes: int = 1
    tls_cert: str | None = None
    tls_key: str | None = None
    pin: bool = False
    faults: dict[str, int] = field(default_factory=dict)

    max_p99_ms: float | None = None
    max_growth_percent: float | None = None

    @property
    def flat_out(self) -> bool:
        return not (self.rate or self.think_s)

    @property
    def shares_store(self) -> bool:
        return (self.store or "").startswith(("postgresql://", "postgres://"))

    @property
    def stops_servers(self) -> bool:
        return "kill" in self.faults or "freeze" in self.faults


class CannotRun(Exception):
    """The run could not begin or go on. The message is a sentence for the user."""
