import os

import pytest

from tests.server.storage.postgres import MISSING, Postgres, binaries
from tests.server.storage.wire import Wire

_EMPTY = "DROP SCHEMA IF EXISTS holecard, public CASCADE; CREATE SCHEMA public"


@pytest.fixture(scope="session")
def postgres():
    if not binaries():
        (pytest.fail if os.environ.get("REQUIRE_POSTGRESQL") else pytest.skip)(MISSING)
    with Postgres() as postgres:
        yield postgres


@pytest.fixture
def database(postgres):
    """The URL of an empty database."""
    postgres.run(_EMPTY)
    return postgres.url()


@pytest.fixture
async def wire(postgres, database):
    """A way to that database that a test can break."""
    async with Wire(postgres) as wire:
        yield wire
