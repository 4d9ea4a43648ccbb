"""The dealer and the seats, as rows of a table."""

from dataclasses import dataclass, field

from holecard_client.console.draw.cards import card_row
from holecard_client.console.table.narration import is_broke
from holecard_client.console.table.status import NAME_COLUMNS
from holecard_client.console.text.spans import Line, Span, columns, fit, left, right, shorten
from holecard_client.console.text.words import OUTCOMES, brief_credits, total_name, up_name
from holecard_client.console.tournament.ranking import has_chips, holding, rank_of
from holecard_protocol.cards import Card, count, is_natural, total
from holecard_protocol.credits import TENTHS
from holecard_protocol.table import LOSSES, Hand
from holecard_protocol.view import Seat, TableView

SEAT_ROWS = 9
_PLAYER_COLUMNS = 17
_TOTAL_COLUMNS = 8
_STATUS_COLUMNS = 14
_MOST_CARD_COLUMNS = 32


@dataclass
class _Row:
    player: str
    number: str = ""
    style: str = ""
    acting: bool = False
    cards: list[Card | None] = field(default_factory=list)
    folded: str = ""
    total: str = ""
    bet: str = ""
    status: Span = ("", "")
    net: Span = ("", "")
    credits: str = ""


def seat_table(view: TableView, me: str, width: int, spread: set[int]) -> list[Line]:
    """The dealer's row, the headings, and the seats. Those in `spread` get a row for each hand."""
    dealer = _Row("DEALER", style="strong", cards=dealer_cards(view), status=dealer_status(view))
    dealer.total = total_name(view.dealer) if len(view.dealer) > 1 else ""
    heading = _Row("Player", "#", folded="Cards", total="Total", status=("", "Status"))
    settled = view.phase != "playing" and bool(view.in_round())
    if settled:
        heading.status = ("", "Result")
    if view.settings.stakes:
        heading.bet = "Bet"
        heading.net = ("", "Net" * settled)
        heading.credits = "      " if view.tournament else "Credits"
    else:
        heading.credits = "Won-lost"
    table = [dealer, heading]
    for seat in view.occupied():
        table += _seat_rows(view, seat, me, seat.number in spread)

    names = max(NAME_COLUMNS, *(columns(row.player) for row in table)) + 1
    bets = max(4, *(len(row.bet) for row in table)) + 1 if heading.bet else 0
    nets = max(4, *(len(row.net[1]) for row in table)) + 1 if heading.bet else 0
    stacks = max(len(row.credits) for row in table) + 2
    others = 4 + names + _TOTAL_COLUMNS + bets + 2 + _STATUS_COLUMNS + nets + stacks + 1
    cards = max(6, min(width - others, _MOST_CARD_COLUMNS))
    lines = []
    for row in table:
        held = cards + _TOTAL_COLUMNS - len(row.total)
        shown = [("", row.folded)] if row.folded else card_row(row.cards, held)
        line = [
            ("strong", "> " if row.acting else "  "),
            ("dim", f"{row.number:<2}"),
            (row.style, left(row.player, names)),
            *fit(shown, held),
            ("strong" if row.acting or row is dealer else "", row.total),
            ("", right(row.bet, bets) + "  "),
            *fit([row.status], _STATUS_COLUMNS),
            (row.net[0], right(row.net[1], nets)),
            ("", right(row.credits, stacks)),
        ]
        lines.append([("dim", text) for _, text in line] if row is heading else line)
    return lines


def dealer_cards(view: TableView) -> list[Card | None]:
    return [*view.dealer, None] if len(view.dealer) == 1 else [*view.dealer]


def dealer_status(view: TableView) -> Span:
    if len(view.dealer) < 2:
        return "", f"shows {up_name(view.dealer[0])}" if view.dealer else ""
    if is_natural(view.dealer):
        return "strong", "BLACKJACK"
    if total(view.dealer) > 21:
        return "strong", "BUST"
    if view.phase == "playing":
        return "", "playing"
    points, soft = count(view.dealer)
    # With no hand left to beat, the dealer stops short of the total that the rules stand on.
    short = points < 17 or (points == 17 and soft and view.rules.dealer_hits_soft_17)
    return "", "did not draw" if short else "stands"


def player_label(view: TableView, seat: Seat, me: str) -> str:
    player = seat.player
    tags = {
        "you": player.id == me,
        seat.presence: seat.presence != "here",
        "host": player.id == view.host,
    }
    tag = next((f" ({tag})" for tag, fits in tags.items() if fits), "")
    return shorten(player.name, min(NAME_COLUMNS, _PLAYER_COLUMNS - len(tag))) + tag


def hand_status(view: TableView, seat: Seat, index: int, me: str) -> Span:
    hand = seat.hands[index]
    asked = seat.decision
    if hand.outcome:
        word = OUTCOMES[hand.outcome]
        style = "loss" if hand.outcome in LOSSES else "" if hand.outcome == "push" else "win"
        return style, word + (", doubled" if hand.doubled and len(word) < 6 else _insured(seat))
    if asked and asked.hand == index:
        if seat.presence == "away":
            return "notice", "reconnecting"
        if seat.player.id == me:
            return "turn", "YOUR TURN" if asked.kind == "turn" else "YOUR CALL"
        return "strong", "playing" if asked.kind == "turn" else "deciding"
    points = total(hand.cards)
    states = {
        ("win", "even money"): hand.even_money,
        ("loss", "surrendered"): hand.surrendered,
        ("loss", "bust"): points > 21,
        ("win", "BLACKJACK"): is_natural(hand.cards, split=len(seat.hands) > 1),
        ("", "doubled"): hand.doubled,
        ("", "stood"): hand.stood or points == 21 or len(view.dealer) > 1,
        ("notice", "reconnecting"): seat.presence == "away",
        ("dim", "next"): asked is not None and asked.hand < index,
    }
    style, word = next((state for state, holds in states.items() if holds), ("dim", "waiting"))
    return style, word + _insured(seat) * (len(word) < 9)


def net_span(tenths: int | None) -> Span:
    if tenths is None:
        return "", ""
    return "win" if tenths > 0 else "loss" if tenths else "", brief_credits(tenths, signed=True)


def _insured(seat: Seat) -> str:
    return ", ins." if seat.insurance_tenths else ""


def _bet(*hands: Hand) -> str:
    return brief_credits(sum(hand.bet or 0 for hand in hands) * TENTHS)


def _seat_rows(view: TableView, seat: Seat, me: str, spread: bool) -> list[_Row]:
    player = seat.player
    turn = seat.decision if view.phase == "playing" else None
    rows = [
        _Row(
            f"  hand {index + 1}",
            acting=turn is not None and turn.kind == "turn" and turn.hand == index,
            cards=[*hand.cards],
            total=total_name(hand.cards),
            bet=_bet(hand),
            status=hand_status(view, seat, index, me),
            net=net_span(hand.net_tenths if len(seat.hands) > 1 else seat.net_tenths),
        )
        for index, hand in enumerate(seat.hands)
    ]
    if not rows:
        bet = brief_credits(seat.bet * TENTHS) if seat.bet else ""
        rows = [_Row("", bet=bet, status=_between_rounds(view, seat))]
    elif len(rows) > 1 and not spread:
        rows = [_folded(seat)]
    first = rows[0]
    first.player = player_label(view, seat, me)
    first.number = str(seat.number + 1)
    first.style = "you" if player.id == me else ""
    if contest := view.tournament:  # its chips are in the ranking
        first.credits = "button" * (seat.number == contest.button and not contest.finished)
        first.acting |= seat.decision is not None and seat.decision.kind == "bet"
    elif view.settings.stakes:
        first.credits = brief_credits(player.stack_tenths or 0)
    else:
        first.credits = f"{player.won}-{player.lost}"
    return rows


def _folded(seat: Seat) -> _Row:
    totals = ["bust" if total(hand.cards) > 21 else str(total(hand.cards)) for hand in seat.hands]
    words = [OUTCOMES[hand.outcome] for hand in seat.hands if hand.outcome]
    status = "/".join(words)
    if len(status) > _STATUS_COLUMNS:
        status = f"won {sum(word.isupper() for word in words)} of {len(words)}"
    return _Row(
        "",
        folded=" / ".join(totals),
        bet=_bet(*seat.hands),
        status=("", status or "split"),
        net=net_span(seat.net_tenths),
    )


def _between_rounds(view: TableView, seat: Seat) -> Span:
    if (contest := view.tournament) and seat.number not in contest.playing:
        rank = rank_of(view, seat.player.id)
        return "dim", holding(rank) if rank and not has_chips(rank) else ""
    states = {
        ("notice", "reconnecting"): seat.presence == "away",
        ("dim", "sitting out"): seat.sitting_out,
        ("", "bet is in" if seat.bet else "ready"): seat.ready,
        ("dim", "below minimum" if seat.player.stack_tenths else "out of credits"): is_broke(
            view, seat
        ),
        ("dim", "betting"): seat.decision is not None and seat.decision.kind == "bet",
    }
    return next(
        (state for state, holds in states.items() if holds),
        ("dim", "waiting" if view.tournament else "next round"),
    )
