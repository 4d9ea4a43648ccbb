"""The lobby's knowledge of tables, indexed so that no request but a search looks at them all."""

import itertools
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Hashable, Iterator
from operator import attrgetter

from holecard_protocol.replies import Tables
from holecard_protocol.requests import PAGE_TABLES, ListTables
from holecard_protocol.rules import preset_name
from holecard_protocol.table import MAX_SEATS
from holecard_protocol.text import name_key
from holecard_server.storage.entry import Entry

_age = attrgetter("age")
_indexed = attrgetter(
    "id", "seated", "closing", "stalled", "listing.paused", "listing.settings", "listing.rules"
)


class _Row:
    __slots__ = ("age", "entry", "keys", "words")

    def __init__(self, age: int, entry: Entry) -> None:
        self.age = age
        self.entry = entry
        self.keys: tuple[Hashable, ...] = ()  # of the indexes that it is in
        self.words = ""  # what a search looks through


class Directory:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}  # by code, the oldest first
        self.evicted: set[str] = set()  # told to close, and so not counted against any limit
        self._rows: dict[str, _Row] = {}
        self._ages = itertools.count()
        self._indexes: dict[Hashable, list[_Row]] = defaultdict(list)  # each the oldest first
        self._seats: dict[str, list[str]] = {}  # a player's id to codes
        self._empty: dict[str, int] = {}  # a code to when it emptied, the longest empty first

    def put(self, entry: Entry) -> None:
        listing = entry.listing
        code = listing.code
        old = self.entries.get(code)
        self.entries[code] = entry
        row = self._rows[code] = self._rows.get(code) or _Row(next(self._ages), entry)
        row.entry = entry
        if old and entry.seated and _indexed(old) == _indexed(entry):
            return  # as it is twice a round, when only the phase has changed
        self._index(row, tuple(_keys(entry)))
        self._reseat(code, old.seated if old else [], entry.seated)
        words = [listing.settings.name, code, preset_name(listing.rules) or "custom"]
        row.words = name_key(" ".join(words + listing.players)) if row.keys else ""
        if entry.seated:
            self.evicted.discard(code)
        if entry.seated or entry.closing or not entry.creator:
            self._empty.pop(code, None)
        elif code not in self.evicted:
            self._empty.setdefault(code, next(self._ages))

    def remove(self, code: str) -> Entry:
        entry = self.entries.pop(code)
        self._index(self._rows.pop(code), ())
        self._reseat(code, entry.seated, [])
        self._empty.pop(code, None)
        self.evicted.discard(code)
        return entry

    # Finding tables

    def page(self, request: ListTables, online: int, player_id: str, now: float) -> Tables:
        found = self._under(("listed", request.mode, request.open_only))
        if request.mode != "free" and (own := self._under(("stack", player_id))):
            found = own + found
        if wanted := name_key(request.search):
            found = [row for row in found if wanted in row.words]
        page = found[request.offset : request.offset + min(request.limit, PAGE_TABLES)]
        return Tables(
            [row.entry.listing_at(now) for row in page], len(found), online, id=request.id
        )

    def liveliest(self, mode: str | None, passed_over: frozenset[str]) -> str | None:
        """The code of the fullest table that a quick join may go to."""
        for players in reversed(range(MAX_SEATS)):
            for row in self._under(("quick", mode, players)):
                if row.entry.listing.code not in passed_over:
                    return row.entry.listing.code
        return None

    def seats_of(self, player_id: str) -> list[str]:
        """Codes, the latest last. There are two only for the moment in which one is given up."""
        return self._seats.get(player_id, [])

    def seat_of(self, player_id: str) -> str:
        """The code of the table at which they have a seat, or "" if they have none."""
        return next(reversed(self.seats_of(player_id)), "")

    def made_by(self, player_id: str) -> list[Entry]:
        entries = (row.entry for row in self._under(("creator", player_id)))
        return [entry for entry in entries if entry.listing.code not in self.evicted]

    def tables_of(self, tournament_code: str) -> list[Entry]:
        return [row.entry for row in self._under(("tournament", tournament_code))]

    # Empty tables

    def empty(self, creator: str | None = None) -> Iterator[str]:
        """The codes of players' tables at which nobody has a seat, the longest empty first."""
        if creator is None:
            return iter(self._empty)
        made = (entry.listing.code for entry in self.made_by(creator))
        return iter(sorted(filter(self._empty.__contains__, made), key=self._empty.__getitem__))

    def expect_player(self, code: str) -> None:
        """The table does not count as empty until it next says that it is."""
        self._empty.pop(code, None)

    def evict(self, code: str) -> None:
        del self._empty[code]
        self.evicted.add(code)

    # The indexes

    def _under(self, key: Hashable) -> list[_Row]:
        return self._indexes.get(key, [])

    def _index(self, row: _Row, keys: tuple[Hashable, ...]) -> None:
        for key in set(row.keys).difference(keys):
            rows = self._indexes[key]
            del rows[bisect_left(rows, row.age, key=_age)]
            if not rows:
                del self._indexes[key]
        for key in set(keys).difference(row.keys):
            insort(self._indexes[key], row, key=_age)
        row.keys = keys

    def _reseat(self, code: str, before: list[str], after: list[str]) -> None:
        for player_id in set(before).difference(after):
            self._seats[player_id].remove(code)
            if not self._seats[player_id]:
                del self._seats[player_id]
        for player_id in set(after).difference(before):
            self._seats.setdefault(player_id, []).append(code)


def _keys(entry: Entry) -> Iterator[Hashable]:
    """Each index that the table belongs in."""
    listing = entry.listing
    if entry.creator:
        yield "creator", entry.creator
    if entry.progress:
        yield "tournament", entry.progress.standing.code
    yield from (("stack", player_id) for player_id in entry.stacks)
    if not entry.shown:
        return
    welcoming = not (listing.paused or entry.stalled or listing.rules.second_chances)
    for mode in (None, "credits" if listing.settings.stakes else "free"):
        yield "listed", mode, False
        if not listing.full:
            yield "listed", mode, True
            if welcoming:
                yield "quick", mode, len(listing.players)
