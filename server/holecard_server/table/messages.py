"""What a table receives and sends, besides the messages of every actor."""

from msgspec import Struct

from holecard_server.actor.messages import Arrived, Close, CloseIfEmpty, Eject, LimitsChanged, Tick
from holecard_server.config.settings import HouseTable
from holecard_server.engine.table import Person
from holecard_server.net.connection import Connection, Dropped, Sent
from holecard_server.table.house_stacks import Stacks

# From the lobby


class Edit(Struct):
    """Close this house table, and open it again as `table` says."""

    table: HouseTable
    stacks: Stacks  # that were kept for it


class Reset(Struct):
    """If this is a house table, close it and forget its stacks."""


class GiveUpSeat(Struct):
    """This player has sat down elsewhere."""

    player_id: str


class Renamed(Struct):
    """This connection's account has another name."""

    connection: Connection


# From its tournament


class ReportProgress(Struct):
    """Send the tournament a `Progress`, as the table does unasked whenever that changes."""


class SentAtTable(Sent):
    """To the tournament, which answers it, and does not know who is watching."""

    present: list[Person] = []


class HostsOrders(Struct):
    """What the tournament's host has ordered. It is said again whenever the table starts."""

    paused: bool
    muted: list[Person]


class Withdraw(Struct):
    """This player has withdrawn from the table's tournament."""

    person: Person


ToTable = (
    Sent | Dropped | Arrived | Tick | Eject | Close | LimitsChanged
    | CloseIfEmpty | Edit | Reset | GiveUpSeat | Renamed | ReportProgress | HostsOrders | Withdraw
)  # fmt: skip


# To the lobby


class SatDown(Struct):
    connection: Connection
    code: str


# To its tournament


class TableClosed(Struct):
    """This table is gone from the store. That is news only if it had not finished."""

    code: str
