import pytest

from holecard_client import Client, Refused
from holecard_common.paths import data_folder
from holecard_server.config.passphrase import WORDS
from holecard_server.config.settings import Settings
from holecard_server.server import Server


def hosted(**settings):
    return Server(Settings(port=0, store="memory", **settings), invitation_only=True)


async def outcome(server, name, lead="", **options):
    try:
        async with Client(f"{lead}127.0.0.1:{server.port}", name, **options) as client:
            return client.token
    except Refused as refused:
        return refused.code


def test_there_are_as_many_words_as_its_strength_assumes():
    assert len(set(WORDS)) == len(WORDS) == 256


async def test_only_a_newcomer_is_asked_for_it():
    async with hosted() as server:
        assert await outcome(server, "Eve") == "bad_password"
        assert await outcome(server, "Eve", "red-fox@") == "bad_password"
        assert await outcome(server, "Eve", token="made up") == "bad_token"
        token = await outcome(server, "Ana", f"{server.passphrase}@")
        assert await outcome(server, "Ana", token=token) == token
        assert await outcome(server, "Ana") == "bad_password"


@pytest.mark.parametrize("between", [" ", ", ", "_"])
async def test_it_may_be_typed_as_it_was_heard(between):
    async with hosted() as server:
        heard = server.passphrase.title().replace("-", between) + "."
        assert len(await outcome(server, "Ana", password=heard)) == 32


async def test_it_is_kept_and_an_emptied_file_does_not_open_the_server():
    async with hosted() as first, hosted() as second:
        assert first.passphrase == second.passphrase
    (data_folder() / "passphrase").write_text("\n")
    async with hosted() as server:
        assert await outcome(server, "Eve") == "bad_password"


async def test_a_password_takes_its_place_and_is_asked_of_everyone():
    async with hosted(password="sesame") as server:
        assert not server.passphrase
        token = await outcome(server, "Ana", password="sesame")
        assert await outcome(server, "Ana", token=token) == "bad_password"
