"""Plays a tournament. Usage: python tournament_bot.py ADDRESS [CODE]

With no CODE it opens one, and plays against five house bots.
"""

import asyncio
import sys

from holecard_client import Client, HolecardError, TournamentSettings, best_answer


def choose_bet(client, asked):
    """Bet little until the last three hands, and then enough to pass the cut."""
    table = client.view.tournament
    mine = next(rank for rank in table.ranking if rank.seat == asked.seat)
    rivals = [rank for rank in table.ranking if rank is not mine]
    behind = (rivals[table.go_on - 1].chips_tenths - mine.chips_tenths) // 10
    if table.hands - table.hand >= 3 or behind < 0:
        return asked.min_bet
    return min(behind + 2 * asked.min_bet, asked.max_bet)


async def play(address, code=None):
    async with Client(address) as client:
        if code:
            await client.enter(code)
        else:
            await client.create_tournament(TournamentSettings(bots=5, listed=False))
            await client.start_tournament()
        async for asked in client.decisions():  # at one table after another
            if asked.kind == "bet":
                await client.bet(asked, choose_bet(client, asked))
            else:
                await client.move(asked, best_answer(client.view, asked))
        ended = client.tournament
        if ended and ended.you.place:
            print(f"Place {ended.you.place} of {ended.total}")
        else:
            print("Out, with no place yet")


try:
    asyncio.run(play(*sys.argv[1:]))
except (TypeError, ValueError, HolecardError) as error:
    sys.exit(f"{error}\n{__doc__}")
