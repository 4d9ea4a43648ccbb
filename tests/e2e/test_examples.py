import ast
import asyncio
import re
import sys
from pathlib import Path

import pytest

from holecard_client import Client, TournamentSettings
from holecard_protocol.shuffle import shuffled
from tests.client.recording import assert_replays, deals_of, seed_everything, verified
from tests.support import serving, until

EXAMPLES = Path(__file__).parents[2] / "examples"
NAMES = ["bot", "counter", "raw_bot"]


async def run(name, *args):
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
    command = [sys.executable, EXAMPLES / f"{name}.py", *args]
    process = await asyncio.create_subprocess_exec(*map(str, command), **pipes)
    out, errors = await process.communicate()
    return process.returncode, out.decode(), errors.decode()


@pytest.mark.parametrize("name", NAMES)
async def test_an_example_plays_its_rounds_and_rebuys(name, monkeypatch):
    def always_losing(rules, *given):
        return ["Ts", "Td", "8h", "Kc"] * (13 * rules.decks)

    monkeypatch.setattr("holecard_server.engine.shoe.shuffled", always_losing)
    async with serving() as server:
        status, out, errors = await run(name, server.address, 110)
        assert server.meters.rounds == 110
    assert (status, errors) == (0, "")
    assert out.startswith("110 rounds: -1100.0 credits")
    assert ("FAILED" in out) == (name == "counter")  # it alone checks the shoes


@pytest.mark.parametrize("name", ["bot", "raw_bot"])
async def test_an_example_copes_with_real_cards(name):
    async with serving() as server:
        status, out, errors = await run(name, server.address, 150)
    assert (status, errors) == (0, "")
    assert re.fullmatch(r"150 rounds: [-+]\d+\.\d credits\s+", out)


async def test_the_counter_bets_by_the_count_of_the_cards_in_its_history(tmp_path, monkeypatch):
    def low_cards_first(*given):
        cards = shuffled(*given)
        return sorted(cards[:150], key=lambda card: card[0] not in "23456") + cards[150:]

    seed_everything(monkeypatch)
    path = tmp_path / "hands.jsonl"
    async with serving() as server:
        status, out, errors = await run("counter", server.address, 60, "--history", path)
        assert (status, errors) == (0, "")
        assert out.splitlines()[1] == f"Shoes: {len(verified(path))} verified"
        monkeypatch.setattr("holecard_server.engine.shoe.shuffled", low_cards_first)
        await run("counter", server.address, 60, "--history", path)
    assert_replays(path)
    deals, running = deals_of(path), 0
    for deal in deals:
        running *= deal["position"] > 0
        true_count = int(52 * running / (312 - deal["position"]))
        assert deal["seats"][0]["bet"] == 10 * min(max(2 * true_count, 1), 12)
        ranks = [card[0] for card in deal["cards"].split()]
        running += sum((rank in "23456") - (rank in "TJQKA") for rank in ranks)
    assert {10, 120} <= {deal["seats"][0]["bet"] for deal in deals}


@pytest.mark.parametrize("name", NAMES)
async def test_an_example_says_what_went_wrong(name):
    async with serving(password="secret") as server:
        status, _, errors = await run(name, server.address, 1)
    assert status == 1 and "This server needs a password." in errors and "Traceback" not in errors


async def test_the_tournament_bot_plays_to_a_place():
    async with serving() as server, Client(server.address) as host:
        opened = await host.create_tournament(TournamentSettings(hands=4, bots=1))
        bots = asyncio.gather(*(run("tournament_bot", server.address, opened.code) for _ in "ab"))
        await until(lambda: host.tournament.total == 4)
        await host.start_tournament()
        await host.withdraw()
        for status, out, errors in await bots:
            assert (status, errors) == (0, "") and re.fullmatch(r"Place [123] of 4\n", out)


def imports_of(name):
    nodes = list(ast.walk(ast.parse((EXAMPLES / f"{name}.py").read_text())))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {x.name for node in nodes if isinstance(node, ast.Import) for x in node.names}
    return modules - sys.stdlib_module_names


def test_the_examples_use_only_what_is_public():
    assert [imports_of(name) for name in NAMES] == [{"holecard_client"}] * 2 + [{"msgpack"}]
    assert imports_of("tournament_bot") == {"holecard_client"}
