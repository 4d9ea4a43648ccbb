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
    """To the lobby: the host wants to start. It refuses them, or answers with `Reserved`."""

    code: str
    asking: Sent
    tables: int


class Reserved(Sent):
    """The request to start once more, now that the lobby has set this many tables aside."""

    tables: int = 0


ToTournament = (
    Sent | Follows | Dropped | Progress | TableClosed | Tick | Eject | Close | CloseIfEmpty
)
