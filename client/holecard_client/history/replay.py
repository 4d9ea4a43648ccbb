"""Plays a round of a hand history again, with the engine that the tables use.

Beside the console's launcher, this is the client's only use of the server. It saves stating the
rules of the game a second time.
"""

from typing import Any

from msgspec.structs import replace

from holecard_protocol.cards import is_natural, total
from holecard_protocol.credits import TENTHS
from holecard_protocol.rules import PRESETS
from holecard_protocol.view import Seat, TableView
from holecard_server.engine import payouts
from holecard_server.engine.replay import BadDeal, Watch, play


def replay_round(fields: dict[str, Any], watch: Watch | None = None) -> TableView:
    """The settled table, with its seats numbered in the order written. Raises `ValueError`."""
    try:
        return play(fields, PRESETS["classic"], watch)
    except BadDeal as error:
        raise ValueError(str(error)) from None


def net_of(view: TableView, seat: Seat) -> float:
    """What a settled seat won: in credits, or in Free Play as if it had bet 1."""
    net_tenths = seat.net_tenths
    if net_tenths is None:
        hands = [replace(hand, bet=2 if hand.doubled else 1) for hand in seat.hands]
        staked = replace(seat, hands=hands)
        result = payouts.settle(view.rules, staked, total(view.dealer), is_natural(view.dealer))
        net_tenths = result.net_tenths or 0
    return net_tenths / TENTHS


def first_bet(seat: Seat) -> int | None:
    """What a seat in the round bet before any double or split, or None in Free Play."""
    hand = seat.hands[0]
    return hand.bet and hand.bet // (2 if hand.doubled else 1)
