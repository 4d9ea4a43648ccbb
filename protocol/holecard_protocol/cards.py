"""Cards, written rank then suit (`As`, `Td`, `7c`), and what a hand of them totals."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

RANKS = "A23456789TJQK"
SUITS = "shdc"
SUIT_SIGNS = dict(zip(SUITS, "♠♥♦♣", strict=True))
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)

if TYPE_CHECKING:
    Card = str
else:
    Card = Literal[DECK]  # so that a message with any other text for a card is refused

POINTS = {card: min(RANKS.index(card[0]) + 1, 10) for card in DECK}
"""What each card counts, with an Ace as 1."""

_ACES = frozenset("A" + suit for suit in SUITS)
_SUIT_LETTERS = str.maketrans("♠♥♦♣♤♡♢♧", SUITS * 2, "\ufe0e\ufe0f")


def parse_card(text: str) -> Card:
    """Read a card as people write it: `Td`, `10d`, `TD` or `10♦`."""
    plain = text.strip().translate(_SUIT_LETTERS).replace("10", "T", 1)
    card = plain[:1].upper() + plain[1:].lower()
    if card not in POINTS:
        raise ValueError(f"{text!r} is not a card. Write the rank, then the suit: As, Td, 7c.")
    return card


def count(cards: Sequence[Card]) -> tuple[int, bool]:
    """The hand's total, and whether it is soft: an Ace in it counts 11."""
    points = 0
    for card in cards:
        points += POINTS[card]
    if points <= 11 and not _ACES.isdisjoint(cards):
        return points + 10, True
    return points, False


def total(cards: Sequence[Card]) -> int:
    """A hand's total. An Ace counts 11 unless that would bust it."""
    return count(cards)[0]


def is_ace(card: Card) -> bool:
    return card[0] == "A"


def is_natural(cards: Sequence[Card], *, split: bool = False) -> bool:
    return len(cards) == 2 and not split and count(cards)[0] == 21
