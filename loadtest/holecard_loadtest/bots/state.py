"""What the bots at one table know, kept once for them all.

Every seat is sent the same events. The first to get one has it decoded, applied and checked. The
others compare their bytes with its line, which costs next to nothing.
"""

import asyncio
import random
import time
from typing import Protocol

from holecard_loadtest.bots.pace import Lane
from holecard_loadtest.bots.shared import Shared
from holecard_loadtest.checks import Violation, require
from holecard_loadtest.checks.referee import Referee
from holecard_protocol import events as e
from holecard_protocol.apply import apply
from holecard_protocol.text import clean
from holecard_protocol.view import TableView

_MOVES_PER_SEAT = 2.5  # in a round, roughly
_LINES_KEPT = 16  # a seat that is further behind decodes its own
_NOTHING_READ = (0, b"", 0)


class Seated(Protocol):
    answer: int | str | None  # its last

    def look(self) -> None: ...

    def join_shuffle(self) -> None: ...


class TableState:
    def __init__(self, shared: Shared, place: int) -> None:
        self.shared = shared
        self.place = place
        # A head start of its own keeps the tables from all betting, or all shuffling, together.
        moves = round(_MOVES_PER_SEAT * shared.plan.seats)
        self.lane = Lane(0 if shared.plan.flat_out else random.randrange(moves))
        self.view: TableView | None = None  # as far as any seat has seen
        self.lines: dict[int, bytes] = {}  # of the latest events, by their numbers
        self.last_read = _NOTHING_READ  # its first number, its bytes, and the number after it
        self.present: dict[int, Seated] = {}  # by seat
        self.rounds = 0
        self.playing = False
        self.started = False  # its head start is over
        self.closing = False
        self._referee: Referee | None = None
        self._stirred = asyncio.Event()

    async def changed(self) -> None:
        """Wait for a move of the head start, the end of a round, or a bot to go."""
        self._stirred.clear()
        await self._stirred.wait()

    def answered(self) -> None:
        self.shared.pace.answered(self.lane)
        if not self.started:
            self._stirred.set()

    def see(self, event: e.Event, line: bytes) -> None:
        """Take in an event whose line is not among `lines`."""
        view = self.view
        assert view and self._referee
        seq = event.seq
        self.lines.setdefault(seq, line)
        self.lines.pop(seq - _LINES_KEPT, None)
        try:
            try:
                if seq > view.seq:
                    apply(view, event)
                    self._follow(event)
            finally:
                self._referee.see(event)
        except (Violation, LookupError, ValueError) as error:
            self.violated(error)

    def violated(self, violation: Exception) -> None:
        code = self.view.code if self.view else ""
        self.shared.tally.violations.add(clean(f"Table {code}: {violation}")[:400])
        if self._referee and self.view:
            self._referee.reopen_books(self.view)

    def restart_from(self, view: TableView) -> None:
        self.view = view
        self.lines.clear()
        self.last_read = _NOTHING_READ
        self._referee = Referee(view)

    def arrived(self, bot: Seated, seat: int | None, view: TableView) -> None:
        if not (self.view and self._referee):
            self.restart_from(view)
        elif view.seq > self.view.seq:
            self.view = view
            self._referee.catch_up(view)
            for other in self.present.values():  # the events in between will prompt nobody
                other.look()
                if view.phase == "shuffling":
                    other.join_shuffle()
        if seat is not None:
            self.present[seat] = bot
        shared = self.shared
        if bot in shared.away:
            shared.last_return_at = time.monotonic()
            if shared.away.issuperset(self.present.values()):
                shared.revivals_at.append(shared.last_return_at)
            shared.away.remove(bot)

    def lost(self, bot: Seated, why: str | None) -> None:
        """The bot is no longer at the table. There is no `why` if that was meant."""
        if why and bot in self.present.values():
            self.shared.tally.errors.add(clean(why))
        self.present = {seat: other for seat, other in self.present.items() if other is not bot}
        self.shared.away.discard(bot)
        self._stirred.set()

    def _follow(self, event: e.Event) -> None:
        if type(event) is e.Asked or type(event) is e.SatOut:
            if bot := self.present.get(event.seat):
                bot.look()
        elif type(event) is e.Moved:
            if event.timeout:
                self.shared.tally.timeouts += 1
            elif bot := self.present.get(event.seat):
                require(event.action == bot.answer, "a move was changed")
        elif type(event) is e.BetPlaced:
            if event.timeout:
                self.shared.tally.timeouts += 1
            elif bot := self.present.get(event.seat):
                require(event.amount in (None, bot.answer), "a bet was changed")
        elif type(event) is e.BettingOpened:
            for bot in self.present.values():
                bot.look()  # it may be broke, and then nothing is asked of it
        elif type(event) is e.Settled:
            self.rounds += 1
            self.shared.tally.rounds += 1
            self.shared.played.add(self.place)
            self._stirred.set()
        elif type(event) is e.ShoeCommitted:
            for bot in self.present.values():
                bot.join_shuffle()
        elif type(event) is e.Passed:
            self.shared.tally.timeouts += event.timeout
