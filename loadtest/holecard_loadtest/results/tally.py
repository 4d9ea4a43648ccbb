"""What the bots count, handed to the run a few times a second."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from holecard_client import HolecardError, Refused

MAX_EXAMPLES = 10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass
class Findings:
    """Errors or violations: how many, and the first few that differ."""

    count: int = 0
    examples: list[str] = field(default_factory=list)

    def add(self, sentence: str) -> None:
        self.merge(Findings(1, [sentence]))

    def merge(self, other: "Findings") -> None:
        self.count += other.count
        self.examples = list(dict.fromkeys(self.examples + other.examples))[:MAX_EXAMPLES]


@dataclass(frozen=True)
class Stage:
    tables: int
    entrants: int
    seating_s: float  # from the end of the stage before, until the last entrant had a seat


@dataclass(frozen=True)
class Outcome:
    """How a tournament went. It has no `winner` if its results are wrong."""

    winner: str | None
    stages: list[Stage]


@dataclass
class Tally:
    latencies_s: list[float] = field(default_factory=list)  # one for each action
    unsent_s: list[float] = field(default_factory=list)  # how overdue, for moves never made
    lags_s: list[float] = field(default_factory=list)  # how late the bots' own loop ran
    requests_s: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    slowest_answer_s: float = 0
    rounds: int = 0
    tables_opened: int = 0
    timeouts: int = 0
    moves: Counter[str] = field(default_factory=Counter)
    limits: Counter[str] = field(default_factory=Counter)
    outcome: Outcome | None = None
    errors: Findings = field(default_factory=Findings)
    violations: Findings = field(default_factory=Findings)

    def failed(self, error: HolecardError) -> None:
        limit = self.note_limit(error)
        self.errors.add(f"{error} (The server's limit is `{limit}`.)" if limit else str(error))

    def note_limit(self, error: HolecardError | None) -> str | None:
        limit = error.limit if isinstance(error, Refused) else None
        if limit:
            self.limits[limit] += 1
        return limit

    def add_counts(self, other: "Tally") -> None:
        self.rounds += other.rounds
        self.tables_opened += other.tables_opened
        self.moves += other.moves
        self.limits += other.limits
        self.outcome = other.outcome or self.outcome
        self.errors.merge(other.errors)
        self.violations.merge(other.violations)
