"""The lines of a hand history, which a client writes as it plays, and a server from its hand log.

A server stores `Round` as an array, so a new field goes at the end and has a default.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

from holecard_protocol.credits import TENTHS
from holecard_protocol.events import Moved
from holecard_protocol.rules import Rules, changes
from holecard_protocol.table import Action, Outcome, Shoe
from holecard_protocol.view import TableView

FORMAT = 1

Line = dict[str, Any]
Move = tuple[int, Action, Literal["", "timeouts", "absent"]]
"""The seat, what it did, and the key that lists the move if the player did not make it."""


class PlayedSeat(msgspec.Struct, array_like=True, gc=False):
    number: int
    player: str  # their id
    name: str
    bot: bool
    bet: int | None
    stack_tenths: int | None  # once it was paid
    net_tenths: int | None
    hands: list[tuple[list[str], Outcome | None]]


class Round(msgspec.Struct, array_like=True, gc=False):
    table: str  # its id
    code: str
    number: int
    shoe: int
    position: int
    rules: Line
    cards: str
    seats: list[PlayedSeat]
    moves: list[Move]
    dealer: list[str]
    button: int | None
    at: float = 0.0


def move_of(view: TableView, moved: Moved) -> Move:
    if moved.timeout:
        return moved.seat, moved.action, "timeouts"
    seat = view.seats[moved.seat]
    return moved.seat, moved.action, "absent" if seat and seat.presence == "left" else ""


def settled_round(
    view: TableView, rules: Line, position: int, cards: str, moves: list[Move]
) -> Round:
    """The round that has just been settled. `rules` is what `rules_line` gives."""
    seats = [
        PlayedSeat(
            seat.number,
            seat.player.id,
            seat.player.name,
            seat.player.bot,
            seat.last_bet,
            seat.player.stack_tenths,
            seat.net_tenths,
            [(hand.cards, hand.outcome) for hand in seat.hands],
        )
        for seat in view.seats
        if seat and seat.hands
    ]
    button = view.tournament.button if view.tournament else None
    return Round(
        view.id, view.code, view.round, view.shoe.number, position, rules, cards, seats, moves,
        view.dealer, button,
    )  # fmt: skip


def round_line(played: Round, you: str | None) -> Line:
    """The seat of the player whose id is `you` is marked."""
    return {
        "format": FORMAT,
        "time": f"{datetime.fromtimestamp(played.at, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "table": played.table,
        "code": played.code,
        "round": played.number,
        "shoe": played.shoe,
        "position": played.position,
        "rules": played.rules,
        "cards": played.cards,
        "seats": [_seat_line(seat, played.moves, you) for seat in played.seats],
        "dealer": played.dealer,
        **({} if played.button is None else {"button": played.button}),
    }


def shoe_line(fields: Line) -> Line:
    return {"record": "shoe", "format": FORMAT, **fields}


def retired_shoe_line(table_id: str, shoe: Shoe) -> Line:
    fields = msgspec.to_builtins(shoe)
    return shoe_line({"table": table_id, "shoe": fields.pop("number"), **fields})


def rules_line(rules: Rules) -> Line:
    """Naming the preset keeps `replay`'s own flags from changing these rules."""
    return {"preset": "classic", **changes(rules)}


def _seat_line(seat: PlayedSeat, moves: Sequence[Move], you: str | None) -> Line:
    line: Line = {"seat": seat.number, "name": seat.name}
    if seat.player == you:
        line["you"] = True
    if seat.bot:
        line["bot"] = True
    if seat.bet is not None:
        before_tenths = (seat.stack_tenths or 0) - (seat.net_tenths or 0)
        line |= {"bet": seat.bet, "credits": _credits(before_tenths)}
    line["actions"] = []
    for number, action, unmade in moves:
        if number == seat.number:
            if unmade:
                line.setdefault(unmade, []).append(len(line["actions"]))
            line["actions"].append(action)
    if seat.net_tenths is not None:
        line["net"] = _credits(seat.net_tenths)
    line["hands"] = [{"cards": cards, "outcome": outcome} for cards, outcome in seat.hands]
    return line


def _credits(tenths: int) -> float:
    return tenths / TENTHS if tenths % TENTHS else tenths // TENTHS
