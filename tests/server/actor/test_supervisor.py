"""No task ends badly without a line in the log."""

import asyncio

import pytest
import structlog

from holecard_server.actor.supervisor import Supervisor


async def raises():
    raise ValueError("As")


async def awaits_what_was_cancelled():
    future = asyncio.get_running_loop().create_future()
    future.cancel()
    await future


async def returns():
    pass


@pytest.mark.parametrize("work", [raises, awaits_what_was_cancelled, returns])
@pytest.mark.parametrize("essential", [False, True])
async def test_an_unasked_end_is_logged_and_fatal_if_the_task_is_essential(work, essential):
    supervisor = Supervisor()
    failure = asyncio.create_task(supervisor.failure())
    with structlog.testing.capture_logs() as logs:
        await asyncio.wait([supervisor.start(work(), essential=essential)])
        await asyncio.sleep(0)
    expected = ["server_fault"] if essential else [] if work is returns else ["task_fault"]
    assert [entry["event"] for entry in logs] == expected
    assert "As" not in str(logs)
    assert failure.cancel() != essential


async def test_a_task_that_is_stopped_is_no_fault():
    supervisor = Supervisor()
    with structlog.testing.capture_logs() as logs:
        supervisor.start(asyncio.Event().wait(), essential=True)
        await supervisor.cancel_tasks()
    assert not logs
