"""`make bench`: Holecard beside a Colyseus room, as ratios of runs made one after the other."""

import json
import os
import platform
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import Any, TextIO

import click
import psutil

Result = dict[str, Any]
SEATS = 6
WARM_UP_S = 3  # for Node's compiler
PATIENCE_S = 300
MOST_STOLEN_PERCENT = 2  # a paused virtual machine adds its pauses to the latency


def cpu_us(result: Result) -> float:
    return float(result["server"]["cpu_us_per_action"])


def p99_ms(result: Result) -> float:
    return float(result["latency_ms"]["p99"])


def rss_mb(result: Result) -> float:
    return float(result["server"]["rss_mb"])


def kb_per_table(result: Result) -> float:
    """Over what the server used when it was empty."""
    return float((rss_mb(result) - result["server"]["empty_rss_mb"]) * 1024 / result["tables"])


class Bench:
    def __init__(self, rate: int, out: TextIO | None) -> None:
        self._rate = rate
        self._out = out
        self.doubts: list[str] = []

    def measure(self, server: str, tables: int, duration_s: float) -> Result:
        if server == "Holecard":
            program = [str(Path(sys.executable).with_name("holecard-loadtest"))]
            words = f"run --json --pin --tables {tables} --seats {SEATS} --rate {self._rate} "
            words += f"--warm-up {WARM_UP_S} --duration {duration_s}"
        else:
            program = [sys.executable, str(Path(__file__).with_name("colyseus.py"))]
            words = f"{tables} {SEATS} {self._rate} {WARM_UP_S} {duration_s}"
        defaults = {k: v for k, v in os.environ.items() if not k.startswith("HOLECARD_")}
        psutil.cpu_times_percent()  # starts the span that the next call reports
        done = subprocess.run(
            program + words.split(),
            capture_output=True,
            text=True,
            env=defaults,
            timeout=duration_s + PATIENCE_S,
        )
        stolen = psutil.cpu_times_percent().steal
        result: Result = json.loads(done.stdout or "{}")
        result |= {"name": server, "tables": tables, "stolen_percent": stolen}
        what = f"{server} at {tables:,} tables"
        if not result.get("actions") or result["errors"] or result.get("violations"):
            raise click.ClickException(f"{what} failed.\n{done.stdout}{done.stderr}")
        if result["generator"].get("bottleneck") or result["generator"]["cpu_percent"] > 90:
            self.doubts.append(f"{what}: the generator was the bottleneck.")
        if result["actions_per_s"] < 0.98 * self._rate:
            self.doubts.append(f"{what}: only {result['actions_per_s']:,} actions a second.")
        if stolen > MOST_STOLEN_PERCENT:
            self.doubts.append(f"{what}: the hypervisor took {stolen}% of the time.")
        click.echo(
            f"{what}: {cpu_us(result)} µs an action, p99 {p99_ms(result)} ms, {rss_mb(result)} MB",
            err=True,
        )
        if self._out:
            click.echo(json.dumps(result), self._out)
        return result


def spread(values: list[float], digits: int) -> str:
    middle = f"{median(values):,.{digits}f}"
    if len(values) == 1:
        return middle
    return f"{middle} ({min(values):,.{digits}f} to {max(values):,.{digits}f})"


def show(
    heads: tuple[str, str, str],
    pairs: list[tuple[Result, Result]],
    measures: Mapping[str, Callable[[Result], float]],
) -> None:
    click.echo("\n| {} | {} | {} | Ratio |\n|---|---|---|---|".format(*heads))
    for label, measure in measures.items():
        firsts, seconds = ([measure(pair[side]) for pair in pairs] for side in (0, 1))
        ratios = [first / second for first, second in zip(firsts, seconds, strict=True)]
        cells = label, spread(firsts, 1), spread(seconds, 1), spread(ratios, 2)
        click.echo(f"| {' | '.join(cells)} |")


@click.command(context_settings={"show_default": True})
@click.option("--rounds", default=5, type=click.IntRange(0), help="Pairs of runs. 0 skips them.")
@click.option("--tables", default=500, type=click.IntRange(1), help="In those runs.")
@click.option("--duration", default=20.0, help="Seconds measured in each.")
@click.option("--rate", default=2000, type=click.IntRange(1), help="Actions a second, in all runs.")
@click.option("--scale", default=3000, help="Tables in the large runs. Under 10 skips them.")
@click.option("--scale-duration", default=100.0, help="Seconds measured in those.")
@click.option("--out", type=click.File("w"), help="Write every run here, as JSON lines.")
def main(
    rounds: int,
    tables: int,
    duration: float,
    rate: int,
    scale: int,
    scale_duration: float,
    out: TextIO | None,
) -> None:
    """Compare Holecard with Colyseus. It needs Linux, Node, and two idle cores."""
    bench = Bench(rate, out)
    both = ["Holecard", "Colyseus"]
    if (busy := psutil.cpu_percent(1)) > 10:
        bench.doubts.append(f"The machine was {busy:.0f}% busy before the first run.")
    speed = {"CPU an action, µs": cpu_us, "p99, ms": p99_ms}
    node = subprocess.check_output(["node", "--version"], text=True).strip()
    click.echo(
        f"{SEATS} seats a table, {rate:,} actions a second. {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, Node {node}."
    )
    pairs = []
    for number in range(rounds):
        order = both[::-1] if number % 2 else both
        results = {server: bench.measure(server, tables, duration) for server in order}
        pairs.append((results["Holecard"], results["Colyseus"]))
    if pairs:
        heads = f"{tables:,} tables, median (range) of {rounds}", "Holecard", "Colyseus"
        show(heads, pairs, speed)
    if scale >= 10:
        large, rival = (bench.measure(server, scale, scale_duration) for server in both)
        small = bench.measure("Holecard", scale // 10, scale_duration)
        heads = f"{scale:,} tables", "Holecard", "Colyseus"
        show(heads, [(large, rival)], {"Memory, MB": rss_mb, **speed})
        heads = "Holecard", f"{scale:,} tables", f"{scale // 10:,} tables"
        growth = {"CPU an action, µs": cpu_us, "Memory a table, KB": kb_per_table}
        show(heads, [(large, small)], growth)
    for doubt in bench.doubts:
        click.echo(f"\nIn doubt: {doubt}")


if __name__ == "__main__":
    main()
