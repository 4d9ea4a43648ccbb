"""What is kept of a player's game between runs: results, accuracy, the bankroll and weak hands.

It holds sums and not hands, so it stays small. `record_file` keeps it on the disk.
"""

import datetime
import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from holecard_client.coach.decisions import Judgment
from holecard_client.coach.record_file import Contents, RecordFile
from holecard_protocol.rules import PRESETS, Rules, changes

KEPT_STACKS = 10_000
KEPT_CELLS = 2_000
STICKS_AFTER = 3
"""How many right answers in a row make a missed hand count as learnt."""


class Cell(NamedTuple):
    """How one cell of the chart has been played."""

    missed: int = 0
    streak: int = 0  # right answers since the last miss
    cost: float = 0.0  # of all the misses, in bets

    @property
    def is_weak(self) -> bool:
        return self.missed > 0 and self.streak < STICKS_AFTER

    def after(self, judgment: Judgment) -> "Cell":
        if judgment.is_mistake:
            return Cell(self.missed + 1, 0, self.cost + judgment.cost)
        return self._replace(streak=self.streak + 1)


@dataclass
class Tally:
    """What is to be added to the record."""

    amounts: Counter[str] = field(default_factory=Counter)
    """`won`, `lost`, `pushed`, `blackjacks`, `decisions`, `mistakes`, `fresh_starts`, and the
    two that `marked` gives for each skill."""
    stacks: list[int] = field(default_factory=list)
    """The bankroll after each round, in tenths."""
    answers: list[tuple[Rules, Judgment]] = field(default_factory=list)


class Stats(NamedTuple):
    """All that `/stats` shows."""

    weeks: dict[str, Counter[str]]  # by their Monday's date, in order
    stacks: list[int]
    weak: list[tuple[str | None, list[str]]]
    """For each set of rules, the latest first: any preset's name, and the dearest cells first."""


class Record:
    """Its methods wait for the disk and for other consoles. Call them from one thread at a time."""

    def __init__(
        self, folder: Path | None, warn: Callable[[str], None], most_bytes: int | None = None
    ) -> None:
        self._file = RecordFile(folder and folder / "record.db", warn, most_bytes)

    def add(self, tally: Tally, today: datetime.date | None = None) -> None:
        today = today or datetime.date.today()
        monday = today - datetime.timedelta(days=today.weekday())
        self._file.change(lambda contents: _add(contents, tally, monday))

    def stats(self) -> Stats:
        contents = self._file.read()
        weeks = {day.isoformat(): Counter(week) for day, week in sorted(contents.weeks.items())}
        presets = {_key(rules): name for name, rules in PRESETS.items()}
        latest_first = dict.fromkeys(name.partition(" ")[0] for name in reversed(contents.cells))
        weak = [(presets.get(key), _weak(_cells(contents, key))) for key in latest_first]
        return Stats(weeks, contents.stacks, [(name, cells) for name, cells in weak if cells])

    def cells(self, rules: Rules) -> dict[str, Cell]:
        """The cells that have been played under these rules, at a table or in a drill."""
        return _cells(self._file.read(), _key(rules))

    def last_stack(self) -> int | None:
        """The bankroll after its last round, in tenths."""
        return next(reversed(self._file.read().stacks), None)


def _key(rules: Rules) -> str:
    """The same for rules that differ only in when the shoe is shuffled."""
    options = {key: value for key, value in changes(rules).items() if key != "penetration"}
    return hashlib.sha256(msgspec.json.encode(options, order="sorted")).hexdigest()[:12]


def _cells(contents: Contents, key: str) -> dict[str, Cell]:
    ours = ((name, cell) for name, cell in contents.cells.items() if name.startswith(key))
    return {name.partition(" ")[2]: Cell(*cell) for name, cell in ours}


def _weak(cells: dict[str, Cell]) -> list[str]:
    return sorted((name for name in cells if cells[name].is_weak), key=lambda n: -cells[n].cost)


def _add(contents: Contents, tally: Tally, monday: datetime.date) -> None:
    for what, amount in tally.amounts.items():
        week = contents.weeks.setdefault(monday, {})
        week[what] = week.get(what, 0) + amount
    # One more is kept, since the plot starts from the stack before its first round.
    contents.stacks = [*contents.stacks, *tally.stacks][-KEPT_STACKS - 1 :]
    for rules, judgment in tally.answers:
        name = f"{_key(rules)} {judgment.cell}"
        contents.cells[name] = Cell(*contents.cells.pop(name, Cell())).after(judgment)
    for name in list(contents.cells)[:-KEPT_CELLS]:
        del contents.cells[name]
