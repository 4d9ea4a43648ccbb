"""A store from each released format opens whole. Never write these files again: add new ones."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from holecard_client import Client, Refused
from holecard_protocol.shuffle import digest
from holecard_protocol.view import TableView
from holecard_server.config.settings import Settings
from holecard_server.server import Server

FORMATS = Path(__file__).parents[2] / "data/formats"
RELEASED = sorted(int(path.stem.removeprefix("store-")) for path in FORMATS.glob("store-*.db"))


@pytest.mark.parametrize("version", RELEASED)
async def test_a_store_left_mid_split_opens_whole(version, tmp_path):
    saved = json.loads((FORMATS / f"store-{version}.json").read_text())
    store = shutil.copy(FORMATS / f"store-{version}.db", tmp_path)
    async with Server(Settings(port=0, store=store), wall_clock=lambda: saved["now"]) as server:
        address = f"127.0.0.1:{server.port}"
        with pytest.raises(Refused, match="banned"):
            await Client(address, "Mallory").connect()
        async with Client(address, "Ana", token=saved["token"]) as ana:
            assert ana.view == msgspec.convert(saved["view"], TableView)
            stacks = {player.name: player.stack_tenths for player in await ana.standings()}
            assert stacks["Ben"] == saved["ben_stack_tenths"]
            first_shoe = await ana.fetch_shoe(ana.view.id, 1)
            assert digest(first_shoe.seed) == first_shoe.commitment
            while ana.view.phase == "playing":
                await ana.move(ana.seat.decision, "stand")
            assert ana.view.dealer[1] == saved["hole"]
