"""The records that describe a tournament, and its tables' part in it."""

from typing import Annotated, Literal

import msgspec

from holecard_protocol.options import about, options_of
from holecard_protocol.rules import Rules
from holecard_protocol.table import MAX_CREDITS, FrozenRecord, SeatNumber

PLAY_OFF_HANDS = 5
"""How many hands a tie is played off for, before lots are drawn."""

LONGEST_WAIT_S = 7 * 86400 + 3600
"""How far off a start may be set: a week, even one in which the clocks go back."""

TournamentPhase = Literal["open", "playing", "finished", "cancelled"]


def table_code(tournament_code: str, number: int) -> str:
    """No other code has a hyphen, so this one is free for as long as the tournament's is."""
    return f"{tournament_code}-{number}"


def tournament_of(code: str) -> str:
    """The code of the tournament that this table is part of, or "" if it is part of none."""
    tournament_code, hyphen, _ = code.partition("-")
    return tournament_code if hyphen else ""


class TournamentSettings(msgspec.Struct, frozen=True, kw_only=True):
    """Everything about a tournament but its house rules. Amounts are whole chips."""

    name: Annotated[str, about("Name", "What the lobby and the results call it.")] = ""
    listed: Annotated[
        bool, about("Listed", "Show it in the lobby. Otherwise people need its code.")
    ] = True
    hands: Annotated[
        int, about("Hands a stage", "How many hands each table plays.", ge=1, le=100)
    ] = 12
    chips: Annotated[
        int, about("Chips", "What everyone starts each stage with.", ge=1, le=MAX_CREDITS)
    ] = 1000
    min_bet: Annotated[
        int, about("Minimum bet", "With fewer chips than this, you are out.", ge=1, le=MAX_CREDITS)
    ] = 25
    max_bet: Annotated[
        int, about("Maximum bet", "The most that you may bet on a hand.", ge=1, le=MAX_CREDITS)
    ] = 500
    decision_s: Annotated[
        int,
        about(
            "Seconds to decide",
            "The time for each bet and each move.",
            also=("seconds",),
            ge=5,
            le=120,
        ),
    ] = 20
    break_s: Annotated[
        float,
        about(
            "Seconds between stages",
            "The break before the next tables.",
            also=("break",),
            ge=0,
            le=3600,
        ),
    ] = 10
    bots: Annotated[
        int, about("House bots", "How many house bots make up the numbers.", ge=0, le=17)
    ] = 0


TOURNAMENT_OPTIONS = options_of(TournamentSettings)


class Entrant(FrozenRecord, frozen=True):
    """Someone in a tournament."""

    name: str
    place: int | None = None  # from 1, once the stage that they went out in has ended
    bot: bool = False
    out: bool = False  # they will play at no further table
    withdrawn: bool = False
    table: str | None = None  # the code of the table that they are playing at
    chips_tenths: int | None = None  # a finalist's, once the final has ended. 0 if they ran out.


class Rank(FrozenRecord, frozen=True):
    """How one seat stands at a tournament's table, as of the last hand that was settled."""

    seat: SeatNumber
    name: str
    place: int  # at this table, from 1. Those who are tied share one.
    chips_tenths: int  # after the last regular hand, or before the hand that put them out
    out_hand: int | None = None  # the hand that left them under the minimum bet
    decided: bool = False  # they have made a decision of their own in this stage
    withdrawn: int = 0  # the first at this table to withdraw has 1, and the next 2
    play_off_tenths: tuple[int, ...] = ()  # their chips after each play-off hand; 0 if out
    goes_on: bool = False  # set when the table has finished


class TournamentTable(FrozenRecord, frozen=True, kw_only=True):
    """One table's part in a tournament: how far it has got, and who leads."""

    code: str  # the tournament's
    table: str  # this table's code, by which it can be watched
    stage: int
    number: int  # among the stage's tables, from 1
    tables: int  # in this stage. With one, this is the final.
    go_on: int  # the cut: this many of the top ranks go on, or in the final win
    hands: int
    hand: int  # from 1. It stays at the last regular hand during a play-off.
    button: SeatNumber
    playing: tuple[SeatNumber, ...]  # the seats in this hand, in turn from the button
    ranking: tuple[Rank, ...]  # the best first
    play_off: int = 0  # which hand of the play-off this is, from 1
    lots: bool = False  # a tie outlasted the play-off, and lots settled it
    finished: bool = False


class TournamentListing(FrozenRecord, frozen=True, kw_only=True):
    """A tournament as the lobby, or a list of results, shows it."""

    code: str
    phase: TournamentPhase
    stage: int
    total: int  # of entrants, with the house bots
    settings: TournamentSettings
    rules: Rules
    host: str | None = None
    winner: str | None = None
    ended_at: float | None = None  # in seconds since 1970, UTC
    place: int | None = None  # yours, in a list of your own results
    season: str | None = None  # the name of the one that it counts towards
    starts_at: float | None = None  # if it starts by itself
    starts_in_s: float | None = None  # the same, counted from this reply


class SeasonRow(FrozenRecord, frozen=True):
    """How one person stands in a season."""

    name: str
    points: int
    played: int
    wins: int
    place: int = 0  # from 1. Those with the same points and wins share one.
    gained: int = 0  # points, in the season's last tournament
    moved: int | None = None  # places up since before that, or down if negative. None if new.
