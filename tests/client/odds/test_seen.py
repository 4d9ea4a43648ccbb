import json
import math
import random
import warnings
from pathlib import Path

import pytest
from click.testing import CliRunner

from holecard_client.commands import odds as command
from holecard_client.odds import best_move, house_edge
from holecard_protocol.cards import POINTS
from holecard_protocol.rules import PRESETS, make_rules
from tests.client.odds import by_hand

DATA = Path(__file__).parents[2] / "data"
SHOES = [json.loads(line) for line in (DATA / "shoes.jsonl").read_text().splitlines()]
ONE_DECK = make_rules({"decks": 1})
PEEKS = {"peek_on_ace": True, "peek_on_ten": True}


def all_but(left):
    """What has been seen of one deck that still holds `left`."""
    seen = list("A23456789TTTT" * 4)
    for rank in left.split():
        seen.remove(rank)
    return seen


@pytest.mark.parametrize("row", SHOES, ids=lambda row: f"{len(row['seen'].split())} seen")
def test_edges_and_returns_are_those_of_the_exact_analyser(row):
    rules = make_rules(row["rules"])
    edge = house_edge(rules, seen=row["seen"]).edge_percent
    assert edge == pytest.approx(row["edge_percent"], abs=0.00002)
    for hand in row["hands"]:
        returns = best_move(rules, hand["cards"].split(), hand["up"], seen=row["seen"]).returns
        assert returns["stand"] == pytest.approx(hand["stand"], abs=0.00001)
        assert returns["hit"] == pytest.approx(hand["hit"], abs=0.00001)


@pytest.mark.parametrize("seed", range(8))
def test_the_last_cards_of_a_shoe_return_what_trying_each_does(seed, monkeypatch):
    rules = make_rules({"decks": 1, **(PEEKS if seed % 2 else {})})
    left = ["T", "T", "9", "8", *random.Random(seed).sample("A23456789T" * 2, 6)]
    cards = [left[0], left[-1].replace("A", "9")]
    up = left[1] if seed % 4 < 2 else left[4]
    seen = all_but(" ".join(left))
    gone = [POINTS[rank + "s"] for rank in seen]
    fresh = by_hand.shoe_without
    monkeypatch.setattr(by_hand, "shoe_without", lambda r, out: fresh(r, [*out, *gone]))
    expected = by_hand.returns(rules, [POINTS[rank + "s"] for rank in cards], POINTS[up + "s"])
    returns = best_move(rules, cards, up, list(expected), seen=seen).returns
    assert returns == pytest.approx(expected, abs=1e-12)


def test_seen_cards_are_read_as_people_write_them():
    spellings = ["5 5 K A", "5h, 5♣,10 a", [5, "5d", "Q", "As"], iter("AT55")]
    answers = [best_move(ONE_DECK, ["Ts", "6d"], "9h", seen=seen) for seen in spellings]
    assert answers == answers[:1] * 4
    assert answers[0] != best_move(ONE_DECK, ["Ts", "6d"], "9h", seen="")


@pytest.mark.parametrize(
    ("seen", "message"),
    [
        ("5 5 5 5 5", "5 fives, and a shoe of 1 deck holds only 4"),
        ("K " * 9 + "J " * 8, "17 ten-value cards"),
        ("5 X", "'X' is not a card. Write each by itself, with or without its suit"),
        ([None], "'None' is not a card"),
        (all_but("T 9 8"), "Too few cards are left for a round: 3"),
        (all_but(""), "Too few cards"),
    ],
)
def test_a_shoe_that_cannot_be_is_refused(seen, message):
    with pytest.raises(ValueError, match=message):
        house_edge(ONE_DECK, seen=seen)


def test_the_hand_and_the_up_card_must_still_be_in_the_shoe():
    assert best_move(ONE_DECK, ["As", "5d"], "Ah", seen="A A").action == "hit"
    with pytest.raises(ValueError, match="5 Aces"):
        best_move(ONE_DECK, ["As", "5d"], "Ah", seen="A A A")


def test_a_shoe_of_tens_is_all_pushes_and_charts_only_what_it_can_deal():
    odds = house_edge(ONE_DECK, seen=all_but("T " * 16))
    assert odds.edge_percent == pytest.approx(0)
    assert odds.chart["pair"]["10"] == "- - - - - - - - S -"


@pytest.mark.parametrize(
    ("rules", "left"),
    [
        ({"preset": "vegas"}, "A " + "T " * 9),
        ({"preset": "vegas", "resplit_aces": True}, "A A A A 2 2 2 2 3 3 3 3 4 4 4 4 5 5 5 5 6 6"),
        ({"preset": "spanish"}, "T T T T 7 7 7 6 8"),
        ({"second_chances": True}, "T T T T T T T 9 8 6 6 5"),
    ],
)
def test_an_odd_shoe_has_a_sane_edge(rules, left):
    seen = all_but(left + " T" * 4 * (rules.get("preset") == "spanish"))
    with warnings.catch_warnings(action="error"):
        edge = house_edge(make_rules({"decks": 1, **rules}), seen=seen).edge_percent
    assert math.isfinite(edge)
    assert abs(edge) < 400  # four hands


def test_insurance_counts_once_the_shoe_is_rich_in_tens():
    seen = all_but("A 9 8 " + "T " * 7)
    insured = make_rules({"decks": 1, "insurance": True})
    assert best_move(insured, ["9", "8"], "A", ["insurance", "decline"], seen=seen).action == (
        "insurance"
    )
    gain = 100 * (1 / 10) * (3 * 7 / 9 - 1) / 2
    edges = [house_edge(rules, seen=seen).edge_percent for rules in (ONE_DECK, insured)]
    assert edges[0] - edges[1] == pytest.approx(gain)


def test_unlike_tens_are_split_only_where_the_rules_allow():
    seen = all_but("6 6 6 " + "T " * 14)
    assert best_move(ONE_DECK, ["K", "K"], "6", seen=seen).action == "split"
    any_tens = make_rules({"decks": 1, "split_any_tens": True})
    assert (
        house_edge(any_tens, seen=seen).edge_percent < house_edge(ONE_DECK, seen=seen).edge_percent
    )


def test_seen_suits_count_towards_a_spanish_bonus():
    def hit(seen):
        return best_move(PRESETS["spanish"], ["6s", "7s"], "9c", seen=seen).returns["hit"]

    assert hit("8s " * 6) < hit("8 " * 6) < hit("8h " * 6)


def test_the_command_takes_seen_cards():
    def run(*seen):
        flags = [f"--seen={cards}" for cards in seen]
        return CliRunner().invoke(command.odds, ["--rule", "decks=1", *flags])

    edge = house_edge(ONE_DECK, seen="5 5 K A").edge_percent
    shown = " ".join(run("5 5", "K A").stdout.split())
    assert "4 cards gone." in shown
    assert f"House edge: {edge:.3f}%" in shown
    refused = run("A A A A A")
    assert refused.exit_code == 2
    assert "5 Aces" in refused.stderr
