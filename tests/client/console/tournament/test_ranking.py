"""How far you are from the cut, in words."""

import pytest
from msgspec.structs import replace

from holecard_client.console.text.words import ordinal
from holecard_client.console.tournament.ranking import outcome, position
from holecard_protocol.tournament import Rank, TournamentTable

RANKS = (
    Rank(2, "Ana", 1, 15_000, decided=True),
    Rank(0, "Ben", 2, 12_125, decided=True),
    Rank(1, "Cy", 3, 9_000, decided=True),
    Rank(3, "Di", 4, 4_000, out_hand=2, decided=True),
    Rank(4, "Ed", 5, 20_000),
)
TABLE = TournamentTable(
    code="K7QXM", table="K7QXM-1", stage=1, number=1, tables=2, go_on=2, hands=12, hand=3,
    button=0, playing=(0, 1, 2, 4), ranking=RANKS,
)  # fmt: skip


def test_everyone_is_measured_against_the_other_side_of_the_cut():
    assert [position(TABLE, rank).removesuffix(" The top 2 go on.") for rank in RANKS] == [
        "You are 1st, 600 ahead of Cy in 3rd.",
        "You are 2nd, 312.5 ahead of Cy in 3rd.",
        "You are 3rd, 312.5 behind Ben in 2nd.",
        "You went out on hand 2.",
        "You rank last until you make a decision.",
    ]


def test_chips_are_not_compared_with_someone_who_is_out():
    assert position(replace(TABLE, go_on=3), RANKS[0]) == "You are 1st. The top 3 go on."


def test_nobody_has_a_place_before_a_hand_is_settled():
    assert position(replace(TABLE, hand=1), RANKS[4]) == "The top 2 go on."


def test_the_outcome_names_who_goes_on_and_any_lots():
    ranks = tuple(replace(rank, goes_on=rank.place < 3) for rank in RANKS)
    table = replace(TABLE, ranking=ranks, finished=True)
    assert outcome(table, ranks[1]) == "YOU GO ON! So does Ana."
    assert outcome(replace(table, lots=True), ranks[2]) == (
        "Ana and Ben go on. Lots settled the tie. You came 3rd at this table."
    )


@pytest.mark.parametrize("place", ["1st", "2nd", "3rd", "11th", "22nd", "113th", "1,201st"])
def test_places(place):
    assert ordinal(int(place[:-2].replace(",", ""))) == place
