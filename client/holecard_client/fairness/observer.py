"""Turns what a client hears into observations of shoes, for `checks` to give a verdict on."""

from dataclasses import dataclass, field

from holecard_client.client import Client
from holecard_client.fairness.checks import UNSEEN, Observation
from holecard_client.session import Message
from holecard_protocol import events as e
from holecard_protocol import replies
from holecard_protocol.table import Shoe
from holecard_protocol.view import TableView

_DRAWS = {"hit": 1, "double": 1, "split": 2}
_REMEMBERED = 16  # more entropy than the client itself remembers
_MAX_ROUND_CARDS = 1000


@dataclass
class _Round:
    """The cards of the round in play, in dealing order."""

    about: Observation
    cards: list[str]
    hole: int  # its place in `cards`
    loose: list[str] = field(default_factory=list)


class Observer:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._view: TableView | None = None  # as it last was, even after leaving
        self._shoe = Shoe()
        self._round: _Round | None = None
        self._gave: dict[str, tuple[str, int]] = {}  # the shoe that each entropy was for
        if client.view:
            self._resume(client.view)

    def see(self, message: Message) -> list[Observation]:
        """Call this from a listener, with every message."""
        view = self._client.view
        if isinstance(message, e.Event):
            return self._follow(view, message) if view else []
        if isinstance(message, replies.Snapshot):
            return self._resume(message.view)
        if isinstance(message, replies.RetiredShoe):
            return [
                _claim(Observation(table=message.table_id, shoe=message.shoe.number), message.shoe)
            ]
        return self.end_round() if isinstance(message, replies.Left) else []

    def look(self) -> list[Observation]:
        """The shoe as the server now describes it."""
        view = self._view
        if not view or not view.shoe.commitment:
            return []
        observation = _claim(_about(view, *_round_start(view)), view.shoe)
        if entropy := self._client.entropy_for(view.shoe):
            observation.entropy = entropy
            if self._gave.setdefault(entropy, observation.key) != observation.key:
                observation.breach = "reused"
            if len(self._gave) > _REMEMBERED:
                del self._gave[next(iter(self._gave))]
        return [observation]

    def end_round(self, *, finished: bool = False) -> list[Observation]:
        """The cards seen so far of a round that will be followed no further."""
        ended = self._round
        self._round = None
        return [_with_cards(ended, finished)] if ended else []

    def _follow(self, view: TableView, event: e.Event) -> list[Observation]:
        match event:
            case e.Moved():
                return self._draw(
                    view, event.cards, len(event.cards) == _DRAWS.get(event.action, 0)
                )
            case e.Dealt():
                unfinished = self.end_round()
                hands = [hand.cards for hand in sorted(event.hands, key=lambda hand: hand.seat)]
                cards = [*(hand[0] for hand in hands), event.up, *(hand[1] for hand in hands)]
                about = _about(view, view.round, view.shoe.dealt - len(cards) - 1)
                self._round = _Round(about, [*cards, UNSEEN], len(cards))
                return unfinished
            case e.HoleTurned():
                if not self._round or self._round.cards[self._round.hole] != UNSEEN:
                    return [_breach(view, view.shoe, "burnt")]
                self._round.cards[self._round.hole] = event.card
            case e.DealerDrew():
                lawful = view.rules.second_chances or not event.discarded
                return self._draw(view, (event.card,), lawful)
            case e.Settled() | e.Voided():
                return self.end_round(finished=isinstance(event, e.Settled))
            case e.ShoeCommitted():
                last = self._shoe
                self._shoe = view.shoe
                if last.commitment and not last.seed:
                    return [*self.end_round(), _breach(view, last, "withheld"), *self.look()]
                if event.shoe <= last.number:
                    return [*self.look(), _breach(view, view.shoe, "rewound")]
                return self.look()
            case e.Shuffled() | e.ShoeRefilled():
                return self.look()
            case e.ShoeRetired():
                early = [] if _may_retire(view) else [_breach(view, view.shoe, "early")]
                return [*self.end_round(), *early, *self.look()]
            case e.Closed() if view.shoe.in_play:
                return [*self.end_round(), _breach(view, view.shoe, "withheld")]
        return []

    def _draw(self, view: TableView, cards: tuple[str, ...], lawful: bool) -> list[Observation]:
        if self._round:
            self._round.cards += cards
        return [] if self._round and lawful else [_breach(view, view.shoe, "burnt")]

    def _resume(self, view: TableView) -> list[Observation]:
        old = self._view
        self._view = view
        self._shoe = view.shoe
        if old and self._round and missed_no_move(old, view):
            return [_with_cards(_on_table(view, *_round_start(view)), False), *self.look()]
        observations = self.end_round()
        if old and old.id == view.id:
            if (view.shoe.number, view.shoe.dealt) < (old.shoe.number, old.shoe.dealt):
                observations.append(_breach(old, old.shoe, "rewound"))
            elif view.shoe.number == old.shoe.number and view.phase != "playing":
                # The round that we lost sight of may still lie on the table, finished.
                number, position = _round_start(old)
                cards = view.shoe.dealt - position
                if _round_start(view)[0] == number + 1 and 0 < cards < _MAX_ROUND_CARDS:
                    observations.append(_with_cards(_on_table(view, number, position), True))
        if view.phase == "playing":
            self._round = _on_table(view, *_round_start(view))
        return [*observations, *self.look()]


def missed_no_move(old: TableView, new: TableView) -> bool:
    """Whether a snapshot finds the round in play just as it was last seen."""

    def moment(view: TableView) -> object:
        asked = [seat.decision.decision for seat in view.occupied() if seat.decision]
        return view.id, view.phase, view.round, view.shoe.number, view.shoe.dealt, asked

    return moment(old) == moment(new)


def _about(view: TableView, number: int, position: int) -> Observation:
    return Observation(
        table=view.id,
        shoe=view.shoe.number,
        code=view.code,
        rules=view.rules,
        round=number,
        position=position,
    )


def _claim(observation: Observation, shoe: Shoe) -> Observation:
    observation.commitment = shoe.commitment
    observation.shares = shoe.shares
    observation.seed = shoe.seed
    observation.size = shoe.size
    observation.dealt = shoe.dealt
    observation.refills = list(shoe.refills)
    return observation


def _breach(view: TableView, shoe: Shoe, breach: str) -> Observation:
    return Observation(table=view.id, shoe=shoe.number, code=view.code, breach=breach)


def _with_cards(seen: _Round, finished: bool) -> Observation:
    observation = seen.about
    observation.cards = " ".join(seen.cards)
    observation.loose = " ".join(seen.loose)
    observation.finished = finished
    return observation


def _may_retire(view: TableView) -> bool:
    """A server that knows the cards must not get to choose when to shuffle."""
    shoe = view.shoe
    spent = bool(shoe.refills) or 100 * shoe.dealt > view.rules.penetration * shoe.size
    deserted = all(seat.player.bot or seat.presence == "left" for seat in view.occupied())
    return view.phase != "playing" and (spent or deserted or view.closing is not None)


def _round_start(view: TableView) -> tuple[int, int]:
    """The round in play or else the next, and how many cards had been dealt before it."""
    if view.phase == "playing":
        return view.round, view.shoe.dealt - _cards_out(view)
    return view.round + (view.phase in ("settled", "closed")), view.shoe.dealt


def _cards_out(view: TableView) -> int:
    held = sum(len(hand.cards) for seat in view.in_round() for hand in seat.hands)
    return held + max(len(view.dealer), 2) + len(view.discards)


def _on_table(view: TableView, number: int, position: int) -> _Round:
    """The cards in a snapshot, put back in dealing order as far as their places can be told."""
    about = _about(view, number, position)
    count = view.shoe.dealt - position
    held = [[card for hand in seat.hands for card in hand.cards] for seat in view.in_round()]
    dealer = [*view.dealer, UNSEEN, UNSEEN][: max(len(view.dealer), 2)]
    if count != _cards_out(view) or any(len(cards) < 2 for cards in held):
        # Someone has left and taken their cards, so nobody's place is known.
        loose = [card for cards in (*held, view.dealer, view.discards) for card in cards]
        return _Round(about, [UNSEEN] * max(count, 1), 0, loose)

    loose = []
    for seat, cards in zip(view.in_round(), held, strict=True):
        if len(seat.hands) > 1:  # more than one order of splits leads to the same hands
            loose += cards[1:]
            cards[1:] = [UNSEEN] * (len(cards) - 1)
    if view.discards:
        loose += dealer[2:] + view.discards
        dealer[2:] = [UNSEEN] * (len(dealer[2:]) + len(view.discards))
    rows = [*held, dealer]
    dealt = [row[0] for row in rows] + [row[1] for row in rows]
    # The first two cards go by rising seat, but turns start at a tournament's button.
    button = view.tournament.button if view.tournament else 0
    first = sum(seat.number < button for seat in view.in_round())
    drawn = [card for row in (*held[first:], *held[:first], dealer) for card in row[2:]]
    return _Round(about, dealt + drawn, len(dealt) - 1, loose)
