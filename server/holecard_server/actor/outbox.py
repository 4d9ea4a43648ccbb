"""Who is connected to an actor, and the lines that its step will show them once it is saved."""

from holecard_protocol.replies import Reply
from holecard_protocol.wire import encode
from holecard_server.actor.crowds import SLICE
from holecard_server.engine.table import Person
from holecard_server.net.connection import Connection


def person_of(connection: Connection) -> Person:
    assert connection.account is not None
    return Person(connection.account.id, connection.account.name)


class Outbox:
    __slots__ = ("_common", "_own", "connections", "people")

    def __init__(self) -> None:
        self.people: dict[Connection, Person] = {}
        self.connections: dict[str, Connection] = {}  # the same, by player
        self._common = b""  # what everyone here is to be sent
        # Sent in place of `_common`, to those who also get a reply or came in midway.
        self._own: dict[Connection, bytes] = {}

    def add(self, connection: Connection) -> None:
        """From now on it hears `tell_all`. It replaces any older connection of its player."""
        person = person_of(connection)
        self.remove(person.id)
        self._own[connection] = self._owed(connection)
        self.people[connection] = person
        self.connections[person.id] = connection

    def remove(self, player_id: str) -> Connection | None:
        """Their connection, if they have one here, still gets the step's lines up to now."""
        if connection := self.connections.pop(player_id, None):
            self._own[connection] = self._owed(connection)
            del self.people[connection]
        return connection

    def tell(self, connection: Connection, reply: Reply) -> None:
        self._own[connection] = self._owed(connection) + encode(reply)

    def tell_all(self, lines: bytes) -> None:
        self._common += lines
        for connection in self._own:
            if connection in self.people:
                self._own[connection] += lines

    def everyone(self) -> list[Connection]:
        """With those whom the step has removed, who have not been told so yet."""
        return list(self.people | self._own)

    def publish(self) -> tuple[list[Connection], bytes] | None:
        """One write to each connection, since writes are most of what a move costs.

        A crowd is too many to write to at once. It is returned instead, with its lines.
        """
        common = self._common
        own = self._own
        self._common = b""
        self._own = {}
        crowd = None
        if len(self.people) > SLICE and common:
            crowd = [connection for connection in self.people if connection not in own], common
        elif common:
            for connection in self.people:
                if connection not in own:
                    connection.write(common)
        for connection, lines in own.items():
            if lines:
                connection.write(lines)
        return crowd

    def _owed(self, connection: Connection) -> bytes:
        return self._own.get(connection, self._common if connection in self.people else b"")
