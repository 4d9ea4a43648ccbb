import re

import pytest

from holecard_loadtest.capacity import find_capacity
from holecard_loadtest.plan import CannotRun, Plan
from holecard_loadtest.record import Point, Record
from holecard_loadtest.report import render
from holecard_loadtest.summary import summarise
from holecard_loadtest.tally import Tally


def recorded(latency_ms=5, lag_ms=1, **fields):
    record = Record(0, measured_from=2, seconds=10, seated=10, **fields)
    record.add(Tally([latency_ms / 1000] * 100, lags_s=[lag_ms / 1000], rounds=7), measured=True)
    return record


def point(at, measured=True, **fields):
    timing = {"actions_per_s": 10, "p50_ms": 1, "p99_ms": 2}
    return Point(at=at, measured=measured, bots_cpu_percent=5, bots_rss_mb=30, **timing, **fields)


def test_the_ramp_up_counts_for_errors_but_not_for_figures():
    record, ramp_up = recorded(server_cpu_s=0.02), Tally([9.0], rounds=3)
    ramp_up.errors.add("No.")
    record.add(ramp_up, measured=False)
    summary = summarise(Plan(), record)
    assert (summary["actions"], summary["rounds"], summary["latency_ms"]["max"]) == (100, 7, 5)
    assert summary["server"]["cpu_us_per_action"] == 200
    assert (summary["errors"], summary["status"]) == (1, 1)


def test_a_move_that_was_never_sent_counts_as_late_but_not_as_an_action():
    record = recorded()
    record.add(Tally(unsent_s=[3.0] * 5), measured=True)
    summary = summarise(Plan(rate=10), record)
    assert (summary["actions"], summary["latency_ms"]["p99"]) == (100, 3000)


@pytest.mark.parametrize(
    ("plan", "facts", "status", "outpaced"),
    [
        (Plan(rate=10), {}, 0, False),
        (Plan(rate=10), {"idle_tables": 1}, 1, False),
        (Plan(rate=10), {"interrupted": True, "idle_tables": 1}, 130, False),
        (Plan(rate=10, max_p99_ms=25), {"latency_ms": 24}, 0, False),
        (Plan(rate=10, max_p99_ms=25), {"latency_ms": 40}, 1, False),
        (Plan(rate=10, max_p99_ms=25), {"latency_ms": 40, "lag_ms": 30}, 3, True),
        (Plan(rate=10, max_p99_ms=0.001), {"latency_ms": 8, "lag_ms": 9}, 1, False),
        (Plan(rate=10, max_p99_ms=25), {"latency_ms": 5000, "lag_ms": 60}, 1, False),
        (Plan(rate=10), {"latency_ms": 300, "lag_ms": 200}, 3, True),
        (Plan(rate=10), {"bots_cpu_s": 9.5, "idle_tables": 1}, 3, True),
        (Plan(rate=900), {"unsent": 800, "slowest_answer_s": 0.01}, 3, True),
        (Plan(rate=900), {"unsent": 800, "slowest_answer_s": 2}, 0, False),
        (Plan(rate=900), {"unsent": 800, "server_cpu_s": 9.8}, 0, False),
        (Plan(think_s=0), {"bots_cpu_s": 9.9}, 0, True),
    ],
)
def test_who_is_to_blame(plan, facts, status, outpaced):
    summary = summarise(plan, recorded(**facts))
    assert (summary["status"], summary["generator"]["bottleneck"]) == (status, outpaced)
    assert any("bottleneck" in note for note in summary["notes"]) == outpaced


@pytest.mark.parametrize(("last_tasks", "status"), [(104, 0), (106, 1)])
def test_churn_compares_the_last_third_with_the_middle_one(last_tasks, status):
    tasks = [10, 50, 100, 100, last_tasks, last_tasks]
    points = [point(at, tasks=n, rss_mb=50, descriptors=9) for at, n in enumerate(tasks)]
    summary = summarise(
        Plan(rate=9, churn_s=1, max_growth_percent=5), recorded(900, 900, points=points)
    )
    assert summary["churn"]["tasks"]["growth_percent"] == last_tasks - 100
    assert summary["status"] == status


async def search(trial):
    async def run(plan):
        assert plan.rate == 4 * plan.tables
        return trial(plan.tables)

    summary, _ = await find_capacity(Plan(tables=100, rate=400), run, lambda _: None)
    return summary


@pytest.mark.parametrize("most", [1, 37, 100, 730])
async def test_capacity_is_found_to_within_a_tenth(most):
    summary = await search(lambda tables: recorded(50 if tables <= most else 51))
    assert most / 1.1 <= summary["capacity"]["tables"] == summary["tables"] <= most
    assert (summary["status"], summary["capacity"]["at_least"]) == (0, False)


async def test_capacity_fails_if_nothing_holds():
    summary = await search(lambda tables: recorded(80))
    assert (summary["status"], summary["capacity"]["tables"]) == (1, 0)


async def test_capacity_is_a_floor_when_the_load_test_gives_out_first():
    summary = await search(lambda tables: recorded(bots_cpu_s=10 * (tables > 400)))
    assert (summary["status"], summary["capacity"]["at_least"]) == (3, True)
    assert summary["capacity"]["tables"] == 400


async def test_capacity_is_a_floor_when_files_run_out():
    def trial(tables):
        if tables > 200:
            raise CannotRun("Too few files.")
        return recorded()

    summary = await search(trial)
    assert (summary["status"], summary["capacity"]["tables"]) == (3, 200)
    assert "Too few files." in summary["notes"]


async def test_a_violation_ends_the_search():
    def trial(tables):
        record = recorded()
        if tables == 400:
            record.whole.violations.add("Wrong.")
        return record

    summary = await search(trial)
    assert (summary["status"], summary["violations"], summary["tables"]) == (1, 1, 400)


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
