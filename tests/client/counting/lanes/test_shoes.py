import functools
import hashlib
import random

import numpy as np
import pytest

from holecard_client.counting.lanes.shoes import Shoes, play_shoes
from holecard_client.counting.simulation import MOST_ROUNDS, tables_for
from holecard_client.counting.tally import Tally
from tests.client.counting.games import GAMES, game_and_ramp

CHANCE = np.random.default_rng(1)


@functools.cache
def fixed_shoes(decks):
    """Fisher and Yates's shuffle of 10,000 shoes in turn, by `random.Random(1).random()`."""
    _, (*state, place), _ = random.Random(1).getstate()
    twister = np.random.RandomState()  # the same generator, and far quicker in bulk
    twister.set_state(("MT19937", state, place))
    deck = [min(rank, 10) for rank in range(1, 14)] * (4 * decks)
    cards = np.tile(np.array(deck, dtype=np.uint8), (10_000, 1))
    draws = twister.random_sample((len(cards), len(deck) - 1)).T
    shoes = np.arange(len(cards))
    for i, draw in zip(range(len(deck) - 1, 0, -1), draws, strict=True):
        j = (draw * (i + 1)).astype(int)
        cards[:, i], cards[shoes, j] = cards[shoes, j], cards[:, i].copy()
    return cards


@pytest.mark.parametrize("name", GAMES)
def test_the_fixed_shoes_give_the_totals_of_other_simulators(name):
    game, ramp = game_and_ramp(GAMES[name])
    expected = GAMES[name]["fixed_shoes"]
    cards = fixed_shoes(game.rules.decks)
    assert hashlib.sha256(cards.tobytes()).hexdigest() == expected["sha256"]
    shoes = Shoes.stacked(cards)
    tally = Tally.of(play_shoes(tables_for(game), game.seats, shoes, CHANCE, MOST_ROUNDS))
    _, net, squares = tally.totals(ramp)
    assert [tally.rounds, net, squares] == [expected[k] for k in ("rounds", "net", "sum_squares")]


def test_a_limit_on_rounds_keeps_whole_shoes_and_then_the_start_of_one():
    tables = tables_for(game_and_ramp(GAMES["6d-s17-i18"])[0])

    def play(shoes, most):
        return play_shoes(tables, 1, Shoes.stacked(fixed_shoes(6)[:shoes]), CHANCE, most)

    whole = play(3, MOST_ROUNDS)
    assert (play(9, whole.sum()) == whole).all()
    further = play(9, whole.sum() + 1) - whole
    assert further.sum() == further[len(further) // 2].sum() == 1  # a first round, at a count of 0


def test_a_shuffle_keeps_every_card_and_favours_no_place():
    cards = Shoes.shuffled(20_480, 52, np.random.default_rng(2)).cards
    assert (np.sort(cards, axis=1) == np.repeat(np.arange(1, 14), 4)[:, None]).all()
    found = np.array([(cards == rank).sum(axis=(0, 2)) for rank in range(1, 14)])
    chi_square = ((found - found.mean()) ** 2 / found.mean()).sum()
    assert 500 < chi_square < 760  # it is expected to be 624, give or take 35


def test_shoes_that_are_hardly_dealt_are_cuts_of_one_shuffle():
    first, second, third, *_ = Shoes.shuffled(500, 52, np.random.default_rng(2), used=20).cards
    assert (second == np.roll(first, -20, axis=0)).all()
    assert (third != np.roll(first, -40, axis=0)).any()  # too few were left for a third cut
