"""The lobby's knowledge of tables: the listing, and who sits where."""

from collections.abc import Container, Iterator

from holecard_protocol.replies import Tables
from holecard_protocol.requests import PAGE_TABLES, ListTables
from holecard_protocol.rules import preset_name
from holecard_protocol.table import Listing
from holecard_protocol.text import name_key
from holecard_server.storage.entry import Entry


class Directory:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}  # by code, the oldest first
        self.seat_of: dict[str, str] = {}  # a player's id to a code
        self._words: dict[str, str] = {}  # what a search looks through, made when first needed

    def put(self, entry: Entry) -> None:
        code = entry.listing.code
        old = self.entries.get(code)
        self.entries[code] = entry
        if old is None or old.seated != entry.seated:
            stayed = [player_id for player_id in entry.seated if old and player_id in old.seated]
            self._unseat(old, but=stayed)
            # Someone whose seat is only held here may have sat down elsewhere since.
            self.seat_of.update({each: code for each in entry.seated if each not in stayed})

    def remove(self, code: str) -> Entry:
        entry = self.entries.pop(code)
        self._unseat(entry)
        return entry

    def made_by(self, player_id: str) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.creator == player_id]

    def page(self, request: ListTables, online: int) -> Tables:
        found = list(self._matching(request.mode, request.open_only))
        if wanted := name_key(request.search):
            found = [listing for listing in found if wanted in self._words_of(listing)]
        page = found[request.offset : request.offset + min(request.limit, PAGE_TABLES)]
        return Tables(page, len(found), online, id=request.id)

    def liveliest(self, mode: str | None, passed_over: frozenset[str]) -> str | None:
        """The code of the fullest honest table that has a seat."""
        open_tables = [
            listing
            for listing in self._matching(mode, open_only=True)
            if not (listing.paused or listing.rules.second_chances or listing.code in passed_over)
        ]
        return max(open_tables, key=lambda t: len(t.players)).code if open_tables else None

    def _matching(self, mode: str | None, open_only: bool) -> Iterator[Listing]:
        for entry in self.entries.values():
            if entry.shown and not (open_only and entry.listing.full):
                its_mode = "credits" if entry.listing.settings.stakes else "free"
                if mode in (None, its_mode):
                    yield entry.listing

    def _words_of(self, listing: Listing) -> str:
        if listing.code not in self._words:
            rules = preset_name(listing.rules) or "custom"
            words = [listing.settings.name, listing.code, rules, *listing.players]
            self._words[listing.code] = name_key(" ".join(words))
        return self._words[listing.code]

    def _unseat(self, entry: Entry | None, but: Container[str] = ()) -> None:
        if entry:
            self._words.pop(entry.listing.code, None)
            for player_id in entry.seated:
                if player_id not in but and self.seat_of.get(player_id) == entry.listing.code:
                    del self.seat_of[player_id]
