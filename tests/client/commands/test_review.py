import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from holecard_client import PRESETS, best_move, house_edge
from holecard_client.commands import review as command
from tests.client.coach import bots

RELEASED = Path(__file__).parents[2] / "data" / "hands.jsonl"
RETURNS = best_move({}, ["Ts", "3d"], "6h").returns
COST = RETURNS["stand"] - RETURNS["hit"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "data_folder", lambda: tmp_path)
    return tmp_path


def hit_13_against_6(line=(), **seat):
    yours = {"you": True, "bet": 10, "actions": ["hit"], **seat}
    return {"format": 1, "cards": "Ts 6h 3d 9c Kd 2s", "seats": [yours], **dict(line)}


def review(lines, *flags):
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    return CliRunner().invoke(command.review, ["-", *flags], input=text, catch_exceptions=False)


def report(lines):
    return json.loads(review(lines, "--json").stdout)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_bot_that_plays_the_chart_and_then_the_best_move_is_flawless(preset):
    found = report(bots.rounds(PRESETS[preset], bots.by_the_chart, 600))
    assert (found["accuracy_percent"], found["mistakes"], found["rounds"]) == (100, [], 600)
    assert found["decisions"] > 600


@pytest.mark.parametrize("preset", ["classic", "spanish"])
def test_a_bot_that_never_doubles_is_charged_what_the_calculator_says(preset):
    costs = []

    def bot(rules, cards, up, actions, hands):
        returns = best_move(rules, cards, up, actions, hands=hands).returns
        played = bots.never_doubling(rules, cards, up, actions, hands)
        costs.append(max(returns.values()) - returns[played])
        return played

    found = report(bots.rounds(PRESETS[preset], bot, 600))
    assert {mistake["best"] for mistake in found["mistakes"]} == {"double"}
    # The few doubles that the chart leaves out are forgiven.
    assert 0.98 * sum(costs) < sum(m["cost"] for m in found["mistakes"]) <= sum(costs) + 1e-9


def test_json_has_each_mistake_the_dearest_first():
    found = report([hit_13_against_6(), hit_13_against_6(actions=["double"])])
    assert (found["decisions"], found["accuracy_percent"]) == (2, 0)
    dearest, other = found["mistakes"]
    assert dearest["played"] == "double"
    assert other == {
        "cards": ["Ts", "3d"],
        "up": "6h",
        "played": "hit",
        "best": "stand",
        "cost": COST,
    }


@pytest.mark.parametrize(
    "line",
    [
        hit_13_against_6(you=False),
        hit_13_against_6(timeouts=[0]),
        hit_13_against_6(absent=[0]),
        hit_13_against_6({"button": 0}),
        {"record": "shoe", "format": 1},
    ],
)
def test_what_was_not_your_choice_at_an_ordinary_table_is_not_judged(line):
    found = report([line])
    assert (found["decisions"], found["accuracy_percent"], found["unread"]) == (0, None, [])


def test_a_double_that_the_seat_could_not_pay_for_is_not_expected():
    def line(credits):
        seat = {"you": True, "bet": 10, "credits": credits, "actions": ["hit"]}
        return {"cards": "6s 6h 5d Tc Kd 2s", "seats": [seat]}

    assert [len(report([line(credits)])["mistakes"]) for credits in (19.5, 20)] == [0, 1]


def test_a_move_that_was_best_for_the_counted_shoe_is_no_mistake():
    def line(**marks):
        return {"cards": "Ts Th 6d Kc", "seats": [{"you": True, "actions": ["stand"], **marks}]}

    assert report([line()])["accuracy_percent"] == 0
    counted = line(counted={"0": [0, 6, 6, 6, 6, 6, 0, 0, 0, 0]})
    assert report([counted])["accuracy_percent"] == 100


def test_the_result_is_split_into_the_edge_mistakes_and_luck():
    free_double = {"cards": "6s 6h 5d Tc Kd 2s", "seats": [{"you": True, "actions": ["double"]}]}
    text = review([hit_13_against_6(bet=1000)] * 2 + [free_double]).stdout
    rows = [" ".join(line.split()) for line in text.splitlines()]
    house = round(20 * house_edge({}).edge_percent, 1)
    mistakes = round(2000 * COST, 1)
    assert rows[0].startswith("Accuracy 33.3%: 1 of 3 decisions right.")
    assert f"13 against 6 hit stand 2 {2 * COST:.2f} bets" in rows
    assert rows[-5:] == [
        "Luck and play in 3 rounds Credits Free Play, in bets",
        f"The house edge -{house} +0.0",
        f"Your mistakes -{mistakes} +0.0",
        f"Luck {house + mistakes - 2000:,.1f} +2.0",
        "Result -2,000.0 +2.0",
    ]


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("nonsense", "not one JSON object"),
        ("[" * 100_000, "not one JSON object"),
        ({"seats": 3}, "no list of `seats`"),
        (hit_13_against_6({"format": 2}), "in format 2"),
        (hit_13_against_6({"format": [1]}), "in format [1]"),
        (hit_13_against_6({"rules": {"decks": 99}}), "decks cannot be 99"),
        (hit_13_against_6({"cards": "Ts \x1b[2J"}), "is not a card"),
        (hit_13_against_6(actions=["split"]), "not allowed"),
        (hit_13_against_6(timeouts="all"), "`timeouts` must be a list"),
        (hit_13_against_6(counted={"0": [10**9] * 10}), "`counted` must be ten counts"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_line_that_cannot_be_read_is_named_and_the_rest_are_reviewed(line, why):
    result = review([hit_13_against_6(), line, hit_13_against_6()], "--json")
    assert (result.exit_code, json.loads(result.stdout)["decisions"]) == (2, 2)
    assert result.stderr.startswith("Line 2 of standard input was not reviewed.")
    assert why in result.stderr
    assert "\x1b" not in result.stderr


def test_a_last_line_that_a_crash_cut_off_is_named_but_is_no_failure():
    result = review([hit_13_against_6(), '{"format": 1, "ca'])
    assert (result.exit_code, "Line 2" in result.stderr) == (0, True)


def test_with_no_file_it_reviews_all_of_yours(folder):
    def run(*args):
        return CliRunner().invoke(command.review, args, catch_exceptions=False).stdout

    assert "no hand of yours" in run()
    (folder / "hands").mkdir()
    (folder / "hands" / "one.jsonl").write_bytes(RELEASED.read_bytes())
    assert run("--json") == run(str(RELEASED), "--json")
    assert json.loads(run("--json"))["decisions"] > 0


def test_a_round_counts_once_however_often_it_was_copied(folder):
    lines = RELEASED.read_text().splitlines()
    by_hand = [json.dumps(hit_13_against_6())] * 2
    files = {"a": lines, "copy": lines, "joined": lines[2:] + lines, "b": by_hand, "c": by_hand}
    for name, content in files.items():
        (folder / f"{name}.jsonl").write_text("\n".join(content))
    found = CliRunner().invoke(command.review, [str(folder), str(RELEASED), "--json"])
    assert json.loads(found.stdout)["rounds"] == report(lines)["rounds"] + 2


def test_two_players_histories_of_one_round_both_count():
    def line(place):
        seats = [{"actions": ["stand"], "you": seat == place} for seat in (0, 1)]
        return {"table": "t", "round": 1, "cards": "Ts Td Th 9s 9d Kc", "seats": seats}

    assert report([line(0), line(1), line(0)])["rounds"] == 2


def test_all_lists_every_mistake():
    seats = [{"you": True, "actions": ["hit"]}]
    lines = [{"cards": f"Ts {up}h 9d Kc Kd Ks", "seats": seats} for up in "23456789T"]
    folded, every = (review(lines, *flags).stdout for flags in ([], ["--all"]))
    assert (folded.count("19 against"), "--all lists" in folded) == (7, True)
    assert (every.count("19 against"), "--all lists" in every) == (9, False)


def test_a_narrow_window_loses_no_word(monkeypatch):
    wide = review([hit_13_against_6()]).stdout
    monkeypatch.setenv("COLUMNS", "45")
    narrow = review([hit_13_against_6()]).stdout
    assert max(map(len, narrow.splitlines())) <= 45 < max(map(len, wide.splitlines()))
    assert set(narrow.split()) == set(wide.split())
