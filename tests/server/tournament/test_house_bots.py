"""What house bots decide in a tournament. `make bench-bots` measures how well it works."""

import pytest

from holecard_protocol import events as e
from holecard_protocol.rules import PRESETS
from holecard_server.engine import house_bots
from holecard_server.engine.tournament import bots, chances
from tests.server.tournament.harness import Contest

BOT = "Ace (bot)"


def duel(hands, **settings):
    """P0 against one bot, who comes second on the first hand."""
    games = (Contest(1, bots=1, hands=hands, seed=seed, **settings) for seed in range(20))
    return next(game for game in games if game.names[0] == "P0")


def set_chips(game, mine, bots):
    game.seat("P0").player.stack_tenths = 10 * mine
    game.view.seat_of("bot-0").player.stack_tenths = 10 * bots


def bots_facts(game, kind):
    seat = game.view.seat_of("bot-0").number
    return [fact for fact in game.table.facts if type(fact) is kind and fact.seat == seat]


def last_hand(mine, bots, bet, cards, hands=1, **settings):
    """The bot's bet and moves, once P0 has stood. `cards` are P0's, the bot's, then the rest."""
    game = duel(hands, **settings)
    set_chips(game, mine, bots)
    a, b, c, d, up, *rest = cards.split()
    first, second = ([a, c], [b, d]) if game.seat("P0").number == 0 else ([c, a], [d, b])
    game.stack(" ".join([*first, up, *second, *rest, *["Tc"] * 9]))
    game.bet("P0", bet)
    if game.asked("P0").kind == "offer":
        game.move("P0", "decline")
    if game.view.round == 1 and game.asked("P0"):
        game.move("P0", "stand")
    moves = [moved.action for moved in bots_facts(game, e.Moved)]
    return bots_facts(game, e.BetPlaced)[0].amount, moves


STANDOFF = "Ts 9s Td 9d Th 8h"


def test_ahead_on_the_last_hand_it_stays_ahead_whether_both_win_or_both_lose():
    bet, _ = last_hand(1000, 1100, 400, STANDOFF)
    assert 300 < bet < 500


def test_out_of_reach_it_risks_nothing():
    assert last_hand(300, 1500, 300, STANDOFF)[0] == 25


def test_behind_on_the_last_hand_it_bets_enough():
    assert last_hand(1300, 1000, 25, STANDOFF)[0] > 325


def test_it_doubles_a_good_hand_when_nothing_else_can_win_but_only_on_the_last_hand():
    assert last_hand(1700, 1000, 25, "Ts Ks Td 8d 6h Th") == (500, ["double"])
    assert last_hand(1700, 1000, 25, "Ts Ks Td 8d 6h Th", hands=2)[1] == ["stand"]


def test_it_hits_18_when_it_must_beat_a_20():
    assert last_hand(1010, 1000, 25, "Ts Ks Td 8d Th Kh", max_bet=25)[1][0] != "stand"


def test_it_surrenders_when_half_a_loss_would_put_it_ahead():
    settings = {"min_bet": 100, "max_bet": 100, "rules": {"surrender": "late"}}
    assert last_hand(1010, 1000, 100, "Ts 5s Td 7d Th Kh", **settings)[1] == ["surrender"]


@pytest.mark.parametrize("hole", ["2h", "6h", "Kh", "Ah"])
def test_the_hole_card_and_the_shoe_change_no_first_move(hole):
    _, moves = last_hand(1000, 1000, 25, f"Ts 7s Td 3d Th {hole} {hole}", max_bet=25)
    assert moves[0] == last_hand(1000, 1000, 25, "Ts 7s Td 3d Th 9h 9h", max_bet=25)[1][0]


def test_tempers_differ_and_each_grows_bolder_when_behind_and_late():
    def bets(hands, behind):
        game = Contest(1, bots=5, hands=hands)
        for seat in game.view.occupied():
            seat.bet = seat.last_bet = None
            seat.player.stack_tenths = 10 * (1000 if seat.player.bot else 1000 + behind)
        seats = [seat for seat in game.view.occupied() if seat.player.bot]
        return [bots.bet(game.view, game.contest, seat, 25, 500) for seat in seats]

    assert len(set(bets(12, 0))) >= 3
    assert sorted(bets(12, 0))[2] <= 100 < max(bets(12, 0))  # most wait, and some strike at once
    assert min(bets(3, 600)) >= 400


def test_the_chance_to_go_on_counts_places_and_ties():
    even = {0: 0.5, 200: 0.5}
    assert [bots.chance_to_go_on(100, [even, even], places) for places in (1, 2)] == [0.25, 0.75]
    assert bots.chance_to_go_on(100, [{100: 1.0}], 1) == 0.5


def test_its_reckoning_is_close_to_the_real_game():
    assert chances.dealer_endings(6, False, False)[chances.BUST] == pytest.approx(0.423, abs=0.001)
    assert chances.BLACKJACK not in chances.dealer_endings(1, False, True)
    cases = chances.undealt_results(1.5)
    assert sum(p * sum(results.values()) for p, results in cases) == pytest.approx(1)
    assert -0.03 < sum(p * q * won for p, results in cases for won, q in results.items()) < 0


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    "stakes", [{}, {"chips": 1, "min_bet": 1}, {"chips": 10**9, "min_bet": 1, "max_bet": 2}]
)
def test_bots_finish_a_table_under_any_rules_and_stakes(preset, stakes):
    for seed in range(6):
        settings = {"hands": 1 + seed % 3, "go_on": 1 + seed % 2, "rules": {"preset": preset}}
        game = Contest(1, bots=5, seed=seed, **settings, **stakes)
        game.withdraw("P0")
        game.wait(60)
        assert len(game.going_on()) == settings["go_on"]
        assert game.going_on() <= set(house_bots.names())
