"""Each limit, at it and past it."""

import asyncio
import re
from pathlib import Path

import pytest

from holecard_client import Stakes, TableSettings, events, replies
from holecard_server.config.settings import SETTINGS
from tests.sim.peer import line
from tests.sim.scenes import (
    STRANGER,
    outcome,
    over,
    play_round,
    refused,
    seated,
)
from tests.sim.world import simulated

TRUSTED_OR_NOT = pytest.mark.parametrize(
    ("address", "trusted"), [("127.0.0.1", True), (STRANGER, False)]
)


def test_every_limit_has_a_test_named_after_it():
    source = "".join(path.read_text() for path in Path(__file__).parents[1].rglob("test_*.py"))
    tests = " ".join(re.findall(r"def test_(\w+)", source))
    limits = [key for key, option in SETTINGS.items() if option.label in ("limit", "guard")]
    assert len(limits) > 20
    assert [key for key in limits if f" {key}_" not in tests] == []


# One connection


@simulated
async def test_line_bytes_is_the_longest_line(world):
    await world.start(line_bytes=300)
    ana = await world.peer("Ana")
    padding = 300 - len(line("ping", pad="x" * 256)) + 256 + 1
    ana.link.write(line("ping", pad="x" * padding))
    ana.link.write(line("ping", pad="x" * (padding + 1)))
    await world.wait()
    assert len(ana.link.written[1]) == 300 + len(b"\n")
    assert [message.get("limit", message["type"]) for message in ana.heard[1:]] == [
        "pong",
        "line_bytes",
    ]
    assert ana.link.closed


@simulated
async def test_nesting_too_deep_is_refused_and_the_connection_lives(world):
    await world.start(nesting=3)
    ana = await world.peer("Ana")
    assert (await ana.ask("ping", pad=[{"a": [1]}]))["limit"] == "nesting"
    assert (await ana.ask("ping", pad=[{"a": 1}]))["type"] == "pong"


@simulated
async def test_hello_s_is_not_stretched_by_other_messages(world):
    await world.start(hello_s=5)
    prompt, chatty = await world.peer(), await world.peer()
    for _ in range(4):
        await world.wait(1)
        assert (await chatty.ask("ping"))["code"] == "hello_first"
    assert (await prompt.ask("hello", version=1, name="Ana"))["type"] == "welcome"
    await world.wait(1.1)
    assert chatty.link.closed and chatty.heard[-1]["limit"] == "hello_s"
    assert not prompt.link.closed


@TRUSTED_OR_NOT
@simulated
async def test_silence_s_drops_anyone_and_a_heartbeat_prevents_it(world, address, trusted):
    await world.start(silence_s=5)
    ana = await world.peer("Ana", address)
    for _ in range(5):
        await world.wait(4.4)
        ana.send("alive")
    await world.wait(4.4)
    assert not ana.link.closed
    await world.wait(0.7)
    assert ana.link.closed and ana.heard[-1]["limit"] == "silence_s"


@simulated
async def test_backlog_bytes_spares_a_reader_that_catches_up_in_time(world):
    await world.start(backlog_bytes=65_536)
    ana = await world.peer("Ana")
    for pings, dropped in [(1000, False), (1500, True)]:  # each pong is 77 bytes
        ana.link.pause_reading()
        ana.link.write(line("ping", id="x" * 60) * pings)
        await world.wait()
        assert ana.link.peer.closed == dropped
        ana.link.resume_reading()
        await world.wait()
    assert 1000 < len(ana.all("pong")) < 2500


@simulated
async def test_mailbox_holds_a_sender_back_and_loses_nothing(world):
    await world.start(mailbox=4)
    ana = await world.peer("Ana")
    await ana.ask("create", settings={"stakes": {}})
    world.disk.fail()
    ana.send("sit_out")
    await world.wait()
    for number in range(1000, 1200):
        ana.send("list_standings", id=number)
    ana.send("ping")
    await world.wait(3 * world.settings.silence_s)
    assert not ana.all("pong") and not ana.link.closed
    world.disk.mend()
    await world.wait(1)
    assert [page["id"] for page in ana.all("standings")] == list(range(1000, 1200))
    assert ana.all("pong")


@TRUSTED_OR_NOT
@simulated
async def test_messages_per_s_drops_a_stranger(world, address, trusted):
    await world.start(messages_per_s=20)
    ana = await world.peer("Ana", address)
    for _ in range(3):
        await world.wait(1)
        ana.link.write(line("ping") * 20)
    await world.wait(1)
    assert len(ana.all("pong")) == 60
    ana.link.write(line("ping") * 21)
    await world.wait()
    assert ana.link.closed != trusted
    assert ana.heard[-1].get("limit") == (None if trusted else "messages_per_s")


# Many connections


@TRUSTED_OR_NOT
@simulated
async def test_connections_in_all_refuses_newcomers_and_harms_nobody(world, address, trusted):
    await world.start(connections=2)
    ana, ben = await seated(world, 2)
    with over("connections"):
        await world.player("Cy", address)
    await play_round(world, [ana, ben])
    await ben.close()
    await world.wait()
    await world.player("Cy", address)


@pytest.mark.parametrize(
    ("addresses", "trusted", "last"),
    [
        ([STRANGER] * 3, ["127.0.0.0/8"], "over_limit"),
        ([STRANGER, STRANGER, "192.0.2.8"], [], "ok"),
        ([STRANGER, STRANGER, f"::ffff:{STRANGER}"], [], "over_limit"),
        (["2001:db8::1", "2001:db8::2", "2001:db8::3"], [], "over_limit"),
        (["2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"], [], "ok"),
        (["127.0.0.1"] * 3, ["127.0.0.0/8"], "ok"),
        (["127.0.0.1"] * 3, [], "over_limit"),
        ([STRANGER] * 3, ["192.0.2.0/24"], "ok"),
    ],
)
@simulated
async def test_connections_per_address_counts_by_home(world, addresses, trusted, last):
    await world.start(connections_per_address=2, trusted=tuple(trusted))
    first = await world.player("Ana", addresses[0])
    await world.player("Ben", addresses[1])
    assert await outcome(world.player("Cy", addresses[2])) == last
    await first.close()
    await world.wait()
    await world.player("Dee", addresses[2])


@TRUSTED_OR_NOT
@simulated
async def test_names_per_hour_stops_new_names_but_not_old_ones(world, address, trusted):
    await world.start(names_per_hour=12)
    players = [await world.player(f"Player {number}", address) for number in range(12)]
    for player in players:
        await player.close()
    await world.wait(30)  # hanging up does not wipe the count
    assert await outcome(world.player("Ana", address)) == ("ok" if trusted else "over_limit")
    await (await world.player("Player 0", address, token=players[0].token)).close()
    await world.wait(3600 / 12)
    await world.player("Ben", address)


# Tables


@simulated
async def test_tables_in_all_counts_until_one_closes(world):
    await world.start(tables=2)
    ana, ben, cy = [await world.player(name) for name in ("Ana", "Ben", "Cy")]
    await ana.create()
    await ben.create()
    with over("tables"):
        await cy.create()
    with over("tables"):
        await cy.quick_join("credits")
    await ben.close_table()
    await cy.create()


@pytest.mark.parametrize("store_s", [0, 0.05])
@simulated
async def test_tables_in_all_holds_when_many_are_made_at_once(world, store_s):
    await world.start(tables=3)
    players = [await world.player(f"Player {number}") for number in range(20)]
    world.disk.delay_s = (0, store_s)
    outcomes = await asyncio.gather(*(outcome(player.create()) for player in players))
    assert sorted(outcomes) == ["ok"] * 3 + ["over_limit"] * 17


@simulated
async def test_tables_per_player_counts_those_they_have_left_in_use(world):
    await world.start(tables_per_player=2)
    ana, ben, cy, dee = [await world.player(name) for name in ("Ana", "Ben", "Cy", "Dee")]
    first = await ana.create()
    await cy.join(first.code)
    await dee.join((await ana.create()).code)
    with over("tables_per_player"):
        await ana.create()
    await ben.create()
    await cy.close_table()
    await world.wait()
    await ana.create()


@simulated
async def test_spectators_are_limited_but_seats_are_still_to_be_had(world):
    await world.start(spectators=1)
    (ana,), ben, cy = await seated(world, 1), await world.player("Ben"), await world.player("Cy")
    await ben.join(ana.view.code, watch=True)
    with over("spectators"):
        await cy.join(ana.view.code, watch=True)
    await cy.join(ana.view.code)
    await cy.leave()
    await ben.leave()
    await cy.join(ana.view.code, watch=True)


@simulated
async def test_chat_chars_counts_characters(world):
    ana, ben = await seated(world, 2)
    await ana.say("🂡" * world.settings.chat_chars)
    with over("chat_chars"):
        await ana.say("x" * (world.settings.chat_chars + 1))
    assert len(ben.all(replies.Chat)) == 1


@simulated
async def test_chat_per_minute_refuses_chat_but_not_play(world):
    await world.start(chat_per_minute=6)
    ana, ben = await seated(world, 2)
    for _ in range(6):
        await ana.say("hello")
    with over("chat_per_minute"):
        await ana.say("hello")
    ana.link.cut()
    await world.wait(1)
    with over("chat_per_minute"):  # a new connection brings no new allowance
        await ana.say("hello")
    await ben.say("hush")
    await play_round(world, [ana, ben])
    await world.wait(10)
    await ana.say("hello")


@simulated
async def test_bet_credits_caps_tables_and_bets(world):
    await world.start(bet_credits=500)
    ana = await world.player("Ana")
    for stakes in (Stakes(max_bet=501), Stakes(min_bet=501)):
        with over("bet_credits"):
            await ana.create(TableSettings(stakes=stakes))
    await ana.create(TableSettings(stakes=Stakes()))  # whose own maximum would be 1,000
    with over("bet_credits"):
        await ana.set_minimum(501)
    with refused("bad_bet"):
        await ana.bet(ana.asked, 501)
    assert await ana.bet(ana.asked, 500)


@simulated
async def test_stacks_per_table_forgets_whoever_left_first(world):
    await world.start(stacks_per_table=2)
    world.stack_shoe("Ts Th Tc Td 7s 7h 7c 9d")
    players = await seated(world, 3)
    await play_round(world, players)
    code = players[0].view.code
    for player in players:
        await player.leave()
    for player in players:
        await player.join(code)
    assert [player.seat.player.stack_tenths for player in players] == [10_000, 9900, 9900]


# Times


@pytest.mark.parametrize(("away_s", "held"), [(19, True), (21, False)])
@simulated
async def test_hold_s_is_how_long_a_seat_waits(world, away_s, held):
    await world.start(hold_s=20)
    (ana,) = await seated(world, 1)
    await ana.close()
    await world.wait(away_s)
    assert bool((await world.player("Ana", token=ana.token)).seat) == held


@simulated
async def test_sit_out_s_frees_the_seat_and_counts_from_the_last_time(world):
    await world.start(sit_out_s=20)
    (ana,) = await seated(world, 1)
    for out in (True, False, True):
        await ana.sit_out(out)
        await world.wait(19)
    assert ana.seat
    await world.wait(2)
    assert ana.view is None and ana.all(replies.Left)[0].reason == "idle"


@simulated
async def test_empty_table_s_closes_a_table_on_its_spectators_too(world):
    await world.start(empty_table_s=20)
    (ana,), ben = await seated(world, 1), await world.player("Ben")
    await ben.join(ana.view.code, watch=True)
    await ana.leave()
    await world.wait(19)
    assert ben.view
    await world.wait(2)
    assert ben.view is None and ben.all(events.Closed)[0].reason == "empty"


@simulated
async def test_history_s_is_how_long_a_retired_shoe_can_be_fetched(world):
    await world.start(history_s=1000)
    (ana,) = await seated(world, 1)
    await play_round(world, [ana])
    table_id = ana.view.id
    with refused("no_such_shoe"):
        await ana.fetch_shoe(table_id, 1)  # still in play
    await ana.close_table()
    world.skipped_s += 980
    await world.wait(15)
    assert (await ana.fetch_shoe(table_id, 1)).seed
    await world.wait(20)
    with refused("no_such_shoe"):
        await ana.fetch_shoe(table_id, 1)


@simulated
async def test_history_shoes_drops_the_oldest_first(world):
    await world.start(history_shoes=2)
    (ana,) = await seated(world, 1, {"penetration": 0})
    for _ in range(3):
        await play_round(world, [ana])
    await world.wait(15)
    kept = [await outcome(ana.fetch_shoe(ana.view.id, number)) for number in (1, 2, 3)]
    assert kept == ["no_such_shoe", "ok", "ok"]
