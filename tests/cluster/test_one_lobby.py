"""Whichever node a player dials, it is the same server."""

import asyncio
import json

import pytest
import trustme

from holecard_client import Refused, Status, TableSettings, replies
from holecard_protocol import requests
from holecard_protocol.rules import Rules
from holecard_server.config.settings import HouseTable
from holecard_server.errors import StartupError
from tests.cluster.ledger import query
from tests.server.storage.postgres import PASSWORD, free_port
from tests.support import admin, running, until


@pytest.fixture
async def pair(nodes):
    return await nodes.start(), await nodes.start()


async def refused(awaitable):
    with pytest.raises(Refused) as error:
        await awaitable
    return error.value.code


async def test_names_codes_seats_and_the_listing_are_shared(nodes, pair):
    one, two = pair
    ana = await nodes.host(one, "Ana")
    assert ana.of(replies.Welcome)[0].nodes == [two.address]
    assert await refused(nodes.player(two, "ANA")) == "name_taken"
    ben = await nodes.player(two, "Ben")

    async def listed(players, online):
        page = await ben.tables()
        return ([table.players for table in page.tables], page.online) == (players, online)

    await until(lambda: listed([["Ana"]], 2))
    assert await refused(ben.join("NONE")) == "no_such_table"
    await ben.join(ana.view.code)
    assert ben.node == ana.node == one.address
    assert {status.state for status in ben.of(Status)} == {"online"}
    await ben.close()
    ben = await nodes.player(two, "Ben", token=ben.token)
    assert ben.view.code == ana.view.code, "the seat is known to be held, with no wait for a poll"
    await ana.close_table()

    async def both_have_forgotten_it():
        return not (await one.status.census()).entries and not (await two.status.census()).entries

    await until(both_have_forgotten_it)


async def test_new_tables_spread_though_everyone_knows_one_address(nodes):
    three = [await nodes.start() for _ in range(3)]
    await asyncio.gather(*(nodes.host(three[0]) for _ in range(9)))
    assert await running(*three) == [3, 3, 3]
    assert len(await query(nodes.url, "TABLE holecard.tables")) == 9


async def test_a_quick_join_that_is_sent_on_makes_one_table_and_the_next_finds_it(nodes, pair):
    await nodes.host(pair[0], settings=TableSettings(listed=False))
    ana = await nodes.player(pair[0])
    await ana.quick_join("credits")
    ben = await nodes.player(pair[0])
    await ben.quick_join()
    assert (ben.view.code, ben.node) == (ana.view.code, pair[1].address)
    assert len(await query(nodes.url, "TABLE holecard.tables")) == 2


async def test_a_player_who_hops_between_nodes_is_neither_displaced_nor_kept_waiting(nodes, pair):
    hosts = [await nodes.host(pair[0]) for _ in range(2)]
    ana = await nodes.player(pair[0])
    for host in hosts * 6:
        await ana.join(host.view.code)
        assert ana.node == host.node
        await asyncio.sleep(0.1)
    assert {status.state for status in ana.of(Status)} == {"online"}


async def test_a_newer_connection_displaces_one_at_another_node(nodes, pair):
    older = await nodes.player(pair[0], "Ana")
    newer = await nodes.player(pair[1], "Ana", token=older.token)
    await until(lambda: older.status.state == "closed")
    assert (older.status.error.code, newer.status.state) == ("displaced", "online")


async def test_one_create_sent_to_two_nodes_makes_one_table(nodes, pair):
    ana = await nodes.player(pair[0], "Ana")
    first = await ana._session.request(requests.Create("key"))
    await ana.leave()
    await ana.close()
    ana = await nodes.player(pair[1], "Ana", token=ana.token)
    assert (await ana._session.request(requests.Create("key"))).view.id == first.view.id


async def test_the_limit_on_tables_is_for_each_node(nodes):
    one, _ = await nodes.start(tables=1), await nodes.start(tables=1)
    await nodes.host(one), await nodes.host(one)
    assert await refused(nodes.host(one)) == "over_limit"


async def test_a_house_table_is_open_once_and_for_as_long_as_any_node_lists_it(nodes):
    house = (HouseTable(TableSettings(name="Parlour"), Rules()),)
    listing = await asyncio.gather(*(nodes.start(house_tables=house) for _ in range(2)))
    other = await nodes.start()

    async def open_codes():
        rows = await query(nodes.url, "SELECT code FROM holecard.tables WHERE code IS NOT NULL")
        return [row["code"] for row in rows]

    async def count_is(count, but=None):
        codes = await open_codes()
        return len(codes) == count and but not in codes

    (code,) = await open_codes()
    await admin("close", code, "--server", other.address)
    await until(lambda: count_is(1, but=code))
    for node in listing:
        await node.stop()
    await until(lambda: count_is(0))


async def test_admin_sees_the_whole_cluster_and_never_the_password(nodes, pair, tmp_path):
    ana, ben = await nodes.host(pair[0], "Ana"), await nodes.host(pair[0], "Ben")
    there = ("--server", pair[0].address)

    async def counted():
        status = json.loads(await admin("status", "--json", *there))
        return (status["players"], status["tables"], len(status["nodes"])) == (2, 2, 2)

    await until(counted)
    text = await admin("status", *there)
    assert PASSWORD not in text and "postgresql://127.0.0.1" in text and pair[1].address in text
    tables = json.loads(await admin("tables", "--json", *there))
    assert {t["code"]: t["node"] for t in tables} == {p.view.code: p.node for p in (ana, ben)}
    players = json.loads(await admin("players", "--json", *there))
    assert {p["name"]: p["node"] for p in players} == {"Ana": ana.node, "Ben": ben.node}
    assert "players=" in await admin("top", "--count", "1", "--interval", "0.1", *there)
    assert "pg_dump" in await admin("backup", tmp_path / "copy", *there, status=1)


async def test_admin_acts_on_the_whole_cluster(nodes, pair):
    ana, ben = await nodes.host(pair[0], "Ana"), await nodes.player(pair[0], "Ben")
    there = ("--server", pair[1].address)
    await admin("announce", "Last orders", *there)
    await admin("close", ana.view.code, *there)
    await until(lambda: not ana.view)
    token = await admin("token", "Ana", *there)
    again = await nodes.player(pair[0], "Ana", token=token)
    await admin("ban", "Ben", *there)
    assert await refused(nodes.player(pair[0], "Ben", token=ben.token)) == "banned"
    await until(lambda: ana.status.state == ben.status.state == "closed")
    assert (ana.status.error.code, ben.status.error.code) == ("displaced", "banned")
    assert ana.notices() == ben.notices() == ["announcement"]
    await admin("unban", "Ben", *there)
    await nodes.player(pair[0], "Ben", token=ben.token)
    assert again.status.state == "online"


async def test_a_player_who_came_by_tls_is_never_sent_to_a_node_without_it(nodes, tmp_path):
    authority, cert, ca = trustme.CA(), tmp_path / "cert.pem", tmp_path / "ca.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(cert)
    authority.cert_pem.write_to_path(ca)
    in_the_clear = await nodes.host(await nodes.start())
    safe = [f"tls://{(await nodes.start(tls_cert=str(cert))).address}" for _ in range(2)]
    hosts = [await nodes.host(safe[0], ca=ca) for _ in range(4)]
    assert [host.node for host in hosts] == safe * 2
    assert hosts[0].of(replies.Welcome)[0].nodes == safe[1:]
    newcomer = await nodes.player(safe[0], ca=ca, asks_again=False)
    assert await refused(newcomer.join(in_the_clear.view.code)) == "unavailable"


async def test_all_nodes_show_one_certificate_and_a_redirect_stays_encrypted(nodes):
    first, second = await asyncio.gather(nodes.start(), nodes.start())
    assert first.fingerprint == second.fingerprint
    host = await nodes.host(second)
    guest = await nodes.player(
        second if host.node == first.address else first, fingerprint=first.fingerprint
    )
    await guest.join(host.view.code)
    assert guest.node == host.node
    assert guest._session._link.transport.get_extra_info("ssl_object")


async def test_a_node_is_named_as_it_advertises(nodes):
    first = await nodes.start()
    port = free_port()
    await nodes.start(port=port, advertise=f"LocalHost:{port}")
    assert (await nodes.player(first)).of(replies.Welcome)[0].nodes == [f"localhost:{port}"]
    for wrong in ("0.0.0.0:2121", "not an address"):
        with pytest.raises(StartupError, match="--advertise"):
            await nodes.start(advertise=wrong)
