"""The proxy port, with headers written by hand and behind haproxy."""

import asyncio
import socket
import struct

import pytest
import structlog

from holecard_client import Client
from holecard_server.errors import StartupError
from holecard_server.lobby.messages import BansChanged
from holecard_server.net import proxy
from holecard_server.storage.interface import Ban
from tests.e2e.process import free_port
from tests.haproxy import haproxy
from tests.server.net.sockets import (
    Certificate,
    Link,
    addresses,
    held,
    on_each_loop,
    until_counted,
)
from tests.sim.peer import line
from tests.support import serving, until

SIGNATURE = b"\r\n\r\n\0\r\nQUIT\n"


def v1(host):
    family, ours = ("TCP6", "::1") if ":" in host else ("TCP4", "127.0.0.1")
    return f"PROXY {family} {host} {ours} 50000 2121\r\n".encode()


def v2(command, family, body=b""):
    return SIGNATURE + struct.pack("!BBH", 0x20 + command, family, len(body)) + body


V2_BODY = socket.inet_aton("192.0.2.7") + bytes(8)
V2_BODY_6 = socket.inet_pton(socket.AF_INET6, "2001:db8::7") + bytes(20)
ADDRESSES = [
    (v1("192.0.2.7"), "192.0.2.7"),
    (v1("2001:db8::7"), "2001:db8::7"),
    (v1("::ffff:192.0.2.7"), "192.0.2.7"),
    (v1("fe80::7%eth0"), "fe80::7"),
    (v2(1, 0x11, V2_BODY), "192.0.2.7"),
    (v2(1, 0x21, V2_BODY_6), "2001:db8::7"),
    (v2(1, 0x11, V2_BODY + b"\xea\x01\x00" + bytes(256)), "192.0.2.7"),  # with a vendor's field
]
NO_ADDRESS = [
    b"PROXY UNKNOWN\r\n",
    b"PROXY UNKNOWN 192.0.2.7 127.0.0.1 1 2\r\n",
    v2(0, 0x00),
    v2(0, 0x11, V2_BODY),  # LOCAL, whose addresses are to be ignored
    v2(1, 0x00),
    v2(1, 0x31, bytes(216)),  # a Unix socket's
]
NO_HEADER = [
    line("hello", version=1, name="Ana"),
    b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc",
    b"PROXY TCP4 192.0.2.7\r\n",
    b"PROXY TCP4 999.0.2.7 127.0.0.1 1 2\r\n",
    b"PROXY TCP4 192.0.2.7 127.0.0.1 1 99999\r\n",
    b"PROXY TCP4 \xff 127.0.0.1 1 2\r\n",
    b"PROXY TCP4 192.0.2.7 127.0.0.1 1 2\n",
    b"PROXY UNKNOWN " + b"x" * 200,
    v2(7, 0x11, V2_BODY),
    v2(1, 0x11, V2_BODY[:5]),
    SIGNATURE + b"\x31\x11\0\0",
]


def proxied(**settings):
    return serving(**{"proxy_port": free_port(), "proxy_from": ("127.0.0.1/32",), **settings})


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("tls"))


@on_each_loop
async def test_a_header_gives_the_address_however_it_is_cut_into_packets():
    async with proxied() as server:
        for number, (header, host) in enumerate(ADDRESSES):
            hello = line("hello", version=1, name=f"Whole {number}")
            assert (await Link(server.settings.proxy_port, header + hello).read())["token"]
            slow = Link(server.settings.proxy_port)
            for start in range(0, len(header), 7):
                slow.socket.sendall(header[start : start + 7])
                await asyncio.sleep(0.001)
            assert await slow.hello(f"Cut {number}") == "welcome"
            assert (await addresses(server))[-2:] == [host, host]


@pytest.mark.parametrize("header", NO_ADDRESS)
async def test_a_header_with_no_address_is_never_trusted(header):
    async with proxied(connections_per_address=1) as server:
        links = [Link(server.settings.proxy_port, header) for _ in range(2)]
        assert [await link.hello("Ana") for link in links] == ["welcome", "connections_per_address"]
        assert await addresses(server) == ["127.0.0.1"]
        for link in links:
            link.close()


@on_each_loop
async def test_anything_but_a_header_is_closed_and_counted():
    async with proxied(hello_s=60) as server:
        for sent in NO_HEADER:
            assert await Link(server.settings.proxy_port, sent).read() is None, sent
        assert server.meters.refusals == {"proxy_header": len(NO_HEADER)}
        await until_counted(server, 0)


async def test_only_the_listed_networks_may_state_an_address(monkeypatch):
    monkeypatch.setattr("holecard_server.telemetry.logs._warned_at", {})
    async with proxied(proxy_from=("192.0.2.0/24",)) as server:
        with structlog.testing.capture_logs() as logs:
            for _ in range(3):
                link = Link(server.settings.proxy_port, v1("192.0.2.7"))
                assert await link.hello("Ana") == "closed"
                link.close()
        assert [(each["event"], each["address"]) for each in logs] == [
            ("proxy_refused", "127.0.0.1")
        ]


@on_each_loop
async def test_a_header_counts_once_and_only_on_the_proxy_port():
    async with proxied() as server:
        twice = Link(server.settings.proxy_port, v1("192.0.2.7") + v1("192.0.2.8"))
        direct = Link(server.port, v1("192.0.2.9"))
        for link, name in ((twice, "Ana"), (direct, "Ben")):
            assert (await link.read())["type"] == "error"
            assert await link.hello(name) == "welcome"
        assert await addresses(server) == ["192.0.2.7", "127.0.0.1"]


@on_each_loop
async def test_a_header_must_come_within_hello_s():
    async with proxied(hello_s=0.1) as server:
        port = server.settings.proxy_port
        for link in [
            Link(port, sent) for sent in (b"", b"PROXY TCP4 19", v2(1, 0x11, V2_BODY)[:-1])
        ]:
            assert await link.read() is None
        await until(lambda: not held(port))
        await until_counted(server, 0)


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])
@on_each_loop
async def test_a_socket_counts_before_its_header_and_a_full_server_says_so(certificate, tls):
    async with proxied(connections=1, tls_cert=certificate.path * tls) as server:
        Link(server.settings.proxy_port)
        await until_counted(server, 1)
        late = Link(server.settings.proxy_port, v1("192.0.2.7"))
        if tls:
            await late.start_tls(certificate)
        assert await late.hello("Ana") == "connections"


@on_each_loop
async def test_limits_trust_and_bans_go_by_the_header():
    limits = {"guesses_per_minute": 1, "connections_per_address": 2, "password": "sesame"}
    async with proxied(trusted=("198.51.100.0/24",), **limits) as server:

        async def hello(host, name, password="sesame"):
            return await Link(server.settings.proxy_port, v1(host)).hello(name, password=password)

        assert await hello("192.0.2.7", "Eve", "wrong") == "bad_password"
        assert await hello("192.0.2.7", "Eve") == "guesses_per_minute"
        assert await hello("192.0.2.7", "Eve") == "connections_per_address"
        assert await hello("192.0.2.8", "Ana") == "welcome"
        for name in ("Ben", "Cy", "Dee"):
            assert await hello("198.51.100.1", name) == "welcome"
        server._lobby.post(BansChanged([Ban("address", "192.0.2.8/32")]))
        assert await hello("192.0.2.8", "Flo") == "banned"
        assert await addresses(server) == ["198.51.100.1"] * 3


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"proxy_port": 2122}, "--proxy-port needs --proxy-from"),
        ({"proxy_from": ("10.0.0.0/8",)}, "--proxy-from needs --proxy-port"),
        ({"port": 2122, "proxy_port": 2122, "proxy_from": ("::1/128",)}, "give --proxy-port"),
    ],
)
async def test_half_a_proxy_setting_is_one_sentence(settings, words):
    with pytest.raises(StartupError, match=words):
        async with serving(**settings):
            pass


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])
@pytest.mark.parametrize(
    "sends", ["send-proxy", "send-proxy-v2", "send-proxy-v2 proxy-v2-options crc32c,unique-id"]
)
@on_each_loop
async def test_behind_haproxy(certificate, tmp_path, sends, tls):
    async with proxied(connections_per_address=1, tls_cert=certificate.path * tls) as server:
        front = free_port()
        with haproxy(tmp_path, (front, server.settings.proxy_port, sends)):
            answers = []
            for source in ("127.0.0.2", "127.0.0.2", "127.0.0.3"):
                link = Link(front, source=source)
                if tls:
                    await link.start_tls(certificate)
                answers.append(await link.hello(f"Player {len(answers)}"))
            assert answers == ["welcome"] * 3  # loopback is trusted, by the header's address too
            assert await addresses(server) == ["127.0.0.2", "127.0.0.2", "127.0.0.3"]


async def test_haproxy_may_end_tls_itself_and_a_refusal_gets_through(certificate, tmp_path):
    async with proxied(trusted=(), connections_per_address=1) as server:
        front = free_port()
        route = (
            f"{front} ssl crt {certificate.path}",
            server.settings.proxy_port,
            "send-proxy-v2-ssl",
        )
        with haproxy(tmp_path, route):
            async with Client(f"tls://127.0.0.1:{front}", "Ana", ca=certificate.ca) as ana:
                assert await ana.create()
                second = await Link(front).start_tls(certificate)
                assert await second.hello("Ben") == "connections_per_address"
                second.close()


@pytest.mark.parametrize("sends", ["send-proxy", "send-proxy-v2"], ids=["UNKNOWN", "LOCAL"])
async def test_haproxy_with_no_address_to_give_is_not_trusted(tmp_path, sends):
    async with proxied(connections_per_address=1) as server:
        front = f"\0holecard-test-{server.port}"
        with haproxy(tmp_path, (f"abns@{front[1:]}", server.settings.proxy_port, sends)):
            answers = []
            writers = []
            for name in ("Ana", "Ben"):
                reader, writer = await asyncio.open_unix_connection(front.ljust(108, "\0"))
                writers.append(writer)
                writer.write(line("hello", version=1, name=name))
                answers.append(await reader.readline())
            for writer in writers:
                writer.close()
        assert b"welcome" in answers[0] and b"connections_per_address" in answers[1]


@pytest.mark.parametrize("sends", ["send-proxy", "send-proxy-v2"])
async def test_haproxys_health_checks_leave_no_trace(tmp_path, sends, monkeypatch):
    read = []
    read_header = proxy.read_header
    monkeypatch.setattr(proxy, "read_header", lambda link: read.append(1) or read_header(link))
    async with proxied() as server:
        route = (free_port(), server.settings.proxy_port, f"{sends} check inter 20ms")
        with structlog.testing.capture_logs() as logs, haproxy(tmp_path, route):
            await until(lambda: len(read) >= 3)
        await until_counted(server, 0)
        assert not logs and not server.meters.refusals
