"""Requests that wait their turn, and are never refused for it."""

import asyncio

import pytest

from tests.sim.scenes import STRANGER, play_round, seated
from tests.sim.world import simulated


def ask_many(peer, count, kind="list", **fields):
    for number in range(count):
        peer.send(kind, id=number, **fields)


@pytest.mark.parametrize(
    ("kind", "fields", "answer", "seconds"),
    [
        ("list", {}, "tables", 1),
        ("list", {"search": "ana"}, "tables", 5),
        ("fetch_shoe", {"table_id": "ab", "shoe": 1}, "error", 5),
        ("list_standings", {}, "standings", 5),
    ],
)
@simulated
async def test_lookups_per_s_holds_trusted_addresses_too(world, kind, fields, answer, seconds):
    await world.start(lookups_per_s=100)
    peers = [await world.peer(f"Peer {number}") for number in range(4)]
    for peer in peers:
        await peer.ask("create")
    for peer in peers:
        ask_many(peer, 25, kind, **fields)
    took_s = await world.until(lambda: all(len(peer.all(answer)) == 25 for peer in peers))
    assert took_s == pytest.approx(seconds, rel=0.15)
    assert all([reply["id"] for reply in peer.all(answer)] == [*range(25)] for peer in peers)


@simulated
async def test_a_search_costs_more_on_a_larger_server(world):
    await world.start(lookups_per_s=70, tables_per_player=300)
    peer = await world.peer("Ana")
    for _ in range(300):
        await peer.ask("create")
        await peer.ask("leave")
    ask_many(peer, 21, search="x")
    assert await world.until(lambda: len(peer.all("tables")) == 21) == pytest.approx(2, rel=0.05)


@simulated
async def test_lookups_per_address_leaves_turns_for_everyone_else(world):
    await world.start(lookups_per_s=100, lookups_per_address=20)
    crowd = [await world.peer(f"Peer {number}", STRANGER) for number in range(20)]
    ana = await world.player("Ana", "192.0.2.99")
    for peer in crowd:
        ask_many(peer, 5, search="x")
    await world.wait(5)
    assert sum(len(peer.all("tables")) for peer in crowd) == pytest.approx(20, abs=1)
    began = world.now
    await ana.tables()
    assert world.now - began < 0.1


@simulated
async def test_moves_do_not_wait_behind_other_peoples_lookups(world):
    await world.start(lookups_per_s=1)
    players = await seated(world, 2)
    ask_many(searcher := await world.peer("Zed"), 100, search="x")
    await play_round(world, players)
    assert len(searcher.all("tables")) == 1


@simulated
async def test_someone_kept_waiting_is_not_blamed_for_silence_or_for_the_backlog(world):
    await world.start(lookups_per_s=5, messages_per_s=20, silence_s=2)
    peer = await world.peer("Ana", STRANGER)
    ask_many(peer, 6, search="x")
    for _ in range(100):  # within its limit, and all read in one go once the searches are done
        await asyncio.sleep(0.06)
        peer.send("ping")
    await world.wait()
    assert (len(peer.all("tables")), len(peer.all("pong")), peer.all("error")) == (6, 100, [])


@simulated
async def test_a_bot_that_moves_as_fast_as_it_is_answered_is_slowed_and_not_dropped(world):
    await world.start(messages_per_s=50)
    bot = await world.player("Bot", STRANGER)
    await bot.create(rules={"penetration": 0})
    began = world.now
    async for asked in bot.decisions():
        if bot.view.round > 100:
            break
        await bot.move(asked, "stand" if "stand" in asked.actions else "ready")
    assert len(bot.machine.sockets) == 1
    assert len(bot.link.written) / (world.now - began) == pytest.approx(50, rel=0.2)
