"""`make bench-ssh`: what a crowd of OpenSSH clients costs a server, and how quick it feels."""

import asyncio
import contextlib
import itertools
import math
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click
import psutil

from holecard_client import Client, Stakes, TableSettings, TableView
from holecard_common.flags import Count, Duration
from holecard_protocol.cards import total

SEATS = 6
PATIENCE_S = 60
READING_S = 0.4  # a console holds keys that come too soon after a question
BETWEEN_KEYS_S = 0.1
ARRIVALS_S = 2.0  # between the newcomers whose wait for the lobby is timed
_ESCAPES = re.compile(rb"\x1b\[[0-?]*[@-~]")
_SSH_OPTIONS = (
    "UserKnownHostsFile=/dev/null",
    "StrictHostKeyChecking=no",
    "IdentityAgent=none",
    "IdentitiesOnly=yes",
    "LogLevel=ERROR",
)


class Visitor:
    def __init__(self, name: str, folder: Path, port: int) -> None:
        self.name = name
        self.moves = 0
        self.echoes_s: list[float] = []
        key = folder / name
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        options = [word for option in _SSH_OPTIONS for word in ("-o", option)]
        self._command = ["ssh", "-tt", "-F", "/dev/null", *options, "-i", str(key), "-p", str(port)]
        self._seen = b""
        self._asked_to_bet = False
        self._wanted: tuple[bytes, asyncio.Future[None]] | None = None

    async def arrive(self, stack: contextlib.AsyncExitStack, sees: str, *code: str) -> float:
        """Seconds from starting ssh until `sees` is on the screen."""
        began = time.perf_counter()
        self._ssh = subprocess.Popen(
            [*self._command, f"{self.name}@127.0.0.1", *code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={"PATH": os.environ["PATH"], "TERM": "xterm-256color"},
        )
        stack.enter_context(self._ssh)
        stack.callback(self._ssh.kill)
        loop = asyncio.get_running_loop()
        loop.add_reader(self._ssh.stdout, self._read)
        stack.callback(loop.remove_reader, self._ssh.stdout)
        await self._sees(sees)
        return time.perf_counter() - began

    async def play(self, view: TableView, turns: Iterator[float]) -> None:
        """`turns` gives the time of each of the table's moves. Late ones are made at once."""
        seat = next(seat for seat in view.occupied() if seat.player.name == self.name)
        while True:
            asked = seat.decision
            # The console asks for a bet only once it has shown the dealer's cards, one by one.
            if not asked or (asked.kind == "bet" and not self._asked_to_bet):
                await asyncio.sleep(0.03)
                continue
            await asyncio.sleep(max(READING_S, next(turns) - time.perf_counter()))
            if asked.kind == "turn":
                keys = "h" if total(seat.hands[asked.hand].cards) < 17 else "s"
            else:
                keys = "10" if asked.kind == "bet" else "n"
            await self._type(keys)
            with contextlib.suppress(TimeoutError):  # the console held it, so it is typed again
                async with asyncio.timeout(2):
                    while seat.decision is asked:
                        await asyncio.sleep(0.03)
                self._asked_to_bet = False
                self.moves += 1

    async def _type(self, keys: str) -> None:
        for count, key in enumerate(keys, 1):
            began = time.perf_counter()
            self._ssh.stdin.write(key.encode())
            await self._sees(f" > {keys[:count]}")
            self.echoes_s.append(time.perf_counter() - began)
            await asyncio.sleep(BETWEEN_KEYS_S)
        self._ssh.stdin.write(b"\r")

    async def _sees(self, text: str) -> None:
        self._seen = b""
        self._wanted = (text.encode(), asyncio.get_running_loop().create_future())
        try:
            await asyncio.wait_for(self._wanted[1], PATIENCE_S)
        except TimeoutError:
            raise click.ClickException(f"{self.name} never saw {text!r}.") from None
        finally:
            self._wanted = None

    def _read(self) -> None:
        data = self._ssh.stdout.read(65536)
        if not data:
            asyncio.get_running_loop().remove_reader(self._ssh.stdout)
        self._asked_to_bet |= b"BET" in data
        if self._wanted and not self._wanted[1].done():
            self._seen += data
            if self._wanted[0] in _ESCAPES.sub(b"", self._seen):
                self._wanted[1].set_result(None)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def server_process(folder: Path, port: int, ssh_port: int) -> Iterator[psutil.Process]:
    """With the usual settings, except that one address may stand for the whole crowd."""
    command = [sys.executable, "-m", "holecard_server", "run", "--store", folder / "store.db"]
    command += ["--port", port, "--ssh-port", ssh_port, "--operator-key", "none"]
    for limit in ("names-per-hour", "connections-per-address", "ssh-connects-per-minute"):
        command += [f"--{limit}", 10_000]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as server:
        try:
            if not any("ssh_listening" in line for line in server.stderr):
                raise click.ClickException("The server did not start.")
            yield psutil.Process(server.pid)
        finally:
            server.terminate()


@contextlib.contextmanager
def rude_process(port: int, ssh_port: int, count: int) -> Iterator[subprocess.Popen[bytes]]:
    script = Path(__file__).with_name("ssh_rude.py")
    command = [sys.executable, "-W", "ignore", script, port, ssh_port, count]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as rude:
        try:
            yield rude
        finally:
            rude.terminate()


async def open_table(stack: contextlib.AsyncExitStack, port: int) -> TableView:
    """A spectator's view of a new table, from which the benchmark learns whose turn it is."""
    watcher = await stack.enter_async_context(Client(f"127.0.0.1:{port}"))
    view = await watcher.create(TableSettings(stakes=Stakes(starting_credits=100_000)))
    await watcher.leave()
    return await watcher.join(view.code, watch=True)


def cpu_s(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]


async def measure(folder: Path, count: int, every_s: float, duration_s: float, rude: int) -> bool:
    port = free_port()
    ssh_port = free_port()
    crowd = [Visitor(f"v{number}", folder, ssh_port) for number in range(count)]
    newcomers = [Visitor(f"n{n}", folder, ssh_port) for n in range(int(duration_s / ARRIVALS_S))]
    async with contextlib.AsyncExitStack() as stack:
        server = stack.enter_context(server_process(folder, port, ssh_port))
        playing = []
        for first in range(0, count, SEATS):
            view = await open_table(stack, port)
            table = crowd[first : first + SEATS]
            await asyncio.gather(*(each.arrive(stack, view.code, view.code) for each in table))
            while len(view.occupied()) < len(table):
                await asyncio.sleep(0.01)
            turns = itertools.count(time.perf_counter(), every_s / len(table))
            playing += [asyncio.create_task(each.play(view, turns)) for each in table]
        await asyncio.sleep(every_s)

        for visitor in crowd:
            visitor.moves = 0
            visitor.echoes_s.clear()
        door_before_s = cpu_s(server.children(recursive=True))
        server_before_s = cpu_s([server])
        began = time.perf_counter()
        lobbies_s = []
        for number, newcomer in enumerate(newcomers, 1):
            async with contextlib.AsyncExitStack() as visit:
                lobbies_s.append(await newcomer.arrive(visit, "Seated:"))
                await asyncio.sleep(began + number * ARRIVALS_S - time.perf_counter())
        took_s = time.perf_counter() - began
        door = server.children(recursive=True)
        door_percent = 100 * (cpu_s(door) - door_before_s) / took_s
        server_percent = 100 * (cpu_s([server]) - server_before_s) / took_s
        pss_mb = sum(each.memory_full_info().pss for each in (server, *door)) / 10**6
        echoes_s = [echo for visitor in crowd for echo in visitor.echoes_s]
        moves = sum(visitor.moves for visitor in crowd)

        nuisance = stack.enter_context(rude_process(port, ssh_port, rude))
        await asyncio.to_thread(nuisance.stdout.readline)
        for visitor in crowd:
            visitor.echoes_s.clear()
        rude_before_s = cpu_s(server.children())
        await asyncio.sleep(duration_s)
        rude_percent = 100 * (cpu_s(server.children()) - rude_before_s) / duration_s
        if nuisance.poll() is not None:
            raise click.ClickException("The rude visitors did not last.")
        for task in playing:
            if not task.cancel():
                task.result()

    beside_rude_s = [echo for visitor in crowd for echo in visitor.echoes_s]
    moved_every_s = count * took_s / max(moves, 1)
    click.echo(f"{count} visitors, {SEATS} to a table, for {took_s:.0f} s: {len(echoes_s)} keys.")
    click.echo(f"The door took {door_percent:.1f}% of a core, and the game {server_percent:.1f}%.")
    click.echo(
        f"Then {rude} rude visitors came, for {len(beside_rude_s)} keys. "
        f"The door's console process took {rude_percent:.1f}%."
    )
    rows = (
        ("Time between a visitor's moves, s", moved_every_s, 1.1 * every_s),
        ("Memory (PSS) a visitor, MB", pss_mb / count, 25),
        ("CPU a visitor, % of a core", (door_percent + server_percent) / count, 1),
        ("A key's echo at p50, ms", 1000 * percentile(echoes_s, 0.5), 100),
        ("A key's echo at p99, ms", 1000 * percentile(echoes_s, 0.99), 100),
        ("The same, beside rude visitors, ms", 1000 * percentile(beside_rude_s, 0.99), 100),
        ("From ssh to the lobby at worst, s", max(lobbies_s), 1),
    )
    for title, figure, most in rows:
        click.echo(f"{title:<36}{figure:8.2f}   at most {most:g}{'   MISSED' * (figure > most)}")
    return all(figure <= most for _, figure, most in rows)


@click.command(help=__doc__)
@click.option("--visitors", type=Count(1, 220), default=100, show_default=True)
@click.option("--every", type=Duration(2, 20), default=5, help="Between a visitor's moves.")
@click.option("--duration", type=Duration(4, 600), default=60, show_default=True)
@click.option("--rude", type=Count(1, 70), default=14, show_default=True, help="Who come later.")
def main(visitors: int, every: float, duration: float, rude: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if asyncio.run(measure(Path(folder), visitors, every, duration, rude)) else 1)


if __name__ == "__main__":
    main()
