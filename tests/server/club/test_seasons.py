"""Who gets which points, who may give them, and how the operator reads them."""

import csv
import json

import pytest

from holecard_protocol.requests import FetchSeason
from holecard_protocol.rules import Rules
from holecard_protocol.tournament import TournamentSettings
from holecard_server.club.seasons import Seasons, scores_to_keep
from holecard_server.storage.sqlite.store import MemoryStore
from holecard_server.tournament.state import Member, State
from tests.server.club.test_schedule import codes, go_to, open_with
from tests.server.tournament.test_actor import code_of
from tests.sim.disk import COMMIT_MOMENTS
from tests.sim.entrants import Entrant
from tests.sim.tournaments import check_ending
from tests.sim.world import World, simulated
from tests.support import admin, serving


def played(week, places, season="Autumn", phase="finished"):
    """A house bot's name starts with bot, and that of someone who made no decision with idle."""
    members = {
        name: Member(name, name, name.startswith("bot"), place=place, decided="idle" not in name)
        for name, place in places.items()
    }
    state = State(id="", code=f"W{week}", key="", settings=TournamentSettings(), rules=Rules())
    state.members, state.phase, state.ended_at, state.season = members, phase, week * 1e3, season
    return list(scores_to_keep(state))


async def test_points_ties_and_the_change_since_last_time():
    store = MemoryStore()
    await store.open()
    seasons = Seasons(store)

    async def table(name=""):
        rows = (await seasons.page(FetchSeason(name))).rows
        return [(r.place, r.name, r.points, r.played, r.wins, r.gained, r.moved) for r in rows]

    await store.keep(played(1, {"bot": 1, "Ana": 2, "Ben": 3, "Cy": 3, "bot2": 5, "idle": 6}))
    assert await table() == [
        (1, "Ana", 3, 1, 0, 3, None), (2, "Ben", 1, 1, 0, 1, None), (2, "Cy", 1, 1, 0, 1, None),
    ]  # fmt: skip
    await store.keep(played(2, {"Cy": 1, "Dee": 2}, "autumn"))
    await store.keep(played(3, {"Ben": 1, "Ana": 2}, phase="cancelled"))
    await store.keep(played(4, {"Eve": 1}, "Autumn 2"))
    assert await table("AUTUMN") == [
        (1, "Cy", 3, 2, 1, 2, 1), (2, "Ana", 3, 1, 0, 0, -1),
        (3, "Ben", 1, 1, 0, 0, -1), (3, "Dee", 1, 1, 0, 1, None),
    ]  # fmt: skip
    assert await table() == [(1, "Eve", 1, 1, 1, 1, None)]
    for week in range(5, 60):
        await store.keep(played(week, {"Eve": 1}, "Autumn 2"))
    assert await table() == [(1, "Eve", 56, 56, 56, 1, 0)]
    await store.close()


async def assert_one_evening(world, entrants, code):
    books = await check_ending(world, entrants, code)
    decided = {e.name: books.places[e.id] for e in entrants if e.accepted}
    due = {name: 1 + sum(p > place for p in decided.values()) for name, place in decided.items()}
    rows = (await entrants[0].ask("fetch_season"))["rows"]
    assert due and {row["name"]: (row["points"], row["played"]) for row in rows} == {
        name: (points, 1) for name, points in due.items()
    }


@pytest.mark.parametrize("moment", COMMIT_MOMENTS)
def test_a_scheduled_evening_opens_and_counts_once_with_a_crash_at_any_commit(moment):
    async def evening(world, commits):
        entrants, code = await open_with(world, "Ana", "Ben", bots=1)
        commit = world.ledger.committed

        def count(steps):
            nonlocal commits
            commit(steps)
            if (commits := commits - 1) == 0:
                world.loop.call_soon(world.crash_at_commit, moment)

        world.ledger.committed = count
        if not commits:
            world.crash_at_commit(moment)
        await go_to(world, seconds=-5)
        books = world.ledger.tournaments[code]
        await world.until(lambda: world.crashes or books.phase == "finished")
        if world.crashes:
            await world.start()
        crashed = world.crashes
        commits = -1
        world.disk.on_commit.clear()
        world.crash_at_commit = lambda _: None
        await assert_one_evening(world, entrants, code)
        assert codes(world) == [code]
        return crashed

    commits = 0
    while (world := World()).run(evening(world, commits)):
        commits += 1
    assert commits > 5


@simulated
async def test_points_outlast_the_results_and_finalists_have_their_chips(world):
    entrants, code = await open_with(world, "Ana", "Ben")
    await go_to(world)
    await assert_one_evening(world, entrants, code)
    chips = [each["chips_tenths"] for each in entrants[0].tournament["entrants"]]
    assert len(chips) == 5 and chips == sorted(chips, reverse=True)
    assert "season" not in await entrants[0].ask("rematch", code=code)
    world.skipped_s += world.settings.results_s + 86400
    await world.wait(11)
    assert await code_of(entrants[1].ask("fetch_tournament", code=code)) == "no_such_tournament"
    assert (await entrants[1].ask("fetch_season", name="autumn"))["you"]["played"] == 1


@simulated
async def test_only_the_owner_gives_a_season_and_a_rematch_counts_once_they_are_in_it(world):
    await world.start()
    owner, ben = [await Entrant(world, name).connect() for name in ("Owner", "Ben")]
    world.server.set_owner(owner.id, "Autumn")
    assert await code_of(ben.ask("fetch_season")) == "no_such_season"
    assert await code_of(ben.ask("create_tournament", season="Autumn")) == "not_host"
    for who, fields, season in [
        (ben, {}, None),
        (owner, {"season": ""}, None),
        (owner, {}, "Autumn"),
    ]:
        await who.ask("cancel_tournament")
        opened = await who.ask("create_tournament", settings={"hands": 1}, **fields)
        assert opened.get("season") == season
    await ben.ask("cancel_tournament")
    await ben.ask("enter", code=opened["code"])
    await owner.ask("start_tournament")
    await assert_one_evening(world, [owner, ben], opened["code"])
    assert "season" not in await ben.ask("rematch", code=opened["code"])
    assert (await owner.ask("rematch", code=opened["code"]))["season"] == "Autumn"


async def test_the_operators_commands():
    names = ["Zoë, 2nd", "=1+1", "007", "@x", "-=Ace=-", "TRUE", "Jan 5", "Janet"]
    async with serving() as server:
        at = ("--server", server.address)
        assert "No tournament has counted" in await admin("season", "Autumn", *at, status=1)
        await server.peers._store.keep(played(1, {name: n for n, name in enumerate(names, 1)}))
        rows = json.loads(await admin("season", "autumn", "--json", *at))
        assert rows[0] == {"name": "Zoë, 2nd", "points": 8, "played": 1, "wins": 1}
        sheet = csv.DictReader((await admin("season", "--csv", *at)).splitlines())
        assert [row["name"] for row in sheet] == [
            names[0],
            *(f"'{n}" for n in names[1:-1]),
            "Janet",
        ]

        words = "schedule Friday night --starts 10 min --season Autumn 2027 --hands 12 --rule H17"
        code = json.loads(await admin(*words.split(), "--json", *at))["code"]
        (entry,) = (await server.status.census()).tournament_entries
        listing = entry.listing
        assert (listing.code, listing.settings.name) == (code, "Friday night")
        assert (listing.season, listing.rules) == ("Autumn 2027", Rules(dealer_hits_soft_17=True))
        assert "a time or a wait" in await admin("schedule", "X", "--starts", "8", *at, status=2)
