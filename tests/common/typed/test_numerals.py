import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holecard_common.typed.numerals import (
    NumeralError,
    looks_like_amount,
    read_amount,
    read_bytes,
    read_number,
    read_seconds,
)

AMOUNTS = {
    1000: ["1000", "1,000", "1 000", "1\xa0000", "1\u202f000", "1'000", "1’000", "1_000", "1k",
           "1 K", "１０００", "١٠٠٠", "1e3", "$1,000.00", "1.000,00 €", "1 grand"],
    25: ["€25", "25$", "£ 25", "25 credits", "25.0", "25,00", "+25", "025", "25.", "25,-", "￥25",
         "25 zł", "Rs. 25", "25円", "25 руб.", "CAD 25", "NZ$25", "25 quid", "€25."],
    15_000: ["1.5万", "15千円", "15к", "15k."],
    1500: ["1.5k", "1,5k"],
    100_000: ["1,00,000"],
    2_000_000: ["2m", "2.000.000", "2 000 000"],
    -5: ["-5", "−5", "-$5", "$-5"],
}  # fmt: skip


@pytest.mark.parametrize("amount", AMOUNTS)
def test_an_amount_in_every_spelling(amount):
    assert {text: read_amount(text) for text in AMOUNTS[amount]} == dict.fromkeys(
        AMOUNTS[amount], amount
    )


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("1.000", "may mean 1 or 1,000"),
        ("€25.000", "may mean 25 or 25,000"),
        ("1.500", "may mean 1.5 or 1,500"),
        ("1,500k", "may mean 1,500 or 1,500,000"),
        ("0,025", "not a whole number"),
        ("1,0000", "odd place"),
        ("1000.000", "odd place"),
        ("2.5", "not a whole number"),
        ("1,00,0", "not a number"),
        ("10 20", "not a number"),
        ("1,000 000", "not a number"),
    ],
)
def test_a_doubtful_amount_is_refused_with_the_reason(text, says):
    assert looks_like_amount(text)
    with pytest.raises(NumeralError, match=says):
        read_amount(text)


@pytest.mark.parametrize(
    "text", ["", "k", "$", "10²", "½", "2 more", "1st", "5%", "25¢", "9" * 5000]
)
def test_other_text_is_no_amount(text):
    assert not looks_like_amount(text)


@settings(max_examples=300, derandomize=True)
@given(
    st.integers(1, 10**12) | st.integers(1, 999).map(lambda n: n * 1000),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", "."), ("", ",")]),
    st.sampled_from(["", "0", "00", "5", "50"]),
    st.sampled_from(["{}", "${}", "{} €", "{} credits"]),
)
def test_no_amount_is_read_as_another(whole, marks, cents, form):
    gap, point = marks
    text = form.format(f"{whole:,}".replace(",", gap) + (point + cents if cents else ""))
    try:
        assert (read_amount(text), cents.strip("0")) == (whole, "")
    except NumeralError:
        assert "5" in cents or (gap == "." and not cents and 1000 <= whole < 10**6)


@settings(max_examples=300, derandomize=True)
@given(st.text("0159.,' _-+ekm$:sh", max_size=12))
def test_any_text_gives_a_number_or_a_reason(text):
    for read in (read_amount, read_number, read_seconds):
        with contextlib.suppress(NumeralError):
            assert read(text) is not None


@pytest.mark.parametrize(
    ("seconds", "texts"),
    [
        (30, ["30", "30s", "30 S", "30 sec", "30 seconds", "３０ｓ", "0.5m", ".5m", "0,5 min"]),
        (5400, ["1h30m", "1h 30m", "1.5h", "1,5h", "1 hour and 30 minutes", "1:30:00", "5,400s"]),
        (0.025, ["0.025", "0,025", "25ms", "2.5e-2"]),
        (604_800, ["7d", "1w", "7 days", "604,800", "604 800 s"]),
        (45 * 86_400, ["1mo15d", "1 month, 15 days", "1mo,15d", "1MO15D", "1.5 months"]),
        (377 * 86_400, ["1y12d", "1yr12d", "1yrs12d", "1 yr. 12 days"]),
        (425 * 86_400, ["1y2mo", "1yr2mth"]),
        (5400, ["1H30M", "1 HOUR 30 M", "90 MIN", "90 Min.", "90m"]),
        (91_800, ["1d 1:30:00", "1:01:30:00", "1D90M"]),
        (1.8, ["1.8", "1,8", "1.80", "1,800ms", "1800MS"]),
        (-90, ["-90", "-1m30s"]),
    ],
)
def test_a_length_of_time_in_every_spelling(seconds, texts):
    assert {text: read_seconds(text) for text in texts} == dict.fromkeys(texts, seconds)


@pytest.mark.parametrize(
    "text", ["", "s", "soon", "1:30", "1h30", "1.2.3s", "5kg", "nan", "1e99", "1s1h", "1h1h"]
)
def test_what_is_no_length_of_time_is_refused(text):
    with pytest.raises(NumeralError, match="such as"):
        read_seconds(text)


@pytest.mark.parametrize(
    "text", ["1M", "3 M", "3\xa0M.", "１Ｍ", "1.5M", "1Y2M", "1y2m", "1 year 2 m", "2M15D", "-1M"]
)
def test_an_m_that_may_be_months_is_refused(text):
    with pytest.raises(NumeralError, match="months or minutes"):
        read_seconds(text)


@pytest.mark.parametrize("text", ["1.800", "1.800s", "1,800h", "1.800 min", "2d 1,800m", "-1.800"])
def test_a_time_with_three_digits_after_a_mark_is_refused(text):
    with pytest.raises(NumeralError, match=r"may mean 1\.8 or 1,800"):
        read_seconds(text)


@settings(max_examples=200, derandomize=True)
@given(
    st.lists(st.none() | st.integers(0, 999), min_size=7, max_size=7),
    st.sampled_from(["y mo w d h min s", "yr mth wk dy hr mins sec", "yrs mos wks days hrs min s"]),
    st.sampled_from(["", " ", ", ", ",", " and "]),
)
def test_no_part_of_a_time_is_lost(counts, units, gap):
    sizes = [365 * 86_400, 30 * 86_400, 7 * 86_400, 86_400, 3600, 60, 1]
    parts = [part for part in zip(counts, units.split(), sizes, strict=True) if part[0] is not None]
    text = gap.join(f"{count}{unit}" for count, unit, _ in parts[:5])
    assert read_seconds(text or "0") == sum(count * size for count, _, size in parts[:5])


SIZES = {
    4096: ["4096", "4,096", "4 096 B", "4096 bytes", "4KiB", "4 kib", "4Ki", "４ＫｉＢ", "4 KiB/s"],
    64_000: ["64 kB", "64KB", "64k", "64 kilobytes", "64 thousand", "6.4e4"],
    1_500_000: ["1.5MB", "1,5 MB", "1.5m", "1500 kB"],
    2**30: ["1GiB", "1024 MiB", "1Gi"],
}


@pytest.mark.parametrize("size", SIZES)
def test_a_size_in_every_spelling(size):
    assert {text: read_bytes(text) for text in SIZES[size]} == dict.fromkeys(SIZES[size], size)
