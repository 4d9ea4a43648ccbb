"""How a house bot bets in a tournament: it takes the bet that gives it the best chance to go on.

It is given only the view, which is what a person in its seat would see.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from holecard_protocol.credits import TENTHS
from holecard_protocol.tournament import TournamentTable
from holecard_protocol.view import Seat, TableView
from holecard_server.engine import house_bots, payouts
from holecard_server.engine.tournament.chances import Chances, mixed, undealt_results


class Temper(NamedTuple):
    urgency: float  # how final it takes the standings to be, and so how early it makes its move
    least_bets: int  # how many minimum bets it stakes when it has no reason to bet more


_TEMPERS = (Temper(3.0, 1), Temper(5.0, 3), Temper(2.0, 1), Temper(4.0, 2), Temper(2.5, 3))
_TEMPER_OF = {name: _TEMPERS[n % len(_TEMPERS)] for n, name in enumerate(house_bots.names())}
_BETS_HIGH = 0.7  # the chance that someone who has yet to bet on the last hand bets high
_STEEPEST = 100


def bet(view: TableView, contest: TournamentTable, seat: Seat, least: int, most: int) -> int:
    rivals = rivals_of(view, contest, seat)
    if not rivals or least == most:
        return least
    if hands_after(contest):
        bets, weigh = _before_the_last_hand(view, contest, seat, least, most)
    else:
        bets, weigh = _on_the_last_hand(view, contest, seat, least, most)
    return max(sorted({max(least, min(int(amount), most)) for amount in bets}), key=weigh)


def rivals_of(view: TableView, contest: TournamentTable, seat: Seat) -> list[Seat]:
    return [view.seat(number) for number in contest.playing if number != seat.number]


def hands_after(contest: TournamentTable) -> int:
    """How many hands follow this one. Each hand of a play-off is a last hand."""
    return 0 if contest.play_off else contest.hands - contest.hand


def places_left(contest: TournamentTable) -> int:
    """How many of those in this hand can go on. In a play-off, others may be through already."""
    if not contest.play_off:
        return contest.go_on
    return max(sum(rank.seat in contest.playing for rank in contest.ranking[: contest.go_on]), 1)


def chance_to_go_on(mine: float, rivals: Sequence[Chances[float]], places: int) -> float:
    """With `mine` chips at the end, against the chips that each rival may end with."""
    passed_by = [1.0] + [0.0] * (places - 1)  # the chance that none has more, that one has...
    for endings in rivals:
        ahead = 0.0
        for chips, chance in endings.items():
            if chips >= mine:
                ahead += chance if chips > mine else chance / 2  # a tie is played off
        for count in range(places - 1, 0, -1):
            passed_by[count] += (passed_by[count - 1] - passed_by[count]) * ahead
        passed_by[0] *= 1 - ahead
    return sum(passed_by)


_Choice = tuple[list[float], Callable[[int], float]]
"""The bets that are worth a look, and the chance to go on after any of them."""


def _before_the_last_hand(
    view: TableView, contest: TournamentTable, seat: Seat, least: int, most: int
) -> _Choice:
    """With many hands to come, a seat's chance is about its share of all the chips.

    A lead counts for more as the hands run out. So it is the share of a power of the chips, and
    that power grows as the bets that are left become too few to close a gap.
    """
    temper = _TEMPER_OF.get(seat.player.name, _TEMPERS[0])
    rivals = rivals_of(view, contest, seat)
    mine = _chips(seat)
    top = max(mine, *map(_chips, rivals))
    reach = _most(view, top) * hands_after(contest)
    power = min(1 + temper.urgency * top / reach, _STEEPEST)
    places = places_left(contest)

    def strength(chips: float) -> float:
        return float((chips / top) ** power) if chips >= least else 0.0

    stakes = [(_chips(rival), rival.bet or rival.last_bet or least) for rival in rivals]
    cases = []
    for chance, results in _results(view):
        theirs = sum(
            p * strength(chips + amount * won)
            for chips, amount in stakes
            for won, p in results.items()
        )
        cases.append((chance, results, theirs or 1e-9))

    def weigh(amount: int) -> float:
        return sum(
            chance * p * (1 - (theirs / (theirs + strength(mine + amount * won))) ** places)
            for chance, results, theirs in cases
            for won, p in results.items()
        )

    smallest = min(least * temper.least_bets, mine / 10)
    return [smallest, *(max(most * fifths / 5, smallest) for fifths in range(1, 6))], weigh


def _on_the_last_hand(
    view: TableView, contest: TournamentTable, seat: Seat, least: int, most: int
) -> _Choice:
    mine = _chips(seat)
    places = places_left(contest)
    rivals = sorted(rivals_of(view, contest, seat), key=_chips, reverse=True)
    highest = max(rival.bet or least for rival in rivals)

    def likely_bets(rival: Seat, amount: int) -> Chances[int]:
        """Of those who bet later, a leader covers the others' bets, and the rest bet high."""
        if rival.bet:
            return {rival.bet: 1.0}
        high = _most(view, _chips(rival))
        if _chips(rival) > mine:
            high = min(high, max(amount, highest))
        return mixed([({high: 1.0}, _BETS_HIGH), ({least: 1.0}, 1 - _BETS_HIGH)])

    def weigh(amount: int) -> float:
        stakes = [(_chips(rival), likely_bets(rival, amount)) for rival in rivals]
        total = 0.0
        for chance, results in _results(view):
            theirs = [_endings(chips, bets, results) for chips, bets in stakes]
            for chips, p in _endings(mine, {amount: 1.0}, results).items():
                total += chance * p * chance_to_go_on(chips, theirs, places)
        return total

    bets = [least, most, mine / 2]  # half of the chips leaves enough to double
    for rival in rivals[: places + 1]:
        amounts = likely_bets(rival, least)
        lead = mine - _chips(rival)
        bets.append(max(amounts) - lead + 1)  # to be ahead if both win
        bets.append(min(amounts) + lead - 1)  # to be ahead if both lose
    return bets, weigh


def _endings(chips: float, bets: Chances[int], results: Chances[float]) -> Chances[float]:
    endings: dict[float, float] = defaultdict(float)
    for amount, chance in bets.items():
        for won, p in results.items():
            endings[max(chips + amount * won, 0)] += chance * p
    return endings


def _results(view: TableView) -> list[tuple[float, Chances[float]]]:
    return undealt_results(payouts.BLACKJACK_PAYS[view.rules.blackjack_pays] / TENTHS)


def _most(view: TableView, chips: float) -> int:
    assert view.settings.stakes is not None
    return min(view.settings.stakes.top_bet, int(chips))


def _chips(seat: Seat) -> float:
    return (seat.player.stack_tenths or 0) / TENTHS + (seat.bet or 0)
