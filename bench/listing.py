"""`make bench-listing`: what a lobby full of tables, and clients that list it, cost the players."""

import asyncio
import contextlib
import itertools
import json
import os
import random
import sys
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

import click
from compare import python_in, show_row

from holecard_client import Client, HolecardError, TableSettings, replies
from holecard_common.flags import Count, Duration, FilePath
from holecard_loadtest.plan import CannotRun, Plan
from holecard_loadtest.run.cleanup import Scratch
from holecard_loadtest.run.machine import pin, run_loop, split_cores
from holecard_loadtest.run.servers import LOOPBACK, Node
from holecard_protocol import requests
from holecard_protocol.wire import encode, from_server

PLAYING_TABLES = 50
LISTERS = 10
OPENING_AT_ONCE = 50
SETTLING_S = 2
MOST_SLOWDOWN = 3


class Lobby:
    """A server with many listed tables. Their hosts hang up, so no heartbeat blurs a figure."""

    def __init__(self, node: Node, duration_s: float) -> None:
        self._tables = 0
        self.answers = 0
        self._node = node
        self._duration_s = duration_s

    async def fill(self, tables: int) -> None:
        numbers = iter(range(self._tables, tables))

        async def open_tables() -> None:
            for number in numbers:
                host = Client(self._node.address)
                await host.connect()
                await host.create(TableSettings(name=f"Table {number}", decision_s=0))
                await host.close()

        await asyncio.gather(*(open_tables() for _ in range(OPENING_AT_ONCE)))
        await asyncio.sleep(SETTLING_S)
        async with Client(self._node.address) as client:
            self._tables = (await client.tables()).total
        assert self._tables == tables

    def page(self) -> requests.ListTables:
        return requests.ListTables(offset=random.randrange(self._tables - requests.PAGE_TABLES))

    def page_or_search(self) -> requests.ListTables:
        search = requests.ListTables(f"table {random.randrange(self._tables)}")
        return random.choice([self.page(), search])

    async def page_us(self) -> float:
        """The server's CPU for one page, over what it uses with nobody listing."""
        idle_s = await self._cpu_s()
        async with self.listing(self.page):
            busy_s = await self._cpu_s()
        return 1e6 * (busy_s - idle_s) / self.answers

    @contextlib.asynccontextmanager
    async def listing(self, ask: Callable[[], requests.ListTables]) -> AsyncIterator[None]:
        self.answers = 0
        async with asyncio.TaskGroup() as group:
            listers = [group.create_task(self._list(ask)) for _ in range(LISTERS)]
            yield
            for lister in listers:
                lister.cancel()

    async def _list(self, ask: Callable[[], requests.ListTables]) -> None:
        reader, writer = await asyncio.open_connection(LOOPBACK, self._node.address.port)
        with contextlib.closing(writer):
            writer.write(encode(requests.Hello(requests.VERSION, os.urandom(8).hex())))
            await reader.readline()
            for number in itertools.count():
                writer.write(encode(ask()))
                line = await reader.readuntil()
                self.answers += 1
                # Decoding every page would take the core from the players.
                if number % 50 == 0 or b"tables" not in line:
                    assert isinstance(from_server(line[:-1]), replies.Tables), line

    async def _cpu_s(self) -> float:
        before_s = self._node.cpu_s()
        await asyncio.sleep(self._duration_s / 2)
        return self._node.cpu_s() - before_s


async def play(node: Node, duration_s: float) -> dict[str, Any]:
    flags = f"--tables {PLAYING_TABLES} --processes 1 --duration {duration_s} --json"
    program = Path(sys.executable).with_name("holecard-loadtest")
    process = await asyncio.create_subprocess_exec(
        *(program, "run", str(node.address), *flags.split()),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
    )
    result: dict[str, Any] = json.loads((await process.communicate())[0])
    return result


async def measure(python: str, tables: int, rounds: int, duration_s: float) -> bool:
    os.environ["HOLECARD_HOLD_S"] = "3600"  # a table is listed for as long as a seat is held
    server_cores, client_cores = split_cores(1)
    pin(os.getpid(), client_cores)
    with contextlib.closing(Scratch()) as scratch:
        node = Node(Plan(server_python=python), scratch, LOOPBACK, server_cores)
        await node.start()
        lobby = Lobby(node, duration_s)
        pages_us = []
        for size in (tables // 10, tables):
            await lobby.fill(size)
            pages_us.append([await lobby.page_us() for _ in range(rounds)])
        quiet = []
        busy = []
        for _ in range(rounds):
            quiet.append(await play(node, duration_s))
            async with lobby.listing(lobby.page_or_search):
                busy.append(await play(node, duration_s))
            lag_ms = busy[-1]["generator"]["lag_p99_ms"]
            click.echo(
                f"{lobby.answers:,} lookups. The bots ran {lag_ms} ms late at p99.", err=True
            )
        node.kill()

    click.echo(f"| Median (range) of {rounds} | {tables:,} tables | {tables // 10:,} | Ratio |")
    click.echo("|---|---|---|---|")
    show_row("CPU for a page, µs", pages_us[1], pages_us[0])
    click.echo(f"\n| {PLAYING_TABLES} tables playing | With listing | Without | Ratio |")
    click.echo("|---|---|---|---|")
    slowdown = show_row("p99, ms", *([r["latency_ms"]["p99"] for r in rs] for rs in (busy, quiet)))
    troubles = sum(run["errors"] + run["violations"] for run in quiet + busy)
    click.echo(f"\nDropped links, other errors and violations: {troubles}.")
    return not troubles and slowdown <= MOST_SLOWDOWN


@click.command(context_settings={"show_default": True})
@click.option("--tables", default=5000, type=Count(500), help="Open and listed.")
@click.option("--rounds", default=3, type=Count(1), help="Pairs of runs.")
@click.option("--duration", default=8.0, type=Duration(1), help="The time measured in each.")
@click.option("--server", type=FilePath(), metavar="VENV", help="Measure the Holecard in here.")
def main(tables: int, rounds: int, duration: float, server: str | None) -> None:
    """Exits 1 if anyone is dropped, or if listing makes the players' p99 over three times worse."""
    python = python_in(server) if server else sys.executable
    try:
        sys.exit(not run_loop(measure(python, tables, rounds, duration)))
    except (CannotRun, HolecardError) as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
