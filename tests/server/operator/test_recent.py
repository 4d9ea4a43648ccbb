"""`admin chat` and `admin players --recent`."""

import json

from holecard_client import Client
from holecard_protocol.requests import PAGE_PLAYERS
from tests import support
from tests.server.operator.test_hands import logged
from tests.server.operator.test_moderation import FAR, admin, at_the_house_table
from tests.sim.entrants import entered
from tests.sim.world import simulated


async def chat(world, who):
    rows = (await admin(world, "chat", who))["rows"]
    return [(row["where"], row["name"], row["text"]) for row in rows]


async def leavers(world):
    rows = (await admin(world, "recent")).get("rows", [])
    return [(row["name"], row["address"], row["banned"]) for row in rows]


@simulated
async def test_chat_is_found_by_place_and_by_either_name(world):
    ana, ben = await at_the_house_table(world)
    code = ana.view.code
    await ana.say("One")
    await ben.say("Two")
    await ana.rename("Zed")
    await ana.leave()
    await ana.say_in_lobby("Three")
    one, two, three = (code, "Ana", "One"), (code, "Ben", "Two"), ("lobby", "Zed", "Three")
    assert await chat(world, code.lower()) == [one, two]
    assert await chat(world, "ZED") == [one, three]
    assert await chat(world, "Ana") == [one]
    assert await chat(world, "Lobby") == [three]
    assert not any("Three" in str(line) for line in world.logs)


@simulated
async def test_a_tournaments_code_finds_its_chat_and_its_rounds(world):
    await world.start(operator_key="")
    (host, _), code = await entered(world, 2, style={"think_s": 0.5}, hands=5)
    await host.ask("say", text="Before")
    await host.ask("start_tournament")
    await world.wait(1)
    await host.ask("say", text="During")
    await world.wait(200)
    await host.ask("say", text="After")
    said = [(where, text) for where, _, text in await chat(world, code)]
    assert said == [(code, "Before"), (f"{code}-1", "During"), (code, "After")]
    rows = await logged(world, table=code)
    rounds = [(row["code"], row["round"]) for row in rows if "button" in row]
    assert rounds and rounds == [(f"{code}-1", n + 1) for n in range(len(rounds))]


@simulated
async def test_recent_chat_drops_the_oldest_first(world):
    await world.start(recent_chat=2, operator_key="")
    ana = await world.player("Ana")
    for text in "abc":
        await ana.say_in_lobby(text)
    assert [text for _, _, text in await chat(world, "Ana")] == ["b", "c"]


@simulated
async def test_recent_players_drops_the_oldest_first_and_shows_only_those_who_are_gone(world):
    await world.start(recent_players=3, operator_key="")
    for name in ("Ana", "Ben", "Cleo"):
        await (last := await world.player(name)).close()
        await world.wait()
    await world.player("Cleo", token=last.token)
    await world.player("Mal", FAR)
    await admin(world, "ban", "Mal")
    assert await leavers(world) == [("Mal", FAR, True), ("Ben", "127.0.0.1", False)]


@simulated
async def test_recent_s_ends_both_though_nobody_asks(world):
    await world.start(recent_s=30, operator_key="")
    ana = await world.player("Ana")
    await ana.say_in_lobby("Hello")
    await ana.close()
    await world.wait(20)
    assert await chat(world, "Ana") and await leavers(world)
    await world.wait(25)
    recent = world.server._connections.admission.recent
    assert not recent.chat and not recent.leavers


async def test_chat_is_printed_whole_and_as_text():
    async with support.serving(chat_per_minute=10**6) as server:
        at = ("--server", server.address)
        assert await support.admin("players", "--recent", *at) == "Nobody has left lately."
        async with Client(server.address, "Jo Ann") as jo:
            await jo.create()
            for number in range(PAGE_PLAYERS + 5):
                await jo.say(f"\x1b[2J{number}\n\u202e" + "é" * 280)
        shown = await support.admin("chat", "“Jo", "Ann”", *at)
        assert len(shown.splitlines()) == 1 + PAGE_PLAYERS + 5
        assert shown.replace("\n", "").isprintable()
        (row,) = json.loads(await support.admin("players", "--recent", "--json", *at))
        assert list(row) == ["name", "address", "left", "banned"]
