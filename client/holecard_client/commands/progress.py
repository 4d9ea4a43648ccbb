"""`holecard review` and `holecard stats`: how you have played."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import msgspec

from holecard_client.coach.decisions import Edge
from holecard_client.coach.histories import JudgedHand, judge_line
from holecard_client.coach.record import Record
from holecard_client.coach.review import Review
from holecard_client.coach.stats import stats_lines
from holecard_client.console.local_files import data_folder
from holecard_client.odds import house_edge
from holecard_common.commands import Command
from holecard_common.flags import FilePath
from holecard_common.lines import json_lines
from holecard_protocol.text import clean

_FAULTS_SHOWN = 100


class _Mistake(msgspec.Struct, gc=False):
    cards: tuple[str, ...]
    up: str
    played: str
    best: str
    cost: float


@click.command(cls=Command)
@click.argument("files", nargs=-1, metavar="[FILE]...", type=FilePath(exists=True, allow_dash=True))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def review(files: tuple[str, ...], as_json: bool) -> None:
    """Judge your decisions in hand histories: accuracy, the dearest mistakes, luck and play.

    Without a FILE, all the histories that the console has kept are reviewed. A folder stands for
    its .jsonl files, and - for standard input. The exit status is 2 if a line could not be read.
    """
    reader = _Reader()
    found = Review()
    mistakes: list[_Mistake] = []
    for name in _names(files):
        for hand in reader.hands(name):
            found.add_round(hand.rules, hand.bet, hand.net)
            for decision, judgment in hand.moves:
                found.add_decision(decision, judgment, hand.bet)
                if as_json and judgment.is_mistake:
                    mistakes.append(
                        _Mistake(
                            decision.cards,
                            decision.up,
                            judgment.played,
                            judgment.best,
                            judgment.cost,
                        )
                    )
    reader.finish()
    click.echo(_json(found, mistakes, reader.faults) if as_json else "\n".join(_text(found)))
    raise SystemExit(2 if reader.counts["damaged"] else 0)


@click.command(cls=Command)
def stats() -> None:
    """Show your record: hands, results, your bankroll, and accuracy by week."""
    record = Record(data_folder(), lambda warning: click.echo(clean(warning), err=True))
    click.echo("\n".join(stats_lines(record.stats())))
    record.close()


class _Reader:
    """Names each line that it cannot read, and goes on."""

    def __init__(self) -> None:
        self.faults: list[dict[str, Any]] = []  # the first few
        self.counts = Counter[str]()

    def hands(self, name: str) -> Iterator[JudgedHand]:
        try:
            with click.open_file(name, "rb") as file:
                yield from self._hands(name, file)
        except OSError as error:
            self._fault(name, None, f"{error.strerror}.")

    def finish(self) -> None:
        if (more := self.counts.total() - len(self.faults)) > 0:
            click.echo(f"Nor were {more:,} more lines.", err=True)

    def _hands(self, name: str, file: Any) -> Iterator[JudgedHand]:
        for line in json_lines(file):
            if line.cut_off:
                self._fault(name, line.number, "It was cut off.", "cut_off")
            elif line.fields is None:
                self._fault(name, line.number, line.fault or "")
            else:
                try:
                    yield from judge_line(line.fields)
                except ValueError as error:
                    self._fault(name, line.number, str(error))

    def _fault(self, name: str, number: int | None, why: str, kind: str = "damaged") -> None:
        self.counts[kind] += 1
        if len(self.faults) < _FAULTS_SHOWN:
            name = "standard input" if name == "-" else click.format_filename(name)
            why = f"{clean(why):.200}"
            self.faults.append({"file": name, "line": number, "message": why})
            where = f"Line {number} of {name}" if number else name
            click.echo(f"{clean(where)} was not reviewed. {why}", err=True)


def _names(files: tuple[str, ...]) -> Iterator[str]:
    for name in files or [str(data_folder() / "hands")]:
        if name != "-" and (Path(name).is_dir() or not files):
            yield from map(str, sorted(Path(name).glob("*.jsonl")))
        else:
            yield name


def _text(found: Review) -> list[str]:
    if not found.rounds:
        return ["There is no hand of yours to review. The console keeps each one that you play."]
    odds = {rules: house_edge(rules) for rules in found.rules}
    return found.lines({r: Edge(o.edge_percent, o.estimate) for r, o in odds.items()})


def _json(found: Review, mistakes: list[_Mistake], faults: list[dict[str, Any]]) -> str:
    decisions = found.counts["decisions"]
    report = {
        "rounds": found.rounds,
        "decisions": decisions,
        "accuracy_percent": 100 * (decisions - len(mistakes)) / decisions if decisions else None,
        "cost": found.cost,
        "mistakes": sorted(mistakes, key=lambda mistake: -mistake.cost),
        "unread": faults,
    }
    return msgspec.json.format(msgspec.json.encode(report), indent=0).decode()
