"""The console's coach: it judges your moves, gives hints, counts, and keeps your record."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Awaitable
from typing import NamedTuple, Protocol

from holecard_client import Client, Message, TableView, events
from holecard_client.coach.advisor import Advisor, NoAnswer
from holecard_client.coach.decisions import Decision
from holecard_client.coach.plan import Plan
from holecard_client.coach.review import Review, marked
from holecard_client.console.coach import advice
from holecard_client.console.coach.counting import Counting
from holecard_client.console.coach.recorder import Recorder
from holecard_client.console.input.intents import Answer, Question
from holecard_client.console.local_files import LocalFiles
from holecard_client.console.solo.bankroll import FRESH_START, Bankroll
from holecard_client.console.table.model import Table
from holecard_client.console.table.narration import Note, is_broke
from holecard_client.history.replay import first_bet, net_of
from holecard_protocol.credits import TENTHS
from holecard_protocol.table import LOSSES
from holecard_protocol.view import Seat

_LAST_JUDGMENTS_S = 10.0


class Console(Protocol):
    """What the coach needs of the controller."""

    client: Client
    files: LocalFiles
    table: Table | None

    def start(self, work: Awaitable[object]) -> asyncio.Task[None]: ...
    def note(self, note: Note) -> None: ...
    def tell_warnings(self) -> None: ...


class _Move(NamedTuple):
    decision: Decision
    action: str
    bet: int | None


class Coach:
    """Moves and results are taken as they arrive, which may be before they are shown."""

    def __init__(self, console: Console, shared: Advisor | None, bankroll: Bankroll | None) -> None:
        self.advisor = shared or Advisor()
        self.review = Review()  # of this sitting
        self.recorder = Recorder(console.files.record(), console.tell_warnings)
        remembered = console.files.recall()
        self.learning = remembered.learning
        self.quiet = remembered.quiet  # while learning, no hint comes unasked
        self.counting = Counting(console, self.advisor, remembered.plan, self._score)
        self.solo_table_id: str | None = None
        self._console = console
        self._owns_advisor = shared is None
        self._bankroll = bankroll
        self._sent: _Move | None = None  # until the table has played it
        self._last: Decision | None = None
        self._judging: set[asyncio.Task[None]] = set()

    # What the controller tells it

    def answering(self, table: Table, answer: Answer) -> None:
        """Only a move that passes through here is yours, and so only those are judged."""
        self._sent = None
        self._last = None
        table.correction = None
        if decision := self._decision(table, answer.asked):
            bet = first_bet(table.view.seat(answer.asked.seat))
            self._sent = _Move(decision, answer.action, bet)
            self._last = decision
        elif answer.action == "bet" and table.seat:
            stack = (table.seat.player.stack_tenths or 0) // TENTHS
            self.counting.check_bet(table, Question(answer.asked, stack), answer.amount)

    def hear(self, message: Message) -> None:
        """A message as it arrives, which the client's view already reflects."""
        if not isinstance(message, events.Moved | events.Settled | events.Rebought):
            return
        view = self._console.client.view
        seat = view and view.seat_of(self._console.client.player_id)
        if not view or not seat or view.tournament:
            return
        if isinstance(message, events.Settled):
            self._add_round(view, seat)
        elif message.seat != seat.number:
            return
        elif isinstance(message, events.Moved):
            self._judge_if_yours(seat, message)
        elif self.holds_bankroll(view):
            self.recorder.tally.amounts["fresh_starts"] += 1
            self.add_stack(message.stack_tenths)

    def arrive(self, table: Table) -> None:
        """You came to a table, or back to it after missing some of its events."""
        self.counting.arrive(table, is_solo=self.is_solo(table.view))

    def follow(self, table: Table, event: events.Event) -> None:
        """An event as it is shown."""
        self.counting.follow(table, event, is_solo=self.is_solo(table.view))
        if isinstance(event, events.Dealt):
            table.correction = None
        is_new_round = isinstance(event, events.BettingOpened)
        seat = table.seat
        if is_new_round and seat and self.holds_bankroll(table.view) and is_broke(table.view, seat):
            self._console.note(Note(FRESH_START, "hint"))

    def marks(self) -> dict[str, object]:
        """What a later review needs, to judge your last move as it is judged now."""
        marks: dict[str, object] = {}
        if self._last and self._last.seen:
            marks["counted"] = self._last.seen
        if self._last and self._last.by_plan:
            plan, count = self._last.by_plan
            marks["indices"] = (plan.count, plan.indices, count)
        return marks

    async def parting_words(self) -> list[str]:
        """A line of the review, and what has become of the bankroll."""
        await self._judge_last_moves()
        await self.recorder.flush()
        words = [self.review.summary()] if self.review.counts["decisions"] else []
        return words + (self._bankroll.parting_words() if self._bankroll else [])

    async def finish(self) -> None:
        """Once the client is closed: save the record, and let the worker go."""
        await self._judge_last_moves()
        if self._owns_advisor:
            await self.advisor.close()
        await self.recorder.close()

    # What the player asks of it

    async def give_hint(self, table: Table, *, unasked: bool = False) -> bool:
        """False if there is no decision to give one for."""
        question = table.question
        decision = question and self._decision(table, question.asked)
        if not question or not decision or (unasked and (self.quiet or decision.by_plan)):
            return False
        await self.catch_up()  # what was wrong with the last move comes first
        # A correction and a whole hint do not fit on a small screen together.
        if not unasked:
            table.correction = None
        brief = table.correction is not None
        try:
            hint = await self.advisor.hint(decision)
            # Nor may the first hint hide a notice about the game, such as why it is Free Play.
            if unasked and table.hint is None:
                brief = brief or any(note.style == "notice" for note in table.notes)
            text = advice.hint_sentence(decision, hint, brief=brief)
        except NoAnswer:
            text = "There is no hint for this hand."
        if table is self._console.table and table.question == question:
            table.hint = (question.asked.decision, text)
            self._console.note(Note(text, drawn=True))
        return True

    def is_solo(self, view: TableView) -> bool:
        """Whether this is a solo game, and nobody else has sat down at it."""
        people = [seat for seat in view.occupied() if not seat.player.bot]
        return len(people) <= 1 and (self._bankroll is not None or view.id == self.solo_table_id)

    @property
    def fails_to_save(self) -> bool:
        return self._bankroll is not None and not self._bankroll.is_saved

    def set_plan(self, plan: Plan) -> None:
        self.counting.plan = plan
        self._console.files.remember(plan=plan)
        if table := self._console.table:
            self.counting.set_mode(table, self.counting.mode)

    async def catch_up(self) -> None:
        """Until every move so far has been judged."""
        if self._judging:
            await asyncio.wait(self._judging)

    def add_stack(self, tenths: int) -> None:
        """A point for the plot of the bankroll."""
        self.recorder.tally.stacks.append(tenths)
        self.recorder.save()

    # Judging

    def _decision(self, table: Table, asked: events.Asked) -> Decision | None:
        view = table.view
        if asked.kind not in ("turn", "offer") or view.tournament:
            return None
        with contextlib.suppress(LookupError):  # a hostile server may ask about no hand
            return self.counting.decision(view, asked)
        return None

    async def _judge_last_moves(self) -> None:
        if self._judging:
            await asyncio.wait(self._judging, timeout=_LAST_JUDGMENTS_S)
        for task in self._judging:
            task.cancel()

    def _judge_if_yours(self, seat: Seat, moved: events.Moved) -> None:
        sent = self._sent
        self._sent = None
        if not sent or sent.action != moved.action or moved.timeout or seat.presence == "left":
            return
        task = asyncio.create_task(self._judge(sent))
        self._judging.add(task)
        task.add_done_callback(self._judging.discard)
        if self.learning or sent.decision.by_plan:
            self._console.start(self.catch_up())  # a script's next line waits, and a screen redraws

    async def _judge(self, move: _Move) -> None:
        decision = move.decision
        explain = self.learning
        try:
            judgment = await self.advisor.judge(decision, move.action, explain=explain)
        except NoAnswer:
            return
        self.review.add_decision(decision, judgment, move.bet)
        tally = self.recorder.tally
        tally.amounts.update(decisions=1, mistakes=judgment.is_mistake)
        # Playing a longer hand well does not show that the chart's cell is known.
        if judgment.cell and (judgment.is_mistake or len(decision.cards) == 2):
            tally.answers.append((decision.rules, judgment))
        self.recorder.save()
        if play := judgment.by_index:
            self._score(marked("plays", play.move == move.action))
        if play and play.move != move.action:
            self._correct(advice.index_miss_sentence(decision, play))
        elif explain and judgment.is_mistake:
            self._correct(advice.mistake_sentence(decision, judgment))

    def _correct(self, text: str) -> None:
        note = Note(text, "notice")
        if self._console.table:
            self._console.table.correction = note
        self._console.note(note)

    def _score(self, marks: Counter[str]) -> None:
        self.review.counts.update(marks)
        self.recorder.tally.amounts.update(marks)
        self.recorder.save()

    # Results

    def holds_bankroll(self, view: TableView) -> bool:
        """Whether the stack at this table is the one that lasts between runs."""
        return self._bankroll is not None and self._bankroll.table_id == view.id

    def _add_round(self, view: TableView, seat: Seat) -> None:
        if not seat.hands:
            return
        self.review.add_round(view.rules, first_bet(seat), net_of(view, seat))
        amounts = self.recorder.tally.amounts
        for hand in seat.hands:
            lost = hand.outcome in LOSSES
            amounts["lost" if lost else "pushed" if hand.outcome == "push" else "won"] += 1
            amounts["blackjacks"] += hand.outcome in ("blackjack", "even_money")
        if self.holds_bankroll(view):
            self.add_stack(seat.player.stack_tenths or 0)
        self.recorder.save()
