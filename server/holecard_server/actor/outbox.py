"""The lines that one step will show, once it is saved. This is the one place that publishes."""

from holecard_protocol.replies import Reply
from holecard_protocol.wire import encode
from holecard_server.engine.table import Person
from holecard_server.net.connection import Connection

People = dict[Connection, Person]
"""Who is connected to a table, spectators included."""


class Outbox:
    __slots__ = ("_common", "_own", "people")

    def __init__(self, people: People) -> None:
        self.people = people
        self._common = b""  # for everyone at the table
        self._own: dict[Connection, bytes] = {}  # in its place, for those who are owed otherwise

    def connection_of(self, player_id: str) -> Connection | None:
        return next((c for c, person in self.people.items() if person.id == player_id), None)

    def add(self, connection: Connection, person: Person) -> None:
        """It gets what is told to all from now on."""
        self._own[connection] = self._owed(connection)
        self.people[connection] = person

    def remove(self, connection: Connection) -> None:
        """It still gets what was told to all until now."""
        self._own[connection] = self._owed(connection)
        del self.people[connection]

    def tell(self, connection: Connection, reply: Reply) -> None:
        self._own[connection] = self._owed(connection) + encode(reply)

    def tell_all(self, lines: bytes) -> None:
        self._common += lines
        for connection in self._own:
            if connection in self.people:
                self._own[connection] += lines

    def publish(self) -> None:
        """One write to each connection, since writes are most of what a move costs."""
        if self._common:
            for connection in self.people:
                if connection not in self._own:
                    connection.write(self._common)
        for connection, lines in self._own.items():
            if lines:
                connection.write(lines)

    def _owed(self, connection: Connection) -> bytes:
        return self._own.get(connection, self._common if connection in self.people else b"")
