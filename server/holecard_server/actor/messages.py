"""What any saved actor receives, and what it tells the lobby. Each kind adds its own messages."""

from typing import Any, ClassVar, Literal

from msgspec import Struct

from holecard_protocol.requests import Request, RequestId
from holecard_server.actor.mailbox import Mailbox, Question
from holecard_server.net.connection import Connection, Sent
from holecard_server.storage.entry import AnyEntry
from holecard_server.storage.interface import SavedTable


class Ref(Struct, frozen=True):
    """All that others hold of a running actor."""

    kind: str
    id: str
    code: str
    epoch: int
    mailbox: Mailbox[Any]


# To an actor


class Arrived(Struct):
    """A waiting connection wants in. With no request, it goes to a seat that is already its own:
    it has signed in again, or its tournament has summoned it.

    A table that cannot take a quick join posts this back to the lobby. So does a table that the
    connection must first leave, because a tournament has called it to the one with this `code`.
    """

    connection: Connection
    request: Request | None
    code: str = ""  # of the table that it is sent to
    passed_over: frozenset[str] = frozenset()  # tables that have turned this quick join away
    entrant: bool = False  # of that table's tournament, so the limit on spectators is not for them
    waits: ClassVar[bool] = True

    @property
    def request_id(self) -> RequestId | None:
        return self.request.id if self.request else None


Asking = Sent | Arrived
"""A message whose connection is owed an answer."""


class Tick(Struct):
    """Look at the clocks."""


class Close(Struct):
    """Close, as if the host had. A tournament that gets this is cancelled."""


class CloseIfEmpty(Struct):
    """Make room for a new one, unless someone has come since the lobby looked."""


class Eject(Struct):
    """Remove this player as a kick does, whether they are watching, seated or away."""

    player_id: str
    why: str  # a sentence for them


class LimitsChanged(Struct):
    """The settings have been read again."""


class Stop(Struct):
    """Stop running here, and stay in the store."""


# To the lobby


class Run(Question[bool]):
    """Start the actor for what the store holds. The answer is False if that cannot be read."""

    def __init__(self, saved: SavedTable) -> None:
        super().__init__()
        self.saved = saved


class Relisted(Struct):
    entry: AnyEntry


class Ended(Struct):
    """The actor reads no more messages. If it has moved, `stranded` must be sent after it."""

    actor: Ref
    how: Literal["closed", "stopped", "moved"]
    stranded: list[Connection] = []
    successor: SavedTable | None = None  # takes over its code, as an edited house table does
