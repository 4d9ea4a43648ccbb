"""Between rounds: who is asked to bet, for how long, and when the cards are dealt."""

from holecard_protocol import events as e
from holecard_protocol.credits import TENTHS
from holecard_protocol.errors import Refusal
from holecard_protocol.table import DEALER_CARD_S
from holecard_protocol.view import Seat
from holecard_server.engine import dealer, house_bots, shoe
from holecard_server.engine.table import Person, Table

BETTING_S = 15.0  # from the first bet
REDEAL_S = 4.0  # in Free Play


def bet(table: Table, seat: Seat, asked: e.Asked, amount: int) -> None:
    if asked.min_bet is None or asked.max_bet is None:
        raise Refusal("illegal_action", "No bet is being asked of you.")
    if not asked.min_bet <= amount <= asked.max_bet:
        raise Refusal("bad_bet", f"You may bet from {asked.min_bet:,} to {asked.max_bet:,}.")
    table.emit(e.BetPlaced(seat.number, amount))


def ready(table: Table, seat: Seat, asked: e.Asked, word: str) -> None:
    if asked.kind == "bet":
        raise Refusal("illegal_action", "Place a bet first.")
    if word != "ready":
        raise Refusal("illegal_action", "No cards are out yet. You may say ready.")
    table.emit(e.BetPlaced(seat.number))


def rebuy(table: Table, person: Person) -> None:
    seat = table.seat_of(person)
    stakes = table.view.settings.stakes
    if not stakes or not stakes.rebuys:
        raise Refusal("not_now", "This table has no rebuys.")
    if seat.ready or table.in_play(seat):
        raise Refusal("not_now", "Wait until your bet is settled.")
    if not _is_broke(table, seat):
        raise Refusal("not_now", "You may rebuy only when you cannot make the minimum bet.")
    _top_up(table, seat)


def withdraw(table: Table, seat: Seat) -> None:
    """Take a seat out of the next deal."""
    if table.view.phase != "playing" and (seat.decision or seat.ready):
        table.emit(e.Passed(seat.number))


def time_is_up(table: Table) -> None:
    """Free Play deals in whoever is waited for. At Table Credits they miss the round."""
    for seat in table.people():
        if seat.decision:
            late = e.Passed if table.view.settings.stakes else e.BetPlaced
            table.emit(late(seat.number, timeout=True))


def take_bets(table: Table) -> bool:
    """Ask whoever should be asked. True when nobody is waited for and the deal is due."""
    anyone_in = False
    asked = []
    unasked = []
    for seat in table.view.seats:
        if seat is None or seat.player.bot or seat.presence == "left":
            continue
        if seat.sitting_out:
            withdraw(table, seat)
        elif seat.presence == "away":
            if seat.decision:
                withdraw(table, seat)  # a bet stands until the deal, in case they come back
        elif seat.ready:
            anyone_in = True
        elif seat.decision:
            asked.append(seat)
        elif not _is_broke(table, seat):
            unasked.append(seat)
    if anyone_in and not asked:
        return True

    timed = anyone_in or not table.view.settings.stakes
    if asked and timed != (asked[0].clock_s is not None):
        seconds = _betting_time_s(table) if timed else None
        table.set_clocks([seat.number for seat in asked], seconds)
    if unasked:
        fresh_s = _betting_time_s(table) if timed else None
        seconds = table.time_left_s(asked[0]) if asked else fresh_s
        for seat in unasked:
            ask(table, seat, seconds)
    return False


def deal(table: Table) -> None:
    """Deal, unless a new shoe must be made first."""
    if not table.view.shoe.in_play:
        shoe.commit(table)
        return
    for seat in table.view.occupied():
        if seat.presence == "away":
            withdraw(table, seat)
        elif seat.player.bot:
            if _is_broke(table, seat):
                _top_up(table, seat)
            table.emit(e.BetPlaced(seat.number, house_bots.bet(table.view)))
    dealer.deal(table)


def end_round(table: Table) -> None:
    """Before the next bets: allow for the showing of the last round, and retire a spent shoe."""
    view = table.view
    # Each of the dealer's cards but the first, and then the results.
    table.shown_s = table.clocks.now_s + DEALER_CARD_S * (len(view.dealer) + len(view.discards))
    if shoe.is_spent(table):
        shoe.retire(table)


def ask(table: Table, seat: Seat, seconds: float | None) -> None:
    number = table.view.decisions + 1
    if table.view.settings.stakes:
        least, most = bet_range(table, seat)
        table.ask(e.Asked(seat.number, number, "bet", ("bet",), seconds, 0, least, most))
    else:
        table.ask(e.Asked(seat.number, number, "ready", ("ready",), seconds))


def bet_range(table: Table, seat: Seat) -> tuple[int, int]:
    """The least and the most that a seat may bet at a Table Credits table."""
    stakes = table.view.settings.stakes
    assert stakes is not None
    held = (seat.player.stack_tenths or 0) // TENTHS
    return stakes.min_bet, max(stakes.min_bet, min(stakes.top_bet, table.limits.bet_credits, held))


def after_showing_s(table: Table, seconds: float) -> float:
    """A clock that leaves `seconds` once consoles have shown the last round."""
    return round(max(table.shown_s - table.clocks.now_s, 0.0) + seconds, 2)


def _betting_time_s(table: Table) -> float:
    return after_showing_s(table, BETTING_S if table.view.settings.stakes else REDEAL_S)


def _is_broke(table: Table, seat: Seat) -> bool:
    stakes = table.view.settings.stakes
    return stakes is not None and (seat.player.stack_tenths or 0) < stakes.min_bet * TENTHS


def _top_up(table: Table, seat: Seat) -> None:
    if stakes := table.view.settings.stakes:
        stack_tenths = (seat.player.stack_tenths or 0) + stakes.starting_credits * TENTHS
        table.emit(e.Rebought(seat.number, stack_tenths))
