"""Counting cards: what has been seen of a shoe, and its Hi-Lo count."""

from collections.abc import Iterable

from holecard_client.coach.decisions import Seen
from holecard_protocol import events as e
from holecard_protocol.cards import DECK, POINTS, Card
from holecard_protocol.view import TableView

HI_LO = (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1)
"""What each value adds to the running count, Aces first."""
NO_HI_LO = "Hi-Lo does not fit Spanish 21: its decks have no 10s, so the count does not balance."


def running_count(cards: Iterable[Card]) -> int:
    """The Hi-Lo count of some cards."""
    return sum(HI_LO[POINTS[card] - 1] for card in cards)


def signed(number: float, places: int = 0) -> str:
    """A count as counters write it: +3, 0, -1.5."""
    return f"{number:+.{places}f}" if round(number, places) else f"{0:.{places}f}"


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
    def running(self) -> int:
        return running_count(self._cards)

    def decks_left(self, decks: int) -> float:
        """How many of a shoe's `decks` have not been seen."""
        return max(decks * len(DECK) - len(self._cards), 1) / len(DECK)

    def seen(self, but: Iterable[Card] = ()) -> Seen:
        """The cards by value, leaving out those in `but`."""
        counts = [0] * len(HI_LO)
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
