"""A tournament's rules and one of its tables, with no actors around them."""

import random

from msgspec.structs import replace

from holecard_protocol import requests as r
from holecard_protocol.rules import make_rules
from holecard_protocol.tournament import TournamentSettings
from holecard_server.config.settings import Settings
from holecard_server.engine import flow
from holecard_server.engine.table import Table
from holecard_server.engine.tournament import flow as tournament_flow
from holecard_server.tournament import draw
from holecard_server.tournament.rules import Tournament
from holecard_server.tournament.state import State
from tests.server.engine.harness import Game, person


def opened(names, rules=None, seed=0, **settings):
    state = State(
        id="00",
        code="CODE",
        key="",
        settings=TournamentSettings(**settings),
        rules=make_rules(rules or {}),
    )
    tournament = Tournament(state, random.Random(seed).randbytes, lambda: 0)
    for name in names:
        tournament.enter(person(name), 1296)
    return tournament


class Contest(Game):
    """A tournament's table. `names` are in turn from the first hand's button."""

    def __init__(self, people=3, *, go_on=1, seed=0, limits=None, offline=False, **settings):
        tournament = opened([f"P{n}" for n in range(people)], seed=seed, **settings)
        tournament.start()
        (drawn,) = tournament.draw()
        state = draw.first_state(tournament.state, drawn, () if offline else drawn.players)
        state.view.tournament = replace(state.view.tournament, go_on=go_on)
        self.table = Table(state, Settings(**limits or {}), random.Random(seed).randbytes, 0)
        self.view = state.view
        flow.advance(self.table)
        self.names = self.in_turn()

    @property
    def contest(self):
        return self.view.tournament

    def in_turn(self):
        return [self.view.seat(number).player.name for number in self.contest.playing]

    def waiting_for(self):
        return [seat.player.name for seat in self.view.occupied() if seat.decision]

    def withdraw(self, name):
        self.do(tournament_flow.withdraw, person(name))

    def stack(self, cards):
        """Make these the next cards, in a shoe that is never spent."""
        shoe = self.view.shoe
        shoe.size = 10**6
        self.table.state.cards[shoe.dealt :] = cards.split()

    def hand(self, **bets):
        """Play one hand against a 19. A bet above 0 wins, one below loses, and 0 pushes."""
        seats = [self.view.seat(number).player.name for number in sorted(self.contest.playing)]
        seconds = [{1: "Ts", 0: "9s", -1: "8s"}[(bets[n] > 0) - (bets[n] < 0)] for n in seats]
        self.stack(" ".join(["Td"] * (len(seats) + 1) + seconds + ["9h"]))
        number = self.view.round
        while self.view.round == number and not self.contest.finished:
            (name,) = self.waiting_for()
            if self.asked(name).kind == "bet":
                self.bet(name, abs(bets[name]) or self.asked(name).min_bet)
            else:
                self.move(name, "stand")

    def places(self):
        return {rank.name: rank.place for rank in self.contest.ranking}

    def going_on(self):
        assert self.contest.finished
        return {rank.name for rank in self.contest.ranking if rank.goes_on}

    def come_back_in(self, name):
        self.send(name, r.SitOut(False))
