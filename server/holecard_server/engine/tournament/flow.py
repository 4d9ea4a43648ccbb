"""A tournament's table, from its first hand to its result: the button, bets in turn, absence.

Once it has `finished` it waits, and is closed when its tournament has saved the result.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from holecard_protocol import events as e
from holecard_protocol.credits import TENTHS
from holecard_protocol.table import Stakes
from holecard_protocol.tournament import PLAY_OFF_HANDS, Rank, TournamentTable
from holecard_protocol.view import Seat
from holecard_server.engine import betting, dealer, hosting, seating, shoe, turns
from holecard_server.engine.clocks import Kind
from holecard_server.engine.table import Person, Table
from holecard_server.engine.tournament import bots, last_hand, ranking

_LEAST_PACE_S = 0.01  # so that each hand is a step of its own, even with nobody to wait for


def advance(table: Table) -> None:
    """Move the table on until it needs someone, or has finished."""
    view = table.view
    while view.phase != "closed":
        if view.closing:
            if view.phase == "playing":
                table.emit(e.Voided())
            hosting.close(table)
        elif _contest(table).finished:
            return
        elif view.phase == "settled":
            _next_hand(table, _scored(table))
        elif view.phase == "betting" and _is_moot(table):
            _call_off_hand(table)
        elif _waits_for_anyone(table):
            return
        elif view.phase == "playing":
            if not _answer_for_someone(table):
                return
        elif view.phase == "shuffling":
            if not shoe.all_revealed(table):
                return
            shoe.shuffle(table)
        elif not _take_bets(table):
            return
        elif view.shoe.in_play:
            dealer.deal(table)
        else:
            shoe.commit(table)


def ring(table: Table, kind: Kind, number: int) -> None:
    """Act on a deadline that has passed, and play on. No seat here is ever freed."""
    view = table.view
    seat = view.seat(number)
    if kind == "entropy" and view.phase == "shuffling":
        shoe.shuffle(table)
    elif kind == "return":
        seating.drop(table, Person(seat.player.id, seat.player.name))
    elif kind == "decision" and seat.clock_s is not None and not view.paused:
        _answer_for(table, seat)
        if seat.timeouts >= turns.TIMEOUTS_TO_SIT_OUT or seat.presence == "away":
            seating.sit_out(table, seat, True)
    elif kind == "grace" and not seat.decision:  # an open decision has its grace on its own clock
        seating.sit_out(table, seat, True)
    elif kind == "deserted":
        table.hold_left_s = 0
        for absent in table.people():
            seating.sit_out(table, absent, True)
    advance(table)


def note_decision(table: Table, seat: Seat) -> None:
    """The person in this seat has just made a decision of their own."""
    rank = _rank_of(table, seat)
    if not rank.decided:
        _rerank(table, replace(rank, decided=True))


def withdraw(table: Table, person: Person) -> None:
    """They have given up their place. A table that has finished keeps its result."""
    contest = _contest(table)
    if contest.finished or table.view.closing or not seating.is_seated(table, person):
        return
    seat = table.seat_of(person)
    table.dismissed.append((person, "withdrawn"))
    table.emit(e.PresenceChanged(seat.number, "left", "withdrawn"))
    betting.withdraw(table, seat)
    latest = 1 + max(rank.withdrawn for rank in contest.ranking)
    _rerank(table, replace(_rank_of(table, seat), withdrawn=latest))


def obey(table: Table, paused: bool, muted: Sequence[Person]) -> None:
    """The tournament's host has power over all its tables."""
    view = table.view
    if view.closing or _contest(table).finished:
        return
    table.held = paused
    for person in muted:
        if person.id not in view.muted:
            table.emit(e.Muted(*person, True))
    names = {seat.player.id: seat.player.name for seat in view.occupied()}
    for player_id in sorted(set(view.muted).difference(person.id for person in muted)):
        table.emit(e.Muted(player_id, names.get(player_id, "A spectator"), False))


def repeat_hand(table: Table) -> None:
    """Open the hand that has just been voided again. It does not count, and the button stays."""
    contest = _contest(table)
    _open_hand(table, replace(contest, button=contest.button - 1), contest.playing)


def why_closing(table: Table) -> str:
    return "finished" if _contest(table).finished else "cancelled"


# From hand to hand


def _scored(table: Table) -> TournamentTable:
    stacks = {seat.number: seat.player.stack_tenths or 0 for seat in table.view.in_round()}
    return ranking.after_hand(_contest(table), stacks, _stakes(table).min_bet * TENTHS)


def _next_hand(table: Table, contest: TournamentTable) -> None:
    """Open a regular hand, or else a hand of a play-off, or else finish."""
    left = ranking.left_in(contest)
    tied = ranking.tied_at_cut(contest)
    if contest.hand < contest.hands and len(left) > contest.go_on:
        _open_hand(table, replace(contest, hand=contest.hand + 1), left)
    elif tied and contest.play_off < PLAY_OFF_HANDS:
        _open_hand(table, replace(contest, play_off=contest.play_off + 1), tied)
    else:
        table.emit(e.Ranked(ranking.finished(contest, table.random)))


def _open_hand(table: Table, contest: TournamentTable, seats: Sequence[int]) -> None:
    view = table.view
    start = contest.button + 1 if view.round else contest.button
    playing = tuple(sorted(seats, key=lambda number: (number - start) % len(view.seats)))
    table.emit(e.Ranked(replace(contest, button=playing[0], playing=playing)))
    table.button = playing[0]
    if contest.play_off:
        table.emit(e.Restacked(sorted(seats), _stakes(table).starting_credits * TENTHS))
    betting.end_round(table)
    table.emit(e.BettingOpened(view.round + 1))
    if not any(_is_awaited(view.seat(number)) for number in playing):
        # Whoever is sat out, or out of chips, gets time to follow the hands or to come back in.
        pace_s = table.state.pace_s if _anyone_here(table) else 0
        table.clocks.start("pace", 0, max(pace_s, table.take_turn(), _LEAST_PACE_S))


def _is_moot(table: Table) -> bool:
    """Whether a withdrawal has left this hand with nothing to decide."""
    contest = _contest(table)
    if contest.play_off:
        return set(ranking.tied_at_cut(contest)).isdisjoint(contest.playing)
    return len(ranking.left_in(contest)) <= contest.go_on


def _call_off_hand(table: Table) -> None:
    for seat in table.view.occupied():
        betting.withdraw(table, seat)
    contest = _contest(table)
    _next_hand(table, replace(contest, play_off=max(contest.play_off - 1, 0)))


# Decisions


def _take_bets(table: Table) -> bool:
    """Take each bet in turn. True when all are in, and the deal is due."""
    view = table.view
    contest = _contest(table)
    seats = [view.seat(number) for number in contest.playing]
    if table.clocks.left_s("pace", 0) is not None and not any(map(_is_awaited, seats)):
        return False
    for seat in seats:
        if seat.ready or seat.presence == "left":
            continue
        if seat.player.bot:
            amount = bots.bet(view, contest, seat, *betting.bet_range(table, seat))
            table.emit(e.BetPlaced(seat.number, amount))
        elif seat.sitting_out:
            _answer_for(table, seat)
        else:
            if not seat.decision:
                betting.ask(table, seat, betting.after_showing_s(table, view.settings.decision_s))
            turns.mind_clock(table, seat)
            return False
    return True


def _answer_for_someone(table: Table) -> bool:
    """Make one decision that must not be waited for, and mind the clocks of the rest."""
    for seat in table.view.occupied():
        if not seat.decision:
            continue
        if seat.player.bot:
            dealer.answer(
                table, seat, last_hand.choose(table.view, _contest(table), seat, seat.decision)
            )
        elif not _is_awaited(seat) or _is_moot(table):
            _answer_for(table, seat)
        else:
            turns.mind_clock(table, seat)
            continue
        return True
    return False


def _answer_for(table: Table, seat: Seat) -> None:
    """Bet the minimum, decline or stand."""
    if table.view.phase == "playing":
        turns.stand(table, seat, timeout=True)
    else:
        table.emit(e.BetPlaced(seat.number, _stakes(table).min_bet, timeout=True))


# Absence


def _waits_for_anyone(table: Table) -> bool:
    """With no person present the table pauses, for `hold_s` in all.

    True while it does so, or while its tournament's host has paused it.
    """
    clocks = table.clocks
    people = table.people()
    missed = any(seat.number in _contest(table).playing for seat in people)
    waits = missed and table.hold_left_s > 0 and not _anyone_here(table) and not _is_moot(table)
    left_s = clocks.left_s("deserted", 0)
    if waits and left_s is None:
        clocks.start("deserted", 0, table.hold_left_s)
    elif not waits and left_s is not None:
        table.hold_left_s = left_s
        clocks.start("deserted", 0, None)
    waits |= table.held
    table.pause(waits)

    # Graces run side by side, so that five who are missing do not cost five waits.
    for seat in table.view.occupied():
        if waits or seat.presence != "away" or seat.sitting_out:
            clocks.start("grace", seat.number, None)
        elif clocks.left_s("grace", seat.number) is None:
            clocks.start("grace", seat.number, table.view.settings.decision_s + turns.GRACE_S)
    return waits


def _anyone_here(table: Table) -> bool:
    return any(seat.presence == "here" for seat in table.people())


def _is_awaited(seat: Seat) -> bool:
    return not (seat.player.bot or seat.sitting_out or seat.presence == "left")


# The view's records


def _contest(table: Table) -> TournamentTable:
    assert table.view.tournament is not None
    return table.view.tournament


def _stakes(table: Table) -> Stakes:
    assert table.view.settings.stakes is not None
    return table.view.settings.stakes


def _rank_of(table: Table, seat: Seat) -> Rank:
    return next(rank for rank in _contest(table).ranking if rank.seat == seat.number)


def _rerank(table: Table, changed: Rank) -> None:
    contest = _contest(table)
    ranks = (changed if rank.seat == changed.seat else rank for rank in contest.ranking)
    playing = tuple(n for n in contest.playing if n != changed.seat or not changed.withdrawn)
    table.emit(e.Ranked(replace(contest, ranking=ranking.ranked(ranks), playing=playing)))
