"""Company for a quiet table. House bots bet the minimum and play a small fixed strategy."""

from holecard_protocol.cards import POINTS, count
from holecard_protocol.events import Asked
from holecard_protocol.table import Action
from holecard_protocol.view import Seat, TableView

_NAMES = (
    "Ace", "Bo", "Cleo", "Dot", "Ezra", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lou", "Max",
    "Nell", "Oz", "Pip", "Quin",
)  # fmt: skip


def name(number: int) -> str:
    return f"{_NAMES[number]} (bot)"


def names() -> list[str]:
    """A tournament uses more of them than a table can."""
    return [name(number) for number in range(len(_NAMES))]


def bet(view: TableView) -> int | None:
    return view.settings.stakes.min_bet if view.settings.stakes else None


def choose(view: TableView, seat: Seat, asked: Asked) -> Action:
    if asked.kind == "offer":
        return "decline"
    cards = seat.hands[asked.hand].cards
    points, soft = count(cards)
    weak_dealer = 2 <= POINTS[view.dealer[0]] <= 6
    if "split" in asked.actions and cards[0][0] in "A8":
        return "split"
    if "double" in asked.actions and points in (10, 11) and weak_dealer:
        return "double"
    stands_on = 18 if soft else 12 if weak_dealer else 17
    return "hit" if "hit" in asked.actions and points < stands_on else "stand"
