"""Where a round is played: the state, the facts made so far, and the next cards."""

from abc import ABC, abstractmethod

from msgspec.structs import force_setattr

from holecard_protocol.cards import Card
from holecard_protocol.events import Asked, Event, Settled
from holecard_server.engine.state import Fact, Secret, State


class Game(ABC):
    def __init__(self, state: State) -> None:
        self.state = state
        self.view = state.view
        # The seat at which offers and turns start. Only a tournament moves it.
        self.button = self.view.tournament.button if self.view.tournament else 0
        self.facts: list[Fact] = []

    def emit(self, event: Event) -> None:
        force_setattr(event, "seq", self.view.seq + 1)
        self.state.apply_event(event)
        self.facts.append(event)

    def ask(self, asked: Asked) -> None:
        self.emit(asked)

    def settle(self, settled: Settled) -> None:
        self.emit(settled)

    def conceal(self, secret: Secret) -> None:
        self.state.apply_secret(secret)
        self.facts.append(secret)

    def next_cards(self, count: int) -> list[Card]:
        """The top of the shoe. They leave it when the event that deals them is applied."""
        dealt = self.view.shoe.dealt
        while len(self.state.cards) < dealt + count:
            self.refill()
        return self.state.cards[dealt : dealt + count]

    @abstractmethod
    def refill(self) -> None:
        """Add to `state.cards`, which have run out."""
