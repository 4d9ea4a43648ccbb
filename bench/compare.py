"""`make bench`: Holecard beside a rival, as ratios of runs made one after the other."""

import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, TextIO

import click
import psutil

from holecard_common.flags import Count, Duration, FilePath, OpenFile

Result = dict[str, Any]
Pair = tuple[Result, Result]
Side = tuple[str, list[object]]
"""A name, and the command that measures it and prints JSON."""

HERE = Path(__file__).parent
SEATS = 6
FLAT_OUT = 10**6  # actions a second: always due, and a table has one in flight at a time
WARM_UP_S = 3  # for Node's compiler
PATIENCE_S = 600
BUSY_PERCENT = 95
MOST_STOLEN_PERCENT = 2  # a paused virtual machine adds its pauses to the latency

MEASURES: dict[str, Callable[[Result], float]] = {
    "Time for a move, ms": lambda r: r["move_ms"],
    "Actions a second": lambda r: r["actions_per_s"],
    "CPU an action, µs": lambda r: r["server"]["cpu_us_per_action"],
    "Server's core, % busy": lambda r: r["server"]["cpu_percent"],
    "p50, ms": lambda r: r["latency_ms"]["p50"],
    "p99, ms": lambda r: r["latency_ms"]["p99"],
    "Memory, MB": lambda r: r["server"]["rss_mb"],
    "Memory a table, KB": lambda r: (
        1024 * (r["server"]["rss_mb"] - r["server"]["empty_rss_mb"]) / r["tables"]
    ),
    "Its CPU an action, µs": lambda r: 1e4 * r["generator"]["cpu_percent"] / r["actions_per_s"],
}


@dataclass
class Bench:
    against: str | None  # the Python of another install
    rounds: int
    tables: int
    duration: float
    rate: int
    scale: int
    scale_duration: float
    out: TextIO | None
    doubts: list[str] = field(default_factory=list)

    # The rows

    def lone(self) -> None:
        def bot(name: str, python: str, store: str = "", power_safe: str = "") -> Side:
            script = [sys.executable, HERE / "lone.py"]
            return name, [*script, python, store, power_safe, self.duration / 4]

        for name, power_safe in (("Default store", ""), ("Without power_safe", "no")):
            ours = bot(name, sys.executable, power_safe=power_safe)
            if self.against:
                rival = bot("The other install", self.against, power_safe=power_safe)
            else:
                rival = bot("In memory", sys.executable, "memory")
            show("One bot", self._pairs(ours, rival, self.rounds), "Time for a move, ms")

    def flat(self) -> None:
        self._flat_out(*self._servers(self.tables, FLAT_OUT, self.duration))

    def relay(self) -> None:
        if not self.against:  # which takes the place of either room
            self._flat_out(*self._servers(self.tables, FLAT_OUT, self.duration, "relay"))

    def tls(self) -> None:
        plain = load_test(sys.executable, self.tables, FLAT_OUT, self.duration)
        with tempfile.TemporaryDirectory() as folder:
            ours = [*plain, *certificate_flags(Path(folder))]
            if self.against:
                rival = "The other install", [*ours, "--server-python", self.against]
            else:
                rival = "Without TLS", plain
            self._flat_out(("Holecard over TLS", ours), rival)

    def cpu(self) -> None:
        sides = self._servers(self.tables, self.rate, self.duration)
        title = f"{self.tables:,} tables at {self.rate:,} a second"
        show(title, self._paced(*sides, self.rounds), "CPU an action, µs", "p50, ms", "p99, ms")

    def memory(self) -> None:
        pairs = self._paced(*self._servers(self.scale, self.rate, self.scale_duration), 1)
        show(f"{self.scale:,} tables", pairs, "Memory, MB")

    def growth(self) -> None:
        large, small = (
            (
                f"{tables:,} tables",
                load_test(sys.executable, tables, self.rate, self.scale_duration),
            )
            for tables in (self.scale, max(self.scale // 10, 1))
        )
        show("Holecard", self._paced(large, small, 1), "CPU an action, µs", "Memory a table, KB")

    def tester(self) -> None:
        if not self.against:
            raise click.UsageError("The row `tester` needs --against.")
        load = self.tables, self.rate, self.duration
        ours = "Holecard", load_test(sys.executable, *load)
        rival = "The other install", load_test(self.against, *load)
        show("The load tester", self._paced(ours, rival, self.rounds), "Its CPU an action, µs")

    # The runs

    def _servers(
        self, tables: int, rate: int, duration_s: float, room: str = "game"
    ) -> tuple[Side, Side]:
        ours = load_test(sys.executable, tables, rate, duration_s)
        if self.against:
            rival = "The other install", [*ours, "--server-python", self.against]
        else:
            load = tables, SEATS, rate, WARM_UP_S, duration_s
            rival = f"Colyseus {room}", [sys.executable, HERE / "colyseus.py", room, *load]
        return ("Holecard", ours), rival

    def _flat_out(self, ours: Side, rival: Side) -> None:
        pairs = self._pairs(ours, rival, self.rounds)
        counted = [
            pair for pair in pairs if all(r["server"]["cpu_percent"] > BUSY_PERCENT for r in pair)
        ]
        if missing := len(pairs) - len(counted):
            self.doubts.append(
                f"{ours[0]} against {rival[0]}: {missing} of {len(pairs)} flat-out pairs do not "
                f"count, since a server's core was not over {BUSY_PERCENT}% busy."
            )
        title = f"{self.tables:,} tables flat out"
        costs = "CPU an action, µs", "Server's core, % busy"
        if counted:
            show(title, counted, "Actions a second", *costs)
        else:
            show(f"{title}, NOT COUNTED", pairs, *costs)

    def _paced(self, ours: Side, rival: Side, rounds: int) -> list[Pair]:
        pairs = self._pairs(ours, rival, rounds)
        for result in (result for pair in pairs for result in pair):
            name = result["name"]
            if result["generator"].get("bottleneck") or result["generator"]["cpu_percent"] > 90:
                self.doubts.append(f"{name}: the generator was the bottleneck.")
            if result["actions_per_s"] < 0.98 * self.rate:
                self.doubts.append(f"{name}: only {result['actions_per_s']:,} actions a second.")
        return pairs

    def _pairs(self, ours: Side, rival: Side, rounds: int) -> list[Pair]:
        """Each side goes first in turn, so that a drift in the machine's speed favours neither."""
        pairs = []
        for number in range(rounds):
            order = -1 if number % 2 else 1
            first, second = [self._measure(*side) for side in (ours, rival)[::order]][::order]
            pairs.append((first, second))
        return pairs

    def _measure(self, name: str, command: list[object]) -> Result:
        defaults = {k: v for k, v in os.environ.items() if not k.startswith("HOLECARD_")}
        psutil.cpu_times_percent()  # starts the span that the next call reports
        done = subprocess.run(
            list(map(str, command)),
            capture_output=True,
            text=True,
            env=defaults,
            timeout=max(self.duration, self.scale_duration) + PATIENCE_S,
        )
        stolen = psutil.cpu_times_percent().steal
        result: Result = json.loads(done.stdout or "{}") | {"name": name, "stolen_percent": stolen}
        if not result.get("actions") or result.get("errors") or result.get("violations"):
            raise click.ClickException(f"{name} failed.\n{done.stdout}{done.stderr}")
        if stolen > MOST_STOLEN_PERCENT:
            self.doubts.append(f"{name}: the hypervisor took {stolen}% of the time.")
        click.echo(f"{name}: {in_brief(result)}", err=True)
        if self.out:
            click.echo(json.dumps(result), self.out)
        return result


USUAL_ROWS = [Bench.flat, Bench.relay, Bench.tls, Bench.lone, Bench.cpu, Bench.memory]
ROWS = {row.__name__: row for row in (*USUAL_ROWS, Bench.growth, Bench.tester)}


def load_test(python: str, tables: int, rate: int, duration_s: float) -> list[object]:
    flags = f"--tables {tables} --seats {SEATS} --rate {rate} --warm-up {WARM_UP_S}"
    program = Path(python).with_name("holecard-loadtest")
    return [program, "run", "--json", "--pin", *flags.split(), "--duration", duration_s]


def certificate_flags(folder: Path) -> list[object]:
    """For a certificate in a file, which an older install can take too."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    names = "-subj /CN=bench -addext subjectAltName=IP:127.0.0.1"
    files = "-out", certificate, "-keyout", key
    subprocess.run([*request.split(), *names.split(), *files], check=True, capture_output=True)
    return ["--tls-cert", certificate, "--tls-key", key]


def in_brief(result: Result) -> str:
    if "move_ms" in result:
        return f"{result['move_ms']} ms a move"
    return (
        "{actions_per_s:,.0f} actions/s at {server[cpu_us_per_action]} µs, {server[rss_mb]} MB, "
        "server {server[cpu_percent]}% and generator {generator[cpu_percent]}% busy"
    ).format(**result)


def spread(values: list[float]) -> str:
    digits = 0 if median(values) >= 100 else 1 if median(values) >= 10 else 2
    middle = f"{median(values):,.{digits}f}"
    if len(values) == 1:
        return middle
    return f"{middle} ({min(values):,.{digits}f} to {max(values):,.{digits}f})"


def show(title: str, pairs: list[Pair], *labels: str) -> None:
    if len(pairs) > 1:
        title += f", median (range) of {len(pairs)}"
    ours, rival = pairs[0]
    click.echo(f"\n| {title} | {ours['name']} | {rival['name']} | Ratio |\n|---|---|---|---|")
    for label in labels:
        firsts, seconds = ([MEASURES[label](pair[side]) for pair in pairs] for side in (0, 1))
        show_row(label, firsts, seconds)


def show_row(label: str, firsts: list[float], seconds: list[float]) -> float:
    """Returns the median ratio."""
    ratios = [first / second for first, second in zip(firsts, seconds, strict=True)]
    click.echo(f"| {label} | {spread(firsts)} | {spread(seconds)} | {spread(ratios)} |")
    return median(ratios)


def python_in(environment: str) -> str:
    python = Path(environment, "bin", "python").absolute()
    if not python.exists():
        raise click.UsageError(f"There is no {python}.")
    return str(python)


_SECONDS = Duration(0, min_open=True)


@click.command(context_settings={"show_default": True})
@click.argument("rows", nargs=-1, type=click.Choice(ROWS))
@click.option(
    "--against",
    type=FilePath(),
    metavar="VENV",
    help="Compare with the Holecard in this virtual environment, in place of the usual rival.",
)
@click.option("--rounds", default=5, type=Count(0), help="Pairs of runs. 0 skips those rows.")
@click.option("--tables", default=500, type=Count(1), help="In those runs.")
@click.option("--duration", default=6.0, type=_SECONDS, help="The time measured in each.")
@click.option("--rate", default=2000, type=Count(1), help="Actions a second, unless flat out.")
@click.option("--scale", default=3000, type=Count(0), help="Tables in `memory`. Under 10 skips it.")
@click.option("--scale-duration", default=30.0, type=_SECONDS, help="The time measured there.")
@click.option("--out", type=OpenFile("w"), help="Write every run here, as JSON lines.")
def main(rows: tuple[str, ...], against: str | None, **flags: Any) -> None:
    """Compare Holecard with Colyseus. It needs Linux, Node, openssl, and two idle cores.

    \b
    Name the rows to measure, or get the first six.
      flat    Actions a second on one core, against a room that plays blackjack.
      relay   The same, against a room that only passes moves on.
      tls     The same, for Holecard over TLS against Holecard without it.
      lone    One bot's time for a move, with power_safe and without, against memory.
      cpu     CPU an action, and latency, at --rate.
      memory  Memory at --scale tables.
      growth  Holecard at --scale tables against itself at a tenth of them.
      tester  The load tester's own CPU an action. It needs --against.
    """
    bench = Bench(against and python_in(against), **flags)
    if (busy := psutil.cpu_percent(1)) > 10:
        bench.doubts.append(f"The machine was {busy:.0f}% busy before the first run.")
    node = subprocess.check_output(["node", "--version"], text=True).strip()
    click.echo(
        f"{SEATS} seats a table. {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, Node {node}."
    )
    for row in [ROWS[name] for name in rows] or USUAL_ROWS:
        if bench.scale >= 10 if row in (Bench.memory, Bench.growth) else bench.rounds:
            row(bench)
    for doubt in bench.doubts:
        click.echo(f"\nIn doubt: {doubt}")


if __name__ == "__main__":
    main()
