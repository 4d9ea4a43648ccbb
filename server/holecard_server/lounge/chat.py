"""The lobby's chat. Nothing is saved, and only those who have asked to hear it are sent any.

A connection checks each line against the limits and the mutes, as it does at a table.
"""

from collections.abc import Callable

from holecard_protocol.errors import Refusal
from holecard_protocol.wire import encode
from holecard_server.actor.chat import chat_line
from holecard_server.actor.context import Context
from holecard_server.actor.crowds import Room
from holecard_server.actor.outbox import person_of
from holecard_server.net.connection import Connection

_PART = 1 / 4  # of the allowance for crowds: the lobby may talk all day, and no game waits on it


class LobbyChat:
    def __init__(self, context: Context) -> None:
        self.relay: Callable[[bytes], None] = lambda _: None  # to the other nodes
        self._listeners: dict[Connection, None] = {}  # a set, in the order they came
        self._sweep_at = 0
        self.room = Room(context, self._in_lobby, _PART)

    def hear(self, connection: Connection, wanted: bool) -> None:
        if wanted:
            self._listeners[connection] = None
        else:
            self._listeners.pop(connection, None)
        if len(self._listeners) > self._sweep_at:
            self._listeners = {each: None for each in self._listeners if not each.closed}
            self._sweep_at = 2 * len(self._listeners)

    def say(self, connection: Connection, text: str) -> None:
        """Raises `Refusal`."""
        if connection.table:
            raise Refusal("already_at_table", "Leave your table to chat in the lobby.")
        line = encode(chat_line(person_of(connection), text, lobby=True))
        self.room.say(line)
        self.relay(line)

    def _in_lobby(self) -> list[Connection]:
        return [each for each in self._listeners if not (each.table or each.closed)]
