"""An evening at a club, through the console: the lobby's people, a schedule and a season."""

import time

import pytest
from msgspec.structs import replace

from holecard_client import Stakes, TableSettings
from holecard_client.console.tournament.form import TournamentForm
from holecard_client.console.tournament.room import Room
from holecard_protocol.options import OptionError
from holecard_protocol.replies import Tournament
from holecard_protocol.rules import Rules
from holecard_protocol.tournament import TournamentSettings
from tests.support import stack_shoe


@pytest.fixture
async def owner(server, sign_in):
    return await sign_in("Ana", owner=server)


async def test_people_in_the_lobby_see_and_hear_each_other(sign_in):
    cy = await sign_in("Cy")
    await cy.client.create(TableSettings(name="Ours"))
    ana, ben = await sign_in("Ana"), await sign_in("Ben")
    await ana.sees("Cy (at Ours)")
    await ben.sees("Online: Ana, Cy (at Ours)")
    ana.screen.press("tab")
    await ana.enter("c", "Ana: c", "SAY >")
    await ben.enter("/say hello", "Ana: c", "Ben: hello")
    ana.screen.press("escape")
    await ana.sees("c Create a table")
    await cy.enter("/who be", "3 online", "in the lobby")
    assert "Ana" not in cy.text and not cy.controller.lounge.notes


async def test_an_empty_table_with_your_stack_says_how_long_it_lasts(sign_in):
    ana = await sign_in("Ana")
    await ana.client.create(TableSettings(name="Ours", stakes=Stakes()))
    await ana.enter("/lobby", "60 min left", "keeps your stack for another 60 min")


async def test_the_owner_is_a_host_everywhere(owner, sign_in):
    ben = await sign_in("Ben")
    await owner.client.join((await ben.client.create(TableSettings(stakes=Stakes()))).code)
    await owner.enter("/pause", "PAUSED", "/resume Go on")
    await owner.enter("/lobby", "Lobby")
    await owner.enter("/mute ben", "Ben is muted.")
    await ben.enter("/say hi", "muted you")
    await owner.enter("/unmute ben")
    await ben.enter("/lobby", "Lobby")
    await ben.enter("/tournament Cup bots=1 starts=10m", "It starts by itself in 10 min.")
    await owner.enter("/tables", "in 10 min")
    await owner.enter(f"/watch {ben.client.tournament.code}", "/start Start")
    await owner.enter("/mute ben", "ben is muted in this tournament")
    await owner.enter("/start", "The final")
    await ben.sees("Hand 1")
    await owner.enter("/pause")
    await ben.sees("PAUSED by the host")
    await ben.enter("/resume", "The game goes on")


async def test_results_end_with_the_season(owner, sign_in, monkeypatch):
    stack_shoe(monkeypatch, "9s 8d 7h 9c 9d Th " * 3)
    ben = await sign_in("Ben")
    await owner.enter("/season", "No tournament has counted towards a season yet.")
    await owner.enter("/tournament Cup hands=1", "counts towards Autumn.")
    await ben.client.enter(owner.client.tournament.code)
    for console, bet in ((owner, 25), (ben, 100)):

        async def play(client=console.client, bet=bet):
            async for asked in client.decisions():
                await (
                    client.bet(asked, bet) if asked.kind == "bet" else client.move(asked, "stand")
                )

        console.controller.start(play())
    await owner.enter("/start")
    await ben.sees(
        "Results", "with chips", "Autumn: the table", "Points Played Wins Last", "+2 new"
    )
    await ben.enter('/season "autumn"', "a point for playing", "+1 new")


@pytest.mark.parametrize(
    "typed", ["20:00", "8pm", "8 PM", "Friday 20:00", "fri 8 pm", "Friday at 8pm", '"Fri 20.00"']
)
def test_a_start_time_is_no_part_of_the_name(typed):
    form = TournamentForm("Cup", Rules(), None)
    form.fill(f"starts={typed} Big night hands=3")
    assert form.tournament().name == "Big night"
    assert time.localtime(time.time() + form.starts_in_s() + 1)[3:5] == (20, 0)


@pytest.mark.parametrize(
    "typed",
    ["90m", "in 90 minutes", "1h30m", "1.5 hours", "in 1.5 hours", "1 hour 30 min", "1h and 30m"],
)
def test_a_start_may_be_a_wait(typed):
    form = TournamentForm("Cup", Rules(), None)
    form.fill(f"starts={typed}")
    assert (form.starts_in_s(), form.tournament().name) == (5400, "Cup")


@pytest.mark.parametrize(
    "typed",
    ["8pm Saturday", "20:00 on Sat.", "Tues 8pm", "Sat noon", "20:00 tomorrow", "Fri, 20", "10m"],
)
@pytest.mark.parametrize("rest", ["", "6 decks", "6D H17 6:5", "3 to 2", "hands=3"])
def test_every_word_of_a_start_is_kept_with_it(typed, rest):
    form, without = (TournamentForm("", Rules(), None) for _ in range(2))
    form.fill(f"Cup starts={typed} {rest}")
    without.fill(f"Cup {rest}")
    assert form.values == without.values | {"starts": typed}
    assert form.starts_in_s() > 0


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("8", "a time or a wait"),
        ("8:30", "morning or evening"),
        ("8pm CET", "not a day and a"),
        ("20:00 Friday night", "not a day and a"),
    ],
)
def test_a_start_that_is_in_doubt_is_refused(typed, cause):
    form = TournamentForm("Cup", Rules(), None)
    form.fill(f"starts={typed}")
    with pytest.raises(OptionError, match=cause):
        form.check()


def test_a_word_that_is_nearly_a_wait_is_not_tried_in_every_way():
    form = TournamentForm("Cup", Rules(), None)
    form.fill(f"starts=10m {'1h' * 100}x")
    assert form.starts_in_s() == 600


def test_a_countdown_with_no_host_goes_on_as_people_enter():
    now = [0]
    tournament = Tournament(
        "K7QXM", "open", 0, 0, [], TournamentSettings(), Rules(), starts_in_s=90
    )
    room = Room(tournament, lambda: now[0])
    now[0] = 60
    room.update(replace(tournament, total=1))
    assert room.headline() == "It starts by itself in 30 s. It needs one more entrant."
