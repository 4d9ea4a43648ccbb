import pytest

from holecard_loadtest.plan import CannotRun, Plan
from holecard_loadtest.results.report import render
from holecard_loadtest.results.text import answer
from holecard_loadtest.run.capacity import find_capacity
from tests.loadtest.records import recorded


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
    assert (summary["capacity"]["tables"], summary["verdict"]["valid"]) == (400, False)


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


async def test_a_server_with_no_cpu_to_spare_is_at_its_limit_though_the_bots_lag():
    def trial(tables):
        return recorded(70, lag_ms=30, server_cpu_s=9.7) if tables > 400 else recorded()

    capacity = (await search(trial))["capacity"]
    assert (capacity["tables"], capacity["at_least"]) == (400, False)


async def test_the_search_ends_in_a_sentence_about_people():
    def trial(tables):
        record = recorded(50 if tables <= 400 else 51)
        record.actions = 40 * tables
        return record

    summary = await search(trial)
    # 1,600 actions a second, where six people make about fifteen in half a minute.
    assert answer(summary) == "One core holds about 3,300 tables of people, at a p99 under 50 ms."
    page = render(summary, recorded())
    assert answer(summary) in page
    assert page.count("<circle") == len(summary["capacity"]["trials"])


async def test_bots_as_slow_as_people_are_counted_as_they_are():
    async def run(plan):
        return recorded(bots_cpu_s=10 * (plan.tables > 400))

    summary, _ = await find_capacity(Plan(tables=100, think_s=3), run, lambda _: None)
    assert answer(summary).startswith("One core holds at least 400 tables of people")
