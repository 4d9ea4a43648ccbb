"""What a table receives, and what it tells the lobby."""

from typing import Literal, NamedTuple

from msgspec import Struct

from holecard_protocol.requests import Request, RequestId
from holecard_server.actor.mailbox import Mailbox
from holecard_server.config.settings import HouseTable
from holecard_server.engine.table import Person
from holecard_server.net.connection import Connection, Dropped, Sent
from holecard_server.storage.entry import Entry
from holecard_server.storage.interface import SavedTable

# To a table


class Arrived(Struct):
    """A waiting connection wants in. With no request, it is resuming a seat.

    A table that cannot take a quick join posts this back to the lobby. So does a table that the
    connection must first leave, because a tournament has called it to the one with this `code`.
    """

    connection: Connection
    request: Request | None
    code: str = ""  # of the table that it is sent to
    passed_over: frozenset[str] = frozenset()  # tables that have turned this quick join away
    entrant: bool = False  # of that table's tournament, so the limit on spectators is not for them

    @property
    def request_id(self) -> RequestId | None:
        return self.request.id if self.request else None


class Tick(Struct):
    """Look at the clocks."""


class Close(Struct):
    """Close, as if the host had. A tournament that gets this is cancelled."""


class CloseIfEmpty(Struct):
    """Make room for a new table."""


class Edit(Struct):
    """Close this house table, and open it again as `table` says."""

    table: HouseTable


class LimitsChanged(Struct):
    """The settings have been read again."""


class Eject(Struct):
    """Remove this player as a kick does, whether they are watching, seated or away."""

    player_id: str
    why: str  # a sentence for them


class GiveUpSeat(Struct):
    """This player has sat down elsewhere."""

    player_id: str


class Withdraw(Struct):
    """This player has withdrawn from the table's tournament."""

    person: Person


class Stop(Struct):
    """Stop playing here. The table stays in the store."""


ToTable = (
    Sent | Dropped | Arrived | Tick | Eject | GiveUpSeat | Withdraw
    | Close | CloseIfEmpty | Edit | LimitsChanged | Stop
)  # fmt: skip


class TableRef(NamedTuple):
    """All that others hold of a running table."""

    id: str
    code: str
    epoch: int
    mailbox: Mailbox[ToTable]


# From a table


class Relisted(Struct):
    entry: Entry


class SatDown(Struct):
    connection: Connection
    code: str


class Ended(Struct):
    """The table reads no more messages. If it has moved, `stranded` must be sent after it."""

    table: TableRef
    how: Literal["closed", "stopped", "moved"]
    stranded: list[Connection] = []
    successor: SavedTable | None = None  # of a house table that was edited


FromTable = Arrived | Relisted | SatDown | Ended
