"""Whatever takes `Rules` takes a map or shorthand too."""

import pytest

from holecard_client import Client, Refused, Rules, best_move, house_edge
from tests.support import serving

RULES = Rules(decks=1, dealer_hits_soft_17=True, blackjack_pays="6:5")
NAMED = [{"decks": 1, "H17": True, "blackjack_pays": 1.2}, "1D H17 6:5"]


@pytest.mark.parametrize("named", NAMED)
async def test_create_and_the_odds_take_the_same_names(named):
    async with serving() as server, Client(server.address) as client:
        assert (await client.create(rules=named)).rules == RULES
    assert house_edge(named) == house_edge(RULES)
    assert best_move(named, ["As", "7d"], "Ah") == best_move(RULES, ["As", "7d"], "Ah")


async def test_a_wrong_map_is_for_the_server_to_refuse():
    async with serving() as server, Client(server.address) as client:
        with pytest.raises(Refused, match="Did you mean decks"):
            await client.create(rules={"deks": 2})
        with pytest.raises(ValueError, match="H18"):
            await client.create(rules="H18")
