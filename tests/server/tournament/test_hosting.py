"""Pausing and muting in a tournament, and the powers of the server's owner."""

import asyncio

import pytest

from holecard_server.tournament.step import LONGEST_PAUSE_S
from tests.server.tournament.test_actor import IDLE, code_of
from tests.sim.entrants import Entrant, entered
from tests.sim.scenes import admin, refused, seated
from tests.sim.tournaments import check_ending
from tests.sim.world import simulated


@pytest.mark.parametrize("ending", ["the host", "another, once the host has gone", "time"])
@simulated
async def test_a_pause_holds_every_table_through_a_crash_until_it_ends(world, ending):
    entrants, code = await entered(world, 7, style=IDLE, start=True, hands=1, decision_s=5)
    host, ben = entrants[:2]
    await world.until(lambda: all(entrant.view for entrant in entrants))
    assert await code_of(ben.ask("pause")) == "not_host"
    await host.ask("pause")
    world.crash()
    await world.start()
    await world.wait(60)
    assert all(e.view.paused and e.view.round == 1 and e.tournament["paused"] for e in entrants)
    assert not any(entrant.seat.ready for entrant in entrants)
    assert await code_of(ben.ask("pause", paused=False)) == "not_host"
    if ending == "time":
        await world.wait(LONGEST_PAUSE_S - 59)
    elif ending == "the host":
        await host.ask("pause", paused=False)
    else:
        host.hang_up()
        await world.wait()
        await ben.ask("pause", paused=False)
    await world.wait()
    assert not any(entrant.view and entrant.view.paused for entrant in entrants[1:])
    await check_ending(world, entrants, code)


@simulated
async def test_a_mute_holds_in_the_room_and_at_every_table(world):
    (host, ben), _ = await entered(world, 2, style=IDLE)
    assert await code_of(host.ask("pause")) == "not_now"
    await host.ask("mute", name="p1")
    assert await code_of(ben.ask("say", text="hello")) == "muted"
    await host.ask("start_tournament")
    await world.until(lambda: ben.view)
    assert await code_of(ben.ask("say", text="hello")) == "muted"
    await host.ask("mute", name="P1", muted=False)
    await world.wait()
    assert await code_of(ben.ask("say", text="hello")) == "ok"
    await host.ask("mute", name="P1")
    await world.until(lambda: ben.tournament["phase"] == "finished", 600)
    await world.wait()
    assert await code_of(ben.ask("say", text="hello")) == "muted"


@simulated
async def test_a_muted_spectator_stays_so_at_another_table_and_through_a_crash(world):
    (host, *_), code = await entered(world, 7, style=IDLE, start=True)
    await world.until(lambda: host.view)
    heckler = await Entrant(world, "Heckler").connect()
    assert await code_of(host.ask("mute", name="heckler")) == "no_such_player"
    await heckler.ask("join", code=host.view.code, watch=True)
    await host.ask("mute", name="heckler")
    world.crash()
    await world.start()
    await host.connect()
    await heckler.connect()
    (other,) = {f"{code}-1", f"{code}-2"} - {host.view.code}
    await heckler.ask("join", code=other, watch=True)
    assert await code_of(heckler.ask("say", text="Hit!")) == "muted"
    await host.ask("mute", name="Heckler", muted=False)
    await world.wait()
    assert await code_of(heckler.ask("say", text="Sorry.")) == "ok"


@simulated
async def test_a_host_who_withdraws_in_play_hands_over(world):
    (host, ben, _), code = await entered(world, 3, style=IDLE, start=True)
    await world.until(lambda: host.view)
    await host.ask("withdraw")
    await host.ask("join", code=f"{code}-1", watch=True)
    assert [await code_of(each.ask("pause")) for each in (host, ben)] == ["not_host", "ok"]


@pytest.mark.parametrize("late_s", [0.02, 0.12, 0.22, 0.32])
@simulated
async def test_a_pause_just_as_the_tournament_ends_is_answered(world, late_s):
    await world.start(operator_key="")
    (host, _), code = await entered(world, 2, style=IDLE, start=True)
    await world.until(lambda: host.view)
    world.disk.delay_s = (0.05, 0.05)
    closing = asyncio.create_task(admin(world, "close", code))
    await world.wait(late_s)
    assert await asyncio.wait_for(code_of(host.ask("pause")), 5) in (
        "ok",
        "not_now",
        "not_at_table",
    )
    await closing


@simulated
async def test_the_owner_has_a_hosts_powers_at_a_table_and_cannot_be_removed(world):
    host, owner, cy = await seated(world, 3)
    with refused("not_host"):
        await owner.pause()
    world.server.set_owner(owner.player_id, "")
    await owner.pause()
    await owner.kick(cy.name)
    for order in (host.kick, host.mute):
        with refused("not_now"):
            await order(owner.name)
    assert host.view.paused and cy.view is None


@simulated
async def test_the_owner_has_them_in_any_tournament_entered_or_not(world):
    (host, ben, cy), code = await entered(world, 3, style=IDLE)
    owner = await Entrant(world, "Owner").connect()
    assert await code_of(owner.ask("start_tournament", code=code)) == "not_host"
    world.server.set_owner(owner.id, "")
    await owner.ask("enter", code=code)
    assert await code_of(host.ask("remove_entrant", name="Owner")) == "not_now"
    await owner.ask("withdraw")
    await owner.ask("remove_entrant", name=host.name, code=code)
    await owner.ask("start_tournament", code=code)
    await world.until(lambda: ben.view)
    assert (cy.tournament["host"], cy.tournament["total"]) == (ben.name, 2)
    await owner.ask("join", code=ben.view.code, watch=True)
    await owner.ask("pause")
    await world.until(lambda: ben.view.paused, 1)


@simulated
async def test_a_late_rematch_gives_the_code(world):
    entrants, code = await entered(world, 3, start=True, hands=1)
    await check_ending(world, entrants, code)
    for entrant in entrants[:2]:
        entrant.think_s = None
        again = await entrant.ask("rematch", code=code)
    await entrants[0].ask("start_tournament")
    assert again["code"] in (await entrants[2].ask("rematch", code=code))["message"]
