"""`make bench-instructions`: what a move costs the server in instructions, outside the kernel.

Valgrind counts them, so a change of 1% shows on any machine, however busy.
"""

import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.request import urlopen

import click

from holecard_common.flags import Count, FilePath

PATIENCE_S = 600


def two_free_ports() -> tuple[int, int]:
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]


def moves_made(metrics: int) -> float:
    try:
        with urlopen(f"http://127.0.0.1:{metrics}/metrics") as page:
            found = re.search(rb"^holecard_move_latency_seconds_count (\S+)", page.read(), re.M)
    except OSError:
        return -1
    return float(found[1]) if found else -1


def wait_for_moves(metrics: int, moves: float, every_s: float) -> float:
    deadline = time.monotonic() + PATIENCE_S
    while (made := moves_made(metrics)) < moves:
        if time.monotonic() > deadline:
            raise click.ClickException("The server did not make its moves in time.")
        time.sleep(every_s)
    return made


def measure(python: str, tables: int, moves: int) -> float:
    port, metrics = two_free_ports()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())

        def start(command: str, *more: str) -> subprocess.Popen[bytes]:
            quiet = subprocess.DEVNULL
            process = subprocess.Popen([*command.split(), *more], stdout=quiet, stderr=quiet)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        def control(flag: str) -> None:
            subprocess.run(["callgrind_control", flag, str(server.pid)], capture_output=True)

        server = start(
            "valgrind --tool=callgrind --instr-atstart=no",
            f"--callgrind-out-file={folder}/counts",
            python,
            *f"-m holecard_server run --port {port} --metrics-port {metrics}".split(),
            *("--operator-key", "none", "--silence-s", "600", "--hello-s", "600"),
            *("--power-safe", "yes", "--store", f"{folder}/game.db"),
        )
        wait_for_moves(metrics, 0, 1)
        tester = str(Path(sys.executable).with_name("holecard-loadtest"))
        load = f"run 127.0.0.1:{port} --tables {tables} --rate 1000000 --duration {PATIENCE_S}"
        start("env", tester, *load.split(), "--processes", "1")
        wait_for_moves(metrics, 30 * tables, 1)  # until the interpreter has specialised its code
        control("--instr=on")
        before = moves_made(metrics)
        control("--zero")
        after = wait_for_moves(metrics, before + moves, 10)
        control("--dump")
        counts = Path(folder, "counts.1").read_text()
        return int(re.findall(r"^totals: (\d+)", counts, re.M)[0]) / (after - before)


@click.command()
@click.option("--against", type=FilePath(exists=True), help="The Python of another install.")
@click.option("--tables", type=Count(1), default=200, show_default=True)
@click.option("--moves", type=Count(1), default=40_000, show_default=True)
def main(against: str | None, tables: int, moves: int) -> None:
    """Count the server's instructions for a move, flat out. It needs valgrind."""
    ours = measure(sys.executable, tables, moves)
    click.echo(f"Holecard: {ours:,.0f} instructions a move")
    if against:
        theirs = measure(against, tables, moves)
        click.echo(f"The other install: {theirs:,.0f}. The ratio is {ours / theirs:.3f}.")


if __name__ == "__main__":
    main()
