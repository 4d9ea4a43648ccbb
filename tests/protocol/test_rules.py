import click
import pytest
from click.testing import CliRunner

from holecard_common.commands import Command
from holecard_common.flags import rules_flags
from holecard_protocol.rules import OPTIONS, changes


@click.command(cls=Command)
@rules_flags
def show(rules):
    click.echo(changes(rules))


@pytest.fixture
def run(tmp_path):
    def run(*args, file=None):
        if file is not None:
            (tmp_path / "rules.toml").write_bytes(file)
            args = (*args, "--rules", str(tmp_path / "rules.toml"))
        return CliRunner().invoke(show, args)

    return run


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Dealer-Hits-Soft-17=YES", {"dealer_hits_soft_17": True}),
        (" dealer hits soft 17 = on ", {"dealer_hits_soft_17": True}),
        ("double_after_split=No", {"double_after_split": False}),
        ("split-aces=One Card", {"split_aces": "one_card"}),
        ("blackjack_pays=6 to 5", {"blackjack_pays": "6:5"}),
        ("blackjack_pays=6/5", {"blackjack_pays": "6:5"}),
        ("double_on=9 – 11", {"double_on": "9-11"}),
        ("surrender=off", {}),
        ("surrender=ｌａｔｅ", {"surrender": "late"}),
        ("charlie=off", {}),
        ("charlie=5", {"charlie": 5}),
        ("penetration=50%", {"penetration": 50}),
        ('decks="2"', {"decks": 2}),
    ],
)
def test_a_rule_is_taken_as_people_type_it(run, typed, expected):
    assert run("--rule", typed).output.strip() == str(expected)


TOML = 'decks = 2\nsurrender = "late"\ninsurance = true\n'


@pytest.mark.parametrize(
    "file",
    [
        *(TOML.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16")),
        TOML.replace("\n", "\r\n").encode("utf-16"),
        TOML.replace("\n", "\r").encode(),
        ("# Café\n" + TOML).encode("cp1252"),
        b"Decks = 2\nSurrender = Late  # not early\nInsurance = Yes",
        "decks\xa0= 2\nsurrender = “late”\ninsurance = True".encode(),
    ],
)
def test_a_rules_file_is_taken_as_editors_save_it(run, file):
    assert run(file=file).output.strip() == "{'decks': 2, 'surrender': 'late', 'insurance': True}"


def test_a_rule_beats_the_file_which_beats_the_preset(run):
    ran = run("--rule", "decks=8", "--preset", "EUROPEAN", file=b"decks = 4\ndouble_on = any")
    expected = {"decks": 8, "double_after_split": False, "split_aces": "one_card"}
    assert ran.output.strip() == str(expected)


@pytest.mark.parametrize(
    ("args", "file", "says"),
    [
        (["--rule", "deks=2"], None, "'deks'. Did you mean decks?"),
        (["--rule", "surrender=lat"], None, "Did you mean late?"),
        (["--rule", "decks=9"], None, "decks cannot be 9: it takes 1 to 8"),
        (["--rule", "decks=2.5"], None, "decks cannot be 2.5"),
        (["--rule", "decks=nan"], None, "decks cannot be nan"),
        (["--rule", "decks"], None, "KEY=VALUE"),
        (["--preset", "vagas"], None, "Did you mean vegas?"),
        (["--preset", "spanish", "--rule", "charlie=5"], None, "cannot be combined with charlie"),
        ([], b"decks = true", "rules.toml: decks cannot be True"),
        ([], b"decks = 2\nDecks = 4", "decks is set twice"),
        ([], b"decks = 2\ndecks = 4", "set twice (at"),
        ([], b"decks = 2\nwhat is this", "line 2"),
    ],
)
def test_a_wrong_rule_is_named_and_exits_2(run, args, file, says):
    ran = run(*args, file=file)
    assert ran.exit_code == 2
    assert says in ran.output


def test_help_lists_every_option(run):
    assert all(key in run("--help-all").output for key in OPTIONS)
