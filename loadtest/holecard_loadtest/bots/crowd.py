"""`--crowd`: what a real server has beside its players. These use the library, as consoles do."""

import asyncio
import contextlib
import math
import random
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from holecard_client import Client, Disconnected, HolecardError, Refused, TableSettings
from holecard_loadtest.bots.shared import Shared

_T = TypeVar("_T")
_TABLES_PER_BROWSER = 5
_TABLES_PER_SPECTATOR = 10
_TABLES_PER_VISITOR = 20
_PAUSE_S = 2.0  # between one person's requests, on average
_SEARCHES = ("load", "test 7", "vegas", "no such table")
_TABLE_GONE = ("no_such_table", "table_closing", "not_at_table", "no_such_shoe")


def crowd_size(tables: int) -> int:
    shares = _TABLES_PER_BROWSER, _TABLES_PER_SPECTATOR, _TABLES_PER_VISITOR
    return sum(math.ceil(tables / share) for share in shares)


class Crowd:
    def __init__(self, shared: Shared, codes: Callable[[], list[str]]) -> None:
        """`codes` gives the tables in play."""
        self._shared = shared
        self._codes = codes
        self._ending = asyncio.Event()
        self._people = [
            asyncio.create_task(self._come_and_go(habit))
            for habit, share in (
                (self._browse, _TABLES_PER_BROWSER),
                (self._watch, _TABLES_PER_SPECTATOR),
                (self._visit, _TABLES_PER_VISITOR),
            )
            for _ in range(math.ceil(shared.plan.tables / share))
        ]

    async def stop(self, patience_s: float) -> None:
        """Each finishes what they are doing, so that no visitor's table is left open."""
        self._ending.set()
        _, stuck = await asyncio.wait(self._people, timeout=patience_s)
        for person in stuck:
            self._shared.tally.errors.add("One of the crowd got no answer in time.")
            person.cancel()

    async def _come_and_go(self, habit: Callable[[Client], Awaitable[None]]) -> None:
        plan = self._shared.plan
        while await self._pause(random.random() / 2):
            address = random.choice(self._shared.addresses)
            client = Client(
                address, password=plan.password, ca=plan.ca, fingerprint=plan.fingerprint
            )
            try:
                await self._timed("hello", client.connect())
                await habit(client)
            except HolecardError as error:
                if not self._is_expected(error):
                    self._shared.tally.failed(error)
            finally:
                await client.close()

    async def _browse(self, client: Client) -> None:
        """A console that is left open in the lobby."""
        while True:
            total = (await self._timed("list", client.tables())).total
            if not await self._pause():
                return
            if random.random() < 0.5:
                await self._timed("search", client.tables(random.choice(_SEARCHES)))
            else:
                await self._timed("list", client.tables(offset=random.randint(0, total)))
            if not await self._pause():
                return

    async def _watch(self, client: Client) -> None:
        """A spectator, who chats and then moves on to another table."""
        while codes := self._codes():
            view = await self._timed("join", client.join(random.choice(codes), watch=True))
            await self._timed("list_standings", client.standings())
            if view.shoe.number > 1:
                await self._timed("fetch_shoe", client.fetch_shoe(view.id, view.shoe.number - 1))
            for _ in range(3):
                await self._timed("say", client.say("Good luck, all."))
                if not await self._pause():
                    return
            await self._timed("leave", client.leave())

    async def _visit(self, client: Client) -> None:
        """Someone who opens a table of their own, soon closes it, and goes."""
        await self._timed("create", client.create(TableSettings(name="Visit", listed=False)))
        await self._pause()
        await self._timed("close_table", client.close_table())

    async def _timed(self, kind: str, request: Awaitable[_T]) -> _T:
        sent_at = time.monotonic()
        answer = await request
        self._shared.tally.requests_s[kind].append(time.monotonic() - sent_at)
        return answer

    async def _pause(self, share: float = 1) -> bool:
        """False once the run is ending."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._ending.wait(), share * _PAUSE_S * random.uniform(0.5, 1.5))
        return not self._ending.is_set()

    def _is_expected(self, error: HolecardError) -> bool:
        plan = self._shared.plan
        code = error.code if isinstance(error, Refused) else None
        if code in _TABLE_GONE:
            return bool(plan.churn_s or plan.stops_servers)
        return plan.stops_servers and (isinstance(error, Disconnected) or code == "unavailable")
