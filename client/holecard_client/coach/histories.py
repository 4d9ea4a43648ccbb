"""Finds a player's decisions in a hand history, and judges them."""

from typing import Annotated, Any, BinaryIO, NamedTuple

import msgspec

from holecard_client.coach.decisions import Decision, Judgment, decision_at
from holecard_client.coach.judge import price
from holecard_client.coach.plan import Plan
from holecard_client.coach.review import Review
from holecard_client.history.replay import first_bet, net_of, replay_round
from holecard_common.history import FORMAT
from holecard_common.lines import json_lines
from holecard_protocol.events import Asked
from holecard_protocol.rules import Rules
from holecard_protocol.text import clean
from holecard_protocol.view import TableView

_UNREAD_NAMED = 100
_Counts = Annotated[
    tuple[Annotated[int, msgspec.Meta(ge=0, le=128)], ...],
    msgspec.Meta(min_length=10, max_length=10),
]
_MEANINGS = {
    "you": "true or false",
    "timeouts": "a list of places in `actions`",
    "absent": "a list of places in `actions`",
    "counted": "ten counts for each of some places in `actions`",
    "indices": "a count's name, its indices and a number, for each of some places in `actions`",
}


class _Marks(msgspec.Struct):
    """What a history says of one seat, beyond what `replay` reads."""

    you: bool = False
    timeouts: list[int] = []
    absent: list[int] = []
    counted: dict[int, _Counts] = {}
    indices: dict[int, tuple[str, str, int]] = {}

    def by_plan(self, place: int) -> tuple[Plan, int] | None:
        if place not in self.indices:
            return None
        count, indices, number = self.indices[place]
        return Plan(count, indices=indices), number


class JudgedHand(NamedTuple):
    """One seat's part in a round."""

    seat: int
    rules: Rules
    bet: int | None
    net: float
    moves: list[tuple[Decision, Judgment]]


class Mistake(msgspec.Struct, gc=False):
    cards: tuple[str, ...]
    up: str
    played: str
    best: str
    cost: float


class Unread(msgspec.Struct):
    """A line that was left out, or with no `line` a file."""

    file: str
    line: int | None
    message: str


class Histories:
    """Adds up a review from files. A round counts once, in however many of them it stands."""

    def __init__(self, *, keeps_mistakes: bool) -> None:
        self.review = Review()
        self.mistakes: list[Mistake] = []
        self.unread: list[Unread] = []  # the first few
        self.skipped = 0
        self.is_damaged = False  # a last line that a crash cut off is no damage
        self._keeps_mistakes = keeps_mistakes
        self._counted: set[int] = set()

    def read(self, name: str, file: BinaryIO) -> None:
        for line in json_lines(file):
            if line.cut_off:
                self.skip(Unread(name, line.number, "It was cut off."), is_damage=False)
            elif line.fields is None:
                self.skip(Unread(name, line.number, line.fault or ""))
            else:
                try:
                    for hand in judge_line(line.fields):
                        self._add(hand, _round_name(line.fields, line.number))
                except ValueError as error:
                    self.skip(Unread(name, line.number, str(error)))

    def skip(self, unread: Unread, *, is_damage: bool = True) -> None:
        self.skipped += 1
        self.is_damaged |= is_damage
        if len(self.unread) < _UNREAD_NAMED:
            unread.message = f"{clean(unread.message):.200}"
            self.unread.append(unread)

    def _add(self, hand: JudgedHand, round_name: str) -> None:
        if (key := hash((round_name, hand.seat))) in self._counted:
            return
        self._counted.add(key)
        self.review.add_round(hand.rules, hand.bet, hand.net)
        for decision, judgment in hand.moves:
            self.review.add_decision(decision, judgment, hand.bet)
            if self._keeps_mistakes and judgment.is_mistake:
                moves = (judgment.played, judgment.best)
                self.mistakes.append(Mistake(decision.cards, decision.up, *moves, judgment.cost))


def _round_name(fields: dict[str, Any], line: int) -> str:
    """The same for each copy of a round. One that was written by hand names no table."""
    if "table" in fields and "round" in fields:
        return repr([fields["table"], fields["round"], fields.get("cards")])
    return repr([line, fields])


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
            seen, by_plan = marks.counted.get(len(so_far)), marks.by_plan(len(so_far))
            so_far.append((decision_at(view, asked, seen, by_plan), action))

    view = replay_round(fields, watch)
    hands = []
    for number, marks in yours.items():
        seat = view.seat(number)
        moves = [
            (decision, price(decision, action))
            for place, (decision, action) in enumerate(faced[number])
            if place not in marks.timeouts and place not in marks.absent
        ]
        hands.append(JudgedHand(number, view.rules, first_bet(seat), net_of(view, seat), moves))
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
