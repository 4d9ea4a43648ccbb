"""A tournament's hands are written, replayed and verified as any table's are."""

import asyncio

from holecard_protocol import requests as r
from holecard_protocol.tournament import TournamentSettings
from tests.client.recording import (
    assert_replays,
    deals_of,
    recording,
    run_verify,
    seed_everything,
    until,
)
from tests.support import serving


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
