"""What standing, hitting and doubling return for every hand against one up card.

A peek tells the player something about the hole card, and so about every card to come. Rather
than condition each chance on it, a return here counts a round that the peek would have ended as
0. Moves still rank in the same order, and dividing by `Play.goes_on` gives the return that a
player who has seen the peek can expect.
"""

import functools
from typing import NamedTuple

import numpy as np

from holecard_client.odds.dealer import (
    BLACKJACK_HOLE,
    FINAL_TOTALS,
    STANDS_ON,
    final_totals_by_hand,
)
from holecard_client.odds.hands import Floats, Hands, Mask, at_least_one, hands_with
from holecard_client.odds.prizes import prizes
from holecard_client.odds.second_chances import cheating_shift
from holecard_client.odds.shoe import ACE, BEST_TOTAL, TEN, VALUES, Shoe, without
from holecard_protocol.rules import Rules

DOUBLING_TOTALS = {"any": (0, BEST_TOTAL - 1), "9-11": (9, 11), "10-11": (10, 11)}
_REFINEMENTS = 4  # of how often a split hand sets the dealer cheating


class Split(NamedTuple):
    """Where a split hand stands."""

    card: int
    others: int
    """How many more cards of that value are known to be out of the shoe."""
    hands: int
    """How many hands the seat holds."""


class Standing(NamedTuple):
    """By hand: the chances if it takes no more cards. What they lack of `goes_on` is a push."""

    dealer_busts: Floats
    wins: Floats
    loses: Floats

    def returns(self, prize: Floats) -> Floats:
        """For each unit staked. A win without a prize pays 1."""
        returns: Floats = self.wins * np.maximum(prize, 1) - self.loses
        return returns


class Play(NamedTuple):
    """Each array has a place for each of `hands`. Returns are in units of the original bet."""

    hands: Hands
    may_hit: Mask
    may_double: Mask
    has_prize: Mask
    dealer_natural: Floats
    goes_on: Floats
    """The chance that no peek ends the round."""
    busts: Floats
    """The chance that the next card is a bust."""
    draw: Floats
    """By value, then by hand: the chance that the next card is that one, and no bust."""
    standing: Standing
    stand: Floats
    hit: Floats
    double: Floats
    best: Floats


def peeks(rules: Rules, up: int) -> bool:
    """Whether the dealer checks for a natural under this up card."""
    return (up == ACE and rules.peek_on_ace) or (up == TEN and rules.peek_on_ten)


def play(rules: Rules, shoe: Shoe, up: int, split: Split | None = None) -> Play:
    """The returns of every hand in a round that is dealt from `shoe`."""
    if split and not rules.second_chances:
        split = split._replace(hands=2)  # only a cheating dealer cares, so share one answer
    return _play(rules, shoe, up, split)


@functools.lru_cache(maxsize=256)
def _play(rules: Rules, shoe: Shoe, up: int, split: Split | None) -> Play:
    solver = _Solver(rules, shoe, up, split)
    if not rules.second_chances:
        return solver.solve(solver.finals)
    shift = cheating_shift(without(shoe, [up]), solver.left, up, rules.dealer_hits_soft_17)
    provokes = solver.hands.total >= STANDS_ON
    if split is None:
        return solver.solve(solver.finals + shift * provokes)
    # One hand of 17 to 21 sets the dealer cheating against them all. How often another hand does
    # depends on how it is played, and that on how often the dealer cheats: go round to settle it.
    another_provokes = 0.5
    for _ in range(_REFINEMENTS):
        solved = solver.solve(solver.finals + shift * np.where(provokes, 1, another_provokes))
        another_provokes = 1 - (1 - solver.chance_to_end_on(provokes, solved)) ** (split.hands - 1)
    return solved


class _Solver:
    """Holds all that does not depend on the dealer's totals, since cheating changes those."""

    def __init__(self, rules: Rules, shoe: Shoe, up: int, split: Split | None) -> None:
        first = split.card if split else 0
        shoe = without(shoe, [up] + [first] * (split.others if split else 0))
        self.rules = rules
        self.hands = hands = hands_with(first)
        self.left = left = hands.left_in(shoe)
        self.finals = final_totals_by_hand(shoe, first, up, rules.dealer_hits_soft_17)
        self.prize = prizes(rules, first, doubled=False)
        self.doubled_prize = prizes(rules, first, doubled=True)
        self.has_prize = self.prize > 0

        in_shoe = at_least_one(left.sum(axis=0))
        is_hole = np.array(VALUES)[:, None] == BLACKJACK_HOLE.get(up, 0)
        holes = (left * is_hole).sum(axis=0)
        self.natural = holes / in_shoe
        self.goes_on = 1 - self.natural * peeks(rules, up)
        # These two are by the value of the next card, and then by hand.
        next_card = left / in_shoe
        goes_on_after = (
            1 - (holes - is_hole) / at_least_one(in_shoe - 1) if peeks(rules, up) else 1.0
        )
        self.busts = (next_card * hands.busts * goes_on_after).sum(axis=0)
        self.draw = next_card * ~hands.busts

        split_ace = rules.split_aces if first == ACE else "hit_or_double"
        low, high = DOUBLING_TOTALS[rules.double_on]
        self.may_hit = (hands.total < BEST_TOTAL) & ~self.has_prize & (split_ace != "one_card")
        self.may_double = (
            (hands.size >= 2 if rules.spanish_21 else hands.size == 2)
            & (low <= hands.total)
            & (hands.total <= high)
            & (split_ace == "hit_or_double" and (not split or rules.double_after_split))
        )

    def solve(self, finals: Floats) -> Play:
        """Work back from the longest hands, given the chances of the dealer's final totals."""
        hands = self.hands
        standing = self._standing(finals)
        stand = standing.returns(self.prize)
        doubled = 2 * standing.returns(self.doubled_prize)
        if self.rules.spanish_21:
            doubled = np.maximum(doubled, -self.goes_on)  # the rescue
        double = (self.draw * doubled[hands.after]).sum(axis=0) - 2 * self.busts
        best = np.where(self.may_double, np.maximum(stand, double), stand)
        hit = np.empty_like(best)
        for some in reversed(hands.by_size):
            drawn = self.draw[:, some] * best[hands.after[:, some]]
            hit[some] = drawn.sum(axis=0) - self.busts[some]
            np.maximum(best[some], hit[some], out=best[some], where=self.may_hit[some])
        return Play(
            hands=hands,
            may_hit=self.may_hit,
            may_double=self.may_double,
            has_prize=self.has_prize,
            dealer_natural=self.natural,
            goes_on=self.goes_on,
            busts=self.busts,
            draw=self.draw,
            standing=standing,
            stand=stand,
            hit=hit,
            double=double,
            best=best,
        )

    def _standing(self, finals: Floats) -> Standing:
        total = self.hands.total
        dealer_busts = 1 - finals.sum(axis=0)
        wins = dealer_busts + (finals * (FINAL_TOTALS[:, None] < total)).sum(axis=0)
        pushes = (finals * (FINAL_TOTALS[:, None] == total)).sum(axis=0)
        pushes -= self.natural * (total == BEST_TOTAL)  # a natural beats any other 21
        # A prize loses only to a natural, and in Spanish 21 not even to that.
        wins_prize = self.goes_on if self.rules.spanish_21 else 1 - self.natural
        wins = np.where(self.has_prize, wins_prize, wins)
        return Standing(dealer_busts, wins, self.goes_on - wins - pushes * ~self.has_prize)

    def chance_to_end_on(self, endings: Mask, solved: Play) -> float:
        """How often a split hand ends as one of `endings`, and is left to the dealer's total."""
        hands = self.hands
        stands = endings & ~self.has_prize
        rescued = self.rules.spanish_21 & (2 * solved.stand < -self.goes_on)
        doubles = self.may_double & (solved.double == solved.best)
        hits = (self.may_hit & (solved.hit == solved.best)) | (hands.size == 1)
        by_doubling = (self.draw * (stands & ~rescued)[hands.after]).sum(axis=0)
        chance = np.where(doubles, by_doubling, stands)
        for some in reversed(hands.by_size):
            by_hitting = (self.draw[:, some] * chance[hands.after[:, some]]).sum(axis=0)
            chance[some] = np.where(hits[some], by_hitting, chance[some])
        return float(chance[0])
