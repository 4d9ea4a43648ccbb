import random
from collections import Counter

import pytest

from holecard_client import PRESETS
from holecard_client.coach.drills.chart import ChartDrill
from holecard_client.coach.judge import hint, judge
from holecard_client.coach.record import Cell
from holecard_protocol.rules import make_rules

RULES = PRESETS["classic"]


def answer(drill, *, rightly=True):
    decision = drill.ask()
    ranked = list(hint(decision).returns)
    judgment = judge(decision, ranked[0 if rightly else -1])
    drill.answered(judgment)
    return judgment.cell


def test_a_missed_hand_comes_back_until_it_sticks():
    drill = ChartDrill(RULES, {}, random.Random(1))
    missed = answer(drill, rightly=False)
    assert drill.weak == [missed]
    later = [answer(drill) for _ in range(21)]
    assert [place for place, cell in enumerate(later, 1) if cell == missed] == [3, 9, 21]
    assert drill.weak == []


def test_an_earlier_runs_misses_come_first_the_dearest_first_and_are_marked():
    cells = {"hard 12 3": Cell(1, 0, 0.02), "pair 1 1": Cell(1, 1, 0.5), "hard 4 2": Cell(1, 0, 1)}
    drill = ChartDrill(RULES, cells, random.Random(1))
    chart = drill.chart()
    assert chart["hard"]["12"].startswith("H H* S")
    assert chart["pair"]["A"].endswith("*")
    assert str(chart).count("*") == 2
    assert [answer(drill) for _ in range(3)][::2] == ["pair 1 1", "hard 12 3"]


def test_it_favours_what_costs_most_and_what_was_missed():
    drill = ChartDrill(RULES, {"soft 18 9": Cell(4, 3, 2.0)}, random.Random(1))
    asked = Counter(drill.ask().name for _ in range(4000))
    assert asked["11 against 6"] > 4 * asked["19 against 6"]
    assert asked["soft 18 against 9"] > 4 * asked["soft 18 against 8"]


@pytest.mark.parametrize(
    "rules", [{"preset": "spanish"}, {"preset": "vegas", "surrender": "early", "decks": 1}]
)
def test_every_hand_could_be_dealt_under_the_rules(rules):
    rules = make_rules(rules)
    drill = ChartDrill(rules, {}, random.Random(1))
    for _ in range(300):
        decision = drill.ask()
        dealt = Counter([*decision.cards, decision.up])
        assert max(dealt.values()) <= rules.decks
        assert not (rules.spanish_21 and any(card[0] == "T" for card in dealt))
        drill.answered(judge(decision, decision.actions[0]))
