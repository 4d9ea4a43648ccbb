"""One round of many shoes, in order: the deal, offers, turns, the dealer's hand, and settling."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from holecard_client.counting.counts import MOST_COUNT
from holecard_client.counting.lanes.hands import FIRST_SPLITTING, NUMBER, SURRENDERED
from holecard_client.counting.lanes.layout import (
    BLOCK,
    CARD_SLOTS,
    HAND_SLOTS,
    SIGHT,
    UP,
    Cards,
    Lanes,
    hand_of,
    position_of,
    sight_of,
    spot_of,
)
from holecard_client.counting.lanes.tables import STAND, SURRENDERS, Table, Tables
from holecard_client.odds.shoe import ACE
from holecard_protocol.credits import TENTHS

Strategy = Callable[[Lanes], Table]
"""Gives the `move_row` of each lane's next move."""


class Turn(NamedTuple):
    """What a seat holds when it has played."""

    hands: Lanes
    """By lane. A seat that has split has no hand here."""
    split_lanes: Lanes
    split_hands: Lanes
    """The hands that came of splits, and the lane of each."""


class Dealer:
    """Deals from `cards`, which lie in blocks. The counter has the last seat.

    A shoe that runs dry reads on into another's cards, so its round must be played again.
    """

    def __init__(self, tables: Tables, seats: int, cards: Cards) -> None:
        self.tables = tables
        self.seats = seats
        self.cards = cards.ravel()

    def play_round(self, lanes: Lanes) -> tuple[Lanes, Table]:
        """The lanes after one round, and the counter's net in each, in tenths of the bet."""
        tables = self.tables
        lanes, seats, dealer_cards = self._deal(lanes)
        *others, counter = (tables.hand.take(cards) for cards in seats)
        if tables.rules.surrender == "early":
            self._offer_surrender(lanes, counter, dealer_cards)
        insured = self._offer_insurance(lanes, counter, dealer_cards)

        turns = []
        for hands in others:
            lanes, turn = self._take_turn(lanes + hands, self._by_chart)
            turns.append(turn)
        strategy = self._by_index if tables.has_indices else self._by_chart
        lanes, turn = self._take_turn(lanes + counter, strategy)

        lanes, dealer = self._play_dealer(lanes, dealer_cards, [*turns, turn])
        nets = self._settle(turn, dealer)
        self._settle_insurance(nets, insured, counter, dealer)
        return lanes, nets

    def count(self, lanes: Lanes) -> Table:
        """As `Tables.counts` has it."""
        return self.tables.counts.take(sight_of(lanes), mode="clip")

    def _by_index(self, lanes: Lanes) -> Table:
        return self.tables.by_index.take(spot_of(lanes) + self.count(lanes))

    def _by_chart(self, lanes: Lanes) -> Table:
        return self.tables.by_chart.take(spot_of(lanes))

    def _by_dealer(self, lanes: Lanes) -> Table:
        return self.tables.by_dealer.take(hand_of(lanes))

    def _next_cards(self, lanes: Lanes, number: int) -> list[Cards]:
        positions = position_of(lanes)
        return [self.cards[skip * BLOCK :].take(positions, mode="wrap") for skip in range(number)]

    def _deal(self, lanes: Lanes) -> tuple[Lanes, list[Lanes], Lanes]:
        """The lanes once all but the hole card are seen, each seat's two cards and the dealer's."""
        cards = self._next_cards(lanes, 2 * (self.seats + 1))
        firsts, seconds = cards[: self.seats + 1], cards[self.seats + 1 :]
        *seats, dealer = map(_together, firsts, seconds)
        lanes = lanes + self.tables.dealer_dealt.take(dealer)
        for seat in seats:
            lanes += self.tables.dealt.take(seat)
        return lanes, seats, dealer

    def _offer_surrender(self, lanes: Lanes, hands: Lanes, dealer_cards: Lanes) -> None:
        """Early surrender comes before the peek, so the counter goes by the up card as it lies."""
        offered = self.tables.peeks.take(dealer_cards).nonzero()[0]
        up = self.tables.up_value.take(dealer_cards[offered])
        before_peek = lanes[offered] - spot_of(lanes[offered]) + up * UP + hands[offered]
        hands[offered[self._by_index(before_peek) >= SURRENDERS]] = NUMBER[SURRENDERED]

    def _offer_insurance(self, lanes: Lanes, hands: Lanes, dealer_cards: Lanes) -> Lanes:
        """The lanes in which the counter takes insurance or even money, if either is offered."""
        at = self.tables.insurance_at
        if at is None:
            return lanes[:0]
        aces = (dealer_cards < (ACE + 1) * CARD_SLOTS).nonzero()[0]
        wanted = aces[self.count(lanes.take(aces)) >= (at + MOST_COUNT) * SIGHT]
        return wanted.compress(hands[wanted] != NUMBER[SURRENDERED])

    def _play_hand(self, lanes: Lanes, strategy: Strategy) -> Lanes:
        """Move until every hand stands. Each step goes on with only the lanes that moved."""
        moves = strategy(lanes)
        moving = (moves != STAND).nonzero()[0]
        if len(moving):
            some = self._move(lanes.take(moving), moves.take(moving))
            lanes[moving] = self._play_hand(some, strategy)
        return lanes

    def _move(self, lanes: Lanes, moves: Table) -> Lanes:
        card = self.cards.take(position_of(lanes), mode="wrap")
        lanes += self.tables.changes.take(moves + card)
        return lanes

    def _take_turn(self, lanes: Lanes, strategy: Strategy) -> tuple[Lanes, Turn]:
        """Play a seat, and take its hand out of the lanes."""
        lanes = self._play_hand(lanes, strategy)
        hands = hand_of(lanes)
        splits = (hands >= FIRST_SPLITTING).nonzero()[0]
        splitting = lanes.take(splits)
        lanes -= hands
        hands[splits] = 0
        lanes[splits], places, split_hands = self._play_splits(splitting, strategy)
        return lanes, Turn(hands, splits.take(places), split_hands)

    def _play_splits(self, lanes: Lanes, strategy: Strategy) -> tuple[Lanes, Lanes, Lanes]:
        """The lanes with no hand left in them, then the place and the state of each split hand."""
        tables = self.tables
        done = np.empty_like(lanes)
        places = np.arange(len(lanes))
        spare = np.full(len(lanes), tables.rules.resplits + 1)  # the splits that a seat has left
        waiting = np.zeros_like(lanes)  # the hands to the right: a byte each, the nearest lowest
        ended_at, ended = [places[:0]], [lanes[:0]]
        while len(lanes):
            hands = hand_of(lanes)
            lanes -= hands
            is_splitting = hands >= FIRST_SPLITTING
            ended_at.append(places[~is_splitting])
            ended.append(hands[~is_splitting])
            done[places] = lanes

            # A split puts its two hands ahead of those that wait.
            splits = is_splitting.nonzero()[0]
            if len(splits):
                left, right = self._next_cards(lanes[splits], 2)
                rank = tables.split_rank.take(hands[splits])
                lanes[splits] += tables.dealt.take(_together(left, right))
                spare[splits] -= 1
                for card in (right, left):
                    hand = tables.split_hand.take(rank * CARD_SLOTS + card)
                    waiting[splits] = waiting[splits] * HAND_SLOTS + hand

            busy = waiting.nonzero()[0]
            lanes, places, spare, waiting = lanes[busy], places[busy], spare[busy], waiting[busy]
            hands = hand_of(waiting)
            waiting //= HAND_SLOTS
            lanes += np.where(spare, hands, tables.unpaired.take(hands))
            lanes = self._play_hand(lanes, strategy)
        return done, np.concatenate(ended_at), np.concatenate(ended)

    def _play_dealer(self, lanes: Lanes, cards: Lanes, turns: list[Turn]) -> tuple[Lanes, Lanes]:
        """The lanes ready for the next round, and the dealer's hands."""
        tables = self.tables
        is_needed = np.zeros(len(lanes), dtype=bool)
        for turn in turns:
            is_needed |= tables.waits.take(turn.hands)
            is_needed[turn.split_lanes[tables.waits.take(turn.split_hands)]] = True
        lanes += tables.hole_turned.take(cards)
        drawing = (is_needed & tables.dealer_draws.take(cards)).nonzero()[0]
        some = lanes.take(drawing)
        lanes[drawing] = self._play_hand(self._move(some, self._by_dealer(some)), self._by_dealer)
        return lanes & -SIGHT, hand_of(lanes)

    def _settle(self, turn: Turn, dealer: Lanes) -> Table:
        nets = self.tables.nets.take(turn.hands * HAND_SLOTS + dealer)
        splits = self.tables.nets.take(turn.split_hands * HAND_SLOTS + dealer[turn.split_lanes])
        np.add.at(nets, turn.split_lanes, splits)
        return nets

    def _settle_insurance(self, nets: Table, insured: Lanes, hands: Lanes, dealer: Lanes) -> None:
        tables = self.tables
        if tables.rules.insurance:
            wins = tables.is_natural.take(dealer[insured])
            nets[insured] += np.where(wins, TENTHS, -TENTHS // 2).astype(nets.dtype)
        if tables.rules.even_money:
            nets[insured[tables.is_natural.take(hands[insured])]] = TENTHS


def _together(first: Cards, second: Cards) -> Lanes:
    """The place of these two cards, in a table that is indexed by two cards."""
    return (first * CARD_SLOTS + second).astype(np.int64)
