"""The dealer's hand and one seat's, drawn as cards."""

from holecard_client.console.draw.cards import CARD_ROWS, big_cards
from holecard_client.console.draw.frame import rows
from holecard_client.console.table.draw_seats import (
    dealer_cards,
    dealer_status,
    hand_status,
    net_span,
    player_label,
)
from holecard_client.console.text.spans import Line, fit, length
from holecard_client.console.text.words import brief_credits, card_names, total_name
from holecard_protocol.credits import TENTHS
from holecard_protocol.view import Seat, TableView

BIG_HANDS_ROWS = 2 * (CARD_ROWS + 1) + 1
_LABEL_COLUMNS = 27
_HAND_COLUMNS = 36


def big_hands(view: TableView, seat: Seat, me: str, width: int) -> list[Line] | None:
    """None if there are no cards, or no room for them."""
    room = width - _LABEL_COLUMNS
    dealer = big_cards(dealer_cards(view), room) if view.dealer else None
    hands = _hands(view, seat, me, room)
    if not dealer or not hands:
        return None
    points = f"{total_name(view.dealer)} " if len(view.dealer) > 1 else ""
    label: list[Line] = [[], [("strong", "DEALER")], [("strong", points), dealer_status(view)]]
    thrown = f"threw away {card_names(view.discards)}" if view.discards else ""
    return [
        [],
        *_labelled(label, [*dealer, [("loss", thrown)]]),
        *_labelled(_about(view, seat, me), rows(hands, CARD_ROWS + 1)),
    ]


def _hands(view: TableView, seat: Seat, me: str, width: int) -> list[Line] | None:
    """Split hands lie side by side, each over its caption."""
    if len(seat.hands) == 1:
        return big_cards(seat.hands[0].cards, width)
    room = min(width // len(seat.hands), _HAND_COLUMNS)
    drawn: list[Line] = [[] for _ in range(CARD_ROWS + 1)]
    for index, hand in enumerate(seat.hands):
        cards = big_cards(hand.cards, room - 2)
        caption = _caption(view, seat, index, me)
        if not cards or length(caption) >= room:
            return None
        for row, part in zip(drawn, [*cards, caption], strict=True):
            row += fit(part, room)
    return drawn


def _caption(view: TableView, seat: Seat, index: int, me: str) -> Line:
    hand = seat.hands[index]
    caption = [("strong", f"{total_name(hand.cards)} "), hand_status(view, seat, index, me)]
    return [*caption, ("", " "), net_span(hand.net_tenths)] if hand.net_tenths else caption


def _about(view: TableView, seat: Seat, me: str) -> list[Line]:
    player = seat.player
    lines: list[Line] = [[], [("strong", player_label(view, seat, me))]]
    if len(seat.hands) == 1:
        lines.append(_caption(view, seat, 0, me))
    if player.stack_tenths is None:
        return [*lines, [("dim", f"{player.won} won, {player.lost} lost")]]
    bet_tenths = sum(hand.bet or 0 for hand in seat.hands) * TENTHS
    unit = "chips" if view.tournament else "credits"
    facts = (f"bet {brief_credits(bet_tenths)}", f"{brief_credits(player.stack_tenths)} {unit}")
    return [*lines, *([("dim", fact)] for fact in facts)]


def _labelled(label: list[Line], cards: list[Line]) -> list[Line]:
    pairs = zip(rows(label, len(cards)), cards, strict=True)
    return [[*fit([("", "  "), *text], _LABEL_COLUMNS - 1), ("", " "), *row] for text, row in pairs]
