"""The real OpenSSH client, kept away from the user's own keys, agent and known hosts."""

import asyncio
import subprocess
from contextlib import asynccontextmanager

from tests.e2e.process import free_port
from tests.e2e.terminal import PATIENCE_S, Terminal
from tests.support import serving

LOBBY = "Quick join"
_OPTIONS = (
    "UserKnownHostsFile=/dev/null",
    "GlobalKnownHostsFile=/dev/null",
    "StrictHostKeyChecking=no",
    "IdentityAgent=none",
    "IdentityFile=none",
    "LogLevel=ERROR",
    "EscapeChar=none",
)


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path


def ssh_command(port, name, *keys, flags=(), run=()):
    """Options in `flags` win, because ssh takes the first value that it is given."""
    options = [word for option in _OPTIONS for word in ("-o", option)]
    identities = [word for key in keys for word in ("-i", str(key))]
    where = ["-p", str(port), "-l", name, "127.0.0.1"]
    return ["ssh", "-F", "/dev/null", *flags, *options, *identities, *where, *run]


def visitor(server, name, *keys, code=None, flags=(), **terminal):
    run = [code] if code else []
    command = ssh_command(server.settings.ssh_port, name, *keys, flags=["-t", *flags], run=run)
    return Terminal(command, **terminal)


async def without_terminal(server, name, *keys, **options):
    """The exit status of ssh, and all that it printed."""
    process = await asyncio.create_subprocess_exec(
        *ssh_command(server.settings.ssh_port, name, *keys, **options),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        output, _ = await asyncio.wait_for(process.communicate(), PATIENCE_S)
    finally:
        if process.returncode is None:
            process.kill()
    return process.returncode, output.decode()


@asynccontextmanager
async def serving_ssh(folder, **settings):
    own = {"store": str(folder / "store.db"), "operator_key": str(folder / "operator.key")}
    async with serving(**{**own, "ssh_port": free_port(), **settings}) as server:
        server.folder = folder
        yield server
