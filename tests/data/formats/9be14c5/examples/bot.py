"""Bets the minimum and makes the best move. Usage: python bot.py ADDRESS ROUNDS"""

import asyncio
import sys

from holecard_client import Client, HolecardError, Stakes, TableSettings, best_answer


async def play(address, rounds):
    async with Client(address) as client:
        await client.create(TableSettings(stakes=Stakes(), listed=False), {"preset": "vegas"})
        async for asked in client.decisions():
            if client.view.round > rounds:
                print(f"{rounds} rounds: {client.seat.player.net_tenths / 10:+} credits")
                break
            if asked.kind == "bet":
                await client.bet(asked, asked.min_bet)
            else:
                await client.move(asked, best_answer(client.view, asked))


try:
    asyncio.run(play(sys.argv[1], int(sys.argv[2])))
except (IndexError, ValueError, HolecardError) as error:
    sys.exit(f"{error}\n{__doc__}")
