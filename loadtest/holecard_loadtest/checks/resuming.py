"""Nothing is taken back: a snapshot must agree with all that a seat saw before its link dropped.

Event numbers alone prove little, since a server that lost its last events would soon reuse them.
"""

from holecard_loadtest.checks import require
from holecard_protocol.table import Hand, Player
from holecard_protocol.view import Seat, TableView

_PHASES = {"betting": 0, "shuffling": 0, "playing": 1, "settled": 2, "closed": 3}


def check_resume(seen: TableView, now: TableView) -> None:
    """Raises `Violation`."""
    require(now.id == seen.id, "a seat came back to another table")
    require(now.seq >= seen.seq, "events were taken back")
    if now.seq == seen.seq:
        require(now == seen, "the table changed without an event")
        return
    require(_progress(now) >= _progress(seen), "a round was taken back")
    require(now.decisions >= seen.decisions, "a question was taken back")
    _check_shoe(seen, now)
    restacked = _check_tournament(seen, now)
    same_deal = _deal(now) == _deal(seen)
    if same_deal:
        require(_begins(now.dealer, seen.dealer), "the dealer's cards were taken back")
    for before in seen.occupied():
        after = now.seat_of(before.player.id)
        if after is None or after.since != before.since:
            require(before.presence == "left" or now.closing, "a seat was lost")
            continue
        if after.decision and after.decision.decision <= seen.decisions:
            require(after.decision == before.decision, "an answered question is open again")
        if not restacked:
            _check_credits(seen, before, now, after)
        if same_deal:
            _check_hands(before, after)
        if before.bet and now.round == seen.round and not (now.closing or before.sitting_out):
            require(_bet_stands(before.bet, after, dealt=not same_deal), "a bet was taken back")


def _progress(view: TableView) -> tuple[int, int]:
    return view.round, _PHASES[view.phase]


def _deal(view: TableView) -> int:
    """The round whose cards lie on the table."""
    return view.round if _PHASES[view.phase] else view.round - 1


def _begins(cards: list[str], start: list[str]) -> bool:
    return cards[: len(start)] == start


def _check_shoe(seen: TableView, now: TableView) -> None:
    old = seen.shoe
    new = now.shoe
    require((new.number, new.dealt) >= (old.number, old.dealt), "cards went back into the shoe")
    if new.number == old.number:
        same = new.commitment == old.commitment and old.seed in (None, new.seed)
        require(same, "the shoe was swapped")


def _check_tournament(seen: TableView, now: TableView) -> bool:
    """Returns whether a play-off has reset the stacks in between."""
    old = seen.tournament
    new = now.tournament
    if not (old and new):
        require(old == new, "a table changed its kind")
        return False
    require(new.hand >= old.hand, "a tournament's hand was taken back")
    require(not old.finished or new == old, "a table's result was taken back")
    return new.play_off != old.play_off


def _bet_stands(bet: int, seat: Seat, dealt: bool) -> bool:
    if not dealt:
        return seat.bet == bet
    # A seat that is away at the deal has no hand, and gets its bet back.
    return all(hand.bet == bet * (1 + hand.doubled) for hand in seat.hands)


def _record(player: Player) -> tuple[int, int, int, int]:
    return player.won, player.lost, player.pushed, player.rebuys


def _check_credits(seen: TableView, before: Seat, now: TableView, after: Seat) -> None:
    old = _record(before.player)
    new = _record(after.player)
    require(all(a <= b for a, b in zip(old, new, strict=True)), "a result was taken back")
    won_since = (after.player.net_tenths or 0) - (before.player.net_tenths or 0)
    require(old[:3] != new[:3] or not won_since, "winnings changed without a round")
    stakes = now.settings.stakes
    bought = (new[3] - old[3]) * stakes.starting_credits * 10 if stakes else 0
    require(_worth(now, after) == _worth(seen, before) + won_since + bought, "a stack changed")


def _worth(view: TableView, seat: Seat) -> int:
    tenths = (seat.player.stack_tenths or 0) + (seat.bet or 0) * 10
    if view.phase == "playing":
        tenths += sum(hand.bet or 0 for hand in seat.hands) * 10 + (seat.insurance_tenths or 0)
    return tenths


def _check_hands(before: Seat, after: Seat) -> None:
    require(before.insurance_tenths in (None, after.insurance_tenths), "insurance was taken back")
    require(len(after.hands) >= len(before.hands), "a hand was taken back")
    if len(after.hands) == len(before.hands):
        stand = all(map(_grew_from, after.hands, before.hands))
    else:  # a split since then has parted a pair, and moved the hands to its right
        firsts = [hand.cards[0] for hand in after.hands]
        stand = all(
            any(_grew_from(new, old) for new in after.hands)
            or (len(old.cards) == 2 and all(card in firsts for card in old.cards))
            for old in before.hands
        )
    require(stand, "a hand's cards or moves were taken back")


def _grew_from(new: Hand, old: Hand) -> bool:
    if old.outcome:
        return new == old
    if old.stood or old.doubled or old.surrendered or old.even_money:
        return (
            (new.cards, new.bet, new.doubled) == (old.cards, old.bet, old.doubled)
            and new.stood >= old.stood
            and new.surrendered >= old.surrendered
            and new.even_money == old.even_money
        )
    return _begins(new.cards, old.cards) and (new.bet or 0) == (old.bet or 0) * (1 + new.doubled)
