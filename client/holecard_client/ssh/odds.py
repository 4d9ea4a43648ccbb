"""One worker at low priority answers every visitor's hints, judgments and edges."""

import asyncio
import contextlib
import functools
from collections import deque
from typing import TypeVar

from holecard_client.coach.advisor import Advisor, NoAnswer, child_worker
from holecard_client.coach.questions import GiveHint, Question

_NICENESS = 10
_MOST_WAITING = 20  # questions of one visitor's
_T = TypeVar("_T")
_Line = dict[bytes, deque[asyncio.Future[None]]]  # by address, in the order of their turns


class Calculator:
    """The worker is asked one question at a time, and addresses take turns.

    Hints go first. But once an address has had a hint, its next waits for one question of another
    kind, so that hints cannot keep everything else out.
    """

    def __init__(self, worker: Advisor | None = None) -> None:
        self.worker = worker or Advisor(functools.partial(child_worker, niceness=_NICENESS))
        self._hints: _Line = {}
        self._others: _Line = {}
        self._had_a_hint: set[bytes] = set()
        self._is_busy = False

    async def ask(self, origin: bytes, question: Question, kind: type[_T]) -> _T:
        line = self._hints if isinstance(question, GiveHint) else self._others
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        line.setdefault(origin, deque()).append(turn)
        if not self._is_busy:
            self._next()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # its turn had just come
                self._next()
            elif turn in line.get(origin, ()):
                _leave(line, origin, turn)
            raise
        # The worker answers even a question that is given up, so the turn lasts until it has.
        asking = asyncio.create_task(self.worker.ask(question, kind))
        asking.add_done_callback(self._next)
        return await asyncio.shield(asking)

    def _next(self, _: object = None) -> None:
        self._is_busy = False
        if not self._others:
            self._had_a_hint.clear()
        while not self._is_busy and (self._hints or self._others):
            line = self._hints
            origin = next((each for each in line if each not in self._had_a_hint), None)
            if origin is None:
                self._had_a_hint.clear()
                line = self._others or self._hints
                origin = next(iter(line))
            if line is self._hints:
                self._had_a_hint.add(origin)
            turn = line[origin][0]
            line[origin] = line.pop(origin)  # to the back
            _leave(line, origin, turn)
            with contextlib.suppress(asyncio.InvalidStateError):  # it was given up
                turn.set_result(None)
                self._is_busy = True


def _leave(line: _Line, origin: bytes, turn: asyncio.Future[None]) -> None:
    line[origin].remove(turn)
    if not line[origin]:
        del line[origin]


class VisitorAdvisor(Advisor):
    def __init__(self, calculator: Calculator, origin: bytes) -> None:
        super().__init__()
        self._calculator = calculator
        self._origin = origin
        self._asked = 0

    async def ask(self, question: Question, kind: type[_T]) -> _T:
        if self._asked >= _MOST_WAITING:
            raise NoAnswer("The calculator has too much to do.")
        self._asked += 1
        try:
            return await self._calculator.ask(self._origin, question, kind)
        finally:
            self._asked -= 1
