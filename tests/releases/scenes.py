"""What is done to a release to record its files, and done again to today's code to compare."""

import asyncio
import json

import asyncssh
import msgspec
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from holecard_client import best_answer, events
from holecard_client.console.local_files import LocalFiles
from tests.releases.surface import printed, run_here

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
        for line in await printed(f"holecard-server admin {report}", *flags, runner=run_here)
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
        status, output = await run_here(*question, "--json")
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


async def finish(*entrants):
    """Plays a tournament to its end. Returns their places."""
    await asyncio.gather(*(play(entrant, lambda _: False) for entrant in entrants))
    final = await entrants[0].fetch_tournament(entrants[0].tournament.code)
    return {entrant.name: entrant.place for entrant in final.entrants}


def record_in(folder):
    """The sums of the record in a console's folder, and its bankroll after each round."""
    return json.loads(json.dumps(LocalFiles(folder).record().stats()[:2]))


async def visit(port, *steps, user="Vera", pause_s=0):
    """Vera comes in by ssh, and at each step waits for one text and types another.

    Returns the host key's fingerprint, and all that she was shown.
    """
    key = Ed25519PrivateKey.from_private_bytes(bytes(32)).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    options = {"known_hosts": None, "agent_path": None, "config": None, "client_keys": [key]}
    async with asyncssh.connect("127.0.0.1", port, username=user, **options) as link:
        console = await link.create_process(term_type="dumb", term_size=(200, 24))
        shown = ""
        for awaited, typed in steps:
            shown += await asyncio.wait_for(console.stdout.readuntil(awaited), 20)
            await asyncio.sleep(pause_s)  # a console ignores a move that comes too soon
            console.stdin.write(typed + "\r")
        shown += await asyncio.wait_for(console.stdout.read(), 60)
        return link.get_server_host_key().get_fingerprint(), shown


async def play_on(client):
    """Finishes the round in play and one more. Returns what each of them paid."""
    last = client.view.round + 1
    heard = []
    client.listen(heard.append)
    await play(client, lambda _: client.view.round > last)
    return json.loads(msgspec.json.encode([m for m in heard if isinstance(m, events.Settled)]))
