"""A cluster whose nodes are each behind haproxy."""

from tests.e2e.process import free_port
from tests.haproxy import haproxy
from tests.support import until


async def test_redirects_and_hand_overs_lead_through_the_proxy(nodes, tmp_path):
    fronts = [free_port(), free_port()]
    backs = [free_port(), free_port()]
    public = [f"127.0.0.1:{front}" for front in fronts]
    # It dials from an address of its own, so a player who went past it, or lost theirs, shows.
    options = "send-proxy-v2 source 127.0.0.9"
    with haproxy(tmp_path, *((*ports, options) for ports in zip(fronts, backs, strict=True))):
        servers = [
            await nodes.start(proxy_port=back, proxy_from=("127.0.0.9/32",), advertise=address)
            for back, address in zip(backs, public, strict=True)
        ]
        ana = await nodes.host(public[0], "Ana")
        ben = await nodes.host(public[0], "Ben")
        assert [ana.node, ben.node] == public
        await ana.deal()
        await servers[0].stop()
        await until(lambda: ana.node == public[1])
        await ana.finish_round()
        players = (await servers[1].status.census()).players
        assert [connection.host for connection in players] == ["127.0.0.1"] * 2
