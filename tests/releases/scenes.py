"""What is done to a release to record its files, and done again to today's code to compare."""

import json

import msgspec

from holecard_client import best_answer, events
from tests.releases.surface import printed, run

REPORTS = {
    "holecard-loadtest simulate": "--rounds 2000",
    "holecard-loadtest run": "--tables 1 --seats 2 --duration 0.5 --warm-up 0 --think 0",
}
ADMIN_REPORTS = ("status", "tables", "players", "bans")


async def admin_keys(address, key):
    """Of a server that has a table, a player and a ban."""
    flags = ("--server", address, "--operator-key", key)
    return {
        line
        for report in ADMIN_REPORTS
        for line in await printed(f"holecard-server admin {report}", *flags)
    }


async def answers(history):
    """What the commands that always give the same answer make of the same questions."""
    questions = {
        "odds": ("holecard", "odds", "--preset", "european", "--rule", "blackjack pays=6 to 5"),
        "verify": ("holecard", "verify", history),
        "replay": ("holecard-server", "replay", history),
    }
    found = {}
    for name, question in questions.items():
        status, output = await run(*question, "--json")
        found[name] = {"status": status, "lines": list(map(json.loads, output.splitlines()))}
    return found


async def play(client, until):
    """Bets the minimum and makes the best move, up to the first decision that `until` accepts."""
    async for asked in client.decisions():
        if until(asked):
            return
        if asked.kind == "bet":
            await client.bet(asked, asked.min_bet)
        else:
            await client.move(asked, best_answer(client.view, asked))


async def play_on(client):
    """Finishes the round in play and one more. Returns what each of them paid."""
    last = client.view.round + 1
    heard = []
    client.listen(heard.append)
    await play(client, lambda _: client.view.round > last)
    return json.loads(msgspec.json.encode([m for m in heard if isinstance(m, events.Settled)]))
