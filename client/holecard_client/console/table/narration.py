"""One sentence for each thing that happens at a table."""

from dataclasses import dataclass

from holecard_client import events as e
from holecard_client.console.text.words import OUTCOMES, card_name, card_names, counted, total_name
from holecard_client.console.tournament import ranking
from holecard_protocol.cards import is_natural, total
from holecard_protocol.credits import TENTHS, format_credits
from holecard_protocol.table import LOSSES, Hand, Player
from holecard_protocol.text import clean
from holecard_protocol.tournament import TournamentTable
from holecard_protocol.view import Seat, TableView

_TIMEOUTS_TO_SIT_OUT = 2
_DEPARTURES = {
    "expired": "did not come back, and lost the seat",
    "idle": "sat out too long, and lost the seat",
    "removed": "was removed by the server's operator",
}
_CLOSINGS = {
    "host": "The host is closing the table.",
    "operator": "The server's operator is closing the table.",
    "changed": "The server's operator has changed this table. It closes, and opens again at once.",
    "fault": "The table has met a fault, and must close.",
}


@dataclass(frozen=True)
class Note:
    """A line of the chat: the table's own, or what a `speaker` said."""

    text: str
    style: str = ""
    speaker: str | None = None
    drawn: bool = False  # the full screen shows this anyway, and leaves it out of the chat
    lasting: bool = False  # in the lobby, which has no chat, it stays up until a key is pressed

    def __str__(self) -> str:
        return f"* {self.text}" if self.speaker is None else f"{self.speaker}: {self.text}"


def narrate(view: TableView, event: e.Event, me: str) -> list[Note]:
    """What to say of `event`, which `view` already reflects."""
    if view.tournament and (notes := _of_tournament(view, view.tournament, event, me)) is not None:
        return notes
    if isinstance(event, e.Dealt):
        hands = [
            f"{_who(seat.player, me)} got {_cards(seat.hands[0])}." for seat in view.in_round()
        ]
        opening = f"{round_name(view)}. Dealer shows {card_name(event.up)}."
        return [Note(text, drawn=True) for text in (opening, *hands)]
    if isinstance(event, e.Settled):
        return _results(view, me)
    if isinstance(event, e.Moved):
        seat = view.seat(event.seat)
        late = "ran out of time and " if event.timeout and _was_awaited(view, seat) else ""
        routine = event.action in ("hit", "stand", "decline") and not late
        return [Note(f"{_who(seat.player, me)} {late}{_move(seat, event)}.", drawn=routine)]
    if drawn := _routine(view, event, me):
        return [Note(drawn, drawn=True)]
    text = _of_seats(view, event, me) or _of_table(view, event, me)
    return [Note(text)] if text else []


def round_name(view: TableView) -> str:
    contest = view.tournament
    if contest and contest.play_off:
        return ranking.hand_name(contest)
    return f"{'Hand' if contest else 'Round'} {view.round}"


def dealer_result(view: TableView) -> str:
    points = total(view.dealer)
    if is_natural(view.dealer):
        return "has blackjack"
    return f"busts with {points}" if points > 21 else f"has {points}"


def seat_result(seat: Seat) -> str:
    """How a settled seat did, to follow a name: `won 60`, `lost`, `won 1 hand and lost 1`."""
    if seat.net_tenths:
        return f"{'won' if seat.net_tenths > 0 else 'lost'} {format_credits(abs(seat.net_tenths))}"
    verbs = [
        "lost" if hand.outcome in LOSSES else "pushed" if hand.outcome == "push" else "won"
        for hand in seat.hands
    ]
    if seat.net_tenths == 0 and set(verbs) != {"pushed"}:
        return "broke even"
    if len(verbs) == 1:
        return verbs[0]
    return ", ".join(
        f"{verb} {counted(verbs.count(verb), 'hand')}" for verb in dict.fromkeys(verbs)
    )


def _was_awaited(view: TableView, seat: Seat) -> bool:
    return seat.presence != "left" and not (view.tournament and seat.sitting_out)


def _who(player: Player, me: str) -> str:
    return "You" if player.id == me else clean(player.name)


def _cards(hand: Hand) -> str:
    bust = ", bust" if total(hand.cards) > 21 else ""
    return f"{card_names(hand.cards)} ({total_name(hand.cards)}{bust})"


def _move(seat: Seat, event: e.Moved) -> str:
    hand = seat.hands[event.hand]
    which = f" hand {event.hand + 1}" if len(seat.hands) > 1 else ""
    points = total_name(hand.cards) + (", bust" if total(hand.cards) > 21 else "")
    match event.action:
        case "hit" | "double":
            verb = "hit" if event.action == "hit" else "doubled"
            return f"{verb}{which} and drew {card_names(event.cards)}: {points}"
        case "stand":
            return f"stood{which} on {points}"
        case "split":
            return f"split into {_cards(hand)} and {_cards(seat.hands[event.hand + 1])}"
        case "surrender":
            return f"surrendered{which}"
        case "decline":
            return "declined"
    return f"took {event.action.replace('_', ' ')}"


def _results(view: TableView, me: str) -> list[Note]:
    dealer = f"{round_name(view)}: dealer {dealer_result(view)}."
    mine = view.seat_of(me)
    notes = [Note(f"{dealer} You {seat_result(mine)}." if mine and mine.hands else dealer)]
    for seat in view.in_round():
        hands = ", ".join(
            f"{OUTCOMES[hand.outcome].lower()} on {total_name(hand.cards)}"
            for hand in seat.hands
            if hand.outcome
        )
        text = f"{'Your result' if seat is mine else clean(seat.player.name)}: {hands}."
        if seat.net_tenths is not None:
            net = format_credits(seat.net_tenths, signed=True)
            text += f" Net {net}, leaving {format_credits(seat.player.stack_tenths or 0)}."
        notes.append(Note(text, drawn=True))
    stakes = view.settings.stakes
    for seat in view.in_round():
        if view.tournament and is_broke(view, seat) and not view.tournament.play_off:
            verb = "are" if seat is mine else "is"
            notes.append(Note(f"{_who(seat.player, me)} {verb} out, with too few chips to bet."))
        elif stakes and is_broke(view, seat) and not view.tournament:
            plight = "ran out of credits."
            if left := seat.player.stack_tenths:
                plight = f"cannot make the minimum bet, with {format_credits(left)} left."
            rebuy = f" /rebuy brings {stakes.starting_credits:,}{' more' if left else ''}."
            notes.append(Note(f"{_who(seat.player, me)} {plight}{rebuy if stakes.rebuys else ''}"))
    return notes


def is_broke(view: TableView, seat: Seat) -> bool:
    stakes = view.settings.stakes
    staked = seat.ready or (view.phase == "playing" and seat.hands)
    return bool(stakes and not staked and (seat.player.stack_tenths or 0) < stakes.min_bet * TENTHS)


def is_paused_by_host(view: TableView) -> bool:
    """A tournament's table also pauses by itself, but only while all its people are away."""
    return view.paused and any(s.presence == "here" and not s.player.bot for s in view.occupied())


def _of_tournament(
    view: TableView, contest: TournamentTable, event: e.Event, me: str
) -> list[Note] | None:
    """None for an event that means the same at any table."""
    match event:
        case e.BettingOpened():
            return opening_notes(view, contest, me)
        case e.Ranked() if contest.finished:
            outcome = ranking.outcome(contest, ranking.rank_of(view, me))
            return [Note(ranking.ranking_sentence(contest), drawn=True), Note(outcome, "notice")]
        case e.Paused(paused=True) if not is_paused_by_host(view):
            return [Note("The table waits for its players.")]
        case e.Closing():
            return [Note("The tournament is cancelled.")] * (event.reason == "cancelled")
        case e.BetPlaced(timeout=True) if _was_awaited(view, view.seat(event.seat)):
            who = _who(view.seat(event.seat).player, me)
            return [Note(f"{who} ran out of time, and bet the minimum.")]
        case e.SatOut() if view.seat(event.seat).player.id == me:
            away = "The table plays your hands until you type /in."
            return [Note(away if event.out else "You are back in.", "notice")]
        case e.SatOut():
            who = _who(view.seat(event.seat).player, me)
            return [Note(f"The table plays for {who}." if event.out else f"{who} plays again.")]
        case e.PresenceChanged(reason="withdrawn"):
            return [Note(f"{_who(view.seat(event.seat).player, me)} withdrew.")]
    return None


def opening_notes(view: TableView, contest: TournamentTable, me: str) -> list[Note]:
    """What a player needs to know before betting on a tournament's hand."""
    mine = ranking.rank_of(view, me)
    holder = view.seats[contest.button] if contest.button < len(view.seats) else None
    button = f" {_who(holder.player, me)} will bet first." if holder else ""
    texts = [f"{ranking.hand_name(contest)}.{button}"]
    if ranking.is_ranked(contest) and not contest.play_off:
        texts.append(ranking.ranking_sentence(contest))
    notes = [Note(text, drawn=True) for text in (*texts, ranking.position(contest, mine))]
    announcement = ranking.announcement(contest, mine)
    return [*notes, Note(announcement, "notice")] if announcement else notes


def _routine(view: TableView, event: e.Event, me: str) -> str | None:
    match event:
        case e.BetPlaced(amount=int(amount)):
            return f"{_who(view.seat(event.seat).player, me)} bet {amount:,}."
        case e.HoleTurned():
            return f"Dealer turns over {card_name(event.card)}: {total_name(view.dealer)}."
        case e.DealerDrew(discarded=False):
            return f"Dealer draws {card_name(event.card)}: {total_name(view.dealer)}."
    return None


def _of_seats(view: TableView, event: e.Event, me: str) -> str | None:
    if not isinstance(event, e.Sat | e.PresenceChanged | e.SatOut | e.Rebought | e.Passed):
        return None
    seat = view.seat(event.seat)
    who = _who(seat.player, me)
    match event:
        case e.Sat():
            return f"{who} took seat {event.seat + 1}."
        case e.PresenceChanged(presence="away", reason=None):
            return f"{who} lost the connection. The seat is held."
        case e.PresenceChanged(presence="here"):
            return f"{who} came back."
        case e.PresenceChanged(reason="removed") if seat.player.id == me:
            return None  # you are told why
        case e.PresenceChanged() if event.reason != "kicked":
            return f"{who} {_DEPARTURES.get(event.reason or '', 'left the table')}."
        case e.SatOut(out=True) if seat.timeouts >= _TIMEOUTS_TO_SIT_OUT:
            way_back = " Type /in to play on." if seat.player.id == me else ""
            return f"{who} ran out of time twice in a row, and will be dealt no cards.{way_back}"
        case e.SatOut():
            return f"{who} {'sat out' if event.out else 'will be dealt in again'}."
        case e.Rebought() if stakes := view.settings.stakes:
            more = event.stack_tenths > stakes.starting_credits * TENTHS
            in_all = f", which makes {format_credits(event.stack_tenths)}" if more else ""
            return f"{who} bought back in with {stakes.starting_credits:,}{in_all}."
        case e.Passed(timeout=True):
            return f"{who} did not bet in time, and will miss this round."
    return None


def _of_table(view: TableView, event: e.Event, me: str) -> str | None:
    match event:
        case e.Peeked():
            return f"Dealer peeks: {'blackjack' if event.natural else 'no blackjack'}."
        case e.DealerDrew():
            return f"SECOND CHANCE: dealer throws away {card_name(event.card)}, a bust."
        case e.Voided():
            return "The round is void, and every bet goes back."
        case e.Shuffled():
            return f"Shoe {event.shoe} is shuffled.{_omissions(view, event)}"
        case e.ShoeRefilled():
            return "The shoe ran dry, and was refilled."
        case e.HostChanged(player=str(player)) if host := view.seat_of(player):
            return "You are the host." if player == me else f"{_who(host.player, me)} is the host."
        case e.Paused():
            return "The host paused the game." if event.paused else "The game goes on."
        case e.Kicked():
            return f"The host removed {clean(event.name)} from the table."
        case e.Renamed():
            return f"{clean(event.was)} is now called {clean(event.name)}."
        case e.Muted():
            return f"The host {'muted' if event.muted else 'unmuted'} {clean(event.name)}."
        case e.MinimumChanged():
            return f"The minimum bet is now {event.min_bet:,}."
        case e.BotsWanted():
            return f"The host asked for {counted(event.count, 'house bot')}."
        case e.Closing():
            return _CLOSINGS.get(event.reason, "The table is closing.")
    return None


def _omissions(view: TableView, event: e.Shuffled) -> str:
    silent = {share.seat for share in event.shares if share.entropy is None}
    names = [clean(seat.player.name) for seat in view.occupied() if seat.number in silent]
    return f" No entropy came from {', '.join(names)}." if names else ""
