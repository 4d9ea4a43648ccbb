"""What happens at a table: numbered, saved before shown, and the same for everyone."""

from typing import Literal

from holecard_protocol.cards import Card
from holecard_protocol.table import (
    Action,
    Digest,
    FrozenRecord,
    Outcome,
    Player,
    Presence,
    SeatNumber,
    Share,
)


class Event(FrozenRecord, frozen=True, kw_only=True, tag_field="type"):
    seq: int = 0  # given when the table accepts the event


# Seats


class Sat(Event, frozen=True, tag="sat"):
    seat: SeatNumber
    player: Player


class SeatFreed(Event, frozen=True, tag="seat_freed"):
    seat: SeatNumber


class PresenceChanged(Event, frozen=True, tag="presence"):
    seat: SeatNumber
    presence: Presence
    reason: str | None = None  # why they left: "left", "expired", "idle" or "kicked"


class SatOut(Event, frozen=True, tag="sat_out"):
    seat: SeatNumber
    out: bool


class Rebought(Event, frozen=True, tag="rebought"):
    seat: SeatNumber
    stack_tenths: int


# Decisions


class Asked(Event, frozen=True, tag="asked"):
    """A decision. Its answer must name `decision`."""

    seat: SeatNumber
    decision: int
    kind: Literal["bet", "ready", "offer", "turn"]
    actions: tuple[Action, ...]
    seconds: float | None = None
    hand: int = 0
    min_bet: int | None = None
    max_bet: int | None = None


class ClockSet(Event, frozen=True, tag="clock"):
    """The open decisions of these seats now have `seconds` left, or no deadline."""

    seats: list[SeatNumber]
    seconds: float | None = None
    grace: bool = False  # a dropped player's extra time, given once a round


# A round


class BettingOpened(Event, frozen=True, tag="betting"):
    round: int


class BetPlaced(Event, frozen=True, tag="bet_placed"):
    """The seat is in the next deal. Free Play has no amount."""

    seat: SeatNumber
    amount: int | None = None
    timeout: bool = False


class Passed(Event, frozen=True, tag="passed"):
    """The seat is out of the next deal: its question is withdrawn, and any bet goes back."""

    seat: SeatNumber
    timeout: bool = False


class DealtHand(FrozenRecord, frozen=True):
    seat: SeatNumber
    cards: tuple[Card, Card]


class Dealt(Event, frozen=True, tag="dealt"):
    hands: list[DealtHand]
    up: Card


class Moved(Event, frozen=True, tag="moved"):
    """An answer to an offer, or a move, with the cards that it drew."""

    seat: SeatNumber
    hand: int
    action: Action
    cards: tuple[Card, ...] = ()
    timeout: bool = False


class Peeked(Event, frozen=True, tag="peeked"):
    natural: bool


class HoleTurned(Event, frozen=True, tag="hole_turned"):
    card: Card


class DealerDrew(Event, frozen=True, tag="dealer_drew"):
    card: Card
    discarded: bool = False


class HandResult(FrozenRecord, frozen=True):
    outcome: Outcome
    net_tenths: int | None = None


class SeatResult(FrozenRecord, frozen=True):
    seat: SeatNumber
    hands: list[HandResult]
    net_tenths: int | None = None  # insurance included
    stack_tenths: int | None = None
    insurance_tenths: int | None = None


class Settled(Event, frozen=True, tag="settled"):
    round: int
    results: list[SeatResult]


class Voided(Event, frozen=True, tag="voided"):
    """The round cannot be finished, and everything staked on it goes back."""


# The shoe


class ShoeCommitted(Event, frozen=True, tag="shoe_committed"):
    shoe: int
    commitment: Digest
    shares: list[Share]


class Shuffled(Event, frozen=True, tag="shuffled"):
    shoe: int
    size: int
    shares: list[Share]


class ShoeRefilled(Event, frozen=True, tag="shoe_refilled"):
    """The shoe ran dry in the round that began when `start` cards had been dealt."""

    start: int
    size: int


class ShoeRetired(Event, frozen=True, tag="shoe_retired"):
    """The next round is dealt from a new shoe. This comes before its bets are asked for."""

    shoe: int
    seed: Digest


# The host


class HostChanged(Event, frozen=True, tag="host"):
    player: str | None = None


class Paused(Event, frozen=True, tag="paused"):
    paused: bool


class Kicked(Event, frozen=True, tag="kicked"):
    player: str
    name: str


class Muted(Event, frozen=True, tag="muted"):
    player: str
    name: str
    muted: bool


class MinimumChanged(Event, frozen=True, tag="minimum"):
    min_bet: int


class BotsWanted(Event, frozen=True, tag="bots"):
    count: int


class Closing(Event, frozen=True, tag="closing"):
    reason: str  # "host", "operator", "empty" or "fault"


class Closed(Event, frozen=True, tag="closed"):
    reason: str
    standings: list[Player]


EVENTS: tuple[type[Event], ...] = (
    Sat, SeatFreed, PresenceChanged, SatOut, Rebought, Asked, ClockSet,
    BettingOpened, BetPlaced, Passed, Dealt, Moved, Peeked, HoleTurned, DealerDrew, Settled, Voided,
    ShoeCommitted, Shuffled, ShoeRefilled, ShoeRetired,
    HostChanged, Paused, Kicked, Muted, MinimumChanged, BotsWanted, Closing, Closed,
)  # fmt: skip
