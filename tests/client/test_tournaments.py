"""The library in a tournament, in the fake world."""

import asyncio
import math

import pytest

from holecard_client import TableSettings, TournamentSettings, replies
from holecard_client.console.lobby.model import Lobby
from tests.sim.scenes import refused
from tests.sim.world import World, simulated

SHORT = TournamentSettings(hands=2, break_s=3)


async def entered(world, count, settings=SHORT):
    await world.start()
    players = [await world.player(f"Player {number}") for number in range(count)]
    opened = await players[0].create_tournament(settings)
    for player in players[1:]:
        await player.enter(opened.code.lower())
    return players


async def play(player):
    """Returns the codes of the tables at which it was asked something."""
    tables = set()
    async for asked in player.decisions():
        tables.add(player.view.code)
        await asyncio.sleep(0.3)
        if asked.kind == "bet":
            await player.bet(asked, min(asked.min_bet + 10 * asked.seat, asked.max_bet))
        else:
            await player.move(asked, "stand" if "stand" in asked.actions else "decline")
    return tables


async def break_things(world, players):
    while True:
        await asyncio.sleep(world.random.uniform(1, 6))
        if world.random.random() < 0.75:
            world.random.choice(players).link.cut()
        else:
            world.crash()
            await asyncio.sleep(world.random.choice([0, 2]))
            await world.start()


@pytest.mark.parametrize("seed", range(8))
def test_decisions_carry_on_from_the_waiting_room_to_a_place_through_faults(seed):
    world = World(seed)

    async def main():
        players = await entered(world, 8)
        playing = asyncio.gather(*map(play, players))
        await world.wait(20)
        assert not playing.done()
        await players[0].start_tournament()
        faults = asyncio.create_task(break_things(world, players) if seed else asyncio.sleep(0))
        async with asyncio.timeout(600):
            tables = await playing
        faults.cancel()
        if not world.machine.alive:
            await world.start()
        await world.until(lambda: all(p.tournament.phase == "finished" for p in players))
        places = [player.tournament.you.place for player in players]
        assert places.count(1) == 1 and [player.view for player in players] == [None] * 8
        assert [len(each) for each in tables] == [2 if place <= 4 else 1 for place in places]

    world.run(main())


@simulated
async def test_the_waiting_room_is_kept_up_to_date_and_has_chat(world):
    ana, ben, cy = await entered(world, 3)
    await ana.remove_entrant(cy.name)
    await ben.say("ready")
    await world.wait(2)
    assert [entrant.name for entrant in ben.tournament.entrants] == [ana.name, ben.name]
    assert [chat.text for chat in ana.all(replies.Chat)] == ["ready"]
    assert cy.tournament is None and [each async for each in cy.decisions()] == []


@pytest.mark.parametrize("away", [False, True])
@simulated
async def test_a_cancelled_tournament_ends_the_loop_even_for_one_who_was_away(world, away):
    ana, ben = await entered(world, 2)
    playing = asyncio.create_task(play(ben))
    if away:
        ben.link.go_silent()
    await ana.cancel_tournament()
    async with asyncio.timeout(60):
        await playing
    assert ben.tournament.phase == "cancelled"


@simulated
async def test_withdrawing_ends_the_loop_and_leaving_does_not(world):
    ana, ben, _ = await entered(world, 3, TournamentSettings(hands=50))
    await ana.start_tournament()
    await world.until(lambda: ana.view and ben.view)
    loops = [asyncio.create_task(play(player)) for player in (ana, ben)]
    await ana.withdraw()
    await ben.leave()
    await world.wait(2)
    assert [loop.done() for loop in loops] == [True, False] and ana.tournament is None
    await ben.sit_out(False)
    await world.until(lambda: ben.seat and not ben.seat.sitting_out)


@simulated
async def test_asking_for_another_seat_is_refused_and_costs_nothing(world):
    ana, _ = await entered(world, 2)
    other = await (await world.player("Cy")).create()
    await ana.start_tournament()
    await world.until(lambda: ana.seat)
    for ask in (ana.create, ana.quick_join, lambda: ana.join(other.code)):
        with refused("not_now"):
            await ask()
        assert ana.view.tournament and not ana.seat.sitting_out
    assert (await ana.join(other.code, watch=True)).code == other.code


@simulated
async def test_a_new_client_knows_its_tournament_and_a_look_at_another_changes_nothing(world):
    ana, ben = await entered(world, 2)
    await ana.start_tournament()
    await asyncio.gather(play(ana), play(ben))
    first = ana.tournament.code
    again = await ana.rematch(first)
    await world.wait()
    assert [invitation.code for invitation in ben.all(replies.Invitation)] == [again.code]
    assert (await ana.fetch_tournament(first)).phase == "finished"
    assert ana.tournament.code == again.code
    await ana.close()
    ana = await world.player(ana.name, token=ana.token)
    assert ana.tournament.code == again.code
    assert [t.code for t in (await ana.tournaments()).tournaments] == [again.code]
    assert [t.code for t in (await ana.results(mine=True)).tournaments] == [first]
    assert (await ana.tournament_tables(again.code)).total == 0


@simulated
async def test_the_consoles_lobby_searches_and_pages_through_every_tournament(world):
    await world.start()
    for number in range(35):
        host = await world.player(f"Host {number}")
        await host.create_tournament(TournamentSettings(name=f"Cup No{number}", bots=1))
    await host.start_tournament()
    await (await world.player("Ben")).create(TableSettings(name="Cup table"))
    ana = await world.player("Ana")
    lobby = Lobby()

    async def shown(text, down=0):
        lobby.search(text)
        lobby.move(down)
        await lobby.refresh(ana, stale_s=math.inf)
        return lobby.total, [row.settings.name.removeprefix("Cup ") for row in lobby.tables]

    assert await shown("") == (4, ["No0", "No1", "No2", "table"])
    assert await shown("no34 CUP") == await shown(host.tournament.code) == (1, ["No34"])
    assert await shown("open no34") == (0, [])
    assert (await shown("tournaments"))[0] == 35
    assert (await shown("cup"))[0] == 36
    assert await shown("cup", down=35) == (36, [*(f"No{n}" for n in range(27, 35)), "table"])
