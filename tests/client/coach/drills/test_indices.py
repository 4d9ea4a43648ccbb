import random

import pytest

from holecard_client import PRESETS
from holecard_client.coach.decisions import Decision
from holecard_client.coach.drills.indices import IndexDrill
from holecard_client.coach.index_plays import index_play
from holecard_client.counting.indices import PUBLISHED

VEGAS = PRESETS["vegas"]
LISTED = PUBLISHED["i18+fab4"]


@pytest.mark.parametrize(
    ("cards", "up", "actions", "moves"),
    [
        ("Ts 4d 2c", "Th", "hit stand", {-1: "hit", 0: "stand"}),
        ("Ts 5d", "Th", "hit stand surrender", {-1: "hit", 0: "surrender", 5: "surrender"}),
        ("Ks Qd", "5h", "hit stand split", {4: "stand", 5: "split"}),
        ("5s 5d", "Th", "hit stand double split", {3: "hit", 4: "double"}),
        ("Ts 5d", "9h", "surrender decline", {1: "decline", 2: "surrender"}),
        ("Ts 9d", "Ah", "insurance decline", {2: "decline", 3: "insurance"}),
        ("Ts Ad", "Ah", "even_money decline", {2: "decline", 3: "even_money"}),
        ("Ts 6d", "Th", "hit stand surrender", {5: None}),  # it is surrendered at any count
        ("8s 8d", "Th", "hit stand split", {5: None}),
        ("6s 4d", "Th", "hit stand", {5: None}),  # the double cannot be paid for
    ],
)
def test_an_index_turns_the_move_at_its_count(cards, up, actions, moves):
    decision = Decision(VEGAS, tuple(cards.split()), up, tuple(actions.split()))
    plays = {count: index_play(decision, LISTED, count) for count in moves}
    assert {count: play and play.move for count, play in plays.items()} == moves


def test_it_asks_every_index_on_both_sides_and_brings_a_miss_back():
    drill = IndexDrill(VEGAS, LISTED, (), random.Random(1))
    missed = drill.ask()
    drill.answered(False)
    later = [drill.ask() for _ in range(400)]
    assert later[2].answer.index == missed.answer.index
    asked = {(q.decision.name, q.answer.move) for q in later}
    assert {("16 against 10", "hit"), ("16 against 10", "stand")} <= asked
    assert len({name for name, _ in asked if "-" not in name}) >= 19


def test_a_play_that_the_rules_do_not_allow_is_not_asked():
    assert IndexDrill(PRESETS["classic"], LISTED, ["surrender"], random.Random(1)).ask() is None
