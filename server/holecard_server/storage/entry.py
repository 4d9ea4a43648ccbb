"""A table in brief: what it tells the lobby, and what a cluster's nodes read of each other's."""

import msgspec

from holecard_protocol.table import Listing
from holecard_server.engine.state import State


class Entry(msgspec.Struct, frozen=True, gc=False):
    id: str
    key: str
    creator: str
    house: bool
    closing: bool
    seated: list[str]  # players' ids
    listing: Listing
    stalled: bool = False  # a decision has been open for so long that newcomers should keep away

    @property
    def shown(self) -> bool:
        in_use = self.house or bool(self.seated)
        return self.listing.settings.listed and in_use and not self.closing


def entry_for(state: State, watching: int = 0, *, stalled: bool = False) -> Entry:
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
    seated = [player.id for player in people]
    return Entry(
        view.id, state.key, state.creator, view.house, bool(view.closing), seated, listing, stalled
    )
