"""Why one move beats another, in a player's words.

Every figure is worked out for the hand, and is named by the move that it belongs to.
"""

from holecard_client.coach.decisions import Decision, total_name, value_name
from holecard_client.odds import Advice
from holecard_client.odds.chances import Chances, chances
from holecard_client.odds.dealer import STANDS_ON
from holecard_client.odds.moves import Spot
from holecard_protocol.cards import total

_WEAK_DEALER = 1 / 3  # the chance of a bust from which an up card is called weak
_LIKELY_PRIZE = 0.2
_DOING = {"hit": "hitting", "double": "doubling", "surrender": "surrendering"}


def reason(decision: Decision, spot: Spot, advice: Advice, other: str) -> str:
    """One or two sentences on why `advice.action` is better than `other`."""
    best = advice.action
    moves = {best, other}
    if "insurance" in moves:
        verdict = "more" if best == "insurance" else "less"
        return (
            f"The dealer has blackjack {spot.dealer_natural:.1%} of the time, "
            f"{verdict} than the 1 in 3 that insurance needs."
        )
    if "even_money" in moves:
        return (
            f"The dealer ties your blackjack {_percent(spot.dealer_natural)} of the time, so "
            f"declining {_returns(advice, 'decline', 'even_money')} for every 100 bet, "
            "and even money wins 100."
        )
    if moves & {"surrender", "split"}:
        return (
            f"For every 100 bet, {_doing(decision, best)} {_returns(advice, best, other)} "
            f"and {_doing(decision, other)} {_returns(advice, other, best)}."
        )
    odds = chances(spot)
    if best == "double":
        return _why_double(decision, odds)
    if best == "stand":
        return _why_stand(decision, odds, other)
    return _why_not_double(odds) if other == "double" else _why_hit(decision, odds)


def _doing(decision: Decision, move: str) -> str:
    if move == "split":
        return f"splitting the {value_name(decision.cards[0]).replace('A', 'Ace')}s"
    if move == "decline":
        return "declining surrender"
    return _DOING.get(move, f"standing on {total_name(decision.cards)}")


def _why_stand(decision: Decision, odds: Chances, other: str) -> str:
    hand = total_name(decision.cards)
    if total(decision.cards) < STANDS_ON:
        if odds.dealer_busts >= _WEAK_DEALER:
            return f"{_dealer_busts(decision, odds)}, so let them take the risk."
        return (
            f"Another card busts you {_percent(odds.busts)} of the time, so your best hope is "
            f"the {_percent(odds.dealer_busts)} chance that the dealer busts."
        )
    standing = f"Standing on {hand} wins {_percent(odds.wins_standing)} of the time"
    if odds.busts:
        return f"{standing}, and another card busts you {_percent(odds.busts)} of the time."
    after = "Doubling" if other == "double" else "Hitting once"
    # A card can win more often and still be worse, by turning pushes into losses.
    return (
        f"{standing} and loses {_percent(odds.loses_standing)}. {after} wins "
        f"{_percent(odds.wins_with_one_card)} and loses {_percent(odds.loses_with_one_card)}."
    )


def _why_hit(decision: Decision, odds: Chances) -> str:
    hand = total_name(decision.cards)
    if odds.wins_outright >= _LIKELY_PRIZE:
        return f"The next card makes a winning hand {_percent(odds.wins_outright)} of the time."
    if not odds.busts:
        return (
            f"No card can bust you, and standing on {hand} loses "
            f"{_percent(odds.loses_standing)} of the time."
        )
    return (
        f"Standing on {hand} loses {_percent(odds.loses_standing)} of the time, "
        f"so a card is worth the {_percent(odds.busts)} risk of a bust."
    )


def _why_double(decision: Decision, odds: Chances) -> str:
    wins = f"Doubling wins {_percent(odds.wins_with_one_card)} of the time"
    is_ahead = _reads_higher(odds.wins_with_one_card, odds.loses_with_one_card)
    if decision.rules.spanish_21 and not is_ahead:
        return f"{wins}, and after a bad card you can rescue half of the doubled bet."
    return f"{wins} and loses {_percent(odds.loses_with_one_card)}, so bet more."


def _why_not_double(odds: Chances) -> str:
    if _reads_higher(odds.loses_with_one_card, odds.wins_with_one_card):
        return (
            f"Doubling loses {_percent(odds.loses_with_one_card)} of the time "
            f"and wins {_percent(odds.wins_with_one_card)}, so keep the bet small."
        )
    if odds.wants_another < odds.wins_outright:
        return (
            f"The next card wins outright {_percent(odds.wins_outright)} of the time, "
            "and a doubled hand gets no bonus."
        )
    return (
        "A double gets only one card, and "
        f"{_percent(odds.wants_another)} of the time you would want another."
    )


def _dealer_busts(decision: Decision, odds: Chances) -> str:
    up = "an Ace" if decision.up[0] == "A" else value_name(decision.up)
    return f"A dealer showing {up} busts {_percent(odds.dealer_busts)} of the time"


def _percent(chance: float) -> str:
    return f"{abs(chance):.0%}"  # a rounding error must not show as -0%


def _reads_higher(chance: float, other: float) -> bool:
    """As `_percent` shows them: 48% against 48% makes no case."""
    return round(100 * chance) > round(100 * other)


def _returns(advice: Advice, move: str, beside: str) -> str:
    """`wins 12` or `loses 54`, with a decimal place if it is close to the figure `beside` it."""
    value = 100 * advice.returns[move]
    places = 1 if abs(value - 100 * advice.returns[beside]) < 1.5 else 0
    return f"{'wins' if value >= 0 else 'loses'} {abs(value):.{places}f}"
