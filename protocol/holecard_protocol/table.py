"""The records that describe a table. None has a place for the shoe's order or a hole card."""

from typing import Annotated, Literal

import msgspec

from holecard_protocol.cards import Card
from holecard_protocol.options import about
from holecard_protocol.rules import Rules

MAX_SEATS = 6
MAX_CREDITS = 10**12
DEALER_CARD_S = 0.7
"""How long a console may spend on each dealer's card. The next deadline allows for it."""

SeatNumber = Annotated[int, msgspec.Meta(ge=0, lt=MAX_SEATS)]
Credits = Annotated[int, msgspec.Meta(ge=1, le=MAX_CREDITS)]
Digest = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{64}\Z")]
"""32 bytes in lower-case hex."""

Action = Literal[
    "bet", "ready", "hit", "stand", "double", "split", "surrender",
    "insurance", "even_money", "decline",
]  # fmt: skip
Outcome = Literal[
    "blackjack", "bonus", "charlie", "even_money", "win", "push", "lose", "bust", "surrender"
]
Phase = Literal["betting", "shuffling", "playing", "settled", "closed"]
Presence = Literal["here", "away", "left"]

LOSSES = frozenset({"lose", "bust", "surrender"})


class Record(msgspec.Struct, omit_defaults=True, gc=False):
    """A field at its default stays off the wire. Records hold no cycles, so gc skips them."""


class FrozenRecord(msgspec.Struct, omit_defaults=True, gc=False, frozen=True):
    pass


def _amount(label: str, description: str) -> msgspec.Meta:
    return about(label, description, ge=1, le=MAX_CREDITS)


class Stakes(msgspec.Struct, frozen=True, kw_only=True):
    """What makes a table a Table Credits one. Amounts are whole credits."""

    min_bet: Annotated[int, _amount("Minimum bet", "The smallest bet.")] = 10
    max_bet: (
        Annotated[int, _amount("Maximum", "The largest bet. Left empty: 100 times the minimum.")]
        | None
    ) = None
    starting_credits: Annotated[
        int, _amount("Starting credits", "What each player sits down with.")
    ] = 1000
    rebuys: Annotated[
        bool, about("Rebuys", "Someone who cannot make the minimum bet may start again.")
    ] = True

    @property
    def top_bet(self) -> int:
        """The largest bet: `max_bet`, or else 100 times the minimum."""
        return self.max_bet or 100 * self.min_bet


class TableSettings(msgspec.Struct, frozen=True, kw_only=True):
    """Everything about a table but its rules. Without `stakes` it is Free Play."""

    name: Annotated[str, about("Name", "What the lobby calls your table.")] = ""
    seats: Annotated[int, about("Seats", "How many can play at once.", ge=1, le=MAX_SEATS)] = (
        MAX_SEATS
    )
    listed: Annotated[
        bool, about("Listed", "An unlisted table is found only by those who have its code.")
    ] = True
    stakes: Stakes | None = None
    decision_s: Annotated[
        int,
        about(
            "Seconds a decision",
            "When time runs out, the hand stands.",
            also=("seconds",),
            ge=0,
            le=3600,
        ),
    ] = 30  # 0: no clock


class Player(Record):
    """Someone's standing at one table. It outlasts their seat."""

    id: str
    name: str
    bot: bool = False
    stack_tenths: int | None = None  # what is not staked
    net_tenths: int | None = None
    rebuys: int = 0
    won: int = 0
    lost: int = 0
    pushed: int = 0


def rank(player: Player) -> tuple[int, int]:
    """Sorts the standings, the best first."""
    return -(player.net_tenths or 0), player.lost - player.won


class Hand(Record):
    """A player's cards, with their bet and, once the round is paid, their outcome."""

    cards: list[Card]
    bet: int | None = None  # after any double
    doubled: bool = False
    stood: bool = False
    surrendered: bool = False
    even_money: bool = False
    outcome: Outcome | None = None
    net_tenths: int | None = None


class Share(FrozenRecord, frozen=True):
    """One seat's part in a shuffle: the hash that it pledged, and what it then revealed."""

    seat: SeatNumber
    pledge: Digest
    entropy: Digest | None = None


class Shoe(Record):
    """All that is public about a shoe. With its `seed`, it is enough to deal it again."""

    number: int = 0
    commitment: Digest | None = None
    shares: list[Share] = []
    size: int = 0
    dealt: int = 0
    refills: list[int] = []  # for each time it ran dry, `dealt` when that round began
    seed: Digest | None = None

    @property
    def in_play(self) -> bool:
        """Whether it has been shuffled, and not yet retired."""
        return self.size > 0 and self.seed is None


class Listing(FrozenRecord, frozen=True, kw_only=True):
    """A table as the lobby shows it."""

    code: str
    settings: TableSettings
    rules: Rules
    players: list[str]
    round: int
    phase: Phase
    host: str | None = None
    bots: int = 0
    watching: int = 0
    paused: bool = False
    lasts_s: float | None = None  # it is empty and holds a stack of yours, and closes after this

    @property
    def full(self) -> bool:
        """Whether every seat is taken, by a person or a house bot."""
        return len(self.players) >= self.settings.seats
