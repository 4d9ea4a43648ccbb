"""How a house bot plays its cards in a tournament.

On the last hand it plays to go on, and not to win chips: it may double on 19, or surrender a good
hand. It reads only the view, which has no hole card.
"""

import functools

from holecard_protocol.cards import POINTS, count
from holecard_protocol.credits import TENTHS
from holecard_protocol.events import Asked
from holecard_protocol.table import Action, Hand
from holecard_protocol.tournament import TournamentTable
from holecard_protocol.view import Seat, TableView
from holecard_server.engine import house_bots, moves, payouts
from holecard_server.engine.tournament import bots
from holecard_server.engine.tournament.chances import (
    BLACKJACK,
    CARDS,
    Chances,
    dealer_endings,
    mixed,
    pays,
    player_endings,
    with_card,
)

_WORTH_IT = 0.002  # the least gain in its chance for which a bot leaves the usual move


def choose(view: TableView, contest: TournamentTable, seat: Seat, asked: Asked) -> Action:
    usual = house_bots.choose(view, seat, asked)
    if bots.hands_after(contest):
        return usual
    outlook = _Outlook(view, contest, seat, asked)
    return max(asked.actions, key=lambda move: outlook.after(move) + _WORTH_IT * (move == usual))


class _Outlook:
    """A seat's chance to go on, by what it does with the hand that it is asked about."""

    def __init__(self, view: TableView, contest: TournamentTable, seat: Seat, asked: Asked) -> None:
        rules = view.rules
        self._view = view
        self._hand = seat.hands[asked.hand]
        self._is_offer = asked.kind == "offer"
        self._is_natural = moves.has_natural(seat)
        self._up = POINTS[view.dealer[0]]
        self._places = bots.places_left(contest)
        has_peeked = not self._is_offer and moves.dealer_peeks(rules, view.dealer[0])
        self._dealer = dealer_endings(self._up, rules.dealer_hits_soft_17, has_peeked)
        rivals = bots.rivals_of(view, contest, seat)
        self._theirs = {end: [self._chips(each, end) for each in rivals] for end in self._dealer}
        self._rest = {end: self._chips(seat, end, but=self._hand) for end in self._dealer}
        self._chance = functools.cache(self._chance_if)
        self._best = functools.cache(self._best_from)

    def after(self, move: Action) -> float:
        total, soft = count(self._hand.cards)
        if move == "hit":
            return self._hit(total, soft, 0)
        if move == "double":
            totals = ((with_card(total, soft, card)[0], p) for card, p in CARDS.items())
            return sum(p * self._stand(total, bets=2) for total, p in totals)
        if move == "split":
            return sum(p * self._split(end) for end, p in self._dealer.items())
        if move in ("surrender", "even_money"):
            won = 1 if move == "even_money" else -0.5
            return sum(p * self._chance(end, won) for end, p in self._dealer.items())
        insured = 0.5 * (move == "insurance")
        if self._is_offer and not self._is_natural:
            return self._best(total, soft, insured)
        return self._stand(BLACKJACK if self._is_natural else total, insured=insured)

    def _best_from(self, total: int, soft: bool, insured: float) -> float:
        stand = self._stand(total, insured=insured)
        return stand if total >= 21 else max(stand, self._hit(total, soft, insured))

    def _hit(self, total: int, soft: bool, insured: float) -> float:
        return sum(p * self._best(*with_card(total, soft, c), insured) for c, p in CARDS.items())

    def _stand(self, total: int, bets: int = 1, insured: float = 0) -> float:
        chance = 0.0
        for end, p in self._dealer.items():
            won: float = bets * pays(total, end)
            if total == BLACKJACK:
                odds = payouts.BLACKJACK_PAYS[self._view.rules.blackjack_pays] / TENTHS
                won = odds * (end != BLACKJACK)
            chance += p * self._chance(end, won + insured * (2 if end == BLACKJACK else -1))
        return chance

    def _split(self, end: int) -> float:
        half = with_card(0, False, POINTS[self._hand.cards[0]])
        one = mixed(({pays(t, end): 1.0}, p) for t, p in player_endings(*half, self._up).items())
        return sum(one[a] * one[b] * self._chance(end, a + b) for a in one for b in one)

    def _chance_if(self, end: int, won: float) -> float:
        """If the dealer ends so, and this hand wins so many bets."""
        back = (self._hand.bet or 0) * (1 + won)
        return sum(
            p * bots.chance_to_go_on(chips + back, self._theirs[end], self._places)
            for chips, p in self._rest[end].items()
        )

    def _chips(self, seat: Seat, end: int, but: Hand | None = None) -> Chances[float]:
        """What a seat may hold at last, if the dealer ends so."""
        insurance = 3 * (seat.insurance_tenths or 0) * (end == BLACKJACK)
        chips: Chances[float] = {((seat.player.stack_tenths or 0) + insurance) / TENTHS: 1.0}
        for hand in seat.hands:
            if hand is not but:
                chips = mixed(
                    ({held + (hand.bet or 0) * (1 + won): p}, chance)
                    for won, p in self._results(seat, hand, end).items()
                    for held, chance in chips.items()
                )
        return chips

    def _results(self, seat: Seat, hand: Hand, end: int) -> Chances[float]:
        """What a hand wins, in bets. One that is still to be played is played in the usual way."""
        rules = self._view.rules
        total, soft = count(hand.cards)
        if not hand.doubled and moves.legal_moves(rules, seat, hand):
            endings = player_endings(total, soft, self._up)
            return mixed(({pays(ending, end): 1.0}, p) for ending, p in endings.items())
        payout = payouts.decided(rules, hand, len(seat.hands) > 1, total, end == BLACKJACK)
        return {payout[1] / TENTHS if payout else pays(total, end): 1.0}
