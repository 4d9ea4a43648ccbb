import json

import click
import pytest
from click.testing import CliRunner

from holecard_client.commands import odds as command
from holecard_client.odds import Odds, house_edge
from holecard_protocol.rules import PRESETS, make_rules


def run(*args, color=False, **env):
    env = {"NO_COLOR": None, "TERM": "xterm-256color", **env}
    return CliRunner().invoke(command.odds, args, color=color, env=env)


def test_json_has_the_edge_the_chart_and_the_rules():
    report = json.loads(run("--preset", "European", "--json").stdout)
    odds = house_edge(PRESETS["european"])
    assert report["edge_percent"] == pytest.approx(odds.edge_percent, abs=1e-6)
    assert (report["chart"], report["estimate"]) == (odds.chart, False)
    assert make_rules(report["rules"]) == PRESETS["european"]


@pytest.mark.parametrize(
    "words", [*PRESETS, "vegas H17", "european ES", "vegas 1D H17 6:5 D10 NDAS RSA ES"]
)
def test_the_text_shows_every_row_and_fits_a_small_terminal_with_its_prompt(words):
    text = run("--rule", words).stdout
    assert max(map(len, text.splitlines())) <= 80
    assert len(text.splitlines()) <= (24 if "RSA" in words else 23)  # so many rules take 3 lines
    shown = " ".join(text.split())
    for kind, rows in house_edge(words).chart.items():
        for name, row in rows.items():
            if kind == "pair":
                assert f"{name}-{name} {row}" in shown
            elif f" {name} {row}" not in shown:
                assert any(f"{lower}+ {row}" in shown for lower in range(17, int(name) + 1))


def test_a_chart_of_long_cells_is_stacked_to_fit(monkeypatch):
    chart = house_edge(PRESETS["european"]).chart
    wide = {kind: dict.fromkeys(rows, "Uph " * 10) for kind, rows in chart.items()}
    monkeypatch.setattr(command, "house_edge", lambda _: Odds(-1.5, False, wide))
    text = run().stdout
    assert text.split().count("Uph") == 120
    assert max(map(len, text.splitlines())) <= 80
    assert "wins 15.0 of every 1,000" in text


def test_an_estimate_says_so():
    assert "(estimate)" in run("--preset", "european", "--rule", "second_chances=on").stdout


def test_colour_adds_nothing_that_the_letters_do_not_say():
    coloured, plain = (run("--preset", "european", color=color).stdout for color in (True, False))
    assert "\x1b[" in coloured
    assert "\x1b[" not in plain
    assert click.unstyle(coloured).split() == plain.split()


@pytest.mark.parametrize("env", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_a_terminal_that_wants_no_colour_gets_none(env):
    assert "\x1b" not in run("--preset", "european", color=True, **env).stdout


def test_a_wrong_rule_is_named():
    result = run("--rule", "dekcs=2")
    assert result.exit_code == 2
    assert "Did you mean decks?" in result.stderr


@pytest.mark.parametrize("columns", [40, 45, 60, 79])
def test_it_fits_a_narrow_window(columns, tmp_path):
    chart = run(COLUMNS=str(columns)).stdout
    (tmp_path / "mine").write_text(chart)
    judged = run("--preset", "vegas", "--chart", str(tmp_path / "mine"), COLUMNS=str(columns))
    assert "wrong cells" in judged.stdout
    assert max(map(len, (chart + judged.stdout).splitlines())) <= columns


def test_a_chart_with_no_name_is_not_taken_for_no_chart():
    assert run("--chart", "").exit_code == 2
