"""The six input rules, in a real terminal. The sixth, for pipes, is in test_console_plain."""

import asyncio

from holecard_client import Client, Stakes, TableSettings, events, replies
from tests.e2e.terminal import (
    BACKSPACE,
    CTRL_C,
    ENTER,
    ESC,
    TAB,
    UP,
    answer,
    pasted,
    seated,
)
from tests.support import serving, stack_shoe

CREDITS = TableSettings(name="Friday Night", stakes=Stakes(), decision_s=0)
# Ana gets 19 and Dee 2-3. The dealer has 17, and small cards follow.
SMALL_CARDS = "Ts 2d 7h 9s 3c Td 2h 2s 2c 3h 3s"


class Onlooker:
    """What the rest of the table learns of the console's seat."""

    def __init__(self, client):
        self.moves, self.bets, self.chat = [], [], []
        client.listen(self.hear)

    def hear(self, message):
        if isinstance(message, events.Moved) and message.seat == 1:
            self.moves.append(message.action)
        elif isinstance(message, events.BetPlaced) and message.seat == 1:
            self.bets.append(message.amount)
        elif isinstance(message, replies.Chat):
            self.chat.append(message.text)


async def deal(ana, dee):
    await dee.sees("PLACE YOUR BET")
    await dee.play("20", "BET 20")
    await answer(ana, 10)
    await dee.sees("Ana is playing")


async def test_the_label_says_what_enter_will_do_and_only_a_whole_move_is_played(monkeypatch):
    stack_shoe(monkeypatch, SMALL_CARDS)
    async with serving() as server, Client(server.address, "Ana") as ana:
        onlooker = Onlooker(ana)
        with seated(server, "Dee", await ana.create(CREDITS)) as dee:
            await deal(ana, dee)
            await answer(ana, "stand")
            await dee.sees("YOUR TURN: 5 against the dealer's 7", "d Double (20 more)")
            assert "Split" not in dee.text

            await dee.arm("h", "HIT")
            dee.type("m")
            await dee.shows_input("SAY > hm")
            await dee.command("", "Dee: hm")
            await dee.command("hti", "Did you mean hit?")
            await dee.command("p", "You cannot split now")
            await dee.command("/say hit", "Dee: hit")
            await dee.command(pasted("s"), "Dee: s")
            dee.type("/stan" + TAB)
            await dee.shows_input("COMMAND > /standings")
            dee.type(CTRL_C + ENTER + ENTER)
            await dee.command("nothing yet", "Dee: nothing yet")
            assert onlooker.moves == []

            # A slow link brings keys in one batch. They are no paste, and they act only once.
            await dee.command("h" + ENTER + "h", "YOUR TURN: 7 against")
            await dee.play("stand", "STAND")
            await dee.sees("YOU LOST 20")
            assert onlooker.moves == ["hit", "stand"]
            assert onlooker.chat == ["hm", "hit", "s", "nothing yet"]
            assert dee.output.count(b"\a") == 1


async def test_chat_typed_across_your_own_turn_plays_no_card(monkeypatch):
    stack_shoe(monkeypatch, SMALL_CARDS)
    async with serving() as server, Client(server.address, "Ana") as ana:
        onlooker = Onlooker(ana)
        with seated(server, "Dee", await ana.create(CREDITS)) as dee:
            await deal(ana, dee)
            dee.type("hi")
            await dee.shows_input("SAY > hi")
            await answer(ana, "stand")
            await dee.sees("YOUR TURN")
            await asyncio.sleep(0.4)  # the decision starts to take keys, and nothing shows it
            dee.type("t")
            await dee.shows_input("HELD > hit")
            dee.type(BACKSPACE * 2)
            await dee.sees("HELD > h\n", "begun before you were asked")

            dee.type("ello")
            await dee.shows_input("SAY > hello")
            dee.type(ESC)
            await dee.loses("hello")
            await dee.play("h", "HIT")
            await dee.sees("YOUR TURN: 7 against")
            dee.type(UP)
            await dee.shows_input("SAY > hello")
            await dee.command("", "Dee: hello")
            assert (onlooker.moves, onlooker.chat) == (["hit"], ["hello"])


async def test_an_armed_move_ends_with_its_decision_and_a_chat_draft_does_not(monkeypatch):
    stack_shoe(monkeypatch, SMALL_CARDS)
    hurried = TableSettings(stakes=Stakes(), decision_s=2)
    async with serving() as server, Client(server.address, "Ana") as ana:
        onlooker = Onlooker(ana)
        with seated(server, "Dee", await ana.create(hurried)) as dee:
            await dee.sees("PLACE YOUR BET")
            await dee.play("20", "BET 20")
            await answer(ana, 10, "stand")
            await dee.sees("YOUR TURN")
            dee.type("h")  # in the decision's first moment
            await dee.shows_input("HELD > h")
            dee.type(CTRL_C)
            await dee.arm("h", "HIT")
            await dee.sees("You ran out of time and stood")
            assert dee.input_line == ">"

            dee.type("too slow")
            await dee.sees("YOU LOST 20")
            await dee.shows_input("SAY > too slow")
            assert onlooker.moves == ["stand"]


async def test_an_empty_enter_repeats_the_bet_unless_it_is_held_down(monkeypatch):
    stack_shoe(monkeypatch, SMALL_CARDS)
    async with serving() as server, Client(server.address, "Ana") as ana:
        onlooker = Onlooker(ana)
        with seated(server, "Dee", await ana.create(CREDITS)) as dee:
            await dee.sees("PLACE YOUR BET")
            for typed, label in (("half", "BET 500"), ("all", "BET 1,000"), ("min", "BET 10")):
                await dee.arm(typed, label)
                dee.type(CTRL_C)
            await dee.command("1,001", "A bet is a whole number from 10 to 1,000.")
            await dee.play("$600", "BET 600")
            await answer(ana, 10, "stand")
            await dee.sees("YOUR TURN")

            await dee.arm("s", "STAND")
            repeats_on_bet = 0
            while repeats_on_bet < 10:
                dee.type(ENTER)
                await asyncio.sleep(0.03)
                repeats_on_bet += dee.input_line.startswith("BET 400")
            assert onlooker.bets == [600]

            await asyncio.sleep(0.5)
            await dee.command("", "Your bet of 400 is in")
            assert (onlooker.bets, onlooker.moves) == ([600, 400], ["stand"])
