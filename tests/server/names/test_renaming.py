"""`rename` changes a name, and nothing else about its player."""

import asyncio

from holecard_client import TournamentSettings
from holecard_server.storage.interface import Ban
from tests.sim.scenes import STRANGER, deal, outcome, over, refused, seated
from tests.sim.world import simulated


def names_at(view):
    return [seat.player.name for seat in view.occupied()]


@simulated
async def test_the_seat_the_hand_and_the_token_stay_through_a_restart(world):
    ana, ben = await seated(world, 2)
    old, token, player = ana.name, ana.token, ana.player_id
    await deal(world, [ana, ben])
    hands = ana.seat.hands
    await ana.rename("  Zoë ")
    await world.wait()
    assert ana.name == "Zoë" and names_at(ben.view) == names_at(ana.view) == ["Zoë", ben.name]
    await ana.close()
    await world.stop()
    await world.start()
    for asked in ("Zoë", old):  # as a console does that never heard the answer
        again = await world.player(asked, token=token)
        assert (again.name, again.player_id, again.seat.hands) == ("Zoë", player, hands)
    assert (await world.player(old)).player_id != player  # the old name is free


@simulated
async def test_a_stack_left_at_a_table_comes_back_under_the_new_name(world):
    ana, ben = await seated(world, 2)
    await ana.leave()
    await ana.rename("Zoë")
    await ana.join(ben.view.code)
    assert sorted(player.name for player in await ana.standings()) == sorted(["Zoë", ben.name])


@simulated
async def test_a_tournament_and_its_table_follow(world):
    await world.start()
    ana, ben = await world.player("Ana"), await world.player("Ben")
    code = (await ana.create_tournament(TournamentSettings(hands=1))).code
    await ben.enter(code)
    await ana.rename("Zoë")
    await world.wait(2)
    assert ben.tournament.host == ana.tournament.you.name == "Zoë"
    await ana.start_tournament()
    await world.wait(2)
    await ben.rename("Max")
    await world.wait(2)
    assert {rank.name for rank in ana.view.tournament.ranking} == {"Zoë", "Max"}
    await world.wait(600)
    ended = await ana.fetch_tournament(code)
    assert ended.phase == "finished" and {e.name for e in ended.entrants} == {"Zoë", "Max"}
    await ben.rename("Kim")
    assert [each.code for each in (await ben.results(mine=True)).tournaments] == [code]


@simulated
async def test_a_name_in_use_is_refused_and_of_rivals_one_wins(world):
    await world.start()
    players = [await world.player(name) for name in ("Ana", "Ben", "Cy")]
    for name, code in (("BEN", "name_taken"), ("\u0412en", "name_taken"), ("", "bad_name")):
        with refused(code):
            await players[0].rename(name)
    await players[0].rename("ANA")
    world.disk.delay_s = (0.01, 0.1)
    outcomes = await asyncio.gather(*(outcome(player.rename("Zoë")) for player in players))
    assert sorted(outcomes) == ["name_taken", "name_taken", "ok"]


@simulated
async def test_it_is_no_way_round_a_ban_a_mute_or_the_limit_on_names(world):
    await world.start(names_per_hour=2)
    ana = await world.player("Ana", STRANGER)
    bans = world.server._bans
    bans.put(Ban("name", "mallory"))
    with refused("name_taken"):
        await ana.rename("Mallory")
    bans.put(mute := Ban("mute", "ana"))
    with refused("muted"):
        await ana.rename("Zoë")
    bans.remove(mute.target)
    await ana.rename("Zoë")
    with over("names_per_hour"):
        await ana.rename("Kim")
    bans.put(Ban("name", "zoë"))
    with refused("banned"):
        await world.player("Ana", token=ana.token)
