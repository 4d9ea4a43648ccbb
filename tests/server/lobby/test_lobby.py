"""The listing, quick join, unlisted tables, spectators and house tables."""

import asyncio

from holecard_client import Rules, Stakes, TableSettings, events, replies
from holecard_protocol.framing import SERVER_LINE_BYTES
from holecard_protocol.requests import PAGE_TABLES
from holecard_server.config.settings import HouseTable
from tests.sim.scenes import ONE_LOSES, deal, finish_round, play_round, refused, seated
from tests.sim.world import simulated

HOUSE = HouseTable(TableSettings(name="The House", stakes=Stakes()), Rules(decks=2))


async def hosted(world, host, rules=None, **settings):
    player = await world.player(host)
    await player.create(TableSettings(**settings), rules)
    return player


async def listed(player, *search, **filters):
    return [table.settings.name for table in (await player.tables(*search, **filters)).tables]


@simulated
async def test_pages_cover_every_table_once_and_each_fits_a_line(world):
    await world.start()
    for number in range(PAGE_TABLES + 5):
        host = await hosted(world, f"{number:02}" + "🂡" * 22, name=f"{number:02}" + "🂡" * 30)
    pages = [await host.tables(offset=offset, limit=1000) for offset in (0, PAGE_TABLES, 999)]
    assert [(len(page.tables), page.total, page.online) for page in pages] == [
        (PAGE_TABLES, 35, 35),
        (5, 35, 35),
        (0, 35, 35),
    ]
    names = [table.settings.name[:2] for page in pages for table in page.tables]
    assert names == [f"{number:02}" for number in range(35)]
    five_more_names = PAGE_TABLES * 5 * (24 * 4 + 2)
    assert max(map(len, host.link.peer.written)) + five_more_names < SERVER_LINE_BYTES
    assert len((await host.tables(limit=2)).tables) == 2


@simulated
async def test_the_server_filters_the_listing(world):
    await world.start()
    ana = await hosted(world, "Ana", {"preset": "vegas"}, name="Café", stakes=Stakes())
    await hosted(world, "Ben", name="Solo", seats=1)
    await hosted(world, "Cy", {"decks": 1}, name="Quiet")
    assert await listed(ana, mode="credits") == ["Café"]
    assert await listed(ana, mode="free") == ["Solo", "Quiet"]
    assert await listed(ana, mode="free", open_only=True) == ["Quiet"]
    for search in ("CAFE\u0301", "vegas", "ana", ana.view.code.lower()):
        assert await listed(ana, search) == ["Café"]
    assert await listed(ana, "Dee") == []
    await (await world.player("Dee")).join(ana.view.code)
    assert await listed(ana, "Dee") == ["Café"]


@simulated
async def test_a_listing_follows_its_table(world):
    ana, ben = await seated(world, 2)
    await (await world.player("Cy")).join(ana.view.code, watch=True)
    await ana.set_bots(2)
    await play_round(world, [ana, ben])
    await ana.hand_over("Ben")
    await ben.pause()
    (table,) = (await ana.tables()).tables
    assert (table.players, table.host, table.round) == (["Ana", "Ben"], "Ben", 2)
    assert (table.bots, table.watching, table.paused) == (2, 1, True)


@simulated
async def test_an_unlisted_table_is_found_only_by_its_code(world):
    (ana,), ben = await seated(world, 1, listed=False), await world.player("Ben")
    assert await listed(ben) == await listed(ben, ana.view.code) == []
    assert (await ben.quick_join()).id != ana.view.id
    assert (await ben.join(f" {ana.view.code.lower()} ")).id == ana.view.id


@simulated
async def test_a_table_that_cannot_be_made_is_refused_by_its_cause(world):
    await world.start()
    ana = await world.player("Ana")
    for code, settings, rules in [
        ("invalid_rules", TableSettings(), {"decks": 9}),
        ("invalid_rules", TableSettings(stakes=Stakes()), {"second_chances": True}),
        ("invalid_table", TableSettings(name="x" * 33), {}),
        ("invalid_table", TableSettings(stakes=Stakes(min_bet=20, max_bet=10)), {}),
        ("invalid_table", TableSettings(stakes=Stakes(starting_credits=5)), {}),
        ("bad_message", TableSettings(seats=7), {}),
    ]:
        with refused(code):
            await ana.create(settings, rules)
    assert world.disk.count("tables") == 0


@simulated
async def test_a_connection_is_at_one_table_at_most(world):
    (ana,), ben = await seated(world, 1), await world.peer("Ben")
    await ben.ask("create")
    for kind, fields in [("join", {"code": ana.view.code}), ("create", {}), ("quick_join", {})]:
        assert (await ben.ask(kind, **fields))["code"] == "already_at_table"


@simulated
async def test_quick_join_picks_the_fullest_honest_table_with_a_seat(world):
    await world.start()
    await hosted(world, "Quiet")
    tables = {
        "Full": await hosted(world, "Full", seats=2),
        "Cheat": await hosted(world, "Cheat", {"second_chances": True}),
        "Paused": await hosted(world, "Paused"),
        "Credits": await hosted(world, "Credits", stakes=Stakes()),
        "Lively": await hosted(world, "Lively"),
    }
    for name, host in tables.items():
        await (await world.player(f"{name} guest")).join(host.view.code)
    await tables["Paused"].pause()
    ana = await world.player("Ana")
    assert (await ana.quick_join("free")).id == tables["Lively"].view.id
    assert (await ana.quick_join("credits")).id == tables["Credits"].view.id


@simulated
async def test_quick_join_passes_over_a_table_that_kicked_the_player(world):
    ana, ben = await seated(world, 2)
    await ana.kick("Ben")
    await world.wait()
    view = await ben.quick_join("credits")
    assert view.id != ana.view.id and view.settings.stakes and view.host == ben.player_id


@simulated
async def test_a_crowd_that_quick_joins_at_once_all_get_seats(world):
    (ana,) = await seated(world, 1)
    crowd = [await world.player(f"Player {number}") for number in range(20)]
    world.disk.delay_s = (0, 0.05)
    await asyncio.gather(*(player.quick_join() for player in crowd))
    assert all(player.seat for player in crowd)
    assert len(ana.view.occupied()) == 6


@simulated
async def test_a_spectator_sees_and_chats_but_does_not_play_until_seated(world):
    world.stack_shoe(ONE_LOSES)
    (ana,), ben = await seated(world, 1), await world.player("Ben")
    await ben.join(ana.view.code, watch=True)
    await deal(world, [ana])
    assert ben.view == ana.view
    assert not await ben.move(ana.asked, "hit")
    for request in (ben.sit_out, ben.rebuy):
        with refused("not_seated"):
            await request()
    await ben.say("\x1b[2Jnice\nhand")
    await ben.join(ana.view.code)
    assert ana.all(replies.Chat) == [replies.Chat("Ben", "nice hand", watching=True)]
    assert ben.seat.hands == [] and ben.asked is None
    await finish_round(world, [ana])
    await play_round(world, [ana, ben])


@simulated
async def test_nobody_can_answer_another_seats_decision(world):
    ana, ben = await seated(world, 2)
    assert not await ben.bet(ana.asked, 10)
    assert not ana.all(events.BetPlaced)


@simulated
async def test_a_house_table_is_always_open_and_has_no_host(world):
    await world.start(house_tables=(HOUSE,), empty_table_s=5)
    ana = await world.player("Ana")
    await world.wait(30)
    view = await ana.quick_join()
    assert (view.settings.name, view.rules.decks, view.host) == ("The House", 2, None)
    with refused("not_host"):
        await ana.close_table()
    await play_round(world, [ana])
    await ana.leave()
    await world.wait(30)
    assert await listed(ana) == ["The House"]


@simulated
async def test_a_house_table_outlasts_a_restart_until_the_settings_drop_it(world):
    await world.start(house_tables=(HOUSE,))
    ana = await world.player("Ana")
    code = (await ana.quick_join()).code
    world.crash()
    await world.start()
    assert [table.code for table in (await ana.tables()).tables] == [code]
    await world.stop()
    await world.start(house_tables=())
    assert await listed(ana) == [] and ana.view is None


@simulated
async def test_a_seat_is_resumed_by_its_code_in_any_case(world):
    (ana,) = await seated(world, 1)
    peer = await world.peer("Ana", token=ana.token, table=ana.view.code.lower())
    await world.wait()
    assert [snapshot["view"]["id"] for snapshot in peer.all("snapshot")] == [ana.view.id]


@simulated
async def test_nil_settings_and_rules_make_a_classic_free_play_table(world):
    await world.start()
    peer = await world.peer("Ana")
    view = (await peer.ask("create", key=None, settings=None, rules=None))["view"]
    assert (view["settings"]["stakes"], view["rules"]["decks"]) == (None, 6)
