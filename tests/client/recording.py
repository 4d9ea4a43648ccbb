"""Clients that keep a history and check their shoes, and ways to steer what they see."""

import asyncio
import io
import json
import os
import random
from contextlib import asynccontextmanager

from click.testing import CliRunner

from holecard_client import (
    Auditor,
    Client,
    Disconnected,
    HandHistory,
    Stakes,
    TableSettings,
    session,
)
from holecard_client.commands.verify import verify
from holecard_protocol.rules import PRESETS
from holecard_server.cli.replay import replay_lines
from holecard_server.server import Server
from tests.support import until

CREDITS = TableSettings(stakes=Stakes(min_bet=5))


def seed_everything(monkeypatch, seed=1):
    """The same seeds and entropy in each run, and so the same cards."""
    monkeypatch.setitem(Server.__init__.__kwdefaults__, "random", random.Random(seed).randbytes)
    monkeypatch.setattr(os, "urandom", random.Random(f"client {seed}").randbytes)
    monkeypatch.setattr(session, "BACKOFF_S", (0.001, 0.01))
    # A stalled machine must not make anyone late.
    monkeypatch.setattr("holecard_server.engine.shoe.ENTROPY_WAIT_S", 60)
    monkeypatch.setattr("holecard_server.engine.betting.REDEAL_S", 60)


class Recording(Client):
    async def asked(self):
        await until(lambda: self.seat and self.seat.decision)
        return self.seat.decision

    async def answer(self, *actions):
        for action in actions:
            asked = await self.asked()
            await (self.bet(asked, asked.min_bet) if action == "bet" else self.move(asked, action))

    async def play(
        self, rounds, choose=lambda actions: "stand" if "stand" in actions else actions[-1]
    ):
        """Play up to the bets of the round after these."""
        last = self.view.round + rounds
        async for asked in self.decisions():
            if self.view.round >= last:
                return
            if asked.kind == "bet":
                await self.bet(asked, asked.min_bet)
            else:
                await self.move(asked, choose(asked.actions))

    @asynccontextmanager
    async def offline(self):
        """The link is down until the block ends. Then the client has its snapshot."""
        mended, real, view = asyncio.Event(), session.dial, self.view

        async def dial(*given):
            await mended.wait()
            return await real(*given)

        session.dial = dial
        try:
            self._session.drop(Disconnected("The test cut the link."))
            yield
        finally:
            session.dial = real
            mended.set()
        await until(lambda: self.view is not view)

    @property
    def statuses(self):
        return [verdict.status for verdict in self.verdicts]


@asynccontextmanager
async def recording(server, path, name=None):
    """A client that appends to `path`. On the way out, it leaves and gives its last verdicts."""
    client = Recording(server.address, name)
    client.verdicts = []
    with open(path, "a") as file:
        client.history = HandHistory(client, file)
        client.auditor = Auditor(client, client.verdicts.append)
        async with client:
            yield client
            await client.leave()
            await client.auditor.finish()
        client.history.close()


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def deals_of(path):
    return [line for line in lines_of(path) if "seats" in line]


def assert_replays(path):
    """`replay` gives each deal's own results, whatever rules it is started with."""
    results = [
        result for _, result in replay_lines(io.BytesIO(path.read_bytes()), PRESETS["spanish"])
    ]
    assert json.loads(json.dumps(results, default=float)) == [
        {
            "dealer": deal["dealer"],
            "seats": [
                {k: seat[k] for k in ("net", "hands") if k in seat} for seat in deal["seats"]
            ],
        }
        for deal in deals_of(path)
    ]
    assert "paid_wrong" not in json.loads(run_verify(path, "--json").stdout)


def run_verify(*args, **options):
    return CliRunner().invoke(verify, [str(arg) for arg in args], catch_exceptions=False, **options)


def verified(path):
    """The sentence for each shoe, from the file alone."""
    report = json.loads(run_verify(path, "--json").stdout)
    assert report["damaged"] == []
    return [shoe["sentence"] for shoe in report["shoes"]]
