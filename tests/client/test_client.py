"""The client library against the real server, in the fake world."""

import asyncio
import itertools

import numpy as np
import pytest

from holecard_client import Disconnected, Stakes, Status, TableSettings, events, replies
from holecard_client.session import BACKOFF_S
from holecard_protocol import requests
from holecard_server.engine import seating
from tests.sim.scenes import ONE_LOSES, deal, over, play_round, refused, seated
from tests.sim.world import simulated


def states(player):
    return [status.state for status in player.all(Status)]


async def watcher(world, host):
    cy = await world.player("Cy")
    await cy.join(host.view.code, watch=True)
    return cy


@simulated
async def test_a_first_connection_that_fails_is_reported_at_once(world):
    with pytest.raises(Disconnected, match="no server is listening"):
        await world.player("Ana")
    assert len(world.network.dialled) == 1


@simulated
async def test_it_comes_back_with_backoff_and_says_so(world):
    (ana,) = await seated(world, 1)
    world.crash()
    world.network.dialled.clear()
    times = [world.now]
    await world.wait(60)
    times += [when for when, _, _ in world.network.dialled]
    waits = [later - earlier for earlier, later in itertools.pairwise(times)]
    for tries, wait_s in enumerate(waits):
        longest_s = min(BACKOFF_S[0] * 2**tries, BACKOFF_S[1])
        assert longest_s / 4 <= wait_s <= longest_s + 0.01
    await world.start()
    await world.wait(BACKOFF_S[1] + 0.1)
    assert states(ana) == ["online", "reconnecting", "online"]
    await play_round(world, [ana])


@simulated
async def test_clients_that_drop_together_do_not_come_back_together(world):
    await world.start()
    for number in range(20):
        await world.player(f"Player {number}")
    world.crash()
    world.network.dialled.clear()
    await world.wait(10)
    times = [when for when, _, _ in world.network.dialled]
    assert len(set(times)) == len(times) > 100


@simulated
async def test_it_gives_up_after_reconnect_s_and_fails_what_was_waiting(world):
    await world.start()
    ana = await world.player("Ana", reconnect_s=20)
    world.crash()
    began = world.now
    with pytest.raises(Disconnected):
        await ana.tables()
    assert 20 <= world.now - began <= 20 + BACKOFF_S[1] + 0.1
    assert states(ana) == ["online", "reconnecting", "closed"]


@simulated
async def test_an_idle_client_keeps_its_link(world):
    await world.start(silence_s=1)
    ana = await world.player("Ana")
    await world.wait(60)
    assert states(ana) == ["online"]


@simulated
async def test_a_request_that_was_lost_is_sent_again(world):
    world.stack_shoe(ONE_LOSES)
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    ana.link.go_silent()
    assert await ana.move(ana.asked, "stand")
    assert len(ana.machine.sockets) == 2


@simulated
async def test_a_request_whose_answer_was_lost_acts_once(world):
    world.stack_shoe("2s Td 3s 9d 2c 2d")
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    ana.link.pause_reading()
    await ana.move(ana.asked, "hit")
    assert len(ana.machine.sockets) == 2
    assert ana.seat.hands[0].cards == ["2s", "3s", "2c"]


@pytest.mark.parametrize("enter", ["create", "quick_join"])
@simulated
async def test_a_new_table_whose_answer_was_lost_is_made_once(world, enter):
    await world.start()
    ana = await world.player("Ana")
    ana.link.pause_reading()
    await getattr(ana, enter)()
    assert ana.seat.presence == "here" and len(world.ledger.tables) == 1


@simulated
async def test_chat_is_not_said_twice(world):
    ana, ben = await seated(world, 2)
    ana.link.pause_reading()
    with pytest.raises(Disconnected):
        await ana.say("hello")
    await world.wait(1)
    assert len(ben.all(replies.Chat)) == 1


@simulated
async def test_a_displaced_client_stops_and_says_why(world):
    (ana,) = await seated(world, 1)
    await world.player("Ana", token=ana.token)
    await world.wait()
    with refused("displaced"):
        await anext(ana.decisions())
    with refused("displaced"):
        await ana.tables()


@simulated
async def test_a_refusal_that_would_only_be_repeated_ends_the_retries(world):
    (ana,) = await seated(world, 1)
    await world.stop()
    await world.start(password="new")
    await world.wait(60)
    assert ana.status.error.code == "bad_password"
    assert len(ana.machine.sockets) == 2


@simulated
async def test_a_spectator_comes_back_as_one_before_any_resent_request(world):
    (ana,) = await seated(world, 1)
    cy = await watcher(world, ana)
    cy.link.cut()
    assert [player.name for player in await cy.standings()] == ["Ana"]
    assert cy.view == ana.view and cy.seat is None


@simulated
async def test_a_spectator_who_leaves_while_reconnecting_stays_gone(world):
    (ana,) = await seated(world, 1)
    cy = await watcher(world, ana)
    cy.link.cut()
    await cy.leave()
    assert cy.view is None
    await world.wait()
    assert cy.view is None and (await cy.tables()).tables[0].watching == 0


@simulated
async def test_a_spectator_who_was_refused_a_seat_is_not_seated_by_a_drop(world):
    ana, ben = await seated(world, 2, seats=2)
    cy = await watcher(world, ana)
    with refused("table_full"):
        await cy.join(ana.view.code)
    await ben.leave()
    cy.link.cut()
    await world.wait(1)
    assert cy.view == ana.view and cy.seat is None


@simulated
async def test_someone_waiting_for_a_seat_still_is_after_a_drop(world):
    world.stack_shoe("Ts Th Td 7s 7h 9d")
    (ana,), ben = await seated(world, 1, seats=2), await world.player("Ben")
    await ana.set_bots(1)
    await deal(world, [ana])
    await ben.join(ana.view.code)
    ben.link.cut()
    await world.wait(1)
    await ana.move(ana.asked, "stand")
    await world.wait()
    assert ben.seat.number == 1


@simulated
async def test_a_spectator_whose_table_closed_meanwhile_is_told(world):
    (ana,) = await seated(world, 1)
    cy = await watcher(world, ana)
    cy.link.go_silent()
    await ana.close_table()
    await world.until(lambda: cy.view is None)
    assert cy.all(replies.Left)[0].reason == "closed"


@simulated
async def test_a_fault_while_resuming_does_not_leave_a_stale_view(world):
    world.stack_shoe(ONE_LOSES)
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    sit = seating.sit
    world.patch.setattr(seating, "sit", lambda *_: world.patch.setattr(seating, "sit", sit) + 1)
    world.expects_faults = True
    ana.link.cut()
    await world.wait(2)
    assert "table_fault" in repr(world.logs)
    assert await ana.move(ana.asked, "stand")


@simulated
async def test_a_bot_plays_from_decisions_and_rebuys_until_its_table_closes(world):
    world.stack_shoe(f"{ONE_LOSES} " * 3)
    (ana,) = await seated(world, 1)
    async for asked in ana.decisions():
        if asked.kind == "turn":
            await ana.move(asked, "stand")
        elif ana.view.round <= 3:
            await ana.bet(asked, asked.max_bet)
        else:
            await ana.close_table()
    (standing,) = ana.all(events.Closed)[0].standings
    assert (standing.lost, standing.rebuys) == (3, 3)


@pytest.mark.parametrize(("rebuy", "rebuys"), [(False, True), (True, False)])
@simulated
async def test_decisions_end_when_the_credits_do_and_cannot_be_bought(world, rebuy, rebuys):
    world.stack_shoe(ONE_LOSES)
    await world.start()
    ana = await world.player("Ana")
    await ana.create(TableSettings(stakes=Stakes(starting_credits=100, rebuys=rebuys)))
    async with asyncio.timeout(5):
        async for asked in ana.decisions(rebuy=rebuy):
            await (ana.bet(asked, 100) if asked.kind == "bet" else ana.move(asked, "stand"))
    assert (ana.seat.player.stack_tenths, ana.seat.player.lost) == (0, 1)


@simulated
async def test_numpys_values_are_sent_as_pythons_own(world):
    world.stack_shoe(ONE_LOSES)
    await world.start()
    ana = await world.player("Ana")
    settings = TableSettings(seats=np.uint8(2), stakes=Stakes(), listed=np.False_)
    view = await ana.create(settings, {"decks": np.int32(2), "H17": np.True_})
    assert (len(view.seats), view.rules.decks, view.settings.listed) == (2, 2, False)
    decisions = ana.decisions()
    asked = await anext(decisions)
    for amount in (np.float64(10.5), np.array([10, 20]), object()):
        with refused("bad_message"):
            await ana.bet(asked, amount)
    assert await ana.bet(asked, np.int64(10))
    assert await ana.move(await anext(decisions), np.str_("stand"))
    assert ana.seat.hands[0].bet == 10


@simulated
async def test_an_async_listener_is_run_and_its_faults_are_reported(world):
    (ana,), reported, heard = await seated(world, 1), [], []
    world.patch.setattr(world.loop, "call_exception_handler", reported.append)

    async def listener(message):
        await asyncio.sleep(0.1)
        heard.append(message)
        raise ZeroDivisionError

    at_once = []
    stop = ana.listen(listener)
    ana.listen(at_once.append)
    await ana.say("hello")
    await world.wait(1)
    stop()
    assert at_once and sorted(map(id, heard)) == sorted(map(id, at_once))
    assert [type(context["exception"]) for context in reported] == [ZeroDivisionError] * len(heard)


@simulated
async def test_a_listener_that_raises_costs_nobody_else_anything(world):
    (ana,), reported = await seated(world, 1), []
    world.patch.setattr(world.loop, "call_exception_handler", reported.append)
    ana.listen(lambda message: 1 / 0)
    await play_round(world, [ana])
    assert {type(context["exception"]) for context in reported} == {ZeroDivisionError}


@simulated
async def test_what_cannot_be_sent_is_refused_without_losing_the_link(world):
    (ana,) = await seated(world, 1)
    with over("line_bytes"):
        await ana.create(TableSettings(name="x" * 5000))
    with refused("bad_message"):
        await ana.say("\ud800")
    assert states(ana) == ["online"]


@simulated
async def test_closing_ends_every_task_and_what_was_waiting(world):
    (ana,) = await seated(world, 1)
    world.crash()
    waiting = asyncio.create_task(ana.tables())
    await world.wait(1)
    await ana.close()
    with pytest.raises(Disconnected):
        await waiting
    world.network.dialled.clear()
    await world.wait(60)
    assert not world.network.dialled


@simulated
async def test_a_pledge_that_leaving_overtakes_is_no_error_of_the_players(world):
    (ana,) = await seated(world, 1)
    ben = await world.player("Ben")
    ben._session.send(requests.Join(ana.view.code))
    ben._session.send(requests.Leave())
    await world.wait(1)
    assert ben.all(replies.Snapshot) and ben.all(replies.Left)
    assert ben.all(replies.Error) == []


@simulated
async def test_it_pledges_again_after_a_restart_ahead_of_a_bet_that_is_resent(world):
    (ana,) = await seated(world, 1)
    world.crash()
    betting = asyncio.create_task(ana.bet(ana.asked, 10))
    await world.wait(1)
    await world.start()
    await betting
    await world.wait(2)
    assert [bool(share.entropy) for share in ana.all(events.Shuffled)[0].shares] == [True]


@simulated
async def test_the_refusal_of_a_request_that_was_given_up_reaches_no_listener(world):
    (ana,) = await seated(world, 1)
    asking = asyncio.create_task(ana.fetch_shoe(ana.view.id, 1))
    await asyncio.sleep(0)  # it is sent
    asking.cancel()
    await world.wait(1)
    assert ana.all(replies.Error) == []
