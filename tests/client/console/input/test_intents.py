import pytest

from holecard_client.console.input.intents import (
    Answer,
    Command,
    Held,
    Nothing,
    Question,
    Say,
    may_answer,
    read_line,
)
from holecard_protocol.events import Asked

TURN = Question(Asked(0, 7, "turn", ("hit", "stand", "double")))
OFFER = Question(Asked(0, 7, "offer", ("even_money", "decline")))
READY = Question(Asked(0, 7, "ready", ("ready",)))


def betting(stack=1040, last_bet=20, top=5000):
    asked = Asked(0, 7, "bet", ("bet",), min_bet=10, max_bet=min(top, stack))
    return Question(asked, stack, last_bet)


@pytest.mark.parametrize(
    ("text", "action"),
    [("h", "hit"), ("H", "hit"), (" hit ", "hit"), ("s", "stand"), ("DOUBLE", "double")],
)
def test_a_move_is_its_letter_or_its_word(text, action):
    assert read_line(text, TURN, 7) == Answer(TURN.asked, action)


@pytest.mark.parametrize("text", ["hm", "hi", "hit me", "sh", "21", "yes", "no", "all", "i <3 u"])
def test_anything_more_or_less_than_a_move_is_chat(text):
    assert read_line(text, TURN, 7) == Say(text)


@pytest.mark.parametrize("text", ["hti", "stnad", "dobule", "hh", "hitt"])
def test_a_scramble_is_held(text):
    assert "Did you mean" in read_line(text, TURN, 7).reason


def test_a_move_that_is_not_allowed_is_held_with_those_that_are():
    assert read_line("p", TURN, 7) == Held("You cannot split now. You can hit, stand or double.")


@pytest.mark.parametrize("question", [None, READY, OFFER, betting()])
def test_a_move_outside_a_turn_is_held(question):
    assert isinstance(read_line("h", question, 7), Held)


@pytest.mark.parametrize("number", [None, 6, 8])
@pytest.mark.parametrize(("text", "question"), [("h", TURN), ("y", OFFER), ("25", betting())])
def test_an_answer_begun_outside_its_decision_is_held(text, question, number):
    assert isinstance(read_line(text, question, number), Held)


@pytest.mark.parametrize("text", ["h", "/quit", "?"])
def test_pasted_text_is_chat(text):
    assert read_line(text, TURN, 7, pasted=True) == Say(text)


def test_say_makes_chat_of_a_move():
    assert read_line("/say hit", TURN, 7) == Say("hit")
    assert read_line("/Kick  Big Ben", TURN, 7) == Command("kick", "Big Ben")


@pytest.mark.parametrize(
    ("text", "action"), [("y", "even_money"), ("even money", "even_money"), ("No", "decline")]
)
def test_an_offer_takes_yes_or_no(text, action):
    assert read_line(text, OFFER, 7) == Answer(OFFER.asked, action)


@pytest.mark.parametrize(
    ("text", "amount"),
    [("25", 25), ("$25", 25), ("1,000", 1000), ("MIN", 10), ("half", 520), ("all", 1040), ("", 20)],
)
def test_the_ways_to_write_a_bet(text, amount):
    assert read_line(text, betting(), 7).amount == amount


@pytest.mark.parametrize("text", ["5", "0", "-20", "12.5", "1,041", "1,00", "9" * 400])
def test_a_bet_that_cannot_be_is_held_with_the_limits(text):
    assert read_line(text, betting(), 7) == Held("A bet is a whole number from 10 to 1,040.")


def test_half_and_all_keep_within_the_tables_limits():
    assert read_line("all", betting(top=100), 7).amount == 100
    assert read_line("half", betting(stack=15), 7).amount == 10


def test_an_empty_line_bets_what_is_left_if_that_is_less():
    assert read_line("", betting(stack=15, last_bet=50), 7).amount == 15
    assert read_line("", betting(last_bet=None), 7).amount == 10


@pytest.mark.parametrize(("question", "number"), [(TURN, 7), (OFFER, 7), (betting(), None)])
def test_an_empty_line_plays_no_card_and_makes_no_early_bet(question, number):
    assert read_line("", question, number) == Nothing()


def test_a_pipe_can_tell_answers_from_chat_before_it_is_asked():
    assert all(map(may_answer, ["s", "hti", "y", "$25", "half", "", "?"]))
    assert not any(map(may_answer, ["hello", "/rebuy", "/say s"]))
