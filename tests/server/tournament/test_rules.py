"""The draw, who goes on, and everyone's place."""

import random

import pytest
from msgspec.structs import replace

from holecard_protocol.errors import Refusal
from holecard_server.engine.tournament import ranking
from holecard_server.tournament import draw
from tests.server.engine.harness import person
from tests.server.tournament.harness import opened


def started(count, **settings):
    tournament = opened([f"P{n}" for n in range(count)], **settings)
    tournament.start()
    return tournament


def result(table, chips):
    """The table's result, had its seats ended with these chips."""
    ranks = [replace(r, chips_tenths=chips[r.seat]) for r in table.standing.ranking]
    standing = replace(table.standing, ranking=ranking.ranked(ranks))
    return ranking.finished(standing, random.Random(0).randbytes)


def places(tournament, players):
    return [tournament.state.members[player].place for player in players]


def withdraw(tournament, *players):
    for player in players:
        tournament.withdraw(person(player))


def refusal(command, *args):
    with pytest.raises(Refusal) as refused:
        command(*args)
    return refused.value.code


@pytest.mark.parametrize(
    ("count", "stages"),
    [
        (2, [[2]]),
        (7, [[4, 3], [4]]),
        (13, [[5, 4, 4], [6]]),
        (19, [[5, 5, 5, 4], [4]]),
        (37, [[6, 6, 5, 5, 5, 5, 5], [4, 3], [4]]),
        (1296, [[6] * 216, [6] * 36, [6] * 6, [6]]),
    ],
)
def test_the_stages_of_a_field(count, stages):
    tournament = started(count)
    sizes = []
    first_decisions = []
    while not tournament.state.has_ended:
        tables = tournament.draw()
        sizes.append([len(table.players) for table in tables])
        first_decisions += [
            draw.first_state(tournament.state, t, ()).view.decisions for t in tables
        ]
        for table in tables:
            tournament.take_result(result(table, range(6)), [])
    assert sizes == stages
    assert len(set(first_decisions)) == len(first_decisions)
    everyone = places(tournament, tournament.state.members)
    assert everyone.count(1) == 1
    assert all(place == 1 + sum(other < place for other in everyone) for place in set(everyone))


def test_the_draw_is_random():
    assert len({tuple(started(7, seed=seed).draw()[0].players) for seed in range(10)}) == 10


def test_those_who_go_out_rank_by_their_place_at_their_table_and_then_by_chips():
    tournament = started(10)
    one, two = tournament.draw()
    tournament.take_result(result(one, [90, 80, 70, 60, 5]), [])
    assert places(tournament, one.players) == [None] * 5
    tournament.take_result(result(two, [30, 20, 10, 6, 5]), [])
    assert places(tournament, one.players) == [None, None, 5, 7, 9]
    assert places(tournament, two.players) == [None, None, 6, 8, 9]


def test_a_result_counts_once():
    tournament = started(7)
    one, two = tournament.draw()
    for table in (one, one, two, one):
        tournament.take_result(result(table, range(6)), [])
    tournament.take_facts()
    tournament.draw()
    tournament.take_result(result(two, range(6)), [])
    assert len(tournament.take_facts()) == 1 and len(tournament.state.remaining()) == 4


def test_someone_who_withdraws_after_their_table_has_finished_ranks_last_in_the_stage():
    tournament = started(7)
    one, two = tournament.draw()
    tournament.take_result(result(one, [4, 3, 2, 1]), [])
    withdraw(tournament, one.players[0], one.players[2])
    tournament.take_result(result(two, [3, 2, 1]), [])
    assert places(tournament, one.players) == [7, None, 4, 6]


def test_the_last_one_left_in_a_break_wins():
    tournament = started(7)
    for table in tournament.draw():
        tournament.take_result(result(table, range(6)), [])
    *leavers, stayer = [member.id for member in tournament.state.remaining()]
    withdraw(tournament, *leavers)
    assert places(tournament, [*leavers, stayer]) == [4, 3, 2, 1]
    assert tournament.state.phase == "finished"


def test_there_is_a_winner_even_if_everyone_withdraws():
    tournament = started(2)
    (table,) = tournament.draw()
    withdraw(tournament, "p1", "p0")
    tournament.take_result(table.standing, [])
    assert places(tournament, ["p0", "p1"]) == [1, 2]


def test_the_waiting_room():
    tournament = opened(["Ana", "Bo", "Cy"], bots=1)
    ana, cy = map(person, ["Ana", "Cy"])
    assert refusal(tournament.enter, person("Di"), 4) == "over_limit"
    assert refusal(tournament.named, "Di") == "no_such_player"
    tournament.remove(tournament.named("cy"), None)
    assert refusal(tournament.enter, cy, 9) == "kicked"
    tournament.withdraw(ana)
    assert tournament.state.host == "bo"
    tournament.remove(tournament.named("Ace (bot)"), None)
    assert refusal(tournament.start) == "not_now"
    tournament.enter(ana, 9)
    tournament.start()
    assert refusal(tournament.call_off) == refusal(tournament.enter, person("Di"), 9) == "not_now"


def test_a_tournament_that_everyone_has_left_is_cancelled():
    tournament = opened(["Ana"], bots=3)
    withdraw(tournament, "ana")
    assert tournament.state.phase == "cancelled"


def test_someone_who_withdraws_in_a_break_and_leaves_only_bots_still_gets_a_place():
    tournament = started(2, bots=3)
    withdraw(tournament, "p1", "p0")
    tournament.cut_short({})
    assert (tournament.state.phase, places(tournament, ["p0", "p1"])) == ("finished", [4, 5])
