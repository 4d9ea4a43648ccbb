"""A house table that a release stored can be edited like any other."""

import shutil
from pathlib import Path

import pytest
from msgspec import json

from holecard_client import Client
from holecard_server.config.sources import gather
from holecard_server.server import Server
from holecard_server.table.house_tables import house_key
from holecard_server.telemetry import logs
from tests.support import until

RELEASES = [toml.parent for toml in Path(__file__).parents[1].glob("data/formats/*/server.toml")]
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


async def assert_edited(release, saved, store, folder):
    logs.silence()
    (folder / "edited.toml").write_text((release / "server.toml").read_text() + "decks = 1\n")
    flags = {"port": "0", "lease_s": "2", "store": store}
    settings = gather({}, folder / "edited.toml", {}, flags)
    async with (
        Server(settings, wall_clock=lambda: saved["now"]) as server,
        Client(f"127.0.0.1:{server.port}", "Zoë", token=saved["tokens"]["Zoë"]) as zoe,
    ):

        async def edited():
            return [table for table in (await zoe.tables("Strip")).tables if table.rules.decks == 1]

        (table,) = await until(edited)
        assert table.code == saved["house"]["code"]
        await zoe.join(table.code)
        assert zoe.seat.player.stack_tenths == saved["house"]["zoe_stack_tenths"]


async def test_in_sqlite(release, tmp_path):
    store = shutil.copy(release / "sqlite.db", tmp_path)
    await assert_edited(
        release, json.decode((release / "sqlite.json").read_bytes()), store, tmp_path
    )


async def test_in_postgresql(release, postgres, database, tmp_path):
    postgres.restore(release / "postgresql.sql")
    postgres.run("UPDATE holecard.nodes SET renewed_at = now() - interval '1 day'")
    saved = json.decode((release / "postgresql.json").read_bytes())
    await assert_edited(release, saved, database, tmp_path)


def test_its_key_is_what_released_nodes_know_it_by(release):
    (table,) = gather({}, release / "server.toml", {}, {}).house_tables
    assert house_key(table) in (release / "postgresql.sql").read_text()
