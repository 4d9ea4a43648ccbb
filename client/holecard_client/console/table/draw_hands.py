"""The dealer's hand and one seat's, drawn as cards."""

from holecard_client.console.draw.cards import CARD_ROWS, big_cards
from holecard_client.console.draw.frame import flow, rows
from holecard_client.console.draw.space import ALL
from holecard_client.console.table.draw_seats import (
    dealer_cards,
    dealer_status,
    hand_status,
    net_span,
    player_label,
)
from holecard_client.console.text.spans import Line, Span, fit, length, shorten
from holecard_client.console.text.words import brief_credits, card_names, total_name
from holecard_protocol.credits import TENTHS
from holecard_protocol.view import Seat, TableView

BIG_HANDS_ROWS = 2 * (CARD_ROWS + 1)
_LABEL_COLUMNS = 27
_HAND_COLUMNS = 36


def big_hands(view: TableView, seat: Seat, me: str, width: int) -> list[Line] | None:
    """None if there are no cards, or no room for them."""
    labels = min(_LABEL_COLUMNS, max(width // 3 + 1, 17))
    room = width - labels
    dealer = big_cards(dealer_cards(view), room) if view.dealer else None
    hands = _hands(view, seat, me, room)
    if not dealer or not hands:
        return None
    points = [("strong", total_name(view.dealer))] if len(view.dealer) > 1 else []
    label = [[("strong", "DEALER")], *_flow([*points, dealer_status(view)], labels - 3)]
    thrown = f"threw away {card_names(view.discards)}" if view.discards else ""
    return [
        *_labelled(label, [*dealer, [("loss", shorten(thrown, room))]], labels),
        *_labelled(_about(view, seat, me, labels - 3), rows(hands, CARD_ROWS + 1), labels),
    ]


def _hands(view: TableView, seat: Seat, me: str, width: int) -> list[Line] | None:
    """Split hands lie side by side, each over its caption."""
    if len(seat.hands) == 1:
        return big_cards(seat.hands[0].cards, width)
    room = min(width // len(seat.hands), _HAND_COLUMNS)
    drawn: list[Line] = [[] for _ in range(CARD_ROWS + 1)]
    for index, hand in enumerate(seat.hands):
        cards = big_cards(hand.cards, room - 2)
        (caption,) = _flow(_caption(view, seat, index, me), ALL)
        if not cards or length(caption) >= room:
            return None
        for row, part in zip(drawn, [*cards, caption], strict=True):
            row += fit(part, room)
    return drawn


def _caption(view: TableView, seat: Seat, index: int, me: str) -> list[Span]:
    hand = seat.hands[index]
    caption = [("strong", total_name(hand.cards)), hand_status(view, seat, index, me)]
    return [*caption, net_span(hand.net_tenths)] if hand.net_tenths else caption


def _about(view: TableView, seat: Seat, me: str, width: int) -> list[Line]:
    player = seat.player
    lines: list[Line] = [[("strong", player_label(view, seat, me, width))]]
    if len(seat.hands) == 1:
        lines += _flow(_caption(view, seat, 0, me), width)
    if player.stack_tenths is None:
        return lines + _flow([("dim", f"{player.won} won,"), ("dim", f"{player.lost} lost")], width)
    bet_tenths = sum(hand.bet or 0 for hand in seat.hands) * TENTHS
    stack = brief_credits(player.stack_tenths)
    whole = f"{stack} {'chips' if view.tournament else 'credits'}"
    facts = (f"bet {brief_credits(bet_tenths)}", whole if len(whole) <= width else f"has {stack}")
    return [*lines, *([("dim", fact)] for fact in facts)]


def _flow(words: list[Span], width: int) -> list[Line]:
    return flow([[word] for word in words], width)


def _labelled(label: list[Line], cards: list[Line], width: int) -> list[Line]:
    above: list[Line] = [[]] if len(label) < len(cards) else []
    pairs = zip(rows([*above, *label], len(cards)), cards, strict=True)
    return [[*fit([("", "  "), *text], width - 1), ("", " "), *row] for text, row in pairs]
