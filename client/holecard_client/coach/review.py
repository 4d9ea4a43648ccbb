"""Adds up judgments and results, for `/review` and `holecard review`."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from holecard_client.coach.decisions import Decision, Edge, Judgment, bets, move_name
from holecard_protocol.rules import Rules

LISTED_MISTAKES = 7
PRACTICE = {
    "counts": "Running counts",
    "bets": "Bets, by your ramp",
    "plays": "Moves, by your indices",
}
"""The skills that `/count hidden` judges."""


@dataclass
class _Account:
    """The rounds that were played in one unit: credits, or in Free Play a bet of 1."""

    rounds: int = 0
    net: float = 0.0
    mistakes: float = 0.0
    staked: dict[Rules, int] = field(default_factory=dict)  # first bets


@dataclass
class _Habit:
    """One mistake, however often it was made."""

    times: int = 0
    cost: float = 0.0


class Review:
    """Its size depends on how many kinds of mistake there were, and not on how long the play."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.cost = 0.0
        self._credits = _Account()
        self._free = _Account()
        self._habits: dict[tuple[str, str, str], _Habit] = {}

    def add_decision(self, decision: Decision, judgment: Judgment, bet: int | None) -> None:
        """`bet` is the round's first, or None in Free Play."""
        self.counts["decisions"] += 1
        if not judgment.is_mistake:
            return
        self.counts["mistakes"] += 1
        self.cost += judgment.cost
        self._account(bet).mistakes += judgment.cost * (bet or 1)
        habit = self._habits.setdefault((decision.name, judgment.played, judgment.best), _Habit())
        habit.times += 1
        habit.cost += judgment.cost

    def add_round(self, rules: Rules, bet: int | None, net: float) -> None:
        """`net` is in credits, or in Free Play what a bet of 1 would have come to."""
        account = self._account(bet)
        account.rounds += 1
        account.net += net
        account.staked[rules] = account.staked.get(rules, 0) + (bet or 1)

    @property
    def rounds(self) -> int:
        return self._credits.rounds + self._free.rounds

    @property
    def rules(self) -> set[Rules]:
        """Those whose edges `lines` needs."""
        return {*self._credits.staked, *self._free.staked}

    def summary(self) -> str:
        """The accuracy, in a line."""
        decisions = self.counts["decisions"]
        mistakes = self.counts["mistakes"]
        if not decisions:
            return "No decision of yours has been judged."
        right = f"{decisions - mistakes:,} of {decisions:,} decision{'s' * (decisions > 1)} right"
        cost = f" Mistakes cost {bets(self.cost)}." if mistakes else ""
        return f"Accuracy {accuracy(decisions, mistakes)}: {right}.{cost}"

    def lines(self, edges: Mapping[Rules, Edge], *, to_unfold: str | None) -> list[str]:
        """The whole review, for 80 columns. `edges` has the house edge of each of `rules`.

        With `to_unfold`, which is what to type to see them, the lesser mistakes share a line.
        """
        lines = [self.summary()]
        practice = skill_lines("With the count hidden", PRACTICE, self.counts)
        for table in (practice, self._dearest(to_unfold), self._luck_and_play(edges)):
            lines += ["", *table] if table else []
        return lines

    def _dearest(self, to_unfold: str | None) -> list[str]:
        """A table of the mistakes that cost the most in all."""
        if not self._habits:
            return []
        ranked = sorted(self._habits.items(), key=lambda item: -item[1].cost)
        lines = [f"{'Dearest mistakes':<28}{'You chose':<12}{'Better':<12}{'Times':>6}{'Cost':>18}"]
        listed = LISTED_MISTAKES if to_unfold else len(ranked)
        for (hand, played, best), habit in ranked[:listed]:
            moves = f"{move_name(played):<12}{move_name(best):<12}"
            lines.append(f"  {hand:<26}{moves}{habit.times:>6,}{bets(habit.cost):>18}")
        if rest := [habit for _, habit in ranked[listed:]]:
            times = sum(habit.times for habit in rest)
            cost = sum(habit.cost for habit in rest)
            lines.append(f"  {'All the others':<50}{times:>6,}{bets(cost):>18}")
            lines.append(f"  {to_unfold} lists every mistake.")
        return lines

    def _luck_and_play(self, edges: Mapping[Rules, Edge]) -> list[str]:
        """A table that splits the result into the house edge, mistakes and luck."""
        played = [account for account in (self._credits, self._free) if account.rounds]
        if not played:
            return []
        columns = [_parts(account, edges) for account in played]
        headings = ("Credits" if a is self._credits else "Free Play, in bets" for a in played)
        title = f"Luck and play in {self.rounds:,} round{'s' * (self.rounds != 1)}"
        lines = [f"{title:<36}" + "".join(f"{heading:>20}" for heading in headings)]
        for place, name in enumerate(("The house edge", "Your mistakes", "Luck", "Result")):
            lines.append(f"  {name:<34}" + "".join(f"{c[place]:>+z20,.1f}" for c in columns))
        return lines

    def _account(self, bet: int | None) -> _Account:
        return self._free if bet is None else self._credits


def accuracy(decisions: int, mistakes: int) -> str:
    """As a percent. It is rounded down, so that only flawless play reads 100%."""
    return f"{math.floor(1000 * (decisions - mistakes) / decisions) / 10:g}%"


def marked(skill: str, is_right: bool) -> Counter[str]:
    """What one answer adds to a review's counts, or to the record."""
    return Counter({skill: 1, f"{skill}_missed": int(not is_right)})


def skill_lines(title: str, skills: Mapping[str, str], counts: Counter[str]) -> list[str]:
    """A table of the skills that have been tried, or nothing."""
    lines = []
    for skill, name in skills.items():
        if asked := counts[skill]:
            missed = counts[f"{skill}_missed"]
            right = f"{asked - missed:,} of {asked:,}"
            lines.append(f"  {name:<23}{right:>12}{accuracy(asked, missed):>7}")
    return [f"{title:<25}{'Right':>12}", *lines] if lines else []


def _parts(account: _Account, edges: Mapping[Rules, Edge]) -> list[float]:
    """Rounded first, so that the figures add up as they are shown."""
    kept = sum(edges[rules].percent / 100 * staked for rules, staked in account.staked.items())
    house = round(-kept, 1)
    mistakes = round(-account.mistakes, 1)
    return [house, mistakes, account.net - house - mistakes, account.net]
