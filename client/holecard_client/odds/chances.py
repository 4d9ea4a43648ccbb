"""How a hand may go, as plain chances. They explain a move, where its return only ranks it."""

from typing import NamedTuple

import numpy as np

from holecard_client.odds.hands import Floats
from holecard_client.odds.moves import Spot


class Chances(NamedTuple):
    """Each is from 0 to 1, once any peek has shown that the dealer has no natural."""

    dealer_busts: float
    wins_standing: float
    loses_standing: float
    busts: float
    """That the next card is a bust."""
    wins_outright: float
    """That the next card makes a hand which need not beat the dealer."""
    wants_another: float
    """That the next card leaves a hand which is best hit again."""
    wins_with_one_card: float
    loses_with_one_card: float


def chances(spot: Spot) -> Chances:
    """The chances of a hand whose round no peek has ended."""
    play = spot.play
    hands = play.hands
    against = hands.total - np.arange(17, 22)[:, None]
    dealer_busts = 1 - play.finals.sum(axis=0)
    wins = dealer_busts + (play.finals * (against > 0)).sum(axis=0)
    pushes = (play.finals * (against == 0)).sum(axis=0) - play.dealer_natural * (against[-1] == 0)
    outright = play.goes_on if spot.rules.spanish_21 else 1 - play.dealer_natural
    wins = np.where(play.has_prize, outright, wins)
    loses = play.goes_on - wins - pushes * ~play.has_prize

    left = spot.left
    draws = np.array(left) / sum(left) * ~hands.busts[:, spot.place]

    def now(chance: Floats) -> float:
        return float(chance[spot.place]) / spot.goes_on

    def after_a_card(chance: Floats) -> float:
        return float(draws @ chance[hands.after[:, spot.place]]) / spot.goes_on

    busts = max(1 - after_a_card(play.goes_on), 0.0) if hands.busts[-1, spot.place] else 0.0
    return Chances(
        dealer_busts=now(dealer_busts),
        wins_standing=now(wins),
        loses_standing=now(loses),
        busts=busts,
        wins_outright=after_a_card(play.goes_on * play.has_prize),
        wants_another=after_a_card(play.goes_on * (play.may_hit & (play.hit > play.stand))),
        wins_with_one_card=after_a_card(wins),
        loses_with_one_card=after_a_card(loses) + busts,
    )
