"""Shuffles many shoes, and plays each to its cut card."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from holecard_client.counting.lanes.dealer import Dealer
from holecard_client.counting.lanes.layout import (
    BLOCK,
    CARD_SLOTS,
    POSITION,
    RANKS,
    SIGHT,
    Cards,
    Lanes,
    position_of,
    sight_of,
)
from holecard_client.counting.lanes.tables import EVERY_COUNT, Table, Tables

NETS = np.arange(-128, 128)
"""Every net that a round can have is among these, in tenths of the bet."""


class Shoes:
    """Some shoes, laid out as the dealer reads them."""

    def __init__(self, shoes: int, size: int) -> None:
        self.number = shoes
        self.size = size
        self.cards: Cards = np.empty((-(-shoes // BLOCK), size, BLOCK), dtype=np.uint8)

    @classmethod
    def stacked(cls, rows: Cards) -> Self:
        """Those that have these cards, a row for each."""
        shoes = cls(*rows.shape)
        shoes.cards[:] = np.resize(rows, (len(shoes.cards), BLOCK, shoes.size)).swapaxes(1, 2)
        return shoes

    @classmethod
    def shuffled(cls, number: int, size: int, chance: np.random.Generator, used: int = 0) -> Self:
        """Each card becomes the low bits of a random key, and each shoe's keys are sorted.

        In one shoe of 5,000 two keys tie, which puts the lower of two neighbours first.
        Sorting is dear. So if a shoe is done with after about `used` cards, one shuffle is cut in
        several places that far apart, and each cut is a shoe.
        """
        shoes = cls(number, size)
        ranks = np.resize(np.array(RANKS, dtype=np.uint32), (BLOCK, size))
        cuts = max(size // (used or size), 1)
        for first in range(0, len(shoes.cards), cuts):
            block, *others = shoes.cards[first : first + cuts]
            bits = chance.bit_generator.random_raw(block.size // 2)
            keys = bits.view(np.uint32).reshape(BLOCK, size)
            keys &= np.uint32(2**32 - CARD_SLOTS)
            keys |= ranks
            keys.sort()
            block[:] = keys.T
            block &= CARD_SLOTS - 1
            for cut, other in enumerate(others, 1):
                np.concatenate([block[cut * used :], block[: cut * used]], out=other)
        return shoes

    def first_positions(self) -> Lanes:
        block, place = np.divmod(np.arange(self.number, dtype=np.int64), BLOCK)
        positions: Lanes = (block * self.size * BLOCK + place) * POSITION
        return positions

    def find(self, lanes: Lanes) -> tuple[Lanes, Lanes]:
        """The shoe of each lane, and how many cards it has dealt."""
        block, dealt, place = np.unravel_index(position_of(lanes), self.cards.shape)
        return block * BLOCK + place, dealt


class Round(NamedTuple):
    """One round of each shoe that got so far, in the order of the shoes."""

    counts: Table
    """When the bet was made, as places in `EVERY_COUNT`."""
    nets: Table
    ended: Lanes
    """The shoes whose last round this was."""


def play_rounds(
    tables: Tables, seats: int, shoes: Shoes, chance: np.random.Generator
) -> Iterator[Round]:
    """The first round of every shoe, then the second, until all have passed the cut card."""
    dealer = Dealer(tables, seats, shoes.cards)
    lanes = shoes.first_positions() + tables.first_sight * SIGHT
    while len(lanes):
        after, nets = dealer.play_round(lanes)
        sights = sight_of(after)
        spent = (sights >= tables.spent).nonzero()[0]
        if len(dry := spent[sights[spent] >= tables.dry]):
            nets[dry] = _play_again(tables, seats, shoes, lanes[dry], chance)
        yield Round(dealer.count(lanes) // SIGHT, nets, shoes.find(lanes[spent])[0])
        lanes = after.take((sights < tables.spent).nonzero()[0]) if len(spent) else after


def _play_again(
    tables: Tables, seats: int, shoes: Shoes, lanes: Lanes, chance: np.random.Generator
) -> Table:
    """The nets of rounds that ran their shoes dry, with the discards shuffled in behind."""
    dry, dealt = shoes.find(lanes)
    is_discard = np.arange(shoes.size) < dealt[:, None]
    order = np.where(is_discard, chance.random(is_discard.shape), -1).argsort(kind="stable")
    cards = shoes.cards[dry // BLOCK, :, dry % BLOCK]
    refilled = Shoes.stacked(np.take_along_axis(cards, order, axis=1))
    lanes = lanes % POSITION + refilled.first_positions()
    return Dealer(tables, seats, refilled.cards).play_round(lanes)[1]


def play_shoes(
    tables: Tables, seats: int, shoes: Shoes, chance: np.random.Generator, most_rounds: int
) -> Table:
    """By `EVERY_COUNT`, then by `NETS`: how many rounds ended so.

    Of more rounds than `most_rounds`, it keeps the first that one table would have come to.
    """
    outcomes = []
    rounds = np.zeros(shoes.number, dtype=np.int64)  # in each shoe
    for counts, nets, ended in play_rounds(tables, seats, shoes, chance):
        outcomes.append((counts * len(NETS) + (nets + len(NETS) // 2)).astype(np.uint16))
        rounds[ended] = len(outcomes)
    kept = np.diff(np.minimum(rounds.cumsum(), most_rounds), prepend=0)  # of each shoe's rounds
    shoes_with = np.bincount(kept, minlength=len(outcomes) + 1)[::-1].cumsum()[::-1]
    tally = np.zeros(len(EVERY_COUNT) * len(NETS), dtype=np.int64)
    for number, each in enumerate(outcomes, 1):
        found = np.bincount(each[: shoes_with[number]])
        tally[: len(found)] += found
    return tally.reshape(len(EVERY_COUNT), len(NETS))
