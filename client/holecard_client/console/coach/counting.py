"""Counting in a solo game: the count is shown, or it is hidden and the player is tested on it."""

import asyncio
import random
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Literal, Protocol

from holecard_client import TableView, events
from holecard_client.coach.advisor import Advisor, NoAnswer
from holecard_client.coach.count import Reading, ShoeCount
from holecard_client.coach.decisions import Decision, decision_at
from holecard_client.coach.plan import Plan
from holecard_client.coach.review import marked
from holecard_client.console.coach import advice
from holecard_client.console.input.intents import Question
from holecard_client.console.table.model import Table
from holecard_client.console.table.narration import Note
from holecard_client.counting.counts import signed

Mode = Literal["off", "shown", "hidden"]

ROUNDS_BETWEEN_CHECKS = range(3, 8)


class Console(Protocol):
    table: Table | None

    def start(self, work: Awaitable[object]) -> asyncio.Task[None]: ...
    def note(self, note: Note) -> None: ...


class Counting:
    """It follows only what has been shown, so it never knows more than the player could."""

    def __init__(
        self, console: Console, advisor: Advisor, plan: Plan, score: Callable[[Counter[str]], None]
    ) -> None:
        self.mode: Mode = "off"
        self.plan = plan
        self._console = console
        self._advisor = advisor
        self._score = score
        self._shoe: ShoeCount | None = None
        self._edge = ""  # of what is left of the shoe
        self._finding_edge: asyncio.Task[None] | None = None
        self._rounds_to_check = 0

    def arrive(self, table: Table, *, is_solo: bool) -> None:
        self._shoe = ShoeCount(table.view)
        fits = is_solo and not (self.mode == "hidden" and table.view.rules.spanish_21)
        self.set_mode(table, self.mode if fits else "off")

    def set_mode(self, table: Table, mode: Mode) -> None:
        self.mode = mode
        self._rounds_to_check = random.choice(ROUNDS_BETWEEN_CHECKS)
        table.asks_count = False
        self._update(table, new_round=True)
        if mode != "off" and self._shoe and not self._shoe.is_whole:
            self._console.note(Note("Until the shuffle, the count has only the cards you saw."))

    def follow(self, table: Table, event: events.Event, *, is_solo: bool) -> None:
        if not self._shoe:
            return
        self._shoe.follow(table.view, event)
        if self.mode != "off" and not is_solo:
            self.set_mode(table, "off")
        is_new_round = isinstance(event, events.BettingOpened)
        if is_new_round and self.mode == "hidden":
            self._rounds_to_check -= 1
            table.asks_count = self._rounds_to_check <= 0
        # There is nothing to ask of a new shoe, and nothing is asked once the cards are out.
        table.asks_count &= self._shoe.is_begun and table.view.phase != "playing"
        self._update(table, new_round=is_new_round)

    def reading(self, view: TableView) -> Reading:
        assert self._shoe
        return self._shoe.reading(self.plan.system, view.rules.decks)

    def decision(self, view: TableView, asked: events.Asked) -> Decision:
        """With all that the coach may know of the shoe."""
        if self.mode == "off" or not self._shoe:
            return decision_at(view, asked)
        by_plan = (self.plan, self.reading(view).true) if self.mode == "hidden" else None
        return decision_at(view, asked, self._shoe.seen_beside(view, asked), by_plan)

    def check_count(self, table: Table, answer: float | None) -> None:
        """None is the answer of a player who has lost the count."""
        table.asks_count = False
        self._rounds_to_check = random.choice(ROUNDS_BETWEEN_CHECKS)
        running = self.reading(table.view).running
        self._score(marked("counts", answer == running))
        if answer == running:
            self._console.note(Note(f"Right: the running count is {signed(running)}.", "hint"))
            return
        yours = "" if answer is None else f", not {signed(answer)}"
        table.correction = Note(f"Coach: the running count is {signed(running)}{yours}.", "notice")
        self._console.note(table.correction)

    def check_bet(self, table: Table, question: Question, amount: int) -> None:
        """A unit is the minimum bet, which also stands in for sitting out."""
        if self.mode != "hidden":
            return
        units = self.plan.ramp(table.view.rules.decks).units(self.reading(table.view).true)
        wanted = question.within_limits(round(units * question.min_bet))
        self._score(marked("bets", amount == wanted))
        if amount != wanted:
            text = f"Coach: at this count your ramp bets {wanted:,}, not {amount:,}."
            self._console.note(Note(text, "notice"))

    def _update(self, table: Table, *, new_round: bool) -> None:
        """The edge takes half a second to work out, so it is done once a round."""
        if new_round and self._finding_edge:
            self._finding_edge.cancel()
        if self.mode != "shown" or not self._shoe:
            table.count = f"{self.plan.system.name}, hidden" if self.mode == "hidden" else ""
            return
        if new_round:
            self._edge = "Edge: working it out..."
            self._finding_edge = self._console.start(self._find_edge(table, self._shoe))
        if table.view.rules.spanish_21:
            table.count = f"No count fits Spanish 21. {self._edge}"
        else:
            count = advice.count_sentence(self.plan.system, self.reading(table.view))
            table.count = f"{count} {self._edge}"

    async def _find_edge(self, table: Table, shoe: ShoeCount) -> None:
        try:
            edge = await self._advisor.edge(table.view.rules, shoe.seen())
            self._edge = advice.shoe_edge_sentence(edge)
        except NoAnswer:
            self._edge = "Too few cards for an edge."
        self._update(table, new_round=False)
        if table.count and table is self._console.table:
            self._console.note(Note(table.count, drawn=True))
