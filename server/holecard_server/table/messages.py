"""What actors find in their mailboxes."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from holecard_protocol.requests import Hello, Request, RequestId
from holecard_server.lobby.directory import Entry
from holecard_server.storage.interface import Account, Ban, Home, SavedTable

if TYPE_CHECKING:
    from holecard_server.net.connection import Connection
    from holecard_server.table.actor import TableActor


# From a connection, to the lobby or its table


class Sent(Struct):
    connection: "Connection"
    request: Request
    at_s: float = 0.0

    @property
    def request_id(self) -> RequestId | None:
        return self.request.id


class Dropped(Struct):
    connection: "Connection"


# To a table


class Arrived(Struct):
    """A held connection wants in. With no request, it is resuming a seat."""

    connection: "Connection"
    request: Request | None
    code: str = ""  # of the table that it is sent to
    passed_over: frozenset[str] = frozenset()  # tables that have turned this quick join away

    @property
    def request_id(self) -> RequestId | None:
        return self.request.id if self.request else None


class Tick(Struct):
    pass


class Shut(Struct):
    """Close, as if the host had."""


class Stop(Struct):
    """Stop playing here. The table stays in the store."""


TableLetter = Sent | Dropped | Arrived | Tick | Shut | Stop


# To the lobby


class Relisted(Struct):
    entry: Entry


class Ended(Struct):
    actor: "TableActor"


class SignedIn(Struct):
    connection: "Connection"
    hello: Hello
    account: Account
    token: str


class Found(Struct):
    """The store's answer about a table that was not running here."""

    arrival: Arrived | None
    home: Home | None
    saved: SavedTable | None
    opened: bool = False  # it has been counted against the limit on tables while on its way


class Order(Struct):
    """From the operator. In a cluster, every node gets it."""

    kind: Literal["announce", "close", "bans", "displace"]
    argument: str = ""
    bans: list[Ban] = []


LobbyLetter = Sent | Dropped | Arrived | Relisted | Ended | SignedIn | Found | Order
