"""Dialling, with real sockets on loopback."""

import asyncio
import datetime
import socket
import ssl
import subprocess
import traceback

import pytest
import trustme
import uvloop

from holecard_client import Client, Refused, Untrusted, trust
from tests.support import serving


async def test_an_address_that_never_answers_does_not_hold_up_the_next(monkeypatch):
    loop = asyncio.get_running_loop()
    real = loop.sock_connect

    async def getaddrinfo(_host, port, **_):
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", p)) for p in (0, port)]

    async def sock_connect(sock, address):
        await (real(sock, address) if address[1] else loop.create_future())

    async with serving() as server:
        monkeypatch.setattr(loop, "getaddrinfo", getaddrinfo)
        monkeypatch.setattr(loop, "sock_connect", sock_connect)
        async with Client(f"localhost:{server.port}") as client:
            assert client.status.state == "online"


def test_a_bot_may_run_on_uvloop():
    async def main():
        async with serving() as server, Client(server.address) as client:
            return client.status.state

    assert uvloop.run(main()) == "online"


async def refusal(server_pem, ca):
    async with serving(tls_cert=str(server_pem)) as server:
        with pytest.raises(Untrusted) as raised:
            await Client(f"tls://{server.address}", ca=ca).connect()
    return str(raised.value)


async def test_a_ca_without_key_usage_gets_advice_that_works(tmp_path, monkeypatch):
    def trusting(ca):
        context = ssl.create_default_context(cafile=ca)
        context.verify_flags |= ssl.VERIFY_X509_STRICT  # the default from Python 3.13
        return context

    def issue(*extensions):
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=Ours"
        files = ["-keyout", tmp_path / "ca.key", "-out", ca]
        subprocess.run([*make.split(), *files, *extensions], check=True, capture_output=True)
        authority = trustme.CA.from_pem(ca.read_bytes(), (tmp_path / "ca.key").read_bytes())
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)

    ca = tmp_path / "ca.pem"
    pem = tmp_path / "server.pem"
    monkeypatch.setattr(trust, "_trusting", trusting)
    issue()
    advice = await refusal(pem, ca)
    assert "keyUsage=critical,keyCertSign" in advice and "--ca" not in advice
    issue("-addext", "keyUsage=critical,keyCertSign")
    async with serving(tls_cert=str(pem)) as server, Client(f"tls://{server.address}", ca=ca):
        pass


@pytest.mark.parametrize(
    ("name", "options", "advice"),
    [
        ("cards.example.org", {}, "Connect by the name"),
        ("127.0.0.1", {"not_after": datetime.datetime(2020, 1, 1)}, "renew it"),
    ],
)
async def test_a_certificate_that_no_ca_file_would_mend(tmp_path, name, options, advice):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    issued = authority.issue_cert(name, **options)
    issued.private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    assert advice in await refusal(tmp_path / "server.pem", tmp_path / "ca.pem")


@pytest.mark.parametrize("what", ["password", "token"])
async def test_a_secret_that_is_not_utf8_is_named_and_never_shown(what):
    secret = "sesame\udce9"
    async with serving() as server:
        with pytest.raises(Refused, match=f"The {what} cannot be sent") as raised:
            await Client(server.address, "Ana", **{what: secret}).connect()
    assert "sesame" not in repr(raised.value) + "".join(traceback.format_exception(raised.value))
