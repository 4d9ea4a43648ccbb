"""What standing, hitting and doubling return for every hand against one up card.

A peek tells the player something about the hole card, and so about every card to come. Rather
than condition each chance on it, a return here counts a round that the peek would have ended as
0. Moves still rank in the same order, and dividing by `Play.goes_on` gives the return that a
player who has seen the peek can expect.
"""

import functools
from typing import NamedTuple

import numpy as np

from holecard_client.odds.dealer import BLACKJACK_HOLE, final_totals_by_hand
from holecard_client.odds.hands import Floats, Hands, Mask, at_least_one, hands_with
from holecard_client.odds.prizes import prizes
from holecard_client.odds.second_chances import cheating_shift
from holecard_client.odds.shoe import ACE, TEN, Shoe, without
from holecard_protocol.rules import Rules

_DOUBLING_TOTALS = {"any": (0, 20), "9-11": (9, 11), "10-11": (10, 11)}


class Split(NamedTuple):
    """Where a split hand stands."""

    card: int
    others: int
    """How many more cards of that value are known to be out of the shoe."""
    hands: int
    """How many hands the seat holds."""


class Play(NamedTuple):
    """Each array has a place for each of `hands`. Returns are in units of the original bet."""

    hands: Hands
    may_hit: Mask
    may_double: Mask
    has_prize: Mask
    finals: Floats
    """By total from 17 to 21, then by hand: the chance that the dealer ends on it."""
    dealer_natural: Floats
    goes_on: Floats
    """The chance that no peek ends the round."""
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
    provokes = solver.hands.total >= 17
    if split is None:
        return solver.solve(solver.finals + shift * provokes)
    # One hand of 17 to 21 sets the dealer cheating against them all. How often another hand does
    # depends on how it is played, and that on how often the dealer cheats: go round to settle it.
    another_provokes = 0.5
    for _ in range(4):
        solved = solver.solve(solver.finals + shift * np.where(provokes, 1, another_provokes))
        another_provokes = 1 - (1 - solver.chance_to_end_on(provokes, solved)) ** (split.hands - 1)
    return solved


class _Solver:
    def __init__(self, rules: Rules, shoe: Shoe, up: int, split: Split | None) -> None:
        first = split.card if split else 0
        shoe = without(shoe, [up] + [first] * (split.others if split else 0))
        self.rules = rules
        self.hands = hands = hands_with(first)
        self.left = left = hands.left_in(shoe)
        self.finals = final_totals_by_hand(shoe, first, up, rules.dealer_hits_soft_17)
        self.prize = prizes(rules, hands, split=bool(split), doubled=False)
        self.doubled_prize = prizes(rules, hands, split=bool(split), doubled=True)

        in_shoe = at_least_one(left.sum(axis=0))
        is_hole = np.arange(1, 11)[:, None] == BLACKJACK_HOLE.get(up)
        holes = (left * is_hole).sum(axis=0)
        self.natural = holes / in_shoe
        self.goes_on = 1 - self.natural * peeks(rules, up)
        goes_on_after = 1 - (holes - is_hole) / at_least_one(in_shoe - 1) * peeks(rules, up)
        self.bust = (left / in_shoe * hands.busts * goes_on_after).sum(axis=0)
        self.draw = left / in_shoe * ~hands.busts

        split_ace = rules.split_aces if first == ACE else "hit_or_double"
        low, high = _DOUBLING_TOTALS[rules.double_on]
        self.may_hit = (hands.total < 21) & (self.prize == 0) & (split_ace != "one_card")
        self.may_double = (
            (hands.size >= 2 if rules.spanish_21 else hands.size == 2)
            & (low <= hands.total)
            & (hands.total <= high)
            & (split_ace == "hit_or_double" and (not split or rules.double_after_split))
        )

    def solve(self, finals: Floats) -> Play:
        """Work back from the longest hands, given the chances of the dealer's final totals."""
        hands = self.hands
        stand = self._settle(finals, self.prize)
        doubled = 2 * self._settle(finals, self.doubled_prize)
        if self.rules.spanish_21:
            doubled = np.maximum(doubled, -self.goes_on)  # the rescue
        double = (self.draw * doubled[hands.after]).sum(axis=0) - 2 * self.bust
        best = np.where(self.may_double, np.maximum(stand, double), stand)
        hit = np.empty_like(best)
        for some in reversed(hands.by_size):
            drawn = self.draw[:, some] * best[hands.after[:, some]]
            hit[some] = drawn.sum(axis=0) - self.bust[some]
            np.maximum(best[some], hit[some], out=best[some], where=self.may_hit[some])
        return Play(
            hands,
            self.may_hit,
            self.may_double,
            self.prize > 0,
            finals,
            self.natural,
            self.goes_on,
            stand,
            hit,
            double,
            best,
        )

    def _settle(self, finals: Floats, prize: Floats) -> Floats:
        """What each hand returns for each unit staked, if it takes no more cards."""
        against = np.sign(self.hands.total - np.arange(17, 22)[:, None])
        dealer_busts = 1 - finals.sum(axis=0)
        plain = dealer_busts + (finals * against).sum(axis=0) - self.natural * against[-1]
        without_natural = np.where(prize > 0, prize * (1 - self.natural), plain)
        unseen_natural = self.natural - (1 - self.goes_on)
        against_natural = np.where((prize > 0) & self.rules.spanish_21, prize, -1)
        returns: Floats = without_natural + unseen_natural * against_natural
        return returns

    def chance_to_end_on(self, endings: Mask, solved: Play) -> float:
        """How often a split hand ends as one of `endings`, and is left to the dealer's total."""
        hands = self.hands
        stands = endings & (self.prize == 0)
        rescued = self.rules.spanish_21 & (2 * solved.stand < -self.goes_on)
        doubles = self.may_double & (solved.double == solved.best)
        hits = (self.may_hit & (solved.hit == solved.best)) | (hands.size == 1)
        by_doubling = (self.draw * (stands & ~rescued)[hands.after]).sum(axis=0)
        chance = np.where(doubles, by_doubling, stands)
        for some in reversed(hands.by_size):
            by_hitting = (self.draw[:, some] * chance[hands.after[:, some]]).sum(axis=0)
            chance[some] = np.where(hits[some], by_hitting, chance[some])
        return float(chance[0])
