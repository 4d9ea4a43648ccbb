"""Tournaments that open and start by themselves, on a fake clock."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from holecard_common.typed.starts import Weekly
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules
from holecard_protocol.tournament import TournamentSettings
from holecard_server.config.settings import HouseTournament
from holecard_server.config.sources import gather
from tests.server.tournament.test_actor import code_of
from tests.sim.entrants import Entrant
from tests.sim.scenes import admin
from tests.sim.tournaments import check_ending
from tests.sim.world import simulated

BERLIN = ZoneInfo("Europe/Berlin")
FIRST = datetime(2027, 1, 22, 20, tzinfo=BERLIN)


def friday(**settings):
    settings = TournamentSettings(**{"name": "Friday night", "hands": 1, "bots": 3, **settings})
    return HouseTournament(settings, Rules(), Weekly((4,), 20, 0, "Europe/Berlin"), "Autumn")


def set_clock(world, start=FIRST, **after):
    world.set_calendar(start.timestamp() + timedelta(**after).total_seconds())


async def go_to(world, start=FIRST, **after):
    set_clock(world, start, **after)
    await world.wait(6)


def codes(world):
    """The ledger has each under its id too."""
    return list(world.ledger.tournaments)[1::2]


def phases(world):
    return [world.ledger.tournaments[code].phase for code in codes(world)]


async def open_with(world, *names, **settings):
    set_clock(world, minutes=-29)
    await world.start(house_tournaments=(friday(**settings),))
    (code,) = codes(world)
    entrants = [await Entrant(world, name).connect() for name in names]
    for entrant in entrants:
        await entrant.ask("enter", code=code)
    return entrants, code


def test_the_settings_file(tmp_path):
    def read(text):
        (tmp_path / "club.toml").write_text(f'[[house_tournaments]]\nname = "Friday night"\n{text}')
        return gather({}, tmp_path / "club.toml", {}, {}).house_tournaments

    when = 'starts = "Friday 20:00"\ntimezone = "Europe/Berlin"\nseason = "Autumn"\n'
    assert read(f"{when}bots = 3\nhands = 1") == (friday(),)
    assert read(f"{when}decks = 2")[0].rules.decks == 2
    for season, meant in [("None", ""), ("“Autumn”", "Autumn")]:
        assert read(f'starts = "Friday 20:00"\nseason = "{season}"')[0].season == meant
    for text, cause in [
        (f'{when}[[house_tournaments]]\nname = "Friday night"\nstarts = "daily 8pm"', "twice"),
        ("bots = 3", "needs a start"),
        (f"{when}port = 1", "Move it up"),
        (f"{when}chips = 10", "Friday night.*minimum bet"),
        (f"{when}sesaon = 'x'", "Did you mean season"),
    ]:
        with pytest.raises(OptionError, match=cause):
            read(text)


@simulated
async def test_it_opens_half_an_hour_before_has_no_host_and_starts_by_itself(world):
    set_clock(world, minutes=-31)
    await world.start(house_tournaments=(friday(),), empty_table_s=1)
    ana = await Entrant(world, "Ana").connect()
    assert (await ana.ask("list_tournaments"))["total"] == 0
    await go_to(world, minutes=-30)
    (listing,) = (await ana.ask("list_tournaments"))["tournaments"]
    assert (round(listing["starts_in_s"]), listing["season"]) == (1794, "Autumn")
    entered = await ana.ask("enter", code=listing["code"])
    assert "host" not in entered and entered["total"] == 4
    assert await code_of(ana.ask("start_tournament")) == "not_host"
    await ana.ask("withdraw")
    await ana.ask("enter", code=listing["code"])
    set_clock(world, seconds=-8)
    assert 7.9 < await world.until(lambda: phases(world) != ["open"]) < 8.3
    assert len((await check_ending(world, [ana], listing["code"])).places) == 4


@simulated
async def test_in_play_it_is_still_listed_and_only_the_owner_ends_a_pause(world):
    (owner, ben), _ = await open_with(world, "Owner", "Ben", hands=9)
    world.server.set_owner(owner.id, "")
    await go_to(world)
    await owner.ask("pause")
    (listing,) = (await (await world.peer("Cy")).ask("list_tournaments"))["tournaments"]
    assert listing["phase"] == "playing"
    resumed = [await code_of(each.ask("pause", paused=False)) for each in (ben, owner)]
    assert resumed == ["not_host", "ok"]


@pytest.mark.parametrize(("names", "bots"), [((), 3), (("Ana",), 0)])
@simulated
async def test_with_too_few_it_is_cancelled_and_they_are_told(world, names, bots):
    entrants, _ = await open_with(world, *names, bots=bots)
    await go_to(world)
    assert phases(world) == ["cancelled"]
    for entrant in entrants:
        assert "Too few" in entrant.all("notice")[0]["message"]
        assert entrant.tournament["phase"] == "cancelled"


@simulated
async def test_it_opens_once_through_restarts_reloads_and_clocks_set_back(world):
    await open_with(world)
    for minutes in (-20, 0, 2, -25, -3000, -10):
        await go_to(world, minutes=minutes)
        world.crash()
        await world.start()
        edited = replace(world.settings, house_tournaments=(friday(bots=minutes % 5),))
        await world.server.reload_settings(lambda edited=edited: edited)
        await world.wait(2)
    assert phases(world) == ["cancelled"]


@pytest.mark.parametrize(("minutes", "phase"), [(9, "playing"), (11, "cancelled")])
@simulated
async def test_a_start_that_passed_while_the_server_was_down(world, minutes, phase):
    await open_with(world, "Ana")
    world.crash()
    set_clock(world, minutes=minutes)
    await world.start()
    await world.wait()
    assert phases(world) == [phase]


@pytest.mark.parametrize(("minutes", "opened"), [(-0.1, 1), (9, 1), (11, 0)])
@simulated
async def test_one_that_had_not_even_opened_gives_people_a_moment_to_enter(world, minutes, opened):
    set_clock(world, minutes=minutes)
    await world.start(house_tournaments=(friday(),))
    listed = (await (await world.peer("Ana")).ask("list_tournaments"))["tournaments"]
    assert [round(each["starts_in_s"]) for each in listed] == [120] * opened


@simulated
async def test_a_year_of_fridays_through_both_changes_of_the_clocks(world):
    await world.start(house_tournaments=(friday(),))
    utc_hours = []
    for week in range(52):
        start = FIRST + timedelta(weeks=week)
        for minutes, expected in [(-24 * 60, []), (-31, []), (-29, ["open"]), (-1, ["open"])]:
            await go_to(world, start, minutes=minutes)
            assert phases(world)[week:] == expected, (start, minutes)
        await go_to(world, start)
        assert phases(world) == ["cancelled"] * (week + 1)
        utc_hours.append(start.astimezone(UTC).hour)
    assert utc_hours == [19] * 10 + [18] * 31 + [19] * 11


@simulated
async def test_a_players_own_may_have_a_start_time_and_waits_for_it_with_nobody_there(world):
    await world.start(empty_table_s=60)
    ana = await world.peer("Ana")
    await ana.ask("create_tournament", settings={"bots": 1}, starts_in_s=600)
    ana.link.close()
    assert 599 < await world.until(lambda: phases(world) != ["open"], 700) < 607
    assert phases(world) == ["playing"]


@simulated
async def test_the_operator_opens_a_single_one_which_needs_room_for_its_tables(world):
    await world.start(operator_key="", tables=1)
    wanted = {"settings": {"name": "Cup", "bots": 6}, "starts_in_s": 5, "season": "Autumn"}
    world.disk.answers_to_lose.append("create_table")
    (row,) = (await admin(world, "schedule", tournament=wanted))["rows"]
    ana = await Entrant(world, "Ana").connect()
    assert (await ana.ask("enter", code=row["code"]))["season"] == "Autumn"
    await world.wait(6)
    assert ana.tournament["phase"] == "cancelled" and phases(world) == ["cancelled"]


@simulated
async def test_the_operator_is_refused_while_the_store_is_away_and_nothing_opens_later(world):
    await world.start(operator_key="")
    world.disk.fail()
    wanted = {"settings": {"name": "Cup"}, "starts_in_s": 600}
    assert (await admin(world, "schedule", tournament=wanted))["code"] == "unavailable"
    world.disk.mend()
    await world.wait(5)
    assert phases(world) == []
