"""A table as an actor: one task and one mailbox, sole owner of its state. Start reading here."""

import asyncio
import math
from time import perf_counter

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Notice
from holecard_protocol.wire import encode
from holecard_server.context import House
from holecard_server.engine import flow, hosting, seating
from holecard_server.engine.table import Table
from holecard_server.lobby.directory import Entry, entry_for
from holecard_server.mailbox import Mailbox
from holecard_server.net.connection import Connection, not_at_table
from holecard_server.storage import codec
from holecard_server.storage.interface import KeptShoe, SavedTable, Step
from holecard_server.table.messages import (
    Arrived,
    Dropped,
    LobbyLetter,
    Relisted,
    Sent,
    Stop,
    TableLetter,
    Tick,
)
from holecard_server.table.step import Croupier
from holecard_server.telemetry.logs import log, log_fault

CHECKPOINT_S = 90.0  # sooner costs CPU at slow tables; later, disk and the time to recover

_FAULT = Refusal("server_fault", "The server failed to do that. Nothing has changed.")
_RESTORED = Notice("fault", "The table hit a fault, and has gone back to its last saved state.")
_ABANDONED = Notice("fault", "The table hit a fault again, and must close. Open bets go back.")


class _Moved(Exception):
    """The table is another node's now."""


class TableActor:
    def __init__(self, saved: SavedTable, house: House, lobby: Mailbox[LobbyLetter]) -> None:
        self._house, self._journal, self._lobby = house, house.journal, lobby
        self._store = house.journal.store
        self.mailbox: Mailbox[TableLetter] = Mailbox(house.limits.mailbox)
        self._croupier = Croupier(self._restore(saved), house.meters)
        self.entry = entry_for(self._croupier.table.state)
        self._step, self.epoch = saved.number, saved.epoch
        # At once after a recovery, or a server that keeps crashing would never trim its journal.
        self._checkpoint_s = self._journal.now_s() if saved.steps else math.inf
        self._timer: asyncio.TimerHandle | None = None
        self._timer_s = math.inf
        self._held: list[Connection] = []  # until their arrival or leaving is published
        self._faulted = False  # since the last round was settled
        self._stopping = self.closed = False

    async def run(self) -> None:
        """Returns when the table has closed, was told to stop, or has moved to another node."""
        try:
            self._set_timer()
            while not self._stopping and not self.closed:
                letters = await self.mailbox.drain()
                if not self._journal.available.is_set():
                    await self._journal.available.wait()
                sound = self._play(letters)
                if step := self._make_step(sound):
                    await self._save(step)
                if not (self._store.surely_holds(self.entry.id, self.epoch) or self.closed):
                    await self._load()  # or a node that has slept would show a stale table
                self._publish()
                if not sound:
                    await self._recover()
                self._set_timer()
        except _Moved:
            log.warning("table_moved", table=self.entry.id)
        except Exception as error:
            await self._give_up(error)
        finally:
            if self._timer:
                self._timer.cancel()

    def stranded(self) -> list[Connection]:
        """After `run`, if the table lives on elsewhere: everyone who must be sent there."""
        senders = [x.connection for x in self.mailbox.take() if isinstance(x, Sent | Arrived)]
        return list(dict.fromkeys(self._croupier.audience.retract() + self._held + senders))

    def return_mail(self) -> None:
        """After the table has closed: leave nobody waiting on a mailbox that is not read."""
        for letter in self.mailbox.take():
            if isinstance(letter, Arrived):
                letter.connection.table = None
                self._lobby.post(letter)
            elif isinstance(letter, Sent):
                letter.connection.refuse(not_at_table(), letter.request.id)
                if isinstance(letter.request, r.Leave):
                    letter.connection.release()

    def _play(self, letters: list[TableLetter]) -> bool:
        """False if a letter raised, and the state in memory can no longer be trusted."""
        croupier = self._croupier
        croupier.table.clocks.now_s = self._journal.now_s()
        for index, letter in enumerate(letters):
            if type(letter) is Stop:
                self._stopping = True
                self.mailbox.put_back(letters[index + 1 :])
                break
            if type(letter) is Arrived or (
                type(letter) is Sent and type(letter.request) is r.Leave
            ):
                self._held.append(letter.connection)
            shoes = len(croupier.table.retired)
            try:
                croupier.read(letter)
            except Exception as error:
                log_fault("table_fault", error, table=self.entry.id)
                self._house.meters.table_faults += 1
                del croupier.table.retired[shoes:]  # that shoe is still in play: keep its seed
                if isinstance(letter, Sent | Arrived):
                    croupier.audience.tell(letter.connection, _FAULT.reply(letter.request_id))
                self.mailbox.put_back(letters[index + 1 :])
                return False
        return True

    def _make_step(self, sound: bool) -> Step | None:
        croupier, table = self._croupier, self._croupier.table
        checkpoint_due = sound and table.clocks.now_s >= self._checkpoint_s
        relisted = self._relist() if sound and croupier.relisted else None
        if not croupier.facts and not checkpoint_due:
            return None
        self._step += 1
        step = Step(self.entry.id, self._step, codec.seal(croupier.facts))
        step.entry, step.epoch, croupier.facts = relisted, self.epoch, b""
        if table.retired:
            now = self._house.wall_clock()
            step.shoes = [KeptShoe(shoe.number, now, codec.save(shoe)) for shoe in table.retired]
            table.retired.clear()
        if sound and table.view.phase == "closed":
            step.last = True
        elif checkpoint_due:
            step.checkpoint, self._checkpoint_s = codec.save(table.state), math.inf
        elif self._checkpoint_s == math.inf:
            self._checkpoint_s = self._next_checkpoint_s()
        return step

    def _relist(self) -> Entry:
        self.entry = entry_for(self._croupier.table.state, self._croupier.watching())
        return self.entry

    async def _save(self, step: Step) -> None:
        if not await self._journal.save(step):
            raise _Moved
        self.closed = step.last

    async def _load(self) -> SavedTable:
        saved = await self._journal.patiently(lambda: self._store.load(self.entry.id))
        if saved is None or saved.epoch != self.epoch:
            raise _Moved
        return saved

    def _publish(self) -> None:
        croupier, meters = self._croupier, self._house.meters
        croupier.audience.publish()
        while croupier.moves_sent_at:
            meters.move_s.observe(perf_counter() - croupier.moves_sent_at.pop())
        if croupier.rounds:
            meters.rounds += croupier.rounds
            croupier.rounds, self._faulted = 0, False
        if croupier.relisted:
            croupier.relisted = False
            self._lobby.post(Relisted(self.entry))
        if croupier.came_or_went or self._held:
            self._settle_connections()

    def _settle_connections(self) -> None:
        croupier = self._croupier
        while croupier.came_or_went:
            connection = croupier.came_or_went.pop()
            if connection in croupier.audience.people:
                connection.table = self
                if connection.closed:  # perhaps while it had no table to tell
                    self.mailbox.post(Dropped(connection))
            elif connection.table is self:
                connection.table = None
        while croupier.turned_away:
            arrived = croupier.turned_away.pop()
            arrived.passed_over |= {self.entry.listing.code}
            arrived.connection.hold()
            self._lobby.post(arrived)
        while self._held:
            self._held.pop().release()

    # Clocks

    def _set_timer(self) -> None:
        """Most steps only push deadlines later, and those leave the timer alone."""
        due_s = min(self._croupier.table.clocks.wake_s, self._checkpoint_s)
        if due_s < self._timer_s:
            if self._timer:
                self._timer.cancel()
            wait_s = max(due_s - self._journal.now_s(), 0.001)
            self._timer = asyncio.get_running_loop().call_later(wait_s, self._ring)
            self._timer_s = due_s

    def _ring(self) -> None:
        self._timer, self._timer_s = None, math.inf
        self.mailbox.post(Tick())

    def _next_checkpoint_s(self) -> float:
        # Spread out, so that tables that start together do not all write together.
        share = 0.5 + int(self.entry.id[:2], 16) / 512
        return self._journal.now_s() + share * CHECKPOINT_S

    # Faults and endings

    def _restore(self, saved: SavedTable) -> Table:
        house = self._house
        table = Table(codec.restore(saved), house.limits, house.random, self._journal.now_s())
        flow.restart_clocks(table)
        return table

    async def _recover(self) -> None:
        """Go back to what was saved, which is just what the players have seen."""
        saved = await self._load()
        croupier, broken = self._croupier, self._croupier.table
        table = croupier.table = self._restore(saved)
        table.pledges = broken.pledges
        table.waiting = [p for p in broken.waiting if croupier.audience.connection_of(p)]
        for person in croupier.audience.people.values():
            seating.vouch_for(table, person)
        croupier.audience.tell_all(encode(_ABANDONED if self._faulted else _RESTORED))
        if self._faulted or table.view.phase == "closed":
            hosting.abandon(table)
            croupier.advance()
            croupier.show_out()
        self._faulted = croupier.relisted = True
        if step := self._make_step(sound=True):
            await self._save(step)
        self._publish()

    async def _give_up(self, error: Exception) -> None:
        log_fault("table_lost", error, table=self.entry.id)
        last = Step(self.entry.id, self._step + 1, b"", last=True, epoch=self.epoch)
        if not await self._journal.save(last):
            return
        self.closed = True
        self._croupier.audience.retract()
        self._croupier.show_out(everyone=True)
        self._publish()
