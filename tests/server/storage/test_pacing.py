import asyncio

import pytest

from holecard_server.storage.pacing import Pacing
from tests.sim.scenes import deal, seated
from tests.sim.world import simulated


def tables(count):
    return [f"table {number}" for number in range(count)]


async def waited_ms(world, pacing):
    began = world.now
    await pacing.wait()
    return round(1000 * (world.now - began), 3)


@pytest.mark.parametrize("blocking", [False, True])
@pytest.mark.parametrize(
    ("count", "ms"), [(1, 0), (10, 0), (41, 2), (101, 5), (201, 10), (900, 10)]
)
@simulated
async def test_the_wait_grows_with_the_tables_in_play(world, count, ms, blocking):
    pacing = Pacing(world.loop.block if blocking else None)
    for _ in range(3):
        for table in tables(count):
            pacing.committing([table])
    assert await waited_ms(world, pacing) == ms


@simulated
async def test_the_wait_holds_through_a_steady_load_and_goes_with_it(world):
    pacing = Pacing()
    pacing.committing(tables(500))
    for number in range(200):
        assert await waited_ms(world, pacing) == 10
        pacing.committing(tables(500)[number % 25 :: 25])
    await asyncio.sleep(0.5)
    pacing.committing(tables(1))
    assert await waited_ms(world, pacing) == 0


@simulated
async def test_a_lone_table_never_waits_between_its_moves(world):
    world.stack_shoe("2s Td 2d 9d 2h 2c 2s 2d")
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    began = world.now
    for _ in range(4):
        await ana.move(ana.asked, "hit")
    assert world.now - began == pytest.approx(4 * 2 * world.network.delay())


@simulated
async def test_work_in_hand_is_done_before_blocking_and_what_came_meanwhile_after(world):
    order = []

    def block(seconds):
        order.append("blocked")
        world.loop.call_soon(world.loop.call_soon, order.append, "stepped")

    pacing = Pacing(block)
    pacing.committing(tables(500))
    world.loop.call_soon(order.append, "published")
    await pacing.wait()
    assert order == ["published", "blocked", "stepped"]


@simulated
async def test_the_loop_stays_awake_while_people_are_signing_in(world):
    naps = []
    pacing = Pacing(naps.append)
    pacing.committing(tables(500))
    pacing.stay_awake()
    await pacing.wait()
    assert naps == []
    pacing.committing(tables(500))
    await pacing.wait()
    assert len(naps) == 1
