import pytest

from holecard_client import Client
from holecard_server.errors import StartupError
from holecard_server.storage import load_test
from tests.support import serving


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "game.db")
    return request.getfixturevalue("database")


async def test_a_load_test_may_use_its_store_again_until_another_server_has(store, monkeypatch):
    await load_test.claim(store)
    monkeypatch.setenv(load_test.OWN_SERVER, "1")
    async with serving(store=store) as server, Client(server.address, "bot") as bot:
        await bot.create()
    await load_test.claim(store)
    monkeypatch.delenv(load_test.OWN_SERVER)
    async with serving(store=store):
        with pytest.raises(StartupError, match=r"in use|no load test put there"):
            await load_test.claim(store)
    with pytest.raises(StartupError, match="no load test put there"):
        await load_test.claim(store)
