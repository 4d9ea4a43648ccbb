"""All that a table knows: the public view, and the secrets behind it."""

from holecard_common.history import Move, move_of
from holecard_protocol.apply import apply
from holecard_protocol.cards import Card
from holecard_protocol.events import Dealt, Event, Kicked, Moved, Sat, SeatFreed
from holecard_protocol.table import FrozenRecord, Player, Record
from holecard_protocol.view import TableView


class Secret(FrozenRecord, frozen=True, tag_field="type"):
    """A fact for the journal alone. It is not an `Event`, so nothing will publish it."""


class SeedChosen(Secret, frozen=True, tag="seed_chosen"):
    """A new shoe begins, with no cards yet."""

    seed: str


class CardsStacked(Secret, frozen=True, tag="cards_stacked"):
    cards: list[Card]


class HoleDealt(Secret, frozen=True, tag="hole_dealt"):
    card: Card


class StackForgotten(Secret, frozen=True, tag="stack_forgotten"):
    player: str


SECRETS: tuple[type[Secret], ...] = (SeedChosen, CardsStacked, HoleDealt, StackForgotten)
Fact = Event | Secret

_LEDGER_EVENTS = frozenset({Dealt, Sat, SeatFreed, Kicked})


class State(Record):
    view: TableView
    creator: str = ""
    key: str = ""  # of the request that made it
    seed: str = ""
    cards: list[Card] = []  # the whole shoe: `view.shoe.dealt` of them are gone
    hole: Card | None = None
    past_players: dict[str, Player] = {}  # by id, in the order they left
    kicked: list[str] = []
    pace_s: float = 0  # at a tournament's table, the time between hands that wait for nobody
    # Of the last round that was dealt, for the hand log. A release before it saved neither.
    round_start: int | None = None  # in `cards`
    moves: list[Move] = []

    def apply_event(self, event: Event) -> None:
        if type(event) is Moved:
            self.moves.append(move_of(self.view, event))
        elif type(event) in _LEDGER_EVENTS:
            self._keep_ledger(event)
        apply(self.view, event)

    def apply_secret(self, secret: Secret) -> None:
        match secret:
            case HoleDealt(card):
                self.hole = card
            case SeedChosen(seed):
                self.seed = seed
                self.cards = []
            case CardsStacked(cards):
                self.cards += cards
            case StackForgotten(player):
                del self.past_players[player]

    def _keep_ledger(self, event: Event) -> None:
        match event:
            case Dealt():
                self.round_start = self.view.shoe.dealt
                self.moves = []
            case Sat(player=player):
                self.past_players.pop(player.id, None)
            case SeatFreed(seat=number):
                player = self.view.seat(number).player
                if not player.bot:
                    self.past_players[player.id] = player
            case Kicked(player=player_id):
                self.kicked.append(player_id)
