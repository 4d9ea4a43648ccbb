"""The connections at a table, and what is waiting to be shown to them. One place publishes."""

from holecard_protocol.replies import Reply
from holecard_protocol.wire import encode
from holecard_server.engine.table import Person
from holecard_server.net.connection import Connection


class Audience:
    __slots__ = ("_common", "_connections", "_own", "people")

    def __init__(self) -> None:
        self.people: dict[Connection, Person] = {}
        self._connections: dict[str, Connection] = {}  # by player
        self._common = b""  # waiting for everyone here
        self._own: dict[Connection, bytes] = {}  # in its place, for those who are owed otherwise

    def connection_of(self, person: Person) -> Connection | None:
        return self._connections.get(person.id)

    def add(self, connection: Connection, person: Person) -> None:
        self._own[connection] = self._owed(connection)
        self.people[connection], self._connections[person.id] = person, connection

    def remove(self, connection: Connection) -> Person | None:
        if person := self.people.get(connection):
            self._own[connection] = self._owed(connection)
            del self.people[connection], self._connections[person.id]
        return person

    def tell(self, connection: Connection, reply: Reply) -> None:
        self._own[connection] = self._owed(connection) + encode(reply)

    def tell_all(self, lines: bytes) -> None:
        self._common += lines
        for connection in self._own:
            if connection in self.people:
                self._own[connection] += lines

    def publish(self) -> None:
        """One write to each connection, since writes are most of what a move costs."""
        common, own = self._common, self._own
        self._common, self._own = b"", {}
        for connection in self.people:
            if common and connection not in own:
                connection.write(common)
        for connection in own:
            if lines := own[connection]:
                connection.write(lines)

    def retract(self) -> list[Connection]:
        """Forget what could not be saved. Returns everyone who is here or was owed something."""
        owed = {connection for connection, lines in self._own.items() if lines}
        self._common, self._own = b"", {}
        return list(self.people.keys() | owed)

    def _owed(self, connection: Connection) -> bytes:
        return self._own.get(connection, self._common if connection in self.people else b"")
