"""`holecard-loadtest run`: its flags, and what it prints."""

import asyncio
import contextlib
import json
import math
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from holecard_common.address import Address
from holecard_common.commands import INTERRUPTED, Command
from holecard_common.flags import (
    Count,
    Duration,
    FilePath,
    Number,
    address_argument,
    fingerprint_flag,
    rules_flags,
)
from holecard_common.lines import read_secret
from holecard_common.paths import read_path
from holecard_common.processes import usable_cores
from holecard_common.saving import whole_file
from holecard_common.typed.numerals import NumeralError, read_seconds
from holecard_loadtest.plan import FAULTS, CannotRun, Plan
from holecard_loadtest.results import report, text
from holecard_loadtest.results.record import Record
from holecard_loadtest.results.summary import Summary, summarise
from holecard_loadtest.run import capacity
from holecard_loadtest.run.cleanup import STOP_SIGNALS
from holecard_loadtest.run.machine import run_loop
from holecard_loadtest.run.metrics import metrics_url
from holecard_loadtest.run.progress import Progress
from holecard_loadtest.run.runner import run_load
from holecard_protocol.options import OptionError, nearest
from holecard_protocol.table import MAX_SEATS

_THINK_S = 0.2
_TOURNAMENT_THINK_S = 0.05  # its bets are made in turn, and its last stage has one table
_COLUMNS = 80
_THIS_MACHINE = ("127.0.0.1", "::1", "localhost")
_FAULT_EVERY_S = 10  # of each kind that is given no count
_OWN_SERVER_ONLY = ("store", "nodes", "tls_cert", "tls_key", "pin", "faults", "max_growth_percent")


_TIME = Duration(0, min_open=True)
_POSITIVE = Number(0, min_open=True)
_COUNT = Count(1)
_FILE = FilePath(exists=True, dir_okay=False)


class _Milliseconds(Number):
    """A bare number is milliseconds, as the flag's name says, but any unit may be given."""

    def read(self, text: str) -> float:
        try:
            return super().read(text)
        except NumeralError:
            return 1000 * read_seconds(text)


def _flag(
    names: str, kind: Any, metavar: str, description: str, default: Any = None
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        *names.split(),
        type=kind,
        metavar=metavar,
        help=description,
        default=default,
        show_default=default is not None,
    )


@click.command(
    cls=Command,
    short_help="Play checked rounds against a server, and time them.",
    usual="--tables --seats --duration --rate --crowd --tournament --find-capacity --faults "
    "--max-p99-ms --metrics --json --report --preset",
)
@address_argument
@_flag("--tables", _COUNT, "N", "Tables of bots.", 10)
@_flag("--seats", Count(1, MAX_SEATS), "N", "Bots at each.", MAX_SEATS)
@_flag("--duration duration_s", _TIME, "TIME", "How long to measure: 10, 30s or 5m.", 10)
@_flag("--warm-up warm_up_s", Duration(0), "TIME", "Play before measuring.", 1)
@_flag("--think think_s", Duration(0), "TIME", f"Mean pause before a move ({_THINK_S} s).")
@_flag("--rate", _POSITIVE, "ACTIONS_PER_SECOND", "Keep this pace in all, in place of --think.")
@click.option("--crowd", is_flag=True, help="Add people who browse, watch, chat, come and go.")
@_flag("--tournament", Count(2), "N", "Play one tournament of this many bots, to its end.")
@_flag("--processes", _COUNT, "N", "Spread the bots over this many (one for each spare core).")
@_flag("--churn churn_s", _TIME, "TIME", "Replace each table after about this long.")
@_flag("--max-p99-ms", _Milliseconds(0, min_open=True), "MS", "Fail if the p99 latency is higher.")
@_flag("--max-growth-percent", Number(0), "P", "With --churn, fail if the server grows more.")
@click.option("--find-capacity", is_flag=True, help="Find the most tables with a p99 of 50 ms.")
@click.option(
    "--metrics",
    multiple=True,
    metavar="URL",
    help="Read the named server's own figures there. Repeat it for each node.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@_flag("--report page", FilePath(dir_okay=False, path_type=Path), "FILE.html", "Write plots.")
@_flag("--password-file", _FILE, "FILE", "The server's password. Or set HOLECARD_PASSWORD.")
@_flag("--ca", _FILE, "FILE", "Trust this certificate authority.")
@fingerprint_flag
@_flag("--store", FilePath(), "STORE", "Its own server's store (a temporary SQLite file).")
@_flag("--nodes", _COUNT, "N", "Start this many servers, on a postgresql:// store.")
@_flag("--tls-cert", _FILE, "FILE", "Its own server's certificate, for 127.0.0.1 or localhost.")
@_flag("--tls-key", _FILE, "FILE", "That certificate's key.")
@click.option("--pin", is_flag=True, help="Keep its own server to one core, and the bots off it.")
@_flag("--faults", str, "KIND[=N],...", f"Do these to its own server: {', '.join(FAULTS)}.")
@click.option("--server-python", default=sys.executable, hidden=True)  # for bench/compare.py
@rules_flags
def run(find_capacity: bool, as_json: bool, page: Path | None, **flags: Any) -> None:
    """Seat bots at the server at ADDRESS, or at one that this starts. They play real rounds,
    and check every card and credit.

    The exit status is 1 on an error, a violation, a table that finished no round or a missed
    goal, and 3 if the load test could not keep up, so that the server was not fairly measured.
    """
    plan = _plan(flags)
    if find_capacity and (plan.faults or plan.churn_s):
        raise click.UsageError("--find-capacity does not go with --faults or --churn.")
    if plan.tournament and (find_capacity or plan.churn_s or plan.rate or plan.crowd):
        raise click.UsageError(
            "--tournament does not go with --find-capacity, --churn, --rate or --crowd."
        )
    if page and not os.access(page if page.exists() else page.parent, os.W_OK):
        raise click.BadParameter(f"{page} cannot be written.", param_hint="--report")
    try:
        summary, record = run_loop(_measure(plan, find_capacity))
    except CannotRun as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:
        raise click.ClickException(f"The load test could not go on: {error.strerror}.") from None
    except asyncio.CancelledError:
        sys.exit(INTERRUPTED)
    try:
        if page:
            with whole_file(page, replace=True, private=False) as draft:
                draft.write_text(report.render(summary, record), encoding="utf-8")
    except OSError as error:
        raise click.ClickException(f"Cannot write {page}: {error.strerror}.") from None
    finally:
        _print(summary, as_json)  # second, so that the report never depends on a reader
    sys.exit(summary["status"])


async def _measure(plan: Plan, find_capacity: bool) -> tuple[Summary, Record]:
    progress = Progress()
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    task = asyncio.current_task()

    def interrupt(number: int) -> None:
        if not stop.is_set():
            stop.set()
            progress.say("Closing the tables. Press Ctrl-C again to leave them open.")
        elif task and number in (signal.SIGINT, signal.SIGTERM):  # one hang-up may come twice
            task.cancel()

    with contextlib.ExitStack() as stack:
        for number in STOP_SIGNALS:
            if number.name == "SIGHUP" and signal.getsignal(number) is signal.SIG_IGN:
                continue  # under nohup
            before = signal.signal(number, lambda n, _: loop.call_soon_threadsafe(interrupt, n))
            stack.callback(signal.signal, number, before)
        if find_capacity:
            return await capacity.find_capacity(
                plan, lambda trial: run_load(trial, progress, stop), progress.say
            )
        record = await run_load(plan, progress, stop)
        return summarise(plan, record), record


def _print(summary: Summary, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(summary))
    else:
        rows = [*text.figures(summary), *text.conclusions(summary)]
        width = max(len(label) for label, _ in rows)
        for label, value in rows:
            lead = f"{label:{width}}  "
            click.echo(click.wrap_text(value, _COLUMNS, lead, " " * len(lead)))
    for remark in text.remarks(summary):
        click.echo(remark, err=True)
    if "capacity" in summary and not as_json:
        click.echo(text.answer(summary))


def _plan(flags: dict[str, Any]) -> Plan:
    if flags["address"] is not None:
        for name in _OWN_SERVER_ONLY:
            if flags[name] is not None and flags[name] is not False:
                raise click.UsageError(
                    f"--{name.replace('_', '-')} is only for a server that the load test starts "
                    "itself. Leave out the address."
                )
    if flags["rate"] and flags["think_s"]:
        click.echo("--rate sets the pace, so --think is ignored.", err=True)
    if flags["tournament"]:
        _fit_to_tournament(flags)
    flags["think_s"] = _THINK_S if flags["think_s"] is None else flags["think_s"]
    flags["password"] = _password(flags.pop("password_file"))
    flags["faults"] = _faults(flags["faults"], flags["duration_s"])
    flags["metrics"] = _metrics(flags["metrics"], flags["address"])
    flags["ca"] = flags["ca"] or flags["tls_cert"]
    flags["nodes"] = flags["nodes"] or 1
    address = flags["address"]
    servers_here = flags["nodes"] if not address or address.host in _THIS_MACHINE else 0
    flags["processes"] = flags["processes"] or max(usable_cores() - servers_here, 1)
    plan = Plan(**flags)
    for wrong, why in (
        (plan.nodes > 1 and not plan.shares_store, "--nodes needs --store postgresql://..."),
        (plan.tls_key and not plan.tls_cert, "--tls-key needs --tls-cert."),
        (
            "kill" in plan.faults and plan.store == "memory",
            "A kill loses everything in --store memory. Leave --store out, or name a file.",
        ),
        (plan.churn_s and plan.faults, "--churn does not go with --faults."),
        (
            plan.max_growth_percent is not None and not plan.churn_s,
            "--max-growth-percent needs --churn.",
        ),
    ):
        if wrong:
            raise click.UsageError(why)
    return plan


def _fit_to_tournament(flags: dict[str, Any]) -> None:
    tables = math.ceil(flags["tournament"] / MAX_SEATS)
    fixed = {"tables": tables, "seats": MAX_SEATS, "processes": 1, "warm_up_s": 0}
    context = click.get_current_context()
    for flag in context.command.params:
        given = context.get_parameter_source(flag.name or "") is ParameterSource.COMMANDLINE
        if given and flag.name in (*fixed, "duration_s"):
            click.echo(
                f"A tournament takes its own course, so {flag.opts[0]} is ignored.", err=True
            )
    flags.update(fixed)
    if flags["think_s"] is None:
        flags["think_s"] = _TOURNAMENT_THINK_S


def _metrics(given: tuple[str, ...], address: Address | None) -> tuple[str, ...]:
    if not address:
        if given:
            raise click.UsageError("--metrics is for a server that you name. Give its ADDRESS too.")
        return ()
    try:
        return tuple(dict.fromkeys(metrics_url(text, address.host) for text in given))
    except ValueError:
        wrong = "Write it as http://HOST:PORT/metrics, as HOST:PORT, or as the port alone."
        raise click.BadParameter(wrong, param_hint="--metrics") from None


def _password(path: str | None) -> str | None:
    variable = os.environ.get("HOLECARD_PASSWORD_FILE")
    if not (path or variable):
        return os.environ.get("HOLECARD_PASSWORD") or None
    try:
        path = path or read_path(variable or "")
        password = read_secret(Path(path))
    except (OSError, OptionError) as error:
        why = f"{error.strerror}." if isinstance(error, OSError) else error
        raise click.UsageError(f"Cannot read the password in {path or variable}: {why}") from None
    if not password:
        raise click.BadParameter(f"{path} is empty.", param_hint="--password-file")
    return password


def _faults(listed: str | None, duration_s: float) -> dict[str, int]:
    faults = {}
    for item in filter(str.strip, (listed or "").lower().split(",")):
        kind, equals, count = map(str.strip, item.partition("="))
        if kind not in FAULTS:
            wrong = f"There is no fault called {kind!r}.{nearest(kind, FAULTS)}"
            raise click.BadParameter(wrong, param_hint="--faults")
        if equals and not (count.isdecimal() and len(count) < 7 and int(count)):
            wrong = f"The count in {item.strip()!r} must be from 1 to 999999."
            raise click.BadParameter(wrong, param_hint="--faults")
        faults[kind] = int(count) if equals else math.ceil(duration_s / _FAULT_EVERY_S)
    return faults
