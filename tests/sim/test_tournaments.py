"""Whole tournaments: a batch of seeds, the hard cases by name, and proof that they can fail."""

import asyncio
import itertools

import pytest

from holecard_protocol import events
from holecard_server.engine.game import Game
from holecard_server.engine.tournament import ranking
from holecard_server.tournament import draw, saving
from holecard_server.tournament.state import State
from tests.sim.disk import COMMIT_MOMENTS
from tests.sim.entrants import Entrant, entered
from tests.sim.tournaments import FIELDS, TournamentSimulation, check_ending
from tests.sim.world import World, simulated


@pytest.mark.parametrize("seed", range(2 * len(FIELDS)))
def test_seed(seed):
    assert len(TournamentSimulation(seed).run().books.places) == FIELDS[seed % len(FIELDS)]


@pytest.fixture
def emitted(monkeypatch):
    """The kinds of event that any table has made."""
    kinds = set()
    emit = Game.emit

    def spy(game, event):
        kinds.add(type(event))
        emit(game, event)

    monkeypatch.setattr(Game, "emit", spy)
    return kinds


async def crashed_at(world, commit, moment):
    """Two stages, with a crash at one commit after the entries. False if there are not so many."""
    entrants, code = await entered(world, 4, style={"bets": "least"}, hands=1, bots=3, break_s=0)
    world.disk.delay_s = (0.001, 0.001)
    commits = itertools.count()

    def count():
        if next(commits) == commit:
            world.crash() if moment == "before" else world.crash_at_commit(moment)
        else:
            world.disk.on_commit["before"] = count

    world.disk.on_commit["before"] = count
    entrants[0].ask("start_tournament")
    await world.until(lambda: world.crashes or not world.disk.count("tables"))
    if not world.crashes:
        return False
    await world.start()
    await check_ending(world, entrants, code)
    return True


@pytest.mark.parametrize("moment", COMMIT_MOMENTS)
def test_a_crash_at_every_commit(moment, emitted):
    """Everyone comes straight back, so no table may stop waiting for anyone."""
    for commit in itertools.count():
        world = World(seed=3)
        if not world.run(crashed_at(world, commit, moment)):
            break
        assert events.Dealt in emitted and events.SatOut not in emitted, commit
    assert commit > 15


@simulated
async def test_everyone_absent(world):
    await world.start(hold_s=100)
    entrants, code = await entered(world, 13, style={"think_s": None}, start=True, break_s=0)
    for entrant in entrants:
        entrant.hang_up()
    books = world.ledger.tournaments[code]
    await world.wait(99)
    assert [table.view.paused for table in books.tables.values()] == [True] * 3
    assert await world.until(lambda: books.phase == "finished", 110) > 100  # the final waits too
    await check_ending(world, entrants, code)


@simulated
async def test_all_out_on_one_hand(world):
    await world.start()
    world.stack_shoe("Ts Ts Ts Td 8s 8s 8s 9d " * 6)
    entrants, code = await entered(world, 3, style={"bets": "most"}, start=True, chips=500)
    books = await check_ending(world, entrants, code)
    (final,) = (table.view.tournament for table in books.tables.values())
    assert (final.hand, final.play_off, final.lots) == (1, 5, True)
    assert sorted(books.places.values()) == [1, 2, 2]


@pytest.mark.parametrize("how", ["withdraws", "drops", "drops after the start"])
@simulated
async def test_the_host_leaving(world, how):
    (host, heir, other), code = await entered(world, 3, hands=2, start="start" in how)
    if how == "withdraws":
        await host.ask("withdraw")
    else:
        host.hang_up()
    if how == "drops":
        await world.wait(29)
        assert (await heir.ask("start_tournament"))["code"] == "not_host"
    if "start" not in how:
        await world.wait(2.5)
        assert other.all("waiting_room")[-1]["host"] == heir.name
        assert (await heir.ask("start_tournament"))["type"] == "ok"
    books = await check_ending(world, [heir, other, host], code)
    assert (host.id in books.places) == (how != "withdraws")


async def ask_at(seconds, entrant, kind, **fields):
    await asyncio.sleep(seconds)
    return await entrant.ask(kind, **fields)


def test_an_entry_racing_the_start():
    async def race(world, lead_s):
        entrants, code = await entered(world, 1, hands=1, bots=5, break_s=0)
        late = await Entrant(world, "Late").connect()
        world.disk.delay_s = (0.002, 0.002)
        entering = asyncio.create_task(ask_at(0.01 + lead_s, late, "enter", code=code))
        start = asyncio.create_task(ask_at(0.01, entrants[0], "start_tournament"))
        entry = await entering
        assert (await start)["type"] == "ok"
        books = await check_ending(world, [*entrants, late], code)
        assert books.sizes[0] == ([4, 3] if entry["type"] == "tournament" else [6])
        return entry["code"] == "not_now"

    worlds = {lead_s: World() for lead_s in (-0.006, -0.002, -0.0005, 0, 0.0005, 0.003)}
    assert {world.run(race(world, lead_s)) for lead_s, world in worlds.items()} == {True, False}


@pytest.mark.parametrize("lead_s", [-0.004, -0.002, 0, 0.002, 0.004])
@simulated
async def test_a_seat_taken_elsewhere_just_as_it_starts_costs_no_hand(world, emitted, lead_s):
    entrants, code = await entered(world, 3, style={"bets": "least"}, hands=1)
    world.disk.delay_s = (0.002, 0.002)
    await asyncio.gather(
        ask_at(0.01 + lead_s, entrants[1], "create", key="other", settings={"stakes": {}}),
        ask_at(0.01, entrants[0], "start_tournament"),
    )
    await check_ending(world, entrants, code)
    assert events.Dealt in emitted and events.SatOut not in emitted


@pytest.mark.parametrize("late_s", [-0.02, -0.012, -0.008, -0.004, 0, 0.004, 0.008, 0.02])
@simulated
async def test_a_return_just_as_the_stage_changes(world, late_s):
    entrants, code = await entered(
        world, 7, style={"bets": "least"}, start=True, hands=1, break_s=5
    )
    books = world.ledger.tournaments[code]
    world.disk.delay_s = (0.002, 0.002)
    await world.until(lambda: entrants[0].tournament["stage"] == 2)
    draw_at = entrants[0].heard_at + entrants[0].tournament["break_left_s"]
    finalist = next(entrant for entrant in entrants if entrant.id not in books.places)
    finalist.hang_up()
    await world.wait(draw_at + late_s - world.now)
    back = await world.peer(finalist.name, token=finalist.token, table=f"{code}-1")
    await world.wait()
    assert [snapshot["view"]["code"] for snapshot in back.all("snapshot")] == [f"{code}-3"]
    assert back.all("tournament")[-1]["you"]["table"] == f"{code}-3"
    await check_ending(world, entrants, code)


def test_a_step_that_recovery_forgets_is_caught(monkeypatch):
    restore = saving.restore
    monkeypatch.setattr(saving, "restore", lambda s: restore(s._replace(steps=s.steps[:-1])))
    world = World(seed=3)
    with pytest.raises(AssertionError, match="twice"):
        world.run(crashed_at(world, 0, "during"))


def seat_someone_twice(patch):
    patch.setattr(draw, "by_lot", lambda members, _: [*members[:-1], members[0]])


def let_the_withdrawn_go_on(patch):
    patch.setattr(State, "_withdraw", lambda state, member: None)


def rank_by_chips_alone(patch):
    patch.setattr(ranking, "_merit", lambda rank: (rank.chips_tenths, rank.play_off_tenths))


@pytest.mark.parametrize(
    ("plant", "complaint"),
    [
        (seat_someone_twice, "at two tables"),
        (let_the_withdrawn_go_on, "at two tables|places are wrong|winners"),
        (rank_by_chips_alone, "misplaced|wrong seats"),
    ],
)
def test_a_planted_bug_is_caught(monkeypatch, plant, complaint):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        for seed in range(1, 60, 5):
            TournamentSimulation(seed).run()
