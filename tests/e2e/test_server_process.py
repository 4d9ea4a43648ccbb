"""The server as its operator meets it: signals, kills, ports, certificates and open files."""

import asyncio
import os
import resource
import signal
import socket
from contextlib import ExitStack

import msgspec
import pytest
import trustme

from holecard_client import Client, Refused, Stakes, TableSettings, Untrusted, replies
from tests.e2e.process import free_port, logged, run, server_process


async def heard(client, kind, action=lambda: None):
    """Do `action`, and wait for the next message of that kind."""
    messages = asyncio.Queue()
    stop = client.listen(lambda message: isinstance(message, kind) and messages.put_nowait(message))
    action()
    try:
        return await asyncio.wait_for(messages.get(), 30)
    finally:
        stop()


async def play_until_mid_split(client):
    await client.create(TableSettings(stakes=Stakes(), decision_s=0), {"split_any_tens": True})
    async for asked in client.decisions():
        if asked.kind == "bet":
            await client.bet(asked, 10)
        elif len(client.seat.hands) > 1:
            return asked
        else:
            await client.move(asked, "split" if "split" in asked.actions else "stand")
    raise AssertionError("the table closed")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM], ids=["kill", "term"])
async def test_a_split_survives_the_server(stop, home):
    port = free_port()
    with server_process(port=port) as first:
        async with Client(first.address, "Ana") as ana:
            asked = await play_until_mid_split(ana)
            before = msgspec.to_builtins(ana.view)
            first.send_signal(stop)
            first.wait(30)
            with server_process(port=port):
                await heard(ana, replies.Snapshot)
                assert msgspec.to_builtins(ana.view) == before
                assert await ana.move(asked, "stand")
                await ana.leave()
    kept = [file for file in home.rglob("*") if file.is_file()]
    assert kept and all(file.stat().st_mode & 0o077 == 0 for file in kept)
    assert not any(ana.token.encode() in file.read_bytes() for file in kept)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_tells_players_and_exits_0(stop):
    with server_process("--store", "memory") as server:
        async with Client(server.address, "Ana", reconnect_s=0) as ana:
            notice = await heard(ana, replies.Notice, lambda: server.send_signal(stop))
        assert notice.kind == "shutdown"
        assert logged(server, "stopped") and server.wait(30) == 0


def test_a_port_in_use_is_one_sentence():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ran = run("run", "--port", port)
    assert ran.returncode == 1
    assert (
        ran.stderr == f"Error: Port {port} is already in use on 127.0.0.1: choose another port.\n"
    )


async def test_tls_is_verified_and_sighup_reloads_the_certificate(tmp_path):
    old, new, cert = trustme.CA(), trustme.CA(), tmp_path / "cert.pem"
    old.cert_pem.write_to_path(tmp_path / "old.pem")
    new.cert_pem.write_to_path(tmp_path / "new.pem")
    old.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(cert)
    with server_process("--store", "memory", "--tls-cert", cert) as server:
        address = f"tls://{server.address}"
        with pytest.raises(Untrusted, match="--ca"):
            await Client(address).connect()
        async with Client(server.address):  # loopback needs no TLS
            pass
        async with Client(address, ca=tmp_path / "old.pem", reconnect_s=0) as early:
            cert.write_text("half written")
            server.send_signal(signal.SIGHUP)
            logged(server, "certificate_kept")
            async with Client(address, ca=tmp_path / "old.pem"):
                pass
            new.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(cert)
            server.send_signal(signal.SIGHUP)
            logged(server, "certificate_reloaded")
            async with Client(address, ca=tmp_path / "new.pem"):
                assert (await early.tables()).online == 2
            status = run(
                "admin", "status", env=_env(HOLECARD_PORT=server.port, HOLECARD_TLS_CERT=cert)
            )
            assert "connections" in status.stdout, status.stderr


def _env(**more):
    return {**os.environ, **{key: str(value) for key, value in more.items()}}


async def test_running_out_of_files_refuses_newcomers_and_harms_nobody_seated():
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (80, 80))

    with server_process(preexec_fn=few_files) as server:
        async with Client(server.address, "Ana", reconnect_s=0) as ana:
            with ExitStack() as crowd:
                for _ in range(200):
                    crowd.enter_context(socket.create_connection(("127.0.0.1", server.port)))
                asked = await play_until_mid_split(ana)
                with pytest.raises(Refused) as refused:
                    await Client(server.address).connect()
                assert refused.value.limit == "connections"
                assert await ana.move(asked, "stand")


def test_an_endless_line_gets_an_error_and_is_closed():
    with (
        server_process("--store", "memory") as server,
        socket.create_connection(("127.0.0.1", server.port)) as link,
    ):
        link.sendall(b"x" * 100_000)
        assert b"line_bytes" in link.makefile("rb").read()
