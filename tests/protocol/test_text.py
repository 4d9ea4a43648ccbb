import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holecard_common.address import Address, parse_address
from holecard_protocol.credits import format_credits
from holecard_protocol.errors import Refusal
from holecard_protocol.text import clean, name_key, player_name


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("i <3 u", "i <3 u"),
        ("\x1b[2J\x1b[31mred\x9b0m", "red"),
        ("a\x1b]0;title\x07b", "ab"),
        ("one\r\n* two\u2028three", "one * two three"),
        ("\u202eevil\u2066", "evil"),
        ("می\u200cخواهم 👩\u200d💻", "می\u200cخواهم 👩\u200d💻"),
        ("x" + "\u0336" * 50, "x" + "\u0336" * 4),
    ],
)
def test_clean(sent, shown):
    assert clean(sent) == shown


@given(st.text(st.characters() | st.sampled_from("\x1b[]m\u200d\u0301 ")))
def test_clean_text_has_no_controls_and_stays_as_it_is(text):
    cleaned = clean(text)
    assert all(unicodedata.category(char) not in ("Cc", "Cs", "Zl", "Zp") for char in cleaned)
    assert clean(cleaned) == cleaned


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ana", "ANA"),
        ("José", "jose\u0301"),
        ("Ana", "Ａｎａ"),
        ("Straße", "STRASSE"),
        ("Ana", "A\u200dna\ufe0f "),
    ],
)
def test_spellings_of_one_name(one, other):
    assert name_key(one) == name_key(other)


def test_an_accent_makes_another_name():
    assert name_key("José") != name_key("Jose")


@pytest.mark.parametrize(
    "name", ["", " \x1b[0m", "\u3164", "\u200d", "\u0301a", "x" * 25, "＊ Ana"]
)
def test_bad_names(name):
    with pytest.raises(Refusal, match="name"):
        player_name(name)


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Cards.Example", Address("cards.example", 2121)),
        (" 10.0.0.5:80 ", Address("10.0.0.5", 80)),
        ("[::1]:9", Address("::1", 9)),
        ("::1", Address("::1", 2121)),
        ("tls://cards.example:443/", Address("cards.example", 443, tls=True)),
    ],
)
def test_addresses(text, address):
    assert parse_address(text) == address == parse_address(str(address))


@pytest.mark.parametrize("text", ["", "a:0", "a:99999", "a:b", "http://a", "a b", "[::1", ":80"])
def test_bad_addresses(text):
    with pytest.raises(ValueError, match="not an address"):
        parse_address(text)


def test_credits_read_as_people_write_them():
    assert [format_credits(n) for n in (10400, 8525, 0)] == ["1,040", "852.5", "0"]
    assert [format_credits(n, signed=True) for n in (750, -125, 0)] == ["+75", "-12.5", "0"]
