"""How a house bot bets in a tournament: small while there is time, then as the cut demands."""

from holecard_protocol.credits import TENTHS
from holecard_protocol.tournament import TournamentTable
from holecard_protocol.view import Seat, TableView

_ENDGAME_HANDS = 3


def bet(view: TableView, contest: TournamentTable, seat: Seat, least: int, most: int) -> int:
    """It knows only what a person in its seat would: the stacks, and the bets made before it."""
    rivals = [view.seat(number) for number in contest.playing if number != seat.number]
    rivals.sort(key=_chips, reverse=True)
    # Whoever holds the last place that would go on without us is the one to beat.
    rival = rivals[min(_places_left(contest), len(rivals)) - 1]
    lead = _chips(seat) - _chips(rival)
    hands_left = 1 if contest.play_off else contest.hands - contest.hand + 1

    if hands_left > _ENDGAME_HANDS:
        wanted = least + max(-lead, 0) // hands_left
    elif lead <= 0:
        # Enough to pass them even if they win too.
        wanted = -lead + (rival.bet or least) + least
    elif rival.bet:
        # Hands against one dealer tend to win and lose together, so a like bet keeps the lead.
        wanted = rival.bet
    elif hands_left == 1:
        # They bet after us: stay ahead if we both win, whatever they stake.
        wanted = min(_chips(rival), most) - lead + 1
    else:
        wanted = least
    return max(least, min(wanted, most))


def _chips(seat: Seat) -> int:
    return (seat.player.stack_tenths or 0) // TENTHS + (seat.bet or 0)


def _places_left(contest: TournamentTable) -> int:
    """How many of those in this hand can go on. In a play-off, others may be through already."""
    if not contest.play_off:
        return contest.go_on
    return sum(rank.seat in contest.playing for rank in contest.ranking[: contest.go_on])
