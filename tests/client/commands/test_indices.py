import json

import pytest
from click.testing import CliRunner

from holecard_client.commands.indices import indices
from holecard_client.counting.correlations import correlations
from holecard_client.counting.counts import COUNTS, HI_LO
from holecard_client.counting.index_finder import find_indices, named_indices
from holecard_client.counting.indices import PUBLISHED, read_indices
from holecard_protocol.rules import PRESETS, make_rules

VEGAS = PRESETS["vegas"]


def run(*args):
    return CliRunner().invoke(indices, args)


def test_vegas_gives_the_published_indices_in_a_list_that_can_be_read_back():
    report = json.loads(run("--preset", "vegas", "--json").stdout)
    found = {(each["hand"], each["up"], each["move"]): each["at"] for each in report["indices"]}
    assert report["insurance_at"] == 3
    for index in PUBLISHED["i18+fab4"].plays:
        assert abs(found[index.hand, index.up_card, index.move] - index.at) <= 1, index
    assert next(iter(found)) == ("hard 16", "T", "stand")

    text = run("--preset", "vegas").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert read_indices(text) == find_indices(VEGAS, HI_LO, "half").indices


@pytest.mark.parametrize(
    ("name", "published"),
    {
        "hi-lo": (0.97, 0.76),
        "ko": (0.98, 0.78),
        "hi-opt-2": (0.91, 0.91),
        "omega-2": (0.92, 0.85),
        "zen": (0.96, 0.85),
        "halves": (0.99, 0.72),
    }.items(),
)
def test_the_correlations_are_close_to_the_published_ones(name, published):
    betting, insurance = correlations(VEGAS, COUNTS[name])
    assert betting == pytest.approx(published[0], abs=0.025)  # surrender moves it a little
    assert insurance == pytest.approx(published[1], abs=0.005)


def test_another_count_gets_its_own_numbers_for_the_published_plays():
    found = named_indices("i18", make_rules({"insurance": True}), COUNTS["ko"])
    at = {str(index).rsplit(" ", 1)[0]: index.at for index in found.plays}
    assert {index.play for index in found.plays} <= {index.play for index in PUBLISHED["i18"].plays}
    # At any depth, KO's +4 is a true count of about +4. A typical true count of 0 is -10.
    assert found.insurance_at in (2, 3)
    assert at["pair T v 6 split"] in (4, 5, 6)
    assert -12 <= at["hard 16 v T stand"] <= -8


def test_spanish_21_is_refused():
    assert "Spanish 21 has no 10s" in run("--preset", "spanish").stderr
