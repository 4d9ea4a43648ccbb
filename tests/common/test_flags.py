import click
import pytest
from click.testing import CliRunner

from holecard_common.address import Address, parse_address
from holecard_common.flags import Count, Duration, FilePath, Number, OpenFile, address_argument
from holecard_common.paths import read_path
from holecard_protocol.options import OptionError


@pytest.fixture
def run():
    """The one value that results, or the error's text."""

    def run(*args):
        seen = []

        @click.command()
        @address_argument
        @click.option("--time", type=Duration(0, min_open=True))
        @click.option("--count", type=Count(1))
        @click.option("--number", type=Number(0))
        @click.option("--path", type=FilePath())
        def command(**values):
            seen.extend(value for value in values.values() if value is not None)

        ran = CliRunner().invoke(command, args)
        assert ran.exit_code == (0 if seen else 2), ran.exception
        return seen[0] if seen else ran.output

    return run


def test_each_kind_of_flag_reads_what_people_write(run):
    assert (run("--time=1m30s"), run("--count=5k"), run("--number=0,5")) == (90, 5000, 0.5)
    assert "not in the range" in run("--time=0s")
    assert "may mean 1 or 1,000" in run("--count=1.000")
    assert "not a number" in run("--number=nan")
    assert "too large" in run("--number=1e999")


@pytest.mark.parametrize(
    "words",
    ["example.org 2200", "example.org: 2200", "example.org : 2200", "example.org port 2200",
     "example.org, 2200", "example.org:2200 2200", "“Example.org：２２００”",
     "«example.org:2200»"],
)  # fmt: skip
def test_a_port_may_be_a_word_of_its_own(run, words):
    assert run(*words.split()) == Address("example.org", 2200)


def test_two_words_with_ipv6_or_tls():
    assert parse_address("::1 2200") == parse_address("[::1] 2200") == Address("::1", 2200)
    assert parse_address("tls://example.org 2200") == Address("example.org", 2200, True)


def test_a_port_alone_is_not_taken_for_a_host(run):
    assert "as in localhost:2200" in run("2200")


@pytest.mark.parametrize("words", ["a:1 2", "a b", "a 1 2", "a 0", "a 70000", "a." * 150])
def test_two_words_that_are_no_address(run, words):
    assert "is not an address" in run(*words.split())


@pytest.mark.parametrize(
    "path",
    [
        "~/x.db",
        "$HOME/x.db",
        "${HOME}/x.db",
        "%HOME%/x.db",
        '"~/x.db"',
        " ~/x.db\r",
        "“~/x.db”",
        "$(HOME)/x.db",
        "${HOME:-/tmp}/x.db",
        "${NOWHERE:-$HOME}/x.db",
    ],
)
def test_a_path_is_expanded(run, home, path):
    assert run(f"--path={path}") == f"{home}/x.db"


@pytest.mark.parametrize("path", ["postgresql://a:$ecret@db/x", "-", "./memory", "5$.db", "a%20b%"])
def test_a_url_or_a_plain_path_is_left_alone(run, path):
    assert run(f"--path={path}") == path


def test_an_unset_variable_is_named(run, monkeypatch):
    monkeypatch.setenv("EMPTY", "")
    assert "NOWHERE is not set" in run("--path=$NOWHERE/x")
    assert "EMPTY is not set" in run("--path=$EMPTY/x")
    assert run("--path=$$NOWHERE") == "$NOWHERE"


@pytest.mark.parametrize("path", ["$(pwd)/x", "${HOME/x", "~no-such-user/x", "～/x"])
def test_a_path_that_cannot_be_expanded_is_not_taken_as_written(path):
    with pytest.raises(OptionError, match=r"is not set|nobody's home"):
        read_path(path)


def test_what_is_on_the_disk_never_changes_how_a_path_is_read(tmp_path):
    (tmp_path / "$A").mkdir()
    (tmp_path / "~old").mkdir()
    assert read_path("$A", str(tmp_path), {"A": "b"}) == f"{tmp_path}/b"
    assert read_path("$$A", str(tmp_path), {"A": "b"}) == f"{tmp_path}/$A"
    assert read_path("./~old/x.db", str(tmp_path)) == f"{tmp_path}/./~old/x.db"
    with pytest.raises(OptionError, match="nobody's home"):
        read_path("~old/x.db", str(tmp_path))


def test_a_path_whose_backslashes_became_escapes_is_refused():
    with pytest.raises(OptionError, match="single quotes"):
        read_path("C:\temp\new.db")


def test_a_closed_standard_input_is_named(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(click.BadParameter, match="Standard input is closed"):
        OpenFile("rb").convert("-", None, None)
