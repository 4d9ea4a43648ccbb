"""One table as the player sees it, which trails the client's view while the dealer draws."""

import copy
from collections import deque

from holecard_client import events
from holecard_client.console.input.intents import Question
from holecard_client.console.table.clocks import Clocks
from holecard_client.console.table.narration import Note
from holecard_protocol.apply import apply
from holecard_protocol.credits import TENTHS
from holecard_protocol.replies import Snapshot
from holecard_protocol.view import Seat, TableView

KEPT_NOTES = 500
KEPT_ROUNDS = 100


class Table:
    def __init__(self, snapshot: Snapshot, me: str, clocks: Clocks) -> None:
        self.me = me
        self.clocks = clocks
        self.notes: deque[Note] = deque(maxlen=KEPT_NOTES)
        self.rounds: deque[TableView] = deque(maxlen=KEPT_ROUNDS)  # as each was settled
        self.hint: tuple[int, str] | None = None  # a decision, and the advice for it
        self.correction: Note | None = None  # of your last move, until your next or a new deal
        self.count = ""  # a sentence, while you are counting cards
        self.asks_count = False  # the coach wants the running count before the next round
        self.owner = False  # you run the server
        self.deal_held = False  # any pause is the console's own, while you read
        self.resume(snapshot)

    def resume(self, snapshot: Snapshot) -> None:
        self.view = copy.deepcopy(snapshot.view)
        self.waiting = snapshot.waiting
        self.answered: int | None = None  # a decision whose answer is on its way
        self.trouble = ""  # why the server can take no move just now
        self.full_s = {seat.number: seat.clock_s or 0.0 for seat in self.view.occupied()}

    def show(self, event: events.Event) -> None:
        apply(self.view, event)
        if isinstance(event, events.Settled):
            self.rounds.append(copy.deepcopy(self.view))
        elif isinstance(event, events.Asked | events.ClockSet):
            for seat in [event.seat] if isinstance(event, events.Asked) else event.seats:
                self.full_s[seat] = self.clocks.left_s(seat) or 0.0
        elif self.seat:
            self.waiting = False

    @property
    def seat(self) -> Seat | None:
        return self.view.seat_of(self.me)

    @property
    def hosting(self) -> bool:
        return self.view.host == self.me

    @property
    def in_charge(self) -> bool:
        """Whether you have a host's powers. A tournament's table has no host of its own."""
        return self.hosting or (self.owner and not self.view.tournament)

    @property
    def acting(self) -> Seat | None:
        """The seat whose turn it is."""
        turns = (s for s in self.view.in_round() if s.decision and s.decision.kind == "turn")
        return next(turns, None)

    @property
    def waits_for_enter(self) -> bool:
        """Whether the next deal is held so that a correction stays in sight."""
        return self.deal_held and self.correction is not None

    @property
    def question(self) -> Question | None:
        """Your decision, if it can be answered now."""
        seat = self.seat
        if not seat or not seat.decision or self.trouble or self.asks_count:
            return None
        if self.view.paused and not self.waits_for_enter:
            return None
        if seat.decision.decision == self.answered:
            return None
        return Question(seat.decision, (seat.player.stack_tenths or 0) // TENTHS, seat.last_bet)

    @property
    def idle(self) -> str:
        """Why a move would not be played now."""
        if self.asks_count:
            return "Type the running count first."
        if self.trouble or self.view.paused:
            return self.trouble or "The game is paused."
        return "It is not your turn." if self.seat else "You are only watching."

    @property
    def no_bets(self) -> str:
        """Why a bet would not be taken now. Empty where you never bet, so numbers are chat."""
        if not self.view.settings.stakes or not (self.seat or self.waiting):
            return ""
        if self.trouble or self.view.paused or self.asks_count:
            return self.idle
        if self.seat and self.seat.sitting_out:
            return "You are sitting out. /in deals you in."
        if self.view.tournament and self.view.phase == "betting" and self.seat:
            return "Your bet is already in." if self.seat.ready else "It is not your turn to bet."
        return "Your bet is already in." if self.seat and self.seat.ready else "Bets are not open."

    def clock(self) -> tuple[float, float] | None:
        """The seconds left, and out of how many: on your clock, or the one you wait for."""
        if self.deal_held:
            return None
        for seat in (self.seat, *self.view.occupied()):
            if seat and seat.decision and (left_s := self.clocks.left_s(seat.number)) is not None:
                return left_s, max(self.full_s.get(seat.number, 0.0), left_s, 0.001)
        return None
