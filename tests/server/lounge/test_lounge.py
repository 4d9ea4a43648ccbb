"""Who is online, the lobby's chat, and the tables that wait in your lobby."""

import asyncio
import contextlib

import pytest

from holecard_client import Client, Refused, Stakes, TableSettings, replies
from holecard_protocol.errors import Refusal
from holecard_protocol.tournament import TournamentSettings
from holecard_server.actor.crowds import Room
from holecard_server.lounge import people
from tests.support import serving, until

CREDITS = TableSettings(name="Ours", stakes=Stakes(), decision_s=0)


@pytest.fixture(autouse=True)
def fresh_lists(monkeypatch):
    monkeypatch.setattr(people, "_KEPT_S_A_ROW", 0)


@contextlib.asynccontextmanager
async def online(names, **settings):
    async with contextlib.AsyncExitStack() as stack:
        server = await stack.enter_async_context(serving(**settings))
        clients = [
            await stack.enter_async_context(Client(server.address, n)) for n in names.split()
        ]
        for client in clients:
            client.heard = []
            client.listen(
                lambda m, c=client: isinstance(m, replies.Chat) and c.heard.append(m.text)
            )
        yield server, *clients


async def test_the_list_says_where_everyone_is_but_not_an_unlisted_place():
    async with online("Eve dan Cy Ben Ana") as (_, eve, dan, cy, ben, ana):
        ours = await ben.create(CREDITS)
        await cy.create(TableSettings(name="Secret", listed=False))
        cup = await dan.create_tournament(TournamentSettings(name="Cup", bots=1))
        await eve.create_tournament(TournamentSettings(name="Hidden", bots=1, listed=False))
        await dan.start_tournament()
        await eve.start_tournament()
        await until(lambda: dan.view and eve.view)
        assert (await ana.people()).people == [
            replies.Someone("Ana", "lobby"),
            replies.Someone("Ben", "table", ours.code, "Ours"),
            replies.Someone("Cy", "elsewhere"),
            replies.Someone("dan", "tournament", cup.code, "Cup"),
            replies.Someone("Eve", "elsewhere"),
        ]
        later = await ana.people(4)
        assert ([each.name for each in later.people], later.total) == (["Eve"], 5)


async def test_a_crowd_that_asks_shares_one_list(monkeypatch):
    monkeypatch.setattr(people, "_KEPT_S_A_ROW", 60)
    made = []
    monkeypatch.setattr(people, "_someone", lambda *a, f=people._someone: made.append(1) or f(*a))
    async with online("Ana Ben Cy") as (_, *clients):
        await asyncio.gather(*(client.people() for client in clients))
        assert len(made) == 3


async def test_chat_goes_to_those_who_asked_and_are_at_no_table():
    async with online("Ana Ben Cy Bot") as (_, ana, ben, cy, bot):
        for client in (ana, ben, cy):
            await client.hear_lobby()
        await cy.create()
        await bot.say_in_lobby("one\x1b")
        await until(lambda: ana.heard and ben.heard)
        with pytest.raises(Refused, match="Leave your table"):
            await cy.say_in_lobby("psst")
        await cy.leave()
        await ben.hear_lobby(False)
        await ana.say_in_lobby("two")
        await until(lambda: cy.heard and ana.heard[1:])
        await asyncio.gather(ben.people(), bot.people())
        assert [each.heard for each in (ana, ben, cy, bot)] == [
            ["one", "two"],
            ["one"],
            ["two"],
            [],
        ]


async def test_a_client_hears_the_lobby_again_when_it_comes_back():
    async with online("Ana") as (server, ana):
        await ana.hear_lobby()
        next(server._connections.signed_in()).abort()
        await ana.people()
        await ana.say_in_lobby("back")
        await until(lambda: ana.heard == ["back"])


async def test_chat_has_a_tables_limits_and_mutes():
    async with online("Ana Ben", chat_per_minute=2, chat_chars=5) as (server, ana, ben):
        with pytest.raises(Refused, match="5 characters"):
            await ana.say_in_lobby("too long")
        await ana.create()
        await ana.say("one")
        await ana.leave()
        await ana.say_in_lobby("two")
        with pytest.raises(Refused, match="too fast"):
            await ana.say_in_lobby("three")
        await server.mute("ben", True)
        with pytest.raises(Refused, match="muted"):
            await ben.say_in_lobby("hi")
        await server.mute("ben", False)
        await ben.say_in_lobby("hi")


async def test_a_flood_is_refused_and_no_write_comes_near_the_backlog():
    class Listener:
        def __init__(self):
            self.writes = []
            self.write = self.writes.append

    async with serving(backlog_bytes=65536) as server:
        listener = Listener()
        room = Room(server.status._context, lambda: [listener])
        line = b"x" * 1199 + b"\n"
        with pytest.raises(Refusal, match="Too many are talking"):
            for _ in range(8):
                room.say(line)
        for _ in range(100):
            room.tell(line)
        await until(lambda: sum(map(len, listener.writes)) == 107 * len(line))
        assert max(map(len, listener.writes)) < 65536 / 4


async def test_an_empty_table_stays_only_for_those_with_a_stack_there(tmp_path):
    async def listed(client, **how):
        return [(t.code, t.lasts_s) for t in (await client.tables(**how)).tables]

    store = str(tmp_path / "game.db")
    async with online("Ana Ben Cy", store=store, empty_table_s=600) as (_, ana, ben, cy):
        code = (await ana.create(CREDITS)).code
        await cy.join(code)
        await ana.kick("Cy")
        await ana.create(TableSettings(name="Free"))
        await ana.create(TableSettings(name="Unlisted", stakes=Stakes(), listed=False))
        await ana.leave()
        assert await listed(ana) == [(code, pytest.approx(600, abs=30))]
        assert await listed(ana, search="our") and not await listed(ana, mode="free")
        assert await listed(ben) == await listed(cy) == []
        await ben.join(code)
        assert await listed(ana) == await listed(cy) == [(code, None)]
    async with (
        serving(store=store, empty_table_s=900) as server,
        Client(server.address, "Ana", token=ana.token) as ana,
    ):
        assert await listed(ana) == [(code, pytest.approx(900, abs=30))]
