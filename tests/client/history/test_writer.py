import asyncio
import errno
import io
import random

import pytest

from holecard_client import Client, HandHistory, Stakes, TableSettings
from holecard_server.engine import flow
from tests.client.recording import (
    CREDITS,
    assert_replays,
    deals_of,
    lines_of,
    recording,
    run_verify,
    seed_everything,
    verified,
)
from tests.support import serving, stack_shoe, until


@pytest.fixture
def path(tmp_path, monkeypatch):
    seed_everything(monkeypatch)
    return tmp_path / "hands.jsonl"


async def test_a_round_is_a_deal_with_its_results(path, monkeypatch):
    stack_shoe(monkeypatch, "As 9d Kh 5c  8s 6d 8h Tc 3c Kd 9s 2h")
    async with serving() as server, recording(server, path, "Zoë") as zoe:
        view = await zoe.create(CREDITS, {"decks": 2})
        await zoe.answer("bet", "bet", "split", "double", "stand")
    deal = deals_of(path)[1]
    assert deal.pop("time").endswith("Z")
    hands = [
        {"cards": ["8s", "3c", "9s"], "outcome": "win"},
        {"cards": ["8h", "Kd"], "outcome": "push"},
    ]
    seat = {"seat": 0, "name": "Zoë", "you": True, "bet": 5, "credits": 1007.5}
    assert deal == {
        "format": 1,
        "table": view.id,
        "code": view.code,
        "round": 2,
        "shoe": 1,
        "position": 4,
        "rules": {"preset": "classic", "decks": 2},
        "cards": "8s 6d 8h Tc 3c Kd 9s 2h",
        "seats": [seat | {"actions": ["split", "double", "stand"], "net": 10, "hands": hands}],
        "dealer": ["6d", "Tc", "2h"],
    }
    others = [line for line in lines_of(path) if "seats" not in line]
    assert {(line["record"], line["format"]) for line in others} == {("shoe", 1)}


SHORT_OF_CREDITS = TableSettings(stakes=Stakes(min_bet=5, starting_credits=12))


@pytest.mark.parametrize(
    ("settings", "rules", "happens"),
    [
        (SHORT_OF_CREDITS, {"preset": "vegas", "surrender": "early"}, '"insurance", '),
        (CREDITS, {"preset": "spanish", "penetration": 0}, '"double", "surrender"'),
        (CREDITS, {"decks": 1, "penetration": 90, "charlie": 5}, '"refills"'),
        (TableSettings(), {"second_chances": True, "decks": 1}, '"split"'),
    ],
)
async def test_replay_reproduces_random_play(path, settings, rules, happens):
    async with serving() as server, recording(server, path) as ana:
        await ana.create(settings, rules)
        await ana.set_bots(5)
        await ana.play(60, random.Random(1).choice)
    assert [deal["round"] for deal in deals_of(path)] == list(range(1, 61))
    assert happens in path.read_text()
    assert_replays(path)
    assert set(ana.statuses) == {"verified"}
    assert verified(path) == [verdict.sentence for verdict in ana.verdicts]


async def test_a_discard_is_among_the_cards(path, monkeypatch):
    stack_shoe(monkeypatch, "Ts Td 9h 6c Kd 4s")
    async with serving() as server, recording(server, path) as ana:
        await ana.create(rules={"second_chances": True})
        await ana.answer("ready", "stand")
    (deal,) = deals_of(path)
    assert (deal["cards"], deal["dealer"]) == ("Ts Td 9h 6c Kd 4s", ["Td", "6c", "4s"])
    assert not {"bet", "credits", "net"} & deal["seats"][0].keys()


async def test_timeouts_leavers_and_bots_have_their_actions(path, monkeypatch):
    stack_shoe(monkeypatch, "Ts 9s 8s 7d Th 9h Kh Tc")
    tables = []
    monkeypatch.setattr(flow, "restart_clocks", tables.append)  # called as each table starts
    async with serving() as server, recording(server, path) as ana:
        view = await ana.create(CREDITS)
        async with recording(server, path.with_suffix(".ben")) as ben:
            await ben.join(view.code)
            await ana.set_bots(1)
            await ben.answer("bet")
            await ana.answer("bet")
            await ana.asked()
        (table,) = tables
        table.clocks.start("decision", 0, 0)
        flow.tick(table)
        await ana.say("Which shows what the clock did.")
    seats = deals_of(path)[0]["seats"]
    assert [seat["actions"] for seat in seats] == [["stand"]] * 3
    assert [(seat.get("timeouts"), seat.get("bot")) for seat in seats] == [
        ([0], None),
        (None, None),
        (None, True),
    ]
    assert_replays(path)


async def test_a_round_joined_in_the_middle_is_checked_but_is_no_deal(path):
    async with serving() as server, recording(server, path.with_suffix(".ana")) as ana:
        view = await ana.create(CREDITS)
        await ana.answer("bet")
        assert (await ana.asked()).kind == "turn"
        async with recording(server, path) as ben:
            await ben.join(view.code, watch=True)
            await ana.play(2)
            await ana.close_table()
            await until(lambda: not ben.view)
    assert [deal["round"] for deal in deals_of(path)] == [2]
    assert [(v.status, v.cards) for v in ben.verdicts] == [("consistent", ana.verdicts[0].cards)]
    assert verified(path) == [ben.verdicts[0].sentence]


@pytest.mark.parametrize(("meanwhile", "rounds"), [([], [1]), (["stand"], [])])
async def test_a_round_outlasts_a_drop_unless_a_move_was_missed(path, meanwhile, rounds):
    async with (
        serving() as server,
        recording(server, path.with_suffix(".ana")) as ana,
        recording(server, path) as ben,
    ):
        await ben.join((await ana.create(CREDITS)).code)
        await ana.answer("bet")
        await ben.answer("bet")
        await until(lambda: ben.view.phase == "playing" and ben.view.seat(0).decision)
        async with ben.offline():
            await ana.answer(*meanwhile)
        await asyncio.gather(ana.play(1), ben.play(1))
        await ana.close_table()
    assert [deal["round"] for deal in deals_of(path)] == rounds
    assert_replays(path)
    assert ben.statuses == ["verified"]


async def test_a_voided_round_is_checked_but_is_no_deal(path, monkeypatch):
    async with serving() as server, recording(server, path) as ana:
        await ana.create(CREDITS)
        await ana.answer("bet")
        asked = await ana.asked()
        monkeypatch.setattr("holecard_server.engine.dealer.answer", None)
        await asyncio.gather(*(ana.move(asked, "stand") for _ in "12"), return_exceptions=True)
        await until(lambda: not ana.view)
    assert deals_of(path) == []
    assert [(verdict.status, verdict.cards) for verdict in ana.verdicts] == [("verified", 3)]
    assert verified(path) == [ana.verdicts[0].sentence]


async def test_consoles_tables_and_sessions_share_a_file(path):
    async with serving() as server:
        async with recording(server, path) as ana, recording(server, path) as ben:
            await ben.join((await ana.create(CREDITS, {"decks": 1})).code)
            await asyncio.gather(ana.play(8), ben.play(8))
            await ana.close_table()
        async with recording(server, path) as cy:
            for settings in (CREDITS, TableSettings()):
                await cy.create(settings)
                await cy.play(2)
    assert len(deals_of(path)) == 2 * 8 + 2 + 2
    assert_replays(path)
    assert verified(path) == [verdict.sentence for verdict in ana.verdicts + cy.verdicts]


async def test_a_new_session_starts_on_a_new_line_after_a_cut(path):
    path.write_text('{"format": 1, "time": "20')
    async with serving() as server, recording(server, path) as ana:
        await ana.create()
        await ana.play(1)
    result = run_verify(path)
    assert (result.exit_code, result.stderr) == (0, "Line 1 was not checked. It was cut off.\n")
    assert "1 verified" in result.stdout


async def test_closing_mid_round_keeps_the_cards_seen(path):
    async with serving() as server, recording(server, path) as ana:
        await ana.create()
        await ana.answer("ready")
        await ana.asked()
        first, second = ana.seat.hands[0].cards
        ana.history.close()
        assert lines_of(path)[-1]["cards"] == f"{first} {ana.view.dealer[0]} {second} ??"
        written = path.read_text()
    assert path.read_text() == written


class FullDisk(io.StringIO):
    def flush(self):
        raise OSError(errno.ENOSPC, "No space left on device")


async def test_the_game_goes_on_when_the_file_cannot_be_written(path):
    faults, closed = [], io.StringIO()
    closed.close()
    asyncio.get_running_loop().set_exception_handler(lambda _, fault: faults.append(fault))
    async with serving() as server, recording(server, path) as ana:
        histories = [HandHistory(ana, file) for file in (FullDisk(), closed, None)]
        await ana.create()
        await ana.play(3)
        for history in histories:
            history.close()
    assert [type(history.error) for history in histories] == [OSError, ValueError, type(None)]
    assert (len(deals_of(path)), faults) == (3, [])


async def test_a_history_may_begin_at_the_table(path):
    async with serving() as server, Client(server.address) as ana:
        await ana.create()
        await ana.move(ana.seat.decision, "ready")
        await until(lambda: ana.view.phase == "playing")
        with path.open("a") as file:
            HandHistory(ana, file)
            await ana.leave()
    assert "is verified" in verified(path)[0]
