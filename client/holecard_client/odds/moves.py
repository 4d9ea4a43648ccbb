"""The moves open to one hand, and what each returns."""

from collections.abc import Sequence

from holecard_client.odds.dealer import BLACKJACK_HOLE
from holecard_client.odds.play import Split, peeks, play
from holecard_client.odds.prizes import NATURAL_PAYS
from holecard_client.odds.shoe import ACE, TEN, Shoe, without
from holecard_client.odds.splits import most_hands, split_return
from holecard_protocol.rules import Rules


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

    def after_peek(self, move: str) -> float:
        """What a move returns once any peek has shown that the dealer has no natural."""
        if not self.goes_on:
            return -1.0  # every card that is left gives the dealer a natural
        if move == "surrender":
            is_late = self.rules.surrender != "early" and not peeks(self.rules, self.up)
            return -0.5 - 0.5 * self.dealer_natural * is_late
        if move == "split":
            return (
                split_return(
                    self.rules,
                    self.shoe,
                    self.up,
                    self.cards[0],
                    self.hands,
                    always_resplit=self._always_resplit,
                )
                / self.goes_on
            )
        if self.is_natural and move == "stand":
            wins = 1 if self.rules.spanish_21 else (1 - self.dealer_natural) / self.goes_on
            return NATURAL_PAYS[self.rules.blackjack_pays] * wins
        returns = {"hit": self.play.hit, "stand": self.play.stand, "double": self.play.double}
        return float(returns[move][self.place]) / self.goes_on

    def chance_to_draw(self, value: int) -> float:
        """The chance that the next card has this value, which is not one that a peek looks for."""
        shoe = self.left
        if not peeks(self.rules, self.up) or not shoe[value - 1]:
            return shoe[value - 1] / sum(shoe)
        holes = shoe[BLACKJACK_HOLE[self.up] - 1]
        return shoe[value - 1] / sum(shoe) * (1 - holes / (sum(shoe) - 1)) / self.goes_on

    def before_peek(self, move: str, *, declined: bool = False) -> float:
        """What a round returns from the deal, if this move is to be its first.

        `declined` says that any offer of early surrender has been turned down.
        """
        if move == "surrender" and self.rules.surrender == "early" and not declined:
            return -0.5
        if self.is_natural:
            wins = 1 if self.rules.spanish_21 else 1 - self.dealer_natural
            return NATURAL_PAYS[self.rules.blackjack_pays] * wins
        return self.goes_on * self.after_peek(move) - (1 - self.goes_on)

    @property
    def left(self) -> Shoe:
        """The cards that the player has not seen."""
        return without(self.shoe, dealt(self.cards, self.up, self.hands))

    @property
    def insurance(self) -> float:
        """What the side bet adds to the round: half a bet, at 2:1."""
        return (3 * self.dealer_natural - 1) / 2
