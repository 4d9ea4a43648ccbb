"""`holecard review`: how you played the hands in some histories."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

import click
import msgspec

from holecard_client.coach.decisions import Edge
from holecard_client.coach.histories import Histories, Unread
from holecard_client.console.pages import report_page
from holecard_client.console.text.spans import unstyled
from holecard_client.odds import house_edge
from holecard_common.commands import Command, room
from holecard_common.flags import FilePath
from holecard_common.paths import data_folder
from holecard_protocol.text import clean


@click.command(cls=Command)
@click.argument("files", nargs=-1, metavar="[FILE]...", type=FilePath(exists=True, allow_dash=True))
@click.option("--all", "every", is_flag=True, help="List every mistake, not only the dearest.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def review(files: tuple[str, ...], every: bool, as_json: bool) -> None:
    """Judge your decisions in hand histories: accuracy, the dearest mistakes, luck and play.

    Without a FILE, all the histories that the console has kept are reviewed. A folder stands for
    its .jsonl files, and - for standard input. The exit status is 2 if a line could not be read.
    """
    histories = Histories(keeps_mistakes=as_json)
    for path in _paths(files):
        name = "standard input" if path == "-" else click.format_filename(path)
        try:
            with click.open_file(path, "rb") as file:
                histories.read(name, cast(BinaryIO, file))
        except OSError as error:
            histories.skip(Unread(name, None, f"{error.strerror}."))
    for unread in histories.unread:
        where = f"Line {unread.line} of {unread.file}" if unread.line else unread.file
        click.echo(f"{clean(where)} was not reviewed. {unread.message}", err=True)
    if more := histories.skipped - len(histories.unread):
        click.echo(f"Nor were {more:,} more lines.", err=True)
    click.echo(_json(histories) if as_json else _text(histories, every))
    raise SystemExit(2 if histories.is_damaged else 0)


def _paths(files: tuple[str, ...]) -> Iterator[str]:
    for name in files or [str(data_folder() / "hands")]:
        if name != "-" and (Path(name).is_dir() or not files):
            yield from map(str, sorted(Path(name).glob("*.jsonl")))
        else:
            yield name


def _text(histories: Histories, every: bool) -> str:
    found = histories.review
    if not found.rounds:
        return "There is no hand of yours to review. The console keeps each one that you play."
    odds = {rules: house_edge(rules) for rules in found.rules}
    edges = {rules: Edge(each.edge_percent, each.estimate) for rules, each in odds.items()}
    lines = found.lines(edges, to_unfold=None if every else "--all")
    if room() < 80:
        lines = [unstyled(line).rstrip() for line in report_page("", lines).lines(room())]
    return "\n".join(lines)


def _json(histories: Histories) -> str:
    found = histories.review
    decisions = found.counts["decisions"]
    right = decisions - found.counts["mistakes"]
    report = {
        "rounds": found.rounds,
        "decisions": decisions,
        "accuracy_percent": 100 * right / decisions if decisions else None,
        "cost": found.cost,
        "mistakes": sorted(histories.mistakes, key=lambda mistake: -mistake.cost),
        "unread": histories.unread,
    }
    return msgspec.json.format(msgspec.json.encode(report), indent=0).decode()
