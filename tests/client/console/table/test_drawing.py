import pytest
from hypothesis import given
from hypothesis import strategies as st

from holecard_client.console.controller import Launch
from holecard_client.console.draw.cards import big_cards, card_row
from holecard_client.console.draw.frame import Size
from holecard_client.console.pages import standings_page
from holecard_client.console.table.draw import draw_table, table_prompt
from holecard_client.console.table.draw_chat import note_lines
from holecard_client.console.table.narration import Note, narrate
from holecard_client.console.text.spans import columns, fit, left, length, unstyled, wrap
from holecard_protocol import events as e
from holecard_protocol.rules import Rules
from holecard_protocol.table import Player
from tests.client.console.tables import deal, show, table_of, text_of

ROOM = Size(80, 19)
AWKWARD = st.text(
    st.sampled_from("a *\n\t\x1b[2J\x07\x9b山é\u0301\u202e\u200d\ufe0f🎲"), max_size=60
)


@given(AWKWARD, st.integers(1, 30))
def test_any_text_fits_its_columns_and_holds_no_control(text, width):
    for shown in (left(text, width), unstyled(fit([("", text)], width))):
        assert columns(shown) == width
        assert not set(shown) & set("\n\t\x1b\x07\x9b\u202e")
    assert all(columns(part) <= max(width, 2) for part in wrap(text, width))


def test_a_flag_is_shown_as_letters_whose_width_every_terminal_agrees_on():
    assert left("Aki 🇯🇵", 8) == "Aki JP  "


def test_the_standings_shorten_a_long_name_and_still_say_that_it_is_you():
    page = standings_page("Standings", [Player("me", "山" * 20)], "me")
    assert "山.. (you)" in text_of(page.lines(80))


@pytest.mark.parametrize("credits", [True, False])
def test_a_lone_player_is_pointed_to_bets_only_where_there_are_none(credits):
    advice = Launch("here").company(table_of("Ana", credits=credits).view)
    assert ("For bets" in advice) != credits


@given(AWKWARD)
def test_no_chat_makes_a_line_that_starts_with_a_star(text):
    lines = note_lines(Note(text, speaker="Eve"), 20)
    assert not any(unstyled(line).lstrip().startswith("*") for line in lines)


def test_a_long_hand_drops_its_suits_before_its_cards():
    hand = ["As", "2h", "Td", "3c", "2s"]
    assert [unstyled(card_row(hand, width)).strip() for width in (16, 15, 9, 5)] == [
        "A♠ 2♥ 10♦ 3♣ 2♠",
        "A 2 10 3 2",
        "A2T32",
        "..32",
    ]


def test_big_cards_are_fanned_when_they_must_be():
    assert text_of(big_cards(["Th", "As", None], 14)).splitlines()[1:3] == [
        "|10|A |/////|",
        "|♥ |♠ |/////|",
    ]
    assert big_cards(["Th", "As", None], 13) is None


def test_five_moves_keep_their_costs_at_80_columns():
    table = table_of("Dee")
    deal(table, "9d", "8s 8h", bet=125)
    show(table, e.Asked(0, 1, "turn", ("hit", "stand", "double", "split", "surrender"), 18))
    status, choices = text_of(table_prompt(table, 80)).splitlines()
    assert status.endswith("[####################] 18s")
    assert (
        choices == " h Hit  s Stand  d Double (+125)  p Split (+125)  r Surrender (-62.5)  ? Hint"
    )


def test_free_play_shows_no_amounts():
    table = table_of("Ana", "Ben", credits=False)
    deal(table, "9d", "Ts 9h", "8s 8h")
    text = text_of(draw_table(table, ROOM))
    assert "Won-lost" in text and not any(word in text for word in ("Bet", "Credits", "Net"))


def test_huge_amounts_and_long_names_leave_room_for_the_cards():
    table = table_of("Bartholomew Fitzgerald", "Ben")
    table.view.seat(0).player.stack_tenths = 10**13
    deal(table, "9d", "Ts 9h", "8s 8h", bet=10**9)
    lines = draw_table(table, ROOM)
    assert "Bartholom.. (you) 10♠ 9♥" in text_of(lines)
    assert "1.00B" in text_of(lines) and max(map(length, lines)) <= 80


@pytest.mark.parametrize(
    ("event", "sentence"),
    [
        (e.Moved(0, 0, "double", ("Kc",)), "You doubled and drew K♣: 29, bust."),
        (e.Moved(1, 0, "stand", timeout=True), "Ben ran out of time and stood on soft 17."),
        (e.Moved(1, 0, "insurance"), "Ben took insurance."),
        (e.PresenceChanged(1, "away"), "Ben lost the connection. The seat is held."),
        (e.Peeked(False), "Dealer peeks: no blackjack."),
        (e.DealerDrew("Kd", discarded=True), "SECOND CHANCE: dealer throws away K♦, a bust."),
        (e.Kicked("x", "\x1b[2JEve"), "The host removed Eve from the table."),
        (e.Voided(), "The round is void, and every bet goes back."),
    ],
)
def test_an_event_is_one_sentence(event, sentence):
    table = table_of("Ana", "Ben", rules=Rules(insurance=True))
    deal(table, "Ad", "Ts 9h", "As 6h")
    show(table, event)
    assert [note.text for note in narrate(table.view, event, "Ana")] == [sentence]


@pytest.mark.parametrize(
    ("timeouts", "sentence"),
    [
        (1, "You sat out."),
        (2, "You ran out of time twice in a row, and will be dealt no cards. Type /in to play on."),
    ],
)
def test_being_sat_out_by_the_clock_is_not_sitting_out(timeouts, sentence):
    table = table_of("Ana", "Ben")
    show(table, *[e.Passed(0, timeout=True)] * timeouts, e.SatOut(0, True))
    assert narrate(table.view, e.SatOut(0, True), "Ana") == [Note(sentence)]


def test_a_shuffle_names_whoever_gave_no_entropy():
    table = table_of("Ana", "Ben")
    event = e.Shuffled(2, 312, [e.Share(0, "a" * 64, "b" * 64), e.Share(1, "c" * 64)])
    assert narrate(table.view, event, "Ana") == [
        Note("Shoe 2 is shuffled. No entropy came from Ben.")
    ]
