"""Keeps its own books for one table, and holds each event against them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from holecard_loadtest.checks import Violation, require
from holecard_loadtest.checks.payouts import (
    best_total,
    dealer_must_draw,
    is_blackjack,
    judge,
    without_draws,
)
from holecard_protocol import events as e
from holecard_protocol.table import Hand
from holecard_protocol.view import Seat, TableView

_CARDS_DRAWN = {"hit": 1, "double": 1, "split": 2}


@dataclass(slots=True)
class Account:
    stack_tenths: int
    bet: int = 0  # on the next deal
    insurance_tenths: int = 0
    hands: list[Hand] = field(default_factory=list)
    asked: e.Asked | None = None

    def stake(self, tenths: int) -> None:
        self.stack_tenths -= tenths
        require(self.stack_tenths >= 0, "a seat staked more than it had")


class Referee:
    """The first seat to get an event has it checked. The others need only have got the same."""

    def __init__(self, view: TableView) -> None:
        self._rules = view.rules
        self._stakes = view.settings.stakes
        self._in_tournament = view.tournament is not None
        self._this_round: dict[int, e.Event] = {}
        self._last_round: dict[int, e.Event] = {}
        self.seq = -1
        self.catch_up(view)

    def catch_up(self, view: TableView) -> None:
        """Go on from a snapshot, if it is ahead of every event seen."""
        if view.seq > self.seq:
            self.seq = view.seq
            self._round = view.round
            self._playing = view.phase == "playing"
            self._dealer = list(view.dealer)
            self._second_try = bool(view.discards)  # the snapshot does not say when it was
            self._accounts = {seat.number: _account(seat) for seat in view.occupied()}
            self._trusted = True

    def see(self, event: e.Event) -> bool:
        """Whether no other seat has had this event yet. Raises `Violation`."""
        seq = event.seq
        if seq <= self.seq:
            first = self._this_round.get(seq) or self._last_round.get(seq, event)
            require(first == event, "two seats were shown different events under one number")
            return False
        expected = self.seq + 1
        self.seq = seq
        self._this_round[seq] = event
        check = _CHECKS.get(type(event))
        try:
            require(seq == expected, "an event number was skipped")
            if check and self._trusted:
                check(self, event)
        except (Violation, LookupError) as error:
            self._trusted = False  # the books are wrong from here on, so one report is enough
            raise Violation(f"{error}: {event}") from None
        return True

    def reopen_books(self, view: TableView) -> None:
        """After a violation, check again from the table as it now stands."""
        if not self._trusted and view.seq == self.seq:
            self.seq = -1
            self.catch_up(view)

    def _sat(self, event: e.Sat) -> None:
        player = event.player
        if self._stakes and not (player.won or player.lost or player.pushed):
            fresh = self._stakes.starting_credits * 10
            require(player.stack_tenths == fresh, "a new player's stack is not the table's")
        self._accounts[event.seat] = Account(player.stack_tenths or 0)

    def _seat_freed(self, event: e.SeatFreed) -> None:
        account = self._accounts.pop(event.seat)
        require(not (self._playing and account.hands), "a seat was freed with its hand in play")

    def _rebought(self, event: e.Rebought) -> None:
        account = self._accounts[event.seat]
        stakes = self._stakes
        if not stakes or account.stack_tenths >= stakes.min_bet * 10:
            raise Violation("a seat that was not broke rebought")
        account.stack_tenths += stakes.starting_credits * 10
        require(event.stack_tenths == account.stack_tenths, "a rebuy does not add up")

    def _asked(self, event: e.Asked) -> None:
        account = self._accounts[event.seat]
        account.asked = event
        if event.kind == "bet" and self._stakes:
            most = min(self._stakes.top_bet, account.stack_tenths // 10)
            require(event.max_bet == most, "the largest bet offered does not fit the stack")

    def _betting_opened(self, event: e.BettingOpened) -> None:
        require(not self._playing, "betting opened before the round was settled")
        require(event.round == self._round + 1, "a round's number is out of turn")
        self._round = event.round

    def _bet_placed(self, event: e.BetPlaced) -> None:
        account = self._accounts[event.seat]
        answered_for = self._in_tournament and event.timeout
        require(account.asked or answered_for, "a seat bet without being asked")
        account.asked = None
        account.bet = event.amount or 0
        account.stake(account.bet * 10)

    def _passed(self, event: e.Passed) -> None:
        account = self._accounts[event.seat]
        account.stack_tenths += account.bet * 10
        account.asked = None
        account.bet = 0

    def _dealt(self, event: e.Dealt) -> None:
        require(not self._playing, "cards were dealt before the round was settled")
        self._last_round = self._this_round
        self._this_round = {}
        self._playing = True
        self._dealer = [event.up]
        self._second_try = False
        dealt = {hand.seat: hand.cards for hand in event.hands}
        for number, account in self._accounts.items():
            cards = dealt.get(number)
            if self._stakes:
                require(bool(cards) == bool(account.bet), "the hands dealt do not match the bets")
            account.hands = [Hand(list(cards), account.bet)] if cards else []
            account.bet = account.insurance_tenths = 0

    def _moved(self, event: e.Moved) -> None:
        account = self._accounts[event.seat]
        action = event.action
        asked = account.asked
        account.asked = None
        require(asked and action in asked.actions, "a move was made that was not on offer")
        require(len(event.cards) == _CARDS_DRAWN.get(action, 0), "a move drew too many or too few")
        hand = account.hands[event.hand]
        bet = hand.bet or 0
        if action == "split":
            account.stake(bet * 10)
            account.hands.insert(event.hand + 1, Hand([hand.cards.pop(), event.cards[1]], bet))
        elif action == "double":
            account.stake(bet * 10)
            hand.bet = 2 * bet
            hand.doubled = True
        elif action == "insurance":
            account.stake(bet * 5)
            account.insurance_tenths = bet * 5
        hand.cards += event.cards[:1]
        hand.surrendered |= action == "surrender"
        hand.even_money |= action == "even_money"

    def _hole_turned(self, event: e.HoleTurned) -> None:
        require(len(self._dealer) == 1, "the hole card was turned twice")
        self._dealer.append(event.card)

    def _dealer_drew(self, event: e.DealerDrew) -> None:
        rules = self._rules
        dealer = self._dealer
        contested = self._contested_totals()
        require(len(dealer) > 1, "the dealer drew before turning the hole card")
        require(contested and dealer_must_draw(rules, dealer), "the dealer drew without need")
        cheats = (
            rules.second_chances
            and not self._second_try
            and best_total([*dealer, event.card]) > 21
            and max(contested) >= 17
        )
        require(event.discarded == cheats, "the dealer's second chance broke its rule")
        self._second_try = event.discarded
        if not event.discarded:
            dealer.append(event.card)

    def _contested_totals(self) -> list[int]:
        return [
            best_total(hand.cards)
            for account in self._accounts.values()
            for hand in account.hands
            if not without_draws(self._rules, hand, len(account.hands) > 1, False)
        ]

    def _settled(self, event: e.Settled) -> None:
        require(self._playing and len(self._dealer) > 1, "a round was settled before its end")
        self._playing = False
        if dealer_must_draw(self._rules, self._dealer):
            require(not self._contested_totals(), "the dealer stopped too soon")
        in_round = sorted(number for number, account in self._accounts.items() if account.hands)
        settled = sorted(result.seat for result in event.results)
        require(settled == in_round, "the seats settled are not those that were dealt to")
        for result in event.results:
            self._pay(self._accounts[result.seat], result)

    def _pay(self, account: Account, result: e.SeatResult) -> None:
        require(len(result.hands) == len(account.hands), "a hand was not settled")
        staked = account.insurance_tenths
        net = 2 * staked if is_blackjack(self._dealer) else -staked
        require((result.insurance_tenths or 0) == net, "insurance was paid wrongly")
        for hand, shown in zip(account.hands, result.hands, strict=True):
            outcome, pays = judge(self._rules, hand, len(account.hands) > 1, self._dealer)
            due = (hand.bet or 0) * pays
            if (shown.outcome, shown.net_tenths or 0) != (outcome, due):
                raise Violation(
                    f"a hand was paid wrongly: {' '.join(hand.cards)} against "
                    f"{' '.join(self._dealer)} is `{outcome}`, for {due} tenths"
                )
            net = net + due
            staked = staked + (hand.bet or 0) * 10
        account.stack_tenths += staked + net
        require((result.net_tenths or 0) == net, "a seat's net is not the sum of its hands")
        require((result.stack_tenths or 0) == account.stack_tenths, "a stack does not add up")

    def _voided(self, event: e.Voided) -> None:
        raise Violation("a round was called off")

    def _restacked(self, event: e.Restacked) -> None:
        fresh = self._stakes.starting_credits * 10 if self._stakes else None
        require(event.stack_tenths == fresh, "a play-off does not start from fresh chips")
        for number in event.seats:
            self._accounts[number].stack_tenths = event.stack_tenths

    def _ranked(self, event: e.Ranked) -> None:
        table = event.tournament
        if not table.finished or any(rank.withdrawn for rank in table.ranking):
            return
        going_on = sum(rank.goes_on for rank in table.ranking)
        require(going_on == table.go_on, "too many or too few go on")
        left_in = [rank for rank in table.ranking if rank.decided and rank.out_hand is None]
        for rank in left_in:
            stack_tenths = self._accounts[rank.seat].stack_tenths
            require(table.play_off or rank.chips_tenths == stack_tenths, "a rank has other chips")
        best_out = max((rank.chips_tenths for rank in left_in if not rank.goes_on), default=0)
        for rank in table.ranking:
            chips_tenths = rank.chips_tenths if rank in left_in else 0
            require(not rank.goes_on or chips_tenths >= best_out, "the wrong player goes on")

    def _closed(self, event: e.Closed) -> None:
        if self._in_tournament:
            return  # a play-off resets the stacks, and the ranking has been checked
        start = self._stakes.starting_credits * 10 if self._stakes else 0
        for player in event.standings:
            due = start * (1 + player.rebuys) + (player.net_tenths or 0)
            require((player.stack_tenths or 0) == due, "the final standings do not add up")


def _account(seat: Seat) -> Account:
    return Account(
        seat.player.stack_tenths or 0,
        seat.bet or 0,
        seat.insurance_tenths or 0,
        [replace(hand, cards=list(hand.cards)) for hand in seat.hands],
        seat.decision,
    )


_CHECKS: dict[type[e.Event], Callable[[Referee, Any], None]] = {
    e.Sat: Referee._sat,
    e.SeatFreed: Referee._seat_freed,
    e.Rebought: Referee._rebought,
    e.Asked: Referee._asked,
    e.BettingOpened: Referee._betting_opened,
    e.BetPlaced: Referee._bet_placed,
    e.Passed: Referee._passed,
    e.Dealt: Referee._dealt,
    e.Moved: Referee._moved,
    e.HoleTurned: Referee._hole_turned,
    e.DealerDrew: Referee._dealer_drew,
    e.Settled: Referee._settled,
    e.Voided: Referee._voided,
    e.Restacked: Referee._restacked,
    e.Ranked: Referee._ranked,
    e.Closed: Referee._closed,
}
