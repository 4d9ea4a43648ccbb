"""What the lobby receives, besides what connections and tables send it."""

from typing import Literal, NamedTuple

from msgspec import Struct

from holecard_protocol.requests import Hello, RequestId
from holecard_server.actor.mailbox import Question
from holecard_server.net.connection import Connection, Dropped, Sent, Summoned
from holecard_server.storage.entry import Entry, TournamentEntry
from holecard_server.storage.interface import Account, Ban, Home, SavedTable, Target
from holecard_server.table.messages import Arrived, FromTable, LimitsChanged, TableRef
from holecard_server.tournament.messages import FromTournament, TournamentRef
from holecard_server.tournament.saving import Results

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


class TournamentFound(Struct):
    """The store's answer about a tournament that was not running here, or is new."""

    code: str
    sent: Sent | None  # the request that asked
    home: Home | None = None
    saved: SavedTable | None = None  # only to be read, if its home is another node
    results: Results | None = None  # if it has ended


class TablesLoaded(Struct):
    """A tournament's tables that were not running, and the codes of those that no longer exist."""

    code: str
    saved: list[SavedTable]
    lost: list[str]


class Started(Struct):
    """The lobby's note to itself that a tournament, or a table of one, has begun to run here."""

    code: str


class Failed(Struct):
    connection: Connection
    request_id: RequestId | None
    error: Exception


# From the operator, and the other nodes


class Order(Struct):
    """In a cluster, every node gets it."""

    kind: Literal["announce", "close", "evict", "displace", "eject", "mute", "unmute"]
    argument: str  # a text, a table's code, or from `displace` on a player's id
    why: str = ""  # what that player is told


class SatElsewhere(Struct):
    """At another node's table."""

    player_id: str
    code: str


class BansChanged(Struct):
    bans: list[Ban]
    only: Target | None = None  # if the store was asked about no other


class FindPlayer(Question[str]):
    """The code of their table or tournament, or of the table that they watch from this server."""

    def __init__(self, player_id: str) -> None:
        super().__init__()
        self.player_id = player_id


class TablesChanged(Question[None]):
    """What the database says of the cluster's tables."""

    def __init__(self) -> None:
        super().__init__()
        self.open: list[Entry] = []
        self.closed: list[Entry] = []
        self.tournaments: list[tuple[TournamentEntry, bool]] = []  # with whether each has ended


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
    all_players: int
    all_running: int
    all_entries: int
    tournaments: list[TournamentRef]  # all that run here
    tournament_entries: list[TournamentEntry]  # of all, on other nodes too


class TakeCensus(Question[Census]):
    """The answer is a copy, made after every message that was posted before.

    Its lists of players and tables are cut from `start` to `stop`, and the counts are of the whole.
    """

    def __init__(self, start: int = 0, stop: int | None = None) -> None:
        super().__init__()
        self.start = start
        self.stop = stop


class OpenHouseTables(Question[None]):
    """Open those that the settings list, edit those that differ, and close the rest."""


class StopTables(Question[None]):
    """Let each table finish its step, and start no more."""


class RenewNames(Question[None]):
    """Those who are online keep their names."""


ToLobby = (
    Sent | Dropped | Summoned | FromTable | FromTournament
    | SignedIn | Found | TournamentFound | TablesLoaded | Started | Failed
    | Order | SatElsewhere | BansChanged | FindPlayer | TablesChanged | Adopted
    | LimitsChanged | TakeCensus | OpenHouseTables | StopTables | RenewNames
)  # fmt: skip
