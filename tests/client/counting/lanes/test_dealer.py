"""The simulator and the engine play the same shoes, under random rules, charts and indices."""

import math
import random
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from holecard_client.counting.counts import COUNTS, MOST_COUNT
from holecard_client.counting.indices import Index, IndexList
from holecard_client.counting.lanes.shoes import Shoes, play_rounds
from holecard_client.counting.simulation import make_game, tables_for
from holecard_client.odds.by_chart import chart_move
from holecard_client.odds.edge import ROWS
from holecard_client.odds.shoe import value_name
from holecard_protocol import events as e
from holecard_protocol.cards import POINTS
from holecard_protocol.rules import OPTIONS, make_rules
from holecard_protocol.table import Player, TableSettings
from holecard_protocol.view import new_view
from holecard_server.engine import dealer
from holecard_server.engine.game import Game
from holecard_server.engine.state import State

RANKS = "A23456789TJQK"
NOT_PLAYED = ("spanish_21", "second_chances", "bonus_hands", "charlie")
IN_ORDER = SimpleNamespace(random=np.zeros)  # a shoe that runs dry deals its discards unshuffled
SEATS_DEALT = 700  # in each game


def random_game(chance, rules):
    values = {
        key: chance.choice(option.values)
        for key, option in OPTIONS.items()
        if key not in (*NOT_PLAYED, "decks", "penetration")
    }
    values |= {"decks": chance.choice([1, 1, 2, 8]), "penetration": chance.choice([0, 60, 90, 90])}
    cells = ["H", "H", "S", "S", "Dh", "Ds", "Uh", "Us"]
    chart = {
        kind: {
            value_name(row): " ".join(
                chance.choices(["Ph"] * 6 + ["Uph", "H"] if kind == "pair" else cells, k=10)
            )
            for row in rows
        }
        for kind, rows in ROWS.items()
    }
    count = chance.choice(list(COUNTS.values()))
    start = round(count.start(values["decks"]) / 2)
    plays = [
        Index((kind, row), up, move, start + chance.randint(-4, 4))
        for kind, rows in ROWS.items()
        for row in rows
        for up in range(1, 11)
        for move in (["split"] if kind == "pair" else ["stand", "double"]) + ["surrender"]
        if chance.random() < 0.2
    ]
    insurance_at = -MOST_COUNT if "even_money" in rules else start + chance.randint(-4, 1)
    indices = IndexList(insurance_at, tuple(plays))
    decks_left = chance.choice(["exact", "half", "whole"])
    return make_game(
        make_rules(values | rules), chart, count, decks_left, indices, chance.randint(1, 6)
    )


class RealTable(Game):
    def __init__(self, game, ranks):
        view = new_view("", "", TableSettings(seats=game.seats, decision_s=0), game.rules)
        super().__init__(State(view, cards=[RANKS[rank - 1] + "s" for rank in ranks]))
        self.game = game
        self.size = len(ranks)
        for seat in range(game.seats):
            self.emit(e.Sat(seat, Player(str(seat), "")))

    def refill(self):
        assert len(self.state.cards) == self.size
        self.state.cards += self.state.cards[: self.round_start]

    def count(self, hole=None):
        seen = self.state.cards[: self.view.shoe.dealt] if self.view.shoe.dealt <= self.size else []
        if hole and seen:
            seen.remove(hole)
        count = self.game.count
        running = Fraction(count.running((POINTS[card] for card in seen), self.game.rules.decks))
        step = {"exact": 1, "half": 26, "whole": 52}[self.game.decks_left]
        judged = step * max(math.floor((self.size - len(seen)) / step + 0.5), 1)
        true = math.floor(running * 52 / judged if count.is_balanced else running)
        return max(-MOST_COUNT, min(true, MOST_COUNT))

    def rounds(self):
        while 100 * self.view.shoe.dealt <= self.game.rules.penetration * self.size:
            self.round_start = self.view.shoe.dealt
            count = self.count()
            for seat in range(self.game.seats):
                self.emit(e.BetPlaced(seat, 1))
            dealer.deal(self)
            while seat := next((seat for seat in self.view.seats if seat.decision), None):
                dealer.answer(self, seat, self.choose(seat, seat.decision))
            yield count, self.view.seats[-1].net_tenths

    def choose(self, seat, asked):
        indices = self.game.indices if seat is self.view.seats[-1] else IndexList()
        count = self.count(self.state.hole)
        cards = seat.hands[asked.hand].cards
        values = [POINTS[card] for card in cards]
        up = POINTS[self.view.dealer[0]]
        legal = asked.actions
        if asked.kind == "offer":
            if legal[0] != "surrender":
                return legal[0] if indices.insures(count) else "decline"
            is_pair = cards[0] == cards[1] or (
                values == [10, 10] and self.game.rules.split_any_tens
            )
            legal = ["surrender", "stand", *["split"] * is_pair]
        here = IndexList(plays=[index for index in indices.plays if index.up == up])
        move = chart_move(self.game.chart, values, up, legal, here.overrides(count))
        return move if move in asked.actions else "decline"


RARELY_MET = [
    {"even_money": True, "blackjack_pays": "6:5"},
    {"even_money": True, "insurance": False},
    {"surrender": "early", "peek_on_ace": True, "peek_on_ten": True, "insurance": True},
    {"decks": 1, "penetration": 90},
]


@pytest.mark.parametrize(("seed", "rules"), list(enumerate(RARELY_MET + [{}] * 4)))
def test_every_round_has_the_count_and_the_net_that_it_has_at_a_real_table(seed, rules):
    chance = random.Random(seed)
    game = random_game(chance, rules)
    shoes, expected = [], []
    while sum(map(len, expected)) * game.seats < SEATS_DEALT:
        # Some shoes are heavy in a rank or two at first, so that resplits and naturals are common.
        cards = [*range(1, 14)] * (4 * game.rules.decks)
        common = chance.choice([(), (1,), (8,), (11,), (1, 11)])
        cards.sort(key=lambda rank: chance.random() * (0.2 if rank in common else 1))
        shoes.append(cards)
        expected.append(list(RealTable(game, cards).rounds()))

    played = [[] for _ in shoes]
    going = list(range(len(shoes)))
    stacked = Shoes.stacked(np.array(shoes, dtype=np.uint8))
    for counts, nets, ended in play_rounds(tables_for(game), game.seats, stacked, IN_ORDER):
        for shoe, count, net in zip(going, counts.tolist(), nets.tolist(), strict=True):
            played[shoe].append((count - MOST_COUNT, net))
        going = [shoe for shoe in going if shoe not in ended]
    assert played == expected
