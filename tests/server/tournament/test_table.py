"""The game at a tournament's table."""

import pytest

from holecard_protocol import events as e
from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.rules import Rules
from holecard_server.engine import flow, hosting
from holecard_server.engine.replay import BadDeal, replay
from tests.server.tournament.harness import Contest


def events(game, kind):
    return [fact for fact in game.table.facts if type(fact) is kind]


def test_the_button_starts_anywhere_and_moves_on_past_those_who_are_out():
    assert {Contest(seed=seed).contest.button for seed in range(20)} == {0, 1, 2}
    game = Contest(4, max_bet=1000)
    a, b, c, d = game.names
    game.hand(**{a: 0, b: 0, c: -1000, d: 0})
    assert game.in_turn() == [b, d, a]
    game.hand(**{a: 0, b: 0, d: 0})
    assert (game.in_turn(), game.contest.hand) == ([d, a, b], 3)


@pytest.mark.parametrize("seed", range(4))
def test_bets_offers_and_turns_start_at_the_button_and_cards_at_the_first_seat(seed):
    game = Contest(rules={"insurance": True}, seed=seed)
    game.stack("2s 3s 4s As Td Td Td 9h")
    for name in game.names:
        assert game.waiting_for() == [name]
        game.bet(name, 30)
    assert [seat.hands[0].cards[0] for seat in game.view.in_round()] == ["2s", "3s", "4s"]
    offers = tuple(asked.seat for asked in events(game, e.Asked) if asked.kind == "offer")
    assert offers == game.contest.playing
    for name in game.names:
        game.move(name, "decline")
    for name in game.names:
        assert game.waiting_for() == [name]
        game.move(name, "stand")


def test_nobody_else_sits_rebuys_or_hosts():
    game = Contest()
    before = game.frozen()
    for attempt, code in [
        (lambda: game.sit("Zed"), "table_full"),
        (lambda: game.send("P0", r.Rebuy()), "not_now"),
        (lambda: game.send("P0", r.CloseTable()), "not_host"),
        (lambda: game.bet(game.names[0], 501), "bad_bet"),
    ]:
        with pytest.raises(Refusal) as refused:
            attempt()
        assert (refused.value.code, game.frozen()) == (code, before)


# Absence


def test_two_timeouts_bet_the_minimum_and_stand_and_then_nobody_waits_until_they_are_back():
    game = Contest(2)
    slow, quick = game.names
    game.stack("Td Td Td 9s 9s 9h " * 2)
    game.wait(20)
    assert (game.seat(slow).bet, game.seat(slow).sitting_out) == (25, False)
    game.bet(quick, 25)
    game.wait(20)
    assert game.seat(slow).hands[0].stood and game.seat(slow).sitting_out
    game.move(quick, "stand")
    game.bet(quick, 25)
    assert events(game, e.BetPlaced)[-1].timeout  # at once, with no wait
    game.come_back_in(slow)
    game.hand(**{slow: 0, quick: 0})
    assert game.waiting_for() == [slow]


def test_those_who_drop_get_their_grace_side_by_side_and_keep_their_seats():
    game = Contest(4, limits={"hold_s": 1, "sit_out_s": 1})
    *dropped, stayed = game.names
    for name in dropped:
        game.drop(name)
    game.wait(49)
    assert game.waiting_for() == dropped[:1]
    game.wait(1.5)
    assert game.waiting_for() in ([stayed], dropped[1:2])
    game.wait(1)
    assert game.seat(dropped[2]).sitting_out
    game.sit(dropped[2])
    assert not game.seat(dropped[2]).sitting_out


def test_a_leaver_is_not_waited_for_and_keeps_their_place():
    game = Contest()
    game.leave(game.names[0])
    assert (game.waiting_for(), game.seat(game.names[0]).bet) == (game.names[1:2], 25)
    game.sit(game.names[0])
    assert not game.seat(game.names[0]).sitting_out


def test_a_table_with_nobody_present_waits_for_hold_s_in_all_and_then_plays_on():
    game = Contest(2, offline=True, limits={"hold_s": 100})
    game.wait(60)
    assert game.view.paused and not events(game, e.BetPlaced)
    game.sit(game.names[0])
    assert not game.view.paused
    game.drop(game.names[0])
    game.wait(39)
    assert game.view.paused
    game.wait(2)
    assert len(game.going_on()) == 1


def test_a_table_waits_after_a_restart_too():
    game = Contest(2, limits={"hold_s": 100})
    flow.restart_clocks(game.table)
    game.wait(109)
    assert game.view.paused and not events(game, e.BetPlaced)
    game.wait(2)
    assert game.contest.finished


def test_hands_that_wait_for_nobody_are_paced_for_whoever_is_watching_from_their_seat():
    game = Contest(1, bots=2)
    game.send("P0", r.SitOut())
    game.wait(5)
    assert 2 <= game.contest.hand <= 4
    game.withdraw("P0")
    game.wait(2.5)
    assert game.contest.finished


# Ranking


def test_those_who_go_out_rank_by_when_and_then_by_their_chips_before():
    game = Contest(4, max_bet=2000)
    game.hand(P0=100, P1=50, P2=0, P3=-990)
    game.hand(P0=-1100, P1=-1050, P2=-1000)
    assert (game.places(), game.going_on()) == ({"P0": 1, "P1": 2, "P2": 3, "P3": 4}, {"P0"})


def test_a_table_ends_early_once_no_more_are_left_than_go_on():
    game = Contest(3, go_on=2, max_bet=1000)
    game.hand(P0=0, P1=0, P2=-1000)
    assert (game.contest.hand, game.going_on()) == (1, {"P0", "P1"})


def test_someone_who_made_no_decision_ranks_below_all_who_did():
    game = Contest(hands=1)
    game.leave(game.names[0])
    idle, second, third = game.names
    game.hand(**{idle: 25, second: -100, third: -500})
    assert game.places() == {second: 1, third: 2, idle: 3}


def test_the_withdrawn_rank_last_the_latest_highest_and_a_lone_entrant_wins():
    game = Contest()
    game.hand(P0=500, P1=100, P2=-100)
    game.withdraw("P0")
    assert not game.contest.finished
    game.withdraw("P1")
    assert (game.places(), game.going_on()) == ({"P2": 1, "P1": 2, "P0": 3}, {"P2"})


def test_a_lone_entrant_need_not_finish_the_hand():
    game = Contest(2)
    game.stack("Td Td Td 9s 9s 9h")
    for name in game.names:
        game.bet(name, 25)
    game.withdraw(game.names[1])
    assert game.going_on() == {game.names[0]}


def test_a_tie_across_the_cut_is_played_off_from_fresh_chips_until_someone_comes_clear():
    game = Contest(5, go_on=2, hands=1)
    game.hand(P0=100, P1=100, P2=100, P3=100, P4=-100)
    assert (game.contest.play_off, sorted(game.in_turn())) == (1, ["P0", "P1", "P2", "P3"])
    assert [game.credits(name) for name in game.in_turn()] == [1000] * 4
    game.hand(P0=200, P1=50, P2=50, P3=-50)
    assert sorted(game.in_turn()) == ["P1", "P2"]
    game.hand(P1=-25, P2=0)
    assert game.places() == {"P0": 1, "P2": 2, "P1": 3, "P3": 4, "P4": 5}
    assert game.going_on() == {"P0", "P2"} and not game.contest.lots
    assert [rank.chips_tenths for rank in game.contest.ranking] == [11000] * 4 + [9000]


def test_other_ties_share_a_place():
    game = Contest(4, go_on=2, hands=1)
    game.hand(P0=50, P1=50, P2=0, P3=0)
    assert (game.places(), game.contest.play_off) == ({"P0": 1, "P1": 1, "P2": 3, "P3": 3}, 0)


def test_after_five_hands_lots_are_drawn():
    winners = set()
    for seed in range(12):
        game = Contest(hands=1, max_bet=1000, seed=seed)
        for _ in range(6):
            game.hand(P0=-1000, P1=-1000, P2=-1000)
        assert game.contest.lots and sorted(game.places().values()) == [1, 2, 2]
        winners |= game.going_on()
    assert winners == {"P0", "P1", "P2"}


def test_a_withdrawal_that_ends_a_tie_ends_its_play_off():
    game = Contest(go_on=2, hands=1)
    game.hand(P0=100, P1=0, P2=0)
    game.withdraw("P0")
    assert game.going_on() == {"P1", "P2"}


def test_a_cancelled_table_calls_off_its_hand_and_reveals_its_shoe():
    game = Contest(2)
    while game.view.phase != "playing":
        game.bet(*game.waiting_for(), 25)
    game.do(hosting.start_closing, "cancelled")
    assert [type(f) for f in game.table.facts[-3:]] == [e.Voided, e.ShoeRetired, e.Closed]


@pytest.mark.parametrize(
    ("hands", "person_bets", "least", "most"),
    [(12, 100, 25, 40), (2, 300, 301, 500), (2, -300, 25, 250)],
    ids=["early", "behind at the end", "ahead at the end"],
)
def test_a_house_bot_minds_the_stacks_and_the_hands_left(hands, person_bets, least, most):
    game = next(
        g for s in range(9) if (g := Contest(1, bots=1, hands=hands, seed=s)).names[0] == "P0"
    )
    game.hand(**{"P0": person_bets, "Ace (bot)": 0})
    assert least <= game.view.seat_of("bot-0").bet <= most


# Replay


def deal(button, numbers):
    seats = [{"bet": 10, "actions": ["hit", "stand"], "seat": number} for number in numbers]
    return {"cards": "2s 2h Td 3s 3h Th 9c 4c", "seats": seats, "button": button}


@pytest.mark.parametrize(
    ("button", "numbers", "drawn"),
    [
        (None, [None, None], "9c"),
        (1, [None, None], "4c"),
        (1, [1, 4], "9c"),
        (4, [1, 4], "4c"),
        (3, [1, 4], "4c"),
        (5, [1, 4], "9c"),
    ],
)
def test_a_replay_takes_turns_from_the_button(button, numbers, drawn):
    first, _ = replay(deal(button, numbers), Rules())["seats"]
    assert first["hands"][0]["cards"] == ["2s", "3s", drawn]


@pytest.mark.parametrize("button", [2, -1, 0.5, "1", True, [0]])
def test_a_button_that_is_no_seat_is_refused(button):
    with pytest.raises(BadDeal, match="button"):
        replay(deal(button, [None, None]), Rules())
