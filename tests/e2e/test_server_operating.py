"""A real process whose log nobody reads, that runs out of files, or that is sent new settings."""

import asyncio
import os
import re
import resource
import signal
import socket
import sys
from contextlib import ExitStack
from urllib.request import ProxyHandler, build_opener

import asyncssh
import pytest
from click.testing import CliRunner

from holecard_client import Client, Refused
from holecard_server.cli import main
from holecard_server.telemetry.log_writer import WAITING_LINES
from tests.e2e.process import free_port, logged, server_process
from tests.server.net.sockets import Certificate
from tests.support import admin, until


@pytest.fixture(params=["uvloop", "asyncio"])
def env(request, tmp_path):
    if request.param == "uvloop":
        return os.environ
    (tmp_path / "uvloop.py").write_text("raise ImportError")
    return {**os.environ, "PYTHONPATH": str(tmp_path)}


async def open_and_close_tables(client, count):
    """Each is two lines of the log."""
    for _ in range(count):
        await client.create()
        await client.close_table()


def lines_lost(port):
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/metrics") as page:
        return float(re.search(rb"\nholecard_log_lines_lost_total (\S+)", page.read())[1])


async def test_play_and_sigterm_work_while_nobody_reads_the_log():
    port = free_port()
    with server_process("--store", "memory", "--metrics-port", port, pipesize=4096) as server:
        async with Client(server.address, "Ana") as ana:
            await open_and_close_tables(ana, WAITING_LINES // 2 + 100)
            await ana.tables()
            lost = lines_lost(port)
            assert logged(server, "log_lines_lost")["lines"] == lost > 0
            await open_and_close_tables(ana, 100)  # which fills the pipe again
        server.terminate()
        assert server.wait(30) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="it needs prlimit")
async def test_admin_gets_in_when_the_process_has_no_file_left(env):
    with server_process("--hello-s", 60, env=env) as server, ExitStack() as crowd:
        ana = Client(server.address, "Ana", reconnect_s=0)
        await ana.connect()
        files = len(os.listdir(f"/proc/{server.pid}/fd")) + 5  # far below what it counted on
        resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (files, files))
        for _ in range(3):
            for _ in range(20):
                crowd.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            with pytest.raises(Refused) as refused:
                await Client(server.address).connect()
            assert refused.value.limit == "connections"
            assert "Ana" in await admin("players", "--server", server.address)
        assert await ana.create()
        assert logged(server, "accept_failed")["reason"] == "Too many open files"
        crowd.close()
        await ana.close()

        async def is_let_in():
            try:
                async with Client(server.address):
                    return True
            except Refused:
                return False

        await until(is_let_in)


async def test_sighup_reads_the_file_again_and_a_flag_still_wins(tmp_path):
    config = tmp_path / "holecard.toml"
    config.write_text('password = "old"\n[[house_tables]]\nname = "Strip"\n')
    with server_process("--config", config, "--store", "memory", "--tables", 9) as server:
        async with Client(server.address, "Ana", password="old", reconnect_s=0) as ana:
            (before,) = (await ana.tables()).tables
            config.write_text('password = "new"\nhold_s = soon\n')
            server.send_signal(signal.SIGHUP)
            assert "hold_s" in logged(server, "settings_kept")["reason"]
            async with Client(server.address, password="old"):
                pass
            config.write_text(
                'password = "new"\ntables = 1\nmetrics_port = 9\n'
                '[[house_tables]]\nname = "Strip"\ndecks = 2\n'
            )
            server.send_signal(signal.SIGHUP)
            assert logged(server, "restart_needed")["settings"] == ["metrics_port"]
            assert logged(server, "settings_reloaded")["changed"] == ["password", "house_tables"]
            logged(server, "table_opened")
            (after,) = (await ana.tables()).tables
            assert (after.code, after.rules.decks) == (before.code, 2)
            async with Client(server.address, password="new"):
                pass


def check(*flags):
    return CliRunner().invoke(main, ["run", "--check", *map(str, flags)])


async def test_check_works_beside_a_live_server_and_writes_nothing(tmp_path, home):
    store = tmp_path / "new" / "game.db"
    flags = (
        "--store",
        store,
        "--tls-cert",
        Certificate(tmp_path).path,
        "--metrics-port",
        free_port(),
    )
    assert (await asyncio.to_thread(check, *flags)).output == "The settings are valid.\n"
    assert not store.parent.exists() and not list(home.iterdir())
    with server_process(*flags) as server:
        written = store.stat().st_mtime_ns
        assert (await asyncio.to_thread(check, *flags, "--port", server.port)).exit_code == 0
        assert store.stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--hold-s soon", "hold_s"),
        ("--password-file missing", "Cannot read the password"),
        ("--tls-cert text", "PEM certificate"),
        ("--tls-key text", "needs --tls-cert"),
        ("--operator-key text", "chmod 600"),
        ("--operator-key text/key", "is no folder"),
        ("--store text/game.db", "is no folder"),
        ("--store .", "is a folder"),
        ("--store mysql://db/game", "A store is"),
        ("--store postgresql://127.0.0.1:1/game --advertise 0.0.0.0", "players can dial"),
        ("--host 192.0.2.1", "no such address"),
        ("--metrics-port 9121 --metrics-host 192.0.2.1", "no such address"),
        ("--metrics-port 2121", "give --metrics-port another"),
        ("--proxy-port 2122", "needs --proxy-from"),
        ("--proxy-port 2122 --proxy-from haproxy", "proxy_from cannot be"),
        ("--ssh-port 2222 --ssh-host-key text", "chmod 600"),
    ],
)
def test_check_finds_what_would_stop_the_server(flags, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text("text")
    (tmp_path / "text").chmod(0o644)
    ran = check(*flags.split())
    assert ran.exit_code and words in ran.output


def test_check_reads_the_ssh_host_key(tmp_path):
    key = asyncssh.generate_private_key("ssh-ed25519")
    (file := tmp_path / "key").touch(0o600)
    for data, words in (
        (key.export_private_key(), "are valid"),
        (key.export_private_key("pkcs8-pem", "sesame"), "not a private key"),
        (key.export_public_key(), "not a private key"),
        (b"", "not a private key"),
    ):
        file.write_bytes(data)
        assert words in check("--ssh-port", 2222, "--ssh-host-key", file).output


def test_check_opens_no_database_and_passes_on_warnings():
    url = "postgresql://127.0.0.1:1/game"
    ran = check("--store", url, "--proxy-port", 2122, "--proxy-from", "127.0.0.1")
    assert ran.exit_code == 0 and "Warning: Other nodes will send players past" in ran.output


@pytest.mark.parametrize(
    ("mode", "accepted"),
    [(0o400, True), (0o440, True), (0o640, True), (0o660, False), (0o444, False)],
)
def test_a_key_that_only_its_group_can_read_is_accepted(tmp_path, mode, accepted):
    (key := tmp_path / "key").write_text("a key\n")
    key.chmod(mode)
    assert (check("--operator-key", key).exit_code == 0) == accepted
