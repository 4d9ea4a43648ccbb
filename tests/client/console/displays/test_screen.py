"""The full screen without a terminal: keys in and lines out, against a real server."""

import contextlib

from holecard_client import Client, Rules, Stakes, TableSettings, replies
from holecard_client.console.commands import declared
from holecard_client.console.displays.screen_layout import draw
from holecard_client.console.draw.frame import Size
from holecard_client.console.text.spans import length
from holecard_client.fairness.checks import Verdict
from tests.support import stack_shoe


async def test_the_lobby_is_paged_and_filtered_by_the_server(server, sign_in):
    async with contextlib.AsyncExitStack() as stack:
        for number in range(21):
            host = await stack.enter_async_context(Client(server.address))
            stakes = Stakes() if number % 3 else None
            await host.create(TableSettings(name=f"Room {number:02}", stakes=stakes))
        dee = await sign_in("Dee")
        await dee.sees("1-7 of 21", "22 online")
        dee.screen.press("pagedown")
        await dee.sees("8-14 of 21")
        dee.screen.press("up")
        await dee.sees("1-7 of 21", "> 7")
        dee.type("free")
        await dee.sees("1-7 Join", "7 Room 18")
        assert "Credits, min" not in dee.text
        dee.screen.press("escape")
        dee.type("room 17")
        await dee.sees("JOIN Room 17 > room 17", "The edge of 6 decks.")
        await dee.enter("", "PLACE YOUR BET")
        assert dee.client.view.settings.name == "Room 17"


async def test_an_unlisted_table_is_joined_by_its_code(sign_in):
    ana, ben = await sign_in("Ana"), await sign_in("Ben")
    await ana.enter("/create Secret listed=no", "PLACE YOUR BET")
    await ben.sees("No tables yet")
    await ben.enter(ana.client.view.code.lower(), "Secret", "Ana (host)")


async def test_the_lobby_warns_of_a_dealer_who_cheats(server, sign_in):
    async with Client(server.address) as host:
        await host.create(TableSettings(), Rules(second_chances=True))
        await (await sign_in("Dee")).sees("DEALER CHEATS", "WARNING: second chances")


async def test_a_second_enter_makes_no_second_table(sign_in):
    dee = await sign_in("Dee")
    for _ in range(2):
        dee.type("j")
        dee.screen.press("enter")
    await dee.sees("Dee (you)")
    first = dee.client.view.code
    await dee.enter("/standings", "Pushed")
    assert dee.client.view.code == first


async def test_the_hosts_commands(pair):
    ana, ben = pair
    await ben.enter("/pause", "/pause is for the table's host.")
    await ana.enter("/pause", "PAUSED", "/resume Go on")
    await ben.sees("PAUSED")
    await ben.enter("h", "The game is paused.")
    await ana.enter("/resume", "PLACE YOUR BET")
    await ana.enter("/min 25", "The minimum bet is now 25.", "Enter Bet 25")
    await ana.enter("/bots nine", "from 0 to 5")
    await ana.enter("/bots 1", "(bot)")
    ana.type("/mute b")
    ana.screen.press("tab")
    await ana.enter("", "The host muted Big Ben.")
    await ana.enter("/unmute big ben", "unmuted")
    await ana.enter("/host Big Ben", "Big Ben is the host.")
    await ben.enter("/kick Ana", "The host removed Ana")
    await ana.sees("Lobby", "removed you")


async def test_sitting_out_going_broke_and_looking_back(monkeypatch, pair):
    stack_shoe(monkeypatch, "Ts Td 6h Kc")
    ana, ben = pair
    await ben.enter("/out", "You are sitting out.", "/in Deal me in")
    await ana.enter("/learn", "Blackjack in one screen")
    assert "PgUp/PgDn" not in ana.text
    await ana.enter("all", "YOUR TURN: 16", "Hint: ")
    await ana.enter("s", "YOU LOST 1,000", "/rebuy Start again with 1,000")
    await ana.enter("/rebuy", "You bought back in with 1,000.", "Enter Bet 1,000 again")
    await ana.enter("/history", "You lost 1,000 with 10♠ 6♥ (16). Dealer has 20")
    await ana.enter("/last 7", "from 1 to 1")
    await ben.enter("/last", "Round 1", "10♠ 6♥", "-1,000")
    await ben.enter("/in", "Enter Bet 10")


async def test_nothing_from_a_former_table_stays(pair):
    ana, ben = pair
    first = ben.client.view.id
    await ana.enter("a secret", "Ana: a secret")
    await ben.sees("a secret")
    await ben.enter("/lobby", "Lobby")
    await ben.enter("/create Other", "PLACE YOUR BET")
    ben.controller.report_shoe(Verdict(1, "verified", "Shoe 1 is verified.", first, "K7QM"))
    ben.screen.press("up")
    assert not any(word in ben.text for word in ("secret", "Ana", "Friday", "/lobby", "verified"))
    assert ben.controller.parting_words == ["Table K7QM: Shoe 1 is verified."]


async def test_a_shoe_that_fails_is_loud_on_every_page(pair):
    ana, _ = pair
    ana.controller.report_shoe(Verdict(3, "FAILED", "Shoe 3 FAILED its check.", ana.client.view.id))
    assert ana.screen.bell_due and ana.controller.parting_words == ["Shoe 3 FAILED its check."]
    await ana.enter("/help", "Hit, stand", "Shoe 3 FAILED")


async def test_an_outage_is_shown_and_takes_no_move(pair):
    ana, _ = pair
    ana.client._received(replies.Notice("outage", "The disk is full."))
    await ana.enter("h", "The server cannot save just now", "The disk is full.")
    ana.client._received(replies.Notice("recovered", "All is well."))
    await ana.sees("PLACE YOUR BET")


async def test_a_wrong_command_is_named_with_the_nearest_right_one(pair):
    ana, ben = pair
    await ana.enter("/stnadings", "There is no /stnadings. Did you mean /standings?")
    await ana.enter("/kick", "Write it as /kick NAME")
    await ana.enter("/quick", "/quick is for the lobby")
    await ben.enter("/kik", "Did you mean /kick?")
    await ana.enter("/foo", "There is no /foo. /help lists the commands.")
    await ana.enter("/hit", "Moves and bets take no slash.")
    await ana.enter("/mute Big", "Tab completes a name.")
    await ana.enter("Quit", "Ana: Quit", "The command is /quit")


async def test_join_moves_you_to_another_table_and_a_wrong_code_costs_no_seat(server, pair):
    _, ben = pair
    first = ben.client.view.code
    async with Client(server.address) as cy:
        await ben.enter("/join 0000", "No listed table has the code 0000.")
        ben.type("n")
        full = await cy.create(TableSettings(name="Snug", seats=1))
        await ben.enter(f"/join {full.code}", "That table is full.")
        assert (ben.client.view.code, ben.client.seat.presence) == (first, "here")

        await ben.enter(f"/watch {full.code.lower()}", "Snug", "You are watching")
        await ben.enter(f"/join {first}", "Friday Night", "Big Ben (you)")
        hidden = await cy.create(TableSettings(name="Secret", listed=False))
        await ben.enter(f"/join {hidden.code}", "Leave here and try it?")
        ben.type("y")
        await ben.sees("Secret", "Big Ben (you)")


async def test_the_reason_for_a_held_move_goes_when_your_turn_comes(monkeypatch, pair):
    stack_shoe(monkeypatch, "Ts Td 6d 8h 9c Tc")
    ana, ben = pair
    await ana.enter("10", "is in")
    await ben.enter("10", "Ana is playing")
    await ana.sees("YOUR TURN")
    await ben.enter("h", "It is not your turn.")
    await ana.enter("s", "Big Ben is playing")
    await ben.sees("YOUR TURN")
    assert "not your turn" not in ben.text


async def test_every_screen_fills_any_size_exactly(monkeypatch, pair):
    stack_shoe(monkeypatch, "8s Td 6d 8h 9c Tc 3c Kd")
    ana, ben = pair
    await ana.enter("10", "is in")
    await ben.enter("10", "Ana is playing")
    await ana.sees("YOUR TURN")
    await ana.enter("p", "hand 2")

    def check(console):
        for width in (1, 7, 30, 79, 80, 200):
            for height in (1, 2, 4, 6, 23, 24, 60):
                lines = draw(console.screen, Size(width, height))
                assert [length(line) for line in lines] == [width] * height

    check(ana)
    for line, shown in [("/rules", "The rules"), ("/lobby", "Friday"), ("c", "Minimum bet")]:
        await ben.enter(line, shown)
        if line == "/lobby":
            await ben.sees("at stake")
            check(ben)
            ben.type("y")
        await ben.sees("Lobby" if line == "/lobby" else shown)
        ben.type("/山" * 30)
        check(ben)
        ben.screen.press("c-u")


def test_the_manual_names_every_command(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/reference/console.md").read_text(encoding="utf-8")
    assert [slash.usage for slash in declared() if f"`{slash.usage}`" not in manual] == []
