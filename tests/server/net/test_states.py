import pytest

from holecard_server.net.states import (
    TRANSITIONS,
    WAITING,
    IllegalTransition,
    State,
    Trigger,
    after,
)

SIGN_IN = "ASKED WELCOMED ANSWERED"
SIT = f"{SIGN_IN} ASKED ENTERED ANSWERED"


def walk(triggers):
    state = State.GREETING
    for name in triggers.split():
        state = after(state, Trigger[name])
    return state


@pytest.mark.parametrize(
    ("triggers", "state"),
    [
        pytest.param("ASKED ANSWERED", "GREETING", id="a refused hello"),
        pytest.param(SIGN_IN, "LOBBY", id="a welcome"),
        pytest.param("ASKED WELCOMED ENTERED ANSWERED", "TABLE", id="a resume"),
        pytest.param(f"{SIGN_IN} ASKED ANSWERED", "LOBBY", id="a refused join"),
        pytest.param(SIT, "TABLE", id="a join"),
        pytest.param(f"{SIT} ASKED ANSWERED", "TABLE", id="a list from a table"),
        pytest.param(f"{SIT} ASKED ENTERED ANSWERED", "TABLE", id="a spectator sits"),
        pytest.param(f"{SIT} ASKED LEFT ANSWERED", "LOBBY", id="a leave"),
        pytest.param(f"{SIT} LEFT", "LOBBY", id="a kick"),
        pytest.param(f"{SIGN_IN} ASKED ENDED ENTERED ANSWERED", "CLOSED", id="a drop on the way"),
    ],
)
def test_each_journey_ends_where_it_should(triggers, state):
    assert walk(triggers) is State[state]


@pytest.mark.parametrize(
    "triggers",
    [
        pytest.param("ASKED ASKED", id="two requests at once"),
        pytest.param("ASKED ENTERED", id="a table before a name"),
        pytest.param(f"{SIGN_IN} ANSWERED", id="two answers"),
        pytest.param(f"{SIGN_IN} ASKED WELCOMED", id="two names"),
        pytest.param(f"{SIGN_IN} LEFT", id="leaving no table"),
        pytest.param(f"{SIT} ENTERED", id="two tables"),
    ],
)
def test_what_must_never_happen_raises(triggers):
    with pytest.raises(IllegalTransition):
        walk(triggers)


@pytest.mark.parametrize("state", State)
def test_any_state_can_close_and_nothing_opens_it_again(state):
    assert after(state, Trigger.ENDED) is State.CLOSED
    assert {after(State.CLOSED, trigger) for trigger in Trigger} == {State.CLOSED}


def test_a_connection_waits_exactly_from_asking_to_its_answer():
    for state, moves in TRANSITIONS.items():
        assert (Trigger.ANSWERED in moves) == (state in WAITING) == (Trigger.ASKED not in moves)
        for trigger, following in moves.items():
            waits = {Trigger.ASKED: True, Trigger.ANSWERED: False}.get(trigger, state in WAITING)
            assert (following in WAITING) == waits
