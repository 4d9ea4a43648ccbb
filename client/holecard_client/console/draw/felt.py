"""The dealer's hand and one seat's, drawn as cards."""

from holecard_client.console.draw.cards import CARD_ROWS, big_cards
from holecard_client.console.draw.frame import rows
from holecard_client.console.draw.seats import (
    dealer_cards,
    dealer_status,
    hand_status,
    net_span,
    player_label,
)
from holecard_client.console.text import Line, fit, length
from holecard_client.console.words import brief_credits, card_names, total_name
from holecard_protocol.credits import TENTHS
from holecard_protocol.view import Seat, TableView

FELT_ROWS = 2 * (CARD_ROWS + 1) + 1
_LABEL_COLUMNS = 21


def felt(view: TableView, seat: Seat, me: str, width: int) -> list[Line] | None:
    """None if there are no cards, or no room for them."""
    room = width - _LABEL_COLUMNS
    dealer = big_cards(dealer_cards(view), room)
    count = len(seat.hands)
    hands = [_hand(view, seat, index, me, room // count) for index in range(count)]
    drawn = [hand for hand in hands if hand]
    if not dealer or not drawn or len(drawn) < len(hands):
        return None
    points = f"{total_name(view.dealer)} " if len(view.dealer) > 1 else ""
    caption: Line = [("strong", points), dealer_status(view)]
    if view.discards:
        caption.append(("loss", f", threw away {card_names(view.discards)}"))
    side_by_side = [[span for hand in drawn for span in hand[row]] for row in range(CARD_ROWS + 1)]
    return [
        [],
        *_labelled([[], [("strong", "DEALER")]], [*dealer, caption]),
        *_labelled(_about(view, seat, me), side_by_side),
    ]


def _hand(view: TableView, seat: Seat, index: int, me: str, room: int) -> list[Line] | None:
    hand = seat.hands[index]
    cards = big_cards(hand.cards, room - 1)
    caption: Line = [("strong", f"{total_name(hand.cards)} "), hand_status(view, seat, index, me)]
    if hand.net_tenths:
        caption += [("", " "), net_span(hand.net_tenths)]
    if not cards or length(caption) >= room:
        return None
    width = min(room, max(length(cards[0]), length(caption), 24) + 2)
    return [fit(line, width) for line in (*cards, caption)]


def _about(view: TableView, seat: Seat, me: str) -> list[Line]:
    player = seat.player
    if player.stack_tenths is None:
        facts = [f"{player.won} won, {player.lost} lost"]
    else:
        bet_tenths = sum(hand.bet or 0 for hand in seat.hands) * TENTHS
        facts = [
            f"{brief_credits(player.stack_tenths)} credits",
            f"bet {brief_credits(bet_tenths)}",
        ]
    name: Line = [("you" if player.id == me else "strong", player_label(view, seat, me))]
    return [[], name, *([("dim", fact)] for fact in facts)]


def _labelled(label: list[Line], cards: list[Line]) -> list[Line]:
    pairs = zip(rows(label, len(cards)), cards, strict=True)
    return [[*fit([("", "  "), *text], _LABEL_COLUMNS), *row] for text, row in pairs]
