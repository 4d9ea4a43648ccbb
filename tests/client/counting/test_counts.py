import pytest

from holecard_client.counting.counts import COUNTS, HI_LO, read_count
from holecard_client.counting.indices import PUBLISHED, read_indices
from holecard_client.counting.ramps import Ramp, Spread, read_bets
from holecard_protocol.options import OptionError


@pytest.mark.parametrize(
    ("running", "unseen", "decks_left", "true"),
    [
        (5, 130, "exact", 2),
        (5, 131, "exact", 1),
        (-1, 300, "exact", -1),
        (5, 142, "half", 2),
        (5, 143, "half", 1),
        (5, 129, "whole", 2),
        (5, 130, "whole", 1),
        (3, 5, "half", 6),
    ],
)
def test_the_true_count_is_floored(running, unseen, decks_left, true):
    assert HI_LO.true(running, unseen, decks_left) == true


def test_an_unbalanced_count_goes_by_its_running_count_from_its_usual_start():
    ko = COUNTS["ko"]
    assert [ko.start(decks) for decks in (1, 2, 6, 8)] == [0, -4, -20, -28]
    assert ko.true(ko.running([7, 7, 1], decks=6), unseen=52) == -19


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("HiLo", "hi-lo"),
        ("Hi-Opt II", "hi-opt-2"),
        ("Zen count", "zen"),
        ("−1, +1, +1, +1, +1, +1, 0, 0, 0, −1", "hi-lo"),
        ("1 1 1 1 1 0 0 0 -1 -1", "hi-lo"),
        ("1 1 2 2 2 1 0 -1 -2 0", "omega-2"),
        ("0 1 1 2 2 2 1 0 -1 -2", "omega-2"),
        ("-1 0,5 1 1 1,5 1 0,5 0 -0,5 -1", "halves"),
        ("2=1 3=1 4=1 5=1 6=1 7=1 8=0 9=0 10=-1 A=-1", "ko"),
    ],
)
def test_a_count_is_read_by_its_name_or_its_tags(text, name):
    assert read_count(text) == COUNTS[name]


@pytest.mark.parametrize(
    ("text", "bets"),
    [
        ("1 +1:2 +2:4", Ramp(1, ((1, 2), (2, 4)))),
        ("1, 2: 4, +1=2", Ramp(1, ((1, 2), (2, 4)))),
        ("0 −1:1,5", Ramp(0, ((-1, 1.5),))),
        ("1,1:2,2:4", Ramp(1, ((1, 2), (2, 4)))),
        ("1 – 12", Spread(1, 12)),
        ("1-12 units", Spread(1, 12)),
        ("1u, TC 2: 4u, TC >= +4 -> 8 units", Ramp(1, ((2, 4), (4, 8)))),
    ],
)
def test_bets_are_read_as_people_write_them(text, bets):
    assert read_bets(text) == read_bets(str(bets)) == bets


def test_an_index_list_is_read_as_people_keep_one():
    kept = """My numbers for 6 decks
        hand,up,move,at
        1. Insurance: +3

        16 vs. 10, Stand, 0   # the big one
        - T,T v 5 split 5+
        "hard 13";"2";"stand";"−1"
        A8 v 6 double at 1"""
    assert str(read_indices(kept)).splitlines() == [
        "insurance +3",
        "hard 16 v T stand 0",
        "pair T v 5 split +5",
        "hard 13 v 2 stand -1",
        "soft 19 v 6 double +1",
    ]
    sheet = 'Index,Note,Hand,Dealer,Move\n+5,rare,"10,10",5,Split.\n'
    assert str(read_indices(sheet)) == "pair T v 5 split +5"
    assert read_indices(str(PUBLISHED["i18+fab4"])) == PUBLISHED["i18+fab4"]


@pytest.mark.parametrize(
    ("line", "index"),
    [
        ("16vT stand 0", "hard 16 v T stand 0"),
        ("16v10 S 0", "hard 16 v T stand 0"),
        ("16 vs. 10, +0, Stand", "hard 16 v T stand 0"),
        ("16 v T stand if TC>=0", "hard 16 v T stand 0"),
        ("TTvs5 P (+5)", "pair T v 5 split +5"),
        ("15 v A surr at -1 or higher", "hard 15 v A surrender -1"),
        ("Ins +3", "insurance +3"),
    ],
)
def test_a_first_index_in_a_counters_own_shorthand_is_no_title(line, index):
    assert str(read_indices(f"{line}\n12 v 3 stand 2")) == f"{index}\nhard 12 v 3 stand +2"


@pytest.mark.parametrize(
    ("reader", "text", "cause"),
    [
        (read_count, "1 1 1", "ten tags"),
        (read_count, "0 0 0 0 0 0 0 0 0 0", "all the same"),
        (read_count, "nan 1 1 1 1 1 0 0 0 -1", "whole number or a half"),
        (read_bets, "1 2 4", "'2' is not a step"),
        (read_bets, "1 +2:4 2:8", "two bets"),
        (read_bets, "0", "Every bet is 0"),
        (read_bets, "1 100:2", r"-99 to \+99"),
        (read_indices, "Title", "holds no index"),
        (read_indices, "hard 16,T,stand,n/a\ninsurance 3", "Line 1"),
        (read_indices, "hard 16 v T stand 0.5", "Line 1"),
        (read_indices, "16vT 0\ninsurance 3", "Line 1"),
        (read_indices, "16,10,0\ninsurance 3", "Line 1"),
        (read_indices, "Insure when the count is over 3\n12 v 3 stand 2", "Line 1"),
        (read_indices, "hand,up,move,at\nsixteen,ten,stay,0\n12,3,stand,2", "Line 2"),
        (read_indices, "insurance 3\nhard 13 v 2 hit -1", "Line 2: An index for a hit may mean"),
        (read_indices, "hard 16 v T split 0", "Only a pair splits"),
        (read_indices, "16 v T stand 0\n16 v 10 stand 1", "Lines 1 and 2"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(reader, text, cause):
    with pytest.raises(OptionError, match=cause):
        reader(text)
