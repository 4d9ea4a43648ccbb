"""`--tournament`: a fleet that enters one tournament, and plays it to the end."""

import asyncio
import contextlib
import math
import os
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from holecard_client import HolecardError, ProtocolError, Refused
from holecard_common.address import Address
from holecard_loadtest.bots.bot import Bot
from holecard_loadtest.bots.entrant import Entrant
from holecard_loadtest.bots.fleet import PATIENCE_S, Fleet
from holecard_loadtest.bots.shared import Shared
from holecard_loadtest.bots.state import TableState
from holecard_loadtest.checks import Violation, require
from holecard_loadtest.checks.tournament import Bracket
from holecard_loadtest.plan import Plan
from holecard_loadtest.results.tally import Outcome, Stage, Tally
from holecard_protocol import events as e
from holecard_protocol import replies, requests
from holecard_protocol.rules import changes
from holecard_protocol.table import MAX_SEATS
from holecard_protocol.text import clean
from holecard_protocol.tournament import TournamentSettings
from holecard_protocol.view import TableView

_SETTINGS = TournamentSettings(name="Load test", listed=False, decision_s=120, break_s=0)
_ASK_EVERY_S = 0.5
_STALL_S = 200.0  # with no hand settled. It is longer than a fault may take


class _Table(TableState):
    def __init__(self, shared: Shared) -> None:
        super().__init__(shared, 0)
        self.playing = self.started = True
        self.lane.free_moves = 0
        self.finished_at = 0.0

    def share_played(self) -> float:
        table = self.view.tournament if self.view else None
        return 0 if not table else 1 if table.finished else (table.hand - 1) / table.hands

    def _follow(self, event: e.Event) -> None:
        super()._follow(event)
        if type(event) is e.Ranked and event.tournament.finished:
            self.finished_at = time.monotonic()


@dataclass
class _Stage:
    count: int  # of its tables
    tables: dict[str, _Table] = field(default_factory=dict)  # by id
    seated_at: dict[Bot, float] = field(default_factory=dict)


class TournamentFleet(Fleet):
    def __init__(self, plan: Plan, addresses: list[Address]) -> None:
        super().__init__(plan, addresses)
        self._entrants = [
            Entrant(self._shared, random.choice(addresses), self._table_for, self._told)
            for _ in range(plan.tournament or 0)
        ]
        self._host = self._entrants[0].session
        self._bracket = Bracket({entrant.name for entrant in self._entrants})
        self._code = ""
        self._entered = 0
        self._stages: dict[int, _Stage] = {}
        self._started_at = 0.0
        self._ended = False
        self._playing: asyncio.Task[None] | None = None

    async def begin(self) -> Tally:
        self._playing = asyncio.create_task(self._play())
        return await super().begin()

    async def progress(self) -> float:
        if not self._playing or self._playing.done():
            return float(bool(self._playing))
        played = sum(
            table.share_played() / stage.count
            for stage in self._stages.values()
            for table in stage.tables.values()
        )
        return min(played / _stages_for(len(self._entrants)), 0.999)

    async def pick_table(self) -> tuple[Address, str]:
        """The tournament's node. No table is named, since any of them may close at any moment."""
        seated = [bot for bots in self._groups() for bot in bots if bot.is_seated]
        return random.choice(seated or self._entrants).session.address, ""

    async def check_end(self) -> None:
        if self._ended:
            await self._patiently(self._read_results(), "The results did not come")

    # What every fleet does

    def _groups(self) -> list[list[Bot]]:
        return [list(self._entrants[n : n + MAX_SEATS]) for n in range(0, self._entered, MAX_SEATS)]

    async def _open_all(self) -> None:
        if await self._patiently(self._create(), "The tournament did not open"):
            await self._each(self._enter, self._entrants[1:])
        if not self._given_up and self._entered == len(self._entrants):
            self._started = self._plan.tables

    async def _close_all(self) -> None:
        if self._playing:
            self._playing.cancel()
        if self._code and not self._ended:
            await self._patiently(self._give_up(), "The bots could not withdraw", PATIENCE_S / 2)
        for entrant in self._entrants:
            await entrant.session.close()

    # The host's part

    async def _create(self) -> None:
        await self._host.open()
        create = requests.CreateTournament(
            os.urandom(16).hex(), _SETTINGS, changes(self._plan.rules)
        )
        self._code = (await self._ask(create)).code
        self._entered = 1

    async def _enter(self, entrant: Entrant) -> None:
        async def enter() -> None:
            await entrant.session.open()
            await entrant.session.request(requests.Enter(self._code))

        if self._given_up or self._ending.is_set():
            return
        if await self._patiently(enter(), "A bot did not enter"):
            self._entered += 1
            self._seated = math.ceil(self._entered / MAX_SEATS)
        else:
            self._given_up = True

    async def _play(self) -> None:
        self._started_at = time.monotonic()
        try:
            async with asyncio.timeout(_STALL_S) as stall:
                await self._host.request(requests.StartTournament())
                played = 0
                # It asks, since a bot that is away at the end is not told.
                while (await self._ask(requests.FetchTournament(self._code))).phase == "playing":
                    await asyncio.sleep(_ASK_EVERY_S)
                    if played < (played := sum(table.rounds for table in self._tables())):
                        stall.reschedule(asyncio.get_running_loop().time() + _STALL_S)
            self._ended = True
        except HolecardError as error:
            self._shared.tally.failed(error)
        except TimeoutError:
            self._shared.tally.errors.add(f"The tournament stood still for {_STALL_S:.0f} s.")

    async def _read_results(self) -> None:
        page = await self._ask(requests.FetchTournament(self._code))
        entrants = list(page.entrants)
        while page.entrants and len(entrants) < page.total:
            page = await self._ask(requests.FetchTournament(self._code, len(entrants)))
            entrants += page.entrants
        winner = None
        with self._checking():
            require(page.phase == "finished", f"it is {page.phase}, and not finished")
            for table in self._tables():
                assert table.view
                self._bracket.see_table(table.view)
            winner = self._bracket.check_results(entrants)
        self._shared.tally.outcome = Outcome(winner, list(self._time_stages()))

    async def _give_up(self) -> None:
        """Only the operator can cancel a tournament that has started, so everyone withdraws."""
        for table in self._tables():
            table.closing = True

        async def withdraw(entrant: Entrant) -> None:
            with contextlib.suppress(HolecardError):  # it never entered, or is already out
                await entrant.session.request(requests.Withdraw())

        if self._playing:
            await self._each(withdraw, self._entrants)
        else:
            await self._host.request(requests.CancelTournament())

    async def _ask(self, request: requests.Request) -> replies.Tournament:
        while True:
            try:
                reply = await self._host.request(request)
                break
            except Refused as refused:
                if refused.code != "unavailable" or not self._plan.stops_servers:
                    raise
            await asyncio.sleep(_ASK_EVERY_S)  # a node that was frozen has lost its lease
        if not isinstance(reply, replies.Tournament):
            raise ProtocolError("The server answered a question that was not asked.")
        return reply

    def _time_stages(self) -> Iterator[Stage]:
        due = self._started_at
        for _, stage in sorted(self._stages.items()):
            seating_s = max(stage.seated_at.values()) - due
            yield Stage(stage.count, len(stage.seated_at), round(seating_s, 2))
            due = max(table.finished_at for table in stage.tables.values()) or due

    def _tables(self) -> list[_Table]:
        return [table for stage in self._stages.values() for table in stage.tables.values()]

    # What the entrants report

    def _table_for(self, entrant: Entrant, view: TableView) -> TableState:
        with self._checking():
            self._bracket.see_table(view)
        at = view.tournament
        stage = self._stages.setdefault(at.stage if at else 0, _Stage(at.tables if at else 1))
        stage.seated_at.setdefault(entrant, time.monotonic())
        if view.id not in stage.tables:
            stage.tables[view.id] = _Table(self._shared)
        table = stage.tables[view.id]
        table.closing = self._ending.is_set()
        return table

    def _told(self, entrant: Entrant, news: replies.Tournament) -> None:
        with self._checking():
            self._bracket.see_news(entrant.name, news)

    @contextlib.contextmanager
    def _checking(self) -> Iterator[None]:
        try:
            yield
        except Violation as violation:
            self._shared.tally.violations.add(clean(f"Tournament {self._code}: {violation}"))


def _stages_for(entrants: int) -> int:
    """From two or three tables the top two go on, and from more only the winners."""
    tables = math.ceil(entrants / MAX_SEATS)
    return 1 if tables == 1 else 1 + _stages_for(tables * (2 if tables <= 3 else 1))
