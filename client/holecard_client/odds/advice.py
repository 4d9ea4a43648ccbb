"""The best move for the exact cards in a hand."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from holecard_client.odds.hands import ACE, fresh_shoe
from holecard_client.odds.moves import Spot
from holecard_client.odds.prizes import suit_premium
from holecard_protocol.cards import parse_card
from holecard_protocol.rules import Rules

_VALUE_OF_RANK = dict(zip("A23456789TJQK", (*range(1, 11), 10, 10, 10), strict=True))
_MOVES = ("hit", "stand", "double", "split", "surrender")
_OFFERS = ("insurance", "even_money", "surrender")
_MOST_HANDS = 4


@dataclass(frozen=True)
class Advice:
    action: str
    returns: dict[str, float]
    """The expected net of each legal action, in units of the hand's original bet."""


def best_move(
    rules: Rules,
    cards: Sequence[str],
    up_card: str,
    actions: Sequence[str] | None = None,
    *,
    hands: int = 1,
) -> Advice:
    """The best of `actions` for `cards` against `up_card`, all dealt from a fresh shoe.

    `actions` are the moves or the answers to an offer that the server listed. Without them,
    every move that the rules allow is weighed. `hands` is how many the seat holds: above 1, this
    is a split hand, and its first card is the one that was split.

    Raises `ValueError` if no such decision can arise. Any thread may call it.
    """
    if isinstance(cards, str) or isinstance(actions, str):
        raise ValueError("Give the cards and the actions as lists, such as ['As', '7d'].")
    if not isinstance(hands, int) or not 1 <= hands <= _MOST_HANDS:
        raise ValueError(f"A seat holds 1 to {_MOST_HANDS} hands, and not {hands!r}.")
    cards, up_card = [_card(card) for card in cards], _card(up_card)
    if len(cards) < 2:
        raise ValueError("A hand has at least two cards.")
    values = [_VALUE_OF_RANK[card[0]] for card in cards]
    if sum(values) > 21:
        raise ValueError(f"{' '.join(cards):.60} is over 21, so there is no move to make.")
    up = _VALUE_OF_RANK[up_card[0]]
    in_order = (values[0], *sorted(values[1:])) if hands > 1 else tuple(sorted(values))
    listed = None if actions is None else tuple(actions)
    returns = dict(_returns(rules, in_order, up, listed, hands))

    # Only these two rules look past the values of the cards.
    if actions is None and cards[0][0] != cards[1][0] and not rules.split_any_tens:
        returns.pop("split", None)
    if (
        rules.spanish_21
        and "hit" in returns
        and (suits := suit_premium(rules.decks, cards, up_card))
    ):
        needed, premium = suits
        returns["hit"] += premium * _spot(rules, in_order, up, hands).chance_to_draw(needed)
    return Advice(max(returns, key=returns.__getitem__), returns)


def _card(text: str) -> str:
    if not isinstance(text, str):
        raise ValueError(f"{text!r:.60} is not a card. Write the rank, then the suit: As, Td, 7c.")
    return _parse_card(text)


_parse_card = functools.lru_cache(maxsize=256)(parse_card)


def _spot(rules: Rules, cards: tuple[int, ...], up: int, hands: int) -> Spot:
    # A shoe that runs dry can deal a fifth Ace at a one-deck table: add decks until it fits.
    while min(fresh_shoe(rules, [up, *cards] + [cards[0]] * (hands - 1))) < 0:
        rules = msgspec.structs.replace(rules, decks=rules.decks + 1)
    return Spot(rules, cards, up, hands)


@functools.lru_cache(maxsize=1 << 15)
def _returns(
    rules: Rules, cards: tuple[int, ...], up: int, actions: tuple[str, ...] | None, hands: int
) -> dict[str, float]:
    spot = _spot(rules, cards, up, hands)
    if actions is None:
        return {move: spot.after_peek(move) for move in spot.legal()}
    if "decline" in actions:
        return _offer(spot, actions)
    if not actions:
        raise ValueError("There are no actions to choose from.")
    if rules.spanish_21 and len(cards) > 2 and set(actions) == {"stand", "surrender"}:
        rescue = {"stand": 2 * spot.after_peek("stand"), "surrender": -1.0}
        return {move: rescue[move] for move in actions}
    for move in actions:
        if move not in _MOVES:
            raise ValueError(f"{move!r:.60} is not a move. The moves are {', '.join(_MOVES)}.")
        if move not in spot.legal():
            raise ValueError(f"These rules do not let this hand {move}.")
    return {move: spot.after_peek(move) for move in actions}


def _offer(spot: Spot, actions: tuple[str, ...]) -> dict[str, float]:
    """What the whole round returns with each answer, since an offer comes before the peek."""
    offers = [action for action in actions if action != "decline"]
    if len(offers) != 1 or offers[0] not in _OFFERS:
        raise ValueError(f"An offer is decline and one of {', '.join(_OFFERS)}.")
    (offer,) = offers
    if not spot.is_opening:
        raise ValueError("An offer is made only to the first two cards of a round.")
    if offer != "surrender" and spot.up != ACE:
        raise ValueError(f"There is no offer of {offer} unless the dealer shows an Ace.")
    if offer == "even_money" and not spot.is_natural:
        raise ValueError("Only a blackjack is offered even_money.")
    decline = max(spot.before_peek(move, declined=True) for move in spot.legal())
    taken = {
        "surrender": -0.5,
        "even_money": 1.0,
        "insurance": decline + (3 * spot.dealer_natural - 1) / 2,
    }
    return {action: taken.get(action, decline) for action in actions}
