"""How well a count's tags follow what each card is worth."""

import functools
from typing import NamedTuple

import numpy as np

from holecard_client.counting.counts import PER_DECK, Count
from holecard_client.odds.by_chart import Chart, openings
from holecard_client.odds.edge import UP_CARDS, house_edge
from holecard_client.odds.moves import LOSS, Spot
from holecard_client.odds.shoe import ACE, TEN, VALUES, Shoe, fresh_shoe, without
from holecard_protocol.rules import Rules


class Correlations(NamedTuple):
    """Each is 1 for tags that could not be better."""

    betting: float
    """The correlation with how the player's edge changes when each card leaves the shoe."""
    insurance: float


def correlations(rules: Rules, count: Count) -> Correlations:
    not_tens = [value != TEN for value in VALUES]
    by_card = np.repeat([count.tags, _effects_of_removal(rules), not_tens], PER_DECK, axis=1)
    _, betting, insurance = np.corrcoef(by_card)[0].tolist()
    return Correlations(betting, insurance)


@functools.lru_cache(maxsize=8)
def _effects_of_removal(rules: Rules) -> list[float]:
    chart = house_edge(rules).chart
    return [_net(rules, without(fresh_shoe(rules), [value]), chart) for value in VALUES]


def _net(rules: Rules, shoe: Shoe, chart: Chart) -> float:
    return sum(
        chance * (_split(spot) if move == "split" else spot.before_peek(move))
        for up in UP_CARDS
        for spot, chance, move, _ in openings(rules, shoe, chart, up)
    )


def _split(spot: Spot) -> float:
    """A split, as two hands that begin with one card. It is rough, but ten times as quick."""
    solved = spot.play
    card = spot.cards[0]
    alone = solved.hands.find([card])
    by_hand = solved.stand if card == ACE and spot.rules.split_aces == "one_card" else solved.best
    one = float((solved.draw[:, alone] * by_hand[solved.hands.after[:, alone]]).sum())
    return 2 * one + (1 - spot.goes_on) * LOSS
