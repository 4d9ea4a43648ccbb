import pytest

from holecard_client import Client, Refused
from tests.support import serving, until


async def test_a_new_name_is_known_at_every_node(database):
    async with (
        serving(store=database, lease_s=20) as first,
        serving(store=database, lease_s=20) as second,
        Client(first.address, "Ana") as ana,
        Client(second.address, "Ben") as ben,
    ):
        code = (await ana.create()).code
        await ana.rename("Zoë")
        with pytest.raises(Refused, match="taken"):
            await ben.rename("ZOË")
        await ben.rename("Ana")
        await ben.join(code)  # which takes him to the table's node, with his token
        await until(lambda: [seat.player.name for seat in ana.view.occupied()] == ["Zoë", "Ana"])
        async with Client(second.address, "Zoë", token=ana.token) as again:
            assert (again.name, again.view.code) == ("Zoë", code)
