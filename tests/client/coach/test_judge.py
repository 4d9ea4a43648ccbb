import itertools
import random
import re

import pytest

from holecard_client import best_move
from holecard_client.coach.decisions import Decision
from holecard_client.coach.judge import hint, judge
from holecard_client.console.coach.advice import hint_sentence, mistake_sentence
from holecard_client.odds.advice import spot_of
from holecard_client.odds.chances import chances
from holecard_protocol.cards import DECK, POINTS
from holecard_protocol.rules import PRESETS, make_rules

SMALL_CARDS_GONE = (0, 6, 6, 6, 6, 6, 0, 0, 0, 0)


def facing(cards, up, actions=None, hands=1, seen=None, **rules):
    rules = make_rules(rules)
    legal = actions.split() if actions else best_move(rules, cards.split(), up, hands=hands).returns
    return Decision(rules, tuple(cards.split()), up, tuple(legal), hands, seen)


def test_a_mistake_is_priced_against_the_best_move():
    returns = best_move({}, ["Ts", "3d"], "6h").returns
    judgment = judge(facing("Ts 3d", "6h"), "hit", explain=True)
    assert (judgment.best, judgment.cost) == ("stand", returns["stand"] - returns["hit"])
    assert judgment.reason == "A dealer showing 6 busts 42% of the time, so let them take the risk."


def test_a_move_that_could_not_be_paid_for_is_not_held_against_you():
    assert judge(facing("6s 5d", "6h"), "hit").best == "double"
    assert not judge(facing("6s 5d", "6h", "hit stand"), "hit").is_mistake


def test_the_chart_and_the_best_move_are_both_right_on_two_cards():
    decision = facing("Ts 2d", "4h", decks=1)
    assert best_move(decision.rules, decision.cards, decision.up).action == "hit"
    assert [judge(decision, move).is_mistake for move in decision.actions] == [False, False, True]


def test_later_the_chart_is_right_only_while_it_costs_little():
    close = facing("4s 5d 7c", "Th")
    assert best_move({}, close.cards, close.up).action == "stand"
    assert not judge(close, "hit").is_mistake
    a_card_from_a_charlie = judge(facing("2s 3d 4c 4h", "6h", charlie=5), "stand")
    assert (a_card_from_a_charlie.best, a_card_from_a_charlie.cost > 0.02) == ("hit", True)


def test_a_small_cost_is_still_a_mistake_if_the_chart_does_not_say_it():
    judgment = judge(facing("Ts 6d", "Th"), "stand")
    assert judgment.is_mistake
    assert judgment.cost < 0.02


def test_while_counting_the_shoes_move_and_the_charts_are_both_right():
    decision = facing("Ts 6d", "Th", seen=SMALL_CARDS_GONE)
    assert not judge(decision, "stand").is_mistake
    assert not judge(decision, "hit").is_mistake
    assert judge(decision, "double").best == "stand"
    found = hint(decision)
    assert (next(iter(found.returns)), found.instead_of) == ("stand", "hit")
    assert hint(facing("Ts Kd", "Th", seen=SMALL_CARDS_GONE)).instead_of is None


def test_a_shoe_that_is_about_to_run_dry_is_judged_as_a_fresh_one():
    decision = facing("Ts 3d", "6h", seen=(4, 4, 3, 4, 4, 3, 4, 4, 4, 13), decks=1)
    assert judge(decision, "hit").cost == judge(facing("Ts 3d", "6h", decks=1), "hit").cost


@pytest.mark.parametrize(
    ("decision", "played", "words"),
    [
        (facing("Ts 4d", "9h"), "stand", "worth the 46% risk of a bust"),
        (facing("5s 3d", "9h"), "stand", "No card can bust you"),
        (facing("Ts 9d", "9h"), "hit", f"another card busts you {261 / 309:.0%}"),
        (facing("As 9d", "6h"), "double", "Standing on soft 20 wins 80%"),
        (facing("6s 5d", "6h"), "hit", "Doubling wins 64% of the time and loses 30%"),
        (facing("5s 4d", "9h"), "double", "keep the bet small"),
        (facing("5s 4d", "7h"), "double", "you would want another"),
        (facing("As 2d", "3h"), "double", "you would want another"),
        (facing("As 7d", "8h"), "hit", "26%. Hitting once wins 42% and loses 44%"),
        (facing("9s 2d", "Ah", preset="spanish"), "hit", "you can rescue half"),
        (facing("8s 8d", "6h"), "stand", "and standing on 16 loses 16"),
        (facing("Ks Kd", "6h"), "split", "standing on 20 wins 70"),
        (facing("Ts 6d", "Th", preset="vegas"), "hit", "loses 50 and hitting loses 53"),
        (facing("Ts 6d", "Ah", "insurance decline"), "insurance", f"{95 / 309:.1%} of the time"),
        (facing("Ts Ad", "Ah", "even_money decline"), "even_money", "declining wins 104"),
        (facing("2s 3d 4c 4h", "6h", charlie=5), "stand", "makes a winning hand"),
    ],
)
def test_a_reason_fits_the_mistake(decision, played, words):
    assert words in judge(decision, played, explain=True).reason


@pytest.mark.parametrize(
    ("cards", "words"),
    [("6s 4d", "Doubling loses"), ("Ts 4d", "and surrendering loses 50"), ("Ks Kd", "splitting")],
)
def test_a_hint_argues_against_the_runner_up(cards, words):
    decision = facing(cards, "Th", preset="vegas" if cards != "6s 4d" else "classic")
    found = hint(decision)
    assert words in found.reason
    assert found.reason == judge(decision, list(found.returns)[1], explain=True).reason


def test_a_move_that_costs_under_a_thousandth_of_a_bet_is_no_mistake():
    decision = facing("Ts 3d 3c", "Th", preset="vegas")
    returns = hint(decision).returns
    assert 0 < returns["hit"] - returns["stand"] < 0.001
    assert not judge(decision, "stand").is_mistake


@pytest.mark.parametrize(
    ("cards", "offer"), [("Ts 9d", "insurance"), ("Ts Ad", "even_money"), ("Ts 9d", "surrender")]
)
def test_advice_to_decline_says_what_to_decline(cards, offer):
    decision = facing(cards, "Ah", f"{offer} decline", preset="vegas", surrender="early")
    words = f"decline {offer.replace('_', ' ')}"
    assert f"better to {words} " in mistake_sentence(decision, judge(decision, offer))
    assert f"Hint: {words.upper()}." in hint_sentence(decision, hint(decision))


def test_a_fresh_shoes_figures_say_so_and_a_counted_shoes_do_not():
    def said(seen):
        decision = facing("Ts 6d", "Ah", "insurance decline", seen=seen)
        judgment = judge(decision, "insurance", explain=True)
        return mistake_sentence(decision, judgment), hint_sentence(decision, hint(decision))

    assert all("In a fresh shoe, the dealer has blackjack 30.7%" in text for text in said(None))
    counted = said((0, 1, 1, 1, 0, 0, 0, 0, 0, 0))
    assert all(". The dealer has blackjack 31.0%" in text for text in counted)


def figures_named(reason, returns, odds):
    """Each figure in a reason, with what the words before it say that it must be."""
    doing = {"stand": r"standing on (?:soft )?\d+", "split": r"splitting the \w+"}
    doing |= {"hit": "hitting", "double": "doubling", "surrender": "surrendering"}
    if reason.startswith("For every 100 bet"):
        for move, words in doing.items():
            for way, figure in re.findall(rf"{words} (wins|loses) (\d+(?:\.\d)?)", reason):
                yield float(figure) * (1 if way == "wins" else -1), returns[move]
        return
    meanings = {
        r"[Ss]tanding on (?:soft )?\d+ wins #": odds.wins_standing,
        r"[Ss]tanding on (?:soft )?\d+ (?:wins \d+% of the time and )?loses #": odds.loses_standing,
        r"(?:Doubling|Hitting once) (?:loses \d+% of the time and )?wins #": (
            odds.wins_with_one_card
        ),
        r"(?:Doubling|Hitting once) (?:wins \d+%(?: of the time)? and )?loses #": (
            odds.loses_with_one_card
        ),
        "card busts you #": odds.busts,
        "a card is worth the # risk of a bust": odds.busts,
        r"dealer showing [\w ]+ busts #": odds.dealer_busts,
        "# chance that the dealer busts": odds.dealer_busts,
        "only one card, and # of the time you would want": odds.wants_another,
    }
    for words, chance in meanings.items():
        for figure in re.findall(words.replace("#", r"(\d+)%"), reason):
            yield float(figure), chance


@pytest.mark.parametrize("preset", ["classic", "vegas"])
def test_for_every_cell_and_wrong_answer_each_figure_is_that_of_the_move_named(preset):
    mistakes = 0
    for first, second in itertools.combinations_with_replacement("A23456789T", 2):
        for up in "A23456789T" * ((first, second) != ("A", "T")):
            decision = facing(f"{first}s {second}d", f"{up}h", preset=preset)
            returns = hint(decision).returns
            values = [POINTS[card] for card in decision.cards]
            odds = chances(spot_of(decision.rules, None, values, POINTS[decision.up], 1))
            for move in decision.actions:
                if reason := judge(decision, move, explain=True).reason:
                    mistakes += 1
                    named = list(figures_named(reason, returns, odds))
                    figures = re.findall(r"\d+%|(?:wins|loses) [\d.]+\b(?!%)", reason)
                    assert len(named) == len(figures) > 0, reason
                    assert all(abs(shown - 100 * true) <= 0.5 for shown, true in named), reason
    assert mistakes > 1000


def test_a_reasons_figures_follow_the_rules():
    stands, hits = (hint(facing("Ts 3d", "6h", dealer_hits_soft_17=h)) for h in (False, True))
    assert ("42%" in stands.reason, "44%" in hits.reason) == (True, True)


@pytest.mark.parametrize("preset", ["classic", "vegas"])
@pytest.mark.parametrize(
    ("cards", "up"), [([10, 6], 10), ([1, 7], 1), ([6, 5], 10), ([2, 3, 7], 4)]
)
def test_the_chances_add_up_to_the_returns(preset, cards, up):
    spot = spot_of(PRESETS[preset], None, cards, up, 1)
    odds = chances(spot)
    assert odds.wins_standing - odds.loses_standing == pytest.approx(spot.after_peek("stand"))
    doubled = 2 * (odds.wins_with_one_card - odds.loses_with_one_card)
    assert doubled == pytest.approx(spot.after_peek("double"))


@pytest.mark.parametrize("preset", ["classic", "spanish"])
def test_every_mistake_has_a_short_reason_with_a_figure(preset):
    chance = random.Random(1)
    for _ in range(150):
        *cards, up = chance.choices([c for c in DECK if c[0] != "T"], k=chance.choice([3, 4, 5]))
        if sum(POINTS[card] for card in cards) < 21:
            decision = facing(" ".join(cards), up, preset=preset)
            for move in decision.actions:
                judgment = judge(decision, move, explain=True)
                assert bool(re.search(r"\d", judgment.reason)) == judgment.is_mistake
                assert len(judgment.reason) <= 105
                assert not re.search(r"\b0%|\b100%", judgment.reason), (decision, judgment)
