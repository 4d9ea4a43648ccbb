"""What the host may do, and nobody else."""

import pytest

from holecard_client import events, replies
from holecard_protocol.requests import REQUESTS, HostRequest
from tests.sim.scenes import TWO_LOSE, deal, finish_round, play_round, refused, seated
from tests.sim.world import simulated

ORDERS = {
    "pause": {},
    "kick": {"name": "Ana"},
    "mute": {"name": "Ana"},
    "hand_over": {"name": "Ben"},
    "set_minimum": {"min_bet": 20},
    "set_bots": {"count": 2},
    "close_table": {},
}


def test_these_are_all_the_hosts_orders():
    tags = {kind.__struct_config__.tag for kind in REQUESTS if issubclass(kind, HostRequest)}
    assert tags == set(ORDERS)


@pytest.mark.parametrize("who", ["player", "spectator", "former host", "other host", "in lobby"])
@simulated
async def test_the_hosts_orders_are_refused_to_everyone_else(world, who):
    (ana,), ben = await seated(world, 1), await world.peer("Ben")
    if who == "other host":
        await ben.ask("create")
        await ben.ask("leave")
    if who != "in lobby":
        await ben.ask("join", code=ana.view.code, watch=who == "spectator")
    if who == "former host":
        await ana.hand_over("Ben")
        await ben.ask("hand_over", name="Ana")
    last = world.saved(ana).view.seq
    for kind, fields in ORDERS.items():
        reply = await ben.ask(kind, **fields)
        assert reply["code"] == ("not_at_table" if who == "in lobby" else "not_host")
    assert world.saved(ana).view.seq == last


@simulated
async def test_a_pause_stops_moves_and_clocks_even_across_a_crash(world):
    world.stack_shoe(TWO_LOSE)
    ana, ben = await seated(world, 2)
    await deal(world, [ana, ben])
    await world.wait(10)
    await ana.pause()
    assert not await ana.move(ana.asked, "stand")
    await world.wait(50)
    world.crash()
    await world.start()
    await world.wait(50)
    await ana.pause(False)
    assert await world.until(lambda: ben.all(events.Moved)) == pytest.approx(20, abs=0.5)


@simulated
async def test_a_kicked_player_is_settled_as_usual_and_cannot_come_back(world):
    world.stack_shoe(TWO_LOSE)
    ana, ben = await seated(world, 2)
    await deal(world, [ana, ben])
    await ana.kick("BEN")
    await finish_round(world, [ana])
    assert ben.all(replies.Left)[0].reason == "kicked"
    assert [player.net_tenths for player in await ana.standings()] == [-100, -100]
    world.crash()
    await world.start()
    for watch in (False, True):
        with refused("kicked"):
            await ben.join(ana.view.code, watch=watch)


@simulated
async def test_rejoining_does_not_undo_a_mute(world):
    ana, ben = await seated(world, 2)
    await ana.mute("Ben")
    await ben.leave()
    await ben.join(ana.view.code, watch=True)
    with refused("muted"):
        await ben.say("hello")
    await ana.mute("Ben", False)
    await ben.say("hello")


@simulated
async def test_only_a_seated_person_can_be_made_host(world):
    (ana,), ben = await seated(world, 1), await world.player("Ben")
    await ben.join(ana.view.code, watch=True)
    await ana.set_bots(1)
    for name in ("Ben", ana.view.seats[1].player.name, "Nobody"):
        with refused("no_such_player"):
            await ana.hand_over(name)


@simulated
async def test_the_minimum_changes_between_rounds_and_bets_go_back(world):
    world.stack_shoe(TWO_LOSE)
    ana, ben = await seated(world, 2)
    await ben.bet(ben.asked, 10)
    await ana.set_minimum(50)
    await world.wait()
    assert (ben.asked.min_bet, ben.seat.player.stack_tenths) == (50, 10_000)
    await deal(world, [ana, ben], 50)
    with refused("not_now"):
        await ana.set_minimum(10)


@simulated
async def test_house_bots_play_give_up_their_seats_and_leave_with_the_last_person(world):
    (ana,), ben = await seated(world, 1, seats=3), await world.player("Ben")
    await ana.set_bots(5)
    await play_round(world, [ana])
    assert len(ana.view.in_round()) == 3
    await ben.join(ana.view.code)
    await ana.leave()
    await world.wait()
    assert ben.view.host == ben.player_id
    assert sum(seat.player.bot for seat in ben.view.occupied()) == 2
    table = world.saved(ben)
    await ben.leave()
    assert table.view.occupied() == []


@simulated
async def test_someone_kicked_while_away_is_told_so_on_coming_back(world):
    ana, ben = await seated(world, 2)
    await ben.close()
    await ana.kick("Ben")
    peer = await world.peer("Ben", token=ben.token, table=ana.view.code)
    await world.wait()
    assert [left["reason"] for left in peer.all("left")] == ["kicked"]
