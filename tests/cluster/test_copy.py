"""`holecard-server admin copy FROM TO`."""

import msgspec
import pytest

from holecard_client import Refused
from tests.cluster.ledger import query
from tests.server.storage.postgres import PASSWORD
from tests.support import admin


@pytest.fixture(autouse=True)
def few_rows_at_once(monkeypatch):
    monkeypatch.setattr("holecard_server.cluster.copy._ROWS_AT_ONCE", 2)


@pytest.fixture
def file(tmp_path):
    return str(tmp_path / "game.db")


async def test_a_game_moves_whole_and_mid_hand(nodes, file):
    single = await nodes.start(store=file)
    ana, ben = await nodes.host(single, "Ana"), await nodes.host(single, "Ben")
    await ana.deal()
    await ben.deal()
    await ben.finish_round()
    past = ben.view
    await ben.close_table()
    shoe = await ben.fetch_shoe(past.id, past.shoe.number)
    await admin("ban", "Ben", "--server", single.address)
    assert "in use" in await admin("copy", file, nodes.url, status=1)
    await single.stop()
    await ana.close()

    said = await admin("copy", file, nodes.url)
    assert said == "Copied tables: 1, names: 2, bans: 1, retired shoes: 1."
    assert "already holds" in await admin("copy", file, nodes.url, status=1)
    node = await nodes.start()
    assert "stop them" in await admin("copy", file, nodes.url, status=1)
    again = await nodes.player(node, "Ana", token=ana.token)
    assert msgspec.to_builtins(again.view) == msgspec.to_builtins(ana.view)
    await again.finish_round()
    assert await again.fetch_shoe(past.id, shoe.number) == shoe
    for name in ("Ana", "Ben"):  # a round from either side of the copy
        hands = await admin("hands", "--player", name, "--server", node.address)
        assert hands.count('"seats"') == 1
    with pytest.raises(Refused, match="banned"):
        await nodes.player(node, "Ben", token=ben.token)


async def test_a_copy_that_fails_half_way_leaves_nothing(nodes, file):
    single = await nodes.start(store=file)
    await nodes.host(single)
    await single.stop()
    await (await nodes.start()).stop()
    await query(nodes.url, "ALTER TABLE holecard.accounts ADD CHECK (false)")
    assert "Cannot copy" in await admin("copy", file, nodes.url, status=1)
    assert await query(nodes.url, "TABLE holecard.tables") == []


async def test_wrong_arguments_are_named(database, file, tmp_path):
    assert "no SQLite store" in await admin("copy", file, database, status=1)
    assert not list(tmp_path.iterdir())
    backwards = await admin("copy", database, file, status=2)
    assert "FROM is a SQLite file" in backwards and PASSWORD not in backwards
