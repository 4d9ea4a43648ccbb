"""`admin chat` and `admin players --recent` ask every node."""

import json

from tests.cluster.ledger import query
from tests.support import admin


async def test_either_node_knows_what_the_other_heard_and_none_of_it_stays_stored(nodes):
    pair = [await nodes.start(lease_s=3), await nodes.start(lease_s=3)]
    ana, ben = await nodes.player(pair[0], "Ana"), await nodes.player(pair[1], "Ben")
    await ben.say_in_lobby("One")
    await ana.say_in_lobby("Two")
    await ben.close()
    await ana.close()
    await nodes.player(pair[1], "Ana", token=ana.token)
    at = ("--json", "--server", pair[0].address)
    said = json.loads(await admin("chat", "lobby", *at))
    assert [(row["name"], row["text"]) for row in said] == [("Ben", "One"), ("Ana", "Two")]
    assert [row["name"] for row in json.loads(await admin("players", "--recent", *at))] == ["Ben"]
    assert await query(nodes.url, "SELECT FROM holecard.nodes WHERE players IS NOT NULL") == []
