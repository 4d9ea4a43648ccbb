"""Counts cards with Hi-Lo and bets by the count. It also checks every shoe."""

import argparse
import asyncio
import sys
from collections import Counter
from contextlib import nullcontext

from holecard_client import (
    Auditor,
    Client,
    HandHistory,
    HolecardError,
    Stakes,
    TableSettings,
    best_answer,
    events,
    replies,
)

TAGS = dict.fromkeys("23456", 1) | dict.fromkeys("789", 0) | dict.fromkeys("TJQKA", -1)
MOST_UNITS = 12
INSURE_AT = 3


class HiLo:
    """Listens to a client, and keeps the count of the shoe in play."""

    def __init__(self, client):
        self.client = client
        self.running = self.seen = 0
        client.listen(self.hear)

    def hear(self, message):
        match message:
            case events.Dealt():
                self.add(message.up, *(card for hand in message.hands for card in hand.cards))
            case events.Moved():
                self.add(*message.cards)
            case events.HoleTurned() | events.DealerDrew():
                self.add(message.card)
            case events.ShoeRetired() | events.ShoeRefilled() | replies.Snapshot():
                # A snapshot follows a drop, in which the shoe may have changed. Starting again
                # is sound even if it has not: a card that was missed is like one not yet dealt.
                self.running = self.seen = 0

    def add(self, *cards):
        self.running += sum(TAGS[card[0]] for card in cards)
        self.seen += len(cards)

    @property
    def true_count(self):
        """The running count for each deck not yet seen."""
        return 52 * self.running / max(52 * self.client.view.rules.decks - self.seen, 1)


async def play(address, rounds, history_file):
    shoes, staked = Counter(), 0
    async with Client(address) as client:
        count, history = HiLo(client), HandHistory(client, history_file)
        auditor = Auditor(client, lambda verdict: shoes.update([verdict.status]))
        stakes = Stakes(min_bet=10, starting_credits=100_000)
        await client.create(TableSettings(stakes=stakes, listed=False), {"preset": "vegas"})
        async for asked in client.decisions():
            if client.view.round > rounds:
                net = client.seat.player.net_tenths / 10
                print(f"{rounds} rounds: {net:+} credits, on bets of {staked}")
                break
            if asked.kind == "bet":
                units = min(max(2 * int(count.true_count), 1), MOST_UNITS)
                amount = min(units * asked.min_bet, asked.max_bet)
                staked += amount
                await client.bet(asked, amount)
            elif "insurance" in asked.actions and count.true_count >= INSURE_AT:
                await client.move(asked, "insurance")
            else:
                await client.move(asked, best_answer(client.view, asked))
        await client.leave()  # which retires the last shoe, so that it can be checked too
        await auditor.finish()
        history.close()
    print("Shoes:", ", ".join(f"{number} {status}" for status, number in shoes.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("rounds", type=int)
    parser.add_argument("--history", metavar="FILE", help="append the hands here")
    given = parser.parse_args()
    try:
        with open(given.history, "a") if given.history else nullcontext() as file:
            asyncio.run(play(given.address, given.rounds, file))
    except (OSError, ValueError, HolecardError) as error:
        sys.exit(str(error))
