"""What splitting a pair returns, resplits included.

Cards that nobody has looked at do not change a hand's odds, so each hand can be valued alone,
however many cards the others go on to draw. Resplitting does look: it tells how many second
cards matched the pair, and how many did not. "Did not match" is "any card" less "matched", which
leaves only shoes that lack so many cards of the pair's value.
"""

import functools
import math
from collections.abc import Callable

from holecard_client.odds.hands import Floats
from holecard_client.odds.play import Play, Split, play
from holecard_client.odds.shoe import ACE, Shoe, ways, without
from holecard_protocol.rules import Rules

# Resplits are slow to value, so they are skipped where splitting trails keeping the pair by more
# than this many bets: further than the loss of two more cards from a deck can make up.
_CLOSE_CALL = 0.05
_DECK = 48  # the cards in the smallest fresh shoe, one Spanish deck


def most_hands(rules: Rules, card: int) -> int:
    """How many hands a pair of `card` may become."""
    return 2 if card == ACE and not rules.resplit_aces else 2 + rules.resplits


def split_return(
    rules: Rules, shoe: Shoe, up: int, card: int, hands: int, *, always_resplit: bool
) -> float:
    """The return of splitting a pair of `card`, for a seat that holds `hands` hands so far.

    Without `always_resplit`, the seat stops resplitting where that returns more.
    """
    resplitting = functools.partial(split_and_resplit, rules, shoe, up, card, hands)
    once = resplitting(0)
    spare = most_hands(rules, card) - hands - 1
    if spare <= 0:
        return once
    kept = play(rules, shoe, up, Split(card, hands, hands + 1))
    close_call = _CLOSE_CALL * max(1, _DECK / sum(shoe))  # each card counts for more in less
    if once < kept.best[kept.hands.find([card, card])] - close_call:
        return once
    if always_resplit:
        return resplitting(spare)
    return max(resplitting(resplits) for resplits in range(spare + 1))


def split_and_resplit(
    rules: Rules,
    shoe: Shoe,
    up: int,
    card: int,
    hands: int,
    resplits: int,
    *,
    returns_of: Callable[[Play], Floats] = lambda solved: solved.best,
    matching: float | None = None,
) -> float:
    """The return of a split, for a seat that resplits whenever it can, up to `resplits` times.

    `matching` is how many cards of the shoe could be split again, if not all of that value.
    """
    rest = without(shoe, [up] + [card] * (hands + 1))
    matching = rest[card - 1] if matching is None else matching

    @functools.cache
    def value(matched: int, held: int, *, unmatched: bool) -> float:
        """One hand's return over all second cards or the `unmatched`, given `matched` matches.

        It is multiplied by the chance of those matches.
        """
        if matched > matching or matched == sum(rest):
            return 0.0
        chance = ways(matching, matched) / ways(sum(rest), matched)
        one = play(rules, shoe, up, Split(card, hands + matched, held))
        left = without(rest, [card] * matched)
        by_second = returns_of(one)[
            one.hands.after[:, 0]
        ].tolist()  # hand 0 is the split card alone
        returns: float = sum(cards * each for cards, each in zip(left, by_second, strict=True))
        if unmatched:
            returns -= (matching - matched) * by_second[card - 1]
        return chance * returns / sum(left)

    def deal(waiting: int, matched: int, missed: int, spare: int) -> float:
        """Deal second cards to the `waiting` hands, resplitting up to `spare` times."""
        if waiting and spare:
            return deal(waiting + 1, matched + 1, missed, spare - 1) + deal(
                waiting - 1, matched, missed + 1, spare
            )
        held = hands + 1 + matched

        def any_second(matched: int) -> float:
            return value(matched, held, unmatched=False)

        def other_second(matched: int) -> float:
            return value(matched, held, unmatched=True)

        returns = waiting * _given(any_second, matched, missed) if waiting else 0.0
        return returns + (missed * _given(other_second, matched, missed - 1) if missed else 0.0)

    return deal(2, 0, 0, resplits)


def _given(value: Callable[[int], float], matched: int, missed: int) -> float:
    """`value`, where `missed` further cards are known not to match the pair."""
    return sum((-1) ** k * math.comb(missed, k) * value(matched + k) for k in range(missed + 1))
