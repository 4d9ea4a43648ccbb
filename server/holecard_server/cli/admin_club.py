"""`admin season` and `admin schedule`."""

import csv
import json
import re
import sys
import time
from collections.abc import Callable
from typing import Any

import click
import msgspec

from holecard_common.flags import rules_flags
from holecard_common.typed.options import read_season, read_value, unquoted
from holecard_common.typed.starts import seconds_until
from holecard_protocol.options import OptionError
from holecard_protocol.requests import CreateTournament
from holecard_protocol.rules import Rules
from holecard_protocol.text import clean
from holecard_protocol.tournament import TOURNAMENT_OPTIONS, TournamentSettings
from holecard_server.cli.admin import (
    all_rows,
    ask,
    json_flag,
    name_argument,
    print_columns,
    subcommand,
)
from holecard_server.cli.admin_link import Target

_COLUMNS = ("name", "points", "played", "wins")
# What a spreadsheet takes for a formula, a number, a truth or a date, such as Jan 5.
_NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\W*\d", re.IGNORECASE
)


@subcommand
@click.argument("name", nargs=-1)
@json_flag
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
def season(target: Target, name: tuple[str, ...], as_json: bool, as_csv: bool) -> None:
    """Show the table of the season NAME, or of the one that was played last."""
    if as_json and as_csv:
        raise click.UsageError("Choose one of --json and --csv.")
    rows = all_rows(target, "season", unquoted(" ".join(name)))
    if as_json:
        click.echo(json.dumps([{key: row[key] for key in _COLUMNS} for row in rows]))
    elif as_csv:
        sheet = csv.DictWriter(sys.stdout, _COLUMNS, extrasaction="ignore", lineterminator="\n")
        sheet.writeheader()
        sheet.writerows(row | {"name": _as_text(clean(row["name"]))} for row in rows)
    else:
        print_columns(rows)


def _as_text(name: str) -> str:
    return f"'{name}" if _NOT_TEXT.match(name) else name


def _tournament_flags(command: Callable[..., None]) -> Callable[..., None]:
    for key, option in reversed(TOURNAMENT_OPTIONS.items()):
        if key != "name":
            flags = [f"--{name.replace('_', '-')}" for name in option.names]
            metavar = "YES|NO" if option.type is bool else "N"
            command = click.option(*flags, key, metavar=metavar, help=option.description)(command)
    return command


@subcommand
@name_argument("name")
@click.option(
    "--starts", required=True, metavar="WHEN", help="A wait such as 10m, or a time: Friday 20:00."
)
@click.option(
    "--timezone", default="", metavar="ZONE", help="Of that time. Default: this machine's."
)
@click.option("--season", default="", metavar="NAME", help="The season that it counts towards.")
@json_flag
@_tournament_flags
@rules_flags
def schedule(
    target: Target,
    name: str,
    starts: str,
    timezone: str,
    season: str,
    as_json: bool,
    rules: Rules,
    **typed: Any,
) -> None:
    """Open a tournament called NAME that has no host, and starts by itself."""
    try:
        given = {key: value for key, value in typed.items() if value is not None}
        values = {key: read_value(TOURNAMENT_OPTIONS[key], value) for key, value in given.items()}
        starts_in_s = seconds_until(starts, time.time(), timezone)
        season = read_season(season)
    except OptionError as error:
        raise click.UsageError(str(error)) from None
    settings = TournamentSettings(name=unquoted(name), **values)
    wanted = CreateTournament(None, settings, msgspec.structs.asdict(rules), starts_in_s, season)
    report = ask(target, "schedule", tournament=wanted)
    click.echo(json.dumps(report.rows[0]) if as_json else clean(report.message))


schedule.usual = [
    "--starts", "--timezone", "--season", "--hands", "--chips", "--bots", "--preset", "--rule",
    "--json", "--server", "--config",
]  # fmt: skip
