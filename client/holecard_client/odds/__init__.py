"""The odds of any table, worked out from the card probabilities.

Nothing here uses the engine or the protocol's hand totals, so that a simulation through the
engine checks both.
"""

from holecard_client.odds.advice import Advice, best_move
from holecard_client.odds.edge import Odds, house_edge

__all__ = ["Advice", "Odds", "best_move", "house_edge"]
