"""No socket holds a file or a slot uncounted, or for longer than its time."""

import asyncio
import socket

import pytest
import structlog

from holecard_server.net.entrance import REFUSALS_AT_ONCE, Entrance
from holecard_server.net.ports import SCRAPES_AT_ONCE
from tests.e2e.process import free_port
from tests.server.net.sockets import (
    Certificate,
    Link,
    addresses,
    counted,
    held,
    on_each_loop,
    until_counted,
)
from tests.sim.peer import line
from tests.sim.world import simulated
from tests.support import serving, until

HALF_A_CLIENT_HELLO = b"\x16\x03\x01\x02\x00\x01"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(autouse=True)
def short_linger(monkeypatch):
    monkeypatch.setattr("holecard_server.net.connection.LINGER_S", 0.05)


@pytest.mark.parametrize("limit", ["connections", "connections_per_address"])
@on_each_loop
async def test_an_unfinished_handshake_counts(certificate, limit):
    async with serving(tls_cert=certificate.path, trusted=(), **{limit: 2}) as server:
        silent = Link(server.port)
        Link(server.port, HALF_A_CLIENT_HELLO)
        await until_counted(server, 2)
        assert await (await Link(server.port).start_tls(certificate)).hello("Ana") == limit
        silent.close()
        await until_counted(server, 1)
        assert await (await Link(server.port).start_tls(certificate)).hello("Ana") == "welcome"


@on_each_loop
async def test_an_unfinished_handshake_ends_within_hello_s(certificate):
    async with serving(tls_cert=certificate.path, hello_s=0.1) as server:
        for link in (Link(server.port), Link(server.port, HALF_A_CLIENT_HELLO)):
            assert (await link.read())["limit"] == "hello_s"
            assert await link.read() is None
        await until(lambda: not held(server.port))
        await until_counted(server, 0)
        assert server.meters.refusals == {"hello_s": 2}


@on_each_loop
async def test_stalled_refusals_hold_few_files_and_others_still_hear_why(certificate):
    async with serving(tls_cert=certificate.path, connections=1, hello_s=60) as server:
        for _ in range(4 * REFUSALS_AT_ONCE):
            Link(server.port)
        await until(lambda: server.meters.refusals["connections"] == 4 * REFUSALS_AT_ONCE - 1)
        await asyncio.sleep(0.01)
        assert held(server.port) <= 1 + REFUSALS_AT_ONCE
        assert await (await Link(server.port).start_tls(certificate)).hello("Ana") == "connections"
        await until(lambda: held(server.port) == 1)


@on_each_loop
async def test_a_plain_refusal_holds_no_file():
    async with serving(connections=1) as server:
        _, *refused = [Link(server.port) for _ in range(50)]
        for link in refused:
            assert (await link.read())["limit"] == "connections"
        assert held(server.port) == 1


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])
@pytest.mark.parametrize("half_closes", [True, False], ids=["half-closed", "silent"])
@on_each_loop
async def test_a_client_that_never_reads_loses_its_slot(certificate, tls, half_closes):
    limits = {"backlog_bytes": 2**30, "silence_s": 60, "tls_cert": certificate.path * tls}
    async with serving(**limits) as server:
        link = Link(server.port, receive_bytes=1024)
        if tls:
            await link.start_tls(certificate)
        assert await link.hello("Ana") == "welcome"
        (connection,) = (await server.status.census()).players
        connection.write(bytes(2**23))  # more than the kernel takes
        if half_closes:
            link.socket.shutdown(socket.SHUT_WR)
        if tls or not half_closes:  # uvloop's TLS reports no half-close while it has more to write
            await asyncio.sleep(0.02)
            connection.time_passed(60)
        await until_counted(server, 0)
        await until(lambda: not held(server.port))


@simulated
async def test_refused_hellos_do_not_stretch_hello_s(world):
    await world.start(hello_s=5)
    await world.player("Ana")
    world.disk.delay_s = (0.2, 0.2)
    impostor = await world.peer()
    impostor.link.write(line("hello", version=1, name="Ana") * 100)
    assert 4 < await world.until(lambda: impostor.link.closed) < 6
    assert impostor.heard[-1]["limit"] == "hello_s"


@on_each_loop
async def test_idle_sockets_on_the_metrics_port_hold_few_files_and_keep_nobody_out():
    port = free_port()
    async with serving(metrics_port=port):
        first, *_ = [Link(port) for _ in range(3 * SCRAPES_AT_ONCE)]
        scraper = Link(port, b"GET /healthz HTTP/1.1\r\n\r\n")
        assert b" 200 OK" in await asyncio.to_thread(scraper.socket.recv, 1000)
        assert await first.read() is None
        assert held(port) <= SCRAPES_AT_ONCE
        assert await Link(port, b"GET /" + b"x" * 20_000).read() is None


@on_each_loop
async def test_a_socket_with_a_stated_address_counts_there_and_is_not_trusted():
    async with serving(connections_per_address=1) as server:
        answers = []
        for host in ("127.0.0.1", "127.0.0.1", "192.0.2.7"):
            ours, theirs = socket.socketpair()
            server.accept(theirs, host)
            link = Link(ours)
            answers.append(await link.hello(f"Player {len(answers)}"))
        assert answers == ["welcome", "connections_per_address", "welcome"]
        assert await addresses(server) == ["127.0.0.1", "192.0.2.7"]
        assert await Link(server.port).hello("Ana") == "welcome"  # loopback itself is trusted
        assert await counted(server) == 3


@on_each_loop
async def test_stopping_leaves_no_socket_behind(certificate):
    async with serving(tls_cert=certificate.path, connections=1) as server:
        Link(server.port)
        Link(server.port)
        await until(lambda: held(server.port) == 2)
    await until(lambda: not held(server.port))
    with pytest.raises(ConnectionRefusedError):
        Link(server.port)


@on_each_loop
async def test_a_fault_in_taking_one_socket_is_logged_and_the_port_lives():
    async with serving() as server:
        with pytest.MonkeyPatch.context() as patch, structlog.testing.capture_logs() as logs:
            patch.setattr(Entrance, "accept", lambda *_, **__: 1 / 0)
            assert await Link(server.port).read() is None
        assert [entry["event"] for entry in logs] == ["accept_fault"]
        assert await Link(server.port).hello("Ana") == "welcome"
