"""What the lobby receives, besides what connections and actors send it."""

from typing import Literal, NamedTuple

from msgspec import Struct

from holecard_server.actor.mailbox import Question
from holecard_server.actor.messages import Arrived, Ended, LimitsChanged, Ref, Relisted, Run
from holecard_server.actor.store_tasks import Done
from holecard_server.net.connection import Connection, Dropped, Sent, Summoned
from holecard_server.storage.entry import Entry, TournamentEntry
from holecard_server.storage.interface import Ban, Target
from holecard_server.table.messages import SatDown
from holecard_server.tournament.messages import Follows, Reserve


class Started(Struct):
    """The lobby's note to itself that an actor has begun to run here."""

    code: str


# From the operator, and the other nodes


class Order(Struct):
    """In a cluster, every node gets it."""

    kind: Literal["announce", "close", "evict", "displace", "eject", "mute", "unmute"]
    argument: str  # a text, a table's code, or from `displace` on a player's id
    why: str = ""  # what that player is told


class SignedInElsewhere(Struct):
    """By player: when, on the database's clock, and the code of a table if they sat down there."""

    players: dict[str, tuple[float, str]]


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


# From the server


class Census(NamedTuple):
    players: list[Connection]
    running: list[Ref]
    entries: list[Entry]  # of every table, on other nodes too
    all_players: int
    all_running: int
    all_entries: int
    tournaments: list[Ref]  # all that run here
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
    Relisted | SatDown | Reserve | Run | Ended
    | Sent | Arrived | Follows | Summoned | Dropped
    | Done | Started
    | Order | SignedInElsewhere | BansChanged | FindPlayer | TablesChanged
    | TakeCensus | RenewNames | OpenHouseTables | LimitsChanged | StopTables
)  # fmt: skip
