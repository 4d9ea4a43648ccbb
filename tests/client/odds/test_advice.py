import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holecard_client.odds import best_move
from holecard_protocol.cards import DECK, POINTS
from holecard_protocol.rules import OPTIONS, make_rules
from tests.client.odds import by_hand

PEEKS = {"peek_on_ace": True, "peek_on_ten": True}


def advise(cards, up, actions=None, hands=1, **rules):
    actions = None if actions is None else actions.split()
    return best_move(make_rules(rules), cards.split(), up, actions, hands=hands)


@pytest.mark.parametrize(
    ("cards", "up", "rules"),
    [
        ("Ts 2d", "Kh", {}),
        ("Ts 2d", "Kh", PEEKS),
        ("9s 5d", "Ah", {"peek_on_ten": True}),
        ("9s 5d", "Ah", {"peek_on_ace": True, "dealer_hits_soft_17": True}),
        ("As 9d", "9h", {}),
        ("Ts 5d", "6h", {"dealer_hits_soft_17": True}),
        ("2s 3d 4c 4h", "Th", {"charlie": 5}),
        ("6s 7d", "Th", {"bonus_hands": True}),
        ("2s 2d 3c 3h 4h", "Th", {"bonus_hands": True, "charlie": 6, **PEEKS}),
        ("9s 3d", "Kh", {"spanish_21": True}),
        ("2s 3d 4c 2h", "Kh", {"spanish_21": True, **PEEKS}),
        ("2s 3d 4c 5h", "Ah", {"spanish_21": True}),
    ],
)
def test_returns_are_those_of_trying_every_card(cards, up, rules):
    values = [POINTS[card] for card in cards.split()]
    expected = by_hand.returns(make_rules({"decks": 1, **rules}), values, POINTS[up])
    assert advise(cards, up, decks=1, **rules).returns == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("decks", "tolerance"), [(1, 0.004), (6, 0.0001)])
@pytest.mark.parametrize(("cards", "up"), [("Ts 8d", "6h"), ("Ts 6d", "Th")])
def test_second_chances_are_close_to_trying_every_card(cards, up, decks, tolerance):
    rules = {"decks": decks, "second_chances": True}
    values = [POINTS[card] for card in cards.split()]
    expected = by_hand.returns(make_rules(rules), values, POINTS[up])
    assert advise(cards, up, **rules).returns == pytest.approx(expected, abs=tolerance)


def test_a_split_hand_suffers_the_cheating_that_another_brings_on():
    stands = [
        advise("8s 5d", "6h", hands=n, second_chances=True).returns["stand"] for n in (1, 2, 4)
    ]
    assert stands[0] > stands[1] + 0.1 > stands[2] + 0.2


def test_the_exact_cards_matter():
    assert advise("Ts 6d", "Th").action == "hit"
    assert advise("4s 5d 7c", "Th").action == "stand"


@pytest.mark.parametrize(
    ("cards", "hands", "rules", "legal"),
    [
        ("8s 8d", 1, {"surrender": "late"}, "hit stand double split surrender"),
        ("Qs Kd", 1, {}, "hit stand double"),
        ("Qs Qd", 1, {}, "hit stand double split"),
        ("Qs Kd", 1, {"split_any_tens": True}, "hit stand double split"),
        ("As 8d", 1, {"double_on": "9-11"}, "hit stand"),
        ("5s 4d", 1, {"double_on": "10-11"}, "hit stand"),
        ("5s 4d 2c", 1, {"surrender": "early"}, "hit stand"),
        ("5s 4d 2c", 1, {"spanish_21": True}, "hit stand double"),
        ("As Kd", 1, {"surrender": "late"}, "stand"),
        ("As 5d 5c", 1, {}, "stand"),
        ("2s 2d 3c 3h 4h", 1, {"charlie": 5}, "stand"),
        ("2s 2d 3c 3h 4h", 2, {"charlie": 5}, "hit stand"),
        ("8s 8d", 2, {"surrender": "late"}, "hit stand double"),
        ("8s 8d", 2, {"resplits": 1, "double_after_split": False}, "hit stand split"),
        ("8s 8d", 3, {"resplits": 1}, "hit stand double"),
        ("As Ad", 2, {"resplits": 2, "split_aces": "hit_only"}, "hit stand"),
        (
            "As Ad",
            2,
            {"resplits": 2, "split_aces": "one_card", "resplit_aces": True},
            "stand split",
        ),
        ("5s Ad", 2, {"split_aces": "one_card"}, "hit stand double"),
    ],
)
def test_it_works_out_the_legal_moves(cards, hands, rules, legal):
    assert list(advise(cards, "9h", hands=hands, **rules).returns) == legal.split()


def test_it_chooses_only_among_the_actions_given():
    assert advise("6s 5d", "6h").action == "double"
    advice = advise("6s 5d", "6h", "hit stand")
    assert (advice.action, list(advice.returns)) == ("hit", ["hit", "stand"])


def test_a_split_ace_and_ten_is_no_natural():
    assert advise("As Kd", "9h").returns == {"stand": 1.5}
    assert 0.9 < advise("As Kd", "9h", hands=2).returns["stand"] < 1


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"surrender": "late"}, -0.5 - 0.5 * 95 / 309),
        ({"surrender": "late", **PEEKS}, -0.5),
        ({"surrender": "early"}, -0.5),
    ],
)
def test_only_a_late_surrender_loses_to_a_natural_that_no_peek_showed(rules, expected):
    assert advise("Ts 6d", "Ah", **rules).returns["surrender"] == pytest.approx(expected)


def test_early_surrender_is_weighed_against_the_peek_to_come():
    rules = {"surrender": "early", **PEEKS}
    later = advise("9s 4d", "Ah", **rules)
    offer = advise("9s 4d", "Ah", "surrender decline", **rules)
    assert (offer.action, later.action) == ("surrender", "hit")
    natural = 96 / 309
    decline = (1 - natural) * later.returns["hit"] - natural
    assert offer.returns == pytest.approx({"surrender": -0.5, "decline": decline})


def test_insurance_costs_what_the_tens_fall_short_of_a_third():
    advice = advise("9s 9d", "Ah", "insurance decline", insurance=True)
    assert advice.action == "decline"
    cost = advice.returns["decline"] - advice.returns["insurance"]
    assert cost == pytest.approx(0.5 * 213 / 309 - 96 / 309)


@pytest.mark.parametrize(
    ("pays", "odds", "action"), [("3:2", 1.5, "decline"), ("6:5", 1.2, "even_money")]
)
def test_even_money_beats_only_a_short_payout(pays, odds, action):
    advice = advise("As Kd", "Ah", "even_money decline", even_money=True, blackjack_pays=pays)
    assert advice.action == action
    assert advice.returns == pytest.approx({"even_money": 1, "decline": odds * 214 / 309})


def test_a_rescue_gives_up_the_original_bet():
    stand = advise("6s 5d 3c", "Kh", preset="spanish").returns["stand"]
    rescue = advise("6s 5d 3c", "Kh", "stand surrender", preset="spanish")
    assert rescue.action == "surrender"
    assert rescue.returns == {"stand": 2 * stand, "surrender": -1}
    assert advise("6s 5d 9c", "Kh", "stand surrender", preset="spanish").action == "stand"


def test_spanish_suits_count_towards_a_bonus():
    mixed, hearts, spades = (
        advise(cards, "9c", preset="spanish").returns["hit"]
        for cards in ("6s 7h", "6h 7h", "6s 7s")
    )
    assert hearts - mixed == pytest.approx(6 / 285 * 0.5)
    assert spades - mixed == pytest.approx(6 / 285 * 1.5)


def test_it_answers_for_more_cards_than_a_fresh_shoe_holds():
    assert advise("2s 2d 2c 2h 2s", "2d", decks=1).action == "hit"
    assert advise("As " * 20, "Ad", hands=4, decks=1).action == "stand"


def test_it_reads_cards_as_people_write_them():
    assert advise("10♦ 6S", "kh") == advise("Td 6s", "Kh")


def test_changing_an_answer_does_not_change_the_next():
    advise("Ts 6d", "Th").returns.clear()
    assert advise("Ts 6d", "Th").returns


@pytest.mark.parametrize(
    ("cards", "up", "actions", "hands", "message"),
    [
        (["As", "Zz"], "9h", None, 1, "'Zz' is not a card"),
        (["As", "2d"], None, None, 1, "None is not a card"),
        ("As 2d", "9h", None, 1, "as lists"),
        (["As"], "9h", None, 1, "at least two cards"),
        (["Ks", "Qd", "2c"], "9h", None, 1, "over 21"),
        (["As", "2d"], "9h", None, 5, "1 to 4 hands"),
        (["As", "2d"], "9h", [], 1, "no actions"),
        (["As", "2d"], "9h", ["fold"], 1, "'fold' is not a move"),
        (["As", "2d"], "9h", ["split"], 1, "do not let this hand split"),
        (["As", "2d"], "Ah", ["hit", "decline"], 1, "An offer is"),
        (["As", "2d"], "9h", ["insurance", "decline"], 1, "shows an Ace"),
        (["As", "2d"], "Ah", ["even_money", "decline"], 1, "Only a blackjack"),
        (["As", "2d"], "Ah", ["insurance", "decline"], 2, "first two cards"),
    ],
)
def test_nonsense_is_refused_by_name(cards, up, actions, hands, message):
    with pytest.raises(ValueError, match=message):
        best_move(make_rules({}), cards, up, actions, hands=hands)


@settings(max_examples=40)
@given(
    st.fixed_dictionaries({key: st.sampled_from(o.values) for key, o in OPTIONS.items()}),
    st.sampled_from(DECK),
    st.sampled_from(DECK),
    st.integers(1, 4),
)
def test_any_rules_give_sane_returns_and_never_split_tens(values, card, up, hands):
    if values["spanish_21"]:
        values |= {"bonus_hands": False, "charlie": 0, "even_money": False}
    rules = make_rules(values)
    advice = best_move(rules, [card, card], up, hands=hands)
    assert all(-2 <= value <= 2 for value in advice.returns.values())
    assert advice.returns[advice.action] == max(advice.returns.values())
    assert best_move(rules, ["Ks", "Kd"], up).action != "split"


def test_threads_get_the_same_answers():
    rules = make_rules({"decks": 3})
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: best_move(rules, ["8s", "8d"], "9h"), range(4)))
    assert answers == [best_move(rules, ["8s", "8d"], "9h")] * 4


def test_the_client_library_does_not_import_numpy():
    script = "import sys, holecard_client; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
