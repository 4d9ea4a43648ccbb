"""The best move for the exact cards in a hand."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from holecard_client.odds.moves import EVEN_MONEY, LOSS, SURRENDER, Spot, dealt
from holecard_client.odds.prizes import suit_premium
from holecard_client.odds.shoe import (
    ACE,
    BEST_TOTAL,
    Seen,
    Shoe,
    fresh_shoe,
    read_card,
    read_seen,
    shoe_after,
    value_of,
    without,
)
from holecard_common.typed.rule_names import RulesLike, as_rules
from holecard_protocol.rules import Rules

_MOVES = ("hit", "stand", "double", "split", "surrender")
_OFFERS = ("insurance", "even_money", "surrender")
_MOST_HANDS = 4


@dataclass(frozen=True)
class Advice:
    """What `best_move` found."""

    action: str
    """The action that returns the most."""
    returns: dict[str, float]
    """The expected net of each legal action, in units of the hand's original bet."""


def best_move(
    rules: RulesLike,
    cards: Sequence[str],
    up_card: str,
    actions: Sequence[str] | None = None,
    *,
    hands: int = 1,
    seen: Seen = (),
) -> Advice:
    """The best of `actions` for `cards` against `up_card`.

    `actions` are the moves or the answers to an offer that the server listed. Without them,
    every move that the rules allow is weighed. `hands` is how many the seat holds: above 1, this
    is a split hand, and its first card is the one that was split.

    `seen` are the other cards that have left the shoe, with or without suits. It leaves out the
    hand, the up card, and the split card that began each of the seat's other hands.

    Raises `ValueError` if no such decision can arise. Any thread may call it.
    """
    rules = as_rules(rules)
    if isinstance(cards, str) or isinstance(actions, str):
        raise ValueError("Give the cards and the actions as lists, such as ['As', '7d'].")
    listed = None if actions is None else tuple(actions)
    exact = list(map(read_card, cards))
    return advise(rules, exact, read_card(up_card), listed, hands, read_seen(seen))


def advise(
    rules: Rules,
    cards: Sequence[str],
    up_card: str,
    actions: tuple[str, ...] | None,
    hands: int,
    gone: Sequence[str],
) -> Advice:
    """`best_move` for cards that are exact already, as those from a table are."""
    if not isinstance(hands, int) or not 1 <= hands <= _MOST_HANDS:
        raise ValueError(f"A seat holds 1 to {_MOST_HANDS} hands, and not {hands!r}.")
    if len(cards) < 2:
        raise ValueError("A hand has at least two cards.")
    values = list(map(value_of, cards))
    if sum(values) > BEST_TOTAL:
        raise ValueError(f"{' '.join(cards):.60} is over 21, so there is no move to make.")
    up = value_of(up_card)
    in_order = (values[0], *sorted(values[1:])) if hands > 1 else tuple(sorted(values))
    shoe = shoe_after(rules, gone, dealt(in_order, up, hands)) if gone else None
    returns = dict(_returns(rules, shoe, in_order, up, actions, hands))

    # Only these two rules look past the values of the cards.
    if actions is None and cards[0][0] != cards[1][0] and not rules.split_any_tens:
        returns.pop("split", None)
    if (
        rules.spanish_21
        and "hit" in returns
        and (suits := suit_premium(rules.decks, cards, [up_card, *gone]))
    ):
        needed, premium = suits
        returns["hit"] += premium * spot_of(rules, shoe, in_order, up, hands).chance_to_draw(needed)
    return Advice(max(returns, key=returns.__getitem__), returns)


def spot_of(rules: Rules, shoe: Shoe | None, cards: Sequence[int], up: int, hands: int) -> Spot:
    """A hand of values that was dealt from `shoe`, or with None from a fresh one."""
    if shoe is None:
        shoe = fresh_shoe(rules)
        # A shoe that runs dry can deal a fifth Ace at a one-deck table: add decks until it fits.
        while min(without(shoe, dealt(cards, up, hands))) < 0:
            deck = fresh_shoe(replace(rules, decks=1))
            shoe = tuple(count + more for count, more in zip(shoe, deck, strict=True))
    return Spot(rules, shoe, cards, up, hands)


@functools.lru_cache(maxsize=1 << 15)
def _returns(
    rules: Rules,
    shoe: Shoe | None,
    cards: tuple[int, ...],
    up: int,
    actions: tuple[str, ...] | None,
    hands: int,
) -> dict[str, float]:
    spot = spot_of(rules, shoe, cards, up, hands)
    is_offer = actions is not None and "decline" in actions
    if not spot.goes_on and not is_offer:
        raise ValueError("Every card that is left gives the dealer blackjack, so nobody plays.")
    legal = spot.legal()
    if actions is None:
        return {move: spot.after_peek(move) for move in legal}
    if is_offer:
        return _offer(spot, actions)
    if not actions:
        raise ValueError("There are no actions to choose from.")
    if rules.spanish_21 and len(cards) > 2 and set(actions) == {"stand", "surrender"}:
        rescue = {"stand": 2 * spot.after_peek("stand"), "surrender": LOSS}
        return {move: rescue[move] for move in actions}
    for move in actions:
        if move not in _MOVES:
            raise ValueError(f"{move!r:.60} is not a move. The moves are {', '.join(_MOVES)}.")
        if move not in legal:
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
        "surrender": SURRENDER,
        "even_money": EVEN_MONEY,
        "insurance": decline + spot.insurance,
    }
    return {action: taken.get(action, decline) for action in actions}
