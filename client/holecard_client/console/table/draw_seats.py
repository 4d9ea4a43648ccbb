"""The dealer and the seats, as rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from holecard_client.console.draw.cards import card_row
from holecard_client.console.draw.space import Want, share
from holecard_client.console.table.narration import is_broke
from holecard_client.console.table.status import NAME_COLUMNS
from holecard_client.console.text.spans import (
    Line,
    Span,
    columns,
    fit,
    left,
    length,
    right,
    shorten,
)
from holecard_client.console.text.words import (
    OUTCOMES,
    brief_credits,
    card_names,
    ordinal,
    rank,
    total_name,
    up_name,
)
from holecard_client.console.tournament.ranking import has_chips, holding, rank_of
from holecard_protocol.cards import Card, count, is_natural, total
from holecard_protocol.credits import TENTHS
from holecard_protocol.table import LOSSES, Hand
from holecard_protocol.view import Seat, TableView

_PLAYER_COLUMNS = 17
_STATUS_COLUMNS = 14
_SHORTER = {
    "BLACKJACK": "BJ",
    "CHARLIE": "WIN",
    "YOUR TURN": "TURN",
    "YOUR CALL": "CALL",
    "below minimum": "broke",
    "bet is in": "in",
    "betting": "bets",
    "deciding": "...",
    "did not draw": "stays",
    "doubled": "dbl",
    "even money": "1:1",
    "next round": "next",
    "out of credits": "broke",
    "playing": "plays",
    "reconnecting": "away",
    "sitting out": "out",
    "surrender": "surr.",
    "surrendered": "surr.",
    "waiting": "",
    "withdrew": "out",
}


@dataclass
class _Row:
    seat: Seat | None = None  # on its first row
    label: str = ""  # on any other
    acting: bool = False
    hands: Sequence[Sequence[Card | None]] = field(default_factory=list)
    total: str = ""
    status: Span = ("", "")
    bet: Span = ("", "")
    net: Span = ("", "")
    credits: str = ""
    short_status: str = ""  # if it has one of its own


class Seats:
    """The rows of the dealer and the seats, with the columns that `width` has room for.

    With `chips`, a tournament's rows stand in for its ranking: they have the chips and new bets.
    """

    def __init__(self, view: TableView, me: str, width: int, *, chips: bool = False) -> None:
        self._view = view
        self._me = me
        self._width = width
        self._chips = chips
        self._settled = view.phase != "playing" and bool(view.in_round())
        self._rows = {seat.number: self._seat_rows(seat) for seat in view.occupied()}
        self._given = share(width - 1, *self._wants())

    @property
    def shows_credits(self) -> bool:
        return bool(self._given["credits"])

    def dealer(self) -> Line:
        view = self._view
        points = total_name(view.dealer) if len(view.dealer) > 1 else ""
        row = _Row(None, "DEALER", False, [dealer_cards(view)], points, dealer_status(view))
        return self._line(row, "strong")

    def heading(self) -> Line:
        given = self._given
        words = ("Result", "Last") if self._settled else ("Status", "Now")
        cells = [
            " " * given["mark"],
            left("#", given["number"]),
            left("Player", given["name"]),
            "Cards" + right("Total" * (given["cards"] > 11), given["cards"] - 5),
            right("Bet", given["bet"]) + " " * given["gap"],
            left(words[given["status"] < 6], given["status"]),
            right("Net" * self._settled, given["net"]),
            right(self._credits_heading(), given["credits"]),
        ]
        return [("dim", "".join(cells))]

    def of(self, seat: Seat, *, spread: bool = True) -> list[Line]:
        """A row for each hand or, unless they are `spread`, one for them all."""
        rows = self._rows[seat.number]
        return [self._line(row) for row in (rows if spread or len(rows) == 1 else [_folded(rows)])]

    def _credits_heading(self) -> str:
        if self._view.tournament:
            return "Chips" * self._chips
        whole, short = ("Credits", "Has") if self._view.settings.stakes else ("Won-lost", "W-L")
        return whole if len(whole) < self._given["credits"] else short

    def _wants(self) -> list[Want]:
        view = self._view
        rows = [row for some in self._rows.values() for row in some]
        dealer = _Row(hands=[dealer_cards(view)], total="00")
        longest = max(_bare_columns(row) for row in [dealer, *rows])
        others = [seat.player.name for seat in view.occupied() if seat.player.id != self._me]
        names = 1 + max([6, *(length([("", name)]) for name in others)])
        labels = [columns(player_label(view, seat, self._me)) for seat in view.occupied()]
        stakes = view.settings.stakes is not None
        bet = ("bet", stakes * (1 + max([3, *(len(row.bet[1]) for row in rows)])))
        net = ("net", stakes * (1 + max([3, *(len(row.net[1]) for row in rows)])))
        credits = ("credits", 1 + max([3, *(len(row.credits) for row in rows)]))
        amount, other = (net, bet) if self._settled and not self._chips else (bet, net)
        return [
            ("mark", 1),
            ("name", 7),
            ("gap", 1),
            ("status", 5),
            ("cards", 0, 12),
            *([credits, amount] if self._chips else [amount]),
            ("cards", 0, longest),
            ("status", 9),
            ("cards", 0, 14),
            ("name", 0, min(names, 8)),
            credits if self._chips or not view.tournament else ("credits", 0),
            ("name", 0, min(names, 10)),
            ("cards", 0, 17),
            other,
            ("name", 0, min(names, NAME_COLUMNS + 1)),
            ("status", _STATUS_COLUMNS),
            ("mark", 2),
            ("name", 1 + max([NAME_COLUMNS, *labels])),
            ("number", 2),
            ("credits", max(credits[1] + 1, 9 if stakes else 10)),
            ("gap", 2),
            ("bet", stakes * 5),
            ("net", stakes * 5),
            ("cards", 0, 40),
        ]

    def _line(self, row: _Row, style: str = "") -> Line:
        given = self._given
        seat = row.seat
        name = row.label
        if seat:
            name = player_label(self._view, seat, self._me, given["name"] - 1)
            style = "you" if seat.player.id == self._me else ""
        held = given["cards"] - len(row.total)
        status = given["status"]
        rest = [
            (row.net[0], right(row.net[1], given["net"])),
            ("", right(row.credits, given["credits"])),
        ]
        if not seat and style:  # the dealer has no amounts, so may use their columns
            status += length(rest)
            rest = []
        word = brief_status(row.status[1], status)
        return [
            ("strong", left(">" * row.acting, given["mark"])),
            ("dim", left(str(seat.number + 1) if seat else "", given["number"])),
            (style, left(name, given["name"])),
            *fit(_cards(row, held), held),
            ("strong" if row.acting or not rest else "", row.total),
            (row.bet[0], right(row.bet[1], given["bet"])),
            ("", " " * given["gap"]),
            (
                row.status[0],
                left(word if len(word) <= status else row.short_status or word, status),
            ),
            *rest,
        ]

    def _seat_rows(self, seat: Seat) -> list[_Row]:
        view = self._view
        player = seat.player
        turn = seat.decision if view.phase == "playing" else None
        rows = [
            _Row(
                label=f"  hand {index + 1}" if self._width >= 60 else f"  {ordinal(index + 1)}",
                acting=turn is not None and turn.kind == "turn" and turn.hand == index,
                hands=[hand.cards],
                total=total_name(hand.cards),
                bet=("", _bet(hand)),
                status=hand_status(view, seat, index, self._me),
                net=net_span(hand.net_tenths if len(seat.hands) > 1 else seat.net_tenths),
            )
            for index, hand in enumerate(seat.hands)
        ] or [_Row(bet=("", _new_bet(seat)), status=_between_rounds(view, seat))]
        first = rows[0]
        first.seat = seat
        if contest := view.tournament:
            first.credits = "button" * (seat.number == contest.button and not contest.finished)
            first.acting |= seat.decision is not None and seat.decision.kind == "bet"
            if self._chips and (ranked := rank_of(view, player.id)):
                first.credits = brief_credits(ranked.chips_tenths) if has_chips(ranked) else "out"
            if self._chips and view.phase != "playing":
                for row in rows:
                    row.bet = ("", "")
                first.bet = ("turn", "?") if first.acting else ("strong", _new_bet(seat))
        elif view.settings.stakes:
            first.credits = brief_credits(player.stack_tenths or 0)
        else:
            first.credits = f"{player.won}-{player.lost}"
        return rows


def seat_table(view: TableView, me: str, width: int) -> list[Line]:
    """The dealer's row, the headings, and every hand."""
    seats = Seats(view, me, width)
    hands = [line for seat in view.occupied() for line in seats.of(seat)]
    return [seats.dealer(), seats.heading(), *hands]


def brief_status(status: str, width: int) -> str:
    """The fullest form of it that fits."""
    word = status.partition(",")[0]
    return next((form for form in (status, word) if len(form) <= width), _SHORTER.get(word, word))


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


def player_label(view: TableView, seat: Seat, me: str, width: int = _PLAYER_COLUMNS) -> str:
    """The name and what sets the player apart or, where that would leave little of it, the name."""
    player = seat.player
    tags = {
        "you": player.id == me,
        seat.presence: seat.presence != "here",
        "host": player.id == view.host,
    }
    tag = next((f" ({tag})" for tag, fits in tags.items() if fits), "")
    label = shorten(player.name, min(NAME_COLUMNS, _PLAYER_COLUMNS - len(tag))) + tag
    if columns(label) <= width:
        return label
    return "You" if player.id == me else shorten(player.name, width)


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


def _new_bet(seat: Seat) -> str:
    return brief_credits(seat.bet * TENTHS) if seat.bet else ""


def _bare_columns(row: _Row) -> int:
    """What its cards take without their suits, and their total."""
    cards = [card for hand in row.hands for card in hand]
    return sum(len(rank(card) if card else "??") + 1 for card in cards) + len(row.total)


def _cards(row: _Row, width: int) -> Line:
    """Split hands that share a row lose their suits, their spaces, and last of all their cards."""
    if len(row.hands) < 2:
        return card_row(row.hands[0], width) if row.hands else []
    hands = [[card for card in hand if card] for hand in row.hands]
    forms = [
        " / ".join(card_names(hand) for hand in hands),
        " / ".join(" ".join(map(rank, hand)) for hand in hands),
        "/".join(",".join(map(rank, hand)) for hand in hands),
        "/".join("".join(card[0] for card in hand) for hand in hands),
    ]
    totals = "/".join(str(total(hand)) for hand in hands)
    return [("", next((form for form in forms if len(form) <= width), totals))]


def _folded(rows: list[_Row]) -> _Row:
    """One row for the hands of a seat that has split."""
    first = rows[0]
    seat = first.seat
    assert seat
    words = [OUTCOMES[hand.outcome] for hand in seat.hands if hand.outcome]
    # W for a win, L for a loss and P for a push, where the words do not fit.
    letters = ["W" if word.isupper() else "P" if word == "push" else "L" for word in words]
    return replace(
        first,
        acting=any(row.acting for row in rows),
        hands=[hand.cards for hand in seat.hands],
        total="",
        bet=("", _bet(*seat.hands)) if rows[-1].bet[1] else first.bet,
        status=("", "/".join(words) or "split"),
        short_status=("/" if len(letters) < 4 else "").join(letters),
        net=net_span(seat.net_tenths),
    )


def _between_rounds(view: TableView, seat: Seat) -> Span:
    if (contest := view.tournament) and seat.number not in contest.playing:
        ranked = rank_of(view, seat.player.id)
        return "dim", holding(ranked) if ranked and not has_chips(ranked) else ""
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
