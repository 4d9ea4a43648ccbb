"""What a server sends besides events. None of it is numbered or saved."""

from typing import Any

from holecard_protocol.requests import RequestId
from holecard_protocol.rules import Rules
from holecard_protocol.table import FrozenRecord, Listing, Player, Shoe
from holecard_protocol.tournament import (
    Entrant,
    SeasonRow,
    TournamentListing,
    TournamentPhase,
    TournamentSettings,
    TournamentTable,
)
from holecard_protocol.view import TableView


class Reply(FrozenRecord, frozen=True, kw_only=True, tag_field="type"):
    """A message for one client alone."""

    id: RequestId | None = None  # the request's; absent from what the server sends unasked


class Welcome(Reply, frozen=True, tag="welcome"):
    """The answer to `hello`. Keep the `token`: the name needs it from now on."""

    version: int
    name: str
    token: str
    player: str
    silence_s: float  # send something more often than this
    table: str | None = None  # a seat is held there: a snapshot, `left` or `redirect` follows
    nodes: list[str] = []
    tournament: str | None = None  # you are an entrant there: a `tournament` or `redirect` follows


class Named(Reply, frozen=True, tag="named"):
    """The answer to `rename`. Your token and your `player` id are as they were."""

    name: str


class Pong(Reply, frozen=True, tag="pong"):
    """The answer to `ping`."""


class Ok(Reply, frozen=True, tag="ok"):
    """The request was carried out."""


class Error(Reply, frozen=True, tag="error"):
    """The request was refused. `code` is for a program, and `message` for a person."""

    code: str
    message: str
    limit: str | None = None  # for `over_limit`: the name of the server's setting
    closing: bool = False  # the server hangs up after this


class Redirect(Reply, frozen=True, tag="redirect"):
    """Say hello at `address`, and send the request again there."""

    address: str


class Tables(Reply, frozen=True, tag="tables"):
    """A page of the lobby. `total` counts the matching tables on every page."""

    tables: list[Listing]
    total: int
    online: int


class Someone(FrozenRecord, frozen=True):
    """A person who is online."""

    name: str
    where: str  # "lobby", "table", "tournament", or "elsewhere" for a place that is unlisted
    code: str | None = None  # of that table or tournament
    place: str | None = None  # its name


class People(Reply, frozen=True, tag="people"):
    """A page of those who are online, by name."""

    people: list[Someone]
    total: int


class Snapshot(Reply, frozen=True, tag="snapshot"):
    """The whole of a table, on arriving or coming back. Events go on from `view.seq`."""

    view: TableView
    left_s: list[float | None]  # by seat: the time left for its open decision
    waiting: bool = False  # you get a seat when this round ends


class Left(Reply, frozen=True, tag="left"):
    """You are back in the lobby, and nothing more comes from the table."""

    reason: str  # "left", "closed", "kicked", "idle" or "expired"
    message: str


class Standings(Reply, frozen=True, tag="standings"):
    """A page of those who have sat at the table, the best first."""

    players: list[Player]
    total: int


class RetiredShoe(Reply, frozen=True, tag="shoe"):
    """A shoe that is no longer in play, with its seed."""

    table_id: str
    shoe: Shoe


class Chat(Reply, frozen=True, tag="chat"):
    """What someone at the table said."""

    name: str
    text: str
    watching: bool = False
    tournament: str | None = None  # its code, if this was said in a tournament's waiting room
    lobby: bool = False  # it was said in the lobby


class Notice(Reply, frozen=True, tag="notice"):
    """News from the server itself, with a sentence for a person."""

    kind: str  # "outage", "recovered", "shutdown", "announcement", "fault" or "removed"
    message: str


class Report(Reply, frozen=True, tag="report"):
    """The answer to an operator's command."""

    message: str = ""
    rows: list[dict[str, Any]] = []
    total: int = 0


class Tournament(Reply, frozen=True, tag="tournament"):
    """A tournament, with one page of its entrants. `total` counts those on every page."""

    code: str
    phase: TournamentPhase
    stage: int  # from 1, and 0 before the start
    total: int
    entrants: list[Entrant]
    settings: TournamentSettings
    rules: Rules
    host: str | None = None  # a name
    you: Entrant | None = None  # whichever page you are on
    remaining: int = 0  # how many are not out
    tables: int = 0  # in this stage, once they are drawn
    break_left_s: float | None = None  # until this stage's tables are drawn
    ended_at: float | None = None  # in seconds since 1970, UTC
    season: str | None = None  # the name of the one that it counts towards
    starts_in_s: float | None = None  # if it starts by itself
    paused: bool = False


class WaitingRoom(Reply, frozen=True, tag="waiting_room"):
    """The entrants or the host of a tournament that has not started have changed."""

    code: str
    total: int
    entrants: list[Entrant]  # the first page
    host: str | None = None


class TournamentTables(Reply, frozen=True, tag="tournament_tables"):
    """A page of the standings at the tables of a tournament's present stage."""

    tables: list[TournamentTable]
    total: int


class Tournaments(Reply, frozen=True, tag="tournaments"):
    """A page of the listed tournaments that have not ended. Those still open come first."""

    tournaments: list[TournamentListing]
    total: int


class Results(Reply, frozen=True, tag="results"):
    """A page of finished tournaments, the latest first."""

    tournaments: list[TournamentListing]
    more: bool = False


class Invitation(Reply, frozen=True, tag="invitation"):
    """Someone has opened a rematch of a tournament that you were in. Enter `code` to accept."""

    code: str
    name: str  # the tournament's
    host: str
    rematch_of: str  # the code of the one that ended


class Season(Reply, frozen=True, tag="season"):
    """A page of a season's table, the best first."""

    name: str
    rows: list[SeasonRow]
    total: int
    you: SeasonRow | None = None  # whichever page you are on
    seasons: list[str] = []  # the names of those played last


REPLIES: tuple[type[Reply], ...] = (
    Welcome, Named, Pong, Ok, Error, Redirect, Tables, Snapshot, Left, Standings, RetiredShoe,
    People, Chat, Notice, Report,
    Tournament, WaitingRoom, TournamentTables, Tournaments, Results, Invitation, Season,
)  # fmt: skip
