"""One table's credits, cards and clocks, worked out again without the engine."""

from collections import Counter

from holecard_loadtest.checks.payouts import is_blackjack, judge
from holecard_protocol import events as e
from holecard_protocol.cards import POINTS
from holecard_protocol.shuffle import dealing_order, digest, new_cards

_CLOCK_SLACK_S = 3.0  # a clock starts when its event is made, and we hear of it once it is saved


def cards_in(value):
    """Every card anywhere in a decoded message."""
    found = []
    for item in value.values() if type(value) is dict else value:
        if type(item) is str:
            if item in POINTS:
                found.append(item)
        elif type(item) in (dict, list, tuple):
            found += cards_in(item)
    return found


class Books:
    def __init__(self, view):
        self._view = view
        self.check_cards = True
        self.answers = {}  # by decision: what a person did, as against a clock or the house
        self.rounds_played = Counter()  # by player
        self.kicked = set()
        self._worth_tenths = {}  # by player: their stack and all that they have staked
        self._deadlines = {}  # by seat
        self._drawn, self._hole_at = [], None  # from this shoe, in dealing order

    def before(self, event, cards, now):
        """`cards` are all that the event's bytes name."""
        view, dealt = self._view, []
        match event:
            case e.Sat(player=player) if view.settings.stakes:
                assert view.seats[event.seat] is None, "someone sat in a taken seat"
                if player.bot or player.id not in self._worth_tenths:
                    self._worth_tenths[player.id] = view.settings.stakes.starting_credits * 10
            case e.SeatFreed():
                assert not (view.phase == "playing" and view.seat(event.seat).hands)
            case e.Kicked():
                self.kicked.add(event.player)
            case e.Rebought():
                player, stakes = view.seat(event.seat).player, view.settings.stakes
                assert self._worth_tenths[player.id] < stakes.min_bet * 10, "a needless rebuy"
                self._worth_tenths[player.id] += stakes.starting_credits * 10
            case e.Asked():
                assert event.decision == view.decisions + 1, "a decision's number came twice"
                self._deadlines[event.seat] = now + (event.seconds or 0)
            case e.ClockSet():
                self._deadlines |= dict.fromkeys(event.seats, now + (event.seconds or 0))
                assert not (event.grace and view.seat(event.seats[0]).had_grace), "a second grace"
            case e.BetPlaced():
                self._answered(event, event.amount or "ready", now)
            case e.Passed(timeout=True):
                self._answered(event, None, now)
            case e.Moved():
                assert event.action in view.seat(event.seat).decision.actions
                self._answered(event, event.action, now)
                dealt = list(event.cards)
            case e.Dealt():
                assert view.phase == "betting" and view.shoe.in_play and not view.closing
                first, second = zip(*(hand.cards for hand in event.hands), strict=True)
                dealt = [*first, event.up, *second]
            case e.DealerDrew():
                dealt = [event.card]
            case e.HoleTurned():
                assert not any(seat.decision for seat in view.occupied()), "turned too soon"
                self._drawn[self._hole_at] = event.card
                cards.remove(event.card)
            case e.Settled():
                self._settle(event)
            case e.ShoeCommitted():
                assert not view.shoe.in_play, "a shoe was dropped without its seed being shown"
                self._drawn = []
        assert sorted(cards) == sorted(dealt), f"a hidden card is in {event}"
        self._drawn += dealt
        if type(event) is e.Dealt:
            self._hole_at = len(self._drawn)
            self._drawn.append(None)

    def after(self, event):
        view = self._view
        if type(event) is e.ShoeRetired and self.check_cards:
            self._check_shoe(view.shoe)
        if view.settings.stakes and type(event) not in (e.Asked, e.ClockSet):
            for seat in view.occupied():
                stack, staked = seat.player.stack_tenths, (seat.bet or 0) * 10
                if view.phase == "playing":
                    staked += sum(h.bet for h in seat.hands) * 10 + (seat.insurance_tenths or 0)
                worth = self._worth_tenths[seat.player.id]
                assert stack >= 0 and stack + staked == worth, f"credits do not add up: {event}"

    def inherit(self, players):
        """An edited house table opens with the stacks of the one before it."""
        self._worth_tenths |= {player.id: player.stack_tenths or 0 for player in players}

    def keeps_stack_of(self, player_id):
        """For when they come back, which someone who was kicked cannot."""
        return player_id in self._worth_tenths and player_id not in self.kicked

    def forget(self, player_id):
        assert not self._view.seat_of(player_id), "a seated player's stack was forgotten"
        self._worth_tenths.pop(player_id, None)

    def _answered(self, event, answer, now):
        seat = self._view.seat(event.seat)
        if seat.player.bot or seat.presence == "left":
            return
        assert seat.decision, f"nothing was asked, yet: {event}"
        assert not self._view.paused, f"a move at a paused table: {event}"
        if not event.timeout:
            self.answers[seat.decision.decision] = (seat.player.id, answer)
        elif seat.presence == "here":
            assert seat.clock_s is not None, f"a timeout with no clock: {event}"
            assert now >= self._deadlines[event.seat] - _CLOCK_SLACK_S, f"too soon: {event}"

    def _settle(self, event):
        view = self._view
        for seat, result in zip(view.in_round(), event.results, strict=True):
            net = (seat.insurance_tenths or 0) * (2 if is_blackjack(view.dealer) else -1)
            for hand, shown in zip(seat.hands, result.hands, strict=True):
                outcome, pays = judge(view.rules, hand, len(seat.hands) > 1, view.dealer)
                assert shown.outcome == outcome, f"{hand} against {view.dealer} is no {shown}"
                net += (hand.bet or 0) * pays
            assert (result.net_tenths or 0) == net, f"credits do not add up: {result}"
            self.rounds_played[seat.player.id] += 1
            if view.settings.stakes:
                self._worth_tenths[seat.player.id] += net

    def _check_shoe(self, shoe):
        view = self._view
        assert view.phase != "playing", "a seed was shown during a round"
        assert digest(shoe.seed) == shoe.commitment, "the seed is not the one committed to"
        assert all(digest(s.entropy) == s.pledge for s in shoe.shares if s.entropy)
        order = dealing_order(view.rules, shoe)
        assert shoe.dealt == len(self._drawn) <= len(order) == shoe.size, "a card is missing"
        for card, due in zip(self._drawn, order, strict=False):
            voided = card is None and view.closing in ("fault", "cancelled")
            assert card == due or voided, f"the cards of shoe {shoe.number} are not in its order"
        fresh = new_cards(view.rules)
        assert sorted(order[: len(fresh)]) == sorted(fresh), "a shoe is not whole decks"
