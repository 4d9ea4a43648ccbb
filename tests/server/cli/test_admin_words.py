import importlib
import shlex

import pytest
from click.testing import CliRunner

admin = importlib.import_module("holecard_server.cli.admin")
WEEK = 7 * 86_400


@pytest.fixture
def run(monkeypatch):
    """What would be sent to the server, or else what the command says."""
    sent = []
    monkeypatch.setattr(admin, "find_target", lambda *_: None)
    monkeypatch.setattr(admin, "_tell", lambda _, __, name, **terms: sent.append((name, terms)))

    def run(line):
        ran = CliRunner().invoke(admin.admin, shlex.split(line))
        if ran.exit_code:
            assert ran.exit_code == 2 and not sent
            return ran.output
        ((name, terms),) = sent
        return name, terms.get("for_s"), terms.get("reason", "")

    return run


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("ban Mallory --for 7 days", ("Mallory", WEEK, "")),
        ("ban --for 7 days Mallory", ("Mallory", WEEK, "")),
        ("mute --for=1 h 30 min Jo Ann", ("Jo Ann", 5400, "")),
        ("ban --for 30 Jo Ann", ("Jo Ann", 30, "")),
        ("ban Mallory --reason no ads", ("Mallory", None, "no ads")),
        ("kick Jo Ann --reason=slow - again --server x", ("Jo Ann", None, "slow - again")),
        ("ban Mallory --reason no ads --for 1 week", ("Mallory", WEEK, "no ads")),
        ("ban --reason spam Jo Ann", ("Jo Ann", None, "spam")),
        ("ban --server x --reason spam Jo", ("Jo", None, "spam")),
        ("mute --for 7 days -- -=Ace=-", ("-=Ace=-", WEEK, "")),
    ],
)
def test_words_go_to_the_flag_that_they_were_meant_for(run, line, meant):
    assert run(line) == meant


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("ban Mallory --for 7 dyas", "not a length of time"),
        ("ban --for 3 M Mallory", "months or minutes"),
        ("ban --for 1,500 hours Mallory", "may mean 1.5 or 1,500"),
        ("ban --for 7 days", "Missing argument"),
        ("ban Mallory --for", "requires an argument"),
        ("ban Mallory --reson ads", "--reason"),
        ("mute -=Ace=-", "put -- first"),
        ("kick -hal", "put -- first"),
        ("announce back in 5 ---> brb", "put -- first"),
    ],
)
def test_what_is_unclear_is_refused_and_nothing_is_sent(run, line, says):
    assert says in run(line)
