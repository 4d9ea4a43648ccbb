"""Measures the coach against its targets. See docs/internals/performance.md.

Run it from the top of a clone: python -m bench.coach [PART...]. It needs a POSIX terminal.
"""

import contextlib
import datetime
import json
import os
import pty
import random
import re
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from holecard_client import PRESETS, best_move, house_edge
from holecard_client.coach.decisions import Judgment
from holecard_client.coach.record import Record, Tally
from holecard_client.odds import dealer, play
from holecard_client.odds.edge import UP_CARDS, column
from holecard_client.odds.shoe import read_seen, shoe_after
from holecard_protocol.rules import make_rules
from tests.client.coach import bots

HOLECARD = str(Path(sys.executable).with_name("holecard"))
SHOES = Path(__file__).parents[1] / "tests" / "data" / "shoes.jsonl"
DEALT = rb"YOUR TURN|YOU (WON|LOST|PUSHED)"
WAIT_S = 30


def run(*arguments: str) -> tuple[str, float, float, float]:
    """A command's output, its seconds on the clock and on the processor, and its most MB."""
    began = time.perf_counter()
    with subprocess.Popen([HOLECARD, *arguments], stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    megabytes = usage.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**6 / 1024)
    return output, time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes


def write(path: Path, lines: Iterable[dict]) -> str:
    with path.open("w") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
    return str(path)


def verdict(holds: bool, text: str) -> bool:
    print(f"{'ok  ' if holds else 'MISS'} {text}", flush=True)
    return holds


def shoes(folder: Path, baseline: str | None) -> Iterator[bool]:
    """The two shoes take turns, an up card at a time, so that a busy machine slows both alike."""

    def seconds(row: dict, seen: str, up: int) -> float:
        rules = make_rules(row["rules"])
        for remembered in (column, play._play, dealer.final_totals_by_hand):
            remembered.cache_clear()
        began = time.process_time()
        column(rules, shoe_after(rules, read_seen(seen)), up)
        return time.process_time() - began

    def ratio(row: dict) -> float:
        turns = [[seconds(row, seen, up) for seen in (row["seen"], "")] for up in UP_CARDS * 2]
        depleted_s, fresh_s = map(sum, zip(*turns, strict=True))
        return depleted_s / fresh_s

    house_edge({})  # makes the tables of hands, which all shoes share
    worst = max(ratio(json.loads(line)) for line in SHOES.read_text().splitlines())
    yield verdict(
        worst <= 1.2, f"A depleted shoe takes at most {worst:.2f} times a fresh one's time."
    )


def accuracy(folder: Path, baseline: str | None) -> Iterator[bool]:
    costs = []

    def never_doubling(rules, cards, up, actions, hands):
        returns = best_move(rules, cards, up, actions, hands=hands).returns
        played = bots.never_doubling(rules, cards, up, actions, hands)
        costs.append(max(returns.values()) - returns[played])
        return played

    def review(bot) -> dict:
        path = write(folder / "bot.jsonl", bots.rounds(rules, bot, 5000))
        return json.loads(run("review", path, "--json")[0])

    for name, rules in PRESETS.items():  # noqa: B007  (`review` reads it)
        percent = review(bots.by_the_chart)["accuracy_percent"]
        yield verdict(percent == 100, f"{name}: 5,000 rounds by the chart are {percent:g}% right.")
        costs.clear()
        charged = review(never_doubling)["cost"]
        yield verdict(
            0.99 * sum(costs) <= charged <= sum(costs) + 1e-6,
            f"{name}: no doubles are charged {charged:.2f} bets, of {sum(costs):.2f} calculated.",
        )


def review(folder: Path, baseline: str | None) -> Iterator[bool]:
    """A quarter of the rounds under each preset, with one move in five made at random."""
    chance = random.Random(1)

    def careless(rules, cards, up, actions, hands):
        if chance.random() < 0.2:
            return chance.choice(actions)
        return bots.best(rules, cards, up, actions, hands)

    lines = (line for rules in PRESETS.values() for line in bots.rounds(rules, careless, 25_000))
    path = write(folder / "many.jsonl", lines)
    output, wall_s, cpu_s, megabytes = run("review", path, "--json")
    found = json.loads(output)
    yield verdict(
        found["rounds"] == 100_000 and wall_s < 20 and megabytes < 200,
        f"{found['rounds']:,} rounds with {len(found['mistakes']):,} mistakes are reviewed in "
        f"{wall_s:.1f} s ({cpu_s:.1f} s of CPU) and {megabytes:.0f} MB.",
    )


class Console:
    """A full-screen console at 80x24."""

    def __init__(self, program: str, home: Path, *flags: str) -> None:
        self._master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (24, 80))
        env = {"HOME": str(home), "TERM": "xterm-256color", "PYTHONUTF8": "1"}
        self.began = time.perf_counter()
        self._child = subprocess.Popen(
            [program, *flags], stdin=slave, stdout=slave, stderr=slave, env=env
        )
        os.close(slave)

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        os.close(self._master)

    def type(self, keys: str) -> None:
        os.write(self._master, keys.encode())

    def until(self, pattern: bytes) -> bytes:
        output = b""
        while not (match := re.search(pattern, output)):
            if not select.select([self._master], [], [], WAIT_S)[0]:
                raise SystemExit(f"The console never showed {pattern!r}.")
            output += os.read(self._master, 1 << 16)
        return match[0]

    def echo_ms(self) -> float:
        """The time from a key to its echo. The line is then cleared."""
        began = time.perf_counter()
        self.type("~")
        self.until(b"~")
        echo_ms = 1000 * (time.perf_counter() - began)
        self.type("\x7f")
        time.sleep(0.05)  # longer than the least time between two redraws
        return echo_ms


def a_year_of_play(home: Path) -> None:
    """200 rounds a day, and no history pruned."""
    script = "from holecard_common.paths import data_folder; print(data_folder())"
    found = subprocess.check_output([sys.executable, "-c", script], env={"HOME": str(home)})
    folder = Path(found.decode().strip())
    (folder / "hands").mkdir(parents=True)
    rules = PRESETS["classic"]
    rounds = list(bots.rounds(rules, bots.best, 200))
    record = Record(folder, print)
    for days in range(365):
        day = datetime.date.today() - datetime.timedelta(days)
        write(folder / "hands" / f"{day}-200000-1.jsonl", rounds)
        missed = [(rules, Judgment("hit", "stand", 0.1, cell=f"hard {days % 17} {days % 10}"))]
        amounts = Counter(won=90, lost=95, pushed=15, decisions=260, mistakes=9)
        record.add(Tally(amounts, [10_000 + days] * 200, missed), day)


def start(folder: Path, baseline: str | None) -> Iterator[bool]:
    a_year_of_play(folder / "year")
    runs = {
        "year": (HOLECARD, folder / "year"),
        "base": (baseline or HOLECARD, folder / "empty"),
    }
    times = {name: [] for name in runs}
    for _ in range(15):
        for name, (program, home) in runs.items():
            with contextlib.closing(Console(program, home)) as console:
                console.until(DEALT)
                times[name].append(time.perf_counter() - console.began)
    year_s, base_s = (min(times[name]) for name in runs)  # other work only ever adds time
    yield verdict(
        year_s <= base_s * (1 if baseline else 1.05),  # a build differs from itself by noise
        f"With a year of play, the first hand comes in {year_s:.3f} s: {year_s / base_s:.2f} times "
        f"that of {baseline or 'this build'} with none.",
    )


def keys(folder: Path, baseline: str | None) -> Iterator[bool]:
    """Keys just after a move, while it is judged and the next edge is found, and keys at rest."""
    busy = []
    resting = []
    flags = ("--mode", "credits", "--preset", "european")
    with contextlib.closing(Console(HOLECARD, folder / "keys", *flags)) as console:
        console.until(b"PLACE YOUR BET")
        resting += [console.echo_ms() for _ in range(100)]
        for line, shown in (("/learn", b"one screen"), ("/count", b"Running count")):
            console.type(f"{line}\r")
            console.until(shown)
        while len(busy) < 100:
            time.sleep(0.5)  # a key that comes sooner than this is taken for a slip
            console.type("10\r")
            if console.until(DEALT) == b"YOUR TURN":
                time.sleep(0.5)
                console.type("s\r")
                time.sleep(0.05)
                busy += [console.echo_ms() for _ in range(10)]
                time.sleep(5)  # the dealer's cards
    rest_ms, busy_ms = (statistics.quantiles(each, n=20)[-1] for each in (resting, busy))
    yield verdict(
        busy_ms <= rest_ms + 20,  # the dealer's cards can put a key behind one redraw
        f"95% of keys are echoed in {busy_ms:.1f} ms as the coach works, {rest_ms:.1f} at rest.",
    )


PARTS = {part.__name__: part for part in (shoes, accuracy, review, start, keys)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--baseline", metavar="PATH", help="Another `holecard`, to compare the start with.")
def main(parts: tuple[str, ...], baseline: str | None) -> None:
    """Measure the coach. The exit status is 1 if a target is missed."""
    with tempfile.TemporaryDirectory() as folder:
        results = [held for name in parts or PARTS for held in PARTS[name](Path(folder), baseline)]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
