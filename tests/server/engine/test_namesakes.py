"""A name that is freed and taken again never shows twice."""

import time

from holecard_client import Client, Stakes, TableSettings
from holecard_protocol.rules import Rules
from holecard_protocol.text import NAME_CHARS
from holecard_protocol.tournament import TournamentSettings
from holecard_server.config.settings import Settings
from holecard_server.engine.namesakes import told_apart
from holecard_server.engine.table import Person
from holecard_server.server import Server
from holecard_server.telemetry import logs
from holecard_server.tournament.rules import Tournament
from holecard_server.tournament.state import State


def test_the_first_of_each_name_keeps_it():
    names = ["Ana", "ana", "Ben", "Ana (old)", "ANA"]
    assert list(told_apart(names)) == ["Ana", "ana (old 2)", "Ben", "Ana (old)", "ANA (old 3)"]
    long = list(told_apart(["x" * NAME_CHARS] * 12))
    assert len(set(long)) == 12 and max(map(len, long)) == NAME_CHARS


def test_an_entrant_whose_name_is_taken_by_another():
    state = State(id="", code="", key="", settings=TournamentSettings(), rules=Rules())
    tournament = Tournament(state, bytes, time.time)
    for person in (Person("1", "Ana"), Person("2", "Ben"), Person("3", "ana"), Person("2", "Ana")):
        tournament.enter(person, 10)
    assert [member.name for member in state.members.values()] == ["Ana (old)", "Ana", "ana (old 2)"]


async def test_a_guest_who_returns_a_week_later(tmp_path):
    logs.silence()
    settings = Settings(port=0, store=str(tmp_path / "game.db"), operator_key="none")

    async def guest(server):
        client = Client(f"127.0.0.1:{server.port}", "Ana", temporary=True)
        await client.connect()
        return client

    async with Server(settings) as server:
        ana = await guest(server)
        table = await ana.create(TableSettings(stakes=Stakes(), decision_s=0))
        await ana.close()
    for week in (1, 2):
        async with Server(settings, wall_clock=lambda w=week: time.time() + w * 604_800) as server:
            ana = await guest(server)
            view = await ana.join(table.code)
            assert [seat.player.name for seat in view.occupied()] == ["Ana (old)", "Ana"]
            standings = {player.name: player.id for player in await ana.standings()}
            assert len(standings) == 1 + week and standings["Ana"] == ana.player_id
            await ana.leave()
            await ana.close()
