"""Writes the hands that a client sees, as lines that `replay` plays and `verify` checks."""

import json
import os
import time
from collections.abc import Callable, Sequence
from typing import Any, TextIO

import msgspec

from holecard_client.client import Client
from holecard_client.fairness.checks import UNSEEN, Observation
from holecard_client.fairness.observer import Observer, missed_no_move
from holecard_client.session import Message
from holecard_protocol import events as e
from holecard_protocol.credits import TENTHS
from holecard_protocol.replies import Snapshot
from holecard_protocol.rules import Rules, changes
from holecard_protocol.view import Seat, TableView

FORMAT = 1

_Line = dict[str, Any]


class HandHistory:
    """Open `file` for appending. If it cannot be written, `error` says why and play goes on."""

    def __init__(self, client: Client, file: TextIO | None) -> None:
        self.error: Exception | None = None
        self.counted: Callable[[], Sequence[int] | None] = lambda: None
        """For the console: at each of your moves, the cards that you had counted, if any."""
        self._client = client
        self._file = file
        self._observer = Observer(client)
        self._view = client.view
        self._seats: dict[int, _Line] = {}  # of the round in play, while none of it was missed
        self._begun = False
        self._stop = client.listen(self._heard)
        self._write_observations(self._observer.look())

    def close(self) -> None:
        """Write what was seen of an unfinished round, and stop. The file stays open."""
        self._write_observations(self._observer.end_round())
        self._stop()
        self._file = None

    def _heard(self, message: Message) -> None:
        if not self._file:
            return
        observations = self._observer.see(message)
        view = self._view
        if isinstance(message, Snapshot):
            if not (view and missed_no_move(view, message.view)):
                self._seats = {}
            self._view = message.view
        elif isinstance(message, e.Dealt) and view:
            self._seats = {seat.number: self._opening(seat) for seat in view.in_round()}
        elif isinstance(message, e.Moved) and view and message.seat in self._seats:
            self._add_move(view.seat(message.seat), message)
        elif isinstance(message, e.Settled) and view:
            if self._seats and observations and UNSEEN not in observations[0].cards:
                self._write(self._deal(view, observations.pop(0)))
            self._seats = {}
        self._write_observations(observations)

    def _add_move(self, seat: Seat, moved: e.Moved) -> None:
        line = self._seats[seat.number]
        place = len(line["actions"])
        line["actions"].append(moved.action)
        if moved.timeout:
            line.setdefault("timeouts", []).append(place)
        elif seat.presence == "left":
            line.setdefault("absent", []).append(place)
        elif line.get("you") and (seen := self.counted()):
            line.setdefault("counted", {})[place] = seen

    def _opening(self, seat: Seat) -> _Line:
        player = seat.player
        bet = seat.hands[0].bet
        line: _Line = {"seat": seat.number, "name": player.name}
        if player.id == self._client.player_id:
            line["you"] = True
        if player.bot:
            line["bot"] = True
        if bet is not None:
            line |= {"bet": bet, "credits": _credits((player.stack_tenths or 0) + bet * TENTHS)}
        return line | {"actions": []}

    def _deal(self, view: TableView, seen: Observation) -> _Line:
        for seat in view.in_round():
            line = self._seats.get(seat.number, {})
            if seat.net_tenths is not None:
                line["net"] = _credits(seat.net_tenths)
            line["hands"] = [{"cards": hand.cards, "outcome": hand.outcome} for hand in seat.hands]
        return {
            "format": FORMAT,
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "table": seen.table,
            "code": seen.code,
            "round": seen.round,
            "shoe": seen.shoe,
            "position": seen.position,
            "rules": _written(view.rules),
            "cards": seen.cards,
            "seats": list(self._seats.values()),
            "dealer": view.dealer,
            **({"button": view.tournament.button} if view.tournament else {}),
        }

    def _write_observations(self, observations: list[Observation]) -> None:
        for observation in observations:
            line = {"record": "shoe", "format": FORMAT, **msgspec.to_builtins(observation)}
            if observation.rules:
                line["rules"] = _written(observation.rules)
            self._write(line)

    def _write(self, line: _Line) -> None:
        if not self._file:
            return
        text = json.dumps(line) + "\n"  # ASCII, whatever the names and the file's encoding
        if not self._begun and _ends_mid_line(self._file):
            text = "\n" + text
        self._begun = True
        try:
            # One write for each line, so that two processes can append to one file.
            self._file.write(text)
            self._file.flush()
        except (OSError, ValueError) as error:
            self.error = error
            self._file = None


def _written(rules: Rules) -> _Line:
    """Naming the preset keeps `replay`'s own flags from changing these rules."""
    return {"preset": "classic", **changes(rules)}


def _credits(tenths: int) -> float:
    return tenths / TENTHS if tenths % TENTHS else tenths // TENTHS


def _ends_mid_line(file: TextIO) -> bool:
    """Whether an earlier writer was cut off, and our first line would be joined to its last."""
    path = getattr(file, "name", None)
    if not isinstance(path, str | os.PathLike) or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as written:
            written.seek(-1, os.SEEK_END)
            return written.read(1) != b"\n"
    except OSError:
        return False
