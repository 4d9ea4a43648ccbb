"""What the coach finds, in sentences: hints, mistakes, the count and house edges."""

import asyncio
from collections.abc import Callable

from holecard_client.coach.advisor import Advisor, NoAnswer
from holecard_client.coach.count import Reading
from holecard_client.coach.decisions import (
    Decision,
    Edge,
    Hint,
    IndexPlay,
    Judgment,
    bets,
    move_name,
    move_phrase,
)
from holecard_client.counting.counts import Count, signed
from holecard_protocol.rules import Rules

_DELAY_S = 0.2  # rules that are only passed on the way to others are not worked out


def hint_sentence(decision: Decision, hint: Hint, *, brief: bool = False) -> str:
    """The best move, why, and what each move returns on the bet."""
    if hint.by_index:
        return index_hint_sentence(decision, hint.by_index)
    best = move_phrase(decision, next(iter(hint.returns))).upper()
    changed = ""
    if hint.instead_of:
        changed = f" in this shoe, though the chart says {move_phrase(decision, hint.instead_of)}"
    if brief:
        return f"Hint: {best}{changed}. ? says why."
    each = ", ".join(f"{move_name(move)} {net:+z.1%}" for move, net in hint.returns.items())
    return f"Hint: {best}{changed}. {_reason(hint)} Expected return: {each}."


def index_hint_sentence(decision: Decision, play: IndexPlay) -> str:
    return f"Hint: {move_phrase(decision, play.move).upper()}. Your index: {play.index}."


def index_miss_sentence(decision: Decision, play: IndexPlay) -> str:
    move = f"{move_phrase(decision, play.move)} with {decision.name}"
    return f"Coach: at this count, {move}. Your index: {play.index}."


def mistake_sentence(decision: Decision, judgment: Judgment) -> str:
    """The better move, the cost, and why."""
    better = f"better to {move_phrase(decision, judgment.best)} with {decision.name}"
    return f"Coach: {better}. That cost you {bets(judgment.cost)}. {_reason(judgment)}"


def _reason(found: Hint | Judgment) -> str:
    """Unless you are counting, the figures are not those of the shoe on the table."""
    why = found.reason
    return f"In a fresh shoe, {why[:1].lower()}{why[1:]}" if found.is_fresh else why


def count_sentence(count: Count, reading: Reading) -> str:
    """With the edge after it, it is short enough for a row of 80 columns."""
    running = f"Running count {signed(reading.running)}"
    if not count.is_balanced:
        return f"{running}."
    decks = f"{reading.decks_left:g} deck{'s' * (reading.decks_left != 1)}"
    return f"{running}, true {signed(reading.true)} ({decks} left)."


def shoe_edge_sentence(edge: Edge) -> str:
    """The edge of what is left of a shoe, and whose it is."""
    whose = "Your" if edge.percent < 0 else "House"
    return f"{whose} edge {'about ' * edge.estimate}{abs(edge.percent):.2f}%."


async def edge_sentence(advisor: Advisor, rules: Rules) -> str:
    """The house edge of a fresh shoe."""
    try:
        edge = await advisor.edge(rules)
    except NoAnswer:
        return "The house edge could not be worked out."
    figure = f"about {edge.percent:.2f}% (an estimate)" if edge.estimate else f"{edge.percent:.2f}%"
    return f"House edge with best play: {figure}{', in your favour' * (edge.percent < 0)}."


class Edges:
    """House edges for a screen, which cannot wait for them."""

    def __init__(self, advisor: Advisor, found: Callable[[], None]) -> None:
        self._advisor = advisor
        self._found = found
        self._known: dict[Rules, str] = {}
        self._wanted: Rules | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    def sentence(self, rules: Rules) -> str:
        """What is known now. If that is nothing, `found` is called when it is."""
        if rules not in self._known and rules != self._wanted:
            self._wanted = rules
            for task in self._tasks:
                task.cancel()
            task = asyncio.create_task(self._look_up(rules))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return self._known.get(rules, "House edge with best play: working it out...")

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _look_up(self, rules: Rules) -> None:
        await asyncio.sleep(_DELAY_S)
        self._known[rules] = await edge_sentence(self._advisor, rules)
        self._found()
