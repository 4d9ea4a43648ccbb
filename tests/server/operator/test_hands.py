"""The hand log, and `admin hands`."""

import asyncio
import io
import json

import pytest
from click.testing import CliRunner

from holecard_client import Client, Stakes, TableSettings
from holecard_client.cli import main as holecard
from holecard_client.history.writer import HandHistory
from holecard_protocol.requests import Admin
from holecard_server.cli import main
from holecard_server.storage.sqlite.hand_log import SHEET_ROUNDS
from tests.sim.disk import COMMIT_MOMENTS
from tests.sim.world import simulated
from tests.support import admin, serving

CREDITS = TableSettings(stakes=Stakes(starting_credits=10**6), decision_s=0)


async def play(client, rounds, stop_at_turn=False):
    """Returns as betting opens again, or else at a turn after those rounds."""
    last = client.view.round + rounds
    async for asked in client.decisions():
        if client.view.round >= last and (asked.kind == "turn" or not stop_at_turn):
            return
        if asked.kind == "bet":
            await client.bet(asked, asked.min_bet + client.view.round % 3)
        else:
            wanted = ("split", "insurance", *("double", "hit", "stand")[asked.decision % 3 :])
            await client.move(
                asked, next((a for a in wanted if a in asked.actions), asked.actions[-1])
            )


def rounds_in(lines):
    return [line for line in lines if "seats" in line]


def parsed(text):
    return [json.loads(line) for line in text.splitlines()]


def timeless(lines):
    return [line | {"time": None} for line in rounds_in(lines)]


async def logged(world, name="", table="", for_s=None):
    """Not over the network, where the ledger objects to any card outside an event."""
    lines, start = [], "0 0"
    while start:
        request = Admin("", "hands", name, table=table, for_s=for_s, start=map(int, start.split()))
        page = await world.server._operator._hands.page(request)
        lines, start = lines + json.loads(json.dumps(page.rows)), page.message
    return lines


async def numbers(world, *given, **named):
    return [line["round"] for line in rounds_in(await logged(world, *given, **named))]


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
async def test_what_admin_prints_is_what_the_player_saw_and_passes_verify(kind, request, tmp_path):
    store = request.getfixturevalue("database") if kind == "postgresql" else tmp_path / "game.db"
    settings = {"store": str(store), "power_safe": False}
    async with serving(**settings) as server, Client(server.address, "Jo Ann") as jo:
        HandHistory(jo, own := io.StringIO())
        await jo.create(CREDITS, {"decks": 1})
        await jo.set_bots(4)
        await play(jo, SHEET_ROUNDS + 6)  # more than a sheet, and more than a page
        code = jo.view.code
        await jo.close_table()
    async with serving(**settings) as server:
        at = ("--server", server.address)
        text = await admin("hands", "--player", "jo", "ANN", "--since", "1", "day", *at)
        of_table = parsed(await admin("hands", "--table", code.lower(), *at))
        assert "no such round" in await admin("hands", "--player", "Jo Ann", "--table", "X", *at)
        assert "--player NAME" in await admin("hands", *at, status=2)
    assert timeless(parsed(text)) == timeless(parsed(own.getvalue()))
    assert len(rounds_in(of_table)) == SHEET_ROUNDS + 6

    (file := tmp_path / "hands.jsonl").write_text(text + "\n")
    assert CliRunner().invoke(main, ["replay", str(file), "--json"]).exit_code == 0

    def verify():
        return CliRunner().invoke(holecard, ["verify", str(file), "--json"])

    ran = await asyncio.to_thread(verify)
    statuses = {shoe["status"] for shoe in json.loads(ran.stdout)["shoes"]}
    assert (ran.exit_code, statuses) == (0, {"consistent"})
    file.write_text(text.replace('"position": 0', '"position": 1', 1) + "\n")
    assert (await asyncio.to_thread(verify)).exit_code == 1


@simulated
async def test_nothing_is_given_away_of_a_shoe_or_a_round_in_play(world):
    await world.start()
    ana = await world.player("Ana")
    HandHistory(ana, own := io.StringIO())
    await ana.create(CREDITS)
    await play(ana, 3, stop_at_turn=True)
    lines = await logged(world, "Ana")
    assert lines == rounds_in(lines) and len(lines) >= 3
    assert timeless(lines) == timeless(parsed(own.getvalue()))


@pytest.mark.parametrize("moment", COMMIT_MOMENTS)
@simulated
async def test_each_round_is_kept_once_through_crashes(world, moment):
    await world.start()
    ana = await world.player("Ana")
    await ana.create(CREDITS)
    for crash in range(12):
        await play(ana, 1, stop_at_turn=True)
        if crash % 3 == 0:
            await logged(world, "Ana")  # which files those that the journal still has
        elif crash % 3 == 1:
            await world.wait(100)  # for a checkpoint in mid-round
        world.crash_at_commit(moment)
        playing = asyncio.create_task(play(ana, 1))
        await world.until(lambda: not world.machine.alive)
        await world.start()
        await playing
    world.disk.answers_to_lose += ["commit"] * 6
    await play(ana, 3)
    lines = rounds_in(await logged(world, "Ana"))
    assert [line["round"] for line in lines] == list(range(1, ana.view.round))
    replayed = CliRunner().invoke(
        main, ["replay", "-", "--json"], "\n".join(map(json.dumps, lines))
    )
    nets = [[line["seats"][0]["net"] for line in each] for each in (lines, parsed(replayed.stdout))]
    assert nets[0] == nets[1]


@simulated
async def test_a_player_is_found_by_either_name_and_only_in_their_own_rounds(world):
    await world.start()
    ana, ben = await world.player("Ana"), await world.player("Ben")
    await ana.create(CREDITS)
    await play(ana, 2)
    await ana.rename("Zed")
    await play(ana, 1)
    await ben.join(ana.view.code)
    await ana.leave()
    await world.wait(100)
    await play(ben, 1)
    assert await numbers(world, "Zed") == [1, 2, 3]
    assert await numbers(world, "Ana") == [1, 2]
    assert await numbers(world, "Ben") == [4]
    assert await numbers(world, table=ben.view.code) == [1, 2, 3, 4]
    assert await numbers(world, table=ben.view.code, for_s=50) == [4]


@simulated
async def test_history_rounds_drops_the_oldest_first(world):
    await world.start(history_rounds=4)
    ana = await world.player("Ana")
    await ana.create(CREDITS)
    for _ in range(3):
        await play(ana, 2)
        await world.wait(110)
    assert await numbers(world, "Ana") == [3, 4, 5, 6]
    assert (world.disk.count("sheets"), world.disk.count("sheet_keys")) == (2, 6)


@simulated
async def test_history_rounds_of_0_keeps_none(world):
    await world.start(history_rounds=0)
    ana = await world.player("Ana")
    await ana.create(CREDITS)
    await play(ana, 2)
    await world.stop()
    await world.start(history_rounds=9)
    assert await logged(world, "Ana") == []


@simulated
async def test_history_s_ends_a_round(world):
    await world.start(history_s=200)
    ana = await world.player("Ana")
    await ana.create(CREDITS)
    await play(ana, 1)
    await world.wait(190)
    assert await numbers(world, "Ana") == [1]
    await world.wait(30)
    assert world.disk.count("sheets") == world.disk.count("sheet_keys") == 0


@simulated
async def test_a_damaged_sheet_is_owned_up_to_and_costs_only_itself(world):
    await world.start()
    ana = await world.player("Ana")
    await ana.create(CREDITS)
    await play(ana, 1)
    await logged(world, "Ana")
    world.disk.db.execute("UPDATE sheets SET body = substr(body, 1, 20)")
    await play(ana, 1)
    assert [line.get("round", line) for line in await logged(world, "Ana")] == [
        {"damaged": True},
        2,
    ]
