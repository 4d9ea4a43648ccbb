"""Links that drop, flap, go silent or misbehave."""

import pytest

from holecard_client import events, replies
from tests.sim.network import KERNEL_BYTES
from tests.sim.peer import line
from tests.sim.scenes import (
    ONE_LOSES,
    STRANGER,
    TWO_LOSE,
    deal,
    finish_round,
    play_round,
    refused,
    seated,
)
from tests.sim.world import World, simulated


@simulated
async def test_resuming_before_the_server_has_noticed_the_drop(world):
    world.stack_shoe(TWO_LOSE)
    ana, ben = await seated(world, 2)
    await deal(world, [ana, ben])
    old = ana.link
    old.go_silent()
    old.close()
    await world.wait(1)
    assert ana.link is not old and ana.status.state == "online"
    old.come_back()  # the server now hears the old link end
    await world.wait(2 * world.settings.silence_s)
    assert not ben.all(events.PresenceChanged)
    assert await ana.move(ana.asked, "stand")


def test_resuming_after_any_one_event_gives_the_view_of_one_who_never_dropped():
    async def play(world, drop_after):
        world.stack_shoe("8s Th As 8h 7h 6d 3c Kd 9s")
        ana, ben = await seated(world, 2, {"preset": "vegas"})
        first, answered = ana.view.seq, []

        def drop(message):
            if isinstance(message, events.Event) and message.seq == first + drop_after:
                ana.link.cut()

        ana.listen(drop)
        await ana.bet(ana.asked, 10)
        await world.wait()
        await ben.bet(ben.asked, 10)
        for player, action in [
            (ana, "insurance"), (ben, "decline"),
            (ana, "split"), (ana, "double"), (ana, "stand"), (ben, "stand"),
        ]:  # fmt: skip
            await world.wait(1.5)
            assert ana.view == ben.view
            answered.append(await player.move(player.asked, action))
        await world.wait(1.5)
        assert all(answered) and ana.view == ben.view
        assert ana.seat.player.stack_tenths == 10_000 + 200 + 100 - 50
        return len(ana.machine.sockets) > 1

    drops = 0
    while (world := World()).run(play(world, drops + 1)):
        drops += 1
    assert drops > 20


@simulated
async def test_the_open_decision_is_asked_again_after_a_drop(world):
    world.stack_shoe(ONE_LOSES)
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    decisions = ana.decisions()
    before = await anext(decisions)
    ana.link.cut()
    assert await anext(decisions) == before


@simulated
async def test_a_link_that_flaps_all_through_a_turn_moves_the_deadline_once(world):
    world.stack_shoe(TWO_LOSE)
    ana, ben = await seated(world, 2)
    await deal(world, [ana, ben])
    began = world.now
    while not ben.all(events.Moved):
        ana.link.cut()
        await world.wait(1)
    assert len(ben.all(events.PresenceChanged)) > 20
    assert [clock.grace for clock in ben.all(events.ClockSet) if clock.grace] == [True]
    assert world.now - began == pytest.approx(30 + 30, abs=1.5)


@simulated
async def test_both_ends_notice_a_silent_link(world):
    ana, ben = await seated(world, 2)
    link = ana.link
    link.go_silent()
    await world.wait(world.settings.silence_s + 0.1)
    assert link.closed and "reconnecting" in [getattr(m, "state", "") for m in ana.heard]

    await world.wait(1)
    ana.link.go_silent()
    ana.machine.alive = False
    await world.wait(world.settings.silence_s + 0.1)
    assert ben.view.seats[0].presence == "away"


@simulated
async def test_a_held_seat_is_not_waited_for_and_expires_in_the_end(world):
    ana, ben = await seated(world, 2)
    await ana.close()
    await world.wait()
    await play_round(world, [ben])
    assert ben.view.seats[0].hands == []
    took_s = await world.until(lambda: ben.view.seats[0] is None, within_s=310)
    assert took_s > 295
    assert ben.all(events.PresenceChanged)[-1].reason == "expired"
    assert (await world.player("Ana", token=ana.token)).view is None


@simulated
async def test_an_unknown_token_is_refused_and_the_held_seat_is_untouched(world):
    ana, ben = await seated(world, 2)
    await ana.close()
    await world.wait()
    last = ben.view.seq
    for token in ("0" * 32, ben.token):
        with refused("bad_token"):
            await world.player("Ana", token=token)
    await world.wait()
    assert ben.view.seq == last
    assert (await world.player("Ana", token=ana.token)).seat.number == 0


@simulated
async def test_an_expired_token_is_refused_and_the_name_can_be_taken_afresh(world):
    await world.start()
    ana = await world.player("Ana")
    await ana.close()
    await world.wait(2)
    world.skipped_s += world.settings.guest_name_s
    with refused("bad_token"):
        await world.player("Ana", token=ana.token)
    assert (await world.player("Ana")).player_id != ana.player_id


@simulated
async def test_of_two_consoles_with_one_token_the_newer_wins_once(world):
    older, ben = await seated(world, 2)
    newer = await world.player("Ana", token=older.token)
    await world.wait(60)
    assert (older.status.state, older.status.error.code) == ("closed", "displaced")
    assert (len(older.machine.sockets), len(newer.machine.sockets)) == (1, 1)
    assert not ben.all(events.PresenceChanged)
    await play_round(world, [newer, ben])


@simulated
async def test_a_client_that_stops_reading_is_dropped_at_the_backlog_and_nobody_waits(world):
    await world.start(backlog_bytes=65_536, chat_per_minute=10_000)
    ana, ben = await seated(world, 2)
    link, served = ben.link, ben.link.peer
    link.pause_reading()
    start = len(served.written)
    while not served.closed:
        began = world.now
        await ana.say("x" * 300)
        assert world.now - began < 0.01
    unread = sum(map(len, served.written[start:])) - KERNEL_BYTES
    assert 65_536 < unread < 65_536 + 400
    await world.until(lambda: ben.link is not link and ben.view == ana.view)
    await play_round(world, [ana, ben])


@simulated
async def test_a_full_table_that_splits_and_settles_at_once_drops_nobody(world):
    await world.start(backlog_bytes=65_536)
    world.stack_shoe("8s " * 6 + "6d " + "8h " * 6 + "Td " + "8c 8d 8c 8d 8c 8d " * 6 + "Ks")
    players = await seated(world, 6, {"resplits": 2})
    for number in range(world.settings.spectators):
        players.append(await world.player(f"Watcher {number}"))
        await players[-1].join(players[0].view.code, watch=True)
    await deal(world, players[:6])
    while players[0].view.phase == "playing":
        (player,) = [player for player in players if player.asked]
        await player.move(player.asked, "split" if "split" in player.asked.actions else "stand")
    await world.wait()
    assert [len(seat.hands) for seat in players[-1].view.seats] == [4] * 6
    assert all(len(player.machine.sockets) == 1 and not player.link.closed for player in players)


@pytest.mark.parametrize(
    ("data", "limit"),
    [
        pytest.param(line("ping") * 1000, "messages_per_s", id="floods"),
        pytest.param(b"", "hello_s", id="never says hello"),
        pytest.param(b"x" * 100_000, "line_bytes", id="sends a line with no end"),
    ],
)
@simulated
async def test_a_misbehaving_client_is_refused_at_no_cost_to_others(world, data, limit):
    world.stack_shoe(ONE_LOSES)
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    pest = await world.peer(address=STRANGER)
    pest.link.write(data)
    began = world.now
    await finish_round(world, [ana])
    assert world.now - began < 0.05
    await world.until(lambda: pest.link.closed, within_s=11)
    assert (pest.heard[-1]["limit"], pest.heard[-1]["closing"]) == (limit, True)


@simulated
async def test_a_trusted_flood_takes_turns_with_other_connections(world):
    await world.start()
    flood, other = await world.peer("Flood"), await world.peer("Other")
    order = []
    tap = world.network.tap
    world.network.tap = lambda socket, data: (order.append(socket.peer), tap(socket, data))
    flood.link.write(line("ping") * 1000)
    other.send("ping")
    await world.wait()
    assert len(flood.all("pong")) == 1000
    assert order.index(other.link) < 100


@simulated
async def test_a_fresh_console_resumes_at_the_table_where_the_player_sat_last(world):
    ana, ben = await seated(world, 2)
    await ana.close()
    elsewhere = await world.peer("Ana", token=ana.token, table="")
    code = (await elsewhere.ask("create"))["view"]["code"]
    elsewhere.link.close()
    await ben.leave()  # news from the table where her old seat is still held
    await world.wait()
    assert (await world.player("Ana", token=ana.token)).view.code == code


@simulated
async def test_a_stopping_server_says_so_and_play_resumes_on_restart(world):
    world.stack_shoe(ONE_LOSES)
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    asked = ana.asked
    await world.stop()
    assert [notice.kind for notice in ana.all(replies.Notice)] == ["shutdown"]
    await world.start()
    assert await ana.move(asked, "stand")
