"""On the server's own machine `admin` gets in, whatever the players do."""

import asyncio
import shutil
import socket
from datetime import datetime

import pytest
import trustme

from holecard_server.actor.supervisor import Supervisor
from holecard_server.config.keys import operator_key_path, read_operator_key
from holecard_server.net import operator_socket
from holecard_server.net.entrance import OPERATORS_AT_ONCE
from holecard_server.net.pool import Pool
from tests.server.net.sockets import Certificate, Link, counted, on_each_loop, until_counted
from tests.support import admin, serving


def private_link(server):
    key = read_operator_key(operator_key_path(""))
    return Link(operator_socket.connect(key, "127.0.0.1", server.port, 20))


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])
@on_each_loop
async def test_admin_gets_into_a_full_server_with_each_of_its_flags(tmp_path, tls):
    certificate = Certificate(tmp_path)
    key = tmp_path / "key"
    settings = {"operator_key": str(key), "tls_cert": certificate.path * tls}
    async with serving(connections=2, hello_s=60, **settings) as server:
        for _ in range(30):
            Link(server.port)
        await until_counted(server, 2)
        config = tmp_path / "holecard.toml"
        config.write_text(
            "".join(f'{k} = "{v}"\n' for k, v in {"port": server.port, **settings}.items())
        )
        assert "connections" in await admin("status", "--config", config)
        copy = shutil.copy(key, tmp_path / "copy")
        for host in ("127.0.0.1", "localhost"):
            there = f"{'tls://' * tls}{host}:{server.port}"
            flags = ("--server", there, "--operator-key", copy, "--ca", certificate.ca)
            assert await admin("announce", "Hello", *flags) == "Announced."
        await until_counted(server, 2)


async def test_its_tls_is_verified_as_the_ports_is(tmp_path):
    async with serving(tls_cert=Certificate(tmp_path).path) as server:
        said = await admin("status", "--server", f"tls://{server.address}", status=1)
        assert "certificate verify failed" in said


async def test_an_expired_certificate_does_not_keep_it_out_but_another_does(tmp_path):
    file = tmp_path / "cert.pem"
    expired = trustme.CA().issue_cert("cards.example", not_after=datetime(2001, 1, 1))
    expired.private_key_and_cert_chain_pem.write_to_path(file)
    async with serving(tls_cert=str(file)) as server:
        (config := tmp_path / "toml").write_text(f'port = {server.port}\ntls_cert = "cert.pem"')
        assert "connections" in await admin("status", "--config", config)
        Certificate(tmp_path)
        assert "send it SIGHUP" in await admin("status", "--config", config, status=1)
        file.write_text("half written")
        assert "cert.pem: it holds none" in await admin("status", "--config", config, status=2)


async def test_wrong_keys_from_the_same_address_do_not_keep_it_out():
    async with serving(guesses_per_minute=2) as server:
        guesser = Link(server.port)
        answers = [await guesser.ask("admin", key="wrong", command="status") for _ in range(3)]
        assert [answer["code"] for answer in answers] == ["bad_key", "bad_key", "over_limit"]
        for _ in range(3):
            link = private_link(server)
            assert (await link.ask("admin", key="wrong", command="status"))["code"] == "bad_key"
            assert await link.read() is None
            link.close()
        assert "connections" in await admin("status", "--server", server.address)
        guesser.close()


@on_each_loop
async def test_holding_its_own_socket_open_does_not_keep_it_out_and_gets_nobody_a_seat():
    async with serving(hello_s=60) as server:
        links = [private_link(server) for _ in range(4 * OPERATORS_AT_ONCE)]
        assert "connections" in await admin("status", "--server", server.address)
        assert await links[0].read() is None
        assert await counted(server) <= OPERATORS_AT_ONCE
        assert await links[-1].hello("Ana") == "bad_key"


@on_each_loop
async def test_an_idle_link_to_it_ends_within_hello_s():
    async with serving(hello_s=0.1) as server:
        link = private_link(server)
        assert (await link.read())["limit"] == "hello_s"
        link.close()
        await until_counted(server, 0)


async def test_two_servers_with_one_key_and_port_are_told_apart():
    async with serving() as one, serving(host="127.0.0.2", port=one.port):
        ana = Link(one.port)
        assert await ana.hello("Ana") == "welcome"
        assert "Ana" in await admin("players", "--server", one.address)
        assert await admin("players", "--server", f"127.0.0.2:{one.port}") == "No players."
        ana.close()


async def test_a_flood_pushes_out_only_itself_and_never_work_in_hand():
    supervisor = Supervisor()
    pool = Pool(3, supervisor)
    links = {name: socket.socket() for name in ("busy", "operator", *range(10))}
    for name, link in links.items():
        peer = "operator" if name == "operator" else "flood"
        pool.start(link, peer, asyncio.Event().wait(), lambda name=name: name == "busy")
    await asyncio.sleep(0.01)
    assert [name for name, link in links.items() if link.fileno() >= 0] == [
        "busy",
        "operator",
        8,
        9,
    ]
    await supervisor.cancel_tasks()
