"""Real servers for tests, waiting for them, and shoes that deal what a test needs."""

import asyncio
import inspect
from contextlib import asynccontextmanager

from click.testing import CliRunner

from holecard_protocol.cards import parse_card
from holecard_protocol.shuffle import shuffled
from holecard_server.cli import main
from holecard_server.config.settings import Settings
from holecard_server.server import Server
from holecard_server.telemetry import logs


@asynccontextmanager
async def serving(**settings):
    """A server on a free loopback port. Its `address` is for a client."""
    logs.silence()
    async with Server(Settings(**{"port": 0, "store": "memory", **settings})) as server:
        server.address = f"127.0.0.1:{server.port}"
        yield server


def stack_shoe(monkeypatch, cards):
    """Every new shoe in this process starts with these cards."""
    top = [parse_card(card) for card in cards.split()]
    monkeypatch.setattr(
        "holecard_server.engine.shoe.shuffled", lambda *given: top + shuffled(*given)[len(top) :]
    )


async def running(*servers):
    """How many tables each server runs."""
    return [len((await server.status.census()).running) for server in servers]


async def until(condition, wait_s=40):
    async with asyncio.timeout(wait_s):
        while True:
            result = condition()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            await asyncio.sleep(0.02)


async def admin(*args, status=0):
    ran = await asyncio.to_thread(CliRunner().invoke, main, ["admin", *map(str, args)])
    assert ran.exit_code == status, (ran.output, ran.exception)
    return ran.output.strip()
