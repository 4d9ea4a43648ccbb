"""The two promises: programs written for a release keep working, and what it stored opens whole.

Never write a release's files again to make a test pass. See tests/data/formats/README.md.
"""

import asyncio
import json
import re
import shutil
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
import pytest

from holecard_client import PRESETS, Client, Refused, TableView
from holecard_client.console.local_files import LocalFiles, data_folder
from holecard_protocol.shuffle import digest
from holecard_server.config.sources import gather
from holecard_server.server import Server
from holecard_server.telemetry import logs
from tests.releases import scenes, surface
from tests.support import serving

FORMATS = Path(__file__).parents[1] / "data/formats"
RELEASES = sorted(path.parent for path in FORMATS.glob("*/surface.txt"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def promised(release):
    return set((release / "surface.txt").read_text("utf-8").splitlines())


def load(path):
    return json.loads(path.read_text("utf-8"))


def test_the_first_release_is_on_record():
    assert "603eb63" in [folder.name for folder in RELEASES]


# Programs keep working


def test_every_name_flag_setting_and_message_is_still_offered(release):
    declared = {line for line in promised(release) if not line.startswith("json ")}
    assert sorted(declared - surface.declared()) == []


@pytest.mark.parametrize("name", scenes.REPORTS)
async def test_every_key_of_a_report_is_still_printed(release, name):
    keys = {line for line in promised(release) if line.startswith(f"json {name}:")}
    assert keys
    assert sorted(keys - await surface.printed(name, *scenes.REPORTS[name].split())) == []


def as_far_as(known, value):
    """`value` without the keys that `known` lacks, or any sentence, whose wording may change."""
    if isinstance(known, dict):
        return {key: as_far_as(known[key], value[key]) for key in known if key != "sentence"}
    if isinstance(known, list):
        return [as_far_as(*pair) for pair in zip(known, value, strict=True)]
    return value


async def test_odds_verify_and_replay_answer_as_they_did(release):
    known = load(release / "answers.json")
    (history,) = (release / "console/hands").iterdir()
    assert as_far_as(known, await scenes.answers(history)) == as_far_as(known, known)


@pytest.mark.parametrize("name", ["bot", "counter", "raw_bot"])
async def test_an_example_runs_unchanged(release, name):
    async with serving() as server:
        script = release / f"examples/{name}.py"
        status, output = await surface.run(Path(sys.executable).name, script, server.address, 60)
    assert status == 0
    assert re.match(r"60 rounds: [-+]\d+\.\d credits", output) and "FAILED" not in output


# What was stored opens whole


@asynccontextmanager
async def reopened(release, store, key, now):
    logs.silence()
    flags = {"port": "0", "lease_s": "2", "store": store, "operator_key": str(key)}
    settings = gather({}, release / "server.toml", {}, flags)
    async with Server(settings, wall_clock=lambda: now) as server, asyncio.timeout(60):
        yield f"127.0.0.1:{server.port}"


async def assert_whole(release, saved, store, key):
    async with reopened(release, store, key, saved["now"]) as address:
        with pytest.raises(Refused, match="banned"):
            await Client(address, "Mallory").connect()
        with pytest.raises(Refused) as taken:
            await Client(address, "Ana").connect()
        assert taken.value.code == "name_taken"
        async with Client(address, "Zoë", token=saved["tokens"]["Zoë"]) as zoe:
            (house,) = (await zoe.tables()).tables
            assert house.code == saved["house"]["code"]
            await zoe.join(house.code)
            assert zoe.seat.player.stack_tenths == saved["house"]["zoe_stack_tenths"]
        async with Client(address, "Ana", token=saved["tokens"]["Ana"]) as ana:
            view = msgspec.convert(saved["view"], TableView)
            assert msgspec.structs.replace(ana.view, seq=view.seq) == view
            first_shoe = await ana.fetch_shoe(view.id, 1)
            assert digest(first_shoe.seed) == first_shoe.commitment
            assert sorted(set(saved["admin"]) - await scenes.admin_keys(address, key)) == []
            paid = await scenes.play_on(ana)
            known = [event["results"] for event in saved["paid"]]
            assert as_far_as(known, [event["results"] for event in paid]) == known


async def test_a_sqlite_store_plays_on_from_mid_split(release, tmp_path):
    store = shutil.copy(release / "sqlite.db", tmp_path)
    await assert_whole(release, load(release / "sqlite.json"), store, tmp_path / "key")


async def test_a_postgresql_dump_plays_on_from_mid_split(release, postgres, database, tmp_path):
    postgres.restore(release / "postgresql.sql")
    # The node that wrote it is long gone, whatever this machine's clock says.
    postgres.run("UPDATE holecard.nodes SET renewed_at = now() - interval '1 day'")
    await assert_whole(release, load(release / "postgresql.json"), database, tmp_path / "key")


async def test_the_consoles_files_are_read_and_kept(release):
    folder = shutil.copytree(release / "console", data_folder())
    written = load(folder / "console.json")
    (token,) = map(load, (folder / "tokens").iterdir())
    status, output = await surface.run("holecard", typed="s\n")
    assert status == 0 and "damaged" not in output
    files = LocalFiles(folder)
    remembered = files.recall()
    assert (remembered.name, remembered.servers[0].address) == ("Cleo", token["address"])
    assert as_far_as(written, msgspec.to_builtins(remembered))["servers"] == written["servers"]
    european = PRESETS["european"]
    assert remembered.last_rules() == msgspec.structs.replace(european, decks=1, penetration=10)
    assert files.token(token["address"], "cleo") == token["token"]
    assert files.warnings == []
