"""A table in brief: what it tells the lobby, and what a cluster's nodes read of each other's."""

import msgspec

from holecard_protocol.table import Listing
from holecard_protocol.tournament import TournamentListing, TournamentTable
from holecard_protocol.view import TableView
from holecard_server.engine.state import State


class Progress(msgspec.Struct, frozen=True, gc=False):
    """What a tournament's table reports. Once `standing` has finished, it is the table's result."""

    standing: TournamentTable
    absent: list[int]  # the seats that are no longer waited for
    out_of_chips: list[str]  # players' ids. They may sit elsewhere, unless a play-off calls them.
    watched: bool = False


class Entry(msgspec.Struct, frozen=True, gc=False):
    id: str
    key: str
    creator: str
    house: bool
    closing: bool
    seated: list[str]  # players' ids
    listing: Listing
    stalled: bool = False  # a decision has been open for so long that newcomers should keep away
    progress: Progress | None = None  # of a tournament's table
    # While a listed credits table is empty: who has a stack there, and when it closes.
    stacks: list[str] = []
    closes_at: float = 0.0

    @property
    def shown(self) -> bool:
        in_use = self.house or bool(self.seated)
        return self.listing.settings.listed and in_use and not self.closing

    def listing_at(self, now: float) -> Listing:
        if not self.stacks:
            return self.listing
        return msgspec.structs.replace(self.listing, lasts_s=round(max(self.closes_at - now, 0)))


class TournamentEntry(msgspec.Struct, frozen=True, gc=False):
    """A tournament in brief. The store keeps one as it keeps a table, under a code and a key."""

    id: str
    key: str
    listing: TournamentListing
    still_in: list[str]  # players' ids
    out: list[str]  # those who still follow it
    tables: int  # how many its stage needs
    rematch_of: str | None  # a code
    invited: list[str]  # to that rematch
    # Set while its waiting room is empty. It is put back by the room's earlier empty spells, so
    # the room with the earliest time is the one that has been empty for longest in all.
    deserted_since_s: float | None = None
    muted: list[str] = []  # players' ids


AnyEntry = Entry | TournamentEntry
"""Every kind has an `id`, a `key`, and a `listing` with a `code`."""


def entry_for(
    state: State, watching: int = 0, *, stalled: bool = False, closes_at: float = 0.0
) -> Entry:
    """`closes_at` is for a table that is empty."""
    view = state.view
    seats = [seat for seat in view.occupied() if seat.presence != "left"]
    people = [seat.player for seat in seats if not seat.player.bot]
    listing = Listing(
        code=view.code,
        settings=view.settings,
        rules=view.rules,
        players=[player.name for player in people],
        round=view.round,
        phase=view.phase,
        host=next((player.name for player in people if player.id == view.host), None),
        bots=len(seats) - len(people),
        watching=watching,
        paused=view.paused,
    )
    progress = _progress(view, view.tournament, watching) if view.tournament else None
    seated = [p.id for p in people if not (progress and p.id in progress.out_of_chips)]
    if progress and progress.standing.finished:
        seated = []  # a crash can leave it open beside the next stage, where its winners belong
    own = not (view.house or view.tournament or view.closing or seated)
    waits = closes_at and own and view.settings.listed and view.settings.stakes
    kicked = set(state.kicked) if waits else ()
    return Entry(
        id=view.id,
        key=state.key,
        creator=state.creator,
        house=view.house,
        closing=bool(view.closing),
        seated=seated,
        listing=listing,
        stalled=stalled,
        progress=progress,
        stacks=[each for each in state.past_players if each not in kicked] if waits else [],
        closes_at=closes_at if waits else 0.0,
    )


def _progress(view: TableView, standing: TournamentTable, watching: int) -> Progress:
    absent = [seat.number for seat in view.occupied() if seat.sitting_out]
    out = [r.seat for r in standing.ranking if r.out_hand and r.seat not in standing.playing]
    return Progress(standing, absent, [view.seat(number).player.id for number in out], watching > 0)
