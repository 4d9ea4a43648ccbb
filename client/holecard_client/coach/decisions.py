"""A decision, and what the coach makes of it. All of it is plain data that can cross a pipe."""

import msgspec

from holecard_client.coach.plan import Plan
from holecard_protocol.cards import POINTS, Card, count
from holecard_protocol.events import Asked
from holecard_protocol.rules import Rules
from holecard_protocol.view import TableView

Seen = tuple[int, ...]
"""How many cards of each value have left the shoe, Aces first."""


class Decision(msgspec.Struct, frozen=True, gc=False):
    """An offer or a turn, as the player faced it."""

    rules: Rules
    cards: tuple[Card, ...]
    up: Card
    actions: tuple[str, ...]  # those that were legal and affordable
    hands: int = 1
    seen: Seen | None = None  # while counting: as `best_move` takes it
    by_plan: tuple[Plan, int] | None = None  # while the count is hidden: the plan, and the count

    @property
    def is_offer(self) -> bool:
        return "decline" in self.actions

    @property
    def offer(self) -> str:
        """What is offered, if this is an offer."""
        return next(action for action in self.actions if action != "decline")

    @property
    def is_rescue(self) -> bool:
        """Whether this is Spanish 21's chance to give up a doubled hand."""
        return len(self.cards) > 2 and "surrender" in self.actions

    @property
    def name(self) -> str:
        """Such as `soft 18 against 9`."""
        if "split" in self.actions:
            hand = "-".join([value_name(self.cards[0])] * 2)
        else:
            hand = "blackjack" if "even_money" in self.actions else total_name(self.cards)
        return f"{'doubled ' * self.is_rescue}{hand} against {value_name(self.up)}"


class IndexPlay(msgspec.Struct, frozen=True, gc=False):
    """The move that a player's indices call for."""

    move: str
    index: str  # such as `stand at +2 or more`


class Judgment(msgspec.Struct, frozen=True, gc=False):
    """A move, priced. If it was no mistake, `best` is the move itself and `cost` is 0."""

    played: str
    best: str
    cost: float = 0.0  # the expected loss, in units of the first bet
    reason: str = ""  # only for a mistake, and only if it was asked for
    cell: str = ""  # where the chart has the hand, if it does
    is_fresh: bool = True  # the figures are a fresh shoe's
    by_index: IndexPlay | None = None

    @property
    def is_mistake(self) -> bool:
        return self.played != self.best


class Hint(msgspec.Struct, frozen=True):
    """What each action returns, and why the first is best."""

    returns: dict[str, float]  # the best first
    reason: str
    instead_of: str | None = None  # the chart's move, if this shoe changes it
    is_fresh: bool = True  # as a `Judgment`'s
    by_index: IndexPlay | None = None  # if it is given, the rest is empty


class Edge(msgspec.Struct, frozen=True):
    """A house edge, or a share of one."""

    percent: float
    estimate: bool


def decision_at(
    view: TableView, asked: Asked, seen: Seen | None = None, by_plan: tuple[Plan, int] | None = None
) -> Decision:
    """The offer or turn that `asked` opened, while it is still open."""
    hands = view.seat(asked.seat).hands
    cards = tuple(hands[asked.hand].cards)
    return Decision(view.rules, cards, view.dealer[0], asked.actions, len(hands), seen, by_plan)


def value_name(card: Card) -> str:
    """A card as a chart names it: `A`, or 2 to 10."""
    return "A" if card[0] == "A" else str(POINTS[card])


def total_name(cards: tuple[Card, ...]) -> str:
    """Such as `16` or `soft 18`."""
    points, soft = count(cards)
    return f"soft {points}" if soft and points < 21 else str(points)


def cell_in_words(cell: str) -> str:
    """A cell of the record, such as `pair 1 10`, as a player says it: `A-A against 10`."""
    kind, _, numbers = cell.partition(" ")
    hand, _, up = numbers.partition(" ")
    hand, up = ("A" if number == "1" else number for number in (hand, up))
    return {"pair": f"{hand}-{hand}", "hard": hand}.get(kind, f"{kind} {hand}") + f" against {up}"


def move_name(action: str) -> str:
    """An action in a sentence."""
    return action.replace("_", " ")


def move_phrase(decision: Decision, action: str) -> str:
    """An action as something to do: `hit`, `take even money`, `decline insurance`."""
    if action == "decline":
        return f"decline {move_name(decision.offer)}"
    return f"{'take ' * (action in ('insurance', 'even_money'))}{move_name(action)}"


def bets(amount: float) -> str:
    """A cost, with enough places that a small one never reads as nothing."""
    return f"{amount:,.{3 if amount < 0.01 else 2}f} bets"
