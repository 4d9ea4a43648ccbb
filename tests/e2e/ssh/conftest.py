"""A door takes a second to start, so most tests share one, and each uses names of its own."""

import os
import shutil

import pytest
import pytest_asyncio
from msgspec.structs import asdict, force_setattr

from tests.e2e.ssh.openssh import new_key, serving_ssh


@pytest.fixture(scope="session", autouse=True)
def openssh():
    if not shutil.which("ssh"):
        (pytest.fail if os.environ.get("REQUIRE_OPENSSH") else pytest.skip)("ssh is not installed")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_server(tmp_path_factory):
    async with serving_ssh(tmp_path_factory.mktemp("door")) as server:
        yield server


@pytest.fixture
def server(shared_server):
    """Its `change` alters settings until the end of the test."""
    settings = shared_server._limits
    before = asdict(settings)

    def change(**changes):
        for name, value in changes.items():
            force_setattr(settings, name, value)
        shared_server.ssh_door.set_limits(settings)

    shared_server.change = change
    yield shared_server
    change(**before)


@pytest.fixture
def key(tmp_path):
    return new_key(tmp_path / "key")


@pytest.fixture
def other_key(tmp_path):
    return new_key(tmp_path / "other_key")
