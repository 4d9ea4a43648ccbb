"""What a shoe holds, fresh or once some cards have left it.

Here a card is only its value, from 1 for an Ace to 10.
"""

import contextlib
import functools
import math
import re
from collections.abc import Iterable, Sequence

from holecard_protocol.cards import POINTS, parse_card
from holecard_protocol.rules import Rules

Shoe = tuple[float, ...]
"""How many cards of each value are left, Aces first. The average shoe for a count has fractions."""
Seen = str | Iterable[str]
"""Cards that have left the shoe: `"5 5 K A"`, or a list such as `["5", "Kh"]`."""

ACE = 1
TEN = 10
VALUES = range(ACE, TEN + 1)
SUITS = 4
BEST_TOTAL = 21
SOFT_POINTS = 10
"""What an Ace adds to a total by counting 11."""

_VALUE_OF_RANK = dict(zip("A23456789TJQK", (*VALUES, TEN, TEN, TEN), strict=True))
_WORD = re.compile(r"(?:\s[xX×*]\s(?=\w)|[^\s,;/+\[\]()'\"])+")
_CARD = re.compile(r"(?:10|[2-9ATJQK])(?:[shdc♠♥♦♣♤♡♢♧][\ufe0e\ufe0f]?)?", re.IGNORECASE)
_MOST_SEEN = 10_000
_PLURALS = ("Aces", "twos", "threes", "fours", "fives", "sixes", "sevens", "eights", "nines")
_ROUND_POINTS = 41  # a hand of 20, a dealer's two cards, and one more card to hit
_MOST_DISCARDS_POINTS = 50  # a dealer who takes five second chances


def read_card(text: str) -> str:
    """A card as people write it, made exact: `Td`, or `T` if it came with no suit."""
    if isinstance(text, str):
        if text in POINTS:
            return text
        if (rank := text.strip().upper().replace("10", "T")) in _VALUE_OF_RANK:
            return rank
        with contextlib.suppress(ValueError):
            return parse_card(text[:60])
    raise ValueError(
        f"{text!r:.60} is not a card. Write each by itself, with or without its suit: 5 K As Td."
    )


def read_seen(seen: Seen | None) -> list[str]:
    """Each of the cards, as `read_card` gives it: from `5 5 K A`, `55KA`, `AsKd` or `4x5`."""
    cards: list[str] = []
    for text in [seen] if isinstance(seen, str) else () if seen is None else seen:
        for word in _WORD.findall(str(text)):
            cards += _cards_in("".join(word.split()))
            if len(cards) > _MOST_SEEN:
                raise ValueError(f"That is over {_MOST_SEEN:,} cards, far more than a shoe holds.")
    return cards


def _cards_in(word: str) -> list[str]:
    if repeated := re.fullmatch(r"([0-9]{1,3})[x×*](.+)", word, re.IGNORECASE):
        return [read_card(repeated[2])] * int(repeated[1])  # the count comes first, as in 4x5...
    if repeated := re.fullmatch(r"(.+)[x×*]([0-9]{1,3})", word, re.IGNORECASE):
        return [read_card(repeated[1])] * int(repeated[2])  # ...unless it cannot, as in Kx4
    run = _CARD.findall(word)
    is_run = "".join(run) == word and "jack" not in word.lower()  # which spells J, Ac and K
    return [read_card(card) for card in (run if is_run else [word])]


def value_of(card: str) -> int:
    """The value of a card that `read_card` gave."""
    return _VALUE_OF_RANK[card[0]]


def value_name(value: int) -> str:
    """A value as a chart writes it."""
    return "A" if value == ACE else str(value)


def total_of(values: Sequence[int]) -> tuple[int, bool]:
    """The total of a hand, and whether it is soft."""
    points = sum(values)
    is_soft = ACE in values and points + SOFT_POINTS <= BEST_TOTAL
    return points + SOFT_POINTS * is_soft, is_soft


@functools.lru_cache(maxsize=128)
def fresh_shoe(rules: Rules) -> Shoe:
    """The shoe just after a shuffle."""
    of_a_rank = SUITS * rules.decks
    ten_ranks = "JQK" if rules.spanish_21 else "TJQK"
    return tuple(of_a_rank * (len(ten_ranks) if value == TEN else 1) for value in VALUES)


def without(shoe: Shoe, values: Iterable[int]) -> Shoe:
    """The shoe less these cards. A count goes below 0 if it does not hold them."""
    left = list(shoe)
    for value in values:
        left[value - 1] -= 1
    return tuple(left)


def ways(cards: float, drawn: int) -> float:
    """In how many orders some of these cards can be drawn. `math.perm` takes no fractions."""
    return math.prod(max(cards - gone, 0) for gone in range(drawn))


def shoe_after(rules: Rules, seen: Iterable[str], dealt: Iterable[int] = ()) -> Shoe:
    """What is left once `seen` have gone, for a round that deals the values in `dealt`.

    Raises `ValueError` if no such shoe can exist, or if it cannot deal the round.
    """
    fresh = fresh_shoe(rules)
    shoe = without(fresh, map(value_of, seen))
    for value, held, left in zip(VALUES, fresh, without(shoe, dealt), strict=True):
        if left < 0:
            name = "ten-value cards" if value == TEN else _PLURALS[value - 1]
            decks = "1 deck" if rules.decks == 1 else f"{rules.decks} decks"
            raise ValueError(
                f"That makes {held - left:,} {name}, and a shoe of {decks} holds only {held}."
            )
    points = sum(value * count for value, count in zip(VALUES, shoe, strict=True))
    needed = _ROUND_POINTS + TEN * (1 + rules.resplits)  # each split takes one more card
    needed += _MOST_DISCARDS_POINTS * rules.second_chances
    if points < needed:
        raise ValueError(
            f"Too few cards are left for a round: {sum(shoe)}, worth {points} points. "
            f"Under these rules a round needs cards worth {needed}."
        )
    return shoe
