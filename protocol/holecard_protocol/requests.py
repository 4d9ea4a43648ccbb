"""What a client may send. Each gets one reply or one error, but for `alive`."""

from typing import Annotated, Any, Literal

import msgspec

from holecard_protocol.table import MAX_SEATS, Credits, Digest, FrozenRecord, TableSettings
from holecard_protocol.tournament import LONGEST_WAIT_S, TournamentSettings

VERSION = 1
PAGE_TABLES = 30
PAGE_PLAYERS = 100
LONGEST_BAN_S = 100 * 365 * 86400

RequestId = int | Annotated[str, msgspec.Meta(max_length=64)]
Offset = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class Request(FrozenRecord, frozen=True, kw_only=True, tag_field="type"):
    id: RequestId | None = None


class Hello(Request, frozen=True, tag="hello"):
    version: int
    name: str
    token: str | None = None
    password: str | None = None
    table: str | None = None  # resume at this code, or with "" nowhere; else wherever held
    temporary: bool = False  # free this name soon after its last use
    voucher: str | None = None  # from the server's own ssh door; see `holecard_common.ssh`


class Rename(Request, frozen=True, tag="rename"):
    name: str


class Ping(Request, frozen=True, tag="ping"):
    pass


class Alive(Request, frozen=True, tag="alive"):
    """A heartbeat with no answer, for a client that hears from the server anyway."""


class FetchShoe(Request, frozen=True, tag="fetch_shoe"):
    table_id: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{1,64}\Z")]
    shoe: Offset


class Admin(Request, frozen=True, tag="admin"):
    """An operator's command. It needs no `hello`."""

    key: str
    command: Literal[
        "status", "tables", "tournaments", "players", "bans", "mutes", "top", "season", "schedule",
        "announce", "close", "token", "backup", "kick", "ban", "unban", "mute", "unmute",
        "hands", "chat", "recent",
    ]  # fmt: skip
    argument: str = ""
    address: bool = False  # the argument of `ban` or `unban` is an address, not a name
    offset: Offset = 0
    for_s: Annotated[float, msgspec.Meta(gt=0, le=LONGEST_BAN_S)] | None = None  # or for ever
    reason: str = ""
    reset: bool = False  # `close` forgets a house table's stacks
    tournament: "CreateTournament | None" = None  # for `schedule`
    # `hands` takes a player's name as its argument, or this code, and looks `for_s` back.
    table: str = ""
    start: tuple[Annotated[int, msgspec.Meta(ge=0, lt=2**62)], Offset] = (0, 0)  # of its page


# In the lobby


class ListTables(Request, frozen=True, tag="list"):
    search: Annotated[str, msgspec.Meta(max_length=64)] = ""
    mode: Literal["free", "credits"] | None = None
    open_only: bool = False
    offset: Offset = 0
    limit: Annotated[int, msgspec.Meta(ge=1)] = PAGE_TABLES


class ListPeople(Request, frozen=True, tag="list_people"):
    offset: Offset = 0


class HearLobby(Request, frozen=True, tag="hear_lobby"):
    hear: bool = True


class SayInLobby(Request, frozen=True, tag="say_in_lobby"):
    text: str


class Create(Request, frozen=True, tag="create"):
    key: Annotated[str, msgspec.Meta(min_length=1, max_length=64)] | None = None
    settings: TableSettings | None = None
    rules: dict[str, Any] | None = None


class Join(Request, frozen=True, tag="join"):
    code: str
    watch: bool = False


class QuickJoin(Request, frozen=True, tag="quick_join"):
    mode: Literal["free", "credits"] | None = None


# At a table


class TableRequest(Request, frozen=True):
    pass


class Leave(TableRequest, frozen=True, tag="leave"):
    pass


class Bet(TableRequest, frozen=True, tag="bet"):
    decision: int
    amount: int


class Move(TableRequest, frozen=True, tag="move"):
    decision: int
    action: str


class Say(TableRequest, frozen=True, tag="say"):
    text: str


class SitOut(TableRequest, frozen=True, tag="sit_out"):
    out: bool = True


class Rebuy(TableRequest, frozen=True, tag="rebuy"):
    pass


class ListStandings(TableRequest, frozen=True, tag="list_standings"):
    offset: Offset = 0


class Pledge(TableRequest, frozen=True, tag="pledge"):
    pledge: Digest


class Reveal(TableRequest, frozen=True, tag="reveal"):
    shoe: int
    entropy: Digest
    pledge: Digest | None = None  # for the shoe after this one


# From the host alone


class HostRequest(TableRequest, frozen=True):
    pass


class Pause(HostRequest, frozen=True, tag="pause"):
    paused: bool = True
    code: str | None = None  # a tournament's, for the server's owner when at no table


class Kick(HostRequest, frozen=True, tag="kick"):
    name: str


class Mute(HostRequest, frozen=True, tag="mute"):
    name: str
    muted: bool = True
    code: str | None = None


class HandOver(HostRequest, frozen=True, tag="hand_over"):
    name: str


class SetMinimum(HostRequest, frozen=True, tag="set_minimum"):
    min_bet: Credits


class SetBots(HostRequest, frozen=True, tag="set_bots"):
    count: Annotated[int, msgspec.Meta(ge=0, lt=MAX_SEATS)]


class CloseTable(HostRequest, frozen=True, tag="close_table"):
    pass


# Tournaments


class TournamentRequest(Request, frozen=True):
    pass


class CreateTournament(TournamentRequest, frozen=True, tag="create_tournament"):
    key: Annotated[str, msgspec.Meta(min_length=1, max_length=64)] | None = None
    settings: TournamentSettings | None = None
    rules: dict[str, Any] | None = None
    starts_in_s: Annotated[float, msgspec.Meta(gt=0, le=LONGEST_WAIT_S)] | None = None
    season: str | None = None  # only the server's owner may name one, or with "" do without


class Enter(TournamentRequest, frozen=True, tag="enter"):
    code: str


class StartTournament(TournamentRequest, frozen=True, tag="start_tournament"):
    code: str | None = None  # for the server's owner, who need not have entered


class CancelTournament(TournamentRequest, frozen=True, tag="cancel_tournament"):
    code: str | None = None


class RemoveEntrant(TournamentRequest, frozen=True, tag="remove_entrant"):
    name: str
    code: str | None = None


class Withdraw(TournamentRequest, frozen=True, tag="withdraw"):
    pass


class Rematch(TournamentRequest, frozen=True, tag="rematch"):
    code: str


class FetchTournament(TournamentRequest, frozen=True, tag="fetch_tournament"):
    code: str
    offset: Offset = 0


class ListTournamentTables(TournamentRequest, frozen=True, tag="list_tournament_tables"):
    code: str
    offset: Offset = 0


class ListTournaments(TournamentRequest, frozen=True, tag="list_tournaments"):
    offset: Offset = 0
    search: Annotated[str, msgspec.Meta(max_length=64)] = ""
    open_only: bool = False


class ListResults(TournamentRequest, frozen=True, tag="list_results"):
    mine: bool = False
    offset: Annotated[int, msgspec.Meta(ge=0, le=1000)] = 0


class FetchSeason(Request, frozen=True, tag="fetch_season"):
    name: Annotated[str, msgspec.Meta(max_length=200)] = ""  # or else the one played last
    offset: Offset = 0


REQUESTS: tuple[type[Request], ...] = (
    Hello, Rename, Ping, Alive, FetchShoe, Admin, ListTables, Create, Join, QuickJoin,
    ListPeople, HearLobby, SayInLobby,
    Leave, Bet, Move, Say, SitOut, Rebuy, ListStandings, Pledge, Reveal,
    Pause, Kick, Mute, HandOver, SetMinimum, SetBots, CloseTable,
    CreateTournament, Enter, StartTournament, CancelTournament, RemoveEntrant, Withdraw, Rematch,
    FetchTournament, ListTournamentTables, ListTournaments, ListResults, FetchSeason,
)  # fmt: skip
