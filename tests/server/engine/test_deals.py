import json
from decimal import Decimal
from pathlib import Path

import pytest

from holecard_protocol.rules import Rules
from holecard_server.engine.replay import BadDeal, replay

DEALS = [
    json.loads(line)
    for line in (Path(__file__).parents[2] / "data/deals.jsonl").read_text().splitlines()
]


def result(deal):
    try:
        return replay(deal, Rules())
    except BadDeal as bad:
        return {"error": {"code": bad.code}}


@pytest.mark.parametrize("deal", DEALS, ids=[deal["name"] for deal in DEALS])
def test_reference_deal(deal):
    assert result(deal) == deal["expect"]


def play(rules, cards, actions, **seat):
    """One seat betting 10, in short: `outcomes net | dealer's cards`, or the error."""
    seat = {"bet": 10, "actions": actions.split(), **seat}
    played = result({"rules": rules, "cards": cards, "seats": [seat]})
    if "error" in played:
        return played["error"]["code"]
    (seat,) = played["seats"]
    outcomes = " ".join(hand["outcome"] for hand in seat["hands"])
    return f"{outcomes} {seat.get('net')} | {' '.join(played['dealer'])}"


VEGAS, SPANISH = {"preset": "vegas"}, {"preset": "spanish"}
NO_PEEK_SPANISH = {"spanish_21": True}
EARLY = {**VEGAS, "surrender": "early"}
CHEAT = {"second_chances": True}

# fmt: off
RULINGS = {
    "6:5 is exact": ({"blackjack_pays": "6:5"}, "As 9d Kh 5c", "", "blackjack 12 | 9d 5c"),
    "no draw against a bust": ({}, "Ts 5d 6h 6c Kd", "hit", "bust -10 | 5d 6c"),
    "21 stands by itself": ({}, "Ts Td 6h 9c 5d", "hit stand", "illegal_action"),
    "soft 21 stands by itself": ({}, "As Td 5h 9c 5d", "hit", "win 10 | Td 9c"),
    "lost insurance costs half": (VEGAS, "Ts Ad Kh 8c", "insurance stand", "win 5 | Ad 8c"),
    "insurance pays beside a bust": (
        {"insurance": True}, "Ts Ad 6h Kc 9d", "insurance hit", "bust 0 | Ad Kc"),
    "a natural may insure without even money": (
        {"insurance": True}, "As Ad Kh Kc", "insurance", "push 10 | Ad Kc"),
    "declined even money brings no insurance": (
        VEGAS, "As Ad Kh 5c", "decline", "blackjack 15 | Ad 5c"),
    "early surrender is offered before insurance": (
        EARLY, "Ts Ad 6h Kc", "decline insurance", "lose 0 | Ad Kc"),
    "a surrendered seat is not offered insurance": (
        EARLY, "Ts Ad 6h 5c", "surrender", "surrender -5 | Ad 5c"),
    "surrender is still open after a declined offer": (
        EARLY, "Ts Td 6h 9c", "decline surrender", "surrender -5 | Td 9c"),
    "a natural is not offered surrender": (EARLY, "As Td Kh 9c", "", "blackjack 15 | Td 9c"),
    "early surrender holds with no peek": (
        {"surrender": "early"}, "Ts Kd 6h Ac", "surrender", "surrender -5 | Kd Ac"),
    "no surrender after a hit": (VEGAS, "5s 9d 6h 9c 2d", "hit surrender", "illegal_action"),
    "no surrender after a split": (VEGAS, "8s 9d 8h 9c 7d 7c", "split surrender", "illegal_action"),
    "a peek on Aces only leaves a ten unpeeked": (
        {"peek_on_ace": True}, "6s Td 5h Ac 9d", "double", "lose -20 | Td Ac"),
    "an unpeeked natural takes both split hands": (
        {}, "8s Td 8h Ac Kd Kc", "split stand stand", "lose lose -20 | Td Ac"),
    "one-card Aces may resplit": (
        {"split_aces": "one_card", "resplit_aces": True, "resplits": 1},
        "As 9d Ah 9c Ad Kc 8d Ac", "split split", "win lose win 10 | 9d 9c"),
    "Aces do not resplit unless allowed": (
        {"resplits": 2}, "As 9d Ah 9c Ad 5c", "split split", "illegal_action"),
    "four hands at most": (
        {"resplits": 2}, "8s 9d 8h 9c 8d 8c 8s 8h 8d 8c", "split split split split",
        "illegal_action"),
    "a doubled bonus pays on the whole bet": (
        {"bonus_hands": True}, "7s Td 7h Tc 7d", "double", "bonus 30 | Td Tc"),
    "a split 7-7-7 is no bonus": (
        {"bonus_hands": True}, "7s Td 7h Tc 7d Kc 7c", "split hit stand", "win lose 0 | Td Tc"),
    "a bonus loses to a natural": (
        {"bonus_hands": True}, "6s Td 7h Ac 8d", "hit", "lose -10 | Td Ac"),
    "a six-card 21 is a bonus before it is a Charlie": (
        {"bonus_hands": True, "charlie": 6}, "2s Td 3h 6c 4d 4c 4s 4h", "hit hit hit hit",
        "bonus 15 | Td 6c"),
    "a split hand plays on past a Charlie": (
        {"charlie": 5}, "2s Td 2h Tc 2d Kc 2c 3d 3c", "split hit hit hit stand stand",
        "lose lose -20 | Td Tc"),
    "Spanish blackjack beats a natural": (SPANISH, "As Kd Kh Ac", "", "blackjack 15 | Kd Ac"),
    "Spanish 21 beats an unpeeked natural": (
        NO_PEEK_SPANISH, "9s Kd 7h Ac 5d", "hit", "win 10 | Kd Ac"),
    "Spanish suited 7-7-7 pays 2:1": (SPANISH, "7h 9d 7h 5c 7h", "hit", "bonus 20 | 9d 5c"),
    "Spanish five cards pay 3:2": (
        SPANISH, "2s 9d 3h 5c 4d 5d 7c", "hit hit hit", "bonus 15 | 9d 5c"),
    "Spanish eight cards pay 3:1": (
        SPANISH, "2s 9d 3h 5c 2d 2c 3d 3c 3s 3h", "hit " * 6, "bonus 30 | 9d 5c"),
    "a doubled Spanish 21 has no bonus": (SPANISH, "6s 9d 7s 5c 8s", "double", "win 20 | 9d 5c"),
    "a split Spanish 21 keeps its bonus": (
        SPANISH, "7s 9d 7h 9c 6s Kc 8s", "split hit stand", "bonus lose 20 | 9d 9c"),
    "a rescue holds against a natural": (
        {**NO_PEEK_SPANISH, "surrender": "late"}, "6s Kd 5h Ac 2d", "double surrender",
        "surrender -10 | Kd Ac"),
    "no second double": (SPANISH, "2s 9d 3h 9c 4d 5d", "double double", "illegal_action"),
    "a second chance may bust anyway": (CHEAT, "Ts Td 8h 6c Kd Qd", "stand", "win 10 | Td 6c Qd"),
    "no second chance against 16": (CHEAT, "Ts Td 6h 6c Kd 4c", "stand", "win 10 | Td 6c Kd"),
    "a second chance at each draw": (
        CHEAT, "Ts Td 8h 2c Kd 3c 9d 4d", "stand", "lose -10 | Td 2c 3c 4d"),
    "the actions run out": ({}, "Ts Td 8h 9c", "", "incomplete"),
    "the cards run out": ({}, "Ts Td 8h 2c", "stand", "incomplete"),
    "an unknown action": ({}, "Ts Td 8h 9c", "fold", "illegal_action"),
    "cards as people write them": ({}, "10♠ TD 8H 9♣", "stand", "lose -10 | Td 9c"),
}
# fmt: on


@pytest.mark.parametrize("name", RULINGS)
def test_ruling(name):
    *deal, expected = RULINGS[name]
    assert play(*deal) == expected


def test_credits_count_everything_staked_this_round():
    deal = (VEGAS, "6s Ad 5h 7c Kd", "insurance double")
    assert play(*deal, credits=25) == "win 15 | Ad 7c"
    assert play(*deal, credits=Decimal("24.99")) == "illegal_action"


def test_insurance_is_not_offered_to_a_seat_that_cannot_pay():
    assert play(VEGAS, "Ts Ad Kh 8c", "stand", credits=14.5) == "win 10 | Ad 8c"


def test_free_play_offers_surrender_but_no_insurance():
    assert play(EARLY, "Ts Ad Kh 8c", "decline stand", bet=None) == "win None | Ad 8c"


def test_a_huge_bet_is_paid_exactly():
    bet = 10**20 + 1
    assert play({}, "As 9d Kh 5c", "", bet=bet) == "blackjack 150000000000000000001.5 | 9d 5c"


@pytest.mark.parametrize(
    "rules",
    [
        {"deks": 2},
        {"decks": 9},
        {"decks": True},
        {"insurance": 1},
        {"charlie": 4},
        {"preset": "monaco"},
        {"preset": "vegas", "spanish_21": True},
        ["vegas"],
    ],
)
def test_invalid_rules(rules):
    assert play(rules, "As 9d Kh 5c", "") == "invalid_rules"


@pytest.mark.parametrize(
    "change",
    [
        {"cards": "As 1x"},
        {"cards": None},
        {"seats": []},
        {"seats": [{}] * 7},
        {"seats": [7]},
        {"seats": [{"bet": 5}, {}]},
        *({"seats": [{"bet": bet}]} for bet in (0, -1, 2.5, "5", True, float("nan"))),
        {"seats": [{"bet": 5, "credits": 4.9}]},
        {"seats": [{"bet": 5, "actions": "hit"}]},
    ],
)
def test_invalid_deal(change):
    deal = {"cards": "As 9d Kh 5c", "seats": [{"bet": 5}]} | change
    assert result(deal) == {"error": {"code": "invalid_deal"}}
