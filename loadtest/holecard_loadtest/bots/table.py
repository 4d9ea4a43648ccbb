"""One table of bots, from opening it to closing it."""

import asyncio
import random
import time

from holecard_client import HolecardError, TableSettings
from holecard_loadtest.bots.bot import Bot
from holecard_loadtest.bots.pace import Lane, Metronome, Pace, Thinking
from holecard_loadtest.bots.strategy import STAKES
from holecard_loadtest.checks import Violation
from holecard_loadtest.checks.referee import Referee
from holecard_loadtest.plan import Plan
from holecard_loadtest.results.tally import Tally
from holecard_protocol import events as e
from holecard_protocol.address import Address
from holecard_protocol.text import clean
from holecard_protocol.view import TableView

_DECISION_S = 3600  # clocks run as they do at any table, but no pace is too slow for them
_MOVES_PER_SEAT = 2.5  # in a round, roughly
_TIMED = (e.Moved, e.Passed)


class Shared:
    """What all the tables of one process share."""

    def __init__(self, plan: Plan, addresses: list[Address]) -> None:
        self.plan = plan
        self.addresses = addresses
        self.pace: Pace = Metronome(plan.rate) if plan.rate else Thinking(plan.think_s)
        self.tally = Tally()
        self.away: set[Bot] = set()
        self.last_return_at = 0.0
        self.revivals_at: list[float] = []  # when a table that had lost every bot got one back
        self.played: set[int] = set()  # the places at which a round has finished

    def count(self, action: str, due: float, sent_at: float) -> None:
        now = time.monotonic()
        tally = self.tally
        tally.latencies_s.append(now - due)
        tally.moves[action] += 1
        if now - sent_at > tally.slowest_answer_s:
            tally.slowest_answer_s = now - sent_at


class BotTable:
    def __init__(self, shared: Shared, place: int) -> None:
        self.shared = shared
        self._place = place
        # A head start of its own keeps the tables from all betting, or all shuffling, together.
        moves = round(_MOVES_PER_SEAT * shared.plan.seats)
        self.lane = Lane(0 if shared.plan.flat_out else random.randrange(moves))
        self.bots = [Bot(self, random.choice(shared.addresses)) for _ in range(shared.plan.seats)]
        self.code = ""
        self.rounds = 0
        self.playing = self.closing = False
        self._present: set[Bot] = set()
        self._referee: Referee | None = None
        self._stirred = asyncio.Event()

    async def open(self) -> None:
        """Seat everyone. Raises `HolecardError`."""
        plan = self.shared.plan
        host = self.bots[0]
        stakes = None if plan.rules.second_chances else STAKES
        settings = TableSettings(
            name="Load test", seats=plan.seats, listed=False, stakes=stakes, decision_s=_DECISION_S
        )
        await host.connect()
        self.code = (await host.create(settings, plan.rules)).code
        for error in await asyncio.gather(*map(self._sit, self.bots[1:]), return_exceptions=True):
            if error:
                raise error
        self.shared.tally.tables_opened += 1

    async def start(self) -> None:
        """Play the head start, and go on at the pace."""
        self._play()
        while self.lane.free_moves and self._present:
            await self._stir()

    async def finish_round(self) -> None:
        """Play, as fast as can be, until one more round has been settled."""
        rounds = self.rounds
        self.shared.pace.hurry(self.lane)
        while self.rounds == rounds and self._present:
            await self._stir()
        self.lane.free_moves = 0

    async def close(self) -> None:
        self.closing = True
        self.shared.pace.hurry(self.lane)
        self._play()
        host = next((bot for bot in self.bots if bot.view and bot.view.host == bot.player_id), None)
        if host in self._present and host:
            try:
                await host.close_table()
            except HolecardError as error:
                if host.view:  # otherwise it closed, and the answer was lost or overtaken
                    self.shared.tally.failed(error)
                    return
            while self._present:
                await self._stir()

    async def hang_up(self) -> None:
        self.playing = False
        for bot in self.bots:
            await bot.close()
        self.bots.clear()

    async def _sit(self, bot: Bot) -> None:
        await bot.connect()
        await bot.join(self.code)

    def _play(self) -> None:
        if not self.playing:
            self.playing = True
            for bot in self.bots:
                bot.look()

    async def _stir(self) -> None:
        self._stirred.clear()
        await self._stirred.wait()

    # What the bots report

    def moved(self) -> None:
        self._stirred.set()

    def see(self, event: e.Event) -> None:
        if self._referee and self._referee.see(event):
            if type(event) is e.Settled:
                self.rounds += 1
                self.shared.tally.rounds += 1
                self.shared.played.add(self._place)
                self._stirred.set()
            elif isinstance(event, _TIMED) and event.timeout:
                self.shared.tally.timeouts += 1

    def violated(self, violation: Violation, view: TableView | None) -> None:
        self.shared.tally.violations.add(clean(f"Table {self.code}: {violation}")[:400])
        if self._referee and view:
            self._referee.reopen_books(view)

    def returned(self, bot: Bot, view: TableView) -> None:
        self._present.add(bot)
        if self._referee:
            self._referee.catch_up(view)
        else:
            self._referee = Referee(view)
        shared = self.shared
        if bot in shared.away:
            shared.last_return_at = time.monotonic()
            if shared.away.issuperset(self._present):
                shared.revivals_at.append(shared.last_return_at)
            shared.away.remove(bot)

    def lost(self, bot: Bot, why: str | None) -> None:
        """The bot is no longer at the table. There is no `why` if that was meant."""
        if why and bot in self._present:
            self.shared.tally.errors.add(clean(why))
        self._present.discard(bot)
        self.shared.away.discard(bot)
        self._stirred.set()
