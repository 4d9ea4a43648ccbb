"""What `holecard host` makes of its flags. A stand-in takes the place of the console."""

import pytest
from click.testing import CliRunner

from holecard_client import Client, Refused
from holecard_client.commands import host as command
from holecard_client.console.startup import start
from holecard_protocol.tournament import TournamentSettings

FLAGS = ["--host", "127.0.0.1", "--port", "0", "--name", "Ana", "--store", "memory"]


@pytest.fixture
def hosted(monkeypatch, tmp_path):
    """Runs the command, and returns what `visit(launch, client)` found as the host."""
    monkeypatch.setattr(start, "data_folder", lambda: tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def run(visit, *flags):
        found = []

        class Runner:
            def __init__(self, login, launch, *_):
                self.client = Client(login.address, login.name, password=login.password)
                self.launch = launch

            async def run(self, _):
                async with self.client as client:
                    self.launch.owner.signed_in(client.player_id)
                    found.append(await visit(self.launch, client))

        monkeypatch.setattr(command, "Runner", Runner)
        ran = CliRunner().invoke(command.host, [*FLAGS, *flags])
        return found[0] if found else ran.output

    return run


async def season(_, client):
    return (await client.create_tournament(TournamentSettings())).season


def test_a_season_lasts_until_another_is_named(hosted):
    evenings = [[], ["--season", " Spring "], [], ["--season", "None"], []]
    counted = [hosted(season, *flags) for flags in evenings]
    assert counted == ["Season 1", "Spring", "Spring", None, "Spring"]
    assert "A season's name may have" in hosted(season, "--season", "x" * 99)


def test_the_season_of_a_schedule_is_the_hosts_too(hosted, tmp_path):
    config = tmp_path / "club.toml"
    config.write_text('[[house_tournaments]]\nname="Cup"\nstarts="Fri 20:00"\nseason="Autumn"')
    assert hosted(season, "--config", str(config)) == "Autumn"


def test_a_public_address_heads_the_invitation(hosted):
    async def commands(launch, _):
        return launch.invitation.commands

    flags = ("--open", "--public-address")
    assert hosted(commands, *flags, "Far.example:80") == ["holecard connect far.example:80"]
    assert "is not an address" in hosted(commands, *flags, "a b c")


def test_loopback_has_every_limit_since_a_tunnel_may_end_there(hosted):
    async def second_name(_, client):
        with pytest.raises(Refused) as refused:
            await Client(client._session._first).connect()
        return refused.value.limit

    assert hosted(second_name, "--open", "--names-per-hour", "1") == "names_per_hour"
