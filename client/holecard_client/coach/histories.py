"""Finds a player's decisions in a hand history, and judges them."""

from typing import Annotated, Any, NamedTuple

import msgspec

from holecard_client.coach.decisions import Decision, Judgment, decision_at
from holecard_client.coach.judge import price
from holecard_client.history.replay import first_bet, net_of, replay_round
from holecard_client.history.writer import FORMAT
from holecard_protocol.events import Asked
from holecard_protocol.rules import Rules
from holecard_protocol.view import TableView

_Counts = Annotated[
    tuple[Annotated[int, msgspec.Meta(ge=0, le=128)], ...],
    msgspec.Meta(min_length=10, max_length=10),
]
_MEANINGS = {
    "you": "true or false",
    "timeouts": "a list of places in `actions`",
    "absent": "a list of places in `actions`",
    "counted": "ten counts for each of some places in `actions`",
}


class _Marks(msgspec.Struct):
    """What a history says of one seat, beyond what `replay` reads."""

    you: bool = False
    timeouts: list[int] = []
    absent: list[int] = []
    counted: dict[int, _Counts] = {}


class JudgedHand(NamedTuple):
    """One seat's part in a round."""

    rules: Rules
    bet: int | None
    net: float
    moves: list[tuple[Decision, Judgment]]


def judge_line(fields: dict[str, Any]) -> list[JudgedHand]:
    """The seats marked `you` in one line. Raises `ValueError` with a sentence."""
    version = fields.get("format", FORMAT)
    if version not in (FORMAT, str(FORMAT)):
        raise ValueError(f"It is in format {version!s:.20}, and this Holecard reads {FORMAT}.")
    if fields.get("button") is not None or ("record" in fields and "seats" not in fields):
        return []  # at a tournament the right move depends on the standings
    seats = fields.get("seats")
    if not isinstance(seats, list):
        raise ValueError("It has no list of `seats`, so it is not a round.")
    yours = {number: marks for number, seat in enumerate(seats) if (marks := _marks(seat))}
    if not yours:
        return []
    faced: dict[int, list[tuple[Decision, str]]] = {number: [] for number in yours}

    def watch(view: TableView, asked: Asked, action: str) -> None:
        if marks := yours.get(asked.seat):
            so_far = faced[asked.seat]
            so_far.append((decision_at(view, asked, marks.counted.get(len(so_far))), action))

    view = replay_round(fields, watch)
    hands = []
    for number, marks in yours.items():
        seat = view.seat(number)
        moves = [
            (decision, price(decision, action))
            for place, (decision, action) in enumerate(faced[number])
            if place not in marks.timeouts and place not in marks.absent
        ]
        hands.append(JudgedHand(view.rules, first_bet(seat), net_of(view, seat), moves))
    return hands


def _marks(seat: object) -> _Marks | None:
    if not isinstance(seat, dict):
        raise ValueError("Each of `seats` must be a JSON object.")
    if not seat.get("you"):
        return None
    try:
        marks = msgspec.convert(seat, _Marks, strict=False, str_keys=True)
    except msgspec.ValidationError as error:
        key = next((key for key in _MEANINGS if f"$.{key}" in str(error)), "you")
        raise ValueError(f"A seat's `{key}` must be {_MEANINGS[key]}.") from None
    return marks if marks.you else None
