"""Kicks, bans, mutes and lookalike names, across nodes."""

import asyncio
import json

import pytest

from holecard_client import Refused, replies
from holecard_protocol.requests import PAGE_PLAYERS
from tests.support import admin, until


@pytest.fixture
async def table(nodes):
    """Ana and Ben at a table, and the node that does not have it."""
    pair = [await nodes.start(), await nodes.start()]
    ben = await nodes.host(pair[0], "Ben")
    ana = await nodes.player(ben.node, "Ana", reconnect_s=0)
    await ana.join(ben.view.code)
    return ana, ben, next(node for node in pair if node.address != ben.node)


async def refusal(work):
    with pytest.raises(Refused) as refused:
        await work
    return refused.value


@pytest.mark.parametrize("command", ["kick", "ban"])
async def test_a_seat_at_another_node_goes(table, command):
    ana, ben, other = table
    await admin(command, "Ana", "--reason", "Stalling", "--server", other.address)
    await until(lambda: len(list(ben.view.occupied())) == 1)
    await until(lambda: "Reason: Stalling" in str(ana.heard[-1]))


async def test_a_mute_and_a_ban_hold_at_every_node_and_at_one_that_starts_later(nodes, table):
    ana, _, other = table
    await admin("mute", "Ana", "--for", "2h", "--server", other.address)
    await until(lambda: "muted" in ana.notices())
    assert "for 2 hours" in str(await refusal(ana.say("Hello")))
    await admin("unmute", "Ana", "--server", other.address)
    await until(lambda: "unmuted" in ana.notices())
    await ana.say("Hello")
    await admin("ban", "Ana", "--for", "1h", "--reason", "Spam", "--server", other.address)
    later = await nodes.start()
    told = await refusal(nodes.player(later, "Ana", token=ana.token))
    assert str(told) == "You are banned from this server for 1 hour. Reason: Spam"
    assert not ana.of(replies.Left)


async def test_one_of_two_lookalikes_that_race_at_two_nodes_gets_in(nodes):
    pair = [await nodes.start(), await nodes.start()]
    for race in range(10):
        racing = map(nodes.player, pair, [f"Ana{race}", f"\u0410na{race}"])
        results = await asyncio.gather(*racing, return_exceptions=True)
        assert [each.code for each in results if isinstance(each, Refused)] == ["name_taken"]


async def test_pages_of_players_run_on_from_one_node_to_the_next(nodes):
    pair = [await nodes.start(), await nodes.start()]
    names = [f"p{n}" for n in range(PAGE_PLAYERS + 10)]
    await asyncio.gather(*(nodes.player(pair[n % 2], name) for n, name in enumerate(names)))
    rows = json.loads(await admin("players", "--json", "--server", pair[0].address))
    assert sorted(row["name"] for row in rows) == sorted(names)
