"""Whatever `run --check` lets through, a server can run with. A new setting is tried by itself."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from holecard_client import Client, TableSettings
from holecard_protocol.options import OptionError
from holecard_server.config.settings import SETTINGS
from holecard_server.config.sources import gather
from tests.server.net.sockets import on_each_loop
from tests.sim.world import World
from tests.support import admin, serving

NUMBERS = {key: each.limits for key, each in SETTINGS.items() if each.type in (int, float)}
TRIED = {key: limits for key, limits in NUMBERS.items() if not key.endswith("port")}
LEAST = {key: limits.ge for key, limits in TRIED.items()}
MOST = {key: limits.le for key, limits in TRIED.items()}


def as_read(values):
    read = gather({}, None, {}, {key: str(value) for key, value in values.items()})
    return {key: getattr(read, key) for key in values}


def on_a_real_clock(values):
    """A busy machine may miss the shortest times, so those are left to the fake clock."""
    return as_read({key: MOST[key] if SETTINGS[key].is_duration else values[key] for key in values})


async def play(client):
    await client.tables()
    await client.create(TableSettings(seats=1))
    await client.say("x")
    async for asked in client.decisions():
        if client.view.round > 2:
            return
        await client.move(asked, "stand" if asked.kind == "turn" else asked.actions[-1])
    raise AssertionError("the game ended")


@pytest.mark.parametrize("key", NUMBERS)
def test_a_number_past_either_bound_is_refused(key):
    limits = NUMBERS[key]
    assert limits.ge is not None and limits.le is not None, "give it both bounds"
    for value in (limits.ge - 1, limits.le + 1):
        with pytest.raises(OptionError, match=key):
            as_read({key: value})


@settings(max_examples=6)
@example(LEAST)
@example(MOST)
@given(st.fixed_dictionaries({key: st.sampled_from([LEAST[key], MOST[key]]) for key in TRIED}))
def test_a_game_is_played_with_every_setting_at_an_extreme(values):
    async def main():
        await world.start(**as_read(values))
        await play(await world.player("Ana"))
        await world.wait(61)  # so that the upkeep runs too
        await world.stop()

    world = World()
    world.run(main())


@pytest.mark.parametrize("values", [LEAST, MOST], ids=["least", "most"])
@on_each_loop
async def test_real_sockets_and_admin_work_at_the_extremes(values, tmp_path):
    async with (
        serving(store=str(tmp_path / "db"), **on_a_real_clock(values)) as server,
        Client(server.address, fingerprint=server.fingerprint) as client,
    ):
        await play(client)
        assert "connections" in await admin("status", "--server", server.address)
