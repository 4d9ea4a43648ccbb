"""Every state that a hand can be in, and the rules of the game for each."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from holecard_client.counting.lanes.layout import RANKS
from holecard_client.odds.play import DOUBLING_TOTALS
from holecard_client.odds.prizes import NATURAL_PAYS
from holecard_client.odds.shoe import ACE, BEST_TOTAL, SOFT_POINTS, TEN, total_of
from holecard_protocol.credits import TENTHS
from holecard_protocol.rules import Rules

Stage = Literal["none", "dealt", "split", "split ace", "hit", "doubled", "surrendered", "splitting"]
BUST = BEST_TOTAL + 1


class Hand(NamedTuple):
    stage: Stage
    """How it came by its cards. A hand that is `splitting` waits for its two new ones."""
    total: int = 0
    is_soft: bool = False
    pair: int = 0
    """The rank of both its cards, if they are a pair."""

    @property
    def values(self) -> list[int]:
        """Values that a chart has in the same row."""
        if self.pair:
            return [value_of(self.pair)] * 2
        return [ACE, self.total - ACE - SOFT_POINTS] if self.is_soft else [self.total]

    @property
    def is_natural(self) -> bool:
        return self.stage == "dealt" and self.total == BEST_TOTAL

    @property
    def waits_for_dealer(self) -> bool:
        return 0 < self.total < BUST and not self.is_natural


NO_HAND = Hand("none")
SURRENDERED = Hand("surrendered")


def value_of(rank: int) -> int:
    return min(rank, TEN)


def two_cards(first: int, second: int, *, any_tens: bool, split: bool = False) -> Hand:
    """The hand of two ranks. After a split, the first is the card that was split."""
    values = value_of(first), value_of(second)
    if any_tens:
        first, second = values
    stage: Stage = "dealt" if not split else "split ace" if first == ACE else "split"
    return Hand(stage, *total_of(values), pair=first if first == second else 0)


def after(hand: Hand, move: str, rank: int) -> Hand:
    """What a move other than a stand makes of a hand, if this is the next card."""
    if move == "surrender":
        return SURRENDERED
    if move == "split":
        return Hand("splitting", pair=hand.pair)
    total, is_soft = total_of([*hand.values, value_of(rank)])
    if move == "double":
        return Hand("doubled", min(total, BUST))
    return Hand("hit", min(total, BUST), is_soft)


def legal_moves(rules: Rules, hand: Hand) -> list[str]:
    """All but the stand. A seat that holds all the hands it may has no `pair`."""
    if hand.stage not in ("dealt", "split", "split ace", "hit") or hand.total >= BEST_TOTAL:
        return []
    aces = rules.split_aces if hand.stage == "split ace" else "hit_or_double"
    low, high = DOUBLING_TOTALS[rules.double_on]
    may_double = hand.stage == "dealt" or (hand.stage != "hit" and rules.double_after_split)
    allowed = {
        "hit": aces != "one_card",
        "double": may_double and aces == "hit_or_double" and low <= hand.total <= high,
        "split": hand.pair and (hand.stage != "split ace" or rules.resplit_aces),
        "surrender": hand.stage == "dealt" and rules.surrender != "none",
    }
    return [move for move, is_allowed in allowed.items() if is_allowed]


def dealer_draws(rules: Rules, hand: Hand) -> bool:
    return 0 < hand.total < 17 + (hand.is_soft and rules.dealer_hits_soft_17)


def net_tenths(rules: Rules, hand: Hand, dealer: Hand) -> int:
    """What a hand wins, in tenths of the first bet."""
    if hand == SURRENDERED:
        return -TENTHS if dealer.is_natural and rules.surrender == "late" else -TENTHS // 2
    if hand.is_natural:
        return 0 if dealer.is_natural else round(TENTHS * NATURAL_PAYS[rules.blackjack_pays])
    stake = 0 if hand == NO_HAND else 2 * TENTHS if hand.stage == "doubled" else TENTHS
    if hand.total == BUST or dealer.is_natural or hand.total < dealer.total < BUST:
        return -stake
    return 0 if hand.total == dealer.total else stake


def _every_hand() -> Iterator[Hand]:
    for first in RANKS:
        for second in RANKS:
            for split in (False, True):
                hand = two_cards(first, second, any_tens=False, split=split)
                yield from (hand, hand._replace(pair=0))
    for total in range(5, BUST + 1):
        yield from (Hand("doubled", total), Hand("hit", total))
    yield from (Hand("hit", total, is_soft=True) for total in range(13, BUST))


HANDS = list(dict.fromkeys([NO_HAND, SURRENDERED, *_every_hand()]))
FIRST_SPLITTING = len(HANDS)
HANDS += [Hand("splitting", pair=rank) for rank in RANKS]
NUMBER = {hand: number for number, hand in enumerate(HANDS)}
