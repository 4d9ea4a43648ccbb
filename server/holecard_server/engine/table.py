"""A table between commands: the saved state, and what need not outlive the process."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from holecard_common.history import Round, rules_line, settled_round
from holecard_protocol import events as e
from holecard_protocol.errors import Refusal
from holecard_protocol.shuffle import shuffled
from holecard_protocol.table import Player, Shoe, rank
from holecard_protocol.view import Seat
from holecard_server.config.settings import HouseTable, Settings
from holecard_server.engine.clocks import Clocks
from holecard_server.engine.game import Game
from holecard_server.engine.namesakes import told_apart
from holecard_server.engine.state import CardsStacked, State

STALL_S = 60.0

RandomBytes = Callable[[int], bytes]


class Person(NamedTuple):
    id: str
    name: str


class Table(Game):
    def __init__(self, state: State, limits: Settings, random: RandomBytes, now_s: float) -> None:
        super().__init__(state)
        self.limits = limits
        self.random = random
        self.clocks = Clocks(now_s)
        self.shown_s = now_s  # when consoles will have finished showing the last round
        self.hold_left_s = limits.hold_s  # that a tournament's table may yet wait with nobody here
        # Hands that wait for no person share one allowance on the server. This books a turn in it,
        # and returns the seconds until then.
        self.take_turn: Callable[[], float] = lambda: 0.0
        # Whether its tournament has paused it. This is a guess until the tournament says.
        self.held = state.view.paused
        self.edit: HouseTable | None = None  # what a house table is to be once it has closed
        # The stacks that were kept for the edited table, if its stakes differ from this one's.
        self.edit_stacks: dict[str, Player] = {}
        self.waiting: list[Person] = []  # for a seat that the round in play still needs
        self.pledges: dict[str, str] = {}  # by player, for the next shoe
        self.entropy: dict[str, str] = {}  # by pledge, for the shoe being shuffled
        # Like `facts`, these are for the actor to collect.
        self.dismissed: list[tuple[Person, str]] = []  # with the reason
        self.retired: list[Shoe] = []
        self.settled: list[Round] = []
        self._rules_line = rules_line(self.view.rules)

    def ask(self, asked: e.Asked) -> None:
        self.emit(asked)
        self.clocks.start("decision", asked.seat, asked.seconds)
        if self.view.settings.listed or not self.view.settings.decision_s:
            self.clocks.start("stall", asked.seat, STALL_S)

    def settle(self, settled: e.Settled) -> None:
        self.emit(settled)
        state = self.state
        start = state.round_start
        if self.limits.history_rounds and start is not None:
            cards = " ".join(state.cards[start : self.view.shoe.dealt])  # all are face up by now
            played = settled_round(self.view, self._rules_line, start, cards, state.moves)
            self.settled.append(played)

    def is_stalled(self) -> bool:
        """Someone has sat on a decision for so long that a newcomer might wait for ever."""
        return self.view.settings.listed and self._has_old_decision()  # or no quick join can come

    def needs_host(self) -> bool:
        """Play cannot go on until a host lifts the pause, or removes someone who does not move."""
        view = self.view
        untimed = view.phase == "playing" and not view.settings.decision_s
        return view.paused or (untimed and self._has_old_decision())

    def _has_old_decision(self) -> bool:
        deciding = (seat for seat in self.view.occupied() if seat.decision)
        return any(not self.clocks.left_s("stall", seat.number) for seat in deciding)

    def set_clocks(self, seats: list[int], seconds: float | None, *, grace: bool = False) -> None:
        self.emit(e.ClockSet(seats, seconds, grace))
        for seat in seats:
            self.clocks.start("decision", seat, seconds)

    def pause(self, paused: bool) -> None:
        if self.view.paused == paused:
            return
        clocks = [(seat.number, self.time_left_s(seat)) for seat in self.view.occupied()]
        self.emit(e.Paused(paused))
        for number, seconds in clocks:
            if seconds is not None:
                self.set_clocks([number], seconds)

    def refill(self) -> None:
        view = self.view
        cards = self.state.cards
        start = view.shoe.dealt
        if view.phase == "playing":
            held = sum(len(hand.cards) for seat in view.in_round() for hand in seat.hands)
            start -= held + max(len(view.dealer), 2) + len(view.discards)
        counter = len(view.shoe.refills) + 1
        more = shuffled(view.rules, self.state.seed, view.shoe.shares, counter, cards[start:])
        self.conceal(CardsStacked(more))
        self.emit(e.ShoeRefilled(start, len(cards)))

    def people(self) -> list[Seat]:
        """The seats of people who have not left."""
        return [s for s in self.view.seats if s and not s.player.bot and s.presence != "left"]

    def seat_of(self, person: Person) -> Seat:
        seat = self.view.seat_of(person.id)
        if seat is None or seat.presence == "left":
            raise Refusal("not_seated", "You have no seat at this table.")
        return seat

    def in_play(self, seat: Seat) -> bool:
        return self.view.phase == "playing" and bool(seat.hands)

    def time_left_s(self, seat: Seat) -> float | None:
        if seat.clock_s is None or self.view.paused:
            return seat.clock_s
        return self.clocks.left_s("decision", seat.number)

    def standings(self) -> list[Player]:
        players = [seat.player for seat in self.view.occupied()]
        past = list(self.state.past_players.values())
        names = list(told_apart([player.name for player in players + past[::-1]]))
        for player, name in zip(past, reversed(names), strict=False):
            players.append(player if name == player.name else replace(player, name=name))
        return sorted(players, key=rank)
