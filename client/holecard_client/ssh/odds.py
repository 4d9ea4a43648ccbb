"""One worker at low priority answers every visitor's hints, judgments and edges."""

import asyncio
import functools
from typing import TypeVar

from holecard_client.coach.advisor import Advisor, NoAnswer, child_worker
from holecard_client.coach.questions import Question

_NICENESS = 10
_MOST_WAITING = 20  # questions of one visitor's
_T = TypeVar("_T")


def shared_advisor() -> Advisor:
    return Advisor(functools.partial(child_worker, niceness=_NICENESS))


class VisitorAdvisor(Advisor):
    """It passes on one question at a time, so visitors take turns however much one of them asks."""

    def __init__(self, shared: Advisor) -> None:
        super().__init__()
        self._shared = shared
        self._turn = asyncio.Lock()
        self._queued = 0

    async def _ask(self, question: Question, kind: type[_T]) -> _T:
        if self._queued >= _MOST_WAITING:
            raise NoAnswer("The calculator has too much to do.")
        self._queued += 1
        try:
            await self._turn.acquire()
        finally:
            self._queued -= 1
        # The worker answers even a question that is given up, so the turn lasts until it has.
        asking = asyncio.create_task(self._shared._ask(question, kind))
        asking.add_done_callback(lambda _: self._turn.release())
        return await asyncio.shield(asking)
