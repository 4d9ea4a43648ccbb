"""Company for a quiet table. House bots bet the minimum and play a small fixed strategy."""

from holecard_protocol.cards import POINTS, count
from holecard_protocol.events import Asked
from holecard_protocol.table import Action
from holecard_protocol.view import Seat, TableView

_NAMES = (
    "Ace", "Bo", "Cleo", "Dot", "Ezra", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lou", "Max",
    "Nell", "Oz", "Pip", "Quin",
)  # fmt: skip
_WEAK_CARDS = range(2, 7)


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
    up = POINTS[view.dealer[0]]
    if "split" in asked.actions and cards[0][0] in "A8":
        return "split"
    if "double" in asked.actions and points in (10, 11) and up in _WEAK_CARDS:
        return "double"
    return "hit" if "hit" in asked.actions and points < stands_on(soft, up) else "stand"


def stands_on(soft: bool, up: int) -> int:
    """The least total to stand on, against an up card of so many points."""
    return 18 if soft else 12 if up in _WEAK_CARDS else 17
