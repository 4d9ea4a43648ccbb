"""How the bots play: roughly as people do, and now and then oddly, to reach every rule."""

import random

from holecard_loadtest.checks.payouts import best_total
from holecard_protocol.events import Asked
from holecard_protocol.table import Stakes

STAKES = Stakes(min_bet=5, starting_credits=200)
_WHIM = 0.15  # of moves are any legal one
_ALL_IN = 0.02  # of bets, so that bots go broke and rebuy


def choose_bet(asked: Asked) -> int:
    least = asked.min_bet or 1
    most = asked.max_bet or least
    return most if random.random() < _ALL_IN else random.randint(least, min(most, 4 * least))


def choose_move(asked: Asked, cards: list[str]) -> str:
    actions = asked.actions
    if asked.kind != "turn" or random.random() < _WHIM:
        return random.choice(actions)
    points = best_total(cards)
    if "split" in actions and points != 20:
        return "split"
    if "double" in actions and points in (10, 11):
        return "double"
    return "hit" if "hit" in actions and points < 16 else "stand"
