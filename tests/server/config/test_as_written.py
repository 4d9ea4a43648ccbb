"""Settings as operators really write them."""

import asyncio

import pytest
from click.testing import CliRunner

from holecard_client import Client, Refused
from holecard_common.typed.rule_names import as_rules
from holecard_protocol.options import OptionError
from holecard_server.cli import main
from holecard_server.config.settings import SETTINGS
from holecard_server.config.sources import gather
from tests.support import serving

TABLE = "[[house_tables]]\nname = A\n"


@pytest.fixture
def read(tmp_path):
    def read(text="", flags=None, **environment):
        (tmp_path / "holecard.toml").write_text(text, "utf-8")
        return gather({}, tmp_path / "holecard.toml", environment, flags or {})

    return read


@pytest.mark.parametrize("key", [key for key, option in SETTINGS.items() if option.is_duration])
def test_every_time_takes_units_from_every_source(read, key):
    ways = [read(f"{key} = 10m"), read(**{f"HOLECARD_{key.upper()}": "10 min"})]
    ways += [read(f'{key} = "600s"'), read(flags={key: "0:10:00"})]
    assert [getattr(settings, key) for settings in ways] == [600] * 4


@pytest.mark.parametrize("key", [key for key in SETTINGS if "bytes" in key])
def test_every_size_takes_units_from_every_source(read, key):
    size = SETTINGS[key].default
    ways = [read(f"{key} = {size // 1024} KiB"), read(flags={key: f"{size:,} bytes"})]
    ways += [read(**{f"HOLECARD_{key.upper()}": f"{size // 1024}Ki"})]
    assert [getattr(settings, key) for settings in ways] == [size] * 3


def test_a_house_table_takes_shorthand_units_and_amounts(read):
    words = "rules = vegas 2D\nH17 NDAS  # as downtown\nblackjack pays = 1.2\ndouble_on = 9,10,11\n"
    (table,) = read(
        f"{TABLE}{words}seconds = 1m\nstarting_credits = 5k\nmin_bet = €25"
    ).house_tables
    assert table.rules == as_rules("vegas 2D H17 NDAS 6:5 D9")
    stakes = table.settings.stakes
    assert (table.settings.decision_s, stakes.starting_credits, stakes.min_bet) == (60, 5000, 25)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (TABLE + "starting_credits = 1.000", "may mean 1 or 1,000"),
        (TABLE + "min_bet = 0,025", "not a whole number"),
        (TABLE + "min_bet = 50%", "not a number"),
        ("bet_credits = 5.000", "may mean 5 or 5,000"),
        ("messages_per_s = 10s", "not a number"),
        ("backlog_bytes = 64 kB", "65,536 to 1,073,741,824 bytes"),
        ("backlog_bytes = 1.024 kB", "decimal point"),
        ("ssh_bytes_per_s = 1 Mbit/s", "not a size"),
        ("tables = 1kB", "not a number"),
        ("hold_s = 1:30", "hours or minutes"),
        (TABLE + "port = 2200", "port is a setting of the server.*Move it up"),
        (TABLE + "[house_tables.rules]\ntrusted = none", "trusted is a setting.*Move it up"),
        ("decks = 2", "belongs to a table"),
        ('store = "$NOWHERE/x.db"', "NOWHERE is not set"),
        ('password = "  "', "nothing but spaces"),
    ],
)
def test_what_could_be_misread_is_refused_with_the_reason(read, text, says):
    with pytest.raises(OptionError, match=says):
        read(text)


def test_a_setting_may_be_named_as_its_variable_is(read):
    assert read("HOLECARD_PORT=2200").port == read("export HOLECARD_PORT=2200").port == 2200


def test_only_the_value_that_wins_is_checked(read):
    service = {"HOLECARD_PORT": "tcp://10.0.0.5:2121"}
    assert read("port = none at all", {"port": "2200"}, **service).port == 2200
    assert read('store = "$NOWHERE/x"', HOLECARD_STORE="memory").store == "memory"
    assert read('password_file = "$NOWHERE/x"', HOLECARD_PASSWORD="a").password == "a"
    with pytest.raises(OptionError, match=r"HOLECARD_PORT.*Kubernetes"):
        read(**service)


def test_a_path_is_expanded_from_every_source_but_a_url_never(read):
    ways = [read('store = "$DATA/x.db"', DATA="/d"), read(HOLECARD_STORE="$DATA/x.db", DATA="/d")]
    assert [settings.store for settings in ways] == ["/d/x.db"] * 2
    assert read(flags={"tls_cert": "${DATA}/c"}, DATA="/d").tls_cert == "/d/c"
    url = "postgresql://ana:$DATA@db/game"
    assert read(f"store = {url}", DATA="/d").store == url
    assert read(flags={"store": "./memory"}).store == "./memory"


@pytest.mark.parametrize("key", ["password", "password_file"])
def test_an_empty_password_is_an_error_wherever_it_stands(read, key):
    variable = {f"HOLECARD_{key.upper()}": ""}
    for file, more in (
        (f'{key} = ""', {}),
        ("", variable),
        ('password = "a"', variable),
        ('password_file = "a"', {"flags": {key: ""}}),
    ):
        with pytest.raises(OptionError, match=f"{key} is empty"):
            read(file, **more)
    assert read(f'{key} = ""', HOLECARD_PASSWORD="a").password == "a"


@pytest.mark.parametrize("key", ["host", "metrics_host"])
def test_every_address_must_be_asked_for_by_name(read, key):
    for file, more in (
        (f'{key} = ""', {}),
        ("", {f"HOLECARD_{key.upper()}": ""}),
        *(("", {"flags": {key: empty}}) for empty in ("", " ", "''", "[]")),
    ):
        with pytest.raises(OptionError, match=f"{key} is empty.*`all`"):
            read(file, **more)
    for typed, meant in {"All": "all", "*": "all", "[::1]": "::1"}.items():
        assert getattr(read(f'{key} = "{typed}"'), key) == meant


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("HOLECARD_PASWORD", "PASSWORD"),
        ("HOLECARD_PASSWD", "PASSWORD"),
        ("HOLECARD_PASSWORDFILE", "PASSWORD_FILE"),
        ("HOLCARD_PASSWORD", "PASSWORD"),
        ("holecard_password", "PASSWORD"),
        ("HOLECARDPASSWORD", "PASSWORD"),
        ("HOLECARD__PASSWORD", "PASSWORD"),
        ("HOLECARD_PASS", "PASSWORD"),
        ("HOLECARD_SERVER_PASSWORD", "PASSWORD"),
        ("HOLECARD_PROT", "PORT"),
        ("HOLECARD_CONFG", "CONFIG"),
        ("HOLECARD_HOLD", "HOLD_S"),
    ],
)
def test_a_variable_that_is_nearly_a_setting_is_an_error(read, name, meant):
    with pytest.raises(OptionError, match=rf"{name}.*Did you mean HOLECARD_{meant}\?") as refusal:
        read(**{name: "sesame"})
    assert "sesame" not in str(refusal.value)


def test_other_variables_are_left_alone(read):
    names = "SERVICE_HOST METRICS_SERVICE_PORT PORT_2121_TCP_PORT DB_PASSWORD HOME VERSION TOKEN"
    others = {f"HOLECARD_{name}": "1" for name in names.split()}
    assert read(**others, HOLECARD_METRIC_PORT="tcp://10.0.0.5:80", HOST="a", PORT="1") == read()


def test_a_password_that_is_not_utf8_is_refused_and_not_shown(read):
    with pytest.raises(OptionError, match="not UTF-8") as refusal:
        read(HOLECARD_PASSWORD="s\udce9same")
    assert "same" not in str(refusal.value)


@pytest.mark.parametrize("source", ["file", "setting", "variable"])
async def test_spaces_around_a_password_count_nowhere(read, tmp_path, source):
    (tmp_path / "secret").write_text("sésame \n", "utf-8")
    settings = {
        "file": read('password_file = "secret"'),
        "setting": read('password = "sésame "'),
        "variable": read(HOLECARD_PASSWORD="sésame \r"),
    }[source]
    async with serving(password=settings.password, password_file=settings.password_file) as server:
        for typed in ("sésame", "sésame ", " se\u0301same\n"):
            async with Client(server.address, password=typed) as client:
                assert client.status.state == "online"
        with pytest.raises(Refused, match="password"):
            await Client(server.address, password="sés ame").connect()


async def test_admin_reads_paths_and_only_the_settings_that_it_needs(home):
    async with serving(store=str(home / "game.db"), operator_key=str(home / "key")) as server:
        words = [
            "admin",
            "backup",
            "$HOME/copy.db",
            "--operator-key=~/key",
            "--server",
            server.address,
        ]
        wrong = {"HOLECARD_PORT": "tcp://10.0.0.5:2121", "HOLECARD_STORE": "$NOWHERE/x"}
        ran = await asyncio.to_thread(CliRunner().invoke, main, words, env=wrong)
    assert ran.exit_code == 0, ran.output
    assert (home / "copy.db").exists()
