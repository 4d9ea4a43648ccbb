"""How things stand at a tournament's table, in words: the hand, the cut, and who is ahead."""

from holecard_client.console.text.spans import shorten
from holecard_client.console.text.words import all_of, ordinal
from holecard_protocol.credits import format_credits
from holecard_protocol.text import clean
from holecard_protocol.tournament import PLAY_OFF_HANDS, Rank, TournamentTable
from holecard_protocol.view import TableView

_RIVAL_COLUMNS = 12


def stage_name(contest: TournamentTable) -> str:
    if contest.tables == 1:
        return "The final"
    return f"Stage {contest.stage}, table {contest.number} of {contest.tables}"


def hand_name(contest: TournamentTable) -> str:
    if contest.play_off:
        return f"Play-off hand {contest.play_off}"
    return f"Hand {max(contest.hand, 1)} of {contest.hands}"


def progress(contest: TournamentTable) -> str:
    return "Finished" if contest.finished else hand_name(contest)


def cut_name(contest: TournamentTable) -> str:
    if contest.go_on > 1:
        return f"the top {contest.go_on} go on"
    return "the leader wins" if contest.tables == 1 else "the leader goes on"


def climax(contest: TournamentTable) -> str:
    """What makes this hand special, if anything does."""
    if contest.finished:
        return ""
    return "PLAY-OFF" if contest.play_off else "LAST HAND" * (contest.hand == contest.hands)


def is_ranked(contest: TournamentTable) -> bool:
    """Until a hand is settled, the places only say who has made a decision."""
    return contest.hand > 1 or bool(contest.play_off) or contest.finished


def has_chips(rank: Rank) -> bool:
    return rank.out_hand is None and not rank.withdrawn


def rank_of(view: TableView, player_id: str) -> Rank | None:
    seat = view.seat_of(player_id)
    ranking = view.tournament.ranking if view.tournament and seat else ()
    return next((rank for rank in ranking if seat and rank.seat == seat.number), None)


def holding(rank: Rank) -> str:
    if has_chips(rank):
        return format_credits(rank.chips_tenths)
    return "withdrew" if rank.withdrawn else "out"


def ranking_sentence(contest: TournamentTable) -> str:
    ranks = [f"{ordinal(r.place)} {clean(r.name)}, {holding(r)}" for r in contest.ranking]
    return f"{'; '.join(ranks)}."


def position(contest: TournamentTable, mine: Rank | None) -> str:
    """The cut, and how far you are from it."""
    cut = f"{cut_name(contest).capitalize()}."
    if contest.finished:
        return outcome(contest, mine)
    if contest.play_off:
        return "From fresh chips: the most after this hand ranks highest."
    if not mine or not is_ranked(contest):
        return cut
    if mine.withdrawn:
        return f"You have withdrawn. {cut}"
    if mine.out_hand:
        return f"You went out on hand {mine.out_hand}. {cut}"
    if not mine.decided:
        return f"You rank last until you make a decision. {cut}"
    return f"You are {ordinal(mine.place)}{_margin(contest, mine)}. {cut}"


def _margin(contest: TournamentTable, mine: Rank) -> str:
    """Against the one whom you must pass, or who must pass you."""
    others = [rank for rank in contest.ranking if rank.seat != mine.seat]
    rival = next(iter(others[contest.go_on - 1 :]), None)
    if not rival or not has_chips(rival) or not rival.decided:
        return ""
    name = shorten(rival.name, _RIVAL_COLUMNS)
    lead_tenths = mine.chips_tenths - rival.chips_tenths
    if not lead_tenths:
        return f", level with {name}"
    way = "ahead of" if lead_tenths > 0 else "behind"
    return f", {format_credits(abs(lead_tenths))} {way} {name} in {ordinal(rival.place)}"


def outcome(contest: TournamentTable, mine: Rank | None) -> str:
    """Who goes on from a table that has finished."""
    through = [rank for rank in contest.ranking if rank.goes_on]
    names = [clean(rank.name) for rank in through if rank != mine]
    by_lot = " Lots settled the tie." * contest.lots
    if mine in through:
        won = "YOU WIN THE TOURNAMENT!" if contest.tables == 1 else "YOU GO ON!"
        return f"{won}{f' So does {all_of(names)}.' if names else ''}{by_lot}"
    verb = "wins the tournament" if contest.tables == 1 else "go on" if names[1:] else "goes on"
    here = " at this table" * (contest.tables > 1)
    yours = f" You came {ordinal(mine.place)}{here}." if mine else ""
    return f"{all_of(names) or 'Nobody'} {verb}.{by_lot}{yours}"


def announcement(contest: TournamentTable, mine: Rank | None) -> str:
    """What to call out before the last hand, or a hand of a play-off."""
    if not contest.play_off:
        return "LAST HAND. After it, the chips decide." if climax(contest) else ""
    tied = [rank for rank in contest.ranking if rank.seat in contest.playing]
    names = all_of(["you" if rank == mine else clean(rank.name) for rank in tied])
    prize = "the title" if contest.tables == 1 else "a place in the next stage"
    last = " If it is still a tie, lots are drawn." * (contest.play_off == PLAY_OFF_HANDS)
    return f"PLAY-OFF for {prize}, between {names}: one hand, from fresh chips.{last}"
