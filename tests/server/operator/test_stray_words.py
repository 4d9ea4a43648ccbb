import pytest

from tests.server.operator.test_moderation import admin
from tests.sim.world import simulated


@pytest.mark.parametrize(
    "typed",
    [
        "Mallory 30m",
        "ads Mallory",
        "Jo Ann for ever",
        "Mallory,Eve",
        "Mallory,",
        "@Mallory",
        "Mallory: spam",
        "Zed 7 days",
    ],
)
@simulated
async def test_a_ban_with_words_beside_the_name_stores_nothing(world, typed):
    await world.start(operator_key="")
    await world.player("Mallory")
    await world.player("Jo Ann")
    assert "nothing is banned" in (await admin(world, "ban", typed))["message"]
    assert world.disk.count("bans") == 0


@simulated
async def test_a_whole_name_is_banned_whatever_its_words(world):
    await world.start(operator_key="")
    await world.player("Mallory")
    await world.player("Mallory 30m")
    for name in ("Mallory 30m", "Agent 47", "Agent 47"):
        assert "code" not in await admin(world, "ban", name)
    assert world.disk.count("bans") == 2
