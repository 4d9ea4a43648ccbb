"""Nodes and players for tests of a cluster."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial

from holecard_client import Client, Refused, TableSettings, replies
from holecard_protocol.table import Stakes
from tests.support import running, serving, until

UNHURRIED = TableSettings(stakes=Stakes(), decision_s=0)


async def until_running(nodes, counts):
    async def running_so():
        return await running(*nodes) == counts

    await until(running_so)


async def through_outages(call, *args):
    """Ask again after `unavailable`, as the protocol says to.

    A node answers so for a moment whenever a statement of its own has timed out: if it was frozen
    in the middle of one, say, or if its lease is short and the machine is busy.
    """
    async with asyncio.timeout(40):
        while True:
            try:
                return await call(*args)
            except Refused as refused:
                if refused.code != "unavailable":
                    raise
            await asyncio.sleep(0.05)


class Player(Client):
    """Remembers all that it hears."""

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.heard = []
        self.listen(self.heard.append)

    @property
    def node(self):
        return str(self._session.address)

    def of(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]

    def notices(self):
        return [notice.kind for notice in self.of(replies.Notice)]

    async def asked(self):
        return await until(lambda: self.seat and self.seat.decision)

    async def deal(self):
        await self.bet(await self.asked(), 10)
        await until(lambda: self.view.phase == "playing")

    async def finish_round(self):
        number = self.view.round
        await self.move(await self.asked(), "stand")
        await until(lambda: self.view.round > number)


class Nodes(AsyncExitStack):
    def __init__(self, url):
        super().__init__()
        self.url = url

    async def start(self, **settings):
        """A node in this process. Awaiting its `stop()` is what SIGTERM does."""
        life = await self.enter_async_context(AsyncExitStack())
        node = await life.enter_async_context(
            serving(**{"store": self.url, "lease_s": 20, **settings})
        )
        node.stop = life.aclose
        return node

    async def player(self, node, name=None, *, asks_again=True, **options):
        player = Player(getattr(node, "address", node), name, **options)
        self.push_async_callback(player.close)
        if asks_again:
            player._session.request = partial(through_outages, player._session.request)
        await through_outages(player.connect)
        return player

    async def host(self, node, name=None, settings=UNHURRIED, **options):
        player = await self.player(node, name, **options)
        await player.create(settings)
        return player
