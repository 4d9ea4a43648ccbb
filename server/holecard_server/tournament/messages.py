"""What a tournament receives and sends, besides the messages of every actor."""

from msgspec import Struct

from holecard_server.actor.messages import Close, CloseIfEmpty, Eject, Tick
from holecard_server.net.connection import Connection, Dropped, Sent
from holecard_server.storage.entry import Progress
from holecard_server.table.messages import TableClosed


class Follows(Struct):
    """This entrant is connected, and is to be kept informed of that tournament until `Dropped`."""

    connection: Connection
    code: str


class Reserve(Struct):
    """To the lobby: it wants to start, at its host's request or by itself.

    The lobby answers with `SetAside` and then passes the request on again, or else refuses it.
    """

    code: str
    asking: Sent | None
    tables: int


class SetAside(Struct):
    tables: int


ToTournament = (
    Sent
    | Follows
    | SetAside
    | Dropped
    | Progress
    | TableClosed
    | Tick
    | Eject
    | Close
    | CloseIfEmpty
)
