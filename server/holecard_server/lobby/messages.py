"""What the lobby receives, besides what connections and tables send it."""

from typing import Literal, NamedTuple

from msgspec import Struct

from holecard_protocol.requests import Hello, RequestId
from holecard_server.mailbox import Question
from holecard_server.net.connection import Connection, Dropped, Sent
from holecard_server.storage.entry import Entry
from holecard_server.storage.interface import Account, Ban, Home, SavedTable
from holecard_server.table.messages import Arrived, FromTable, TableRef

# From the tasks that wait on the store for it


class SignedIn(Struct):
    connection: Connection
    hello: Hello
    account: Account
    token: str


class Found(Struct):
    """The store's answer about a table that was not running here, or is new."""

    arrival: Arrived | None
    home: Home | None
    saved: SavedTable | None


class Failed(Struct):
    connection: Connection
    request_id: RequestId | None
    error: Exception


# From the operator, and the other nodes


class Order(Struct):
    """In a cluster, every node gets it."""

    kind: Literal["announce", "close", "evict", "displace", "eject"]
    argument: str  # a text, a table's code, or for the last two a player's id
    why: str = ""  # what an ejected player is told


class SatElsewhere(Struct):
    """At another node's table."""

    player_id: str
    code: str


class BansChanged(Struct):
    bans: list[Ban]


class TablesChanged(Question[None]):
    """What the database says of the cluster's tables."""

    def __init__(self) -> None:
        super().__init__()
        self.open: list[Entry] = []
        self.closed: list[Entry] = []


class Adopted(Question[bool]):
    """A table has been given to this node. The answer is False if it cannot be read."""

    def __init__(self, saved: SavedTable) -> None:
        super().__init__()
        self.saved = saved


# From the server


class Census(NamedTuple):
    players: list[Connection]
    running: list[TableRef]
    entries: list[Entry]  # of every table, on other nodes too


class TakeCensus(Question[Census]):
    """The answer is a copy, made after every message that was posted before."""


class OpenHouseTables(Question[None]):
    """Open those that the settings list, and close those that they no longer do."""


class StopTables(Question[None]):
    """Let each table finish its step, and start no more."""


class RenewNames(Question[None]):
    """Those who are online keep their names."""


ToLobby = (
    Sent | Dropped | FromTable
    | SignedIn | Found | Failed
    | Order | SatElsewhere | BansChanged | TablesChanged | Adopted
    | TakeCensus | OpenHouseTables | StopTables | RenewNames
)  # fmt: skip
