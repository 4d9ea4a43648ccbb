"""Works out the indices for any rules and count, from the calculator.

The calculator gives each move's return in three shoes: a fresh one, and those that are to be
expected at a high count and at a low one. A curve through the three gives the return at any count.
A move's index is the count from which making it gains most, over all the counts that a shoe brings.
"""

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from holecard_client.counting.counts import DECK, HI_LO, MOST_COUNT, PER_DECK, Count, DecksLeft
from holecard_client.counting.indices import PUBLISHED, Index, IndexList
from holecard_client.odds.by_chart import (
    Chart,
    Opening,
    chances_of_drawing_to,
    in_row,
    openings,
    wants,
)
from holecard_client.odds.edge import UP_CARDS, Row, house_edge, row_of
from holecard_client.odds.hands import Floats, Ints
from holecard_client.odds.moves import Spot
from holecard_client.odds.play import play
from holecard_client.odds.shoe import ACE, TEN, Shoe, fresh_shoe, without
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules

_TILT = 0.2  # the most by which a value's share differs between the fresh shoe and the other two
_TRUSTED = 2.5  # how many times further out than those shoes a curve is followed
_DEPTHS = 24  # how many points between the shuffle and the cut card are sampled
_LEAST_PENETRATION = 50  # a shoe that is hardly dealt has no counts to learn from
_MOST_UNITS = 12  # plays are ranked for someone who spreads from 1 unit to this
_WORTH_LISTING = 0.0003  # units for 100 rounds
_STANDING_ROWS = [*(("hard", n) for n in range(12, 18)), ("soft", 17), ("soft", 18)]


@dataclass(frozen=True)
class Ranked:
    index: Index
    worth: float
    """About what it adds to 100 rounds, in units, for someone who spreads from 1 to 12."""


class Found(NamedTuple):
    insurance_at: int | None
    insurance_worth: float
    ranked: tuple[Ranked, ...]
    """The most valuable first."""

    @property
    def indices(self) -> IndexList:
        return IndexList(self.insurance_at, tuple(each.index for each in self.ranked))


def named_indices(
    name: str,
    rules: Rules,
    count: Count,
    decks_left: DecksLeft = "half",
    ups: tuple[int, ...] = UP_CARDS,
) -> IndexList:
    """One of `LIST_NAMES`. The published numbers are Hi-Lo's, so other counts get their own."""
    if name == "none" or (name in PUBLISHED and count == HI_LO):
        return PUBLISHED[name]
    found = find_indices(rules, count, decks_left, ups).indices
    if name == "auto":
        return found
    named = {index.play for index in PUBLISHED[name].plays}
    return found._replace(plays=tuple(index for index in found.plays if index.play in named))


@functools.lru_cache(maxsize=16)
def find_indices(
    rules: Rules, count: Count, decks_left: DecksLeft = "half", ups: tuple[int, ...] = UP_CARDS
) -> Found:
    """For all up cards it takes a second or two. Raises `OptionError` for Spanish 21."""
    if rules.spanish_21:
        raise OptionError("Counts are made for decks of 52 cards, and Spanish 21 has no 10s.")
    finder = _Finder(rules, count, decks_left)
    ranked = [each for up in ups for each in finder.against(up)]
    ranked.sort(key=lambda each: -each.worth)
    return Found(*finder.insurance(), tuple(ranked))


class _Moments(NamedTuple):
    """The states that a shoe passes through, with a place in each array for each."""

    richness: Floats
    """Minus the mean tag of the unseen cards: for a balanced count, a 52nd of the true count."""
    counts: Ints
    staked: Floats
    """The units that 100 rounds stake in that state."""


def _moments(rules: Rules, count: Count, decks_left: DecksLeft) -> _Moments:
    size = DECK * rules.decks
    mean = count.imbalance / DECK
    variance = np.average((np.array(count.tags) - mean) ** 2, weights=PER_DECK)
    deepest = size * max(rules.penetration, _LEAST_PENETRATION) / 100
    seen = np.linspace(4, deepest, _DEPTHS).round()[:, None]
    unseen = size - seen
    # The sum of the tags that have been seen is close to normal.
    deviation = np.sqrt(variance * seen * unseen / (size - 1))
    step = 0.5 if any(tag % 1 for tag in count.tags) else 1
    reach = np.ceil(5 * deviation.max())
    tags_seen = (seen * mean).round() + np.arange(-reach, reach + step, step)
    chance = np.exp(-0.5 * ((tags_seen - seen * mean) / deviation) ** 2)
    chance /= chance.sum(axis=1, keepdims=True) * _DEPTHS

    richness = (tags_seen - size * mean) / unseen
    counts = count.true(count.start(rules.decks) + tags_seen, unseen, decks_left)
    units = np.clip(2 * DECK * (richness + mean) / np.sqrt(variance), 1, _MOST_UNITS)
    counts = counts.clip(-MOST_COUNT, MOST_COUNT).astype(np.int64)
    return _Moments(richness.ravel(), counts.ravel(), (100 * chance * units).ravel())


class _Finder:
    def __init__(self, rules: Rules, count: Count, decks_left: DecksLeft) -> None:
        self.rules = rules
        self.no_resplits = replace(rules, resplits=0)
        self.chart: Chart = house_edge(rules).chart
        self.fresh = fresh_shoe(rules)
        self.tags = np.array(count.tags, dtype=float)
        self.moments = _moments(rules, count, decks_left)
        lean = self.tags - count.imbalance / DECK
        tilt = _TILT * lean / np.abs(lean).max()
        poor, rich = (tuple((self.fresh * (1 + side * tilt)).tolist()) for side in (1, -1))
        self.shoes: list[Shoe] = [poor, self.fresh, rich]

    def against(self, up: int) -> Iterator[Ranked]:
        dealt = openings(self.rules, self.fresh, self.chart, up)
        for row, move, gain in (*self._first_moves(up, dealt), *self._stands(up, dealt)):
            at, gained = self._best_index(gain)
            by_chart = (self.moments.staked * gain).sum() * wants(self.chart, row, up, move)
            if (worth := gained - by_chart) >= _WORTH_LISTING and at is not None:
                yield Ranked(Index(row, up, move, at), float(worth))

    def insurance(self) -> tuple[int | None, float]:
        if not self.rules.insurance and not self.rules.even_money:
            return None, 0.0
        left = [without(shoe, [ACE]) for shoe in self.shoes]
        gains = [(3 * shoe[TEN - 1] / sum(shoe) - 1) / 2 for shoe in left]
        offered = self.fresh[ACE - 1] / sum(self.fresh)
        if not self.rules.insurance:  # only a natural has the offer
            offered *= 2 * offered * self.fresh[TEN - 1] / sum(self.fresh)
        return self._best_index(offered * self._curve(np.array(left), gains))

    def _first_moves(self, up: int, dealt: list[Opening]) -> Iterator[tuple[Row, str, Floats]]:
        """What surrendering, splitting and doubling gain in each row, at each moment."""
        gains: dict[tuple[Row, str], Floats] = defaultdict(lambda: np.zeros(1))
        for spot, chance, by_chart, legal in dealt:
            # Where a split breaks even, so does a resplit, which would only put a kink in the
            # curve. Eights differ: they may be surrendered at first, and not after a split.
            rules = self.rules if spot.cards == (8, 8) else self.no_resplits
            spots = [Spot(rules, shoe, spot.cards, up) for shoe in self.shoes]
            left = np.array([without(shoe, [up, *spot.cards]) for shoe in self.shoes])
            returns = {m: self._curve(left, [s.before_peek(m) for s in spots]) for m in legal}
            pair = row_of(spot.cards)
            is_split = "split" in legal and wants(self.chart, pair, up, "split")
            total = row_of(spot.cards, as_pair=False)
            rows = {"surrender": pair if is_split else total, "split": pair, "double": total}
            for move, row in rows.items():  # each is weighed against those that come after it
                if move in legal and not (move == "double" and by_chart in ("surrender", "split")):
                    gain = returns.pop(move) - np.max(list(returns.values()), axis=0)
                    gains[row, move] = gains[row, move] + gain * chance
        return ((row, move, gain) for (row, move), gain in gains.items())

    def _stands(self, up: int, dealt: list[Opening]) -> Iterator[tuple[Row, str, Floats]]:
        """What standing gains over hitting, in the hands of any size that are left to choose."""
        chances = chances_of_drawing_to(self.rules, self.fresh, self.chart, up)
        for spot, chance, by_chart, _ in dealt:
            chances[spot.place] += chance * (by_chart in ("hit", "stand"))
        plays = [play(self.rules, shoe, up) for shoe in self.shoes]
        for row in _STANDING_ROWS:
            weights = chances * in_row(plays[0], row) * plays[0].may_hit
            if weights.any():
                held = np.average(plays[0].hands.counts, axis=1, weights=weights)
                left = np.array([without(shoe, [up]) for shoe in self.shoes]) - held
                gains = [float(((each.stand - each.hit) * weights).sum()) for each in plays]
                yield row, "stand", self._curve(left, gains)

    def _curve(self, left: Floats, values: list[float]) -> Floats:
        """A figure at each moment, from its value when the three shoes have these cards unseen."""
        low, middle, high = -(left * self.tags).sum(axis=1) / left.sum(axis=1)
        reach = _TRUSTED * (high - middle)
        x = self.moments.richness.clip(middle - reach, middle + reach)
        slope = (values[1] - values[0]) / (middle - low)
        bend = ((values[2] - values[1]) / (high - middle) - slope) / (high - low)
        curve: Floats = values[0] + (x - low) * (slope + bend * (x - middle))
        return curve

    def _best_index(self, gain: Floats) -> tuple[int | None, float]:
        """The count from which a move gains most, and what it gains. None is always or never."""
        lowest = int(self.moments.counts.min())
        by_count = np.bincount(self.moments.counts - lowest, self.moments.staked * gain)
        from_count = by_count[::-1].cumsum()[::-1]
        best = int(from_count.argmax())
        if from_count[best] <= max(from_count[0], 0):
            return None, 0.0
        return lowest + best, float(from_count[best])
