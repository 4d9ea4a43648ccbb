import pytest

from holecard_client.console.draw.form import draw_form
from holecard_client.console.draw.frame import Size
from holecard_client.console.model.form import FIELDS, Form
from holecard_client.console.text.spans import length
from holecard_protocol.options import OptionError
from holecard_protocol.rules import OPTIONS, PRESETS, Rules
from holecard_protocol.table import Stakes, TableSettings
from tests.client.console.tables import text_of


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
