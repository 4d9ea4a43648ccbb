"""Collisions and faults at a table. The world's ledger also checks every card, credit and view."""

import asyncio
import re
from collections import Counter

import pytest

from holecard_client import Stakes, TableSettings, events, replies
from holecard_protocol.cards import DECK
from holecard_server.engine import dealer, hosting
from tests.sim.scenes import (
    ONE_LOSES,
    TWO_LOSE,
    deal,
    finish_round,
    outcome,
    play_round,
    refused,
    seated,
)
from tests.sim.world import World, simulated


@simulated
async def test_six_bets_in_the_same_instant_all_stand(world):
    players = await seated(world, 6)
    bets = [player.bet(player.asked, 10 + player.seat.number) for player in players]
    assert await asyncio.gather(*bets) == [True] * 6
    await world.wait()
    assert [seat.hands[0].bet for seat in players[0].view.seats] == [10, 11, 12, 13, 14, 15]


def test_of_a_move_and_its_timeout_exactly_one_takes_effect():
    async def race(world, late_s):
        world.stack_shoe("5s Td 6s 9d Ks")
        (ana,) = await seated(world, 1)
        await ana.bet(ana.asked, 10)
        await world.until(lambda: ana.asked)
        asked = ana.asked
        await world.wait(asked.seconds + late_s)
        accepted = await ana.move(asked, "hit")
        await world.wait()
        (moved,) = ana.all(events.Moved)
        assert (moved.action, moved.timeout) == (("hit", False) if accepted else ("stand", True))
        return accepted

    worlds = {late_ms: World() for late_ms in range(-16, 2)}
    results = {world.run(race(world, late_ms / 1000)) for late_ms, world in worlds.items()}
    assert results == {True, False}


@simulated
async def test_a_double_sent_twice_doubles_once(world):
    world.stack_shoe("8s Td 8h 9d 3c 3d 9s 9h")
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    await ana.move(ana.asked, "split")
    twice = [ana.move(ana.asked, "double"), ana.move(ana.asked, "double")]
    assert await asyncio.gather(*twice) == [True, False]
    assert [hand.bet for hand in ana.seat.hands] == [20, 10]  # though the second could double too
    assert ana.seat.player.stack_tenths == 9700


@simulated
async def test_the_round_finishes_when_the_cut_card_comes_out(world):
    (ana,) = await seated(world, 1, {"decks": 1, "penetration": 5})
    await play_round(world, [ana])
    kinds = [type(event) for event in ana.all((events.Settled, events.ShoeRetired))]
    assert kinds == [events.Settled, events.ShoeRetired]
    await play_round(world, [ana])
    assert ana.view.shoe.number == 2


@simulated
async def test_a_shoe_that_runs_dry_deals_no_card_that_is_on_the_table(world):
    (ana,) = await seated(world, 1, {"decks": 1, "penetration": 90})
    await ana.set_bots(5)
    while len(ana.all(events.ShoeRefilled)) < 5:
        await play_round(world, [ana])
        hands = [hand.cards for seat in ana.view.in_round() for hand in seat.hands]
        cards = [card for held in [ana.view.dealer, *hands] for card in held]
        assert len(set(cards)) == len(cards)
    assert ana.view.shoe.seed  # retired, so the ledger has held each card against its order


@pytest.mark.parametrize("preset", ["classic", "vegas"])
def test_games_that_differ_only_in_hidden_cards_send_the_same_bytes(preset):
    async def play(world, hidden):
        world.stack_shoe(f"5s 9h As 4s 8h {hidden[0]} 2c {' '.join(hidden[1:])}")
        ana, ben = await seated(world, 2, {"preset": preset})
        await deal(world, [ana, ben])
        for player in (ana, ben):
            if player.asked and player.asked.kind == "offer":
                await player.move(player.asked, "insurance")
        await world.wait()
        await ana.move(ana.asked, "hit")
        await outcome(ana.move(ana.asked, "split"))
        ben.link.cut()
        cy = await world.player("Cy")
        await cy.join(ana.view.code, watch=True)
        await asyncio.gather(cy.tables(), cy.standings(), outcome(cy.fetch_shoe(cy.view.id, 1)))
        await world.wait(1)
        assert ben.status.state == "online" and not ana.all(events.HoleTurned)
        before = [list(socket.written) for socket in world.machine.sockets]
        await finish_round(world, [ana, ben])
        return before, ana.view.dealer[1]

    one, other = World(), World()
    sent_one, hole_one = one.run(play(one, ["9d", *DECK]))
    sent_other, hole_other = other.run(play(other, ["2d", *reversed(DECK)]))
    assert (hole_one, hole_other) == ("9d", "2d")
    assert sent_one == sent_other


@simulated
async def test_fifty_race_for_six_seats_with_a_slow_store(world):
    (host,) = await seated(world, 1)
    code = host.view.code
    await host.leave()
    racers = [await world.player(f"Racer {number}") for number in range(50)]
    world.disk.delay_s, world.network.delay_s = (0.1, 0.5), (0.001, 0.5)
    outcomes = await asyncio.gather(*(outcome(racer.join(code)) for racer in racers))
    assert Counter(outcomes) == {"ok": 6, "table_full": 44}
    assert sorted(racer.seat.number for racer in racers if racer.view) == [0, 1, 2, 3, 4, 5]


def test_a_join_during_close_table_never_gives_a_seat_at_a_dead_table():
    async def race(world, late_s):
        (ana,), ben = await seated(world, 1), await world.player("Ben")
        code, world.disk.delay_s = ana.view.code, (0.004, 0.004)
        world.loop.call_later(0.005, lambda: asyncio.ensure_future(ana.close_table()))
        await world.wait(0.005 + late_s)
        result = await outcome(ben.join(code))
        await world.wait()
        assert ana.view is None and ben.view is None
        assert len(ben.all(replies.Left)) == len(ben.all(replies.Snapshot))
        assert (await ben.create()).code != code  # and he is free to go elsewhere
        return result

    worlds = {late_ms: World() for late_ms in range(-4, 14)}
    results = {world.run(race(world, late_ms / 1000)) for late_ms, world in worlds.items()}
    assert {"ok", "no_such_table"} <= results <= {"ok", "table_closing", "no_such_table"}


@simulated
async def test_close_table_refuses_joins_and_settles_the_round_first(world):
    world.stack_shoe(ONE_LOSES)
    (ana,), ben = await seated(world, 1), await world.player("Ben")
    await deal(world, [ana])
    await ana.close_table()
    for watch in (False, True):
        with refused("table_closing"):
            await ben.join(ana.view.code, watch=watch)
    await ana.move(ana.asked, "stand")
    (closed,) = ana.all(events.Closed)
    assert closed.standings[0].stack_tenths == 9900
    assert ana.view is None


@pytest.mark.parametrize("way", ["leaves", "expires"])
@simulated
async def test_the_longest_seated_player_becomes_host(world, way):
    ana, ben, cy = await seated(world, 3)
    await ben.leave()
    await ben.join(cy.view.code)  # a lower seat than Cy's, but a later one
    if way == "leaves":
        await ana.leave()
    else:
        await ana.close()
        await world.wait(world.settings.hold_s - 1)
        assert cy.view.host == ana.player_id
    await world.wait(2)
    assert cy.view.host == cy.player_id


@simulated
async def test_leaving_is_no_way_to_a_fresh_stack_or_out_of_a_losing_hand(world):
    world.stack_shoe(TWO_LOSE)
    ana, ben = await seated(world, 2)
    await deal(world, [ana, ben], 400)
    await ana.leave()
    await world.wait()
    await finish_round(world, [ben])
    await ana.join(ben.view.code)
    assert (ana.seat.player.stack_tenths, ana.seat.player.lost) == (6000, 1)


@simulated
async def test_rejoining_within_the_round_gives_the_same_hand(world):
    world.stack_shoe(TWO_LOSE)
    ana, ben = await seated(world, 2)
    await deal(world, [ana, ben], 400)
    await ben.leave()
    await ben.join(ana.view.code)
    assert (ben.seat.player.stack_tenths, ben.seat.hands[0].cards) == (6000, ["Th", "7h"])


def break_hits(world, code):
    """At that table a hit raises, after it has changed the state."""
    answer = dealer.answer

    def broken(game, seat, word, **how):
        answer(game, seat, word, **how)
        if game.view.code == code and word == "hit":
            raise RuntimeError(f"the hole card is {game.state.hole}")

    world.patch.setattr(dealer, "answer", broken)
    world.expects_faults = True


@simulated
async def test_a_table_whose_step_raises_goes_back_to_what_was_saved(world):
    world.stack_shoe("5s Td 4s 9d 2c")
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    break_hits(world, ana.view.code)
    with refused("server_fault"):
        await ana.move(ana.asked, "hit")
    await world.wait()
    assert [notice.kind for notice in ana.all(replies.Notice)] == ["fault"]
    assert not re.search(r"\b9d\b", repr(world.logs)) and "table_fault" in repr(world.logs)
    assert await ana.move(ana.asked, "double")
    assert ana.seat.hands[0].cards == ["5s", "4s", "2c"]
    await world.wait(2 * world.settings.silence_s)
    assert ana.seat.presence == "here"


@simulated
async def test_a_table_that_raises_again_returns_the_bets_and_closes_alone(world):
    world.stack_shoe("5s Td 4s 9d 2c")
    (ana,), ben = await seated(world, 1), await world.player("Ben")
    await ben.create(TableSettings(stakes=Stakes()))
    await deal(world, [ana, ben], 250)
    break_hits(world, ana.view.code)
    for _ in range(2):
        with refused("server_fault"):
            await ana.move(ana.asked, "hit")
    await world.wait()
    (closed,) = ana.all(events.Closed)
    assert (closed.reason, closed.standings[0].stack_tenths) == ("fault", 10_000)
    assert len(ana.all(replies.Notice)) == 2 and ana.view is None
    assert await ben.move(ben.asked, "hit")
    assert not ben.all(replies.Notice)


@simulated
async def test_a_table_whose_timeouts_raise_closes_rather_than_spins(world):
    world.stack_shoe(ONE_LOSES)
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    world.patch.setattr(dealer, "answer", None)
    world.expects_faults = True
    await world.until(lambda: ana.view is None, within_s=120)
    assert ana.all(events.Closed)[0].standings[0].stack_tenths == 10_000


@simulated
async def test_a_table_that_cannot_even_close_sends_its_players_to_the_lobby(world):
    world.stack_shoe("5s Td 4s 9d 2c")
    (ana,) = await seated(world, 1)
    await deal(world, [ana])
    break_hits(world, ana.view.code)
    world.patch.setattr(hosting, "abandon", None)
    for _ in range(2):
        await outcome(ana.move(ana.asked, "hit"))
    await world.wait()
    assert ana.view is None and world.disk.count("tables") == 0
    await ana.create()


@simulated
async def test_an_empty_table_is_still_and_keeps_its_stacks_for_an_hour(world):
    world.stack_shoe(ONE_LOSES)
    (ana,) = await seated(world, 1)
    await play_round(world, [ana])
    table, code = world.saved(ana), ana.view.code
    await ana.leave()
    assert [listing.lasts_s for listing in (await ana.tables()).tables] == [3600]
    last = table.view.seq
    await world.wait(3590)
    assert [listing.lasts_s for listing in (await ana.tables()).tables] == [10]
    assert table.view.seq == last
    await ana.join(code)
    assert ana.seat.player.stack_tenths == 9900
    assert (await ana.tables()).total == 1


@simulated
async def test_after_that_nothing_of_it_is_left(world):
    await world.start(empty_table_s=60)
    (ana,) = await seated(world, 1)
    await play_round(world, [ana])
    code = ana.view.code
    await ana.leave()
    await world.wait(75)
    with refused("no_such_table"):
        await ana.join(code)
    assert (world.disk.count("tables"), world.disk.count("journal")) == (0, 0)


@simulated
async def test_nothing_from_the_first_table_follows_a_player_to_another(world):
    world.stack_shoe(TWO_LOSE)
    ana, ben = await seated(world, 2)
    await deal(world, [ana, ben])
    world.disk.delay_s = (0.02, 0.02)

    async def chatter():
        for _ in range(20):
            await ben.say("still here")

    await asyncio.gather(ana.create(), chatter(), finish_round(world, [ben]))
    await world.wait()
    (left,) = ana.all(replies.Left)
    since = ana.heard[ana.heard.index(left) + 1 :]
    assert isinstance(since[0], replies.Snapshot)
    assert not any(isinstance(message, replies.Chat | events.Settled) for message in since)
    assert ana.view.id != ben.view.id and not ana.seat.hands
    assert ben.all(events.Settled)
