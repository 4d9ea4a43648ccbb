"""The tables that a game is played from. They are flat, as numpy looks up nothing faster."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from holecard_client.counting.counts import DECK, MOST_COUNT, PER_DECK, Count, DecksLeft
from holecard_client.counting.indices import IndexList
from holecard_client.counting.lanes import hands
from holecard_client.counting.lanes.hands import HANDS, NUMBER, Hand, value_of
from holecard_client.counting.lanes.layout import (
    CARD_SLOTS,
    HAND_SLOTS,
    NEXT_CARD,
    PEEKED,
    RANKS,
    SIGHT,
    UP,
    Lanes,
)
from holecard_client.odds.by_chart import Chart, chart_move
from holecard_client.odds.edge import row_of
from holecard_client.odds.play import peeks
from holecard_client.odds.shoe import VALUES
from holecard_protocol.rules import Rules

Table = NDArray[Any]

EVERY_COUNT = np.arange(-MOST_COUNT, MOST_COUNT + 1)
"""Arrays hold a count as its place here."""
STAND = 0

_MOVES = ("stand", "hit", "double", "split", "surrender")
SURRENDERS = _MOVES.index("surrender") * HAND_SLOTS * CARD_SLOTS
"""The first `move_row` that is a surrender."""


def move_row(hand: Hand, move: str) -> int:
    """Where `Tables.changes` has this move. Every stand is `STAND`."""
    place = _MOVES.index(move)
    return place and (place * HAND_SLOTS + NUMBER[hand]) * CARD_SLOTS


class Tables:
    """One way to play one game. What is added to a lane is called a change."""

    def __init__(
        self, rules: Rules, chart: Chart, count: Count, decks_left: DecksLeft, indices: IndexList
    ) -> None:
        self.rules = rules
        self.size = DECK * rules.decks
        self.insurance_at = indices.insurance_at
        self.has_indices = bool(indices.plays)

        sights = _Sights(count, rules.decks)
        self.first_sight = sights.first
        self.spent = sights.width * (rules.penetration * self.size // 100 + 1)
        """From this sight on, the shoe is due a shuffle."""
        self.dry = sights.width * (self.size + 1)
        """From this sight on, it has dealt more cards than it had."""
        self.counts = sights.counts(decks_left)
        """By sight: where that count's moves begin in `by_index`."""
        self._see = {rank: sights.step(value_of(rank)) * SIGHT for rank in RANKS}

        # By two cards.
        self.dealt = _by_two_cards(lambda a, b: self._see[a] + self._see[b] + 2 * NEXT_CARD)
        self.hand = _by_two_cards(self._number_of)
        self.split_hand = _by_two_cards(lambda a, b: self._number_of(a, b, split=True))
        self.dealer_dealt = _by_two_cards(self._dealer_dealt)
        self.hole_turned = _by_two_cards(
            lambda up, hole: self._see[hole] + self._number_of(up, hole)
        )
        self.up_value = _by_two_cards(lambda up, _: value_of(up))
        self.peeks = _by_two_cards(lambda up, _: peeks(rules, value_of(up))).astype(bool)

        # By hand.
        self.waits = _by_hand(lambda hand: hand.waits_for_dealer)
        self.is_natural = _by_hand(lambda hand: hand.is_natural)
        self.split_rank = _by_hand(lambda hand: hand.pair * (hand.stage == "splitting"))
        self.unpaired = _by_hand(lambda hand: NUMBER.get(hand._replace(pair=0), 0))
        self.by_dealer = _by_hand(
            lambda hand: move_row(hand, "hit") * hands.dealer_draws(rules, hand)
        ).astype(np.int16)
        self.dealer_draws = self.by_dealer.take(self.hand) != STAND
        """By two cards."""

        self.by_index = _moves(rules, chart, indices)
        """By count, then by spot: the `move_row` of the counter's move."""
        self.by_chart = _moves(rules, chart, IndexList())[:SIGHT].copy()
        """By spot: the `move_row` of any other seat's move."""
        self.changes = self._changes()
        """By `move_row`, then by the next card."""
        self.nets = np.zeros((HAND_SLOTS, HAND_SLOTS), dtype=np.int16)
        """By the player's hand, then by the dealer's."""
        for number, hand in enumerate(HANDS):
            self.nets[number, : len(HANDS)] = [hands.net_tenths(rules, hand, d) for d in HANDS]

    def _number_of(self, first: int, second: int, *, split: bool = False) -> int:
        any_tens = self.rules.split_any_tens
        return NUMBER[hands.two_cards(first, second, any_tens=any_tens, split=split)]

    def _dealer_dealt(self, up: int, hole: int) -> int:
        shown = value_of(up)
        if peeks(self.rules, shown) and HANDS[self._number_of(up, hole)].is_natural:
            shown = PEEKED
        return shown * UP + self._see[up] + 2 * NEXT_CARD

    def _changes(self) -> Lanes:
        changes = np.zeros(len(_MOVES) * HAND_SLOTS * CARD_SLOTS, dtype=np.int64)
        for hand in HANDS:
            for move in hands.legal_moves(self.rules, hand):
                for rank in RANKS:
                    change = NUMBER[hands.after(hand, move, rank)] - NUMBER[hand]
                    if move in ("hit", "double"):
                        change += self._see[rank] + NEXT_CARD
                    changes[move_row(hand, move) + rank] = change
        return changes


class _Sights:
    """A sight is a place in a grid: the cards seen down its side, their running count along it."""

    def __init__(self, count: Count, decks: int) -> None:
        self._count = count
        self._decks = decks
        # A count whose tags have halves is kept doubled, so that it is a whole number.
        self._places = 2 if any(tag % 1 for tag in count.tags) else 1
        self._tags = [round(tag * self._places) for tag in count.tags]
        sums = [tag * cards * decks for tag, cards in zip(self._tags, PER_DECK, strict=True)]
        margin = max(map(abs, self._tags))  # for the card that runs a shoe dry
        self.first = margin - sum(each for each in sums if each < 0)
        self.width = sum(map(abs, sums)) + 2 * margin + 1

    def step(self, value: int) -> int:
        return self.width + self._tags[value - 1]

    def counts(self, decks_left: DecksLeft) -> Table:
        count = self._count
        size = DECK * self._decks
        start = count.start(self._decks)
        running = start + (np.arange(self.width) - self.first) / self._places
        grid = np.empty((size + 1, self.width), dtype=np.int32)
        for seen in range(size):
            grid[seen] = count.true(running, size - seen, decks_left)
        grid[size] = count.true(start, size, decks_left)  # a shoe that ran dry is counted as fresh
        grid.clip(-MOST_COUNT, MOST_COUNT, out=grid)  # in place, as large tags make it large
        grid += MOST_COUNT
        grid *= SIGHT
        return grid.ravel()


def _by_two_cards(entry: Callable[[int, int], int]) -> Lanes:
    table = np.zeros((CARD_SLOTS, CARD_SLOTS), dtype=np.int64)
    table[1 : len(RANKS) + 1, 1 : len(RANKS) + 1] = [[entry(a, b) for b in RANKS] for a in RANKS]
    return table.ravel()


def _by_hand(entry: Callable[[Hand], int]) -> Table:
    return np.array([entry(hand) for hand in HANDS])


def _moves(rules: Rules, chart: Chart, indices: IndexList) -> Table:
    table = np.full((len(EVERY_COUNT), SIGHT // UP, HAND_SLOTS), STAND, dtype=np.int16)
    for number, hand in enumerate(HANDS):
        if not (legal := hands.legal_moves(rules, hand)):
            continue
        rows = row_of(hand.values), row_of(hand.values, as_pair=False)
        plays = [index for index in indices.plays if index.row in rows]
        for up in VALUES:
            here = IndexList(plays=tuple(index for index in plays if index.up == up))
            for count in sorted({-MOST_COUNT, *(index.at for index in here.plays)}):
                move = chart_move(chart, hand.values, up, [*legal, "stand"], here.overrides(count))
                table[count + MOST_COUNT :, up, number] = move_row(hand, move)
    return table.ravel()
