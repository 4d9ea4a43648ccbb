import click
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from holecard_client.commands import rules as module
from holecard_client.commands.rules import advised_rules, rules_in_words
from holecard_client.console.local_files import LocalFiles
from holecard_common.paths import data_folder
from holecard_protocol.rules import OPTIONS, PRESETS, Rules, changes


@click.command()
@advised_rules
def advise(rules):
    click.echo(rules_in_words(rules))


def run(*flags, typed=None):
    return CliRunner().invoke(advise, flags, input=typed, catch_exceptions=False)


@pytest.mark.parametrize(
    ("flags", "file"),
    [
        (["--rule", "6D H17 DAS LS"], None),
        (["--rule", "six decks, dealer stands on soft 17"], None),
        (["--rule", "six decks, dealer hits soft 17"], None),
        (["--rule", "decks=2", "--rule", "s17"], None),
        (["--rules", "-"], 'rules = "8D H17"'),
        (["--rules", "-", "--rule", "DD"], "H17"),
    ],
)
def test_a_casinos_shorthand_that_leaves_the_peek_open_is_refused(flags, file):
    result = run(*flags, typed=file)
    assert result.exit_code == 2
    assert all(word in result.stderr for word in ("vegas", "ENHC", "classic"))


@pytest.mark.parametrize(
    ("flags", "peeks"),
    [
        (["--rule", "6D H17 DAS LS vegas"], True),
        (["--preset", "vegas", "--rule", "6D H17"], True),
        (["--rule", "6D H17", "--rule", "peek"], True),
        (["--rule", "6D H17 ENHC"], False),
        (["--rule", "classic 6D H17"], False),
        (["--rule", "H17"], False),
        (["--rule", "decks=6", "--rule", "dealer-hits-soft-17=true"], False),
    ],
)
def test_rules_that_settle_the_peek_or_change_classic_are_taken_and_stated(flags, peeks):
    assert f"hits soft 17 and {'peeks' if peeks else 'does not peek'}," in run(*flags).stdout


def test_only_at_a_keyboard_are_the_rules_those_last_played(monkeypatch):
    LocalFiles(data_folder()).remember(solo_rules=changes(PRESETS["vegas"]))
    assert run().stdout.startswith("Classic: ")
    monkeypatch.setattr(module, "at_keyboard", lambda: True)
    assert run().stdout.startswith("Vegas: ")
    assert run("--preset", "classic").stdout.startswith("Classic: ")


def test_every_rule_that_bears_on_the_play_is_stated():
    base = Rules(resplits=1, blackjack_pays="6:5", decks=4)
    for key, option in OPTIONS.items():
        values = option.values if key != "penetration" else (0, 50, 75)
        words = {rules_in_words(replace(base, **{key: value}), counted=True) for value in values}
        assert len(words) == (1 if key == "split_any_tens" else len(values)) > 0, key
