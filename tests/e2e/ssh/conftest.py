"""A door takes a second to start, so most tests share one, and each uses names of its own."""

import fcntl
import os
import shutil
import termios

import pytest
import pytest_asyncio
from msgspec.structs import asdict, force_setattr, replace

from tests.e2e.ssh.openssh import new_key, serving_ssh
from tests.support import until


@pytest.fixture(scope="session", autouse=True)
def openssh():
    if not shutil.which("ssh"):
        (pytest.fail if os.environ.get("REQUIRE_OPENSSH") else pytest.skip)("ssh is not installed")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_server(tmp_path_factory):
    async with serving_ssh(tmp_path_factory.mktemp("door")) as server:
        yield server


@pytest_asyncio.fixture(loop_scope="module")
async def server(shared_server):
    """Its `change` alters settings until the end of the test, and `change_door` only the door's."""
    settings = shared_server._limits
    before = asdict(settings)

    async def change_door(**changes):
        door = shared_server.ssh_door
        pipe = door.process.stdin.get_extra_info("pipe")
        for _ in range(2):  # the door reads the second line only once it has applied the first
            door.set_limits(replace(settings, **changes))
            await until(lambda: not any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4))))

    async def change(**changes):
        for name, value in changes.items():
            force_setattr(settings, name, value)
        await change_door()

    shared_server.change = change
    shared_server.change_door = change_door
    yield shared_server
    await change(**before)


@pytest.fixture
def key(tmp_path):
    return new_key(tmp_path / "key")


@pytest.fixture
def other_key(tmp_path):
    return new_key(tmp_path / "other_key")
