"""What the table is waiting for, and what you can do about it."""

from holecard_client.console.draw.frame import Choice
from holecard_client.console.input.intents import LETTERS, Question
from holecard_client.console.table.model import Table
from holecard_client.console.table.narration import (
    dealer_result,
    is_broke,
    is_paused_by_host,
    seat_result,
)
from holecard_client.console.text.spans import Span, shorten
from holecard_client.console.text.words import total_name, up_name
from holecard_client.console.tournament import ranking
from holecard_protocol.credits import TENTHS, format_credits
from holecard_protocol.table import Hand
from holecard_protocol.tournament import TournamentTable
from holecard_protocol.view import Seat, TableView

NAME_COLUMNS = 12
PLACE_IS_HELD = "Your place is held, and the table bets the minimum for you until you are back. "


def headline(table: Table) -> Span:
    view = table.view
    seat = table.seat
    if table.trouble:
        return "alarm", table.trouble
    if view.tournament and (said := _tournament_headline(table, view.tournament)):
        return said
    if table.asks_count:
        last = f"You {seat_result(seat)}. " if seat and seat.hands else ""
        return "turn", f"{last}WHAT IS THE RUNNING COUNT?"
    if view.paused and table.deal_held and not table.waits_for_enter:
        return "notice", "The next deal waits for you."
    if view.paused and not table.deal_held:
        return "notice", "PAUSED by the host. The clocks stand still."
    if seat and seat.decision and seat.decision.kind in ("turn", "offer") and seat.hands:
        return "turn", _asking(table, seat)
    if view.phase == "playing":
        if acting := table.acting:
            return "", f"{shorten(acting.player.name, NAME_COLUMNS)} is playing."
        if any(other.decision for other in view.occupied()):
            return "", "Waiting for the others to answer."
        return "", "The dealer plays."
    if seat and seat.hands and not seat.ready:
        result = seat_result(seat)
        style = {"won": "win", "lost": "loss"}.get(result.partition(" ")[0], "strong")
        return style, f"YOU {result.upper()}{_running(seat)}."
    if view.phase == "shuffling":
        return "", "Shuffling."
    if seat and seat.ready:
        return "", f"Your bet of {seat.bet:,} is in." if seat.bet else "You are ready."
    if seat and seat.decision:
        return "strong", "PLACE YOUR BET." if view.settings.stakes else "READY?"
    return "", "Taking bets." if view.settings.stakes else "Between rounds."


def choices(table: Table) -> list[Choice]:
    view = table.view
    seat = table.seat
    if table.trouble:
        return []
    if view.tournament:
        return _tournament_choices(table, view.tournament)
    if table.asks_count:
        return [("", "Type the running count."), ("?", "Tell me")]
    if view.paused and table.deal_held and not table.waits_for_enter:
        return [("Enter", "Go on")]
    if view.paused and not table.deal_held:
        return [("/resume", "Go on")] if table.in_charge else []
    if not seat:
        if table.waiting:
            return [("", "You get a seat when this round ends.")]
        return [("", "You are watching."), ("/sit", "Take a seat"), ("/lobby", "Leave")]
    if question := table.question:
        return _answers(question, seat)
    if seat.sitting_out:
        return [("", "You are sitting out."), ("/in", "Deal me in")]
    if (stakes := view.settings.stakes) and is_broke(view, seat):
        plight = "You are out of credits."
        rebuy = f"Start again with {stakes.starting_credits:,}"
        if left := seat.player.stack_tenths:
            plight = f"You have {format_credits(left)}, and the minimum bet is {stakes.min_bet:,}."
            rebuy = f"Add {stakes.starting_credits:,}"
        return [("", plight), ("/rebuy", rebuy) if stakes.rebuys else ("/lobby", "Leave")]
    if view.closing:
        return [("", "The table closes after this round.")]
    if view.phase == "playing" and not seat.hands:
        return [("", "You are dealt in next round.")]
    return []


def awaited(table: Table) -> str:
    """Who else has yet to bet or to say that they are ready."""
    seats = [s for s in table.view.occupied() if s.decision and s is not table.seat]
    if table.view.phase != "betting" or not seats or table.view.tournament:
        return ""
    names = [shorten(seat.player.name, NAME_COLUMNS) for seat in seats]
    return f"Waiting for {', '.join(names) if len(names) < 4 else f'{len(names)} others'}"


def has_bet(view: TableView, seat: Seat | None) -> bool:
    """Whether the seat has credits on the hand in play, or on the next deal."""
    return bool(seat and (seat.bet or (view.phase == "playing" and _staked_tenths(seat))))


def leaving_warning(table: Table | None, *, seat_is_kept: bool = False) -> str:
    """What leaving now would put at risk, to go before a question. Empty if nothing."""
    seat = table.seat if table else None
    if not table or not seat:
        return ""
    if contest := table.view.tournament:
        rank = ranking.rank_of(table.view, table.me)
        return PLACE_IS_HELD if rank and ranking.has_chips(rank) and not contest.finished else ""
    if table.view.phase == "playing" and (tenths := _staked_tenths(seat)):
        fate = "is saved" if seat_is_kept else "will stand"
        return f"You have {format_credits(tenths)} at stake, and your hand {fate}. "
    if seat.bet:
        fate = "is saved" if seat_is_kept else "comes back, unless the cards are dealt first"
        return f"Your bet of {seat.bet:,} {fate}. "
    return ""


def hand_left_behind(table: Table) -> str:
    """What became of the credits that you had at stake as you left. Empty if you had none."""
    if table.view.tournament:
        return ""
    for view in list(table.rounds)[-1:]:
        seat = view.seat_of(table.me)
        if seat and seat.presence == "left" and _staked_tenths(seat):
            stack = format_credits(seat.player.stack_tenths or 0)
            return (
                f"The dealer {dealer_result(view)}, and you {seat_result(seat)} on the hand that "
                f"you left. You have {stack} at that table."
            )
    seat = table.seat
    if seat and table.view.phase == "playing" and (tenths := _staked_tenths(seat)):
        return (
            f"You left a hand with {format_credits(tenths)} at stake. It stands, and its result "
            f"goes to your credits at table {table.view.code}."
        )
    return ""


def result_on_return(left: TableView, table: Table) -> str:
    """How the hand that you left in play ended, if you are back at its table."""
    before = left.seat_of(table.me)
    now = None if table.view.tournament else table.seat
    if left.id != table.view.id or left.phase != "playing" or not (before and before.hands and now):
        return ""
    played = [seat.player.won + seat.player.lost + seat.player.pushed for seat in (before, now)]
    if now.player.net_tenths is None or played[1] - played[0] != len(before.hands):
        return ""
    net = format_credits(now.player.net_tenths - (before.player.net_tenths or 0), signed=True)
    return f"The hand that you left in round {left.round} came to {net}."


def _tournament_headline(table: Table, contest: TournamentTable) -> Span | None:
    view = table.view
    seat = table.seat
    if contest.finished:
        mine = ranking.rank_of(view, table.me)
        return "win" if mine and mine.goes_on else "strong", ranking.outcome(contest, mine)
    if is_paused_by_host(view):
        return "notice", "PAUSED by the host. The clocks stand still."
    if view.paused:
        return "notice", "The table waits for its players to come back."
    if view.phase == "playing":
        return None
    last = f"You {seat_result(seat)}. " if seat and seat.hands and not seat.ready else ""
    climax = f"{ranking.climax(contest)}: " if ranking.climax(contest) else ""
    bettor = next((other for other in view.occupied() if other.decision), None)
    if bettor and bettor is seat:
        return "turn", f"{last}{climax}YOUR BET"
    if bettor:
        return "", f"{last}{climax}{shorten(bettor.player.name, NAME_COLUMNS)} is betting."
    return "", last + ("Shuffling." if view.phase == "shuffling" else "The next hand is coming.")


def _tournament_choices(table: Table, contest: TournamentTable) -> list[Choice]:
    seat = table.seat
    rank = ranking.rank_of(table.view, table.me)
    others = ("/lobby", "See the other tables" if contest.tables > 1 else "Leave the table")
    if is_paused_by_host(table.view):
        return [("", "The host goes on with /resume.")]
    if contest.finished or table.view.paused:
        return []
    if not seat or not rank:
        return [("", "You are watching."), others]
    if question := table.question:
        return [choice for choice in _answers(question, seat) if choice[0] not in ("?", "/out")]
    if not ranking.has_chips(rank):
        return [("", "You have too few chips to bet. Stay and watch, or"), others]
    if seat.sitting_out:
        return [("", "The table bets the minimum and stands for you."), ("/in", "Play again")]
    return [("", "You are not in this play-off.")] if seat.number not in contest.playing else []


def _staked_tenths(seat: Seat) -> int:
    return sum(hand.bet or 0 for hand in seat.hands) * TENTHS + (seat.insurance_tenths or 0)


def _running(seat: Seat) -> str:
    player = seat.player
    if player.net_tenths is None:
        return f" (so far {player.won} won, {player.lost} lost)"
    if not player.net_tenths:
        return " (even so far)"
    way = "up" if player.net_tenths > 0 else "down"
    return f" ({format_credits(abs(player.net_tenths))} {way} so far)"


def hand_asked(seat: Seat) -> Hand:
    return seat.hands[seat.decision.hand % len(seat.hands) if seat.decision else 0]


def _asking(table: Table, seat: Seat) -> str:
    assert seat.decision
    up = up_name(table.view.dealer[0]) if table.view.dealer else "card"
    facing = f"{total_name(hand_asked(seat).cards)} against the dealer's {up}"
    if seat.decision.kind == "offer":
        return f"{Question(seat.decision).offer.replace('_', ' ').upper()}? You have {facing}"
    which = f", hand {seat.decision.hand + 1} of {len(seat.hands)}" if len(seat.hands) > 1 else ""
    return f"YOUR TURN{which}: {facing}"


def _answers(question: Question, seat: Seat) -> list[Choice]:
    asked = question.asked
    if asked.kind == "ready":
        return [("Enter", "Deal now"), ("/out", "Sit out"), ("/lobby", "Other tables")]
    if asked.kind == "bet":
        again = " again" if question.usual_bet == question.last_bet else ""
        return [
            ("Enter", f"Bet {question.usual_bet:,}{again}"),
            ("", f"or type {question.min_bet:,} to {question.max_bet:,}, min, half, all"),
            ("/out", "Sit out"),
        ]
    bet_tenths = (hand_asked(seat).bet or 0) * TENTHS if seat.hands else 0
    whole = format_credits(bet_tenths)
    half = format_credits(bet_tenths // 2)
    costs = {
        "double": f" ({whole} more)",
        "split": f" ({whole} more)",
        "surrender": f" ({half} back)",
        "insurance": f" ({half} more, pays 2:1)",
        "even_money": f" (win {whole} now)",
    }
    if not bet_tenths:
        costs = {}
    elif len(asked.actions) == len(LETTERS):  # all five fit on a row only in short
        costs = {"double": f" (+{whole})", "split": f" (+{whole})", "surrender": f" (-{half})"}
    if asked.kind == "offer":
        offer = question.offer
        take = "Surrender" if offer == "surrender" else f"Take {offer.replace('_', ' ')}"
        return [("y", take + costs.get(offer, "")), ("n", "No, play on"), ("?", "Hint")]
    moves = [move for move in LETTERS if move in asked.actions]
    return [*((LETTERS[m], m.capitalize() + costs.get(m, "")) for m in moves), ("?", "Hint")]
