from holecard_server.storage.pacing import Pacing
from holecard_server.telemetry.meters import Meters
from tests.sim.world import simulated


@simulated
async def test_work_in_hand_is_done_before_blocking_and_what_came_meanwhile_after(world):
    order = []

    def block(seconds):
        order.append("blocked")
        world.loop.call_soon(world.loop.call_soon, order.append, "stepped")

    pacing = Pacing(0.01, Meters(), block)
    await pacing.wait()
    world.loop.call_soon(order.append, "published")
    await pacing.wait()
    assert order == ["published", "blocked", "stepped"]


@simulated
async def test_the_loop_stays_awake_while_people_are_signing_in(world):
    naps = []
    meters = Meters()
    pacing = Pacing(0.01, meters, naps.append)
    await pacing.wait()
    meters.store_tasks += 1
    await pacing.wait()
    assert naps == []
    await pacing.wait()
    assert len(naps) == 1
