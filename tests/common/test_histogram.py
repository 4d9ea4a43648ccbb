from math import inf

import pytest

from holecard_common.histogram import percentile_ms

BEFORE = {0.01: 1000, 0.05: 1000, inf: 1000}


@pytest.mark.parametrize(
    ("counts", "percent", "ms"),
    [
        ((1100, 1100, 1100), 50, 5),
        ((1050, 1100, 1100), 75, 30),
        ((1000, 1000, 1001), 99, 50),  # past the last bound, that bound is all that is known
        ((1000, 1000, 1000), 99, None),
        ((3, 4, 4), 99, None),  # the server has restarted
    ],
)
def test_a_percentile_is_of_the_timings_between_two_readings(counts, percent, ms):
    assert percentile_ms(BEFORE, dict(zip(BEFORE, counts, strict=True)), percent) == ms
