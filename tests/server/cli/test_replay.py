import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from holecard_protocol.rules import Rules
from holecard_server.cli import main
from holecard_server.cli.replay import replay_lines

DEALS = (Path(__file__).parents[2] / "data/deals.jsonl").read_text()
NATURAL = '{"cards": "As 9d Kh 5c", "seats": [{"bet": 5}]}'


def replay(data, *args):
    return CliRunner().invoke(main, ["replay", "-", *args], input=data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_deal_gives_a_line_and_a_fault_stops_no_other(encoding):
    ran = replay(DEALS.replace("\n", "\r\n\r\n").encode(encoding), "--json")
    results = [json.loads(line) for line in ran.output.splitlines()]
    for result in results:
        assert result.get("error", {"message": 1}).pop("message")
    assert results == [json.loads(line)["expect"] for line in DEALS.splitlines()]
    assert ran.exit_code == 1


def test_in_words_and_under_named_rules():
    ran = replay(NATURAL, "--rule", "blackjack_pays=6:5")
    assert ran.output == "Line 1: dealer 9d 5c\n  seat 1: As Kh blackjack; net +6\n"
    assert ran.exit_code == 0


@pytest.mark.parametrize(
    "rules", ["H17 6:5", {"H17": True, "blackjack_pays": 1.2}, {"Blackjack Pays": "6 to 5"}]
)
def test_a_deal_may_name_rules_and_moves_as_players_do(rules):
    natural, standing = {"bet": 5}, {"bet": 5, "actions": [" Ｓｔａｎｄ."]}
    deal = {"rules": rules, "cards": "As Td 9d Kh Tc Kc", "seats": [natural, standing]}
    result = json.loads(replay(json.dumps(deal), "--json").output)
    assert [seat["net"] for seat in result["seats"]] == [6, 5]


def test_a_line_past_the_limit_is_refused_alone():
    ran = replay(f"{'x' * 2**21}\n{NATURAL}".encode("utf-16"))
    assert ran.output.startswith(
        "Line 1: cannot be played (invalid_deal). The line is longer than the limit of 1 MiB.\n"
        "Line 2: dealer 9d 5c\n"
    )


@pytest.mark.parametrize(
    "line",
    [
        "[" * 100_000,
        "9" * 5000,
        NATURAL.replace("5}", "1e999999999}"),
        NATURAL.replace("5}", "1e99999999999999999999}"),
        NATURAL.replace("As", "\\ud800"),
        NATURAL[:-1],
    ],
    ids=range(6),
)
def test_hostile_lines_are_invalid_deals(line):
    assert json.loads(replay(line, "--json").output)["error"]["code"] == "invalid_deal"


_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["As", "hit", "é"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["bet", "credits", "actions", "decks", "preset"]), inner)
    ),
    max_leaves=4,
)


@st.composite
def _spoiled(draw):
    deal = json.loads(draw(st.sampled_from(DEALS.splitlines())))
    part = draw(st.sampled_from([deal, deal["rules"], deal["seats"][0]]))
    part[draw(st.sampled_from([*part, "credits"]))] = draw(_json)
    return json.dumps(deal).encode()


@settings(max_examples=400)
@given(_spoiled() | st.binary(max_size=30))
def test_fuzzed_input_gives_results_or_errors(data):
    for _, result in replay_lines(io.BytesIO(data), Rules()):
        assert result.keys() in ({"error"}, {"dealer", "seats"})
