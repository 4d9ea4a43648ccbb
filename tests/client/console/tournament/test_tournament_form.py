"""A tournament on one line."""

import pytest

from holecard_client import Rules, TournamentSettings
from holecard_client.console.tournament.form import TournamentForm
from holecard_protocol.options import OptionError


def filled(line):
    form = TournamentForm("Ana's tournament", Rules(), None)
    form.fill(line)
    form.check()
    return form


@pytest.mark.parametrize(
    "line",
    [
        "Friday Night hands=6 chips=2000 min_bet=50 decision_s=60 break_s=0 dealer_hits_soft_17=1",
        "Friday Night Hands = 6, chips=2k, min bet=€50, seconds=1 min, break=off H17",
        'h17 --hands=６ chips=2 000 min-bet=50 seconds=60s break=0 "Friday Night"',
    ],
)
def test_every_spelling_makes_the_same_tournament(line):
    form = filled(line)
    assert form.tournament() == TournamentSettings(
        name="Friday Night", hands=6, chips=2000, min_bet=50, decision_s=60, break_s=0
    )
    assert form.rules() == Rules(dealer_hits_soft_17=True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("hands=0", "1 to 100"),
        ("hnads=6", "Did you mean hands?"),
        ("bots=18", "0 to 17"),
        ("seconds=off", "5 to 120"),
        ("min_bet=600", "The maximum bet must be at least the minimum bet, 600"),
        ("chips=10", "The chips must be at least"),
        ("second_chances=yes", "Free Play only"),
        ("mode=free", "no option called 'mode'"),
    ],
)
def test_a_mistake_is_named(line, cause):
    with pytest.raises(OptionError) as error:
        filled(line)
    assert cause in str(error.value)


@pytest.mark.parametrize("line", ["Friday 6 hands 3 Bots", "Friday hands 6 bots 3"])
def test_a_count_that_stays_in_the_name_is_pointed_out(line):
    advice = TournamentForm("", Rules(), None).fill(line)
    assert advice.endswith("add hands=6 bots=3 to /tournament.")
