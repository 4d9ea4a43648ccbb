"""The openings that many tests in the fake world share."""

import asyncio
from contextlib import contextmanager

import pytest

from holecard_client import Refused, Stakes, TableSettings
from holecard_server.config.keys import operator_key_path, read_operator_key

NAMES = ("Ana", "Ben", "Cy", "Dee", "Eve", "Fay")
STRANGER = "192.0.2.7"  # an address that is not trusted

# For one seat or two: 10-7 each against the dealer's 10-9.
ONE_LOSES = "Ts Td 7s 9d"
TWO_LOSE = "Ts Th Td 7s 7h 9d"


async def seated(world, count, rules=None, **settings):
    """That many players at a new Table Credits table, with the first as its host."""
    if world.server is None:
        await world.start()
    players = [await world.player(name) for name in NAMES[:count]]
    view = await players[0].create(TableSettings(**{"stakes": Stakes(), **settings}), rules)
    for player in players[1:]:
        await player.join(view.code)
    await world.wait()
    return players


async def deal(world, players, amount=10):
    assert all(await asyncio.gather(*(player.bet(player.asked, amount) for player in players)))
    await world.wait()


async def finish_round(world, players):
    """Everyone stands, and declines what is offered."""
    for _ in range(100):
        if players[0].view.phase != "playing":
            return
        for player in players:
            if (asked := player.asked) and asked.kind != "bet":
                await player.move(asked, "decline" if asked.kind == "offer" else "stand")
        await world.wait(0.02)
    raise AssertionError("the round does not end")


async def play_round(world, players):
    number = players[0].view.round
    await deal(world, players)
    await finish_round(world, players)
    assert players[0].view.round == number + 1


async def admin(world, command, argument="", **fields):
    """The operator's command. The server must have been started with `operator_key=""`."""
    peer = await world.peer()
    key = read_operator_key(operator_key_path(""))
    reply = await peer.ask("admin", key=key, command=command, argument=argument, **fields)
    await world.wait()
    return reply


@contextmanager
def refused(code, limit=None):
    with pytest.raises(Refused) as caught:
        yield
    assert (caught.value.code, caught.value.limit) == (code, limit)


def over(limit):
    return refused("over_limit", limit)


async def outcome(request):
    """`ok`, or the code of the refusal."""
    try:
        await request
    except Refused as refusal:
        return refusal.code
    return "ok"
