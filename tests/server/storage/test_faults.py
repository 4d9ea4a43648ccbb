"""A server that is killed, and a store that fails or loses its answers."""

import asyncio

import pytest

from holecard_client import Stakes, TableSettings, events, replies
from holecard_server.storage.stream import CHECKPOINT_S
from tests.sim.disk import COMMIT_MOMENTS
from tests.sim.scenes import ONE_LOSES, TWO_LOSE, deal, play_round, refused, seated
from tests.sim.world import simulated

A_SPLIT = "8s Th 6d 8h 7h Tc 3c Kd"


@pytest.mark.parametrize("moment", COMMIT_MOMENTS)
@simulated
async def test_after_a_kill_at_a_commit_all_that_was_seen_is_still_true(world, moment):
    world.stack_shoe(A_SPLIT)
    ana, ben = await seated(world, 2)
    await deal(world, [ana, ben])
    asked = ana.asked
    world.crash_at_commit(moment)
    splitting = asyncio.create_task(ana.move(asked, "split"))
    await world.wait()
    assert world.crashes == 1
    saw_it = sum(bool(player.all(events.Moved)) for player in (ana, ben))
    assert saw_it == (1 if moment == "after" else 0)

    await ana.close()  # so that the move is not simply resent
    await asyncio.gather(splitting, return_exceptions=True)
    await world.start()
    ana = await world.player("Ana", token=ana.token)
    if moment == "before":
        assert ana.asked == asked
        await ana.move(asked, "split")
    assert [hand.cards for hand in ana.seat.hands] == [["8s", "3c"], ["8h", "Kd"]]
    assert ana.seat.player.stack_tenths == 9800
    await world.until(lambda: ben.view == ana.view)


@pytest.mark.parametrize("moment", COMMIT_MOMENTS)
@simulated
async def test_a_move_resent_across_a_kill_acts_once(world, moment):
    world.stack_shoe("2s Td 3s 9d 2c 2d")
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    world.crash_at_commit(moment)
    hitting = asyncio.create_task(ana.move(ana.asked, "hit"))
    await world.wait()
    await world.start()
    await hitting
    assert ana.seat.hands[0].cards == ["2s", "3s", "2c"]


@pytest.mark.parametrize("silently", [False, True])
@simulated
async def test_downtime_costs_nobody_their_turn(world, silently):
    world.stack_shoe(TWO_LOSE)
    ana, ben = await seated(world, 2)
    await deal(world, [ana, ben])
    asked = ana.asked
    await world.wait(29)
    world.crash(silently=silently)
    await world.wait(world.settings.hold_s + 100)
    await world.start()
    await world.wait(20)
    assert await ana.move(asked, "stand")
    assert not ben.all(events.PresenceChanged)


@simulated
async def test_a_table_recovers_from_a_checkpoint_and_the_steps_after_it(world):
    (ana,) = await seated(world, 1)
    for _ in range(5):
        await play_round(world, [ana])
        await world.wait(CHECKPOINT_S / 3)
    assert world.disk.count("journal") < world.saved(ana).step
    await ana.sit_out()
    before = ana.view
    world.crash()
    await world.start()
    await world.until(lambda: ana.view is not before)
    assert ana.view == before


@simulated
async def test_while_the_disk_is_full_tables_and_clocks_pause_and_players_are_told(world):
    world.stack_shoe(ONE_LOSES)
    (ana,), ben = await seated(world, 1), await world.player("Ben")
    await ben.create(TableSettings(stakes=Stakes()))
    await deal(world, [ana, ben])
    world.disk.fail()
    standing = asyncio.create_task(ana.move(ana.asked, "stand"))
    await world.wait(200)
    assert not standing.done() and not ana.all(events.Moved)
    with refused("unavailable"):
        await world.player("Cy")

    world.disk.mend()
    assert await standing
    took_s = await world.until(lambda: ben.all(events.Moved))
    assert took_s == pytest.approx(30, abs=1)  # all that his clock had left
    for player in (ana, ben):
        assert [notice.kind for notice in player.all(replies.Notice)] == ["outage", "recovered"]
        assert len(player.machine.sockets) == 1


@simulated
async def test_a_seat_is_held_through_an_outage_that_keeps_its_player_out(world):
    await world.start(hold_s=20)
    ana, ben = await seated(world, 2)
    world.disk.fail()
    ana.link.cut()
    await world.wait(100)
    world.disk.mend()
    await world.until(lambda: ana.status.state == "online" and ana.asked)
    await play_round(world, [ana, ben])


@simulated
async def test_the_retry_of_a_commit_whose_answer_was_lost_writes_nothing_twice(world):
    world.stack_shoe("2s Td 3s 9d 2c 2d")
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    rows = world.disk.count("journal")
    world.disk.answers_to_lose += ["commit"] * 3
    assert await ana.move(ana.asked, "hit")
    assert not world.disk.answers_to_lose
    assert world.disk.count("journal") == rows + 1
    world.crash()
    await world.start()
    assert await ana.move(ana.asked, "stand")
    assert ana.seat.hands[0].cards == ["2s", "3s", "2c"]


@simulated
async def test_a_table_closes_once_though_the_answer_to_its_last_commit_is_lost(world):
    (ana,) = await seated(world, 1)
    world.disk.answers_to_lose.append("commit")
    await ana.close_table()
    assert len(ana.all(events.Closed)) == 1 and ana.view is None


@simulated
async def test_a_create_resent_after_the_stores_answer_was_lost_makes_one_table(world):
    await world.start()
    ana = await world.peer("Ana")
    world.disk.answers_to_lose.append("create_table")
    assert (await ana.ask("create", key="k"))["code"] == "unavailable"
    first, second = await ana.ask("create", key="k"), await ana.ask("create", key="k")
    assert first["view"]["id"] == second["view"]["id"]
    assert world.disk.count("tables") == 1


@pytest.mark.parametrize("moment", COMMIT_MOMENTS)
@simulated
async def test_a_create_resent_across_a_kill_makes_one_table(world, moment):
    await world.start()
    ana = await world.player("Ana")
    world.crash_at_commit(moment)
    creating = asyncio.create_task(ana.create())
    await world.wait()
    await world.start()
    view = await creating
    assert (world.crashes, world.disk.count("tables")) == (1, 1)
    assert view.host == ana.player_id


@simulated
async def test_a_commit_that_stalls_does_not_use_up_the_clock_that_it_starts(world):
    world.stack_shoe(TWO_LOSE)
    ana, ben = await seated(world, 2)
    await deal(world, [ana, ben])
    world.disk.delay_s = (20, 20)
    await ana.move(ana.asked, "stand")
    world.disk.delay_s = (0, 0)
    await world.wait(28)
    assert not any(moved.timeout for moved in ben.all(events.Moved))
    await world.until(lambda: ben.all(events.Settled), within_s=3)


@simulated
async def test_a_server_that_keeps_crashing_still_trims_its_journal(world):
    (ana,) = await seated(world, 1)
    for _ in range(3):
        await play_round(world, [ana])
    assert world.disk.count("journal")
    world.crash()
    await world.start()
    await world.wait(2)
    assert world.disk.count("journal") == 0
