"""What the other tests take on trust from the fake world."""

import asyncio

import pytest

from tests.sim.loop import Machine
from tests.sim.scenes import seated
from tests.sim.world import World, on, simulated


@simulated
async def test_nothing_of_a_dead_machine_runs_on(world):
    ran = []

    async def work():
        try:
            await asyncio.sleep(2)
        finally:
            ran.append("task")

    with on(machine := Machine("192.0.2.1")):
        task = asyncio.create_task(work())
        world.loop.call_later(2, ran.append, "timer")
    await world.wait(1)
    machine.alive = False
    await world.wait(5)
    assert ran == [] and not task.done()


@simulated
async def test_a_crashed_server_writes_nothing_more_to_its_disk(world):
    (ana,) = await seated(world, 1)
    await ana.bet(ana.asked, 10)
    world.crash()
    changes = world.disk.db.total_changes
    await world.wait(100)
    assert world.disk.db.total_changes == changes


def test_an_error_in_any_callback_fails_the_run():
    async def main():
        asyncio.get_running_loop().call_later(1, lambda: 1 / 0)
        await asyncio.sleep(2)

    with pytest.raises(ZeroDivisionError):
        World().run(main())
