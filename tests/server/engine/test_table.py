"""A table over many rounds: clocks, seats, the host, and house bots."""

import pytest

from holecard_protocol import events as e
from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.shuffle import digest
from holecard_protocol.table import DEALER_CARD_S, Stakes
from tests.server.engine.harness import Game
from tests.support import stack_shoe

ENTROPY = "ab" * 32


@pytest.fixture(autouse=True)
def only_nines(monkeypatch):
    """Everyone holds 18, and pushes by standing."""
    stack_shoe(monkeypatch, "9s " * 200)


def dealt(*names, **settings):
    game = Game(*names, **settings)
    for name in names:
        game.bet(name)
    return game


def refusal(action, *args):
    with pytest.raises(Refusal) as caught:
        action(*args)
    return caught.value.code


# Betting


def test_no_clock_runs_until_someone_bets_and_then_the_deal_comes_in_15_seconds():
    game = Game("Ana", "Ben")
    game.wait(600)
    game.bet("Ana")
    game.wait(14.9)
    assert game.view.phase == "betting"
    game.wait(0.2)
    assert [seat.player.name for seat in game.view.in_round()] == ["Ana"]


def test_the_betting_clock_stops_when_the_only_bettor_leaves():
    game = Game("Ana", "Ben")
    game.bet("Ana")
    game.leave("Ana")
    assert game.asked("Ben") and game.left_s("Ben") is None


def test_a_late_arrival_gets_the_time_that_is_left():
    game = Game("Ana", "Ben")
    game.bet("Ana")
    game.wait(5)
    game.sit("Cy")
    assert game.left_s("Cy") == game.left_s("Ben") == 10


def test_free_play_deals_by_itself_after_the_dealers_cards_have_been_shown():
    game = Game("Ana", stakes=None)
    game.wait(4)
    game.move("Ana", "stand")
    assert game.left_s("Ana") == pytest.approx(4 + 2 * DEALER_CARD_S)
    game.wait(5.5)
    assert (game.view.round, game.view.phase) == (2, "playing")


def test_someone_who_joins_mid_round_is_dealt_into_the_next():
    game = dealt("Ana")
    game.sit("Ben")
    assert not game.seat("Ben").hands and not game.asked("Ben")
    game.move("Ana", "stand")
    assert game.asked("Ben").kind == "bet"


def test_a_bet_is_limited_by_the_table_and_the_stack():
    assert Game("Ana", stakes=Stakes(min_bet=2)).asked("Ana").max_bet == 200
    assert Game("Ana", stakes=Stakes(min_bet=50)).asked("Ana").max_bet == 1000


@pytest.mark.parametrize("rebuys", [True, False])
def test_only_the_broke_may_rebuy_and_only_if_the_table_allows(rebuys):
    game = Game("Ana", stakes=Stakes(starting_credits=15, rebuys=rebuys))
    assert refusal(game.send, "Ana", r.Rebuy()) == "not_now"
    game.bet("Ana")
    assert refusal(game.send, "Ana", r.Rebuy()) == "not_now"
    game.move("Ana", "hit")
    assert game.asked("Ana") is None
    if rebuys:
        game.send("Ana", r.Rebuy())
        assert (game.credits("Ana"), game.seat("Ana").player.rebuys) == (20, 1)
        assert game.asked("Ana").kind == "bet"
    else:
        assert refusal(game.send, "Ana", r.Rebuy()) == "not_now"


# Clocks


def test_a_timeout_stands_and_two_in_a_row_sit_you_out():
    game = dealt("Ana", "Ben")
    game.wait(30)
    assert game.seat("Ana").hands[0].stood and not game.seat("Ana").sitting_out
    game.move("Ben", "stand")
    game.bet("Ben")
    game.wait(17)
    assert game.seat("Ana").sitting_out
    game.move("Ben", "stand")
    assert game.asked("Ana") is None
    game.send("Ana", r.SitOut(False))
    assert game.asked("Ana").kind == "bet"


def test_a_timeout_declines_an_offer(monkeypatch):
    stack_shoe(monkeypatch, "9s Ad 9h 7c")
    game = dealt("Ana", rules={"insurance": True})
    game.wait(30)
    assert game.asked("Ana").kind == "turn" and game.credits("Ana") == 990


def test_a_drop_grants_30_seconds_once_a_round():
    game = dealt("Ana")
    game.wait(10)
    for _ in range(3):
        game.drop("Ana")
        game.sit("Ana")
    assert game.left_s("Ana") == 50


def test_an_absent_player_is_waited_for_on_one_hand_only():
    game = dealt("Ana", "Ben")
    game.move("Ana", "split")
    game.drop("Ana")
    game.wait(60)
    assert game.asked("Ben").kind == "turn"


def test_with_the_clock_off_only_absent_players_time_out():
    game = dealt("Ana", "Ben", decision_s=0)
    game.drop("Ana")
    game.sit("Ana")
    game.wait(1000)
    assert game.asked("Ana").kind == "turn"
    game.drop("Ana")
    game.wait(30)
    assert game.asked("Ben").kind == "turn"


def test_a_held_seat_is_not_dealt_in_and_expires_after_five_minutes():
    game = Game("Ana", "Ben", decision_s=0)
    game.bet("Ana", 50)
    game.drop("Ana")
    game.bet("Ben")
    assert game.credits("Ana") == 1000 and not game.seat("Ana").hands
    game.wait(299)
    assert game.seat("Ana")
    game.wait(1)
    assert game.seat("Ana") is None and game.view.host == "ben"


def test_sitting_out_for_too_long_frees_the_seat():
    game = Game("Ana", "Ben", limits={"sit_out_s": 60})
    game.send("Ben", r.SitOut())
    game.wait(60)
    assert game.seat("Ben") is None


# Seats


def test_a_leaver_stands_and_is_settled(monkeypatch):
    stack_shoe(monkeypatch, "Ts 9s Td 6h 9h 8c")
    game = dealt("Ana", "Ben")
    game.leave("Ana")
    game.move("Ben", "stand")
    assert game.seat("Ana") is None
    game.sit("Ana")
    assert game.credits("Ana") == 990


def test_a_leavers_seat_goes_to_a_newcomer_once_the_round_ends():
    game = dealt("Ana", "Ben", seats=2)
    game.leave("Ben")
    game.sit("Cy")
    assert refusal(game.sit, "Dee") == refusal(game.sit, "Ben") == "table_full"
    game.move("Ana", "stand")
    assert game.seat("Cy").number == 1


def test_the_oldest_stacks_are_forgotten_past_the_limit():
    game = Game("Ana", limits={"stacks_per_table": 2})
    for name in ("Ben", "Cy", "Dee"):
        game.sit(name)
        game.leave(name)
    assert list(game.table.state.past_players) == ["cy", "dee"]


def test_an_empty_table_retires_its_shoe_and_closes_after_an_hour():
    game = dealt("Ana")
    game.leave("Ana")
    assert game.view.shoe.seed
    game.wait(3599)
    assert game.view.phase == "betting"
    game.wait(1)
    assert (game.view.phase, game.view.closing) == ("closed", "empty")


# The host


def test_a_pause_stops_moves_and_clocks():
    game = dealt("Ana", "Ben")
    game.wait(12)
    game.send("Ana", r.Pause())
    game.wait(500)
    assert refusal(game.move, "Ana", "stand") == "paused"
    game.send("Ana", r.Pause(False))
    assert game.left_s("Ana") == 18


def test_close_table_returns_bets_that_were_not_dealt_to():
    game = Game("Ana", "Ben")
    game.bet("Ben", 100)
    game.send("Ana", r.CloseTable())
    assert [player.stack_tenths for player in game.table.facts[-1].standings] == [10000, 10000]


def test_close_table_waits_for_the_round_but_not_for_ever():
    game = dealt("Ana", "Ben", decision_s=0)
    game.send("Ana", r.CloseTable())
    assert refusal(game.sit, "Cy") == "table_closing"
    game.move("Ana", "stand")
    assert game.view.phase == "playing"
    game.wait(30)
    assert [type(fact) for fact in game.table.facts[-3:]] == [e.Settled, e.ShoeRetired, e.Closed]


def test_a_kicked_player_cannot_come_back():
    game = Game("Ana", "Ben")
    game.send("Ana", r.Kick("BEN"))
    assert refusal(game.sit, "Ben") == "kicked"


def test_a_new_minimum_asks_for_the_bets_again_and_only_between_rounds():
    game = Game("Ana", "Ben")
    game.bet("Ben")
    game.send("Ana", r.SetMinimum(25))
    assert (game.credits("Ben"), game.asked("Ben").min_bet) == (1000, 25)
    assert refusal(game.send, "Ana", r.SetMinimum(2000)) == "invalid_table"
    game.bet("Ana", 25)
    game.bet("Ben", 25)
    assert refusal(game.send, "Ana", r.SetMinimum(5)) == "not_now"


def test_house_bots_play_make_way_and_leave_with_the_last_person():
    game = Game("Ana")
    game.send("Ana", r.SetBots(5))
    game.bet("Ana")
    assert len(game.view.in_round()) == 6
    assert refusal(game.send, "Ana", r.HandOver("Bo (bot)")) == "no_such_player"
    game.sit("Ben")
    game.move("Ana", "stand")
    assert game.view.round == 2 and game.asked("Ben").kind == "bet"
    game.leave("Ana")
    assert game.view.host == "ben" and len(game.view.occupied()) == 6
    game.leave("Ben")
    assert game.view.occupied() == []


# The shoe


def test_entropy_is_awaited_for_a_second_and_omissions_are_shown():
    game = Game("Ana", "Ben")
    game.send("Ana", r.Pledge(digest(ENTROPY)))
    game.send("Ben", r.Pledge("00" * 32))
    game.bet("Ana")
    game.bet("Ben")
    game.send("Ana", r.Reveal(1, ENTROPY))
    assert refusal(game.send, "Ben", r.Reveal(1, "11" * 32)) == "bad_entropy"
    assert game.view.phase == "shuffling"
    game.wait(1)
    assert game.view.phase == "playing"
    assert [share.entropy for share in game.view.shoe.shares] == [ENTROPY, None]


@pytest.mark.parametrize(("penetration", "rounds_a_shoe"), [(0, 1), (10, 8)])
def test_the_shuffle_comes_once_the_penetration_is_passed(penetration, rounds_a_shoe):
    game = Game("Ana", rules={"penetration": penetration})
    for _ in range(rounds_a_shoe):
        assert game.view.shoe.seed is None
        game.bet("Ana")
        game.move("Ana", "stand")
    assert digest(game.view.shoe.seed) == game.view.shoe.commitment
