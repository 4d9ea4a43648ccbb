"""The coach and the solo game, on a full screen."""

import contextlib
import dataclasses
import errno
import io
import json
import os

import pytest

from holecard_client import PRESETS, Client, HandHistory, Rules, Stakes, TableSettings
from holecard_client.coach.advisor import Advisor
from holecard_client.coach.histories import judge_line
from holecard_client.console import commands, local_files
from holecard_client.console.coach import counting
from holecard_client.console.commands.anywhere import quit_question
from holecard_client.console.controller import Controller, Launch
from holecard_client.console.displays.screen import Screen
from holecard_client.console.input import key_timing
from holecard_client.console.local_files import LocalFiles
from holecard_client.console.solo.bankroll import Bankroll
from holecard_client.console.startup import launcher
from holecard_client.console.table import pacer
from holecard_protocol.tournament import TournamentSettings
from holecard_server.engine import betting
from tests.client.coach.workers import worker_in_a_thread
from tests.client.console.conftest import Console
from tests.client.console.tables import text_of
from tests.support import stack_shoe, until

THIRTEEN_AGAINST_6 = "Ts 6h 3d Tc 2s 9d "


class Solo(Console):
    def __init__(self, client, launch, files):
        self.client = client
        self.controller = Controller(client, launch, files, paced=True)
        self.controller.display = self.screen = Screen(self.controller)
        self.hands = io.StringIO()
        HandHistory(client, self.hands).marks = self.controller.coach.marks

    def reviewed(self):
        lines = map(json.loads, self.hands.getvalue().splitlines())
        return [move for line in lines for hand in judge_line(line) for _, move in hand.moves]


@pytest.fixture
def solo(tmp_path, monkeypatch):
    """A run of the game. It ends as a crash would: nothing is said to the server."""
    monkeypatch.setattr(key_timing, "SETTLE_S", 0)
    monkeypatch.setattr(pacer, "DEALER_CARD_S", 0.001)

    @contextlib.asynccontextmanager
    async def solo(play=commands.play_for_credits, rules=PRESETS["classic"], name="Ana", folder=""):
        files = LocalFiles(tmp_path / folder)
        store = launcher.BankrollStore()
        launch = Launch(
            "here", bankroll=Bankroll(files, store), advisor=Advisor(worker_in_a_thread)
        )
        async with launcher.private_server(store) as address:
            console = Solo(Client(address, name), launch, files)
            try:
                await console.client.connect()
                await play(console.controller, rules)
                console.controller.tell_warnings()
                await console.sees("YOUR TURN" if play is commands.play_free else "Solo")
                yield console
            finally:
                launch.bankroll.let_go()
                await console.controller.stop_work()
                await console.client.close()
                await console.controller.coach.finish()
                await launch.advisor.close()

    return solo


async def test_the_bankroll_lasts_to_the_tenth_under_any_rules_and_name(solo, monkeypatch):
    stack_shoe(monkeypatch, "As 6h Kd Tc")
    async with solo() as ana:
        await ana.sees("PLACE YOUR BET", "bankroll of 1,000 credits")
        await ana.enter("15", "YOU WON 22.5")
    async with solo(rules=PRESETS["vegas"], name="Bea") as bea:
        await bea.sees("PLACE YOUR BET", "1,022.5")
        await bea.enter("/stats", "Hands: 1. Won 1", "Blackjacks: 1", "Bankroll: 1,022.5")


async def test_an_unfinished_hand_is_carried_on_under_its_own_rules(solo, monkeypatch):
    stack_shoe(monkeypatch, "8s Th 8d 9c 3s 7d Kh")
    async with solo(rules=Rules(decks=2)) as ana:
        await ana.enter("100", "YOUR TURN: 16")
        await ana.enter("p", "hand 1 of 2: 11")
        await ana.enter("/free", "Finish this hand first")
    async with solo(commands.play_free) as ana:
        await ana.sees("Free Play")
    async with solo(rules=PRESETS["vegas"], name="Bea") as bea:
        await bea.sees("hand 1 of 2: 11", "under its own rules", "800 credits")
        assert bea.client.view.rules == Rules(decks=2)
        await bea.enter("s", "hand 2 of 2: 15")
        await bea.enter("h", "You lost 200 on that hand", "bankroll of 800", "PLACE YOUR BET")
        assert bea.client.view.rules == PRESETS["vegas"]


async def test_leaving_the_table_stands_the_hand_and_the_bankroll_pays(solo, monkeypatch):
    stack_shoe(monkeypatch, "Ts Th 6d Kc")
    async with solo() as ana:
        await ana.enter("100", "YOUR TURN: 16")
        await ana.client.leave()
        await ana.enter("/credits", "bankroll of 900")
        assert json.loads(ana.hands.getvalue().splitlines()[2])["seats"][0]["absent"] == [0]
        assert ana.reviewed() == []
        await ana.enter("/review", "No decision of yours")


async def test_going_broke_offers_a_fresh_start_and_counts_it(solo, monkeypatch):
    stack_shoe(monkeypatch, "Ts Th 6d Kc")
    async with solo() as ana:
        await ana.enter("all", "YOUR TURN: 16")
        await ana.enter("s", "YOU LOST 1,000", "fresh start")
    async with solo() as ana:
        await ana.sees("fresh start")
        await ana.enter("/rebuy", "Enter Bet 10")
        await ana.enter("/stats", "Bankroll: 1,000 credits. Fresh starts: 1.")


async def test_one_console_holds_the_bankroll_and_both_add_to_the_record(solo, monkeypatch):
    stack_shoe(monkeypatch, "Ts Th 6d Kc")
    async with solo() as first, solo() as second:
        await second.sees("YOUR TURN", "Another console is playing with your bankroll")
        await second.enter("s", "YOU LOST")
        await first.enter("50", "YOUR TURN")
        await first.enter("s", "YOU LOST 50")
        await first.enter("/free", "Free Play", "YOUR TURN")
        await second.enter("/credits", "bankroll of 950")
        await first.enter("/credits", "Another console")
    async with solo() as third:
        await third.enter("/stats", "Hands: 2.", "0 of 2 decisions")


async def test_the_first_hint_does_not_hide_why_a_console_has_free_play(solo, monkeypatch):
    stack_shoe(monkeypatch, "Ts Th 6d Kc")
    async with solo() as first:
        await first.enter("/learn", "one screen")
        async with solo() as second:
            await second.sees("Hint: HIT. ? says why.", "Another console")


async def test_a_damaged_bankroll_falls_back_on_the_record(solo, monkeypatch, tmp_path):
    stack_shoe(monkeypatch, "As 6h Kd Tc")
    async with solo() as ana:
        await ana.enter("100", "YOU WON 150")
    (tmp_path / "bankroll.json").write_text("{")
    async with solo() as ana:
        await ana.sees("bankroll.json was damaged", "1,150")
    (tmp_path / "bankroll.json").write_text('{"version": 1, "tenths": 705, "hand": "AAAA"}')
    async with solo() as ana:
        await ana.sees("could not be read", "70.5")


async def test_a_folder_that_cannot_be_written_costs_a_warning(solo, monkeypatch, tmp_path):
    stack_shoe(monkeypatch, "As 6h Kd Tc")
    (tmp_path / "file").touch()
    async with solo(folder="file/data") as ana:
        await ana.sees("Nothing is saved")
        await ana.enter("100", "YOU WON 150")
        await ana.enter("/free", "Free Play")
        await ana.enter("/credits", "bankroll of 1,150")


async def test_with_learn_a_mistake_gets_a_line_and_the_setting_lasts(solo, monkeypatch):
    stack_shoe(monkeypatch, THIRTEEN_AGAINST_6)
    async with solo(commands.play_free) as ana:
        await ana.enter("h", "YOUR TURN: 15")
        await ana.enter("/review", "0 of 1 decision right", "13 against 6")
        assert "Coach:" not in str(ana.controller.table.notes)
        await ana.enter("/learn", "Blackjack in one screen")
    async with solo(commands.play_free) as ana:
        await ana.sees("Hint: STAND. In a fresh shoe, a dealer showing 6 busts 42%")
        await ana.enter("h", "better to stand with 13 against 6. That cost you 0.08 bets.")
        await ana.sees("Hint: STAND. ? says why.")
        await ana.enter("?", "Hint: STAND. In a fresh shoe")
        await ana.enter("h", "Coach: better to stand with 15 against 6.", "YOU LOST")
        assert ana.text.index("Round 1: dealer") < ana.text.rindex("Coach:")


async def test_a_move_that_is_best_for_the_shoe_is_no_mistake_while_counting(solo, monkeypatch):
    stack_shoe(monkeypatch, "2s 2h 3d 3c 4s 5d 6h 4h 5s 6d " + "Ts Th 6s Kc 9s " * 2)
    async with solo(rules=Rules(decks=2)) as ana:
        await ana.enter("10", "YOUR TURN: 5")
        for total in (9, 14, 20):
            await ana.enter("h", f"YOUR TURN: {total}")
        await ana.enter("s", "YOU PUSHED")
        await ana.enter("/count", "Running count +10, true +5 (2 decks left). Your edge")
        await ana.enter("10", "YOUR TURN: 16", "Running count +9,")
        await ana.enter("?", "STAND in this shoe, though the chart says hit")
        await ana.enter("s", "YOU LOST 10", "Running count +8,")
        await ana.controller.coach.catch_up()
        assert ana.controller.coach.review.counts["mistakes"] == 1  # hitting 14 against a 2
        assert [move.is_mistake for move in ana.reviewed()] == [False, False, True, False, False]
        await ana.enter("/count off", "-" * 80 + "\n  *")


async def test_the_count_starts_again_with_the_shoe_and_spanish_has_none(solo, monkeypatch):
    stack_shoe(monkeypatch, "Ks Kh Qd Kc")
    async with solo(rules=Rules(decks=1, penetration=0)) as ana:
        await ana.enter("/count", "Running count 0")
        await ana.enter("10", "Running count -3")
        await ana.enter("s", "YOU PUSHED", "Running count 0, true 0 (1 deck left)")
    async with solo(rules=PRESETS["spanish"]) as ana:
        await ana.enter("/count", "No count fits Spanish 21")


async def test_at_a_shared_table_only_your_own_moves_are_judged(sign_in, monkeypatch):
    stack_shoe(monkeypatch, "Ts 9s 6h 3d 4d Tc Kd 9d")
    ana, ben = await sign_in("Ana"), await sign_in("Ben")
    view = await ana.client.create(TableSettings(stakes=Stakes(), decision_s=0))
    await ana.enter("/count", "not offered at shared tables")
    await ana.enter("/credits", "is for the solo game")
    await ben.client.join(view.code)
    await ben.sees("PLACE YOUR BET")
    await ana.enter("/learn", "Blackjack in one screen")
    await ben.enter("10", "Your bet of 10")
    await ana.enter("10", "YOUR TURN: 13")
    await ana.enter("h", "Coach: better to stand")
    await ben.sees("YOUR TURN: 13")
    assert "Coach" not in ben.text
    await ben.client.leave()
    await ana.enter("/review", "0 of 1 decision right", "Result")
    await ben.enter("/review", "No decision of yours")


async def test_solo_takes_rules_in_shorthand(sign_in, monkeypatch):
    stack_shoe(monkeypatch, THIRTEEN_AGAINST_6)
    ana = await sign_in("Ana")
    await ana.enter("/solo H18", "not as 'H18'")
    await ana.enter("/solo 2D, H17 6:5", "Blackjack pays 6:5")
    assert ana.client.view.rules == Rules(decks=2, dealer_hits_soft_17=True, blackjack_pays="6:5")


async def test_the_coach_is_silent_at_a_tournament(sign_in, monkeypatch):
    stack_shoe(monkeypatch, "Ts Td 6h 3d 3c Tc")
    ana = await sign_in("Ana")
    await ana.enter("/learn", "Blackjack in one screen")
    await ana.client.create_tournament(TournamentSettings(bots=1))
    await ana.client.start_tournament()
    await ana.sees("Enter Bet")
    await ana.enter("25", "YOUR TURN: 13")
    await ana.enter("/hint", "silent in a tournament")
    await ana.enter("h")
    await ana.enter("/review", "No decision of yours")
    assert ana.controller.table.hint is None


async def test_quiet_learning_corrects_afterwards_and_the_deal_waits_for_enter(solo, monkeypatch):
    stack_shoe(monkeypatch, "Ts 6h 3d Tc Ks " + "9s 7h 8d Tc")
    async with solo(commands.play_free) as ana:
        await ana.enter("/learn loud", "Write it as /learn, /learn quiet")
        await ana.enter("/learn quiet", "explained afterwards")
    monkeypatch.setattr(betting, "REDEAL_S", 30)  # so that no deal can come before the correction
    async with solo(commands.play_free) as ana:
        await ana.controller.finish_work()
        assert ana.controller.table.hint is None
        await ana.enter("h", "Coach: better to stand", "YOU LOST", "Enter Deal now")
        await until(lambda: ana.controller.table.view.paused)
        await ana.sees("YOU LOST", "Enter Deal now")
        ana.screen.editor.timing.other_key()  # or so quick an Enter passes for a held key
        await ana.enter("", "YOUR TURN: 17")
        await ana.enter("s", "YOU PUSHED", "Enter Deal now")
        await ana.controller.finish_work()
        assert (ana.client.view.paused, ana.controller.table.hint) == (False, None)


async def test_a_hidden_count_is_asked_for_and_bets_and_moves_are_judged(solo, monkeypatch):
    monkeypatch.setattr(counting, "ROUNDS_BETWEEN_CHECKS", [1])
    stack_shoe(monkeypatch, "2s 2h 3d 3c 4s 5d 6h 4h 5s 6d " + "Ts 2h 2s Kc 9s " * 2)
    async with solo(commands.play_free, Rules(decks=2)) as ana:
        await ana.enter("/ramp 1 +5:3 +6:9", "Your /ramp is 1 +5:3 +6:9")
        await ana.enter("/indices I18", "Your /indices are i18")
    async with solo(rules=Rules(decks=2)) as ana:
        await ana.enter("/count hidden", "The running count is 0", "1 +5:3 +6:9, in units of 10")
        await ana.enter("10", "YOUR TURN: 5")
        for total in (9, 14, 20):
            await ana.enter("h", f"YOUR TURN: {total}")
        await ana.enter("s", "WHAT IS THE RUNNING COUNT?")
        assert "+10" not in ana.text
        await ana.enter("+10", "Right: the running count is +10", "Enter Bet")
        await ana.enter("90", "your ramp bets 30, not 90", "YOUR TURN: 12")  # +10 over 2 decks
        await ana.enter("?", "Hint: STAND. Your index: stand at +3 or more.")
        await ana.enter("s", "WHAT IS THE RUNNING COUNT?")
        await ana.enter("9", "the running count is +10, not +9")
        await ana.enter("90", "YOUR TURN: 12")  # +10 over a deck and a half
        await ana.enter("h", "at this count, stand with 12 against 2")
        await ana.controller.coach.catch_up()
        assert ana.controller.coach.review.counts["mistakes"] == 1  # hitting 14 against a 2
        for page in ("/review", "/stats"):
            ana.screen.press("escape")
            await ana.enter(page, "Accuracy")
            text = " ".join(text_of(ana.screen.page.lines(80)).split())
            assert "Running counts 1 of 2 50% Bets, by your ramp 2 of 3 66.6%" in text
            assert "Moves, by your indices 1 of 2 50%" in text


async def test_a_later_review_passes_an_index_play_as_the_sitting_did(solo, monkeypatch, tmp_path):
    (tmp_path / "mine.txt").write_text("hard 12 v T stand -5")
    stack_shoe(monkeypatch, "Ts Th 2d Kc " * 2)
    async with solo(commands.play_free) as ana:
        await ana.enter(f"/indices {tmp_path / 'mine.txt'}", "your own.")
        await ana.enter("/count hidden", "hidden")
        await ana.enter("s", "You lost")
        await ana.controller.coach.catch_up()
        assert ana.controller.coach.review.counts["mistakes"] == 0
        assert [move.is_mistake for move in ana.reviewed()] == [False]


async def test_the_count_that_you_chose_is_remembered_and_follows_you(solo, monkeypatch):
    stack_shoe(monkeypatch, "7s 7h 7d Kc")
    async with solo(commands.play_free) as ana:
        await ana.enter("/count nonsense", "A count is one of")
        await ana.enter("/count 3", "not being asked")
        await ana.enter("/count KO", "Running count -17.")
        await ana.enter("/credits", "PLACE YOUR BET", "Running count -20.")
    async with solo(commands.play_free) as ana:
        await ana.enter("/ramp", "Your /ramp is 1 -5:2 -2:4 +1:8 +4:12")


async def test_a_list_of_indices_is_read_from_a_file_but_never_for_a_visitor(solo, tmp_path):
    (tmp_path / "mine.txt").write_text("My list\nhard 16 v T stand 0\n")
    async with solo() as ana:
        launch = ana.controller.launch
        ana.controller.launch = dataclasses.replace(launch, over_ssh=True)
        await ana.enter(f"/indices {tmp_path / 'mine.txt'}", "Indices are none")
        await ana.enter("/ramp 1-12", "Give the lowest bet")
        ana.controller.launch = launch
        await ana.enter(f"/indices {tmp_path / 'mine.txt'}", "your own.")
    assert LocalFiles(tmp_path).recall().plan.indices == "hard 16 v T stand 0"


async def test_on_a_full_disk_the_last_line_is_what_the_next_game_opens_with(solo, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    stack_shoe(monkeypatch, "Ts Th 6d Kc " * 2)
    async with solo() as ana:
        await ana.enter("100", "YOUR TURN: 16")
        assert "your hand is saved" in quit_question(ana.controller)
        with monkeypatch.context() as patch:
            patch.setattr(local_files, "whole_file", full)
            await ana.enter("s", "YOU LOST 100", "Nothing is saved")
            await ana.enter("100", "YOUR TURN: 16")
            assert "could not be saved" in quit_question(ana.controller)
            *_, last = await ana.controller.coach.parting_words()
    assert last == (
        "Your bankroll could not be saved. "
        "The next game opens with 900 credits and the last hand that was saved."
    )
    async with solo() as ana:
        await ana.sees("YOUR TURN: 16", "left unfinished", "900 credits")


async def test_the_bankroll_is_on_the_disk_before_a_card_is_shown(solo, monkeypatch, tmp_path):
    stack_shoe(monkeypatch, "Ts Th 6d Kc")
    flushes = []
    async with solo() as ana:
        assert not (tmp_path / "bankroll.json").exists()  # so the first hand waited for no disk
        monkeypatch.setattr(os, "fsync", lambda _: flushes.append(ana.client.view.phase))
        await ana.enter("100", "YOUR TURN: 16")
    assert len(flushes) >= 2  # the file, and its folder
    assert "playing" not in flushes[:2]
