"""One seat for a name, room for new tables, and tables that newcomers should not be sent to."""

import asyncio

import pytest

from holecard_client import Stakes, TableSettings
from tests.sim.scenes import ONE_LOSES, TWO_LOSE, deal, outcome, over, seated
from tests.sim.world import simulated


def seats_of(world, player_id):
    views = [table.view for table in world.ledger.tables.values()]
    seats = [(view.code, view.seat_of(player_id)) for view in views if view.phase != "closed"]
    return [code for code, seat in seats if seat and seat.presence != "left"]


def open_codes(world):
    return {t.view.code for t in world.ledger.tables.values() if t.view.phase != "closed"}


async def in_the_lobby_again(world, peer):
    peer.link.cut()
    return await world.peer(peer.welcome["name"], token=peer.welcome["token"], table="")


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("how", ["create", "join"])
@simulated
async def test_sitting_down_gives_up_any_other_seat(world, how, restart):
    await world.start()
    ana = await world.peer("Ana")
    for number in range(4):
        host = await world.player(f"Host {number}")
        fields = {"code": (await host.create()).code} if how == "join" else {}
        code = (await ana.ask(how, **fields))["view"]["code"]
        await world.wait()
        assert seats_of(world, ana.welcome["player"]) == [code]
        if restart:
            world.crash()
            await world.start()
        ana = await in_the_lobby_again(world, ana)
    back = await world.peer("Ana", token=ana.welcome["token"])
    assert back.welcome["table"] == code


@simulated
async def test_watching_or_being_refused_keeps_a_held_seat(world):
    (ben,) = await seated(world, 1, seats=1)
    ana = await world.peer("Zoe")
    held = (await ana.ask("create"))["view"]["code"]
    ana = await in_the_lobby_again(world, ana)
    assert (await ana.ask("join", code=ben.view.code))["code"] == "table_full"
    assert (await ana.ask("join", code=ben.view.code, watch=True))["type"] == "snapshot"
    await world.wait()
    assert seats_of(world, ana.welcome["player"]) == [held]


@simulated
async def test_a_hand_at_the_seat_that_is_given_up_stands_and_is_settled(world):
    world.stack_shoe(ONE_LOSES)
    (ana,) = await seated(world, 1, decision_s=0)
    await deal(world, [ana])
    first = world.saved(ana)
    again = await world.peer("Ana", token=ana.token, table="")
    await again.ask("create")
    await world.wait()
    assert first.books.rounds_played[ana.player_id] == 1 and not first.view.occupied()


@pytest.mark.parametrize("slow_s", [0, 0.03])
@simulated
async def test_of_two_connections_that_race_to_sit_the_newer_keeps_its_seat(world, slow_s):
    await world.start()
    first, second = [(await (await world.player(name)).create()).code for name in ("Ben", "Cy")]
    older = await world.peer("Ana")
    world.disk.delay_s = (0, slow_s)
    older.send("join", code=first)
    newer = await world.peer("Ana", token=older.welcome["token"], table="")
    await newer.ask("join", code=second)
    await world.wait(1)
    assert seats_of(world, older.welcome["player"]) == [second]


@simulated
async def test_a_player_at_their_limit_loses_their_longest_empty_table(world):
    await world.start(tables_per_player=3)
    ana, ben = await world.player("Ana"), await world.player("Ben")
    others = (await ben.create()).code
    oldest, _, third = [(await ana.create()).code for _ in range(3)]
    await ben.join(oldest)
    await ben.leave()  # so it is the one that emptied last
    fourth = (await ana.create()).code
    assert open_codes(world) == {others, oldest, third, fourth}
    for _ in range(20):
        await ana.create()
    assert len(open_codes(world)) == 4 and others in open_codes(world)


@pytest.mark.parametrize("restart", [False, True])
@simulated
async def test_a_full_server_closes_its_longest_empty_table_and_no_other(world, restart):
    await world.start(tables=3)
    ana, ben, cy, dee = [await world.player(name) for name in ("Ana", "Ben", "Cy", "Dee")]
    held = (await ben.create()).code
    await ben.close()
    await ana.create()
    newer = (await ana.create()).code
    await ana.leave()
    if restart:
        await world.stop()
        await world.start()
        await world.wait(5)
    made = (await cy.create()).code
    assert open_codes(world) == {held, newer, made}
    await ana.quick_join("credits")
    with over("tables"):
        await dee.create()
    assert open_codes(world) == {held, made, ana.view.code}


@simulated
async def test_a_crowd_shares_out_the_room_that_empty_tables_make(world):
    await world.start(tables=3)
    players = [await world.player(f"Player {number}") for number in range(12)]
    for _ in range(3):
        await players[0].create()
    await players[0].leave()
    world.disk.delay_s = (0, 0.05)
    outcomes = await asyncio.gather(*(outcome(player.create()) for player in players))
    await world.wait(1)
    assert outcomes.count("ok") == 3 == len(open_codes(world))


@pytest.mark.parametrize("how", ["closes", "goes silent", "is lost in a restart"])
@simulated
async def test_someone_present_becomes_host_soon_after_the_host_pauses_and_drops(world, how):
    ana, ben, cy = await seated(world, 3)
    await ana.pause()
    await ben.close()
    if how == "closes":
        await ana.close()
    else:
        ana.machine.alive = False
        ana.link.go_silent()
    if how == "is lost in a restart":
        world.crash()
        await world.start()
    await world.until(lambda: cy.view.host == cy.player_id, within_s=30)
    await cy.pause(False)


@simulated
async def test_a_host_who_is_soon_back_stays_host(world):
    ana, ben = await seated(world, 2)
    await ana.pause()
    ana.link.cut()
    await world.wait(60)
    assert ben.view.host == ana.player_id


@simulated
async def test_a_newcomer_to_a_table_whose_host_is_long_gone_becomes_host(world):
    (ana,) = await seated(world, 1)
    code = ana.view.code
    await ana.pause()
    await ana.close()
    await world.wait(100)
    ben = await world.player("Ben")
    assert (await ben.join(code)).host == ben.player_id


@simulated
async def test_a_pause_is_lifted_for_someone_who_waits_for_a_seat_with_the_host_gone(world):
    world.stack_shoe(TWO_LOSE)
    (ana,), ben = await seated(world, 1, seats=2), await world.player("Ben")
    code = ana.view.code
    await ana.set_bots(1)
    await deal(world, [ana])
    await ana.pause()
    await ana.close()
    await ben.join(code)
    assert not ben.seat
    await world.until(lambda: not ben.view.paused, within_s=30)
    await world.until(lambda: ben.asked, within_s=65)  # the host's clock, and their grace


@pytest.mark.parametrize("listed", [False, True])
@simulated
async def test_an_absent_host_is_replaced_when_someone_holds_up_a_table_with_no_clock(
    world, listed
):
    world.stack_shoe("Ts Th Tc Td 7s 7h 7c 9d")
    ana, ben, cy = await seated(world, 3, decision_s=0, listed=listed)
    await deal(world, [ana, ben, cy])
    await ana.move(ana.asked, "stand")
    await ben.move(ben.asked, "stand")
    await ana.close()
    assert await world.until(lambda: ben.view.host == ben.player_id, within_s=62) > 55
    await ben.kick("Cy")
    assert ben.view.round == 2


@pytest.mark.parametrize("restart", [False, True])
@simulated
async def test_quick_join_skips_a_table_while_a_decision_has_been_open_for_a_minute(world, restart):
    world.stack_shoe("2s Td 3s 9d 2h 2c")
    await world.start()
    ana = await world.player("Ana")
    await ana.create(TableSettings(stakes=Stakes(), decision_s=0))
    await deal(world, [ana])
    if restart:
        world.crash()
        await world.start()

    async def is_chosen(name):
        newcomer = await world.player(name)
        view = await newcomer.quick_join()
        await newcomer.leave()
        return view.code == ana.view.code

    await world.wait(55)
    assert await is_chosen("Ben")
    await world.wait(6)
    assert not await is_chosen("Cy")
    assert (await ana.tables()).total == 1
    await ana.move(ana.asked, "hit")
    assert await is_chosen("Dee")
