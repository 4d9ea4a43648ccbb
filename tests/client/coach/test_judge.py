import random
import re

import pytest

from holecard_client import best_move
from holecard_client.coach.decisions import Decision
from holecard_client.coach.judge import hint, judge
from holecard_client.odds.advice import spot_of
from holecard_client.odds.chances import chances
from holecard_protocol.cards import DECK, POINTS
from holecard_protocol.rules import PRESETS, make_rules

SMALL_CARDS_GONE = (0, 6, 6, 6, 6, 6, 0, 0, 0, 0)


def facing(cards, up, actions=None, hands=1, seen=None, **rules):
    rules = make_rules(rules)
    legal = actions.split() if actions else best_move(rules, cards.split(), up, hands=hands).returns
    return Decision(rules, tuple(cards.split()), up, tuple(legal), hands, seen)


def test_a_mistake_is_priced_against_the_best_move():
    returns = best_move({}, ["Ts", "3d"], "6h").returns
    judgment = judge(facing("Ts 3d", "6h"), "hit", explain=True)
    assert (judgment.best, judgment.cost) == ("stand", returns["stand"] - returns["hit"])
    assert judgment.reason == "A dealer showing 6 busts 42% of the time, so let them take the risk."


def test_a_move_that_could_not_be_paid_for_is_not_held_against_you():
    assert judge(facing("6s 5d", "6h"), "hit").best == "double"
    assert not judge(facing("6s 5d", "6h", "hit stand"), "hit").is_mistake


def test_the_chart_and_the_best_move_are_both_right_on_two_cards():
    decision = facing("Ts 2d", "4h", decks=1)
    assert best_move(decision.rules, decision.cards, decision.up).action == "hit"
    assert [judge(decision, move).is_mistake for move in decision.actions] == [False, False, True]


def test_later_the_chart_is_right_only_while_it_costs_little():
    close = facing("4s 5d 7c", "Th")
    assert best_move({}, close.cards, close.up).action == "stand"
    assert not judge(close, "hit").is_mistake
    a_card_from_a_charlie = judge(facing("2s 3d 4c 4h", "6h", charlie=5), "stand")
    assert (a_card_from_a_charlie.best, a_card_from_a_charlie.cost > 0.02) == ("hit", True)


def test_a_small_cost_is_still_a_mistake_if_the_chart_does_not_say_it():
    judgment = judge(facing("Ts 6d", "Th"), "stand")
    assert judgment.is_mistake
    assert judgment.cost < 0.02


def test_while_counting_the_shoes_move_and_the_charts_are_both_right():
    decision = facing("Ts 6d", "Th", seen=SMALL_CARDS_GONE)
    assert not judge(decision, "stand").is_mistake
    assert not judge(decision, "hit").is_mistake
    assert judge(decision, "double").best == "stand"
    found = hint(decision)
    assert (next(iter(found.returns)), found.instead_of) == ("stand", "hit")
    assert hint(facing("Ts Kd", "Th", seen=SMALL_CARDS_GONE)).instead_of is None


def test_a_shoe_that_is_about_to_run_dry_is_judged_as_a_fresh_one():
    decision = facing("Ts 3d", "6h", seen=(4, 4, 3, 4, 4, 3, 4, 4, 4, 13), decks=1)
    assert judge(decision, "hit").cost == judge(facing("Ts 3d", "6h", decks=1), "hit").cost


@pytest.mark.parametrize(
    ("decision", "played", "words"),
    [
        (facing("Ts 4d", "9h"), "stand", "worth the 46% risk of a bust"),
        (facing("5s 3d", "9h"), "stand", "No card can bust you"),
        (facing("Ts 9d", "9h"), "hit", f"another card busts you {261 / 309:.0%}"),
        (facing("As 9d", "6h"), "double", "As it is, soft 20 wins 80%"),
        (facing("6s 5d", "6h"), "hit", "you win 64% of the time and lose 30%"),
        (facing("5s 4d", "9h"), "double", "keep the bet small"),
        (facing("5s 4d", "7h"), "double", "you would want another"),
        (facing("As 2d", "3h"), "double", "you would want another"),
        (facing("As 7d", "8h"), "hit", "26%. With one more card it wins 42% and loses 44%"),
        (facing("9s 2d", "Ah", preset="spanish"), "hit", "you can rescue half"),
        (facing("8s 8d", "6h"), "stand", "keeping 16 loses 16, and splitting the 8s wins"),
        (facing("Ks Kd", "6h"), "split", "keeping 20 wins 70"),
        (facing("Ts 6d", "Th", preset="vegas"), "hit", "loses 53 for every 100 bet, and surrender"),
        (facing("Ts 6d", "Ah", "insurance decline"), "insurance", f"{95 / 309:.1%} of the time"),
        (facing("Ts Ad", "Ah", "even_money decline"), "even_money", "waiting wins 104"),
        (facing("2s 3d 4c 4h", "6h", charlie=5), "stand", "makes a winning hand"),
    ],
)
def test_a_reason_fits_the_mistake(decision, played, words):
    assert words in judge(decision, played, explain=True).reason


@pytest.mark.parametrize(
    ("cards", "words"),
    [
        ("Ts 9d", "As it is, 19 wins"),
        ("Ks Kd", "As it is, 20"),
        ("Ts 4d", "and surrender loses 50"),
    ],
)
def test_a_hint_argues_against_surrender_or_a_split_only_if_it_is_close(cards, words):
    assert words in hint(facing(cards, "Th", preset="vegas")).reason


def test_a_reasons_figures_follow_the_rules():
    stands, hits = (hint(facing("Ts 3d", "6h", dealer_hits_soft_17=h)) for h in (False, True))
    assert ("42%" in stands.reason, "44%" in hits.reason) == (True, True)


@pytest.mark.parametrize("preset", ["classic", "vegas"])
@pytest.mark.parametrize(
    ("cards", "up"), [([10, 6], 10), ([1, 7], 1), ([6, 5], 10), ([2, 3, 7], 4)]
)
def test_the_chances_add_up_to_the_returns(preset, cards, up):
    spot = spot_of(PRESETS[preset], None, cards, up, 1)
    odds = chances(spot)
    assert odds.wins_standing - odds.loses_standing == pytest.approx(spot.after_peek("stand"))
    doubled = 2 * (odds.wins_with_one_card - odds.loses_with_one_card)
    assert doubled == pytest.approx(spot.after_peek("double"))


@pytest.mark.parametrize("preset", ["classic", "spanish"])
def test_every_mistake_has_a_short_reason_with_a_figure(preset):
    chance = random.Random(1)
    for _ in range(150):
        *cards, up = chance.choices([c for c in DECK if c[0] != "T"], k=chance.choice([3, 4, 5]))
        if sum(POINTS[card] for card in cards) < 21:
            decision = facing(" ".join(cards), up, preset=preset)
            for move in decision.actions:
                judgment = judge(decision, move, explain=True)
                assert bool(re.search(r"\d", judgment.reason)) == judgment.is_mistake
                assert len(judgment.reason) <= 105
                assert not re.search(r"\b0%|\b100%", judgment.reason), (decision, judgment)
