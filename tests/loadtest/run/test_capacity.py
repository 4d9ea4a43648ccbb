import pytest

from holecard_loadtest.plan import CannotRun, Plan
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
