"""Tournaments on the full screen. Every card is an 8, so whoever stands wins what they bet."""

import asyncio
import contextlib

import pytest

from holecard_client import Client, TournamentSettings
from holecard_client.console.displays.screen_layout import draw
from holecard_client.console.draw.frame import Size
from holecard_client.console.table import pacer
from holecard_client.console.text.spans import length
from holecard_server.tournament import results_chat
from tests.support import stack_shoe


@pytest.fixture(autouse=True)
def eights(monkeypatch):
    stack_shoe(monkeypatch, "8s " * 100)
    monkeypatch.setattr(pacer, "LINGER_S", 0.001)


@pytest.fixture
async def crowd(server):
    """Enters programs, which bet 30, 31, 32 and so on, and wait while `crowd.go` is clear."""
    async with contextlib.AsyncExitStack() as stack:

        async def play(client, bet):
            async for asked in client.decisions():
                await crowd.go.wait()
                await (
                    client.bet(asked, bet) if asked.kind == "bet" else client.move(asked, "stand")
                )

        async def crowd(code, count):
            for number in range(count):
                client = await stack.enter_async_context(Client(server.address, f"P{number}"))
                await client.enter(code)
                stack.callback(asyncio.create_task(play(client, 30 + number)).cancel)

        crowd.go = asyncio.Event()
        crowd.go.set()
        yield crowd


@pytest.fixture
async def room(sign_in):
    ana = await sign_in("Ana")
    ben = await sign_in("Ben")
    await ana.enter("/tournament Friday hands=2 seconds=120", "Waiting room")
    await ben.enter(ana.client.tournament.code.lower(), "Waiting for Ana to start it")
    return ana, ben


async def play_hand(bets):
    """Each console bets and stands when its turn comes."""

    async def play(console, bet):
        await console.sees("YOUR BET")
        await console.enter(str(bet))
        await console.sees("YOUR TURN")
        await console.enter("s")

    await asyncio.gather(*(play(console, bet) for console, bet in bets.items()))


async def agree(console, line, question):
    await console.enter(line, question)
    console.type("y")


def fits_every_size(console):
    for size in (Size(120, 50), Size(60, 15), Size(20, 5), Size(3, 2), Size(80, 24)):
        lines = draw(console.screen, size)
        assert [length(line) for line in lines] == [size.width] * size.height


async def test_two_friends_play_to_the_results_and_a_rematch(room, monkeypatch):
    ana, ben = room
    await ben.enter("good luck")
    await ana.sees("Ben entered.", "Ben: good luck", "2 entrants", "/join")
    fits_every_size(ana)
    await ana.enter("/start", "The final", "Hand 1 of 2", "button", "The leader wins")
    await play_hand({ana: 100, ben: 250})
    await ana.sees("LAST HAND", "You are 2nd, 150 behind Ben in 1st", "1,250    +150")
    await ben.sees("You are 1st, 150 ahead of Ana in 2nd")
    fits_every_size(ana)
    await ana.enter("?", "The coach is silent")
    assert "Hint" not in ana.text
    await play_hand({ana: 500, ben: 25})
    await ana.sees("Results", "Ana wins", "YOU WIN Friday!", "2nd Ben")
    await ben.sees("Ana wins Friday. You came 2nd of 2.")
    fits_every_size(ana)
    code = ana.client.tournament.code
    await ben.enter("again?", "Ben: again?")
    await ana.sees("Results", "Ben: again?")
    with monkeypatch.context() as patch:
        patch.setattr(results_chat._Ended, "closes_at", 0)
        await ben.enter("anyone?", "The tournament is over")
    await ben.enter("/last", "Hand 2", "+500")
    await ben.enter("/results", "has every place in one of them", code, "Friday", "2nd")
    await ben.enter(f"/results {code.lower()}", "1st Ana", "2nd Ben (you)", "Go back")
    await ben.enter("/rematch", "Waiting room", "Ben (you, host)", "has been invited")
    await ana.sees("Ben invites you to a rematch of Friday", "/rematch Accept")
    await ana.enter("/rematch", "Waiting for Ben", "2 hands a stage")


async def test_bets_are_made_in_turn_and_in_view(room):
    await room[0].enter("/start", "Hand 1 of 2")
    await room[1].sees("Hand 1 of 2")
    table = room[0].client.view.tournament
    first, second = sorted(room, key=lambda console: console.client.seat.number != table.button)
    await second.sees(f"{first.client.name} is betting")
    await second.enter("50", "It is not your turn to bet")
    await first.sees("YOUR BET")
    await first.enter("333")
    await second.sees("YOUR BET", "1,000            333")


async def test_a_tie_is_played_off_and_the_last_hand_stays_up(room, monkeypatch):
    ana, ben = room
    monkeypatch.setattr(pacer, "LINGER_S", 600)
    await ana.enter("/start")
    await play_hand({ana: 50, ben: 50})
    await ana.sees("You are 1st, level with Ben")
    await play_hand({ana: 50, ben: 50})
    await ana.sees("Play-off hand 1", "PLAY-OFF for the title")
    await play_hand({ana: 50, ben: 60})
    await ana.sees("Finished", "Ben wins the tournament. You came 2nd.", "+60")
    await ana.enter("/lobby", "Results")


async def test_leaving_keeps_the_place_and_withdrawing_gives_it_up(room):
    ana, ben = room
    await ana.enter("/start", "Hand 1")
    await ben.sees("Hand 1")
    await agree(ben, "/lobby", "Your place is held")
    await ben.sees("While you are away", "/in Go back", "/withdraw")
    await ben.enter("/lobby", "You are in Friday.")
    await ben.enter("t", "While you are away")
    await ben.enter("/in", "Ben (you)", "Ranking")
    await agree(ben, "/withdraw", "Withdraw for good")
    await ben.sees("Lobby", "withdrawn")
    await ana.sees("YOU WIN Friday!", "Ben (withdrew)")


async def test_the_host_removes_and_cancels(room, sign_in):
    ana, ben = room
    cy = await sign_in("Cy")
    await cy.sees("TOURNAMENT", "ENTER Friday")
    await cy.enter("1", "Waiting room")
    await cy.enter("/cancel", "Only the host")
    await ana.sees("3 entrants")
    ana.type("/remove c")
    ana.screen.press("tab")
    await ana.enter("", "Cy left.")
    await cy.sees("Lobby", "The host has removed you")
    await agree(ana, "/cancel", "Cancel Friday for everyone?")
    await ben.sees("Lobby", "Friday was cancelled.")


async def test_the_start_fetches_you_from_another_table_and_keeps_half_typed_chat(room):
    ana, ben = room
    await ben.enter("/solo", "Free Play")
    await ana.enter("ready?")
    await ben.sees("Ana (waiting room): ready?")
    await ben.enter("/join " + ana.client.tournament.code, "Waiting room")
    await ana.enter("/solo", "Free Play")
    ben.type("nearly th")
    await ana.enter("/start", "The final")
    await ben.sees("The final", "SAY > nearly th")


async def test_a_winner_is_moved_on_and_sees_the_other_table_meanwhile(sign_in, crowd):
    ana = await sign_in("Ana")
    await ana.enter("/tournament Big hands=1 break=0", "Waiting room")
    await crowd(ana.client.tournament.code, 6)
    await ana.enter("/start", "Stage 1, table", "LAST HAND", "The top 2 go on")
    await play_hand({ana: 500})
    await ana.sees("The final", "At your last table: YOU GO ON!")
    await play_hand({ana: 25})
    await ana.sees("Results", "P5 wins Big. You came 4th of 7.")


async def test_an_onlooker_pages_through_the_tables_and_watches_one(sign_in, crowd, server):
    async with Client(server.address, "Host") as host:
        code = (await host.create_tournament(TournamentSettings(name="Big", bots=17))).code
        crowd.go.clear()
        await crowd(code, 90)
        await host.start_tournament()
        ana = await sign_in("Ana")
        await ana.enter(f"/join {code}", "You are looking on", "1-11 of 18", "already started")
        fits_every_size(ana)
        ana.screen.press("down")
        await ana.sees("12-18 of 18")
        await ana.enter("hello", "Only entrants can chat")
        await ana.enter("/start", "You have not entered")
        await ana.enter("14", "Stage 1, table 14 of 18", "You are watching")
        await ana.enter("/watch 2", "Stage 1, table 2 of 18")
        await ana.enter("/standings", "18 tables, where the leader goes on", "Table 1")
        await ana.enter("/lobby", "You are looking on")
        await ana.enter("/lobby", "Lobby", "stage 1")
        await ana.enter(f"/watch {code}-3", "table 3 of 18")


async def test_split_hands_and_large_amounts_hide_no_rank_or_bet(sign_in, crowd):
    ana = await sign_in("Ana")
    await ana.enter("/tournament chips=900k max_bet=900k resplits=2", "Waiting room")
    await crowd(ana.client.tournament.code, 5)
    await ana.enter("/start", "YOUR BET")
    await ana.enter("200k", "YOUR TURN")
    for count in (2, 3, 4):
        await ana.enter("p", f"hand 1 of {count}")
    for number in (1, 2, 3, 4):
        await ana.sees(f"hand {number} of 4")
        await ana.enter("s")
    last_row = " 6 P0          900,030 -799,970"  # a bet follows only if P0 is drawn to bet first
    await ana.sees("Hand 2 of 12", "YOUR BET", last_row, "the leader wins")


async def test_the_form_opens_one(sign_in):
    ana = await sign_in("Ana")
    await ana.enter("t", "Create a tournament", "Hands a stage", "House bots", "House options")
    ana.type("Ours")
    for typed in ("", "6", "10"):
        ana.screen.press("down")
        ana.type(typed)
    await ana.sees("The chips must be at least the minimum bet, 25.")
    ana.type("k")
    await ana.enter("", "Waiting room", "6 hands a stage, from 10,000 chips")
    assert ana.client.tournament.settings == TournamentSettings(name="Ours", hands=6, chips=10_000)
