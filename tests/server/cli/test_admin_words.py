import importlib
import shlex

import pytest
from click.testing import CliRunner

from holecard_protocol.replies import Report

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
        ("schedule --starts 8:00 pm Cup", "Put the name first"),
        ("schedule --starts 20:00 Friday Cup", "Put the name first"),
        ("schedule --starts 1h 30m Cup", "Put the name first"),
        ("schedule --starts 10m --season Season 2 Cup", "Put the name first"),
        ("kick -hal", "put -- first"),
        ("announce back in 5 ---> brb", "put -- first"),
    ],
)
def test_what_is_unclear_is_refused_and_nothing_is_sent(run, line, says):
    assert says in run(line)


@pytest.mark.parametrize(
    "line",
    [
        "Winter cup --starts 1h 30m --break 2 minutes --preset spanish 21 --timezone New York",
        "--break 2m --preset spanish --season none --starts 90m Winter cup",
        "--starts 90m --preset spanish --break 2m “Winter cup”",
    ],
)
def test_the_words_of_a_schedule(run, monkeypatch, line):
    sent = []

    def ask(_target, _command, tournament):
        sent.append(tournament)
        return Report("", [])

    monkeypatch.setattr("holecard_server.cli.admin_club.ask", ask)
    assert CliRunner().invoke(admin.admin, ["schedule", *line.split()]).exit_code == 0
    (wanted,) = sent
    assert (wanted.settings.name, wanted.settings.break_s) == ("Winter cup", 120)
    assert (wanted.starts_in_s, wanted.season, wanted.rules["spanish_21"]) == (5400, "", True)
