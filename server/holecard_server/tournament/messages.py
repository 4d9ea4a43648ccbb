"""What a tournament receives, and what it tells the lobby."""

from typing import NamedTuple

from msgspec import Struct

from holecard_server.actor.mailbox import Mailbox
from holecard_server.engine.table import Person
from holecard_server.net.connection import Connection, Dropped, Sent
from holecard_server.storage.entry import Progress, TournamentEntry
from holecard_server.table.messages import Close, Eject, Stop, Tick

# To a tournament


class Follows(Struct):
    """This entrant is connected, and is to be kept informed until `Dropped`."""

    connection: Connection


class TableLost(Struct):
    """This table is gone from the store. That is news only if it had not finished."""

    code: str


class Reserved(Struct):
    """The lobby has set this many tables aside for the start that was asked for."""

    sent: Sent
    tables: int


ToTournament = (
    Sent | Follows | Dropped | Progress | TableLost | Reserved | Tick | Eject | Close | Stop
)


class TournamentRef(NamedTuple):
    """All that others hold of a running tournament."""

    id: str
    code: str
    epoch: int
    mailbox: Mailbox[ToTournament]


# From a tournament, once the step that calls for it is saved


class Listed(Struct):
    entry: TournamentEntry


class Reserve(Struct):
    """The host wants to start. The lobby refuses them, or answers with `Reserved`."""

    code: str
    sent: Sent
    tables: int


class Unreserve(Struct):
    """The start has been saved or refused. From here on, its entry says what it needs."""

    code: str


class RunTables(Struct):
    """These tables should be in the store. Start them, or say which are lost."""

    code: str
    ids: dict[str, str]  # by the table's code


class WithdrawFrom(Struct):
    table: str
    person: Person


class CloseTable(Struct):
    """Its result is saved, so nothing more is needed of it."""

    table: str


class SendBack(Struct):
    """This entrant has asked to return to their table."""

    connection: Connection
    table: str


class TournamentEnded(Struct):
    """It reads no more messages. If it has moved, `stranded` must be sent after it."""

    tournament: TournamentRef
    moved: bool = False
    stranded: list[Connection] = []


FromTournament = (
    Listed | Reserve | Unreserve | RunTables | WithdrawFrom | CloseTable | SendBack
    | TournamentEnded
)  # fmt: skip
