"""Who ranks where at one table, who is tied across the cut, and who goes on."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from holecard_protocol.tournament import Rank, TournamentTable
from holecard_server.engine.table import RandomBytes

_T = TypeVar("_T")


def places(things: Iterable[_T], merit: Callable[[_T], Any]) -> list[tuple[int, _T]]:
    """The best first, each with its place from 1. Equals share one, and the next is skipped."""
    placed: list[tuple[int, _T]] = []
    for position, thing in enumerate(sorted(things, key=merit, reverse=True), 1):
        tied = placed and merit(placed[-1][1]) == merit(thing)
        placed.append((placed[-1][0] if tied else position, thing))
    return placed


def by_lot(things: Iterable[_T], random: RandomBytes) -> list[_T]:
    """In a random order."""
    return sorted(things, key=lambda _: random(16))


def ranked(ranks: Iterable[Rank], won_lots: Container[int] = ()) -> tuple[Rank, ...]:
    by_seat = sorted(ranks, key=lambda rank: rank.seat)
    placed = places(by_seat, lambda rank: (_merit(rank), rank.seat in won_lots))
    return tuple(replace(rank, place=place) for place, rank in placed)


def _merit(rank: Rank) -> tuple[object, ...]:
    """Greater is better."""
    if rank.withdrawn:
        return False, rank.withdrawn
    has_chips = rank.out_hand is None
    return True, rank.decided, has_chips, rank.out_hand, rank.chips_tenths, rank.play_off_tenths


def after_hand(
    contest: TournamentTable, stacks: Mapping[int, int], min_tenths: int
) -> TournamentTable:
    """The ranking once a hand is settled. `stacks` has the seats that played it."""

    def scored(rank: Rank) -> Rank:
        if rank.seat not in stacks:
            return rank
        stack = stacks[rank.seat]
        is_out = stack < min_tenths
        if contest.play_off:
            # All began the hand with the same chips, so those whom it puts out stay tied.
            return replace(rank, play_off_tenths=(*rank.play_off_tenths, 0 if is_out else stack))
        if is_out:
            return replace(rank, out_hand=contest.hand)
        return replace(rank, chips_tenths=stack)

    return replace(contest, ranking=ranked(map(scored, contest.ranking)))


def left_in(contest: TournamentTable) -> list[int]:
    """The seats that have neither withdrawn nor run out of chips."""
    return [rank.seat for rank in contest.ranking if rank.out_hand is None and not rank.withdrawn]


def tied_at_cut(contest: TournamentTable) -> list[int]:
    """The seats that share a place which only some of them can go on from."""
    ranks = _contenders(contest)
    if len(ranks) <= contest.go_on or ranks[contest.go_on].place > contest.go_on:
        return []
    return [rank.seat for rank in ranks if rank.place == ranks[contest.go_on].place]


def finished(contest: TournamentTable, random: RandomBytes) -> TournamentTable:
    """The table's result. Lots settle any tie across the cut that is left."""
    if tied := tied_at_cut(contest):
        clear = [rank.seat for rank in contest.ranking].index(min(tied))
        won_lots = by_lot(tied, random)[: contest.go_on - clear]
        contest = replace(contest, ranking=ranked(contest.ranking, won_lots), lots=True)
    through = _contenders(contest)[: contest.go_on]
    ranking = tuple(replace(rank, goes_on=rank in through) for rank in contest.ranking)
    return replace(contest, ranking=ranking, playing=(), finished=True)


def _contenders(contest: TournamentTable) -> Sequence[Rank]:
    return [rank for rank in contest.ranking if not rank.withdrawn]
