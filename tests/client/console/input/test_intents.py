import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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


@pytest.mark.parametrize(
    "text",
    ["hm", "hi", "Stan", "ok", "thanks", "hit me up", "sh", "21", "yes", "no", "all", "i <3 u"],
)
def test_anything_more_or_less_than_a_move_is_chat(text):
    assert read_line(text, TURN, 7) == Say(text)


@pytest.mark.parametrize(
    "text", ["hti", "stnad", "dobule", "hh", "hitt", "stnd", "doubl", "surender"]
)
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
    ("text", "action"),
    [
        ("y", "even_money"),
        ("even money", "even_money"),
        *((no, "decline") for no in ("No", "no thanks", "No, thank you.")),
    ],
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


@pytest.mark.parametrize("text", ["25 pls", "wager 25", "CHF 25.–", "25.--", "25 Ft", "25 рублей"])
def test_a_bet_with_words_around_it(text):
    assert read_line(text, betting(), 7).amount == 25


@pytest.mark.parametrize("text", ["1O0", "1OO", "1kk", "2x", "x2", "25\\", "1·000", '"25"'])
def test_a_slip_in_a_bet_is_held(text):
    assert isinstance(read_line(text, betting(), 7), Held)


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


ANY_MOVE = Question(Asked(0, 7, "turn", ("hit", "stand", "double", "split", "surrender")))
SPELLINGS = {
    "hit": "ｈ|Ｈｉｔ|hit me|Hit me!|hit.|twist|hit, please|I'll hit|hit-me|hitme|ok, hit|h,",
    "stand": "stay|STICK|stand pat|I’ll stay|i stand|ｓ|stay.|ill stand|stand, thanks",
    "double": "double down|Double-Down|doubledown|dd|DD|dbl|dbl down",
    "split": "split 'em|sp|ｐ|let's split",
    "surrender": "I surrender|surr",
}


@pytest.mark.parametrize("move", SPELLINGS)
def test_a_move_in_a_players_own_words(move):
    for text in SPELLINGS[move].split("|"):
        assert read_line(text, ANY_MOVE, 7).label == move.upper(), text
        assert isinstance(read_line(text, ANY_MOVE, 6), Held), text
        assert isinstance(read_line(text, None, None), Held), text
        assert may_answer(text), text


@pytest.mark.parametrize("text", ["hit?", "stay tuned", "should i hit", "don't hit", "...", "!"])
def test_talk_about_a_move_is_chat(text):
    assert read_line(text, ANY_MOVE, 7) == read_line(text, betting(), 7) == Say(text)


@pytest.mark.parametrize("text", ["hold", "card", "fold", "ddd"])
def test_what_may_be_a_move_is_asked_about(text):
    assert "Did you mean" in read_line(text, ANY_MOVE, 7).reason


def test_full_width_keys_are_the_same_keys():
    assert read_line("／ｋｉｃｋ Ｂｅｎ", TURN, 7) == Command("kick", "Ｂｅｎ")
    assert read_line("？", TURN, 7).label == "HINT"
    assert read_line("ｙ", OFFER, 7).action == "even_money"


@pytest.mark.parametrize(
    ("amount", "texts"),
    [
        (1000, "1k|1K|1 000|1'000|1’000|1\u202f000|1,000.00|bet 1k|１ｋ"),
        (25, "€25|25$|25 €|£25|２５|25.00|bet25|Bet: 25|25 credits|I bet 25|ｂｅｔ　２５"),
        (1040, "allin|all-in|All in!|I'm all in|max bet|bet max"),
        (20, "rebet|same bet"),
    ],
)
def test_a_bet_as_people_write_it(amount, texts):
    for text in texts.split("|"):
        assert read_line(text, betting(), 7).amount == amount, text
        assert may_answer(text), text
        early = read_line(text, None, None, no_bets="Bets are not open.")
        assert early.reason.startswith("Bets are not open."), text


@pytest.mark.parametrize("text", ["0,025", "1.000", "10²", "10 20", "25-50", "2,5", "12½", "bet"])
def test_what_could_be_another_amount_is_held(text):
    assert read_line(text, betting(), 7).reason.startswith("A bet is a whole number from 10 to")


def test_the_reason_names_both_amounts():
    assert "may mean 1 or 1,000" in read_line("1.000", betting(), 7).reason


def test_a_number_is_chat_where_it_cannot_be_a_bet():
    assert read_line("25", None, None) == Say("25")
    assert read_line("21", TURN, 7, no_bets="No.") == Say("21")
    assert isinstance(read_line("$25", TURN, 7, no_bets="No."), Held)
    for text in ("bet you lose", "21!", "Max!", "I'm Max", "all good", "5 more minutes"):
        assert read_line(text, betting(), 7) == Say(text)


@st.composite
def amounts_as_written(draw):
    """An amount in hundredths, and how someone somewhere would write it."""
    hundredths = draw(st.integers(1, 9999)) * 10 ** draw(st.integers(0, 7))
    gap, point = draw(
        st.sampled_from([*zip(",.  ''", ".,.,.,", strict=True), ("", "."), ("", ",")])
    )
    suffix, zeros = draw(st.sampled_from([("", 2), ("", 2), ("k", 5), (" K", 5), ("m", 8)]))
    whole, rest = divmod(hundredths, 10**zeros)
    fraction = f"{rest:0{zeros}}".rstrip("0").ljust(draw(st.sampled_from([0, 0, 2])), "0")
    digits = f"{whole:,}".replace(",", gap) + (point + fraction if fraction else "")
    frame = draw(st.sampled_from(["{}", "${}", "€ {}", "{}$", "{} €", "bet {}", "{} credits"]))
    text = frame.format(digits + suffix)
    if draw(st.booleans()):
        text = text.translate({code: code + 0xFEE0 for code in range(ord("0"), ord("9") + 1)})
    return hundredths, text


@settings(max_examples=1000)
@given(amounts_as_written())
def test_no_line_is_read_as_another_amount_than_was_meant(written):
    hundredths, text = written
    rich = Question(Asked(0, 7, "bet", ("bet",), min_bet=1, max_bet=10**12), 10**12)
    intent = read_line(text, rich, 7)
    if isinstance(intent, Answer):
        assert intent.amount * 100 == hundredths
    else:
        assert hundredths % 100 or "may mean" in intent.reason
        assert isinstance(intent, Held)


@pytest.mark.parametrize("text", ["bet 25!", "Bet = 25", "I’ll bet 25 zł!", "$25."])
def test_punctuation_around_a_bet_is_no_part_of_it(text):
    assert read_line(text, betting(), 7).amount == 25


@pytest.mark.parametrize("text", ["+25", "-500", "＋25", "+1k", "2k5", "1 mil", "25¢"])
def test_a_result_or_an_unclear_amount_is_never_a_bet(text):
    assert isinstance(read_line(text, betting(), 7), Held)
    assert isinstance(read_line(f"bet {text}", betting(), 7), Held)
    assert read_line(text, None, None, no_bets="Bets are not open.") == Say(text)


@pytest.mark.parametrize("question", [TURN, READY, betting()])
def test_yes_with_no_offer_is_held_without_denying_that_it_is_your_turn(question):
    assert read_line("y", question, 7) == Held("Nothing is on offer. To chat, type /say y")
