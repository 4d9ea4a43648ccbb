"""The client library against scripted servers: newer ones, redirecting ones and broken ones."""

import asyncio
import random
from contextlib import suppress

import msgpack
import msgspec
import pytest

from holecard_client import Disconnected, HolecardError, ProtocolError, Status, Untrusted, events
from holecard_protocol.framing import SERVER_LINE_BYTES, frame
from holecard_protocol.rules import Rules
from holecard_protocol.table import TableSettings
from holecard_protocol.view import new_view
from holecard_protocol.wire import unpack
from tests.sim.peer import line
from tests.sim.scenes import deal, finish_round, seated
from tests.sim.world import HOST, World, simulated

NODE = "192.0.2.2"
VIEW = msgspec.to_builtins(new_view("ab", "CODE", TableSettings(), Rules()))
WELCOME = {"version": 1, "name": "Ana", "token": "secret", "player": "p", "silence_s": 10}


def script(*lines, **welcome):
    """Welcomes each hello, follows that with `lines`, and answers pings."""

    def answer(peer, message):
        if message["type"] == "hello":
            peer.link.write(b"".join([line("welcome", **WELCOME | welcome), *lines]))
        elif message["type"] == "ping":
            peer.send("pong")

    return answer


def at_a_table(*lines):
    return script(line("snapshot", view=VIEW, left_s=[None] * 6), *lines, table="CODE")


def errors(player):
    return [status.error for status in player.all(Status) if status.error]


@simulated
async def test_unknown_keys_and_types_are_skipped_and_their_numbers_counted(world):
    await world.scripted_server(
        at_a_table(
            line("fireworks", seq=1, colour="red"),
            line("weather", outlook=["fair"]),
            line("betting", seq=2, round=7, jackpot={"tenths": 5}),
        )
    )
    ana = await world.player("Ana")
    assert (ana.view.seq, ana.view.round, errors(ana)) == (2, 7, [])


@pytest.mark.parametrize(
    "nonsense",
    [
        pytest.param(line("betting", seq=2, round=1), id="a gap"),
        pytest.param(line("betting", seq=1, round="one"), id="a wrong type"),
        pytest.param(line("sat_out", seq=1, seat=3, out=True), id="an empty seat"),
        pytest.param(line("hole_turned", seq=1, card="\x1b[2J"), id="no card"),
        pytest.param(b"HTTP/1.1 400 Bad Request\r\n", id="not msgpack"),
        pytest.param(b"\x91" * 5000 + b"\n", id="deep"),
        pytest.param(b"x" * (SERVER_LINE_BYTES + 1), id="no end"),
    ],
)
@simulated
async def test_nonsense_drops_the_link_and_in_the_end_closes_the_client(world, nonsense):
    peers = await world.scripted_server(at_a_table(nonsense))
    ana = await world.player("Ana", reconnect_s=10)
    await world.wait(15)
    assert ana.status.state == "closed" and isinstance(ana.status.error, ProtocolError)
    assert 2 < len(peers) < 20


@simulated
async def test_a_server_that_never_says_welcome_is_given_up_on(world):
    await world.scripted_server(lambda peer, message: None)
    with pytest.raises(Disconnected, match="gave no welcome"):
        await world.player("Ana")


@simulated
async def test_connect_raises_if_the_client_is_closed_before_its_table_comes(world):
    await world.scripted_server(script(b"nonsense\n", table="CODE"))
    with pytest.raises(ProtocolError):
        await world.player("Ana", reconnect_s=1)


@simulated
async def test_an_answer_of_the_wrong_kind_is_a_protocol_error(world):
    def answer(peer, message):
        script()(peer, message)
        if message["type"] == "list":
            peer.send("ok", id=message["id"])

    await world.scripted_server(answer)
    with pytest.raises(ProtocolError):
        await (await world.player("Ana")).tables()


def redirecting(address):
    def answer(peer, message):
        script()(peer, message)
        if message["type"] == "join":
            peer.send("redirect", address=address, id=message["id"])

    return answer


def seating(peer, message):
    script()(peer, message)
    if message["type"] == "join":
        peer.send("snapshot", view=VIEW, left_s=[None] * 6, id=message["id"])


@pytest.mark.parametrize("scheme", ["", "tls://"])
@simulated
async def test_a_redirect_takes_the_token_and_the_request_to_the_named_node(world, scheme):
    await world.scripted_server(redirecting(scheme + NODE), tls=bool(scheme))
    peers = await world.scripted_server(seating, NODE, tls=True)
    ana = await world.player("Ana", server=scheme + HOST)
    assert (await ana.join("CODE")).code == "CODE"
    assert peers[0].heard[0]["token"] == "secret"
    assert not errors(ana)


@pytest.mark.parametrize("address", [NODE, f"tcp://{NODE}", "not an address"])
@simulated
async def test_a_redirect_from_tls_to_plain_is_never_followed(world, address):
    await world.scripted_server(redirecting(address), tls=True)
    ana = await world.player("Ana", server=f"tls://{HOST}")
    with pytest.raises(Untrusted):
        await ana.join("CODE")
    await world.wait(60)
    assert [host for _, host, _ in world.network.dialled] == [HOST]


@simulated
async def test_of_the_nodes_that_a_tls_server_names_only_tls_ones_are_tried(world):
    nodes = [f"tls://{NODE}", "192.0.2.3"]
    peers = await world.scripted_server(script(nodes=nodes), tls=True)
    await world.player("Ana", server=f"tls://{HOST}")
    peers[0].link.machine.alive = False
    await world.wait(60)
    assert {host for _, host, _ in world.network.dialled} == {HOST, NODE}


@simulated
async def test_a_ring_of_redirects_is_paced_and_ends(world):
    await world.scripted_server(redirecting(NODE))
    await world.scripted_server(redirecting(HOST), NODE, tls=True)
    ana = await world.player("Ana", reconnect_s=0)
    with pytest.raises(Disconnected, match="keeps sending us"):
        await ana.join("CODE")
    assert len(world.network.dialled) < 30


# Fuzzing: a real game's messages, each run with a few of them damaged.

ODDITIES = [
    None, True, -1, 0, 1, 5, 7, 2**63, 2**64 - 1, -(2**63), 0.5, float("nan"), float("inf"),
    "", "As", "split", "closed", "playing", "\x1b[2J", "0" * 64, b"\xff", [], [None], [[]], {},
    {"type": "asked"}, msgpack.ExtType(1, b""),
]  # fmt: skip


async def record_a_game(world):
    world.stack_shoe("8s Th As 8h 7h 6d 3c Kd 9s")
    ana, ben = await seated(world, 2, {"preset": "vegas", "penetration": 0})
    await deal(world, [ana, ben])
    await ben.move(ben.asked, "decline")
    for action in ("insurance", "split", "double"):
        await ana.move(ana.asked, action)
    await ana.say("hello")
    await finish_round(world, [ana, ben])
    await ana.set_minimum(20)
    await ana.close_table()
    messages = [unpack(each) for each in b"".join(ana.link.peer.written).split(b"\n")[:-1]]
    messages[0]["table"] = "CODE"
    return [{key: value for key, value in each.items() if key != "id"} for each in messages]


def damaged(value, chance):
    if not isinstance(value, dict | list) or not value or chance.random() < 0.1:
        return chance.choice(ODDITIES)
    value = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.15:
        del value[key]
    else:
        value[key] = damaged(value[key], chance)
    return value


def garbled(messages, chance):
    messages = list(messages)
    for _ in range(chance.randint(1, 3)):
        at, other = chance.choices(range(len(messages)), k=2)
        if chance.random() < 0.25 and isinstance(messages[at], dict):
            messages[at] = messages[other]
            if isinstance(messages[at], dict) and "seq" in messages[at]:  # in turn, but senseless
                before = [each for each in messages[:at] if isinstance(each, dict)]
                numbers = [each["seq"] for each in before if type(each.get("seq")) is int]
                messages[at] = messages[at] | {"seq": (numbers or [0])[-1] % 2**32 + 1}
        else:
            messages[at] = damaged(messages[at], chance)
    data = bytearray(b"".join(frame(msgpack.packb(message)) for message in messages))
    if chance.random() < 0.2:
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data)


def test_a_bot_survives_a_server_that_sends_nonsense():
    recorder, chance = World(), random.Random(1)
    messages = recorder.run(record_a_game(recorder))
    outcomes = set()

    async def bot(world):
        ana = await world.player("Ana", reconnect_s=0)
        outcomes.update(type(message) for message in ana.heard)
        try:
            async for asked in ana.decisions():
                await ana.move(asked, "stand")
        finally:
            await ana.close()

    async def fuzz(world):
        def answer(peer, message):
            if message["type"] == "hello":
                peer.link.write(garbled(messages, chance))

        await world.scripted_server(answer)
        for _ in range(600):
            # Any other exception, here or in a callback of the library's, fails the test.
            with suppress(HolecardError):
                try:
                    await asyncio.wait_for(bot(world), 4000)
                except ProtocolError:
                    outcomes.add(ProtocolError)

    world = World()
    world.run(fuzz(world))
    assert {ProtocolError, events.Closed} <= outcomes
