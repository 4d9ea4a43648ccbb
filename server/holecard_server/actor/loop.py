"""A saved actor: one task and one mailbox, sole owner of a state that outlasts a crash.

The loop takes every message that is waiting, plays them as one step, waits for that step to be
saved, and only then shows it. A kind of actor, such as a table, gives only the callbacks.
"""

import asyncio
import math
from abc import ABC, abstractmethod
from collections.abc import Awaitable
from typing import Any, ClassVar, Generic, TypeVar

from holecard_protocol.errors import Refusal
from holecard_server.actor.context import Context
from holecard_server.actor.crowds import write_to_all
from holecard_server.actor.mailbox import Mailbox
from holecard_server.actor.messages import Asking, Ended, Ref, Relisted, Stop, Tick
from holecard_server.actor.outbox import Outbox
from holecard_server.actor.result import Result
from holecard_server.net.connection import Sent
from holecard_server.storage.entry import AnyEntry
from holecard_server.storage.interface import SavedTable, Step
from holecard_server.storage.journal import Moved
from holecard_server.storage.stream import Stream
from holecard_server.telemetry.logs import log, log_fault

_FAULT = Refusal("server_fault", "The server failed to do that. Nothing has changed.")
_GONE = Refusal("not_now", "That has just ended, or moved.")

_R = TypeVar("_R", bound=Result)
_E = TypeVar("_E", bound=AnyEntry)


class SavedActor(ABC, Generic[_R, _E]):
    kind: ClassVar[str]
    """What the log calls it."""
    mark: ClassVar[bytes]
    """The first byte of its checkpoint: see `codec.ENTRIES`."""

    def __init__(self, saved: SavedTable, context: Context) -> None:
        """Raises `Unreadable`."""
        self.context = context
        self.journal = context.journal
        self.outbox = Outbox()
        self.stream = Stream(saved, context.journal)
        self.restore(saved)
        self.entry = self.describe()
        mailbox: Mailbox[Any] = Mailbox(context.limits.mailbox)
        self.ref = Ref(self.kind, saved.id, self.entry.listing.code, saved.epoch, mailbox)
        self._unsaved: list[Any] = []  # the messages of the step that is under way
        self._faulted = False  # since the last step that made progress
        self._timer: asyncio.TimerHandle | None = None
        self._timer_s = math.inf

    # The callbacks that every kind gives

    @abstractmethod
    def restore(self, saved: SavedTable) -> None:
        """Take up the state that the store holds. Raises `Unreadable`."""

    @abstractmethod
    def checkpoint(self) -> bytes:
        """The whole state, as `restore` reads it."""

    @abstractmethod
    def describe(self) -> _E:
        """The state in brief, for the lobby and the other nodes."""

    @abstractmethod
    def begin(self) -> _R:
        """A step begins. Returns its result, with nothing in it yet."""

    @abstractmethod
    def read(self, result: _R, message: Any) -> None:
        """Change the state, and note in `result` what to save and show. It must not wait."""

    @abstractmethod
    def recover(self, saved: SavedTable, *, again: bool) -> _R:
        """`read` has raised: go back to `saved`. If it has done so `again`, end."""

    @abstractmethod
    def has_ended(self) -> bool: ...

    @abstractmethod
    def wake_s(self) -> float:
        """When it next wants a `Tick`, on the journal's clock."""

    # The callbacks that a kind may leave out

    def prepare(self, messages: list[Any]) -> Awaitable[None] | None:
        """Before a step. This is the only place to ask the store for what the step will need."""
        return None

    def finish(self, result: _R) -> None:
        """After a step's last message, unless one has raised."""

    def add_to(self, step: Step, result: _R) -> None:
        """Add whatever must be saved in the same commit as the facts."""

    def shown(self, result: _R) -> None:
        """The step has been saved and shown."""

    async def wind_up(self) -> SavedTable | None:
        """It has ended. Returns its successor, if it has one."""
        return None

    async def give_up(self) -> bool:
        """Even recovery has failed. True if it has now ended, and False if it is still stored."""
        return False

    # The loop

    async def run(self) -> None:
        about: dict[str, Any] = {self.kind: self.ref.id}
        try:
            try:
                ended = await self._play()
            except Moved:
                raise
            except Exception as error:
                log_fault(f"{self.kind}_lost", error, **about)
                # If it is still stored, it starts afresh when its players come back.
                ended = Ended(self.ref, "closed" if await self.give_up() else "moved")
        except Moved:
            log.warning(f"{self.kind}_moved", **about)
            ended = Ended(self.ref, "moved")
        finally:
            if self._timer:
                self._timer.cancel()
        self.ref.mailbox.put_back(self._unsaved)  # the lobby sees that nobody is left waiting
        ended.stranded = self.outbox.everyone()
        self.context.lobby.post(ended)

    async def _play(self) -> Ended:
        mailbox = self.ref.mailbox
        available = self.journal.available
        while True:
            self._set_timer()
            await mailbox.wait()
            if not available.is_set():
                await available.wait()
            messages = self._unsaved = mailbox.take()
            if preparing := self.prepare(messages):
                await preparing
            result = self._step(messages)
            while True:
                await self.stream.save(self._to_save(result))
                self._unsaved = []
                crowd = self.outbox.publish()
                self._pass_on(result)
                if crowd:
                    await write_to_all(*crowd, self.context)
                if not result.fault:
                    break
                result = await self._recover(result.fault)  # which is saved and shown in turn
            if self.has_ended():
                return Ended(self.ref, "closed", successor=await self.wind_up())
            if result.stop:
                return Ended(self.ref, "stopped")

    def _step(self, messages: list[Any]) -> _R:
        result = self.begin()
        for count, message in enumerate(messages, 1):
            try:
                if type(message) is not Stop:
                    self.read(result, message)
                    continue
                result.stop = True
            except Exception as error:  # it costs this message alone
                result.fault = error
                if isinstance(message, Asking):
                    result.refuse(message, _FAULT)
            self.ref.mailbox.put_back(messages[count:])
            del messages[count:]
            break
        return result

    async def _recover(self, fault: Exception) -> _R:
        """Go back to what was saved, which is just what the players have seen."""
        about: dict[str, Any] = {self.kind: self.ref.id}
        log_fault(f"{self.kind}_fault", fault, **about)
        self.context.meters.faults[self.kind] += 1
        result = self.recover(await self.stream.load(), again=self._faulted)
        result.relisted = self._faulted = True
        return result

    def _to_save(self, result: _R) -> Step | None:
        last = checkpoint_due = False
        if not result.fault:  # after a fault, the state in memory cannot be trusted
            self.finish(result)
            if result.relisted:
                self.entry = self.describe()
            last = self.has_ended()
            checkpoint_due = not last and self.journal.now_s() >= self.stream.checkpoint_s
        if not (result.facts or result.must_save or last or checkpoint_due):
            return None
        step = self.stream.next_step(result.facts, self.checkpoint() if checkpoint_due else None)
        step.last = last
        if result.relisted:
            step.entry = self.entry
        self.add_to(step, result)
        return step

    def _pass_on(self, result: _R) -> None:
        context = self.context
        # The lobby hears first, so that a client's next request finds it up to date.
        if result.relisted:
            context.lobby.post(Relisted(self.entry))
        for message in result.for_lobby:
            context.lobby.post(message)
        for code, message in result.for_actors:
            if not context.post(code, message) and isinstance(message, Sent):
                message.connection.refuse(_GONE, message.request_id)
        for refusal in result.refusals:
            context.meters.refused(refusal)
        if result.progressed:
            self._faulted = False
        self.shown(result)
        for connection in result.answered:
            connection.answered()

    def _set_timer(self) -> None:
        """Most steps only push deadlines later, and those leave the timer alone."""
        wake_s = self.wake_s()
        if wake_s < self._timer_s or self.stream.checkpoint_s < self._timer_s:
            due_s = min(wake_s, self.stream.checkpoint_s)
            if self._timer:
                self._timer.cancel()
            wait_s = max(due_s - self.journal.now_s(), 0.001)
            self._timer = asyncio.get_running_loop().call_later(wait_s, self._tick)
            self._timer_s = due_s

    def _tick(self) -> None:
        self._timer = None
        self._timer_s = math.inf
        self.ref.mailbox.post(Tick())
