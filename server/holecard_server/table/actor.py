"""A table as a kind of saved actor. The loop is in `actor.loop`, and each step in `step`."""

from functools import partial
from time import perf_counter

from holecard_protocol.replies import Left
from holecard_protocol.tournament import tournament_of
from holecard_server.actor.context import Context
from holecard_server.actor.loop import SavedActor
from holecard_server.actor.messages import Tick
from holecard_server.engine import flow
from holecard_server.engine.table import Table
from holecard_server.net.rates import take_turn
from holecard_server.storage import codec
from holecard_server.storage.entry import Entry, Progress, entry_for
from holecard_server.storage.interface import KeptShoe, NewTable, SavedTable, Step
from holecard_server.table import house_stacks, house_tables, step
from holecard_server.table.hand_log import RoundKeeper
from holecard_server.table.messages import ReportProgress, TableClosed, ToTable
from holecard_server.table.step import FAREWELLS, TableResult
from holecard_server.telemetry.logs import log


class TableActor(SavedActor[TableResult, Entry]):
    kind = "table"
    mark = codec.FORMAT

    def __init__(self, saved: SavedTable, context: Context) -> None:
        super().__init__(saved, context)
        self._successor_id = ""
        self._rounds = RoundKeeper()
        self._reported: Progress | None = None
        if saved.from_backup:
            self.ref.mailbox.post(Tick())
        if self.entry.progress:
            self.ref.mailbox.post(ReportProgress())
        if not saved.number:
            log.info("table_opened", table=saved.id, name=self.entry.listing.settings.name)

    def restore(self, saved: SavedTable) -> None:
        context = self.context
        self._table = Table(
            codec.restore(saved), context.limits, context.random, self.journal.now_s()
        )
        self._table.take_turn = partial(take_turn, context.rates.unwaited_hands, None, 1)
        flow.restart_clocks(self._table)
        self._from_backup = saved.from_backup

    def checkpoint(self) -> bytes:
        return codec.save(self._table.state)

    def describe(self) -> Entry:
        table = self._table
        watching = step.watching(table, self.outbox)
        left_s = table.clocks.left_s("empty", 0)
        closes_at = 0.0 if left_s is None else self.context.wall_clock() + left_s
        return entry_for(table.state, watching, stalled=table.is_stalled(), closes_at=closes_at)

    def has_ended(self) -> bool:
        return self._table.view.phase == "closed"

    def wake_s(self) -> float:
        return self._table.clocks.wake_s

    # A step

    def begin(self) -> TableResult:
        self._table.clocks.now_s = self.journal.now_s()
        return TableResult(self.outbox)

    def read(self, result: TableResult, message: ToTable) -> None:
        if self._from_backup:  # before anything else, so that it is part of the first step
            self._from_backup = False
            flow.start_afresh(self._table)
            step.read(self._table, result, Tick())
        step.read(self._table, result, message)

    def finish(self, result: TableResult) -> None:
        if result.relisted or self.entry.stalled:
            # Other nodes learn of a stall only from the store.
            result.must_save = self._table.is_stalled() != self.entry.stalled
            result.relisted = True

    def add_to(self, to_save: Step, result: TableResult) -> None:
        if result.settled:
            to_save.rounds = self._rounds.keep(result.settled, self.context.wall_clock())
        if result.shoes:
            now = self.context.wall_clock()
            to_save.shoes = [KeptShoe(shoe.number, now, codec.save(shoe)) for shoe in result.shoes]
        if to_save.last and self._table.view.house:
            to_save.kept = [house_stacks.to_keep(self._table, self.context.wall_clock())]
        if to_save.last and self._table.view.closing == house_tables.CHANGED:
            state = house_tables.successor(self._table)
            to_save.successor = NewTable(entry_for(state), codec.save(state))
            self._successor_id = state.view.id

    def shown(self, result: TableResult) -> None:
        meters = self.context.meters
        for sent_at in result.moves_sent_at:
            meters.move_s.observe(perf_counter() - sent_at)
            meters.busy_tables.moved(self.ref.id, sent_at)
        meters.rounds += result.rounds
        progress = self.entry.progress
        if progress and (result.must_report or progress != self._reported):
            self._reported = progress
            self.context.post(progress.standing.code, progress)
        for connection in result.came_or_went:
            if connection in self.outbox.people:
                connection.entered(self.ref)
            elif connection.table is self.ref:
                connection.left()

    # Faults and endings

    def recover(self, saved: SavedTable, *, again: bool) -> TableResult:
        broken = self._table
        self.restore(saved)
        result = self.begin()
        step.recover(self._table, result, broken, again=again)
        return result

    async def wind_up(self) -> SavedTable | None:
        log.info("table_closed", table=self.ref.id)
        self.context.post(tournament_of(self.ref.code), TableClosed(self.ref.code))
        if not self._successor_id:
            return None
        return await self.journal.until_done(partial(self.journal.store.load, self._successor_id))

    async def give_up(self) -> bool:
        """Close, and send everyone back to the lobby, without a look at the game."""
        last = self.stream.next_step(b"")
        last.last = True
        await self.stream.save(last)
        for connection in self.outbox.everyone():
            if connection.table is self.ref:
                connection.send(Left("closed", FAREWELLS["closed"]))
                connection.left()
        await self.wind_up()
        return True
