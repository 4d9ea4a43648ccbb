import pytest

from holecard_loadtest.checks import Violation
from holecard_loadtest.checks.tournament import Bracket
from holecard_protocol.replies import Tournament
from holecard_protocol.rules import Rules
from holecard_protocol.table import Player, TableSettings
from holecard_protocol.tournament import Entrant, Rank, TournamentSettings, TournamentTable
from holecard_protocol.view import Seat, new_view

PLACES = {"a": 1, "c": 2, "b": 3, "d": 3}


def table(table_id, stage, names, goes_on=None):
    view = new_view(table_id, "CODE", TableSettings(), Rules())
    view.seats = [Seat(n, Player(name, name), 0) for n, name in enumerate(names)]
    ranking = tuple(Rank(n, name, 1, 0, goes_on=name == goes_on) for n, name in enumerate(names))
    view.tournament = TournamentTable(
        code="CODE",
        table=table_id,
        stage=stage,
        number=1,
        tables=1,
        go_on=1,
        hands=1,
        hand=1,
        button=0,
        playing=(),
        ranking=ranking,
        finished=goes_on is not None,
    )
    return view


def entrants(places):
    return [Entrant(name, place) for name, place in places.items()]


def news(phase, stage, places):
    return Tournament("CODE", phase, stage, 4, entrants(places), TournamentSettings(), Rules())


@pytest.fixture
def bracket():
    """Four entrants, of whom `a` and `c` have reached the final."""
    bracket = Bracket(set("abcd"))
    for view in (table("t1", 1, "ab", "a"), table("t2", 1, "cd", "c"), table("t3", 2, "ac")):
        bracket.see_table(view)
    return bracket


def test_a_sound_tournament_has_its_winner(bracket):
    bracket.see_news("b", news("playing", 2, {"b": 3, "d": 3}))
    bracket.see_table(table("t3", 2, "ac", "a"))
    assert bracket.check_results(entrants(PLACES)) == "a"


@pytest.mark.parametrize(
    ("view", "complaint"),
    [
        (table("t4", 2, "a"), "at two tables"),
        (table("t3", 2, "acx"), "stranger"),
        (table("t1", 1, "ab", "b"), "result was changed"),
        (new_view("t5", "CODE", TableSettings(), Rules()), "ordinary table"),
    ],
)
def test_a_wrong_table_is_caught(bracket, view, complaint):
    with pytest.raises(Violation, match=complaint):
        bracket.see_table(view)


@pytest.mark.parametrize(
    ("later", "complaint"),
    [(news("playing", 1, {}), "stage was taken"), (news("playing", 2, {"b": 4}), "was changed")],
)
def test_news_that_is_taken_back_is_caught(bracket, later, complaint):
    bracket.see_news("b", news("playing", 2, {"b": 3}))
    with pytest.raises(Violation, match=complaint):
        bracket.see_news("b", later)


@pytest.mark.parametrize(
    ("places", "complaint"),
    [
        ({"a": 1, "c": 2, "b": 3}, "each entrant once"),
        (PLACES | {"d": None}, "no place"),
        (PLACES | {"c": 1}, "2 winners"),
        (PLACES | {"d": 5}, "place 5 comes after 3"),
        (PLACES | {"b": 4}, "taken back"),
        (PLACES | {"c": 3, "d": 2}, "got further"),
    ],
)
def test_wrong_results_are_caught(bracket, places, complaint):
    bracket.see_news("b", news("playing", 2, {"b": 3}))
    with pytest.raises(Violation, match=complaint):
        bracket.check_results(entrants(places))


@pytest.mark.parametrize("view", [table("t3", 2, "ac", "c"), table("t4", 2, "b")])
def test_only_those_who_won_their_tables_go_on(bracket, view):
    bracket.see_table(view)
    with pytest.raises(Violation, match="was not kept"):
        bracket.check_results(entrants(PLACES))
