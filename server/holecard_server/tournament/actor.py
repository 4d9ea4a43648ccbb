"""A tournament as a kind of saved actor. The loop is in `actor.loop`, and each step in `step`.

The store keeps it as it keeps a table, so the journal, the fence and adoption serve both. Two
things must happen exactly once across any crash, and neither needs more than that:

- A stage's tables are saved in the same commit as its draw, with everyone already in their seat.
- A finished table stays in the store, and reports its result each time that it starts, until the
  tournament has saved that result and has it closed.
"""

from functools import partial

from msgspec.structs import replace

from holecard_server.actor.context import Context
from holecard_server.actor.loop import SavedActor
from holecard_server.actor.messages import Close, Run, Tick
from holecard_server.actor.outbox import person_of
from holecard_server.net.connection import Dropped, Sent
from holecard_server.storage import codec
from holecard_server.storage.entry import TournamentEntry, entry_for
from holecard_server.storage.interface import NewTable, SavedTable, Step, TournamentWrites
from holecard_server.table.messages import ReportProgress, TableClosed
from holecard_server.telemetry.logs import log
from holecard_server.tournament import reports, saving
from holecard_server.tournament.messages import ToTournament
from holecard_server.tournament.rules import Tournament
from holecard_server.tournament.step import ENTRIES, Director, TournamentResult


class TournamentActor(SavedActor[TournamentResult, TournamentEntry]):
    kind = "tournament"
    mark = codec.TOURNAMENT

    def __init__(self, saved: SavedTable, context: Context) -> None:
        super().__init__(saved, context)
        self._claimed: set[str] = set()  # the players whom the store holds for this tournament
        self._claims_changed = False

    def restore(self, saved: SavedTable) -> None:
        context = self.context
        self._state = saving.restore(saved)
        tournament = Tournament(self._state, context.random, context.wall_clock)
        self._director = Director(tournament, context.limits, self.outbox, self.journal.now_s())
        self._must_catch_up = True  # the next step first reads its claims and starts its tables

    def checkpoint(self) -> bytes:
        return saving.checkpoint(self._state)

    def describe(self) -> TournamentEntry:
        return replace(reports.entry(self._state), deserted_since_s=self._director.deserted_since_s)

    def has_ended(self) -> bool:
        return self._state.has_ended

    def wake_s(self) -> float:
        return self.journal.now_s() if self._must_catch_up else self._director.wake_s()

    # Before a step

    async def prepare(self, messages: list[ToTournament]) -> None:
        if self._must_catch_up:
            self._must_catch_up = False
            # A crash between a claim and its entry leaves the claim behind. This step frees it.
            claimed = partial(self.journal.store.claimed, self.ref.id)
            self._claimed = await self.journal.until_done(claimed)
            self._claims_changed = True
            messages += await self.journal.until_done(self._run_tables)
        await self._claim_newcomers(messages)
        messages.append(Tick())  # any message may have brought a deadline forward

    async def _run_tables(self) -> list[TableClosed]:
        """Have this stage's tables report, or start. Returns those that no longer exist."""
        store = self.journal.store
        missing = {}
        for code, table in self._state.tables.items():
            if not self.context.post(code, ReportProgress()) and not table.standing.finished:
                missing[table.id] = code
        for saved in await store.load_drawn(list(missing)) if missing else ():
            self.context.lobby.post(Run(saved))
            del missing[saved.id]
        # One that we cannot load is not lost if it has only gone to another node.
        return [TableClosed(code) for code in missing.values() if not await store.find_table(code)]

    async def _claim_newcomers(self, messages: list[ToTournament]) -> None:
        """Claim new entrants in the store, which lets a name be in only one tournament."""
        entries = (m for m in messages if isinstance(m, Sent) and isinstance(m.request, ENTRIES))
        asking = (person_of(sent.connection).id for sent in entries)
        newcomers = {player for player in asking if player not in self._state.members}
        granted = newcomers
        if newcomers and self._state.phase == "open":
            claim = self.journal.store.claim
            granted = await self.journal.until_done(
                partial(claim, self.ref.id, self.ref.epoch, sorted(newcomers))
            )
            self._claimed |= granted
            self._claims_changed = True
        self._director.taken = newcomers - granted

    # A step

    def begin(self) -> TournamentResult:
        self._director.pass_time(self.journal.now_s())
        return TournamentResult(self.outbox)

    def read(self, result: TournamentResult, message: ToTournament) -> None:
        self._director.read(result, message)

    def finish(self, result: TournamentResult) -> None:
        self._director.show(result)
        if result.relisted or self._claims_changed:  # else a line of chat would cost every entrant
            self._claims_changed = False
            result.released = self._claimed.difference(each.id for each in self._state.remaining())
            self._claimed -= result.released
            result.must_save = bool(result.released)
        result.relisted |= self.has_ended()

    def add_to(self, step: Step, result: TournamentResult) -> None:
        step.tournament = TournamentWrites(
            tables=[NewTable(entry_for(table), codec.save(table)) for table in result.tables],
            released=sorted(result.released),
            results=saving.results_to_keep(self._state) if step.last else None,
        )
        if step.last:
            step.kept = [kept for keep in self.context.with_results for kept in keep(self._state)]

    def shown(self, result: TournamentResult) -> None:
        self._must_catch_up |= bool(result.tables)
        for connection in result.answered:
            if connection.closed:  # before the lobby knew of this entrant, and so of whom to tell
                self.ref.mailbox.post(Dropped(connection))
        for connection in result.summoned:
            connection.summon()

    # Faults and endings

    def recover(self, saved: SavedTable, *, again: bool) -> TournamentResult:
        self.restore(saved)
        self._director.start_afresh()
        result = self.begin()
        if again:
            self.read(result, Close())
        return result

    async def wind_up(self) -> None:
        state = self._state
        self.context.meters.tournaments_ended[state.phase] += 1
        log.info(f"tournament_{state.phase}", tournament=state.id, entrants=len(state.members))
