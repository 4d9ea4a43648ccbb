"""How a hand may go, as plain chances. They explain a move, where its return only ranks it."""

from typing import NamedTuple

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
    standing = play.standing
    busts = spot.now(play.busts)
    wants_another = play.may_hit & (play.hit > play.stand)
    return Chances(
        dealer_busts=spot.now(standing.dealer_busts),
        wins_standing=spot.now(standing.wins),
        loses_standing=spot.now(standing.loses),
        busts=busts,
        wins_outright=spot.after_a_card(play.goes_on * play.has_prize),
        wants_another=spot.after_a_card(play.goes_on * wants_another),
        wins_with_one_card=spot.after_a_card(standing.wins),
        loses_with_one_card=spot.after_a_card(standing.loses) + busts,
    )
