from unittest.mock import Mock

import pytest

from holecard_loadtest.bots.fleet import TableFleet

_PATIENCE_S = 30


@pytest.fixture(autouse=True)
def collector_left_alone(monkeypatch):
    """A run in this process would thaw all that pytest holds, and then scan it."""
    monkeypatch.setattr("holecard_loadtest.bots.fleet.gc", Mock(get_threshold=tuple))


@pytest.fixture
def long_enough(monkeypatch):
    """A short run in this process goes on until every table has finished a round, or one fails.

    Otherwise a busy machine could fail it for tables that finished none.
    """
    progress = TableFleet.progress
    take = TableFleet.take
    failed = set()

    async def take_and_look(fleet):
        tally = await take(fleet)
        if tally.errors.count or tally.violations.count:
            failed.add(fleet)
        return tally

    async def progress_so_far(fleet):
        done = await progress(fleet)
        waiting = len(fleet._shared.played) < fleet._plan.tables and fleet not in failed
        return min(done, 0.99) if waiting and done * fleet._plan.duration_s < _PATIENCE_S else done

    monkeypatch.setattr(TableFleet, "take", take_and_look)
    monkeypatch.setattr(TableFleet, "progress", progress_so_far)
