"""A table as an actor: one task and one mailbox, sole owner of its state. Start reading here.

Its loop takes every message that is waiting, plays them as one step, waits for that step to be
saved, and only then shows it.
"""

import asyncio
import math
from time import perf_counter

from holecard_protocol import requests as r
from holecard_server.actor.context import Context
from holecard_server.actor.mailbox import Mailbox, Recipient
from holecard_server.actor.outbox import People
from holecard_server.engine import flow
from holecard_server.engine.table import Table
from holecard_server.net.connection import Connection, Sent, not_at_table
from holecard_server.storage import codec
from holecard_server.storage.entry import Entry, entry_for
from holecard_server.storage.interface import KeptShoe, NewTable, SavedTable, Step
from holecard_server.storage.stream import Moved, Stream
from holecard_server.table import house_tables, step
from holecard_server.table.messages import (
    Arrived,
    Ended,
    FromTable,
    Relisted,
    TableRef,
    Tick,
    ToTable,
)
from holecard_server.table.step import Result
from holecard_server.telemetry.logs import log, log_fault


def start_table(
    saved: SavedTable, context: Context, lobby: Recipient[FromTable]
) -> tuple[TableRef, Entry]:
    """Raises `Unreadable`."""
    actor = TableActor(saved, context, lobby)
    context.supervisor.start(actor.run())
    return actor.ref, actor.entry


class TableActor:
    def __init__(self, saved: SavedTable, context: Context, lobby: Recipient[FromTable]) -> None:
        self._context = context
        self._journal = context.journal
        self._lobby = lobby
        self._table = self._restore(saved)
        self._people: People = {}
        mailbox: Mailbox[ToTable] = Mailbox(context.limits.mailbox)
        self.ref = TableRef(saved.id, self._table.view.code, saved.epoch, mailbox)
        self.entry = entry_for(self._table.state)
        self._stream = Stream(saved, context.journal)
        self._unsaved: Result | None = None  # the step that is on its way to the store
        self._successor_id = ""
        self._faulted = False  # since the last round was settled
        self._timer: asyncio.TimerHandle | None = None
        self._timer_s = math.inf

    async def run(self) -> None:
        try:
            ended = await self._play()
        except Moved:
            log.warning("table_moved", table=self.ref.id)
            ended = self._moved()
        except Exception as error:
            log_fault("table_lost", error, table=self.ref.id)
            ended = await self._give_up()
        finally:
            if self._timer:
                self._timer.cancel()
        self._lobby.post(ended)

    async def _play(self) -> Ended:
        mailbox = self.ref.mailbox
        journal = self._journal
        while True:
            self._set_timer()
            await mailbox.wait()
            if not journal.available.is_set():
                await journal.available.wait()
            self._table.clocks.now_s = journal.now_s()
            stop = await self._carry_out(step.play(self._table, self._people, mailbox.take()))
            if self._table.view.phase == "closed":
                return Ended(self.ref, "closed", successor=await self._load_successor())
            if stop:
                return Ended(self.ref, "stopped")

    # Save, then show

    async def _carry_out(self, result: Result) -> bool:
        """True if the table was told to stop."""
        if result.unread:
            self.ref.mailbox.put_back(list(result.unread))
        self._unsaved = result
        await self._stream.save(self._to_save(result))
        self._unsaved = None
        self._publish(result)
        if result.fault:
            await self._recover(result.fault)
        return result.stop

    def _to_save(self, result: Result) -> Step | None:
        table = self._table
        sound = result.fault is None  # else only the facts can be trusted
        was_stalled = self.entry.stalled
        result.relisted |= was_stalled
        entry = None
        if sound and result.relisted:
            watching = step.watching(table, self._people)
            entry = self.entry = entry_for(table.state, watching, stalled=table.is_stalled())
        checkpoint_due = sound and table.clocks.now_s >= self._stream.checkpoint_s
        # Other nodes learn of a stall only from the store.
        if not result.facts and not checkpoint_due and self.entry.stalled == was_stalled:
            return None
        last = sound and table.view.phase == "closed"
        checkpoint = codec.save(table.state) if checkpoint_due and not last else None
        to_save = self._stream.next_step(result.facts, checkpoint)
        to_save.entry = entry
        if result.shoes:
            now = self._context.wall_clock()
            to_save.shoes = [KeptShoe(shoe.number, now, codec.save(shoe)) for shoe in result.shoes]
        if last:
            to_save.last = True
            if table.view.closing == house_tables.CHANGED:
                state = house_tables.successor(table)
                to_save.successor = NewTable(entry_for(state), codec.save(state))
                self._successor_id = state.view.id
        return to_save

    def _publish(self, result: Result) -> None:
        result.outbox.publish()
        meters = self._context.meters
        for sent_at in result.moves_sent_at:
            meters.move_s.observe(perf_counter() - sent_at)
        for refusal in result.refusals:
            meters.refused(refusal)
        if result.rounds:
            meters.rounds += result.rounds
            self._faulted = False
        # The lobby hears first, so a client's next request finds it up to date.
        if result.relisted:
            self._lobby.post(Relisted(self.entry))
        for message in result.for_lobby:
            self._lobby.post(message)
        for connection in result.came_or_went:
            if connection in self._people:
                connection.entered(self.ref)
            elif connection.table is self.ref:
                connection.left()
        for connection in result.answered:
            connection.answered()

    # Clocks

    def _set_timer(self) -> None:
        """Most steps only push deadlines later, and those leave the timer alone."""
        due_s = min(self._table.clocks.wake_s, self._stream.checkpoint_s)
        if due_s < self._timer_s:
            if self._timer:
                self._timer.cancel()
            wait_s = max(due_s - self._journal.now_s(), 0.001)
            self._timer = asyncio.get_running_loop().call_later(wait_s, self._tick)
            self._timer_s = due_s

    def _tick(self) -> None:
        self._timer = None
        self._timer_s = math.inf
        self.ref.mailbox.post(Tick())

    # Faults and endings

    async def _load_successor(self) -> SavedTable | None:
        if not self._successor_id:
            return None
        return await self._journal.until_done(lambda: self._journal.store.load(self._successor_id))

    def _restore(self, saved: SavedTable) -> Table:
        context = self._context
        table = Table(codec.restore(saved), context.limits, context.random, self._journal.now_s())
        flow.restart_clocks(table)
        return table

    async def _recover(self, fault: Exception) -> None:
        """Go back to what was saved, which is just what the players have seen."""
        log_fault("table_fault", fault, table=self.ref.id)
        self._context.meters.table_faults += 1
        broken = self._table
        self._table = self._restore(await self._stream.load())
        result = step.recover(self._table, self._people, broken, again=self._faulted)
        self._faulted = True
        await self._carry_out(result)

    async def _give_up(self) -> Ended:
        last = self._stream.next_step(b"")
        last.last = True
        try:
            await self._stream.save(last)
        except Moved:
            return self._moved()
        self._publish(step.give_up(self._people, self._unsaved))
        return Ended(self.ref, "closed")

    def _moved(self) -> Ended:
        stranded = list(self._people)
        if unsaved := self._unsaved:
            stranded += unsaved.came_or_went + unsaved.answered
            stranded += [m.connection for m in unsaved.for_lobby if isinstance(m, Arrived)]
        return Ended(self.ref, "moved", stranded)


def return_unread(ended: Ended, lobby: Recipient[FromTable]) -> list[Connection]:
    """Leave nobody waiting on the mailbox of a table that has ended.

    The lobby calls this once it has stopped posting there. Returns who must follow a moved table.
    """
    unread = [m for m in ended.table.mailbox.take() if isinstance(m, Sent | Arrived)]
    if ended.how == "moved":
        return list(dict.fromkeys(ended.stranded + [message.connection for message in unread]))
    for message in unread:
        if isinstance(message, Arrived):
            lobby.post(message)
        else:
            message.connection.refuse(not_at_table(), message.request.id)
            if isinstance(message.request, r.Leave):
                message.connection.answered()
    return []
