"""A table as everyone may see it. The server plays on the same record that clients keep."""

from holecard_protocol.cards import Card
from holecard_protocol.events import Asked
from holecard_protocol.rules import Rules
from holecard_protocol.table import Hand, Phase, Player, Presence, Record, Shoe, TableSettings
from holecard_protocol.tournament import TournamentTable


class Seat(Record):
    """A place at a table: who has it, what they are asked, and their hands."""

    number: int
    player: Player
    since: int  # the event that seated them
    presence: Presence = "here"
    sitting_out: bool = False
    timeouts: int = 0  # in a row
    had_grace: bool = False
    decision: Asked | None = None
    clock_s: float | None = None  # what the decision had left when its clock was last set
    ready: bool = False  # in the next deal
    bet: int | None = None  # on the next deal
    last_bet: int | None = None
    hands: list[Hand] = []  # of the round in play, or the last until the next is dealt
    insurance_tenths: int | None = None  # the side bet
    net_tenths: int | None = None  # what `hands` and insurance came to


class TableView(Record, kw_only=True):
    """All that can be seen of a table. `seats` holds None for an empty seat."""

    id: str
    code: str
    settings: TableSettings
    rules: Rules
    seats: list[Seat | None]
    shoe: Shoe
    seq: int
    round: int
    phase: Phase
    decisions: int = 0  # how many have been asked
    dealer: list[Card] = []  # face up only
    discards: list[Card] = []
    house: bool = False  # always open, and has no host
    host: str | None = None
    paused: bool = False
    closing: str | None = None  # the reason
    bots: int = 0  # how many the host wants
    muted: list[str] = []
    tournament: TournamentTable | None = None  # absent at an ordinary table

    def occupied(self) -> list[Seat]:
        """The seats that are taken."""
        return [seat for seat in self.seats if seat]

    def in_round(self) -> list[Seat]:
        """The seats that hold cards."""
        return [seat for seat in self.seats if seat and seat.hands]

    def seat(self, number: int) -> Seat:
        """The seat with this number. Raises `LookupError` if it is empty."""
        seat = self.seats[number]
        if seat is None:
            raise LookupError(f"seat {number} is empty")
        return seat

    def seat_of(self, player_id: str) -> Seat | None:
        """This player's seat, or None."""
        for seat in self.seats:
            if seat is not None and seat.player.id == player_id:
                return seat
        return None


def new_view(table_id: str, code: str, settings: TableSettings, rules: Rules) -> TableView:
    return TableView(
        id=table_id,
        code=code,
        settings=settings,
        rules=rules,
        seats=[None] * settings.seats,
        shoe=Shoe(),
        seq=0,
        round=0,
        phase="settled",
    )
