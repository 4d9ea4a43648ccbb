"""A full screen without a terminal, signed in to a real server."""

import asyncio
import contextlib

import pytest

from holecard_client import Client, Stakes, TableSettings
from holecard_client.coach.advisor import Advisor
from holecard_client.console.coach import advice, coaching
from holecard_client.console.controller import Controller, Launch
from holecard_client.console.displays.screen import Screen
from holecard_client.console.displays.screen_layout import draw
from holecard_client.console.draw.frame import Size
from holecard_client.console.input import key_timing
from holecard_client.console.local_files import LocalFiles
from holecard_client.console.startup.launcher import Hosted
from holecard_client.console.table import pacer
from tests.client.coach.workers import worker_in_a_thread
from tests.client.console.tables import text_of
from tests.support import serving

CREDITS = TableSettings(name="Friday Night", stakes=Stakes(), decision_s=0)


class Console:
    def __init__(self, client, files, owner=None):
        self.client = client
        launch = Launch(
            "at test", remote=True, owner=owner, issue_token=owner and owner.issue_token
        )
        self.controller = Controller(client, launch, files, paced=True)
        self.controller.display = self.screen = Screen(self.controller)

    @property
    def text(self):
        text = text_of(draw(self.screen, Size(80, 24)))
        self.screen.editor.shown()
        return text

    def type(self, text):
        for char in text:
            self.screen.press("text", char)

    async def sees(self, *texts):
        for _ in range(3000):
            assert not self.controller.over.done(), self.controller.over.result()
            shown = self.text
            if all(text in shown for text in texts):
                return await asyncio.sleep(0.001)
            await asyncio.sleep(0.01)
        raise AssertionError(f"Waited in vain for {texts}:\n{self.text}")

    async def enter(self, line, *expected):
        self.type(line)
        self.screen.press("enter")
        await self.sees(*expected)


@pytest.fixture
async def server():
    async with serving() as server:
        yield server


@pytest.fixture
async def sign_in(server, tmp_path, monkeypatch):
    async def edge_sentence(advisor, rules):
        return f"The edge of {rules.decks} decks."

    monkeypatch.setattr(advice, "edge_sentence", edge_sentence)
    monkeypatch.setattr(coaching, "Advisor", lambda: Advisor(worker_in_a_thread))
    monkeypatch.setattr(key_timing, "SETTLE_S", 0)
    monkeypatch.setattr(pacer, "DEALER_CARD_S", 0.001)
    async with contextlib.AsyncExitStack() as stack:

        async def sign_in(name, server=server, owner=None):
            hosted = owner and Hosted(owner, 0, "Autumn")
            console = Console(Client(server.address, name), LocalFiles(tmp_path), hosted)
            stack.push_async_callback(console.controller.coach.finish)  # once the client is closed
            await stack.enter_async_context(console.client)
            console.controller.start(console.screen.keep_listing())
            stack.push_async_callback(console.screen.edges.close)
            stack.push_async_callback(console.controller.stop_work)
            return console

        yield sign_in


@pytest.fixture
async def pair(sign_in):
    ana, ben = await sign_in("Ana"), await sign_in("Big Ben")
    await ben.client.join((await ana.client.create(CREDITS)).code)
    await ana.sees("Big Ben took seat 2", "PLACE YOUR BET")
    await ben.sees("PLACE YOUR BET")
    return ana, ben
