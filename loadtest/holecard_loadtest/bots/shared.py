"""What all the tables of one process share."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any

from holecard_common.address import Address
from holecard_loadtest.bots.pace import Metronome, Pace, Thinking
from holecard_loadtest.plan import Plan
from holecard_loadtest.results.tally import Tally


class Shared:
    def __init__(self, plan: Plan, addresses: list[Address]) -> None:
        self.plan = plan
        self.addresses = addresses
        self.pace: Pace = Metronome(plan.rate) if plan.rate else Thinking(plan.think_s)
        self.tally = Tally()
        self.away: set[object] = set()  # the bots that have lost their links
        self.last_return_at = 0.0
        self.revivals_at: list[float] = []  # when a table that had lost every bot got one back
        self.played: set[int] = set()  # the places at which a round has finished
        self._tasks: set[asyncio.Task[None]] = set()

    def launch(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def count(self, action: str, due: float, sent_at: float) -> None:
        now = time.monotonic()
        tally = self.tally
        tally.latencies_s.append(now - due)
        tally.moves[action] += 1
        if self.plan.crowd:
            tally.requests_s["bet" if action == "bet" else "move"].append(now - due)
        if now - sent_at > tally.slowest_answer_s:
            tally.slowest_answer_s = now - sent_at
