"""Writes the hands that a client sees, as lines that `replay` plays and `verify` checks."""

import json
import os
import time
from collections.abc import Callable, Mapping
from typing import TextIO

import msgspec

from holecard_client.client import Client
from holecard_client.fairness.checks import UNSEEN, Observation
from holecard_client.fairness.observer import Observer, missed_no_move
from holecard_client.session import Message
from holecard_common import history
from holecard_common.history import Line, Move
from holecard_protocol import events as e
from holecard_protocol.replies import Snapshot
from holecard_protocol.view import TableView


class HandHistory:
    """Open `file` for appending. If it cannot be written, `error` says why and play goes on."""

    def __init__(self, client: Client, file: TextIO | None) -> None:
        self.error: Exception | None = None
        self.marks: Callable[[], Mapping[str, object]] = dict
        """For the console: what you knew at each of your moves, by the key that the line gives."""
        self._client = client
        self._file = file
        self._observer = Observer(client)
        self._view = client.view
        self._moves: list[Move] | None = None  # of the round in play, while none was missed
        self._marks: dict[str, dict[int, object]] = {}  # by key, then by place among your moves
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
                self._moves = None
            self._view = message.view
        elif isinstance(message, e.Dealt):
            self._moves = []
            self._marks = {}
        elif isinstance(message, e.Moved) and view and self._moves is not None:
            self._add_move(view, self._moves, message)
        elif isinstance(message, e.Settled) and view:
            if self._moves is not None and observations and UNSEEN not in observations[0].cards:
                self._write(self._deal(view, self._moves, observations.pop(0)))
            self._moves = None
        self._write_observations(observations)

    def _add_move(self, view: TableView, moves: list[Move], moved: e.Moved) -> None:
        move = _, _, unmade = history.move_of(view, moved)
        yours = view.seat(moved.seat).player.id == self._client.player_id
        if yours and not unmade:
            place = sum(seat == moved.seat for seat, _, _ in moves)
            for key, mark in self.marks().items():
                self._marks.setdefault(key, {})[place] = mark
        moves.append(move)

    def _deal(self, view: TableView, moves: list[Move], seen: Observation) -> Line:
        rules = history.rules_line(view.rules)
        played = history.settled_round(view, rules, seen.position, seen.cards, moves)
        played.at = time.time()
        line = history.round_line(played, self._client.player_id)
        for seat in line["seats"]:
            if "you" in seat:
                seat.update(self._marks)
        return line

    def _write_observations(self, observations: list[Observation]) -> None:
        for observation in observations:
            line = history.shoe_line(msgspec.to_builtins(observation))
            if observation.rules:
                line["rules"] = history.rules_line(observation.rules)
            self._write(line)

    def _write(self, line: Line) -> None:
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
