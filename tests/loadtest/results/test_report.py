import re
from datetime import UTC, datetime

from holecard_common.address import Address
from holecard_loadtest.plan import Plan
from holecard_loadtest.results.record import Record
from holecard_loadtest.results.report import render
from holecard_loadtest.results.summary import summarise
from holecard_protocol import __version__
from tests.loadtest.records import point, recorded


def test_the_report_stands_alone_and_keeps_the_servers_words_as_text():
    record = recorded(points=[point(at, server_cpu_percent=9, rss_mb=40) for at in (1, 2, 3)])
    record.whole.errors.add("<script>alert(1)</script>")
    page = render(summarise(Plan(), record), record)
    assert re.findall(r"<h2>(\w+)", page) == ["Latency", "Throughput", "CPU", "Memory"]
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|<link|src=|href=|url\(", page)


def test_a_spike_in_the_ramp_up_does_not_flatten_a_plot():
    def scale(measured_from=None):
        readings = ((1, 5000), (2, 30), (3, 40))
        points = [point(at, at > (measured_from or 3), rss_mb=mb) for at, mb in readings]
        record = Record(0, measured_from=measured_from, seconds=1, points=points)
        plot = render(summarise(Plan(), recorded()), record).partition("<h2>Memory")[2]
        return re.findall(r'"end">([\d,]+)<', plot)[-1]

    assert (scale(measured_from=2), scale()) == ("40", "5,000")


def test_the_page_says_when_against_what_and_by_which_version():
    record = recorded(date=datetime(2030, 5, 17, 9, 30, tzinfo=UTC))
    plan = Plan(nodes=3, store="postgresql://ana:sesame@db/cards")
    page = render(summarise(plan, record), record)
    assert f"2030-05-17 at 09:30 UTC by Holecard {__version__}" in page
    assert "3 servers of its own on PostgreSQL" in page
    assert "sesame" not in page
    elsewhere = Plan(address=Address("cards.invalid", 99, tls=True))
    assert "against tls://cards.invalid:99" in render(summarise(elsewhere, record), record)


def test_a_slow_run_is_not_green():
    def badge(record):
        return re.findall(r'"status (\w*)">([^<]*)', render(summarise(Plan(), record), record))

    assert badge(recorded()) == [("good", "Passed")]
    assert badge(recorded(489)) == [("", "Correct, but slow")]
