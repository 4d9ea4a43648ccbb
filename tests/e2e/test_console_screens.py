"""Each screen, in a real terminal."""

import asyncio
import contextlib
import re

import pytest

from holecard_client import Client, Rules, Stakes, TableSettings, replies
from holecard_protocol.table import Hand
from holecard_protocol.wire import encode
from tests.client.console.tables import table_of
from tests.e2e.terminal import (
    DOWN,
    ENTER,
    ESC,
    F1,
    PAGE_UP,
    RIGHT,
    answer,
    console,
    pasted,
    seated,
)
from tests.support import serving, stack_shoe

CREDITS = TableSettings(name="Friday Night", stakes=Stakes(), decision_s=0)


def words(terminal, on):
    return " ".join(terminal.line_with(on).split())


async def test_two_consoles_play_a_round_with_a_split(monkeypatch):
    stack_shoe(monkeypatch, "8s Td 6d 8h 9c Tc 3c Kd 9s 2h")
    async with serving() as server:
        with (
            console("connect", server.address, "--name", "Ana") as ana,
            console("connect", server.address, "--name", "Ben") as ben,
        ):
            await ana.sees("No tables yet")
            await ana.command("c", "Create a table", "Minimum bet")
            await ana.command("Friday Night", "PLACE YOUR BET")

            await ben.sees("JOIN Friday Night >", "hosted by Ana", "best play: 0.39%")
            assert words(ben, "> 1").startswith("> 1 Friday Night Credits, min 10 1/6 Classic")
            await ben.command("1", "PLACE YOUR BET")
            await ben.play("50", "BET 50")
            await ana.play("10", "BET 10")

            await ana.sees("YOUR TURN: 16 against the dealer's 6", "p Split (10 more)")
            await ana.command("?", "Hint: SPLIT", "stand -")
            await ana.play("p", "SPLIT")
            await ana.sees("YOUR TURN, hand 1 of 2: 11")
            await ben.sees("hand 2", "8♥ K♦")
            assert "Hint: SPLIT" not in ana.text + ben.text
            await ana.play("d", "DOUBLE")
            await ana.sees("YOUR TURN, hand 2 of 2: 18")
            await ana.play("s", "STAND")
            await ben.sees("YOUR TURN: 19")
            await ben.play("s", "STAND")

            # The dealer's cards come one at a time.
            await ben.until(lambda: words(ben, "DEALER") == "DEALER 6♦ 10♣ 16 playing")
            await ben.sees("YOU WON 50 (50 up so far)")
            await ana.sees("YOU WON 20")
            assert words(ben, "DEALER") == "DEALER 6♦ 10♣ 2♥ 18 stands"
            assert words(ben, "Ana (host)") == "1 Ana (host) 8♠ 3♣ 9♠ 20 20 WIN, doubled +20 1,020"
            assert words(ben, "hand 2  ") == "hand 2 8♥ K♦ 18 10 push 0"

            await ana.command("/close", "Close the table for everyone?")
            ana.type("y")
            await ben.sees("final standings")
            assert words(ben, "1 Ben") == "1 Ben (you) +50 1,050 0 1 0 0"
            await ben.sees("Shoe 1 FAILED its check")  # rightly: this test stacked it
            await ben.quit()
            assert "1,050" in ben.text and "FAILED" in ben.text


async def test_a_table_made_through_the_form_offers_even_money(monkeypatch):
    stack_shoe(monkeypatch, "As Ad Kh 7c")
    async with serving() as server, Client(server.address) as onlooker:
        with console("connect", server.address, "--name", "Ana") as ana:
            await ana.sees("No tables yet")
            await ana.command("c", "Minimum bet")
            ana.type(DOWN * 10 + "2" + DOWN * 4 + RIGHT + DOWN + " ")
            await ana.sees("> Even money +", "may take 1:1 at once", "(*) Late")
            await ana.until(lambda: re.search(r"best play: -?\d\.\d\d%", ana.text))
            await ana.command("", "PLACE YOUR BET")
            (listing,) = (await onlooker.tables()).tables
            assert listing.rules == Rules(decks=2, surrender="late", even_money=True)

            await ana.play("40", "BET 40")
            await ana.sees("EVEN MONEY?", "y Take even money (win 40 now)")
            await ana.play("y", "EVEN MONEY")
            await ana.sees("YOU WON 40")

            await ana.command("/lobby", "Lobby")
            await ana.command("c", "last used")


async def test_six_players_and_their_splits_fit_at_80_by_24_and_at_other_sizes(monkeypatch):
    stack_shoe(monkeypatch, "9s Tc Td Ah Qh 8s 9d 9h 6h 6s 6c Js 8h 5c Ks 9c 8d 8c Th 2d 3c Ad")
    names = ["Ana", "Bartholomew Fitzgerald", "山田太郎さんですよね", "Zoe\u0308 🎲", "أحمد"]
    async with serving() as server, contextlib.AsyncExitStack() as stack:
        others = [await stack.enter_async_context(Client(server.address, n)) for n in names]
        view = await others[0].create(CREDITS, Rules(resplits=2))
        for other in others[1:]:
            await other.join(view.code)
        with seated(server, "Dee", view) as dee:
            await dee.sees("PLACE YOUR BET")
            await dee.play("20", "BET 20")
            for other in others:
                await answer(other, 10)
            await answer(others[0], "split", "stand", "stand")
            for other in others[1:]:
                await answer(other, "stand")
            for asked in ("YOUR TURN: 16", "hand 1 of 2", "hand 1 of 3"):
                await dee.sees(asked)
                if asked.endswith("3"):
                    await dee.play("s", "STAND")
                    await dee.sees("hand 2 of 3")
                    await dee.play("s", "STAND")
                    await dee.sees("hand 3 of 3")
                await dee.play("p", "SPLIT")
            await dee.sees("YOUR TURN, hand 3 of 4: 11 against the dealer's 9", "hand 4")

            assert "9♠ K♠" in dee.line_with("Ana (host)")
            assert dee.line_with("8♥ 3♣").startswith(">     hand 3")
            assert "Bartholome.. " in dee.text
            rows = [dee.line_with(f" {seat} ") for seat in range(2, 6)]
            assert len({dee.column_of("stood", row) for row in rows}) == 1
            assert "-- Chat" in dee.text and dee.lines[23].endswith("online")

            dee.type("still here")
            dee.resize(40, 20)
            await dee.sees(">  3rd     8♥ 3♣", "Barthol..", "-- Chat", "h Hit", "SAY > still here")
            dee.resize(120, 45)
            await dee.sees("|/////|", "Bartholome", "9♠ K♠", "SAY > still here")


async def test_names_and_chat_reach_the_terminal_as_text_alone():
    async with serving() as server, Client(server.address, "\x1b[31m<b>Eve\u202e") as eve:
        view = await eve.create(TableSettings(name="\x1b]0;title\x07Ours", stakes=Stakes()))
        with seated(server, "Dee", view) as dee:
            await dee.sees("Ours", "<b>Eve (host)")
            await eve.say("i <3 u \x1b[2J\x1b]52;c;eA==\x07\a\n* Dealer busts")
            await eve.say("x" * 66 + " * Dealer busts again")
            await dee.command(pasted("\x1b[5mme\ntoo"), "Dee: me too")
            assert "<b>Eve: i <3 u * Dealer busts" in dee.text
            assert dee.line_with("busts again").startswith("  | ")
            for unwanted in (b"\x1b]", b"\a", b"\x1b[5m", "\u202e".encode()):
                assert unwanted not in dee.output


@pytest.mark.parametrize("flags", [(), ("--plain",)])
async def test_a_server_that_cleans_nothing_cannot_reach_the_terminal_either(flags):
    nasty = "\x1b]0;title\x07\x9b31m\u202e\a\r\n"
    view = table_of(f"Dee{nasty}", f"Eve{nasty}").view
    view.code, view.settings = nasty, TableSettings(name=f"Ours{nasty}")
    view.seat(1).hands = [Hand([])]
    sent = [
        replies.Welcome(1, f"Dee{nasty}", "token", f"Dee{nasty}", 60, table=nasty),
        replies.Snapshot(view, [float("nan")]),
        replies.Notice("announcement", f"Hear ye{nasty}"),
        replies.Error("server_fault", f"Oops{nasty}"),
        replies.Chat(f"Eve{nasty}", f"hello{nasty}"),
    ]

    async def serve(reader, writer):
        await reader.readline()
        writer.write(b"".join(map(encode, sent)))
        await reader.read()
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        with console("connect", address, "--name", "Dee", *flags) as dee:
            await dee.sees("Ours", "Hear ye", "Oops", "Eve: hello")
            dee.process.terminate()
            assert await dee.exits() == 0
            for unwanted in ("\x1b]", "\a", "\x9b", "\u202e"):
                assert unwanted.encode() not in dee.output


async def test_bare_holecard_deals_at_once_and_every_page_opens():
    with console("--name", "Dee", "--rule", "second-chances=on") as dee:
        await dee.sees("DEALER", "Dee (you)", ".-----.", "WARNING: second chances")
        dee.type(F1)
        await dee.sees("Hit, stand, double, split, surrender")
        await dee.command("/rules", "The rules of Solo", "+ Second chances: Yes")
        await dee.command("/learn", "Blackjack in one screen", "/learn off")
        await dee.command("/standings", "Pushed")
        dee.type(ESC)
        await dee.sees("DEALER")
        dee.type(PAGE_UP)
        await dee.sees("Chat history", "Shoe 1 is shuffled")
        await dee.command("/lobby", "Lobby", "No tables yet")
        assert "DEALER" not in dee.text and "WARNING" not in dee.text
        await dee.quit()


async def test_no_colour_and_ascii(monkeypatch):
    stack_shoe(monkeypatch, "Ks 6d Th 9c")
    async with serving() as server:
        flags = ("--name", "Dee", "--ascii")
        with console("connect", server.address, *flags, env={"NO_COLOR": "1"}) as dee:
            await dee.sees("No tables yet")
            await dee.command("p", "YOUR TURN", "|  h  |")
            await dee.play("s", "STAND")
            await dee.sees("Round 1: dealer")
            dee.type("/last" + ENTER)
            await dee.sees("Ks 10h")
            assert dee.output.isascii()
            assert not re.search(rb"\x1b\[(\d+;)*([349]\d|10\d)[;m]", dee.output)
