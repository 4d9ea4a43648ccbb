import click
import pytest
from click.testing import CliRunner

from holecard_client import Client
from holecard_protocol.rules import PRESETS
from holecard_protocol.table import Stakes
from holecard_server.config.flags import settings_flags
from tests.support import serving

HOUSE = """
[[house_tables]]
name = "The Strip"
preset = "vegas"
Min Bet = 25

[[house_tables]]
name = Learners
seats = 3
[house_tables.rules]
decks = 1
"""


@pytest.fixture
def settings(tmp_path):
    """The settings that result, or the error's text."""

    def settings(*args, file=None, **env):
        seen = []
        command = click.command()(settings_flags()(lambda settings: seen.append(settings)))
        if file is not None:
            (tmp_path / "holecard.toml").write_bytes(file.encode("utf-16"))
            args = (*args, "--config", str(tmp_path / "holecard.toml"))
        ran = CliRunner().invoke(command, args, env=env)
        assert ran.exit_code == (0 if seen else 2), ran.exception
        return seen[0] if seen else ran.output

    return settings


def test_flags_beat_variables_which_beat_the_file(settings):
    got = settings(
        "--port=3",
        "--power-safe",
        file="port = 1\r\nHold-S = 1\r\ntables = 1,000\r\n",
        HOLECARD_PORT="2",
        HOLECARD_HOLD_S="2",
    )
    assert (got.port, got.hold_s, got.tables, got.power_safe) == (3, 2, 1000, True)


def test_trusted_networks(settings):
    assert settings("--trusted", "NONE").trusted == ()
    assert settings("--trusted", "10.1.2.3/8", "--trusted", "::1").trusted == (
        "10.0.0.0/8",
        "::1/128",
    )
    assert settings(HOLECARD_TRUSTED="10.0.0.1, 10.0.0.2").trusted == ("10.0.0.1/32", "10.0.0.2/32")


def test_paths_in_a_file_are_relative_to_it(settings, tmp_path):
    assert settings(file="store = game.db").store == str(tmp_path / "game.db")
    assert settings(file="store = memory").store == "memory"


def test_a_password_has_no_flag_and_is_not_shown(settings):
    assert "No such option" in settings("--password", "x")
    got = settings(file='password_file = "old"', HOLECARD_PASSWORD="open sesame")
    assert (got.password, got.password_file) == ("open sesame", "")
    assert "sesame" not in repr(got)


@pytest.mark.parametrize("typed", ["007", "1e3", "true", "1_000", "0x10", "2020-01-02"])
def test_an_unquoted_password_is_kept_as_typed_or_refused(settings, typed):
    got = settings(file=f"password = {typed}")
    assert "quotes" in got if isinstance(got, str) else got.password == typed


def test_house_tables(settings):
    strip, learners = settings(file=HOUSE).house_tables
    assert (strip.rules, strip.settings.stakes) == (PRESETS["vegas"], Stakes(min_bet=25))
    assert (learners.rules.decks, learners.settings.seats, learners.settings.stakes) == (1, 3, None)


async def test_house_tables_outlast_a_restart_and_go_when_no_longer_listed(settings, tmp_path):
    tables, codes = settings(file=HOUSE).house_tables, []
    for listed in (tables, tables[:1]):
        async with (
            serving(store=str(tmp_path / "game.db"), house_tables=listed) as server,
            Client(server.address) as client,
        ):
            await client.join((await client.tables("strip")).tables[0].code)
            assert client.view.host is None
            codes.append([table.code for table in (await client.tables()).tables])
    assert len(codes[0]) == 2 and codes[1] == codes[0][:1]


@pytest.mark.parametrize(
    ("file", "says"),
    [
        ("prot = 1", "holecard.toml: There is no setting called 'prot'. Did you mean port?"),
        ("port = 70000", "port cannot be 70000"),
        ("hold_s = soon", "hold_s cannot be 'soon'"),
        ("hold_s = nan", "hold_s cannot be nan"),
        ("trusted = everyone", "trusted cannot be"),
        ("house_tables = 3", "[[house_tables]]"),
        ("[[house_tables]]\nseats = 2", "needs a name"),
        ("[[house_tables]]\nname = A\ndeks = 2", "Did you mean decks?"),
        ("[[house_tables]]\nname = A\nmode = free\nmin_bet = 5", "has no min_bet"),
        ("[[house_tables]]\nname = A\nmode = credits\nsecond_chances = on", "second_chances"),
        ("[[house_tables]]\nname = A\n[[house_tables]]\nname = A", "a name of its own"),
    ],
)
def test_a_wrong_setting_is_named(settings, file, says):
    assert says in " ".join(settings(file=file).split())


def test_a_wrong_variable_or_a_missing_file_is_named(settings):
    assert "HOLECARD_PORT: port cannot be 'x'" in settings(HOLECARD_PORT="x")
    assert "nowhere.toml: No such file" in settings("--config", "nowhere.toml")
