"""Chat among a finished tournament's entrants, who may want to agree on a rematch.

The tournament's actor has ended by then. Nothing here is saved, so a restart ends the chat.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from holecard_protocol.replies import Ok
from holecard_protocol.wire import encode
from holecard_server.actor.chat import chat_line
from holecard_server.actor.context import Context
from holecard_server.actor.crowds import Room
from holecard_server.actor.outbox import person_of
from holecard_server.net.connection import Connection, Sent, not_at_table

RESULTS_CHAT_S = 1800.0


class _Ended(NamedTuple):
    code: str
    players: list[str]
    muted: list[str]
    closes_at: float
    room: Room


class ResultsChat:
    def __init__(self, context: Context, online: Mapping[str, Connection]) -> None:
        self._context = context
        self._online = online
        self._by_player: dict[str, _Ended] = {}
        self._by_age: deque[_Ended] = deque()

    def open(self, code: str, players: list[str], muted: list[str]) -> None:
        now = self._context.wall_clock()
        while self._by_age and self._by_age[0].closes_at <= now:
            for player_id in self._still_in(self._by_age.popleft()):
                self.leave(player_id)
        room = Room(self._context, lambda: self._listeners(ended))
        ended: _Ended = _Ended(code, players, muted, now + RESULTS_CHAT_S, room)
        self._by_age.append(ended)
        self._by_player.update(dict.fromkeys(players, ended))

    def leave(self, player_id: str) -> None:
        self._by_player.pop(player_id, None)

    def say(self, sent: Sent, text: str) -> None:
        """Raises `Refusal`."""
        person = person_of(sent.connection)
        ended = self._by_player.get(person.id)
        if ended is None or ended.closes_at <= self._context.wall_clock():
            raise not_at_table()
        ended.room.say(encode(chat_line(person, text, ended.muted, tournament=ended.code)))
        sent.connection.said(ended.code, text)
        sent.connection.answered(Ok(id=sent.request_id))

    def _listeners(self, ended: _Ended) -> Iterator[Connection]:
        """Those who have gone to a table do not hear it."""
        connections = map(self._online.get, self._still_in(ended))
        return (connection for connection in connections if connection and not connection.table)

    def _still_in(self, ended: _Ended) -> list[str]:
        return [each for each in ended.players if self._by_player.get(each) is ended]
