"""The one way in which a console asks for a hint, a judgment or an edge."""

import asyncio
import contextlib
import os
import sys
from collections import deque
from collections.abc import AsyncIterator, Callable
from subprocess import DEVNULL, PIPE
from typing import TypeVar

import msgspec

from holecard_client.coach.decisions import Decision, Edge, Hint, Judgment, Seen
from holecard_client.coach.plan import Plan
from holecard_client.coach.questions import BestRamp, GiveHint, Judge, Question, ShareOfEdge
from holecard_protocol.rules import Rules

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
OpenWorker = Callable[[], contextlib.AbstractAsyncContextManager[Streams]]
"""Gives streams whose other end is `worker.serve`."""

MOST_WAITING = 10_000
_T = TypeVar("_T")


class NoAnswer(Exception):
    """The calculator refused the question, or could not be reached. The text says which."""


@contextlib.asynccontextmanager
async def child_worker(niceness: int = 0) -> AsyncIterator[Streams]:
    """A worker of our own. It ends when its input does, so a killed console leaves none behind."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "holecard_client.coach.worker"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # idle threads spin as numpy loads
        # Ctrl-C is for the console, which still has questions to ask. But on Linux, niceness
        # counts only within a session.
        start_new_session=not niceness,
    )
    assert child.stdin and child.stdout
    try:
        if niceness and sys.platform != "win32":
            ours = os.getpriority(os.PRIO_PROCESS, 0)
            os.setpriority(os.PRIO_PROCESS, child.pid, ours + niceness)
        yield child.stdout, child.stdin
    finally:
        child.stdin.close()
        with contextlib.suppress(ProcessLookupError):
            child.kill()
        await child.wait()


class Advisor:
    """The worker is opened at the first question, and again if it dies. Consoles may share one.

    Every question raises `NoAnswer` if it gets none.
    """

    def __init__(self, open_worker: OpenWorker = child_worker) -> None:
        self._open_worker = open_worker
        self._task: asyncio.Task[None] | None = None
        self._writer: asyncio.StreamWriter | None = None
        self._waiting: deque[tuple[bytes, asyncio.Future[bytes]]] = deque()  # in the order asked

    async def judge(self, decision: Decision, played: str, *, explain: bool) -> Judgment:
        """The price of a move, and with `explain` the reason if it was a mistake."""
        return await self.ask(Judge(decision, played, explain), Judgment)

    async def hint(self, decision: Decision) -> Hint:
        """The best move, and why."""
        return await self.ask(GiveHint(decision), Hint)

    async def edge(self, rules: Rules, seen: Seen = ()) -> Edge:
        """The house edge. It is asked for in ten parts, so that a hint can get in between."""
        shares = [await self.ask(ShareOfEdge(rules, seen, up), Edge) for up in range(1, 11)]
        return Edge(sum(share.percent for share in shares), shares[0].estimate)

    async def ramp(self, rules: Rules, plan: Plan, spread: str) -> str:
        """The best ramp for a spread. It takes a few seconds."""
        return (await self.ask(BestRamp(rules, plan, spread), list[str]))[0]

    async def close(self) -> None:
        """Let the worker go."""
        if task := self._task:
            task.cancel()
            await asyncio.wait([task])

    async def ask(self, question: Question, kind: type[_T]) -> _T:
        if len(self._waiting) >= MOST_WAITING:
            raise NoAnswer("The calculator has too much to do.")
        line = msgspec.json.encode(question) + b"\n"
        answered: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._waiting.append((line, answered))
        if self._writer:
            self._writer.write(line)
        elif not self._task:
            self._task = asyncio.create_task(self._listen())
            self._task.add_done_callback(self._give_up)
        answer = msgspec.json.decode(await answered or b'"The calculator has stopped."')
        if isinstance(answer, str):
            raise NoAnswer(answer)
        return msgspec.convert(answer, kind)

    async def _listen(self) -> None:
        with contextlib.suppress(OSError):
            async with self._open_worker() as (reader, writer):
                self._writer = writer
                writer.write(b"".join(line for line, _ in self._waiting))
                while (answer := await reader.readline()).endswith(b"\n"):
                    self._answer_first(answer)

    def _give_up(self, _: object) -> None:
        self._task = None
        self._writer = None
        while self._waiting:
            self._answer_first(b"")

    def _answer_first(self, answer: bytes) -> None:
        _, answered = self._waiting.popleft()
        if not answered.cancelled():
            answered.set_result(answer)
