"""A tournament's hands are written, replayed and verified as any table's are."""

import asyncio
import io
import json

from holecard_client import HandHistory, events
from holecard_protocol import requests as r
from holecard_protocol.tournament import TournamentSettings
from tests.client.recording import (
    assert_replays,
    deals_of,
    lines_of,
    recording,
    run_verify,
    seed_everything,
)
from tests.client.test_tournaments import entered
from tests.sim.world import simulated
from tests.support import serving, until


async def test_hands_carry_the_button_and_hold_up_even_when_picked_up_midway(monkeypatch, tmp_path):
    seed_everything(monkeypatch)
    path = tmp_path / "hands.jsonl"
    watched = tmp_path / "watched.jsonl"
    settings = TournamentSettings(hands=24, max_bet=25, bots=3, break_s=0)
    rules = {"preset": "vegas", "decks": 1, "surrender": "early"}
    async with serving() as server, recording(server, path) as ana, asyncio.timeout(60):
        await ana._session.request(r.CreateTournament(None, settings, rules))
        await ana._session.request(r.StartTournament())
        await until(lambda: ana.view)
        while True:
            await until(lambda: not ana.view or ana.seat.decision)
            if not ana.view:
                break
            asked = ana.seat.decision
            if asked.kind == "bet":
                await ana.bet(asked, 25)
                continue
            # A snapshot shows no order of play, so this watcher must work it out from the button.
            async with recording(server, watched) as watcher:
                await watcher.join(ana.view.code, watch=True)
            await ana.move(asked, "decline" if asked.kind == "offer" else "stand")
    buttons = [deal["button"] for deal in deals_of(path)]
    assert buttons[:24] == [(buttons[0] + hand) % 4 for hand in range(24)]
    assert_replays(path)
    assert set(ana.statuses) == {"verified"}
    watched.write_text(path.read_text() + watched.read_text())
    assert run_verify(watched).exit_code == 0


@simulated
async def test_a_history_holds_up_through_stages_and_play_offs_but_not_with_a_wrong_button(
    world, tmp_path
):
    players = await entered(world, 13, TournamentSettings(hands=1, max_bet=25))
    path = tmp_path / "hands.jsonl"

    async def play(player):
        """One card each, so that the order of turns decides who gets which."""
        async for asked in player.decisions():
            if asked.kind == "bet":
                await player.bet(asked, 25)
            else:
                await player.move(asked, "hit" if len(player.seat.hands[0].cards) == 2 else "stand")

    for player in players:
        player.file = io.StringIO()
        player.history = HandHistory(player, player.file)
    await players[0].start_tournament()
    await asyncio.gather(*map(play, players))
    await world.until(lambda: all(p.tournament.phase == "finished" for p in players))
    await world.wait()
    finalists = [player for player in players if player.tournament.you.place <= 6]
    player = max(finalists, key=lambda each: len(each.all(events.Restacked)))
    assert player.all(events.Restacked)
    player.history.close()
    path.write_text(player.file.getvalue())
    assert_replays(path)
    shoes = json.loads(run_verify(path, "--json").stdout)["shoes"]
    assert {shoe["status"] for shoe in shoes} == {"verified"}
    assert len({shoe["table"] for shoe in shoes}) == 2

    lines = lines_of(path)
    for deal in (line for line in lines if "seats" in line):
        deal["button"] = (deal["button"] + 1) % len(deal["seats"])
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert run_verify(path).exit_code == 1
