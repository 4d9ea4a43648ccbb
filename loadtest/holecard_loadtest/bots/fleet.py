"""All the bots of one process. The run steers it through the public methods."""

import asyncio
import gc
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from holecard_client import HolecardError
from holecard_common.address import Address
from holecard_loadtest.bots.bot import Bot
from holecard_loadtest.bots.crowd import Crowd
from holecard_loadtest.bots.pace import watch_lag
from holecard_loadtest.bots.shared import Shared
from holecard_loadtest.bots.table import BotTable
from holecard_loadtest.plan import Plan
from holecard_loadtest.results.tally import Tally

PATIENCE_S = 30.0  # for one table to open, to finish a round, or to close
_AT_ONCE = 50  # tables that open or close together
_LAST_ANSWERS_S = 5.0
_YOUNG_OBJECTS = 50_000  # between collections


@dataclass(frozen=True)
class Census:
    seated: int  # tables
    started: int
    opening: bool
    away: int  # bots
    last_return_at: float


class Fleet(ABC):
    def __init__(self, plan: Plan, addresses: list[Address]) -> None:
        self._plan = plan
        self._shared = Shared(plan, addresses)
        self._seated = self._started = 0
        self._began_at = 0.0
        self._given_up = False
        self._opening: asyncio.Task[None] | None = None
        self._ending = asyncio.Event()
        self._lag = asyncio.create_task(watch_lag(lambda s: self._shared.tally.lags_s.append(s)))
        self._thresholds = gc.get_threshold()
        asyncio.get_running_loop().set_exception_handler(self._own_fault)

    async def open(self) -> None:
        """Begin to seat the tables. `census` tells how far that has got."""
        gc.set_threshold(_YOUNG_OBJECTS)
        self._opening = asyncio.create_task(self._ramp_up())

    async def census(self) -> Census:
        opening = self._opening is not None and not self._opening.done()
        away = len(self._shared.away)
        last_return_at = self._shared.last_return_at
        return Census(self._seated, self._started, opening, away, last_return_at)

    async def take(self) -> Tally:
        """What has been counted since the last time."""
        tally = self._shared.tally
        self._shared.tally = Tally()
        return tally

    async def begin(self) -> Tally:
        """Start the measured part, and hand over the last of the ramp-up."""
        self._began_at = time.monotonic()
        self._shared.played.clear()
        self._shared.pace.restart()
        return await self.take()

    async def end(self) -> tuple[Tally, int]:
        """The last of the measured part, and how many tables finished no round in it."""
        shared = self._shared
        ended_at = time.monotonic()
        idle = 0 if self._plan.tournament else self._plan.tables - len(shared.played)
        # Moves that are still out count too, or a server that stalled at the end would look well.
        out = [bot for bots in self._groups() for bot in bots]
        while out := [bot for bot in out if bot.move and bot.sent_at <= ended_at]:
            waited_s = time.monotonic() - ended_at
            if waited_s > _LAST_ANSWERS_S:
                shared.tally.slowest_answer_s = waited_s
                shared.tally.unsent_s += [waited_s] * len(out)
                break
            await asyncio.sleep(0.01)
        shared.tally.unsent_s += shared.pace.unsent_s()
        return await self.take(), idle

    async def cut_links(self) -> None:
        """Drop some or all of the bots at one table."""
        if groups := self._groups():
            bots = random.choice(groups)
            for bot in random.sample(bots, random.randint(1, len(bots))):
                if bot.session.status.state == "online":
                    bot.cut_link()

    async def take_revivals(self) -> list[float]:
        revivals_at = self._shared.revivals_at
        self._shared.revivals_at = []
        return revivals_at

    async def close(self) -> Tally:
        await self._stop_changing()
        self._given_up = False
        await self._close_all()
        self._lag.cancel()
        gc.unfreeze()
        gc.set_threshold(*self._thresholds)
        return await self.take()

    @abstractmethod
    async def progress(self) -> float:
        """How much of the measured part is over, from 0 to 1."""

    @abstractmethod
    async def pick_table(self) -> tuple[Address, str] | None:
        """The node and the code of a table in play, for a fault."""

    @abstractmethod
    async def check_end(self) -> None:
        """The checks that follow the measured part."""

    @abstractmethod
    def _groups(self) -> list[list[Bot]]:
        """The bots that are playing, a table's worth at a time."""

    @abstractmethod
    async def _open_all(self) -> None: ...

    @abstractmethod
    async def _close_all(self) -> None: ...

    async def _ramp_up(self) -> None:
        await self._open_all()
        # A full collection over this many sockets would stall the bots and count as latency.
        gc.collect()
        if not self._plan.churn_s:
            gc.freeze()
        self._shared.pace.restart()

    async def _stop_changing(self) -> None:
        self._ending.set()
        if self._opening:
            await self._opening

    async def _each(self, work: Callable[[Any], Awaitable[object]], items: list[Any]) -> None:
        queue = iter(items)

        async def worker() -> None:
            for item in queue:
                await work(item)

        await asyncio.gather(*(worker() for _ in range(_AT_ONCE)))

    async def _patiently(self, work: Awaitable[object], what: str, s: float = PATIENCE_S) -> bool:
        try:
            async with asyncio.timeout(s):
                await work
        except HolecardError as error:
            self._shared.tally.failed(error)
        except TimeoutError:
            self._shared.tally.errors.add(f"{what} in time.")
            self._given_up = True
        else:
            return True
        return False

    def _own_fault(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        cause = context.get("exception")
        self._shared.tally.errors.add(f"The load test went wrong: {context['message']}: {cause!r}")


class TableFleet(Fleet):
    """Ordinary tables, which play for as long as the run lasts."""

    def __init__(self, plan: Plan, addresses: list[Address]) -> None:
        super().__init__(plan, addresses)
        self._tables: dict[int, BotTable] = {}
        self._churning: list[asyncio.Task[None]] = []
        self._crowd: Crowd | None = None

    async def progress(self) -> float:
        return (time.monotonic() - self._began_at) / self._plan.duration_s

    async def pick_table(self) -> tuple[Address, str] | None:
        tables = [(table.bots[0].session.address, table.code) for table in self._playing()]
        return random.choice(tables) if tables else None

    async def check_end(self) -> None:
        """After faults, every table must show that it can still finish a round."""
        if self._plan.faults:
            await self._stop_changing()
            await self._each(self._finish_round, self._playing())

    def _groups(self) -> list[list[Bot]]:
        return [table.bots for table in self._playing()]

    async def _close_all(self) -> None:
        await self._each(self._close, list(self._tables.values()))

    def _playing(self) -> list[BotTable]:
        return [table for table in self._tables.values() if table.playing and not table.closing]

    async def _open_all(self) -> None:
        places = list(range(self._plan.tables))
        await self._each(self._open_first, places)
        await self._each(self._start_first, places)
        if self._plan.crowd:
            self._crowd = Crowd(self._shared, lambda: [table.code for table in self._playing()])

    async def _open_first(self, place: int) -> None:
        if not (self._given_up or self._ending.is_set()) and await self._open(place):
            self._seated += 1

    async def _start_first(self, place: int) -> None:
        if not (self._given_up or self._ending.is_set()) and await self._start(place):
            self._started += 1
            self._shared.pace.restart(self._started / self._plan.tables)
            if self._plan.churn_s:
                self._churning.append(asyncio.create_task(self._churn(place, self._plan.churn_s)))

    async def _open(self, place: int) -> bool:
        table = self._tables[place] = BotTable(self._shared, place)
        if await self._patiently(table.open(), "A table did not open"):
            return True
        await self._close(self._tables.pop(place))
        self._given_up = True
        return False

    async def _start(self, place: int) -> bool:
        return await self._patiently(self._tables[place].start(), "A table did not start to play")

    async def _churn(self, place: int, life_s: float) -> None:
        while True:
            try:
                await asyncio.wait_for(self._ending.wait(), life_s * random.uniform(0.5, 1.5))
            except TimeoutError:
                await self._close(self._tables.pop(place))
                if await self._open(place) and await self._start(place):
                    continue
            return

    async def _stop_changing(self) -> None:
        await super()._stop_changing()
        await asyncio.gather(*self._churning)
        if self._crowd:
            await self._crowd.stop(PATIENCE_S / 2)
        self._shared.pace.hold()

    async def _finish_round(self, table: BotTable) -> None:
        if not self._given_up:
            await self._patiently(
                table.finish_round(), "A table did not finish a round after the last fault"
            )

    async def _close(self, table: BotTable) -> None:
        # Once the server has failed to answer, thousands more tables will not wait for it.
        await self._patiently(
            table.close(), "A table did not close", 0.1 if self._given_up else PATIENCE_S / 2
        )
        await table.hang_up()
