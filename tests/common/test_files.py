import io

import pytest

from holecard_common.files import MAX_FILE_BYTES, decode_text, read_small, read_toml
from holecard_protocol.options import OptionError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text",
    [
        "pw",
        "12345678",
        "port\xa0= “2200”\n\x1a",
        "sésame\n",
        'name = "Ana’s €5 café"\n',
        "# note\n" * 40_000 + "name = Zoë\n",
        "ÿ",
        "café",
        "# \x1b[31mZoë\x1b[0m\n",
        "name = “CAFÉ”\n",  # É” alone is valid UTF-8
        "BMW café\n",
    ],
    ids=range(11),
)
def test_text_comes_back_from_any_encoding(text, encoding, caplog):
    assert decode_text(text.encode(encoding)) == text
    assert not caplog.records


def test_an_empty_file_draws_no_warning(caplog):
    assert (read_toml(b""), caplog.records) == ({}, [])


VALID = '''
tables = [
  {name = "Ana’s table"},
  {name = "“Ben’s”\xa0table"},  # it's “his”
]
about = """
not a key = it’s text
H17
"""
'''
AS_WRITTEN = {
    "tables": [{"name": "Ana’s table"}, {"name": "“Ben’s”\xa0table"}],
    "about": "not a key = it’s text\nH17\n",
}


def test_valid_toml_is_never_rewritten_even_beside_a_line_that_is():
    assert read_toml(VALID.encode()) == AS_WRITTEN
    assert read_toml(f"host = localhost\n{VALID}".encode()) == {"host": "localhost"} | AS_WRITTEN


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("key = Ana’s table  # hers", "Ana’s table"),
        ("key = “Ana’s table”", "Ana’s table"),
        ("key = ‘Ana’s table’", "Ana’s table"),
        ("key = „Ana“", "Ana"),
        ("key = [“a”, “b”]", ["a", "b"]),
        ("key = a#b=c", "a#b=c"),
        ("\ufeffkey\xa0=\xa0true\xa0\n\x1a", "true"),
        ('key = "C:\\Users\\ana"', "C:\\Users\\ana"),
        ("key = 1.000", "1.000"),
        ("```toml\nkey = 1\n```", 1),
    ],
)
def test_what_is_not_toml_is_kept_as_typed(line, value):
    assert read_toml(line.encode()) == {"key": value}


@pytest.mark.parametrize("filler", ["[", '"', "“", "a ", " ", "a = [\n", "'''\"", "9", "\n "])
def test_a_hostile_file_is_refused_in_one_pass(filler):
    with pytest.raises(OptionError):
        read_toml(("? a = " + filler * 100_000 + "\nb" + filler * 100_000).encode())


@pytest.mark.parametrize("good_lines", [0, 1000])
def test_junk_is_refused_where_it_starts_and_the_rest_is_not_mended(good_lines):
    text = "".join(f"key{n} = a b\n" for n in range(good_lines)) + "some words\n" * 20_000
    asked = []
    with pytest.raises(OptionError, match=f"at line {good_lines + 1},"):
        read_toml(text.encode(), asked.append)
    assert len(asked) < 5000


@pytest.mark.parametrize(
    ("start", "end"), [("[", "]"), ('"""', '"""'), ("'''", "'''")], ids=["list", "text", "literal"]
)
def test_a_long_value_is_whole_in_a_file_that_is_mended(start, end):
    text = f"a = {start}" + "1,\n" * 2000 + f"{end}\n"
    assert read_toml(f"{text}b = c d".encode()) == read_toml(text.encode()) | {"b": "c d"}


@pytest.mark.parametrize(
    "text", ["a." * 20 + "a = 1", "a." * 100_000, "a = " + "[" * 2000 + "]" * 2000], ids="123"
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(OptionError, match="at most 8 deep"):
        read_toml(text.encode())


def test_a_file_past_the_limit_is_refused_and_not_cut():
    assert len(read_small(io.BytesIO(b"#" * MAX_FILE_BYTES))) == MAX_FILE_BYTES
    with pytest.raises(OptionError, match="1 MiB"):
        read_small(io.BytesIO(b"#" * (MAX_FILE_BYTES + 1)))
