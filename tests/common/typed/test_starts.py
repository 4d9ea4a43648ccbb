from datetime import UTC, datetime

import pytest

from holecard_common.typed.starts import Weekly, read_weekly, seconds_until
from holecard_protocol.options import OptionError

THURSDAY_NOON = datetime(2027, 1, 14, 12, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "text",
    [
        "Friday 20:00", "friday 20.00", "FRI 20h00", "Fridays at 8pm", "every Friday, 8:00 PM",
        "8 p.m. Fri.", "Friday 20", "Ｆｒｉｄａｙ　２０：００", "“Friday  20:00”",
    ],
)  # fmt: skip
def test_a_day_and_a_time_as_people_write_them(text):
    assert read_weekly(text) == Weekly((4,), 20, 0)


def test_other_days_and_the_twelve_hour_clock():
    assert read_weekly("daily 12:30") == read_weekly("every day 12:30pm")
    assert read_weekly("Tues and Thursday 12am") == Weekly((1, 3), 0, 0)
    assert read_weekly("Sunday noon", " europe/berlin") == Weekly((6,), 12, 0, "Europe/Berlin")
    assert read_weekly("daily 08:00", "New York").zone == "America/New_York"


@pytest.mark.parametrize(
    ("text", "zone", "cause"),
    [
        ("Friday 8", "", "morning or evening"),
        ("Friday 7:30", "", "morning or evening"),
        ("20:00", "", "needs a day"),
        ("Friday", "", "not a day and a time"),
        ("Freitag 20:00", "", "not a day and a time"),
        ("Friday 24:00", "", "not a day and a time"),
        ("Friday 20:00-22:00", "", "not a day and a time"),
        ("Friday 20:00 CET", "", "not a day and a time"),
        ("Mon-Fri 20:00", "", "not a day and a time"),
        ("Friday 20:00", "Europe/Berlim", "Did you mean"),
        ("Friday 20:00", "../../etc/passwd", "no time zone"),
        ("Friday 20:00", "EST", "by a city"),
        ("Friday 20:00", "GMT+1", "by a city"),
    ],
)
def test_what_is_in_doubt_is_refused_with_its_cause(text, zone, cause):
    with pytest.raises(OptionError, match=cause):
        read_weekly(text, zone)


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("30m", 0.5), ("in 2 hours", 2), ("1h30m", 1.5), ("20:00", 8), ("11am", 23), ("0:30", 12.5),
        ("Fri 8pm", 32), ("tonight at 8pm", 8), ("20:00 Tomorrow", 32), ("tomorrow 11am", 23),
    ],
)  # fmt: skip
def test_a_single_start_is_a_wait_or_the_next_such_time(text, hours):
    assert seconds_until(text, THURSDAY_NOON, "UTC") == hours * 3600


@pytest.mark.parametrize(
    "text", ["10", "20", "20h30", "8:30", "8 days", "0m", "3M", "soon", "today 11am", "tomorrow"]
)
def test_a_single_start_that_is_in_doubt_or_too_far_off_is_refused(text):
    with pytest.raises(OptionError):
        seconds_until(text, THURSDAY_NOON, "UTC")


def test_a_time_that_the_clocks_skip_or_repeat_comes_once():
    def starts(month, day):
        since = datetime(2027, month, day, tzinfo=UTC).timestamp()
        (start,) = Weekly((6,), 2, 30, "Europe/Berlin").after(since)
        return f"{datetime.fromtimestamp(start.timestamp(), UTC):%d %H:%M}"

    assert (starts(3, 27), starts(10, 30)) == ("28 01:30", "31 00:30")
