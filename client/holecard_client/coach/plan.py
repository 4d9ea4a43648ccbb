"""How a player counts, bets and plays, which practice is judged against."""

import os
from typing import TYPE_CHECKING

import msgspec

from holecard_client.counting.counts import HI_LO, PER_DECK, Count, read_count
from holecard_common.paths import read_path
from holecard_protocol.options import OptionError

if TYPE_CHECKING:
    from holecard_client.counting.ramps import Ramp

NO_COUNT = "No count fits Spanish 21, whose decks have no 10s."
_USUAL_STEPS = ((1, 2), (2, 4), (3, 8), (4, 12))  # a Hi-Lo true count, and the units from there
_USUAL_SHARE_LEFT = 0.5


class Plan(msgspec.Struct, frozen=True):
    """Each part is kept as the text that `holecard simulate` takes for it.

    The readers of ramps and indices are loaded when needed, to keep them off the first hand's way.
    """

    count: str = HI_LO.name
    bets: str = ""  # until it is set, the usual ramp for the count
    indices: str = "auto"  # the name of a list, or its lines

    def __post_init__(self) -> None:
        """Settings whose plan cannot be read are damaged."""
        if self.count != HI_LO.name:
            read_count(self.count)
        if self.bets:
            self.ramp(1)

    @property
    def system(self) -> Count:
        return read_count(self.count)

    @property
    def indices_name(self) -> str:
        return "your own" if " " in self.indices else self.indices

    def ramp(self, decks: int) -> "Ramp":
        from holecard_client.counting.ramps import Ramp, read_bets

        if not self.bets:
            steps = {_like_hi_lo(self.system, decks, at): units for at, units in _USUAL_STEPS}
            return Ramp(1, tuple(sorted(steps.items())))
        if not isinstance(ramp := read_bets(self.bets), Ramp):
            raise ValueError("A spread is no ramp.")
        return ramp


def _like_hi_lo(count: Count, decks: int, true: int) -> int:
    """The number at which `count` shows a shoe about as rich as that Hi-Lo true count does."""
    together = zip(count.tags, HI_LO.tags, PER_DECK, strict=True)
    counted = sum(cards for tag, cards in zip(HI_LO.tags, PER_DECK, strict=True) if tag)
    scaled = true * sum(tag * hi_lo * cards for tag, hi_lo, cards in together) / counted
    if not count.is_balanced:
        scaled = count.imbalance + (scaled - count.imbalance) * decks * _USUAL_SHARE_LEFT
    return round(scaled)


def read_plan_indices(text: str, *, may_be_file: bool) -> str:
    """`Plan.indices` for the name of a list, or of a file that holds one. Raises `OptionError`."""
    from holecard_client.counting.indices import LIST_NAMES, list_named, read_indices
    from holecard_common.files import decode_text, read_small

    if name := list_named(text):
        return name
    known = f"Indices are {', '.join(LIST_NAMES)}{' or a file' * may_be_file}."
    if not may_be_file or not os.path.isfile(path := read_path(text)):
        raise OptionError(known)
    try:
        with open(path, "rb") as file:
            return str(read_indices(decode_text(read_small(file))))
    except OSError as error:
        raise OptionError(f"Cannot read it: {error.strerror}.") from None
