"""The moves open to one hand, and what each returns."""

from collections.abc import Iterable, Sequence

from holecard_client.odds.hands import Floats
from holecard_client.odds.play import Split, peeks, play
from holecard_client.odds.prizes import NATURAL_PAYS
from holecard_client.odds.shoe import ACE, TEN, VALUES, Shoe, without
from holecard_client.odds.splits import most_hands, split_return
from holecard_protocol.rules import Rules

# Returns are in units of the original bet.
LOSS = -1.0
SURRENDER = -0.5
EVEN_MONEY = 1.0
_INSURANCE_STAKE = 0.5
_INSURANCE_PAYS = 2


def dealt(cards: Sequence[int], up: int, hands: int) -> list[int]:
    """The values that a round is known to have dealt: each other hand began with the split card."""
    return [up, *cards] + [cards[0]] * (hands - 1)


class Spot:
    """A hand against an up card, all as values, in a round that was dealt from `shoe`.

    `hands` is how many the seat holds.
    """

    def __init__(
        self,
        rules: Rules,
        shoe: Shoe,
        cards: Sequence[int],
        up: int,
        hands: int = 1,
        *,
        always_resplit: bool = False,
    ) -> None:
        self.rules = rules
        self.shoe = shoe
        self.cards = cards
        self.up = up
        self.hands = hands
        self._always_resplit = always_resplit
        split = Split(cards[0], hands - 1, hands) if hands > 1 else None
        self.play = play(rules, shoe, up, split)
        self.place = self.play.hands.find(cards)
        self.dealer_natural = float(self.play.dealer_natural[self.place])
        self.goes_on = float(self.play.goes_on[self.place])
        self.is_opening = hands == 1 and len(cards) == 2
        self.is_natural = self.is_opening and sorted(cards) == [ACE, TEN]

    def legal(self) -> list[str]:
        """The moves that the rules allow, if any two cards of a value are a pair."""
        first = self.cards[0]
        is_pair = len(self.cards) == 2 and first == self.cards[1]
        allowed = {
            "hit": self.play.may_hit[self.place],
            "stand": True,
            "double": self.play.may_double[self.place],
            "split": is_pair and self.hands < most_hands(self.rules, first),
            "surrender": self.is_opening and not self.is_natural and self.rules.surrender != "none",
        }
        return [move for move, is_allowed in allowed.items() if is_allowed]

    def now(self, by_hand: Floats) -> float:
        """This hand's figure in one of `play`'s arrays, once any peek has found no natural."""
        return float(by_hand[self.place]) / self.goes_on

    def after_a_card(self, by_hand: Floats, values: Iterable[int] = VALUES) -> float:
        """As `now`, on average after the next card. A bust, or a card not in `values`, counts 0."""
        hands = self.play.hands
        left = without(self.shoe, dealt(self.cards, self.up, self.hands))
        weighted = sum(
            left[value - 1] * float(by_hand[hands.after[value - 1, self.place]])
            for value in values
            if not hands.busts[value - 1, self.place]
        )
        return weighted / sum(left) / self.goes_on

    def chance_to_draw(self, value: int) -> float:
        """The chance that the next card has this value, which must be no bust."""
        return self.after_a_card(self.play.goes_on, [value])

    def after_peek(self, move: str) -> float:
        """What a move returns once any peek has shown that the dealer has no natural."""
        if not self.goes_on:
            return LOSS  # every card that is left gives the dealer a natural
        if move == "surrender":
            can_fail = self.rules.surrender != "early" and not peeks(self.rules, self.up)
            fails = self.dealer_natural * can_fail
            return (1 - fails) * SURRENDER + fails * LOSS
        if move == "split":
            returns = split_return(
                self.rules,
                self.shoe,
                self.up,
                self.cards[0],
                self.hands,
                always_resplit=self._always_resplit,
            )
            return returns / self.goes_on
        if self.is_natural and move == "stand":
            wins = 1 if self.rules.spanish_21 else (1 - self.dealer_natural) / self.goes_on
            return NATURAL_PAYS[self.rules.blackjack_pays] * wins
        by_move = {"hit": self.play.hit, "stand": self.play.stand, "double": self.play.double}
        return self.now(by_move[move])

    def before_peek(self, move: str, *, declined: bool = False) -> float:
        """What a round returns from the deal, if this move is to be its first.

        `declined` says that any offer of early surrender has been turned down.
        """
        if move == "surrender" and self.rules.surrender == "early" and not declined:
            return SURRENDER
        if self.is_natural:
            wins = 1 if self.rules.spanish_21 else 1 - self.dealer_natural
            return NATURAL_PAYS[self.rules.blackjack_pays] * wins
        return self.goes_on * self.after_peek(move) + (1 - self.goes_on) * LOSS

    @property
    def insurance(self) -> float:
        """What the side bet adds to the round."""
        wins = self.dealer_natural
        return _INSURANCE_STAKE * ((_INSURANCE_PAYS + 1) * wins - 1)
