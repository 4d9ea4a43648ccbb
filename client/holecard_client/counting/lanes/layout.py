"""What a lane holds. From the lowest bits of its one number up:

hand       8 bits   the hand that is being played, by its place in `hands.HANDS`
up         4 bits   the dealer's up card, by value, or `PEEKED`
sight     24 bits   how many cards have been seen, and their running count: see `Tables.counts`
position  27 bits   where the next card is, among those of all the shoes

With all four in one array, a card costs one addition, and dropping the lanes that have finished
costs one copy. Most of the time goes in such copies.
"""

import numpy as np
from numpy.typing import NDArray

Lanes = NDArray[np.int64]
Cards = NDArray[np.uint8]
"""Ranks, from 1 for an Ace to 13 for a King."""

RANKS = range(1, 14)
CARD_SLOTS = 16
"""A table has this many places for a rank, so that two ranks make one byte."""

HAND_SLOTS = 1 << 8
UP = HAND_SLOTS
SIGHT = UP << 4
POSITION = SIGHT << 24
"""Each of these three is what adds 1 to its field."""

BLOCK = 128
"""So many shoes lie interleaved: all their first cards, then all their second cards, and so on.
Shoes are dealt at much the same pace, so the cards of a round then lie close together in memory."""
NEXT_CARD = BLOCK * POSITION

PEEKED = 0
"""In place of the up card, once a peek has found a natural. Every hand stands against it."""


def hand_of(lanes: Lanes) -> Lanes:
    return lanes & (UP - 1)


def spot_of(lanes: Lanes) -> Lanes:
    """The hand and the up card together."""
    return lanes & (SIGHT - 1)


def sight_of(lanes: Lanes) -> Lanes:
    return (lanes & (POSITION - 1)) >> (SIGHT - 1).bit_length()


def position_of(lanes: Lanes) -> Lanes:
    return lanes >> (POSITION - 1).bit_length()
