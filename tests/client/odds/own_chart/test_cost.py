import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from holecard_client.commands.odds import odds
from holecard_client.odds import house_edge

LINES = (Path(__file__).parents[3] / "data/own-charts.jsonl").read_text().splitlines()


def run(rules, chart, *flags):
    words = [word for pair in rules.items() for word in ("--rule", "{}={}".format(*pair))]
    return (
        CliRunner().invoke(odds, [*words, "--chart", "-", *flags], input=json.dumps(chart)).stdout
    )


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["about"])
def test_the_edge_of_a_chart_is_that_of_another_analyser(case):
    report = json.loads(run(case["rules"], case["chart"], "--json"))
    assert report["edge_percent"] == pytest.approx(case["edge_percent"], abs=0.00002)
    assert bool(report["wrong_cells"]) == (case["about"] != "the chart as printed")


def test_the_dearest_wrong_cells_come_first_and_add_up_to_the_loss():
    best = house_edge("vegas").chart
    chart = best | {"pair": best["pair"] | {"10": "S S S S P S S S S S"}}
    chart["hard"] = best["hard"] | {"12": "S H S S S H H H H H"}
    report = json.loads(run({"preset": "vegas"}, chart, "--json"))
    cells = report["wrong_cells"]
    assert [(cell["hand"], cell["up"]) for cell in cells] == [("pair 10", "6"), ("hard 12", "2")]
    loss = report["edge_percent"] - json.loads(LINES[0])["edge_percent"]
    assert sum(cell["cost_percent"] for cell in cells) == pytest.approx(loss, rel=0.03)
    assert "hard 12 v 2   you have S    the best is H" in run({"preset": "vegas"}, chart)
