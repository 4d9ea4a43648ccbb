"""`make bench-lounge`: what a crowd that talks in the lobby costs the players at tables.

The crowd is connected in both runs of a pair. In one it is silent and hears nothing. In the other
everyone hears the chat, the talkers say all that their limit allows, and some list who is online.
"""

import asyncio
import contextlib
import itertools
import os
import random
import sys
from typing import cast

import click
from compare import show_row
from listing import play

from holecard_common.flags import Count, Duration
from holecard_loadtest.plan import CannotRun, Plan
from holecard_loadtest.run.cleanup import Scratch
from holecard_loadtest.run.machine import pin, run_loop, split_cores
from holecard_loadtest.run.servers import LOOPBACK, Node
from holecard_protocol import requests
from holecard_protocol.wire import encode

ARRIVING_AT_ONCE = 50
BETWEEN_LINES_S = 1.5  # `chat_per_minute` allows no more
SETTLING_S = 3
MOST_DELAY_S = 15  # and then a line counts as missed
MOST_SLOWDOWN = 1.5
MARK = b"a line of chat"
LINE = requests.SayInLobby(f"This is {MARK.decode()}, of about the length that people type.")


class Person(asyncio.Protocol):
    """It only counts what it hears, since decoding would take the core from the players."""

    def __init__(self) -> None:
        self.heard = 0
        self.refused = 0
        self.welcomed = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.send(requests.Hello(requests.VERSION, os.urandom(8).hex()))

    def data_received(self, data: bytes) -> None:
        self.welcomed.set()
        self.heard += data.count(MARK)
        self.refused += data.count(b"\xa5error")

    def send(self, request: requests.Request) -> None:
        self.transport.write(encode(request))


async def gather_crowd(node: Node, size: int) -> list[Person]:
    crowd = [Person() for _ in range(size)]
    waiting = iter(crowd)

    async def arrive() -> None:
        for person in waiting:
            connect = asyncio.get_running_loop().create_connection
            await connect(itertools.repeat(person).__next__, LOOPBACK, node.address.port)
            await person.welcomed.wait()

    await asyncio.gather(*(arrive() for _ in range(ARRIVING_AT_ONCE)))
    return crowd


async def set_hearing(crowd: list[Person], hear: bool) -> None:
    for person in crowd:
        person.send(requests.HearLobby(hear))
    await asyncio.sleep(SETTLING_S)


async def talk(person: Person, said: list[Person]) -> None:
    await asyncio.sleep(random.uniform(0, BETWEEN_LINES_S))
    while True:
        person.send(LINE)
        person.send(requests.ListPeople())
        said.append(person)
        await asyncio.sleep(BETWEEN_LINES_S)


async def measure(people: int, talkers: int, rounds: int, duration_s: float) -> bool:
    os.environ["HOLECARD_SILENCE_S"] = "3600"  # so that no heartbeat blurs a figure
    server_cores, client_cores = split_cores(1)
    pin(os.getpid(), client_cores)
    quiet = []
    busy = []
    said: list[Person] = []
    with contextlib.closing(Scratch()) as scratch:
        node = Node(Plan(server_python=sys.executable), scratch, LOOPBACK, server_cores)
        await node.start()
        crowd = await gather_crowd(node, people)
        for _ in range(rounds):
            await set_hearing(crowd, False)
            quiet.append(await play(node, duration_s))
            await set_hearing(crowd, True)
            async with asyncio.TaskGroup() as group:
                talking = [group.create_task(talk(person, said)) for person in crowd[:talkers]]
                busy.append(await play(node, duration_s))
                for task in talking:
                    task.cancel()
            for _ in range(MOST_DELAY_S):
                if any(person.heard < len(said) for person in crowd):
                    await asyncio.sleep(1)
            lag_ms = busy[-1]["generator"]["lag_p99_ms"]
            click.echo(f"{len(said):,} lines. The bots ran {lag_ms} ms late at p99.", err=True)
        missed = sum(len(said) - person.heard for person in crowd)
        refused = sum(person.refused for person in crowd)
        node.kill()

    click.echo(f"| Median (range) of {rounds} | {talkers} of {people:,} talk | Silent | Ratio |")
    click.echo("|---|---|---|---|")
    slowdowns = [
        show_row(
            f"{key}, ms", *([run["latency_ms"][key] for run in runs] for runs in (busy, quiet))
        )
        for key in ("p50", "p99")
    ]
    troubles = refused + sum(run["errors"] + run["violations"] for run in quiet + busy)
    click.echo(f"\nLines missed: {missed:,}. Refusals, other errors and violations: {troubles}.")
    return not (missed or troubles) and max(slowdowns) <= MOST_SLOWDOWN


@click.command(context_settings={"show_default": True})
@click.option("--people", default=5000, type=Count(1), help="In the lobby.")
@click.option("--talkers", default=50, type=Count(1), help="Of those.")
@click.option("--rounds", default=3, type=Count(1), help="Pairs of runs.")
@click.option("--duration", default=8.0, type=Duration(1), help="The time measured in each.")
def main(people: int, talkers: int, rounds: int, duration: float) -> None:
    """Exits 1 if a line is lost, or if the talk makes moves take over 1.5 times as long."""
    try:
        sys.exit(not run_loop(measure(people, talkers, rounds, duration)))
    except (CannotRun, OSError) as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
