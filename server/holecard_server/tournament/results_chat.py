"""Chat among a finished tournament's entrants, who may want to agree on a rematch.

The tournament's actor has ended by then. Nothing here is saved, so a restart ends the chat.
"""

from collections import deque
from collections.abc import Callable, Mapping
from typing import NamedTuple

from holecard_protocol.replies import Ok
from holecard_server.actor.outbox import person_of
from holecard_server.net.connection import Connection, Sent, not_at_table
from holecard_server.tournament.step import chat_line

RESULTS_CHAT_S = 1800.0


class _Room(NamedTuple):
    code: str
    players: list[str]
    closes_at: float


class ResultsChat:
    def __init__(self, online: Mapping[str, Connection], clock: Callable[[], float]) -> None:
        self._online = online
        self._clock = clock
        self._rooms: dict[str, _Room] = {}  # by player
        self._by_age: deque[_Room] = deque()

    def open(self, code: str, players: list[str]) -> None:
        now = self._clock()
        while self._by_age and self._by_age[0].closes_at <= now:
            for player_id in self._still_in(self._by_age.popleft()):
                self.leave(player_id)
        room = _Room(code, players, now + RESULTS_CHAT_S)
        self._by_age.append(room)
        self._rooms.update(dict.fromkeys(players, room))

    def leave(self, player_id: str) -> None:
        self._rooms.pop(player_id, None)

    def say(self, sent: Sent, text: str) -> None:
        """Those who have gone to a table do not hear it. Raises `Refusal`."""
        person = person_of(sent.connection)
        room = self._rooms.get(person.id)
        if room is None or room.closes_at <= self._clock():
            raise not_at_table()
        line = chat_line(person, text, room.code)
        for player_id in self._still_in(room):
            connection = self._online.get(player_id)
            if connection and not connection.table:
                connection.send(line)
        sent.connection.answered(Ok(id=sent.request_id))

    def _still_in(self, room: _Room) -> list[str]:
        return [player_id for player_id in room.players if self._rooms.get(player_id) is room]
