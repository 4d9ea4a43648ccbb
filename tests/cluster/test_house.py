"""A house table that is edited in a cluster."""

import pytest
from msgspec.structs import replace

from tests.server.table.test_house import strip
from tests.support import running, until


async def reload(node, *tables):
    await node.reload_settings(lambda: replace(node.settings, house_tables=tables))


async def listed(player):
    return [(table.code, table.rules.decks) for table in (await player.tables()).tables]


async def until_listed(player, tables):
    async def is_so():
        return await listed(player) == tables

    await until(is_so)


@pytest.mark.parametrize("runs_it", ["a node that lists it", "a node that does not"])
async def test_it_changes_once_no_node_lists_it_as_it_was(nodes, runs_it):
    first = await nodes.start(house_tables=(strip(),))
    listing = [await nodes.start(house_tables=(strip(),))]
    ana = await nodes.player(listing[0], "Ana")
    ((code, _),) = await listed(ana)
    await ana.join(code)
    await ana.deal()
    await ana.finish_round()
    stack_tenths = ana.seat.player.stack_tenths
    assert stack_tenths != 10_000 and await running(first) == [1]
    await ana.leave()
    if runs_it == "a node that lists it":
        listing.append(first)
    else:
        await reload(first)

    for node in listing:
        assert await listed(ana) == [(code, 6)]
        await reload(node, strip(decks=2))
    for node in listing:
        await until_listed(await nodes.player(node), [(code, 2)])
    await ana.join(code)
    assert ana.seat.player.stack_tenths == stack_tenths
    await ana.deal()
    await ana.finish_round()
    assert await running(first, listing[0]) == [1, 0]


async def test_it_keeps_its_code_through_a_rolling_restart(nodes):
    old = [await nodes.start(house_tables=(strip(),)) for _ in range(2)]
    ((code, _),) = await listed(await nodes.player(old[0]))
    for node in old:
        await node.stop()
        new = await nodes.start(house_tables=(strip(decks=2),))
    await until_listed(await nodes.player(new), [(code, 2)])
