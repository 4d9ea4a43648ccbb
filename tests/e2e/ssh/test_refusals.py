"""What the door refuses, and each of its limits."""

import asyncio
import resource
import signal
import socket
import subprocess
import tempfile

import psutil
import pytest

from tests.e2e.process import free_port
from tests.e2e.ssh.openssh import LOBBY, new_key, visitor, without_terminal
from tests.support import until

pytestmark = pytest.mark.asyncio(loop_scope="module")
# A time limit can run out before the step under test is reached. The next one is then tried.
LONGER_EACH_TIME_S = (0.25, 1, 4, 16)


def door_listens_on(server):
    connections = psutil.Process(server.ssh_door.process.pid).net_connections("all")
    listening = [c.laddr.port for c in connections if c.status == psutil.CONN_LISTEN]
    return listening + [c.laddr for c in connections if c.family == socket.AF_UNIX and c.laddr]


async def counted(server, limit):
    await until(lambda: server.meters.refusals[limit])


async def arrives(terminal, text):
    """Whether `text` was shown before ssh ended."""
    await terminal.until(lambda: text.encode() in terminal.output or terminal.process.poll())
    return text.encode() in terminal.output


async def silent_connection(server, source):
    port = server.settings.ssh_port
    reader, writer = await asyncio.open_connection("127.0.0.1", port, local_addr=(source, 0))
    assert await reader.readline() == b"SSH-2.0-Holecard\r\n"
    return reader, writer


@pytest.mark.parametrize("flags", [[], ["-tt"]], ids=["no terminal", "terminal"])
async def test_no_command_is_run(server, key, tmp_path, flags):
    run = ["touch", str(tmp_path / "made")]
    status, said = await without_terminal(server, "Ana", key, flags=flags, run=run)
    assert status == 1 and "runs no commands" in said
    assert not (tmp_path / "made").exists()


async def test_without_a_terminal_it_says_to_add_one(server, key):
    status, said = await without_terminal(server, "Ben", key)
    assert status == 1 and "add -t" in said


async def test_there_is_no_sftp(server, key):
    status, said = await without_terminal(server, "Cy", key, flags=["-s"], run=["sftp"])
    assert status == 255 and "subsystem request failed" in said


async def test_nothing_is_forwarded_from_the_host(server, key):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        flags = ["-v", "-W", f"127.0.0.1:{ours.getsockname()[1]}"]
        status, said = await without_terminal(server, "Dee", key, flags=flags)
        assert status == 255 and "open failed" in said
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept()


async def test_nothing_is_forwarded_to_the_host(server, key):
    port = free_port()
    flags = ["-N", "-o", "ExitOnForwardFailure=yes", "-R", f"{port}:127.0.0.1:{port}"]
    status, said = await without_terminal(server, "Eli", key, flags=flags)
    assert status == 255 and "remote port forwarding failed" in said


async def test_no_agent_no_compression_and_one_channel(server, key):
    with tempfile.TemporaryDirectory() as short_path:  # a socket's path has a limit
        agent = await asyncio.create_subprocess_exec(
            "ssh-agent", "-D", "-a", f"{short_path}/agent", stdout=asyncio.subprocess.PIPE
        )
        await agent.stdout.readline()
        shared = ["-S", f"{short_path}/shared"]
        flags = ["-vv", "-A", "-o", f"IdentityAgent={short_path}/agent", "-C", "-M", *shared]
        try:
            with visitor(server, "Flo", key, flags=flags) as flo:
                await flo.until(lambda: LOBBY.encode() in flo.output)
                assert b"auth-agent-req" in flo.output
                assert door_listens_on(server) == [server.settings.ssh_port]
                assert flo.output.count(b"compression: none") == 2
                only_shared = ["-tt", *shared, "-o", "ProxyCommand=false"]
                status, said = await without_terminal(server, "Flo", flags=only_shared)
                assert status == 255 and "Session open refused" in said
        finally:
            agent.terminate()
            await agent.wait()


async def test_connections_from_one_address_are_counted_from_accept(server):
    await server.change(connections_per_address=2)
    held = [await silent_connection(server, "127.0.8.1") for _ in range(2)]
    _, said = await without_terminal(server, "Gil", flags=["-b", "127.0.8.1"])
    assert "Your address has too many connections" in said
    assert "add -t" in (await without_terminal(server, "Gil", flags=["-b", "127.0.8.2"]))[1]
    for _, writer in held:
        writer.close()

    async def let_in():
        return "add -t" in (await without_terminal(server, "Gil", flags=["-b", "127.0.8.1"]))[1]

    await until(let_in)


async def test_connections_in_all_are_counted_from_accept(server):
    _, writer = await silent_connection(server, "127.0.8.3")
    await server.change(ssh_connections=1)
    assert "The server is full" in (await without_terminal(server, "Hana"))[1]
    await counted(server, "ssh_connections")
    writer.close()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_a_higher_limit_on_connections_allows_more_open_files(server):
    door = server.ssh_door.process.pid
    _, hard = resource.prlimit(door, resource.RLIMIT_NOFILE)
    resource.prlimit(door, resource.RLIMIT_NOFILE, (256, hard))
    await server.change(ssh_connections=500)
    assert resource.prlimit(door, resource.RLIMIT_NOFILE)[0] >= min(1000, hard)


async def test_an_address_may_connect_only_so_often(server):
    source = ["-b", "127.0.8.4"]
    await server.change(ssh_connects_per_minute=1)
    assert "add -t" in (await without_terminal(server, "Ian", flags=source))[1]
    assert "connects too often" in (await without_terminal(server, "Ian", flags=source))[1]


async def test_the_time_to_sign_in_covers_the_password(server):
    for seconds in LONGER_EACH_TIME_S:
        await server.change(ssh_sign_in_s=seconds, password="secret")
        with visitor(server, "Jo") as jo:
            if await arrives(jo, "Password:"):
                await jo.sees("too long to sign in")
                return
    pytest.fail("The password was never asked for.")


async def test_the_time_to_sign_in_covers_silence(server):
    await server.change(ssh_sign_in_s=0.1)
    assert (await without_terminal(server, "Jo", flags=["-N"]))[0] == 255
    reader, writer = await silent_connection(server, "127.0.8.5")
    assert b"too long to sign in" in await asyncio.wait_for(reader.read(), 30)
    writer.close()


async def test_only_so_many_tries_may_fail(server, tmp_path):
    await server.change(ssh_key_tries=2)
    keys = [new_key(tmp_path / f"key{number}") for number in range(3)]
    subprocess.run(["ssh-keygen", "-q", "-s", keys[0], "-I", "nobody's", *keys], check=True)
    only_certificates = ["-o", "PubkeyAcceptedAlgorithms=ssh-ed25519-cert-v01@openssh.com"]
    status, said = await without_terminal(server, "Kay", *keys, flags=only_certificates)
    assert status == 255 and "Too many" in said


async def test_a_change_of_keys_loses_nothing(server):
    with visitor(server, "Kit", flags=["-o", "RekeyLimit=1K"]) as kit:
        await kit.sees(LOBBY)
        await kit.command("/help", "Hit, stand, double")


async def test_an_idle_visitor_is_told_and_let_go(server):
    await server.change(ssh_idle_s=0.5)
    with visitor(server, "Lou") as lou:
        assert await lou.exits() == 1 and "You typed nothing for too long" in lou.text


async def test_a_visitor_whose_ssh_has_frozen_is_dropped(server):
    with visitor(server, "Mia") as mia:
        await mia.sees(LOBBY)
        for seconds in LONGER_EACH_TIME_S:
            await server.change_door(silence_s=seconds / 2)
            with visitor(server, "Moe") as moe:
                if await arrives(moe, LOBBY):
                    moe.process.send_signal(signal.SIGSTOP)
                    await until(lambda: not any("Moe" in name for name in _online(server)))
                    break
        else:
            pytest.fail("The lobby was never shown.")
        await mia.command("/help", "Hit, stand, double")


def _online(server):
    return [connection.account.name for connection in server._connections.signed_in()]


@pytest.mark.filterwarnings("ignore::cryptography.utils.CryptographyDeprecationWarning")
async def test_a_visitor_who_stops_reading_is_dropped(server):
    import asyncssh  # OpenSSH takes a megabyte before it stops reading

    with visitor(server, "Nat") as nat:
        await nat.sees(LOBBY)
        await server.change_door(backlog_bytes=4096)
        async with asyncssh.connect(
            *("127.0.0.1", server.settings.ssh_port),
            username="Noa",
            password="",
            known_hosts=None,
            client_keys=None,
            agent_path=None,
            config=None,
        ) as connection:
            channel, _ = await connection.create_session(
                asyncssh.SSHClientSession, term_type="xterm", window=1024
            )
            channel.pause_reading()

            def redraw_until_dropped():
                return channel.is_closing() or channel.write("\x0c")

            await until(redraw_until_dropped)
        await counted(server, "backlog_bytes")
        await nat.command("/help", "Hit, stand, double")


async def test_past_the_disk_for_all_records_a_visit_goes_unrecorded(server, key):
    await server.change(ssh_records_bytes=0)
    records = set(server.folder.glob("*-visitors/*"))
    with visitor(server, "Oli", key) as oli:
        await oli.sees("no room to keep your record")
        await oli.command("/create Mine listed=no", "PLACE YOUR BET")
        await oli.quit()
    assert set(server.folder.glob("*-visitors/*")) == records
