"""A backup or a copy carries everything, and a restored one deals no card that was seen before."""

import json
import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from holecard_client import Client, Stakes, TableSettings, TournamentSettings
from holecard_protocol.shuffle import digest
from holecard_server.config.settings import Settings
from holecard_server.server import choose_store
from holecard_server.ssh.files import load_host_key, open_records
from tests.releases import scenes
from tests.server.storage.postgres import binaries
from tests.support import admin, serving, stack_shoe, until

RELEASE = Path(__file__).parents[2] / "data/formats/9be14c5"


@pytest.fixture(params=["backup", "backup, then copy", "pg_dump"])
def way(request, tmp_path):
    """A store, and a function that backs up its server and returns one that restores that."""
    if request.param != "backup":
        postgres, database = map(request.getfixturevalue, ("postgres", "database"))
    file = tmp_path / "backup"

    async def back_up(server):
        if request.param == "pg_dump":
            subprocess.run([binaries() / "pg_dump", "-nholecard", "-f", file, database], check=True)
        else:
            await admin("backup", file, "--server", server.address)

    async def restore():
        if request.param == "backup":
            return str(file)
        if request.param == "pg_dump":
            postgres.run("DROP SCHEMA holecard CASCADE")
            postgres.restore(file)
        else:
            await admin("copy", file, database)
        return database

    return database if request.param == "pg_dump" else str(tmp_path / "game.db"), back_up, restore


@asynccontextmanager
async def dropping_in(server, name, token):
    """Comes back, and then drops without leaving the table."""
    await (player := Client(server.address, name, token=token)).connect()
    try:
        yield player
    finally:
        await player.close()


async def deal(*players):
    for _ in players:
        asked = await until(lambda: next((p for p in players if p.seat and p.seat.decision), None))
        await asked.bet(asked.seat.decision, 50)
        await until(lambda asked=asked: asked.seat.ready or asked.view.phase == "playing")
    await until(lambda: all(player.view.phase == "playing" for player in players))


async def test_hands_are_called_off_and_shoes_retired_but_only_once(way, monkeypatch):
    store, back_up, restore = way
    stack_shoe(monkeypatch, "9s 8d 7h 9c 8s 7d")
    async with (
        serving(store=store) as server,
        Client(server.address, "Ana") as ana,
        Client(server.address, "Ben") as ben,
        Client(server.address, "Tia") as tia,
        Client(server.address, "Tom") as tom,
    ):
        for player in (ana, ben):
            await player.create(TableSettings(stakes=Stakes(), decision_s=0))
            await deal(player)
        await ben.move(ben.seat.decision, "stand")
        await until(lambda: ben.view.round == 2)
        await tom.enter((await tia.create_tournament(TournamentSettings(hands=2))).code)
        await tia.start_tournament()
        await deal(tia, tom)
        await back_up(server)
        before = {p.name: (p.token, p.view, p.seat.player.stack_tenths) for p in (ana, ben, tia)}

    store = await restore()
    async with serving(store=store) as server:
        for name, (token, view, stack_tenths) in before.items():
            async with dropping_in(server, name, token) as player:
                staked_tenths = 0 if name == "Ben" else 500
                assert player.seat.player.stack_tenths == stack_tenths + staked_tenths
                assert player.view.phase == "betting"
                if name == "Tia":
                    now, then = player.view.tournament, view.tournament
                    assert (now.hand, now.button, now.playing) == (1, then.button, then.playing)
                shoe = await player.fetch_shoe(view.id, 1)
                assert digest(shoe.seed) == view.shoe.commitment
                if name == "Ana":
                    await deal(player)
                    assert player.view.shoe.number == 2
    async with (
        serving(store=store) as server,
        Client(server.address, "Ana", token=before["Ana"][0]) as ana,
    ):
        assert (ana.view.phase, ana.view.shoe.number) == ("playing", 2)


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("command", ["backup", "copy"])
async def test_the_host_key_and_visitors_records_go_along(command, request, tmp_path):
    old = shutil.copytree(RELEASE, tmp_path / "old")
    if command == "copy":
        target = request.getfixturevalue("database")
        before = files_in(old)
        await admin("copy", old / "sqlite.db", target)
        assert files_in(old) == before
    else:
        target = str(tmp_path / "new/backup.db")
        async with serving(store=str(old / "sqlite.db")) as server:
            await admin("backup", target, "--server", server.address)
        assert [path.name for path in (tmp_path / "new").iterdir()] == ["backup.db"]
    shutil.rmtree(old)

    store = choose_store(settings := Settings(store=target))
    await store.open()
    try:
        assert await load_host_key(settings, store) == (RELEASE / "ssh_host_key").read_bytes()
        (folder,) = (await open_records(settings, store, 0)).iterdir()
        saved = json.loads((RELEASE / "visitor.json").read_text())
        assert scenes.record_in(folder) == saved["record"]
        (folder / "record.db").write_bytes(b"newer")
        await open_records(settings, store, 0)
        assert (folder / "record.db").read_bytes() == b"newer"
    finally:
        await store.close()
