import pytest

from holecard_server.errors import StartupError
from holecard_server.net.bans import read_bans
from holecard_server.storage.interface import Ban
from holecard_server.storage.sqlite.store import MemoryStore


async def holding(*bans):
    store = MemoryStore()
    await store.open()
    for ban in bans:
        await store.set_ban(ban, True)
    return store


async def test_old_spellings_are_migrated_and_of_two_the_longer_ban_stays():
    store = await holding(
        Ban("address", "::ffff:c000:201/128"),
        Ban("address", "192.0.2.1/32", 5.0),
        Ban("address", "fe80::1%eth0/128", 7.0, "Spam"),
        Ban("name", "x" * 3900),
        Ban("name", ""),
        Ban("mute", "ana"),
    )
    wanted = [
        Ban("address", "192.0.2.1/32"),
        Ban("address", "fe80::1/128", 7.0, "Spam"),
        Ban("mute", "ana"),
    ]
    assert sorted(await read_bans(store)) == await store.bans() == wanted


async def test_a_ban_that_cannot_be_read_is_named():
    with pytest.raises(StartupError, match="damaged, in a ban"):
        await read_bans(await holding(Ban("address", "192.0.2.q/32")))
