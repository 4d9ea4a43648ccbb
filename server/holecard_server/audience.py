"""The connections at a table, and what is waiting to be shown to them. One place publishes."""

from holecard_protocol.replies import Reply
from holecard_protocol.wire import encode
from holecard_server.connection import Connection
from holecard_server.engine.table import Person


class Audience:
    __slots__ = ("_connections", "_outbox", "people")

    def __init__(self) -> None:
        self.people: dict[Connection, Person] = {}
        self._connections: dict[str, Connection] = {}  # by player
        self._outbox: dict[Connection, bytes] = {}

    def connection_of(self, person: Person) -> Connection | None:
        return self._connections.get(person.id)

    def add(self, connection: Connection, person: Person) -> None:
        self.people[connection], self._connections[person.id] = person, connection

    def remove(self, connection: Connection) -> Person | None:
        person = self.people.pop(connection, None)
        if person:
            del self._connections[person.id]
        return person

    def tell(self, connection: Connection, reply: Reply) -> None:
        self._outbox[connection] = self._outbox.get(connection, b"") + encode(reply)

    def tell_all(self, lines: bytes) -> None:
        outbox = self._outbox
        for connection in self.people:
            outbox[connection] = outbox.get(connection, b"") + lines

    def publish(self) -> None:
        """One write to each connection, since writes are most of what a move costs."""
        for connection, lines in self._outbox.items():
            connection.write(lines)
        self._outbox.clear()

    def retract(self) -> list[Connection]:
        """Forget what could not be saved. Returns everyone who is here or was owed something."""
        concerned = list(self.people.keys() | self._outbox.keys())
        self._outbox.clear()
        return concerned
