"""`holecard verify`: checks the shoes in a hand history, as the console does during play."""

import json
from collections import Counter
from typing import BinaryIO

import click
import msgspec

from holecard_client.evidence import Verdict, judge
from holecard_client.history_file import HistoryFile, read_history
from holecard_protocol.flags import version_flag
from holecard_protocol.text import clean

_STATUSES = ("verified", "consistent", "unrevealed", "FAILED")
_LINES_SHOWN = 10


class _Unreadable(click.ClickException):
    exit_code = 2  # 1 means that a shoe failed


@click.command("verify")
@click.argument("file", type=click.File("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@version_flag
def verify(file: BinaryIO, as_json: bool) -> None:
    """Check that the cards in a hand history came in the order the server committed to.

    FILE may be - for standard input. The exit status is 1 if a shoe FAILED, and otherwise 2 if
    some of the file could not be read.
    """
    history = _read(file)
    verdicts = [verdict for seen in history.shoes.values() if (verdict := judge(seen))]
    found = Counter[str](verdict.status for verdict in verdicts)
    counts = {status: found[status] for status in _STATUSES}
    if as_json:
        click.echo(json.dumps(_report(history, verdicts, counts)))
    else:
        _print(verdicts, counts)
    _warn(history)
    raise SystemExit(1 if found["FAILED"] else 2 if history.damaged else 0)


def _read(file: BinaryIO) -> HistoryFile:
    name = clean(click.format_filename(getattr(file, "name", "The input")))
    try:
        history = read_history(file.read())
    except OSError as error:
        raise _Unreadable(f"Cannot read {name}: {error.strerror}.") from None
    if not history.shoes:
        reasons = (f"Line {number}: {why}" for number, why in history.damaged.items())
        reason = next(reasons, "It is cut off." if history.cut_off else "It is empty.")
        raise _Unreadable(f"{name} holds no hand history. {reason}")
    return history


def _report(history: HistoryFile, verdicts: list[Verdict], counts: dict[str, int]) -> object:
    return {
        "shoes": msgspec.to_builtins(verdicts),
        "counts": counts,
        "damaged": [{"line": number, "message": why} for number, why in history.damaged.items()],
        "cut_off": history.cut_off,
    }


def _print(verdicts: list[Verdict], counts: dict[str, int]) -> None:
    for verdict in verdicts:
        click.echo(f"Table {clean(verdict.code or verdict.table):.32}: {verdict.sentence}")
    each = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    click.echo(f"{len(verdicts):,} shoe{'s' * (len(verdicts) != 1)}: {each}.")


def _warn(history: HistoryFile) -> None:
    notes = dict.fromkeys(history.cut_off, "It was cut off.") | history.damaged
    for number in sorted(notes)[:_LINES_SHOWN]:
        click.echo(f"Line {number} was not checked. {notes[number]}", err=True)
    if len(notes) > _LINES_SHOWN:
        click.echo(f"Nor were {len(notes) - _LINES_SHOWN:,} more lines.", err=True)
