"""The door as a process: how it starts, dies and is started again, alone and in a cluster."""

import asyncio
import contextlib
import re
import signal
import socket

import psutil
import pytest
import trustme

from holecard_client import Client, Stakes, TableSettings
from holecard_server.errors import StartupError
from holecard_server.ssh import door
from tests.e2e import process
from tests.e2e.ssh.openssh import LOBBY, serving_ssh, ssh_command, visitor, without_terminal
from tests.e2e.terminal import ENTER, Terminal, console
from tests.support import serving, stack_shoe, until


def has_ended(each):
    try:
        return each.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_door_that_dies_is_started_again_and_seats_are_held(tmp_path, key, monkeypatch):
    stack_shoe(monkeypatch, "9s 8d 7h 9c")
    async with serving_ssh(tmp_path) as server:
        fingerprint = server.ssh_door.fingerprint
        with visitor(server, "Ana", key) as ana:
            await ana.sees(LOBBY)
            await ana.command("/solo", "YOUR TURN: 16")
            server.ssh_door.process.kill()
            await until(lambda: ana.process.poll() is not None)
        with visitor(server, "Ana", key) as ana:  # it waits in the queue of the listening socket
            await ana.sees("YOUR TURN: 16")
        assert server.ssh_door.fingerprint == fingerprint
        door = psutil.Process(server.ssh_door.process.pid)
    assert has_ended(door)


async def test_the_door_inherits_nothing_and_dies_with_the_server(tmp_path, key, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    monkeypatch.setenv("HOLECARD_PASSWORD", "secret")
    port = process.free_port()
    with (
        process.server_process("--store", tmp_path / "store.db", "--ssh-port", port) as server,
        Terminal(ssh_command(port, "Ana", key)) as ana,
    ):
        assert process.logged(server, "ssh_listening")["host_key"].startswith("SHA256:")
        await ana.sees("Password:")
        await ana.command("secret", LOBBY)
        await ana.command("c", "best play: 0.")  # which starts the calculator's process
        family = psutil.Process(server.pid).children(recursive=True)
        assert "secret" not in family[0].environ().values()
        assert family[0].environ()["TZ"] == "Asia/Tokyo"  # by which it reads a start such as 20:00
        assert not [file for file in family[0].open_files() if "store.db" in file.path]
        server.kill()
        assert await ana.exits() == 1 and "The server has stopped" in ana.text
        await until(lambda: all(map(has_ended, family)))


async def test_holecard_host_shows_the_ssh_line_first(key):
    port = process.free_port()
    flags = ["--name", "Ana", "--host", "127.0.0.1", "--port", "0", "--ssh-port", str(port)]
    with console("host", *flags) as ana:
        await ana.sees(LOBBY, "Host key: SHA256:")
        user = re.fullmatch(rf"ssh -p {port} (play\+[a-z-]+)@127.0.0.1", ana.lines[2].strip())[1]
        await ana.command("/create Ours", "PLACE YOUR BET")
        await ana.command("/invite", "Invite friends", "Host key: SHA256:")
        *line, code = ana.line_with("    ssh ").split()
        assert line == ["ssh", "-t", "-p", str(port), f"{user}@127.0.0.1"]
        with Terminal(ssh_command(port, user, key, flags=["-t"], run=[code])) as ben:
            await ben.sees("What do the others call you?")
            await ben.command("Ben")
            await ben.sees("Ours", "PLACE YOUR BET")
            await ana.command("/quit", "stops the game for everyone")
            ana.type("y" + ENTER)
            assert await ben.exits() == 1 and "The server has stopped" in ben.text
        assert await ana.exits() == 0


@pytest.mark.parametrize("tls", [False, True], ids=["tcp", "tls"])
async def test_in_a_cluster_a_visitor_is_the_same_at_a_node_with_no_door(
    database, tmp_path, key, tls
):
    common = {"store": database, "lease_s": 20}
    ca = None
    if tls:
        authority = trustme.CA()
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
            tmp_path / "node.pem"
        )
        authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
        common["tls_cert"] = str(tmp_path / "node.pem")
    async with (
        serving_ssh(tmp_path, **common) as first,
        serving(**common) as second,
        Client("tls://" * tls + second.address, ca=ca) as host,
    ):
        view = await host.create(TableSettings(stakes=Stakes(), decision_s=0))
        for code in (view.code, None):
            with visitor(first, "Ana", key, code=code, flags=["-b", "127.0.7.1"]) as ana:
                await ana.sees(f"({view.code})", "PLACE YOUR BET")
                (arrived,) = (c for c in second._connections.signed_in() if c.account.name == "Ana")
                assert arrived.host == "127.0.7.1" and not arrived.origin.trusted
                assert second.address.encode() not in ana.output
            await until(lambda: host.view.seats[1].presence == "away")


async def test_it_needs_no_entry_in_passwd_and_finds_what_the_server_finds(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        f"import pwd; pwd.getpwuid = {{}}.__getitem__; open({str(tmp_path / 'ran')!r}, 'w')"
    )
    monkeypatch.syspath_prepend(tmp_path)
    async with serving_ssh(tmp_path) as server:
        assert "add -t" in (await without_terminal(server, "Ana"))[1]
    assert (tmp_path / "ran").exists()


async def test_a_door_that_admits_nobody_fails_healthz_and_is_started_again(tmp_path):
    async def health():
        reader, writer = await asyncio.open_connection("127.0.0.1", server.settings.metrics_port)
        with contextlib.closing(writer):
            writer.write(b"GET /healthz HTTP/1.0\r\n\r\n")
            return await reader.read()

    async with serving_ssh(tmp_path, metrics_port=process.free_port()) as server:
        assert b" 200 " in await health()
        frozen = server.ssh_door.process
        frozen.send_signal(signal.SIGSTOP)
        server.ssh_door._ready_at -= door._UNWELL_S
        assert re.search(b"(?s) 503 .*admits nobody", await health())
        frozen.kill()
        await until(lambda: server.ssh_door.admits)
        assert b" 200 " in await health()


async def test_a_door_that_cannot_greet_stops_the_server_at_its_start(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import asyncssh; asyncssh.run_server = None")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(StartupError, match="Cannot start the ssh door: TypeError"):
        async with serving_ssh(tmp_path):
            pass


async def test_a_port_in_use_is_named_before_the_store_is_touched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(StartupError, match=f"Port {port} is already in use"):
            async with serving_ssh(tmp_path, ssh_port=port):
                pass
    assert list(tmp_path.iterdir()) == []


async def test_a_bad_host_key_stops_the_server_with_a_sentence(tmp_path, key):
    key.with_suffix(".pub").chmod(0o600)
    with pytest.raises(StartupError, match="is not a private key"):
        async with serving_ssh(tmp_path, ssh_host_key=f"{key}.pub"):
            pass


async def test_a_bad_folder_for_records_stops_the_server_with_a_sentence(tmp_path, key):
    with pytest.raises(StartupError, match="--ssh-records names another"):
        async with serving_ssh(tmp_path, ssh_records=str(key)):
            pass
