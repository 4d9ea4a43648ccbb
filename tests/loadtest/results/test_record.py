import random

import pytest

from holecard_loadtest.results.record import Durations


def test_percentiles_are_good_to_three_digits_at_any_scale():
    chance = random.Random(1)
    durations_s = sorted(10 ** chance.uniform(-3, 4) for _ in range(10_000))
    histogram = Durations()
    for start in range(4):
        histogram.add(durations_s[start::4])
    for percentile in (1, 50, 90, 99, 100):
        exact_ms = 1000 * durations_s[100 * percentile - 1]
        assert histogram.ms(percentile) == pytest.approx(exact_ms, rel=0.005)


def test_nothing_and_no_time_at_all():
    histogram = Durations()
    histogram.add([])
    assert (histogram.count, histogram.ms(99)) == (0, 0)
    histogram.add([0.0, -1e-9])
    assert (histogram.count, histogram.ms(100)) == (2, 0)
