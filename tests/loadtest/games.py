"""Games that the real engine plays with the bots' strategy, with no server."""

import copy
import random

from holecard_loadtest.bots.strategy import STAKES, choose_bet, choose_move
from holecard_protocol import requests
from holecard_protocol.events import Event
from holecard_protocol.table import TableSettings
from holecard_protocol.view import new_view
from holecard_server.config.settings import Settings
from holecard_server.engine import flow, hosting, seating
from holecard_server.engine.state import State
from holecard_server.engine.table import Person, Table


class Game:
    def __init__(self, rules, seats=3, seed=0):
        random.seed(seed)
        settings = TableSettings(seats=seats, stakes=None if rules.second_chances else STAKES)
        state = State(new_view("ab", "CODE", settings, rules))
        self.table = Table(state, Settings(), random.randbytes, 0)
        self.people = [Person(f"p{n}", f"Bot {n}") for n in range(seats)]
        self.start = self.snapshot()
        for person in self.people:
            seating.sit(self.table, person)
        flow.advance(self.table)

    def snapshot(self):
        return copy.deepcopy(self.table.view)

    def step(self):
        view = self.table.view
        seat = next((s for s in view.occupied() if s.decision), None)
        broke = [s for s in view.occupied() if not (s.decision or s.ready)]
        if view.phase == "betting" and broke and view.settings.stakes:
            seat = broke[0]
            request = requests.Rebuy()
        elif seat.decision.kind == "bet":
            request = requests.Bet(seat.decision.decision, choose_bet(seat.decision))
        else:
            cards = seat.hands[seat.decision.hand].cards if view.phase == "playing" else []
            request = requests.Move(seat.decision.decision, choose_move(seat.decision, cards))
        flow.play(self.table, self.people[seat.number], request)
        flow.advance(self.table)

    def play(self, rounds):
        """Every event of that many rounds, and of closing the table."""
        while self.table.view.round <= rounds:
            self.step()
        hosting.start_closing(self.table, "host")
        flow.advance(self.table)
        return [fact for fact in self.table.facts if isinstance(fact, Event)]
