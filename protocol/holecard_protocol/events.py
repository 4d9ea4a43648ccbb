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
from holecard_protocol.tournament import TournamentTable


class Event(FrozenRecord, frozen=True, kw_only=True, tag_field="type"):
    """Something that happened at a table. `seq` counts up by one with each."""

    seq: int = 0  # given when the table accepts the event


# Seats


class Sat(Event, frozen=True, tag="sat"):
    """Someone took a seat."""

    seat: SeatNumber
    player: Player


class SeatFreed(Event, frozen=True, tag="seat_freed"):
    """The seat is empty again."""

    seat: SeatNumber


class PresenceChanged(Event, frozen=True, tag="presence"):
    """A seated player dropped, came back or left."""

    seat: SeatNumber
    presence: Presence
    reason: str | None = None  # why they left: "left", "expired", "idle", "kicked" or "removed"


class SatOut(Event, frozen=True, tag="sat_out"):
    """A player began to sit out, or asked to be dealt in again."""

    seat: SeatNumber
    out: bool


class Rebought(Event, frozen=True, tag="rebought"):
    """A player was given the starting credits again, which makes `stack_tenths` in all."""

    seat: SeatNumber
    stack_tenths: int


class Renamed(Event, frozen=True, tag="renamed"):
    """A seated player has taken another name."""

    seat: SeatNumber
    name: str
    was: str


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
    """A round begins: each seat is asked to bet, or to say that it is ready."""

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
    """A seat's first two cards."""

    seat: SeatNumber
    cards: tuple[Card, Card]


class Dealt(Event, frozen=True, tag="dealt"):
    """The first cards of a round. Of the dealer's, only `up` is shown."""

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
    """The dealer looked at the hole card, and has a blackjack if `natural`."""

    natural: bool


class HoleTurned(Event, frozen=True, tag="hole_turned"):
    """The dealer's second card is turned face up."""

    card: Card


class DealerDrew(Event, frozen=True, tag="dealer_drew"):
    """The dealer took a card. With second chances, one that would bust is `discarded`."""

    card: Card
    discarded: bool = False


class HandResult(FrozenRecord, frozen=True):
    """How one hand ended. Free Play has no amount."""

    outcome: Outcome
    net_tenths: int | None = None


class SeatResult(FrozenRecord, frozen=True):
    """How a seat's hands ended, and what it has left."""

    seat: SeatNumber
    hands: list[HandResult]
    net_tenths: int | None = None  # insurance included
    stack_tenths: int | None = None
    insurance_tenths: int | None = None


class Settled(Event, frozen=True, tag="settled"):
    """The round is over, and has been paid."""

    round: int
    results: list[SeatResult]


class Voided(Event, frozen=True, tag="voided"):
    """The round cannot be finished, and everything staked on it goes back."""


# The shoe


class ShoeCommitted(Event, frozen=True, tag="shoe_committed"):
    """The server has fixed a new shoe's seed. Each seat that pledged now reveals its entropy."""

    shoe: int
    commitment: Digest
    shares: list[Share]


class Shuffled(Event, frozen=True, tag="shuffled"):
    """The new shoe is ready to deal, shuffled with these shares of entropy."""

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
    """The table has a new host, or none."""

    player: str | None = None


class Paused(Event, frozen=True, tag="paused"):
    """The host stopped the game and its clocks, or started them again."""

    paused: bool


class Kicked(Event, frozen=True, tag="kicked"):
    """Someone was removed from the table, and may not come back."""

    player: str
    name: str


class Muted(Event, frozen=True, tag="muted"):
    """Someone's chat was stopped, or allowed again."""

    player: str
    name: str
    muted: bool


class MinimumChanged(Event, frozen=True, tag="minimum"):
    """The host changed the minimum bet."""

    min_bet: int


class BotsWanted(Event, frozen=True, tag="bots"):
    """The host asked for this many house bots."""

    count: int


class Closing(Event, frozen=True, tag="closing"):
    """The table closes once the round in play has ended."""

    reason: str  # "host", "operator", "changed", "empty" or "fault"


class Closed(Event, frozen=True, tag="closed"):
    """The table's last event, with its final standings."""

    reason: str
    standings: list[Player]


# At a tournament's table


class Ranked(Event, frozen=True, tag="ranked"):
    """The hand's number, the button or the ranking has changed. It replaces `view.tournament`."""

    tournament: TournamentTable


class Restacked(Event, frozen=True, tag="restacked"):
    """These seats start a hand of a play-off from fresh chips."""

    seats: list[SeatNumber]
    stack_tenths: int


EVENTS: tuple[type[Event], ...] = (
    Sat, SeatFreed, PresenceChanged, SatOut, Rebought, Renamed, Asked, ClockSet,
    BettingOpened, BetPlaced, Passed, Dealt, Moved, Peeked, HoleTurned, DealerDrew, Settled, Voided,
    ShoeCommitted, Shuffled, ShoeRefilled, ShoeRetired,
    HostChanged, Paused, Kicked, Muted, MinimumChanged, BotsWanted, Closing, Closed,
    Ranked, Restacked,
)  # fmt: skip
