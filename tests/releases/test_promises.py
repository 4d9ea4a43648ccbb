"""The two promises: programs written for a release keep working, and what it stored opens whole.

Never write a release's files again to make a test pass. See tests/data/formats/README.md.
"""

import asyncio
import json
import re
import shutil
import sqlite3
import sys
import time
from contextlib import asynccontextmanager, closing
from pathlib import Path

import msgspec
import pytest

from holecard_client import PRESETS, Client, Refused, TableView
from holecard_client.console.local_files import LocalFiles
from holecard_common.paths import data_folder
from holecard_protocol.shuffle import digest
from holecard_server.config.sources import gather
from holecard_server.server import Server
from holecard_server.telemetry import logs
from tests.releases import scenes, surface
from tests.server.storage.postgres import free_port
from tests.support import serving

FORMATS = Path(__file__).parents[1] / "data/formats"
RELEASES = sorted(path.parent for path in FORMATS.glob("*/surface.txt"))
CHANGED = {  # on purpose, each with its upgrade step in CHANGELOG.md
    "setting name_s defaults to 2592000",
    "setting power_safe defaults to False",
    "setting ssh_bytes_per_s defaults to 524288",
    "wire request admin.command may be 'ban_on_terms'",
}


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def since(first_file):
    """The test is for the releases that wrote this file."""
    some = [release for release in RELEASES if (release / first_file).exists()]
    return pytest.mark.parametrize("release", some, ids=lambda folder: folder.name)


def promised(release):
    return set((release / "surface.txt").read_text("utf-8").splitlines())


def load(path):
    return json.loads(path.read_text("utf-8"))


def test_the_releases_are_on_record():
    assert {"603eb63", "9be14c5"} <= {folder.name for folder in RELEASES}


# Programs keep working


def test_every_name_flag_setting_and_message_is_still_offered(release):
    declared = {line for line in promised(release) if not line.startswith("json ")}
    assert sorted(declared - surface.declared() - CHANGED) == []


@pytest.mark.parametrize("name", scenes.REPORTS)
async def test_every_key_of_a_report_is_still_printed(name):
    lines = set().union(*map(promised, RELEASES))
    keys = {line for line in lines if line.startswith(f"json {name}:")}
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


EXAMPLES = {  # one that two releases share is run once
    script.read_bytes(): script
    for release in RELEASES
    for script in sorted((release / "examples").glob("*.py"))
}


@pytest.mark.parametrize("script", EXAMPLES.values(), ids=lambda s: f"{s.parts[-3]}-{s.stem}")
async def test_an_example_runs_unchanged(script):
    rounds = [] if script.stem == "tournament_bot" else [60]
    async with serving() as server:
        python = Path(sys.executable).name
        status, output = await surface.run(python, script, server.address, *rounds)
    assert status == 0
    assert re.match(r"60 rounds: [-+]\d+\.\d credits" if rounds else r"Place \d of 6", output)
    assert "FAILED" not in output


# What was stored opens whole


@asynccontextmanager
async def reopened(release, store, key, now, **flags):
    logs.silence()
    flags |= {"port": "0", "lease_s": "2", "store": store, "operator_key": str(key)}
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
        if "tournament" in saved:
            await assert_tournaments_whole(saved, address)


async def assert_tournaments_whole(saved, address):
    tia, tom = (Client(address, name, token=saved["tokens"][name]) for name in ("Tia", "Tom"))
    ended = saved["tournament"]["ended"]
    async with tia, tom:
        assert [each.code for each in (await tia.results(mine=True)).tournaments] == [ended["code"]]
        entrants = (await tia.fetch_tournament(ended["code"])).entrants
        assert {entrant.name: entrant.place for entrant in entrants} == ended["places"]
        view = msgspec.convert(saved["tournament"]["view"], TableView)
        assert (tia.view.dealer, tia.view.tournament) == (view.dealer, view.tournament)
        assert [s.hands for s in tia.view.occupied()] == [s.hands for s in view.occupied()]
        assert await scenes.finish(tia, tom) == saved["places"]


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


@since("solo.json")
async def test_the_bankroll_carries_on_with_its_hand_and_the_record_is_kept(release):
    folder = shutil.copytree(release / "console", data_folder())
    saved = load(release / "solo.json")
    assert scenes.record_in(folder) == saved["record"]
    status, output = await surface.run("holecard", "--mode", "credits", typed="s\n")
    assert status == 0 and "damaged" not in output
    *earlier, latest = scenes.record_in(folder)[1]
    assert earlier == saved["record"][1]
    assert latest - saved["tenths"] in (0, 100, 200)  # lost, pushed or won
    assert load(folder / "bankroll.json")["tenths"] == latest


@since("visitor.json")
@pytest.mark.skipif(sys.platform == "win32", reason="there is no ssh door")
async def test_an_ssh_visitor_finds_the_same_host_key_and_their_name_and_record(release, tmp_path):
    folder = shutil.copytree(release, tmp_path / "server")
    (folder / "ssh_host_key").chmod(0o600)
    saved = load(release / "visitor.json")
    port = free_port()
    # The door goes by the real clock, by which her name and her record will one day have expired.
    with closing(sqlite3.connect(folder / "sqlite.db")) as db, db:
        db.execute("UPDATE accounts SET expires_at = 1e12")
    for record in folder.glob("sqlite.db-visitors/*"):
        record.touch()
    store = str(folder / "sqlite.db")
    async with reopened(release, store, folder / "key", time.time(), ssh_port=str(port)):
        steps = ("Vera", "/stats"), ("Accuracy", "/quit")
        host_key, shown = await scenes.visit(port, *steps, user="other")
    assert host_key == saved["host_key"]
    assert "Hands: 1." in shown and "guest" not in shown
