"""Editing a house table keeps its code, and its stacks if its stakes are the same."""

import pytest
from msgspec.structs import replace

from holecard_client import Stakes, TableSettings, events, replies
from holecard_protocol.rules import Rules
from holecard_server.config.settings import HouseTable
from tests.sim.disk import COMMIT_MOMENTS
from tests.sim.scenes import ONE_LOSES, admin, deal, finish_round, play_round, refused
from tests.sim.world import simulated


def strip(decks=6, **settings):
    settings = TableSettings(**{"name": "Strip", "stakes": Stakes(), **settings})
    return HouseTable(settings, Rules(decks=decks))


async def reload(world, *tables):
    world.settings = replace(world.settings, house_tables=tables)
    await world.server.reload_settings(lambda: world.settings)
    await world.wait()


async def restart(world, *tables):
    await world.stop()
    await world.start(house_tables=tables)


async def listed(world):
    looker = await world.player(None)
    return (await looker.tables()).tables


async def loser_at_the_strip(world, name="Ana"):
    """Someone seated there with 990 credits, and the code."""
    if world.server is None:
        await world.start(house_tables=(strip(),))
    world.stack_shoe(f"{ONE_LOSES} " * 3)
    player = await world.player(name)
    (table,) = (await player.tables()).tables
    await player.join(table.code)
    await play_round(world, [player])
    return player, table.code


@pytest.mark.parametrize("how", [reload, restart])
@pytest.mark.parametrize(
    ("edited", "stack_tenths"),
    [
        (strip(decks=2), 9900),
        (strip(seats=1, decision_s=5), 9900),
        (strip(stakes=Stakes(max_bet=1000)), 9900),  # which it was already
        (strip(stakes=Stakes(min_bet=20)), 10_000),
        (strip(stakes=Stakes(starting_credits=50)), 500),
        (strip(stakes=None), None),
    ],
)
@simulated
async def test_the_code_stays_and_the_stacks_if_the_stakes_do(world, how, edited, stack_tenths):
    gone, code = await loser_at_the_strip(world, "Gone")
    await gone.leave()
    seated, _ = await loser_at_the_strip(world)
    await how(world, edited)
    (table,) = await listed(world)
    assert (table.code, table.settings, table.rules) == (code, edited.settings, edited.rules)
    await world.until(lambda: seated.view is None)
    for player in (gone, seated):
        await player.join(code)
        assert player.seat.player.stack_tenths == stack_tenths
        await player.leave()


@simulated
async def test_a_round_in_play_ends_under_its_own_rules_and_its_shoe_is_shown(world):
    ana, code = await loser_at_the_strip(world)
    old = ana.view.id
    await deal(world, [ana])
    await reload(world, strip(decks=1))
    await reload(world, strip(decks=2))
    assert (ana.view.closing, ana.view.rules.decks, ana.view.phase) == ("changed", 6, "playing")
    await ana.move(ana.asked, "stand")
    await world.wait()
    assert ana.all(events.ShoeRetired) and (await ana.fetch_shoe(old, 1)).seed
    assert code in ana.all(replies.Left)[-1].message
    await ana.join(code)
    assert (ana.view.rules.decks, ana.seat.player.stack_tenths) == (2, 9800)
    await play_round(world, [ana])


@simulated
async def test_a_bet_that_is_not_yet_dealt_goes_back(world):
    ana, code = await loser_at_the_strip(world)
    await (await world.player("Ben")).join(code)
    await ana.bet(ana.asked, 500)
    await reload(world, strip(decks=2))
    await ana.join(code)
    assert ana.seat.player.stack_tenths == 9900


@simulated
async def test_an_edit_that_is_taken_back_mid_round_loses_no_stack(world):
    ana, code = await loser_at_the_strip(world)
    await deal(world, [ana])
    await reload(world, strip(stakes=Stakes(min_bet=20)))
    await reload(world, strip())
    await ana.move(ana.asked, "stand")
    await world.wait()
    await ana.join(code)
    assert (ana.view.settings, ana.seat.player.stack_tenths) == (strip().settings, 9800)


@simulated
async def test_an_unchanged_table_is_left_alone_a_new_one_opens_and_a_dropped_one_closes(world):
    ana, code = await loser_at_the_strip(world)
    await reload(world, strip(), strip(name="Parlour"))
    assert [table.settings.name for table in await listed(world)] == ["Strip", "Parlour"]
    await deal(world, [ana])
    await finish_round(world, [ana])
    await reload(world, strip(name="Parlour"))
    with refused("no_such_table"):
        await ana.join(code)


@pytest.mark.parametrize("moment", [*COMMIT_MOMENTS, "a lost answer"])
@pytest.mark.parametrize("mid_round", [False, True])
@simulated
async def test_a_crash_during_an_edit_loses_neither_code_nor_stack(world, moment, mid_round):
    ana, code = await loser_at_the_strip(world)
    if mid_round:
        await deal(world, [ana])
    if moment in COMMIT_MOMENTS:
        world.crash_at_commit(moment)
    else:
        world.disk.answers_to_lose.append("commit")
    await reload(world, strip(decks=2))
    await world.wait(1)
    if world.crashes:
        await world.start()
    await world.wait(5)
    if mid_round:
        await ana.move(ana.asked, "stand")
        await world.wait()
    assert [(table.code, table.rules.decks) for table in await listed(world)] == [(code, 2)]
    await ana.join(code)
    assert ana.seat.player.stack_tenths == (9800 if mid_round else 9900)
    assert world.disk.count("tables") == 1


async def away_and_back(world, how):
    if how == "forgotten by one start":
        await restart(world)
        await restart(world, strip())
    elif how == "renamed and named back":
        await reload(world, strip(name="Downtown"))
        await reload(world, strip(decks=2))
    elif how == "given other stakes and then its own":
        await reload(world, strip(stakes=Stakes(min_bet=20)))
        await reload(world, strip())
    elif how == "gone for too long":
        await reload(world)
        world.skipped_s += world.settings.name_s
        await world.wait(11)
        await reload(world, strip())
    else:
        await admin(world, "close", (await listed(world))[0].code, reset=how == "reset")


@pytest.mark.parametrize(
    ("how", "stack_tenths"),
    [
        ("forgotten by one start", 9900),
        ("renamed and named back", 9900),
        ("given other stakes and then its own", 9900),
        ("closed", 9900),
        ("reset", 10_000),
        ("gone for too long", 10_000),
    ],
)
@simulated
async def test_stacks_come_back_with_a_table_of_that_name_and_stakes(world, how, stack_tenths):
    await world.start(house_tables=(strip(),), operator_key="")
    ana, _ = await loser_at_the_strip(world)
    await away_and_back(world, "closed")  # so that there is something kept to forget
    await ana.quick_join()
    await away_and_back(world, how)
    await world.until(lambda: ana.status.state == "online" and ana.view is None)
    await ana.quick_join()
    assert ana.view.house and ana.seat.player.stack_tenths == stack_tenths
