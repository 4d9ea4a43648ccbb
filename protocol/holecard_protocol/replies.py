"""What a server sends besides events. None of it is numbered or saved."""

from typing import Any

from holecard_protocol.requests import RequestId
from holecard_protocol.table import FrozenRecord, Listing, Player, Shoe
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


class Notice(Reply, frozen=True, tag="notice"):
    """News from the server itself, with a sentence for a person."""

    kind: str  # "outage", "recovered", "shutdown", "announcement" or "fault"
    message: str


class Report(Reply, frozen=True, tag="report"):
    """The answer to an operator's command."""

    message: str = ""
    rows: list[dict[str, Any]] = []
    total: int = 0


REPLIES: tuple[type[Reply], ...] = (
    Welcome, Pong, Ok, Error, Redirect, Tables, Snapshot, Left, Standings, RetiredShoe,
    Chat, Notice, Report,
)  # fmt: skip
