"""What one person's tournaments may cost everyone else, counted in work and not in seconds."""

import asyncio
from collections import Counter

import pytest

from holecard_protocol import wire
from holecard_protocol.replies import Chat
from holecard_server.actor import crowds
from holecard_server.tournament import step
from tests.server.tournament.test_actor import IDLE, code_of
from tests.sim.entrants import entered
from tests.sim.scenes import STRANGER
from tests.sim.tournaments import check_ending
from tests.sim.world import simulated


def hands_dealt(world):
    return sum(table.view.round for table in world.ledger.tables.values())


@pytest.mark.parametrize("room", ["waiting", "results"])
@simulated
async def test_crowd_writes_per_s_has_a_large_room_written_to_in_slices(world, room):
    world.patch.setattr(crowds, "SLICE", 4)
    world.patch.setattr("holecard_server.actor.outbox.SLICE", 4)
    await world.start(crowd_writes_per_s=100)
    entrants, code = await entered(world, 20, start=room == "results", hands=1)
    if room == "results":
        await check_ending(world, entrants, code)
    await world.wait(5)
    encoded = []
    for module in (step.__name__, "holecard_server.tournament.results_chat"):
        world.patch.setattr(f"{module}.encode", lambda m: encoded.append(m) or wire.encode(m))
    writes_at = []
    world.network.tap = lambda _, data: b"chat" in data and writes_at.append(world.now)
    await asyncio.gather(*(entrants[n % 10].ask("say", text=f"line {n}") for n in range(30)))
    await world.wait(5)
    heard = {tuple(line["text"] for line in entrant.all("chat")) for entrant in entrants}
    assert [len(lines) for lines in heard] == [30]
    assert sum(isinstance(message, Chat) for message in encoded) == 30
    assert len(writes_at) <= 20 * 6
    assert max(Counter(writes_at).values()) <= 10 + 2 * 4  # the speakers, and the allowance's burst


@simulated
async def test_chat_per_address_is_shared_by_its_names(world):
    await world.start(chat_per_address=3)
    _, code = await entered(world, 1)
    talkers = [await world.peer(f"Talker {n}", STRANGER) for n in range(4)]
    answers = []
    for talker in [*talkers, await world.peer("Ana", "192.0.2.99")]:
        await talker.ask("enter", code=code)
        answers.append(await code_of(talker.ask("say", text="hello")))
    assert answers == ["ok", "ok", "ok", "chat_per_address", "ok"]


@pytest.mark.parametrize("bots", [2, 17])
@simulated
async def test_a_tournament_left_to_house_bots_ends_at_once_and_people_keep_their_places(
    world, bots
):
    (ana, ben), code = await entered(world, 2, style=IDLE, start=True, bots=bots, hands=100)
    await world.until(lambda: ana.view and ben.view)
    await ana.ask("withdraw")
    dealt = hands_dealt(world)
    await ben.ask("withdraw")
    ana.withdrew = ben.withdrew = True
    books = await check_ending(world, [ana, ben], code)
    assert hands_dealt(world) - dealt <= 6
    assert (books.places[ben.id], books.places[ana.id]) == (bots + 1, bots + 2)


@simulated
async def test_it_plays_on_for_as_long_as_someone_watches(world):
    await world.start(bot_hands_per_s=1)
    (ana,), code = await entered(world, 1, style=IDLE, start=True, bots=5, hands=100, chips=10**6)
    await world.until(lambda: ana.view)
    watcher = await world.peer("Watcher")
    await watcher.ask("join", code=f"{code}-1", watch=True)
    await ana.ask("withdraw")
    await world.wait(8)
    books = world.ledger.tournaments[code]
    assert books.phase == "playing" and hands_dealt(world) >= 7
    await watcher.ask("leave")
    await world.until(lambda: books.phase == "finished", 0.5)


@simulated
async def test_bot_hands_per_s_is_shared_by_all_tables_that_wait_for_nobody(world):
    await world.start(bot_hands_per_s=5)
    settings = {"bots": 17, "hands": 100, "chips": 10**6, "break_s": 0, "decision_s": 120}
    for number in range(5):
        host = await world.peer(f"Host {number}")
        await host.ask("create_tournament", settings=settings)
        await host.ask("start_tournament")
    await world.wait(1)
    before = hands_dealt(world)
    await world.wait(8)
    assert 35 <= hands_dealt(world) - before <= 45


@simulated
async def test_the_room_that_has_been_deserted_most_makes_way(world):
    await world.start(tournaments=3)
    hosts = [await world.peer(name) for name in ("Squatter", "Ana", "Ben")]
    codes = [(await host.ask("create_tournament"))["code"] for host in hosts]
    squatter, ana, _ = hosts

    async def open_one(name):
        answer = await code_of((await world.peer(name)).ask("create_tournament"))
        await world.wait()
        return answer, [world.ledger.tournaments[code].phase for code in codes]

    squatter.link.close()
    await world.wait(4)
    ana.link.close()
    await world.wait(1)
    (await world.peer("Squatter", token=squatter.welcome["token"])).link.close()
    await world.wait()
    assert await open_one("Cy") == ("tournament", ["cancelled", "open", "open"])
    assert await open_one("Dee") == ("tournament", ["cancelled", "cancelled", "open"])
    assert await open_one("Eve") == ("tournaments", ["cancelled", "cancelled", "open"])
