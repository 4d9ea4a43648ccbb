"""A tournament as an actor. Like a table's, its loop plays a step, saves it, and then shows it.

The store keeps it as it keeps a table, so the journal, the fence and adoption serve both. Two
things must happen exactly once across any crash, and neither needs more than that:

- A stage's tables are saved in the same commit as its draw, with everyone already in their seat.
- A finished table stays in the store, and reports its result each time that it starts, until the
  tournament has saved that result and has it closed.
"""

import asyncio
import math
from contextlib import suppress
from functools import partial

from holecard_protocol.wire import encode
from holecard_server.actor.context import Context
from holecard_server.actor.mailbox import Mailbox, Recipient
from holecard_server.net.connection import Dropped, Sent
from holecard_server.storage import codec
from holecard_server.storage.entry import TournamentEntry, entry_for
from holecard_server.storage.interface import NewTable, SavedTable, Step, TournamentWrites
from holecard_server.storage.stream import Moved, Stream
from holecard_server.table.messages import Close, Eject, Stop
from holecard_server.table.step import FAULT
from holecard_server.telemetry.logs import log, log_fault
from holecard_server.tournament import messages as m
from holecard_server.tournament import reports, saving
from holecard_server.tournament.rules import Tournament
from holecard_server.tournament.step import ENTRIES, Director, Result, person_of

_NOT_SAID_AGAIN = (m.Follows, Dropped, Eject, Close)  # so they must outlast a step that fails


def start_tournament(
    saved: SavedTable, context: Context, lobby: Recipient[m.FromTournament]
) -> tuple[m.TournamentRef, TournamentEntry]:
    """Raises `Unreadable`."""
    actor = TournamentActor(saved, context, lobby)
    context.supervisor.start(actor.run())
    return actor.ref, reports.entry(actor.director.state)


def waiting_in(messages: list[m.ToTournament]) -> list[Sent]:
    """The requests among these, whose connections wait for an answer."""
    unwrapped = (each.sent if isinstance(each, m.Reserved) else each for each in messages)
    return [each for each in unwrapped if isinstance(each, Sent)]


class TournamentActor:
    def __init__(
        self, saved: SavedTable, context: Context, lobby: Recipient[m.FromTournament]
    ) -> None:
        self._context = context
        self._journal = context.journal
        self._store = context.journal.store
        self._lobby = lobby
        self.director = self._restore(saved)
        self.ref = m.TournamentRef(saved.id, self.director.state.code, saved.epoch, Mailbox())
        self._stream = Stream(saved, context.journal)
        self._claimed: set[str] = set()  # the players whom the store holds for this tournament
        self._unanswered: list[Sent] = []
        self._faulted = False  # since the last step that changed anything

    async def run(self) -> None:
        ended = m.TournamentEnded(self.ref)
        try:
            await self._play()
        except Exception as error:
            # After a fault that it cannot mend, it is started afresh when someone comes back.
            if isinstance(error, Moved):
                log.warning("tournament_moved", tournament=self.ref.id)
            else:
                log_fault("tournament_lost", error, tournament=self.ref.id)
            waiting = [sent.connection for sent in self._unanswered]
            ended = m.TournamentEnded(self.ref, True, [*self.director.followers.values(), *waiting])
        self._lobby.post(ended)

    async def _play(self) -> None:
        # A crash between a claim and its entry leaves the claim behind. The first step frees it.
        self._claimed = await self._journal.until_done(partial(self._store.claimed, self.ref.id))
        self._lobby.post(self.director.tables_to_run())
        messages = self.ref.mailbox.take()
        while True:
            self._unanswered = waiting_in(messages)
            await self._journal.available.wait()
            result = await self._step(messages)
            await self._stream.save(self._to_save(result))
            self._publish(result)
            if self.director.state.has_ended or any(isinstance(each, Stop) for each in messages):
                return
            messages = await self._next_messages()

    async def _next_messages(self) -> list[m.ToTournament]:
        """There may be none, if a deadline comes first."""
        wait_s = min(self.director.wake_s(), self._stream.checkpoint_s) - self._journal.now_s()
        with suppress(TimeoutError):
            async with asyncio.timeout(None if wait_s == math.inf else max(wait_s, 0.001)):
                await self.ref.mailbox.wait()
        return self.ref.mailbox.take()

    async def _step(self, messages: list[m.ToTournament]) -> Result:
        taken = await self._claim_newcomers()
        try:
            result = self.director.play(messages, self._journal.now_s(), taken)
        except Exception as error:
            self.ref.mailbox.put_back([x for x in messages if isinstance(x, _NOT_SAID_AGAIN)])
            return await self._recover(error)
        self._faulted &= not result.facts
        return result

    async def _claim_newcomers(self) -> set[str]:
        """The store lets one tournament hold a name, on whichever nodes. Returns who is taken."""
        asking = {
            person_of(s.connection).id for s in self._unanswered if isinstance(s.request, ENTRIES)
        }
        newcomers = asking - self.director.state.members.keys()
        if not newcomers or self.director.state.phase != "open":
            return set()
        claim = partial(self._store.claim, self.ref.id, self.ref.epoch, sorted(newcomers))
        granted = await self._journal.until_done(claim)
        self._claimed |= granted
        return newcomers - granted

    # Save, then show

    def _to_save(self, result: Result) -> Step | None:
        state = self.director.state
        checkpoint_due = self._journal.now_s() >= self._stream.checkpoint_s
        released = self._claimed.difference(member.id for member in state.remaining())
        if not (result.facts or released or checkpoint_due):
            return None
        self._claimed -= released
        checkpoint = saving.checkpoint(state) if checkpoint_due else None
        step = self._stream.next_step(b"".join(map(encode, result.facts)), checkpoint)
        step.entry = reports.entry(state)
        step.last = state.has_ended
        step.tournament = TournamentWrites(
            tables=[NewTable(entry_for(table), codec.save(table)) for table in result.tables],
            released=sorted(released),
            results=saving.results_to_keep(state) if state.has_ended else None,
        )
        return step

    def _publish(self, result: Result) -> None:
        state = self.director.state
        # The lobby hears first, so a client's next request finds it up to date.
        if result.relisted:
            self._lobby.post(m.Listed(reports.entry(state)))
        for message in result.for_lobby:
            self._lobby.post(message)
        for connection, lines in result.lines.items():
            connection.write(b"".join(lines))
        for refusal in result.refusals:
            self._context.meters.refused(refusal)
        self._unanswered = []
        for connection in result.answered:
            connection.answered()
        if state.has_ended:
            self._context.meters.tournaments_ended[state.phase] += 1
            log.info(f"tournament_{state.phase}", tournament=state.id, entrants=len(state.members))

    # Faults

    def _restore(self, saved: SavedTable) -> Director:
        context = self._context
        tournament = Tournament(saving.restore(saved), context.random, context.wall_clock)
        return Director(tournament, context.limits, self._journal.now_s())

    async def _recover(self, fault: Exception) -> Result:
        """Go back to what was saved. A tournament that then fails again is cancelled."""
        log_fault("tournament_fault", fault, tournament=self.ref.id)
        self._context.meters.tournament_faults += 1
        followers = self.director.followers
        self.director = self._restore(await self._stream.load())
        members = self.director.state.members
        self.director.followers = {p: c for p, c in followers.items() if p in members}
        result = self.director.play([Close()], self._journal.now_s()) if self._faulted else Result()
        self._faulted = True
        result.relisted = True
        for sent in self._unanswered:
            result.refuse(sent, FAULT)
        result.for_lobby.append(self.director.tables_to_run())  # which has them report again
        return result
