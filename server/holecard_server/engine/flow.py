"""The way into the engine: route each command, then move the table on until it needs someone."""

from holecard_protocol import events as e
from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.view import Seat
from holecard_server.engine import betting, dealer, hosting, seating, shoe, turns
from holecard_server.engine.clocks import Kind
from holecard_server.engine.table import STALL_S, Person, Table
from holecard_server.engine.tournament import flow as tournament


def play(table: Table, person: Person, request: r.TableRequest) -> None:
    """A seated player's command. Raises `Refusal`, with nothing changed."""
    if type(request) is r.Move:
        seat, asked = _open_decision(table, person, request.decision)
        if table.view.phase == "playing":
            dealer.answer(table, seat, request.action)
        else:
            betting.ready(table, seat, asked, request.action)
        if table.view.tournament:
            tournament.note_decision(table, seat)
    elif type(request) is r.Bet:
        seat, asked = _open_decision(table, person, request.decision)
        betting.bet(table, seat, asked, request.amount)
        if table.view.tournament:
            tournament.note_decision(table, seat)
    elif type(request) is r.Reveal:
        shoe.reveal(table, person, request.shoe, request.entropy, request.pledge)
    elif type(request) is r.Pledge:
        shoe.pledge(table, person, request.pledge)
    elif type(request) is r.SitOut:
        seating.sit_out(table, table.seat_of(person), request.out)
    elif type(request) is r.Rebuy:
        betting.rebuy(table, person)
    else:
        raise TypeError(f"{type(request).__name__} is not a player's command")


def advance(table: Table) -> None:
    """Call this after every command."""
    view = table.view
    if view.tournament:
        tournament.advance(table)
        return
    while not view.paused and view.phase != "closed":
        if view.phase == "playing":
            if not turns.answer_for_someone(table):
                return
        elif view.closing:
            hosting.close(table)
        elif view.phase == "settled":
            _open_betting(table)
        elif view.phase == "shuffling":
            if not shoe.all_revealed(table):
                return
            shoe.shuffle(table)
        elif betting.take_bets(table):
            betting.deal(table)
        else:
            return


def tick(table: Table) -> None:
    """Act on each deadline that has passed."""
    while table.view.phase != "closed" and (alarm := table.clocks.pop_due()):
        if table.view.tournament:
            tournament.ring(table, *alarm)
            continue
        seq = table.view.seq
        _ring(table, *alarm)
        if table.view.seq != seq:
            advance(table)


def restart_clocks(table: Table) -> None:
    """After recovery. Everyone is treated as a link just gone quiet, and gets that time back."""
    clocks = table.clocks
    limits = table.limits
    for seat in table.people():
        if seat.clock_s is not None:
            clocks.start("decision", seat.number, seat.clock_s + limits.silence_s)
        if seat.decision:
            clocks.start("stall", seat.number, STALL_S)
        if seat.sitting_out:
            clocks.start("sit_out", seat.number, limits.sit_out_s)
        if seat.presence == "away":
            clocks.start("hold", seat.number, limits.hold_s)
            clocks.start("host", seat.number, seating.HOST_AWAY_S)
        else:
            clocks.start("return", seat.number, limits.silence_s)
    if table.view.phase == "shuffling":
        clocks.start("entropy", 0, shoe.ENTROPY_WAIT_S + limits.silence_s)
    if not table.people():
        clocks.start("empty", 0, limits.empty_table_s)
    if table.view.tournament:
        clocks.start("pace", 0, 0)  # it plays on whether or not anyone comes


def start_afresh(table: Table) -> None:
    """For a table out of a backup, since players may have seen the rest of its shoe dealt."""
    if table.view.phase == "shuffling":
        shoe.shuffle(table)
    was_playing = table.view.phase == "playing"
    if was_playing:
        table.emit(e.Voided())
    shoe.retire(table)
    if was_playing and table.view.tournament:
        tournament.repeat_hand(table)


def _open_decision(table: Table, person: Person, number: int) -> tuple[Seat, e.Asked]:
    seat = table.seat_of(person)
    if seat.decision is None or seat.decision.decision != number:
        raise Refusal("stale_decision", "That decision is no longer open.")
    if table.view.paused:
        raise Refusal("paused", "The host has paused the table.")
    return seat, seat.decision


def _open_betting(table: Table) -> None:
    betting.end_round(table)
    seating.tidy(table)
    table.emit(e.BettingOpened(table.view.round + 1))


def _ring(table: Table, kind: Kind, number: int) -> None:
    view = table.view
    seat = view.seats[number]
    if kind == "entropy":
        if view.phase == "shuffling":
            shoe.shuffle(table)
    elif kind == "empty":
        if not table.people() and not view.house:
            hosting.start_closing(table, "empty")
    elif kind in ("host", "stall"):
        seating.mind_host(table)
    elif seat:
        person = Person(seat.player.id, seat.player.name)
        if kind == "decision" and seat.clock_s is not None and not view.paused:
            _time_out(table, seat)
        elif kind == "return":
            seating.drop(table, person)
        elif kind == "hold" and seat.presence == "away":
            seating.leave(table, person, "expired")
        elif kind == "sit_out" and seat.sitting_out:
            seating.leave(table, person, "idle")


def _time_out(table: Table, seat: Seat) -> None:
    if table.view.phase == "playing":
        turns.stand(table, seat, timeout=True)
    else:
        betting.time_is_up(table)
    for other in table.people():
        if other.timeouts >= turns.TIMEOUTS_TO_SIT_OUT and other.presence == "here":
            seating.sit_out(table, other, True)
