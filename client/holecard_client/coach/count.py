"""Counting cards: what has been seen of a shoe, and what a count makes of it."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from holecard_client.coach.decisions import Seen
from holecard_client.counting.counts import PER_DECK, RANK_NAMES, Count, judged_cards, plain, signed
from holecard_protocol import events as e
from holecard_protocol.cards import DECK, POINTS, Card
from holecard_protocol.text import clean
from holecard_protocol.view import TableView


class Reading(NamedTuple):
    running: float
    decks_left: float  # to the nearest half
    true: int  # the number that bets and indices go by


def reading(count: Count, seen: Sequence[Card], decks: int) -> Reading:
    """Rounded as the simulator rounds by default, so that an index means the same in both."""
    running = count.running((POINTS[card] for card in seen), decks)
    unseen = max(decks * len(DECK) - len(seen), 0)
    return Reading(running, judged_cards(unseen) / len(DECK), count.true(running, unseen))


def tags_in_words(count: Count) -> str:
    """Such as `+1 for 2 3 4 5 6, 0 for 7 8 9, -1 for 10 A`."""
    ranks = sorted(
        zip(count.tags[1:] + count.tags[:1], [*RANK_NAMES[1:-1], "10", "A"], strict=True),
        key=lambda pair: -pair[0],
    )
    groups = itertools.groupby(ranks, lambda pair: pair[0])
    return ", ".join(f"{signed(tag)} for {' '.join(r for _, r in alike)}" for tag, alike in groups)


def read_signed(text: str) -> float | None:
    """A count as people type it: `3`, `+ 3`, `minus 2` or `-1,5`. None if it is not one."""
    typed = plain(unicodedata.normalize("NFKC", clean(text).replace("½", ".5"))).replace(" ", "")
    typed = typed.replace("minus", "-").replace("plus", "+").replace(",", ".")
    return float(typed) if re.fullmatch(r"[-+]?(\d{1,4}\.?\d{0,2}|\.5)", typed) else None


class ShoeCount:
    """The cards that have been face up since the shuffle, or since the player came."""

    def __init__(self, view: TableView) -> None:
        self._cards = _on_table(view) if view.phase == "playing" else []
        hidden = view.phase == "playing" and len(view.dealer) == 1
        self.is_whole = not view.shoe.in_play or view.shoe.dealt == len(self._cards) + hidden
        """False if cards were dealt from this shoe before the player came."""

    def follow(self, view: TableView, event: e.Event) -> None:
        """Take in an event that `view` already reflects."""
        match event:
            case e.Dealt():
                self._cards += _on_table(view)
            case e.Moved(cards=cards):
                self._cards += cards
            case e.HoleTurned(card=card) | e.DealerDrew(card=card):
                self._cards.append(card)
            case e.ShoeRetired() | e.ShoeRefilled():
                # A shoe that ran dry is opened again without the cards on the table.
                self._cards = _on_table(view) if view.phase == "playing" else []
                self.is_whole = True

    @property
    def is_begun(self) -> bool:
        return bool(self._cards)

    def reading(self, count: Count, decks: int) -> Reading:
        return reading(count, self._cards, decks)

    def seen(self, but: Iterable[Card] = ()) -> Seen:
        """The cards by value, leaving out those in `but`."""
        counts = [0] * len(PER_DECK)
        for card in self._cards:
            counts[POINTS[card] - 1] += 1
        for card in but:
            counts[POINTS[card] - 1] -= 1
        return tuple(counts)

    def seen_beside(self, view: TableView, asked: e.Asked) -> Seen:
        """The cards by value, less those that `best_move` allows for by itself."""
        hands = view.seat(asked.seat).hands
        cards = hands[asked.hand].cards
        return self.seen(but=[view.dealer[0], *cards, *[cards[0]] * (len(hands) - 1)])


def _on_table(view: TableView) -> list[Card]:
    held = [card for seat in view.in_round() for hand in seat.hands for card in hand.cards]
    return [*held, *view.dealer, *view.discards]
