"""Names and tokens, the password, and the limit on guessing."""

import asyncio

import pytest

from tests.sim.ledger import cards_in
from tests.sim.scenes import STRANGER, deal, outcome, over, refused, seated
from tests.sim.world import simulated


@pytest.mark.parametrize(
    ("held", "asked"),
    [
        ("Ana", "aNA"),
        ("Zoé", "ZOE\u0301"),
        ("Straße", "STRASSE"),
        ("Ana", "Ａｎａ"),
        ("Ana", "A\u200dn\u200ba\ufe0f"),
        ("Ana Lee", " Ana \t Lee "),
        ("Ana", "\x1b[31mAna"),
        ("한", "\u1112\u1161\u11ab"),
    ],
)
@simulated
async def test_names_that_differ_only_in_case_or_form_are_one_name(world, held, asked):
    await world.start()
    owner = await world.player(held)
    with refused("name_taken"):
        await world.player(asked)
    again = await world.player(asked, token=owner.token)
    assert (again.name, again.player_id) == (held, owner.player_id)


@simulated
async def test_a_bad_hello_is_refused_and_the_next_may_succeed(world):
    await world.start()
    ana = await world.peer()
    for name in ("", " \u200b", "x" * 25, "* Dealer", "\u0301a"):
        assert (await ana.ask("hello", version=1, name=name))["code"] == "bad_name"
    assert (await ana.ask("hello", version=2, name="Ana"))["code"] == "bad_version"
    assert (await ana.ask("hello", version=1, name="x" * 24))["type"] == "welcome"
    assert (await ana.ask("hello", version=1, name="Ben"))["code"] == "already_welcomed"


@simulated
async def test_one_of_many_who_ask_for_a_name_at_once_gets_it(world):
    await world.start()
    world.disk.delay_s = (0.01, 0.1)
    outcomes = await asyncio.gather(*(outcome(world.player("Ana")) for _ in range(10)))
    assert sorted(outcomes) == ["name_taken"] * 9 + ["ok"]


async def check_freed_after(world, player, lifetime_s):
    await player.close()
    await world.wait(2)
    world.skipped_s += lifetime_s - 10
    with refused("name_taken"):
        await world.player(player.name)
    world.skipped_s += 10
    assert (await world.player(player.name)).player_id != player.player_id


@simulated
async def test_name_s_frees_the_name_of_someone_who_has_sat(world):
    (ana,) = await seated(world, 1)
    await ana.leave()
    await check_freed_after(world, ana, world.settings.name_s)


@simulated
async def test_guest_name_s_frees_a_name_that_only_watched(world):
    (ana,), ben = await seated(world, 1), await world.player("Ben")
    await ben.join(ana.view.code, watch=True)
    await check_freed_after(world, ben, world.settings.guest_name_s)


@simulated
async def test_guest_name_s_frees_a_temporary_name_though_it_has_sat(world):
    await world.start()
    bot = await world.player("Bot", temporary=True)
    await bot.create()
    await check_freed_after(world, bot, world.settings.guest_name_s)


@simulated
async def test_signing_in_again_just_after_sitting_keeps_the_longer_life(world):
    await world.start()
    ana = await world.player("Ana")
    await ana.create()
    await ana.leave()
    again = await world.player("Ana", token=ana.token)
    await check_freed_after(world, again, world.settings.name_s)


@simulated
async def test_a_name_does_not_expire_while_its_player_is_online(world):
    await world.start(guest_name_s=20)
    await world.player("Ana")
    for _ in range(20):
        await world.wait(5)
        with refused("name_taken"):
            await world.player("Ana")


@simulated
async def test_a_fresh_token_replaces_the_old_and_keeps_the_seat(world):
    (ana,) = await seated(world, 1)
    token = await world.server.issue_token("ana")
    await world.wait()
    assert ana.status.error.code == "displaced"
    with refused("bad_token"):
        await world.player("Ana", token=ana.token)
    assert (await world.player("Ana", token=token)).seat.number == 0


@simulated
async def test_the_password_is_needed_even_with_a_token(world):
    await world.start(password="sésame")
    ana = await world.player("Ana", password="sésame")
    for password in (None, "", "sesame"):
        with refused("bad_password"):
            await world.player("Ana", token=ana.token, password=password)
    assert ana.status.state == "online"


@pytest.mark.parametrize("address", ["127.0.0.1", STRANGER])
@simulated
async def test_guesses_per_minute_stops_even_the_right_password_for_a_while(world, address):
    await world.start(password="right", guesses_per_minute=3)
    for _ in range(3):
        with refused("bad_password"):
            await world.player("Ana", address, password="wrong")
    await world.wait(15)  # hanging up does not wipe the count
    with over("guesses_per_minute"):
        await world.player("Ana", address, password="right")
    await world.player("Ben", "192.0.2.99", password="right")
    await world.wait(5)
    await world.player("Ana", address, password="right")


@simulated
async def test_guesses_per_minute_covers_table_codes(world):
    await world.start(guesses_per_minute=3)
    (ana,), ben = await seated(world, 1, listed=False), await world.player("Ben", STRANGER)
    for code in ("AAAA", "", "é" * 100):
        with refused("no_such_table"):
            await ben.join(code)
    with over("guesses_per_minute"):
        await ben.join(ana.view.code)
    await world.wait(20)
    await ben.join(ana.view.code)


@simulated
async def test_guesses_per_minute_counts_each_of_the_codes_sent_at_once(world):
    await world.start(guesses_per_minute=6)
    players = [await world.player(f"Player {number}", STRANGER) for number in range(12)]
    answered = 0
    for _ in range(30):
        outcomes = await asyncio.gather(*(outcome(player.join("AAAA")) for player in players))
        answered += outcomes.count("no_such_table")
        await world.wait(10)
    assert answered <= 6 * 5 + 6 + len(players)


@simulated
async def test_a_seat_is_resumed_though_a_neighbour_has_used_up_the_guesses(world):
    await world.start(guesses_per_minute=1)
    (ana,), ben = await seated(world, 1), await world.player("Ben")
    await outcome(ben.join("AAAA"))
    ana.link.cut()
    await ana.sit_out()
    assert ana.seat.sitting_out


@simulated
async def test_no_secret_is_logged_and_tokens_are_stored_hashed(world):
    await world.start(password="hunter2")
    ana = await world.player("Ana", password="hunter2")
    await outcome(world.player("Ana", token="mistyped-token", password="hunter2"))
    await outcome(world.player("Ana", password="hunter3"))
    await ana.quick_join("credits")
    await deal(world, [ana])
    world.disk.fail(1)
    await ana.sit_out()
    fresh = await world.server.issue_token("Ana")
    await world.stop()

    log, stored = repr(world.logs), "".join(world.disk.db.iterdump())
    assert "store_unavailable" in log and "Ana" in stored and world.ledger.seeds
    for secret in (ana.token, fresh, "mistyped-token", "hunter", *world.ledger.seeds):
        assert secret not in log
    assert not cards_in(world.logs)
    assert ana.token not in stored.lower() and fresh not in stored.lower()


@simulated
async def test_a_name_that_has_played_lasts_a_year_and_never_less_than_its_results(world):
    await world.start(name_s=100, results_s=5000)
    assert type(world.settings)().name_s == 365 * 24 * 3600
    ana = await world.player("Ana")
    await ana.create()
    await ana.leave()
    await check_freed_after(world, ana, 5000)
