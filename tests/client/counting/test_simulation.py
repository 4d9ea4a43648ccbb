import math

import numpy as np
import pytest

from holecard_client import simulate
from holecard_client.counting import simulation
from holecard_client.counting.counts import HI_LO
from holecard_client.counting.lanes.shoes import NETS, Shoes, play_shoes
from holecard_client.counting.lanes.tables import EVERY_COUNT
from holecard_client.counting.ramps import Ramp, Spread, read_bets
from holecard_client.counting.risk import Risk
from holecard_client.counting.tally import Tally
from holecard_common.typed.rule_names import as_rules
from tests.client.counting.games import GAMES, game_and_ramp

I18 = GAMES["6d-s17-i18"]


@pytest.mark.parametrize("name", GAMES)
def test_our_own_shuffle_gives_the_results_of_a_long_run(name):
    game, ramp = game_and_ramp(GAMES[name])
    expected = GAMES[name]["result"]
    rounds = 1_200_001 // game.seats
    found = simulate(**vars(game), bets=ramp, rounds=rounds, seed=1)
    assert found.rounds == rounds
    assert abs(found.win_per_100 - expected["win_per_100"]) < 4 * found.stderr_per_100
    assert found.sd_per_round == pytest.approx(expected["sd_per_round"], rel=0.03)
    assert found.average_bet == pytest.approx(expected["average_bet"], rel=0.03)
    assert list(map(str, found.by_count)) == list(expected["by_count"])
    for count, (often, _) in found.by_count.items():
        assert often == pytest.approx(
            expected["by_count"][str(count)]["percent_of_rounds"], abs=0.5
        )


def test_a_game_that_is_always_shuffled_has_the_exact_edge_and_an_honest_error():
    game = simulation.make_game(as_rules("vegas CSM"), None, HI_LO, "half", "none", 1)
    tables = simulation.tables_for(game)
    runs = [
        simulation._deal(game, tables, 6_656, np.random.default_rng(seed)).risk(Ramp())
        for seed in range(100)
    ]
    means, deviations = np.array(runs).T
    error = deviations.mean() / math.sqrt(6_656)
    assert means.std() == pytest.approx(error, rel=0.25)
    assert means.mean() == pytest.approx(-0.0033, abs=4 * error / math.sqrt(len(runs)))


def test_a_seed_gives_the_same_result_in_any_number_of_processes(monkeypatch):
    monkeypatch.setattr(simulation, "BATCH_SHOES", 100)
    game = vars(game_and_ramp(I18)[0]) | {"bets": "1-8", "rounds": 20_000}
    alone = simulate(**game, seed=5)
    assert simulate(**game, seed=5, processes=2) == alone
    assert simulate(**game, seed=6).win_per_100 != alone.win_per_100


@pytest.fixture(scope="module")
def outcomes():
    chance = np.random.default_rng(3)
    tables = simulation.tables_for(game_and_ramp(I18)[0])
    return play_shoes(tables, 1, Shoes.shuffled(30_000, tables.size, chance), chance, 10**9)


def test_the_best_ramp_keeps_to_its_spread_and_beats_the_usual_ones(outcomes):
    tally = Tally.of(outcomes)
    best = tally.best_ramp(Spread(1, 12))
    bets = [best.units(count) for count in range(-20, 21)]
    assert (bets[0], bets[-1], sorted(bets)) == (1, 12, bets)

    def merit(ramp):
        mean, deviation = tally.risk(ramp)
        return mean / deviation

    for usual in ("1 1:2 2:4 3:8 4:12", "1 1:12", "1 2:12", "1 1:2 2:4 3:6 4:8 5:10 6:12", "1"):
        assert merit(best) >= merit(read_bets(usual))


@pytest.mark.parametrize(
    ("ramp", "bankroll", "rounds", "for_ever"),
    [
        (Ramp(1), 30, 600, False),
        (Ramp(1, ((2, 6),)), 100, 1500, False),
        (Ramp(0, ((3, 1),)), 20, 6000, True),
    ],
)
def test_the_formulas_for_ruin_agree_with_simulated_bankrolls(
    outcomes, ramp, bankroll, rounds, for_ever
):
    units = np.array([ramp.units(count) for count in EVERY_COUNT])
    nets = np.repeat((units[:, None] * NETS / 10).ravel(), outcomes.ravel()).astype(np.float32)
    played = nets[units.repeat(outcomes.sum(axis=1)) > 0]  # rounds sat out only take time
    trips = np.random.default_rng(4).choice(played, (1500, rounds)).cumsum(axis=1)
    risk = Tally.of(outcomes).risk(ramp)
    horizon = math.inf if for_ever else rounds
    ruin = risk.ruin(bankroll, horizon)
    assert 0.1 < ruin < 0.7
    assert (trips.min(axis=1) <= -bankroll).mean() == pytest.approx(ruin, abs=0.04)
    assert risk.bankroll_for(ruin, horizon) == pytest.approx(bankroll)


def test_a_losing_game_ruins_any_bankroll_in_the_end():
    risk = Risk(-0.01, 1.1)
    assert (risk.ruin(10**9), risk.bankroll_for(0.05)) == (1, math.inf)
    assert risk.ruin(10**6, rounds=10**8) == pytest.approx(0.5, abs=0.01)
    assert risk.ruin(10**9, rounds=400) == 0


def test_the_library_takes_a_list_of_tags_a_flat_bet_and_any_spelling_of_a_list():
    game = {"rounds": 2_000, "seed": 1}
    tags = np.array(HI_LO.tags)
    found = simulate("vegas", count=tags, bets=2, indices="Illustrious 18 & Fab 4", **game)
    assert found == simulate("vegas", bets="2", indices="i18+fab4", **game)
