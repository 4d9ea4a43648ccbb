"""Cards, in a row of text or drawn as cards."""

from collections.abc import Sequence

from holecard_client.console.text.spans import Line, length
from holecard_client.console.text.words import card_name, rank
from holecard_protocol.cards import SUIT_SIGNS, Card

CARD_ROWS = 5
_CARD_COLUMNS = 7
_CORNER_COLUMNS = 3  # what shows of a card that another lies on


def _ink(card: Card | None) -> str:
    return "dim" if card is None else "red" if card[1] in "hd" else ""


def card_row(cards: Sequence[Card | None], width: int) -> Line:
    """`None` is face down. A long hand loses its suits, its spaces, and then its first cards."""
    for name in (card_name, rank):
        line = [(_ink(card), f"{name(card) if card else '??'} ") for card in cards]
        if length(line) <= width:
            return line
    line = [*((_ink(card), card[0] if card else "?") for card in cards), ("", " ")]
    if length(line) <= width:
        return line
    while line and length(line) > width - 2:
        del line[0]
    return [("dim", ".."), *line]


def big_cards(cards: Sequence[Card | None], width: int) -> list[Line] | None:
    """Side by side, or fanned if they must be. None if even that is too wide."""
    fanned = len(cards) * (_CARD_COLUMNS + 1) > width
    if (len(cards) - 1) * _CORNER_COLUMNS + _CARD_COLUMNS + 1 > width:
        return None
    drawn: list[Line] = [[] for _ in range(CARD_ROWS)]
    for place, card in enumerate(cards, 1):
        covered = fanned and place < len(cards)
        for row, part in zip(drawn, _card(card, covered, place > 1 and fanned), strict=True):
            row += part if covered else [*part, ("", " ")]
    return drawn


def _card(card: Card | None, covered: bool, on_another: bool) -> list[Line]:
    # In colour an edge is drawn in its ground's colour, and shows only where cards overlap.
    edge = "back.edge" if card is None else "face.edge"
    side = "face.seam" if on_another and card else edge
    if card is None:
        ink = "back"
        inside = ["/////"] * 3
    else:
        ink = f"face.{_ink(card) or 'black'}"
        name = rank(card)
        sign = SUIT_SIGNS[card[1]]
        inside = [f"{name:<5}", sign.ljust(5) if covered else sign.center(5), f"{name:>5}"]
    lines = [
        [(side, "."), (edge, "-----"), (edge, ".")],
        *([(side, "|"), (ink, text), (edge, "|")] for text in inside),
        [(side, "'"), (edge, "-----"), (edge, "'")],
    ]
    if covered:
        return [[first, (style, text[: _CORNER_COLUMNS - 1])] for first, (style, text), _ in lines]
    return lines
