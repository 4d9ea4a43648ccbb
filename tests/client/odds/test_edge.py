import json
from pathlib import Path

import pytest

from holecard_client.odds import house_edge, play
from holecard_protocol.rules import PRESETS, make_rules

DATA = Path(__file__).parents[2] / "data"
EDGES = [json.loads(line) for line in (DATA / "edges.jsonl").read_text().splitlines()]
CHARTS = json.loads((DATA / "charts.json").read_text())["charts"]


def edge(**values):
    return house_edge(make_rules(values)).edge_percent


@pytest.mark.timeout(600)  # the longest calculation, which a busy machine makes ten times as long
def test_the_edge_is_that_of_the_exact_analyser():
    # One test and one shoe after another, so that rows share the dealer's chances.
    rows = [row for row in EDGES if "charlie" not in row["rules"]]
    rows.sort(key=lambda r: (r["rules"].get("decks", 6), "dealer_hits_soft_17" in r["rules"]))
    assert len(rows) == len(EDGES) - 1
    for row in rows:
        odds = house_edge(make_rules(row["rules"]))
        assert odds.edge_percent == pytest.approx(row["edge_percent"], abs=0.00002), row
        assert not odds.estimate


def test_the_analysers_charlie_differs_only_in_hitting_a_soft_21(monkeypatch):
    """The analyser hits a four-card soft 21 for a sure Charlie. Here, 21 stands by itself."""
    (row,) = (row for row in EDGES if "charlie" in row["rules"])
    assert edge(**row["rules"]) == pytest.approx(-1.07949, abs=0.00002)

    class HitsSoft21(play._Solver):
        def __init__(self, *args):
            super().__init__(*args)
            self.may_hit |= self.hands.soft & (self.hands.size == 4)

    monkeypatch.setattr(play, "_Solver", HitsSoft21)
    # Penetration changes no odds, and keeps these answers apart from others in the caches.
    assert edge(**row["rules"], penetration=1) == pytest.approx(row["edge_percent"], abs=0.00002)


@pytest.mark.parametrize("name", CHARTS)
def test_the_chart_is_basic_strategy(name):
    rules = make_rules({"preset": "vegas", "dealer_hits_soft_17": name == "H17"})
    assert house_edge(rules).chart == CHARTS[name]


def test_spanish_21_is_an_estimate_near_the_published_figure():
    odds = house_edge(PRESETS["spanish"])
    assert odds.estimate
    assert odds.edge_percent == pytest.approx(0.385, abs=0.03)  # published: 0.37 to 0.40


def test_second_chances_is_an_estimate_and_costs_dearly():
    odds = house_edge(make_rules({"second_chances": True}))
    assert odds.estimate
    assert odds.edge_percent > edge() + 5


def test_even_money_is_taken_only_where_it_pays_more():
    assert edge(even_money=True, insurance=True) == edge()
    natural_against_ace = 24 / 312 * 2 * 23 / 311 * 96 / 310
    gain = natural_against_ace * (1 - 1.2 * (1 - 95 / 309))
    short = {"blackjack_pays": "6:5"}
    assert edge(**short) - edge(**short, even_money=True) == pytest.approx(100 * gain)


def test_without_a_peek_the_chart_risks_less_against_a_ten_or_an_ace():
    chart = house_edge(PRESETS["classic"]).chart
    assert chart["hard"]["11"].split()[-2:] == ["H", "H"]
    assert chart["pair"]["8"].split()[-2:] == ["H", "H"]


def test_the_chart_holds_only_moves_that_the_rules_allow():
    chart = house_edge(PRESETS["european"]).chart
    doubled = {(k, name) for k, rows in chart.items() for name, row in rows.items() if "D" in row}
    assert doubled == {("hard", "9"), ("hard", "10"), ("hard", "11"), ("pair", "5")}
    assert not any("U" in row for rows in chart.values() for row in rows.values())


def test_early_surrender_is_charted_as_it_stands_before_the_peek():
    chart = house_edge(make_rules({"preset": "vegas", "surrender": "early"})).chart
    assert [name for name, row in chart["hard"].items() if row.split()[-1][0] == "U"] == [
        *("5", "6", "7"),
        *("12", "13", "14", "15", "16", "17"),
    ]
