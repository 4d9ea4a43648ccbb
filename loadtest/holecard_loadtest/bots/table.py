"""One table of bots, from opening it to closing it."""

import asyncio
import os
import random

from holecard_client import HolecardError, TableSettings
from holecard_loadtest.bots.bot import Bot
from holecard_loadtest.bots.shared import Shared
from holecard_loadtest.bots.state import TableState
from holecard_loadtest.bots.strategy import STAKES
from holecard_protocol import requests
from holecard_protocol.rules import changes

_DECISION_S = 3600  # clocks run as they do at any table, but no pace is too slow for them


class BotTable(TableState):
    def __init__(self, shared: Shared, place: int) -> None:
        super().__init__(shared, place)
        self.bots = [Bot(self, random.choice(shared.addresses)) for _ in range(shared.plan.seats)]
        self.code = ""

    async def open(self) -> None:
        """Seat everyone. Raises `HolecardError`."""
        plan = self.shared.plan
        stakes = None if plan.rules.second_chances else STAKES
        settings = TableSettings(
            name=f"Load test {self.place + 1}",
            seats=plan.seats,
            # The crowd needs something to list, but nobody else's lobby is to be filled.
            listed=plan.crowd and not plan.address,
            stakes=stakes,
            decision_s=_DECISION_S,
        )
        host = self.bots[0].session
        await host.open()
        await host.request(requests.Create(os.urandom(16).hex(), settings, changes(plan.rules)))
        self.code = self.view.code if self.view else ""
        for error in await asyncio.gather(*map(self._sit, self.bots[1:]), return_exceptions=True):
            if error:
                raise error
        self.shared.tally.tables_opened += 1

    async def start(self) -> None:
        """Play the head start, and go on at the pace."""
        self._play()
        while self.lane.free_moves and self.present:
            await self.changed()
        self.started = True

    async def finish_round(self) -> None:
        """Play, as fast as can be, until one more round has been settled."""
        rounds = self.rounds
        self.shared.pace.hurry(self.lane)
        while self.rounds == rounds and self.present:
            await self.changed()
        self.lane.free_moves = 0

    async def close(self) -> None:
        self.closing = True
        self.shared.pace.hurry(self.lane)
        self._play()
        host_id = self.view.host if self.view else None
        host = next((bot for bot in self.bots if bot.player_id == host_id), None)
        if host and host in self.present.values():
            try:
                await host.session.request(requests.CloseTable())
            except HolecardError as error:
                # Unless it closed, and the answer was lost or overtaken.
                if host in self.present.values():
                    self.shared.tally.failed(error)
                    return
            while self.present:
                await self.changed()

    async def hang_up(self) -> None:
        self.playing = False
        for bot in self.bots:
            await bot.session.close()
        self.bots.clear()

    async def _sit(self, bot: Bot) -> None:
        await bot.session.open()
        await bot.session.request(requests.Join(self.code))

    def _play(self) -> None:
        if not self.playing:
            self.playing = True
            for bot in self.bots:
                bot.look()
