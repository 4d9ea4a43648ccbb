"""One seat for a name, and room for a new table, whichever nodes the tables are on."""

import asyncio

from holecard_protocol import wire
from holecard_protocol.requests import Hello, Join
from tests.support import until


async def seats_of(node, name):
    await node.peers.catch_up()
    return [row["code"] for row in await tables(node) if name in row["players"]]


async def tables(node):
    entries = (await node.status.census()).entries
    return [{"code": e.listing.code, "players": e.listing.players} for e in entries]


async def test_sitting_down_gives_up_a_seat_at_another_node(nodes):
    one, two = await nodes.start(), await nodes.start()
    ana = await nodes.host(one, "Ana")
    await two.peers.catch_up()
    ben = await nodes.host(two, "Ben")
    assert (ana.node, ben.node) == (one.address, two.address)
    await ana.close()

    _, writer = await asyncio.open_connection("127.0.0.1", two.port)
    nodes.callback(writer.close)
    writer.write(wire.encode(Hello(1, "Ana", ana.token, table="")))
    writer.write(wire.encode(Join(ben.view.code)))

    async def has_one_seat():
        return await seats_of(one, "Ana") == [ben.view.code]

    await until(has_one_seat)


async def test_a_players_longest_empty_table_makes_room_from_another_node(nodes):
    one, two = [await nodes.start(tables_per_player=1) for _ in range(2)]
    ana = await nodes.host(one, "Ana")
    first = ana.view.code
    await ana.leave()
    await ana.close()
    ana = await nodes.host(two, "Ana", token=ana.token)

    async def only_the_new_one_is_open():
        return [table["code"] for table in await tables(one)] == [ana.view.code]

    assert ana.view.code != first
    await until(only_the_new_one_is_open)
