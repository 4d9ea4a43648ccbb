"""All that a tournament knows, and the facts that change it. Applying a fact decides nothing."""

from typing import Literal

from holecard_protocol.rules import Rules
from holecard_protocol.table import FrozenRecord, Record
from holecard_protocol.tournament import TournamentPhase, TournamentSettings, TournamentTable

_BARRED_KEPT = 1000


class Member(Record):
    """An entrant, with what the others are not shown."""

    id: str
    name: str
    bot: bool = False
    table: str | None = None  # the code of their table, until it has finished
    out: bool = False
    place: int | None = None
    withdrawn: int = 0  # the tournament's first withdrawal is 1
    gone: bool = False  # they want to hear no more of it
    absent: bool = False  # their last table had stopped waiting for them, and so will the next
    decided: bool = False  # they have made a decision of their own
    chips_tenths: int | None = None  # at the end of the final


class DrawnTable(Record):
    id: str
    players: list[str]  # by seat
    standing: TournamentTable  # as it was drawn, and then as it finished


class Fact(FrozenRecord, frozen=True, tag_field="type"):
    pass


class Entered(Fact, frozen=True, tag="entered"):
    player: str
    name: str
    bot: bool = False


class Unentered(Fact, frozen=True, tag="unentered"):
    """Before the start, an entrant who goes leaves no trace."""

    player: str
    barred: bool = False


class HostChosen(Fact, frozen=True, tag="host_chosen"):
    player: str


class StageBegan(Fact, frozen=True, tag="stage_began"):
    """Its tables are yet to be drawn."""

    stage: int


class Drawn(Fact, frozen=True, tag="drawn"):
    tables: list[DrawnTable]


class TableFinished(Fact, frozen=True, tag="table_finished"):
    result: TournamentTable
    absent: list[int] = []  # seats


class Withdrew(Fact, frozen=True, tag="withdrew"):
    player: str


class CameBack(Fact, frozen=True, tag="came_back"):
    player: str


class Paused(Fact, frozen=True, tag="paused"):
    paused: bool


class Muted(Fact, frozen=True, tag="muted"):
    player: str
    name: str
    muted: bool


class Renamed(Fact, frozen=True, tag="renamed"):
    player: str
    name: str


class Placed(Fact, frozen=True, tag="placed"):
    places: dict[str, int]  # by player


class Ended(Fact, frozen=True, tag="ended"):
    phase: Literal["finished", "cancelled"]
    at: float


FACTS: tuple[type[Fact], ...] = (
    Entered, Unentered, HostChosen, StageBegan, Drawn, TableFinished, Withdrew, CameBack, Placed,
    Ended, Paused, Muted, Renamed,
)  # fmt: skip


class State(Record, kw_only=True):
    id: str
    code: str
    key: str  # of the request that made it
    settings: TournamentSettings
    rules: Rules
    phase: TournamentPhase = "open"
    stage: int = 0
    host: str | None = None
    members: dict[str, Member] = {}  # by id, in the order that they entered
    barred: list[str] = []
    tables: dict[str, DrawnTable] = {}  # of this stage, by code
    tables_drawn: int = 0  # in all stages
    withdrawals: int = 0
    ended_at: float | None = None
    rematch_of: str | None = None  # a code
    invited: list[str] = []  # to the rematch
    house: bool = False  # it has no host
    starts_at: float | None = None  # if it starts by itself
    season: str = ""
    season_needs: str = ""  # a player who must have entered, for it to count in `season`
    paused: bool = False
    muted: dict[str, str] = {}  # names by id, since a spectator is no member

    @property
    def counts_towards(self) -> str:
        return self.season if not self.season_needs or self.season_needs in self.members else ""

    @property
    def has_ended(self) -> bool:
        return self.phase in ("finished", "cancelled")

    def remaining(self) -> list[Member]:
        return [member for member in self.members.values() if not member.out]

    def people(self) -> list[Member]:
        """The entrants to keep informed."""
        return [member for member in self.members.values() if not (member.bot or member.gone)]

    def apply(self, fact: Fact) -> None:
        match fact:
            case Entered(player, name, bot):
                self.members[player] = Member(player, name, bot)
            case Unentered(player, barred):
                del self.members[player]
                if barred:
                    self.barred = [*self.barred, player][-_BARRED_KEPT:]
            case HostChosen(player):
                self.host = player
            case StageBegan(stage):
                self.phase = "playing"
                self.stage = stage
                self.tables = {}
            case Drawn(tables):
                self._seat(tables)
            case TableFinished(result, absent):
                self._unseat(result, absent)
            case Withdrew(player):
                self._withdraw(self.members[player])
            case CameBack(player):
                self.members[player].absent = False
                self.members[player].gone = False
            case Paused(paused):
                self.paused = paused
            case Muted(player, name, True):
                self.muted[player] = name
            case Muted(player):
                self.muted.pop(player, None)
            case Renamed(player, name):
                self.members[player].name = name
            case Placed(places):
                for player, place in places.items():
                    self.members[player].place = place
            case Ended(phase, at):
                self.phase = phase
                self.ended_at = at
                for member in self.members.values():
                    member.table = None

    def _seat(self, tables: list[DrawnTable]) -> None:
        self.tables_drawn += len(tables)
        for table in tables:
            code = table.standing.table
            self.tables[code] = DrawnTable(table.id, table.players, table.standing)
            for player in table.players:
                self.members[player].table = code

    def _unseat(self, result: TournamentTable, absent: list[int]) -> None:
        table = self.tables[result.table]
        table.standing = result
        for rank in result.ranking:
            member = self.members[table.players[rank.seat]]
            member.table = None
            member.out |= not rank.goes_on
            member.absent = rank.seat in absent
            member.decided |= rank.decided
            if result.tables == 1:
                member.chips_tenths = 0 if rank.out_hand else rank.chips_tenths

    def _withdraw(self, member: Member) -> None:
        member.gone = True
        if not member.out:
            self.withdrawals += 1
            member.withdrawn = self.withdrawals
            member.out = True
