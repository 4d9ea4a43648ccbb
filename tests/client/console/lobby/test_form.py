import pytest

from holecard_client.console.draw.frame import Size
from holecard_client.console.lobby.draw_form import draw_form
from holecard_client.console.lobby.form import Form
from holecard_client.console.lobby.table_line import read_table_line
from holecard_client.console.text.spans import length
from holecard_protocol.options import OptionError
from holecard_protocol.rules import OPTIONS, PRESETS, Rules
from holecard_protocol.table import Stakes, TableSettings
from tests.client.console.tables import text_of

FIELDS = Form("", Rules(), None).fields


def form_at(key, last=None):
    form = Form("Ana's table", Rules(), last)
    while form.key != key:
        form.move(1)
    return form


@pytest.mark.parametrize("key", OPTIONS)
def test_every_value_of_every_option_can_be_chosen(key):
    form, reached = form_at(key), set()
    for _ in OPTIONS[key].values:
        form.change(1)
        reached.add(form.value(key))
    assert reached == set(OPTIONS[key].values)


@pytest.mark.parametrize("key", FIELDS)
def test_the_chosen_field_is_in_view_with_all_its_description(key):
    lines = draw_form(form_at(key), Size(80, 23), ("", ""))
    text = text_of(lines)
    assert f"> {FIELDS[key].label}" in text
    assert FIELDS[key].description in " ".join(text.split())
    assert len(lines) == 23 and max(map(length, lines)) <= 80


def test_presets_and_the_last_rules_fill_in_the_options():
    form = form_at("preset", last=Rules(decks=1))
    form.change(1)
    assert form.rules() == PRESETS["vegas"]
    form.change(-2)
    assert (form.value("preset"), form.rules()) == ("last used", Rules(decks=1))
    form.values["charlie"] = 5
    assert form.value("preset") == "custom"


def test_typing_replaces_a_field_and_then_adds_to_it():
    form = form_at("min_bet")
    for key in "2x50":
        form.type(key)
    form.erase()
    assert form.settings().stakes.min_bet == 25


def test_a_whole_form_on_one_line():
    form = form_at("name")
    form.fill("Friday Night Decks=2 preset=vegas min-bet = 5 listed=no seconds=off")
    assert form.settings() == TableSettings(
        name="Friday Night", listed=False, stakes=Stakes(min_bet=5), decision_s=0
    )
    assert (form.rules().decks, form.rules().surrender) == (2, "late")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("deks=2", "Did you mean decks"),
        ("second_chances=on", "Free Play only"),
        ("preset=spanish charlie=5", "cannot be combined"),
        ("min_bet=2000", "Starting credits must be at least"),
        ("max_bet=5", "The maximum must be at least"),
    ],
)
def test_what_cannot_be_played_is_named(line, complaint):
    form = form_at("name")
    with pytest.raises(OptionError, match=complaint):
        form.fill(line)
        form.settings()
        form.rules()


@pytest.mark.parametrize(
    ("line", "name", "rules"),
    [
        ("Fri vegas H17 6:5", "Fri vegas", {"dealer_hits_soft_17": True, "blackjack_pays": "6:5"}),
        (
            "2D, NDAS, LS",
            "Ana's table",
            {"decks": 2, "double_after_split": False, "surrender": "late"},
        ),
        ('"H17 Club" 2D RSA', "H17 Club", {"decks": 2, "resplit_aces": True}),
        ("Ana's and Ben's", "Ana's and Ben's", {}),
        ("Das Boot", "Das Boot", {}),
        ("Ours - 2D", "Ours", {"decks": 2}),
        ('name="Late Night" max_hands=4', "Late Night", {"resplits": 2}),
        ("Ours double_on=9, 10, 11 decks=2", "Ours", {"double_on": "9-11", "decks": 2}),
        ("Ours blackjack pays = 1.2, peek=no", "Ours", {"blackjack_pays": "6:5"}),
        ("peek=yes Ours", "Ours", {"peek_on_ace": True, "peek_on_ten": True}),
    ],
)
def test_rules_on_one_line_as_players_write_them(line, name, rules):
    form = form_at("name")
    form.fill(line)
    assert (form.settings().name, form.rules()) == (name, Rules(**rules))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("Fri Vegas H17", "preset=vegas"),
        ("3D Club", "decks=3"),
        ("Fri free", "mode=free"),
        ("Fri decks: 2", "decks=2"),
        ("Fri min bet 25", "min_bet=25"),
    ],
)
def test_a_word_that_stays_in_the_name_says_how_to_set_it(line, advice):
    assert f"add {advice} to /create" in form_at("name").fill(line)
    assert form_at("name").fill(f"{line} {advice}") == ""


@pytest.mark.parametrize(
    "words", ["NLS", "NS", "no surrender", "No Surrender", "LS not allowed", "w/o LS", "LS: no"]
)
def test_a_presets_rule_is_turned_off_on_one_line(words):
    line = read_table_line(f"Friday preset=vegas {words}")
    assert line == ({"name": "Friday"}, {"preset": "vegas", "surrender": "none"}, "")


@pytest.mark.parametrize(
    "words", ["no DAS/RSA", "LS is not possible", "we don't do LS", "LS Not Today", "H17 no 6:5"]
)
def test_a_denial_that_is_not_understood_is_refused_unless_it_is_in_quotes(words):
    with pytest.raises(OptionError, match="put the name in quotes"):
        read_table_line(f"Friday {words}")
    assert read_table_line(f'"Friday {words}"') == ({"name": f"Friday {words}"}, {}, "")


@pytest.mark.parametrize(
    "words",
    [
        "6D ES10",
        "es10",
        "OBO",
        "7:5",
        "9D",
        "H17 XYZ",
        "H18",
        "H17 lucky ladies",
        "push 22",
        "decks=2 lucky",
    ],
)
def test_a_rule_that_we_lack_is_pointed_out(words):
    try:
        said = read_table_line(f"Friday {words}").advice
    except OptionError as error:
        said = str(error)
    assert "is not a rule here" in said
    assert words.split()[-1] in said


@pytest.mark.parametrize(
    "line", ["Friday NYC", "Fri 8pm", "R2D2 club", "H17 friday night", "Room 101 H17"]
)
def test_an_ordinary_name_draws_no_remark(line):
    assert read_table_line(line).advice == ""


@pytest.mark.parametrize("amount", ["2k", "2 000", "2'000", "$2,000", "€ 2000", "2 k", "2000,"])
def test_an_amount_on_one_line(amount):
    form = form_at("name")
    form.fill(f"starting_credits={amount} Ours seconds=1 min")
    stakes = Stakes(starting_credits=2000)
    assert form.settings() == TableSettings(name="Ours", stakes=stakes, decision_s=60)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("starting_credits=1.000", "may mean 1 or 1,000"),
        ("Ours H17 S17", "set twice"),
        ("decks=2 decks=6", "set twice"),
        ("min_bet=5 min_bet=50", "set twice"),
        ("seets=2", "Did you mean seats"),
    ],
)
def test_a_line_that_says_two_things_is_refused(line, complaint):
    with pytest.raises(OptionError, match=complaint):
        form_at("name").fill(line)


@pytest.mark.parametrize("keys", ["2k", "2,000", "2 000", "２０００", "$2000", ["2,000"]])
def test_an_amount_typed_or_pasted_into_the_form(keys):
    form = form_at("starting_credits")
    for key in keys:
        form.type(key)
    assert form.settings().stakes.starting_credits == 2000


@pytest.mark.parametrize("keys", ["1.000", "12.5", "0,025"])
def test_the_form_makes_no_other_amount_of_what_was_typed(keys):
    form = form_at("min_bet")
    for key in keys:
        form.type(key)
    assert f"[{keys}" in text_of(draw_form(form, Size(80, 23), ("", "")))
    with pytest.raises(OptionError, match="min_bet cannot be"):
        form.settings()


@pytest.mark.parametrize("time", ["1m 30s", "1 min 30 s", "1 minute and 30 seconds"])
def test_a_time_in_two_parts_leaves_none_in_the_name(time):
    form = form_at("name")
    form.fill(f"seconds={time} Ours starting_credits=2 万")
    stakes = Stakes(starting_credits=20_000)
    assert form.settings() == TableSettings(name="Ours", stakes=stakes, decision_s=90)
