"""`holecard verify`: checks the shoes in a hand history, and what each round paid."""

import asyncio
import json
import os
from collections import Counter
from typing import BinaryIO

import click
import msgspec

from holecard_client.client import Client
from holecard_client.console.local_files import LocalFiles
from holecard_client.errors import HolecardError
from holecard_client.fairness.checks import Observation, Verdict, check_shoe
from holecard_client.history.payouts import WrongRound, check_round
from holecard_client.history.reader import HistoryFile, RecordedRound, read_history
from holecard_client.history.seeds import append_lines, fetch_seeds
from holecard_common.address import parse_address
from holecard_common.commands import Command
from holecard_common.flags import FilePath, OpenFile, fingerprint_flag
from holecard_common.paths import data_folder
from holecard_protocol.text import clean

_STATUSES = ("verified", "consistent", "unrevealed", "FAILED")
_LINES_SHOWN = 10


class _CannotCheck(click.ClickException):
    exit_code = 2  # 1 means that a shoe failed, or a round was paid wrong


@click.command("verify", cls=Command)
@click.argument("file", type=OpenFile("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--fetch",
    "address",
    metavar="ADDRESS",
    help="First ask this server for the seeds that FILE lacks, and add them to it. "
    "A password is read from HOLECARD_PASSWORD.",
)
@click.option(
    "--ca",
    type=FilePath(exists=True, dir_okay=False),
    metavar="FILE",
    help="With --fetch, trust the certificates that this authority signed.",
)
@fingerprint_flag
def verify(
    file: BinaryIO, as_json: bool, address: str | None, ca: str | None, fingerprint: str | None
) -> None:
    """Check a hand history's shuffles and payouts.

    The cards must have come in the order that the server committed to, and each round must have
    been paid by its rules.

    FILE may be - for standard input. The exit status is 1 if a shoe FAILED or a round was paid
    wrong, and otherwise 2 if some of the file could not be read.
    """
    history, wrong = _read(file)
    if address is not None:
        _add_seeds(history, file, address, ca, fingerprint)
    verdicts = [verdict for seen in history.shoes.values() if (verdict := check_shoe(seen))]
    found = Counter[str](verdict.status for verdict in verdicts)
    counts = {status: found[status] for status in _STATUSES}
    if as_json:
        click.echo(json.dumps(_report(history, verdicts, counts, wrong)))
    else:
        _print(verdicts, counts, wrong)
    _warn(history)
    raise SystemExit(1 if found["FAILED"] or wrong else 2 if history.damaged else 0)


def _read(file: BinaryIO) -> tuple[HistoryFile, list[WrongRound]]:
    wrong: list[WrongRound] = []

    def on_round(line: int, seen: Observation, recorded: RecordedRound) -> None:
        if found := check_round(line, seen, recorded):
            wrong.append(found)

    name = clean(click.format_filename(getattr(file, "name", "The input")))
    try:
        history = read_history(file, on_round)
    except OSError as error:
        raise _CannotCheck(f"Cannot read {name}: {error.strerror}.") from None
    if not history.shoes:
        reasons = (f"Line {number}: {why}" for number, why in history.damaged.items())
        reason = next(reasons, "It is cut off." if history.cut_off else "It is empty.")
        raise _CannotCheck(f"{name} holds no hand history. {reason}")
    return history, wrong


def _add_seeds(
    history: HistoryFile, file: BinaryIO, address: str, ca: str | None, fingerprint: str | None
) -> None:
    try:
        where = parse_address(address)
        known = LocalFiles(data_folder()).recall().known(where)
        client = Client(
            where._replace(passphrase=where.passphrase or known.passphrase),
            password=where.passphrase or os.environ.get("HOLECARD_PASSWORD"),
            ca=ca or known.ca,
            fingerprint=fingerprint,
            reconnect_s=0,
        )
        fetched = asyncio.run(fetch_seeds(history, client))
    except (ValueError, HolecardError) as error:
        raise _CannotCheck(str(error)) from None
    except TimeoutError:
        raise _CannotCheck(f"{address} has stopped answering.") from None
    if fetched and (why := append_lines(getattr(file, "name", ""), fetched)):
        click.echo(f"The seeds were used, but not added to the file: {why}.", err=True)


def _report(
    history: HistoryFile, verdicts: list[Verdict], counts: dict[str, int], wrong: list[WrongRound]
) -> object:
    return {
        "shoes": msgspec.to_builtins(verdicts),
        "counts": counts,
        "damaged": [{"line": number, "message": why} for number, why in history.damaged.items()],
        "cut_off": history.cut_off,
        **({"paid_wrong": msgspec.to_builtins(wrong)} if wrong else {}),
    }


def _print(verdicts: list[Verdict], counts: dict[str, int], wrong: list[WrongRound]) -> None:
    findings: list[Verdict | WrongRound] = [*verdicts, *wrong]
    for finding in findings:
        click.echo(f"Table {clean(finding.code or finding.table):.32}: {finding.sentence}")
    each = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    click.echo(f"{len(verdicts):,} shoe{'s' * (len(verdicts) != 1)}: {each}.")
    if wrong:
        click.echo(f"{len(wrong):,} round{' was' if len(wrong) == 1 else 's were'} paid wrong.")


def _warn(history: HistoryFile) -> None:
    notes = dict.fromkeys(history.cut_off, "It was cut off.") | history.damaged
    for number in sorted(notes)[:_LINES_SHOWN]:
        click.echo(f"Line {number} was not checked. {notes[number]}", err=True)
    if len(notes) > _LINES_SHOWN:
        click.echo(f"Nor were {len(notes) - _LINES_SHOWN:,} more lines.", err=True)
