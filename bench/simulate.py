"""`make bench-simulate`: rounds a second of one counted game, in three simulators.

The game has six decks, S17, Hi-Lo, bets of 1 to 12 and the Illustrious 18. Each simulator is timed
as a whole process, and plays for long enough that starting up is a small part of that.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import click

from holecard_common.flags import Number

RULES = ["--preset", "vegas", "--rule", "even_money=false", "--rule", "surrender=none"]
OURS = [
    *(Path(sys.executable).with_name("holecard"), "simulate", *RULES, "--decks-left", "exact"),
    *("--bets", "1 +1:2 +2:4 +3:6 +4:8 +5:10 +6:12", "--indices", "i18", "--json", "--rounds"),
]
# It does not count, which leaves it less to do.
ENGINE = [Path(sys.executable).with_name("holecard-loadtest"), "simulate", *RULES, "--rounds"]
NPM = [
    Path(__file__).parent / "node_modules/.bin/blackjack-simulator",
    *("simulate", "--deck-count", "6", "--hit-soft17", "false"),
    *("--player-strategy", "basic-strategy-i18", "--player-spots", "1,1,1,1,1,1,1"),
    *("--player-bet-spread", "$10,$20,$40,$60,$80,$100,$120", "--hands"),
]
MOST_MB = 250


class Speed(NamedTuple):
    by_cpu: float
    by_clock: float
    peak_mb: float


def measure(label: str, command: list[str | Path], rounds: float, cores: list[int]) -> Speed:
    started = time.perf_counter()
    process = subprocess.Popen(
        [*command, str(round(rounds))],
        stdout=subprocess.DEVNULL,
        env=os.environ | {"CORES": str(len(cores))},
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{label} failed.")
    clock_s = time.perf_counter() - started
    speed = Speed(rounds / (used.ru_utime + used.ru_stime), rounds / clock_s, used.ru_maxrss / 1000)
    click.echo(f"| {label} | {rounds:,.0f} | " + " | ".join(f"{n:,.0f}" for n in speed) + " |")
    return speed


@click.command()
@click.option("--scale", type=Number(0.001), default=1, help="Play this many times the rounds.")
def main(scale: float) -> None:
    """It takes about a minute, and needs Linux and two idle cores."""
    cores = sorted(os.sched_getaffinity(0))[:2]
    click.echo("| Simulator | Rounds | A CPU second | A second | Largest process, MB |")
    click.echo("|---|---|---|---|---|")
    engine = measure("holecard-loadtest simulate", ENGINE, 300_000 * scale, cores[:1])
    npm = measure("blackjack-simulator", NPM, 6_000_000 * scale, cores[:1])
    one = measure("holecard simulate", OURS, 200_000_000 * scale, cores[:1])
    two = measure("The same on two cores", OURS, 200_000_000 * scale, cores)
    goals = {
        "holecard-loadtest simulate, by CPU time": (one.by_cpu / engine.by_cpu, 150),
        "blackjack-simulator, by CPU time": (one.by_cpu / npm.by_cpu, 6),
        "itself on one core, with two and by the clock": (two.by_clock / one.by_clock, 1.7),
    }
    click.echo()
    for label, (times, goal) in goals.items():
        click.echo(f"{times:.2f} times {label}. The goal is {goal}.")
    peak_mb = max(one.peak_mb, two.peak_mb)
    click.echo(f"{peak_mb:.0f} MB at most in a process. The limit is {MOST_MB}.")
    sys.exit(peak_mb > MOST_MB or any(times < goal for times, goal in goals.values()))


if __name__ == "__main__":
    main()
