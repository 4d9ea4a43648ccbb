"""Which tournaments exist, on any node, who is in each, and which of them run here."""

from msgspec.structs import replace

from holecard_protocol import replies
from holecard_protocol import requests as r
from holecard_protocol.text import name_key
from holecard_server.storage.entry import TournamentEntry
from holecard_server.tournament.reports import seconds_until


class Registry:
    def __init__(self) -> None:
        self.entries: dict[str, TournamentEntry] = {}  # by code, the oldest first
        self.here: set[str] = set()  # the codes of those that run on this node
        self.making_way: set[str] = set()  # told to close, and so not counted against the limit
        self._still_in: dict[str, str] = {}  # a player's id to a code
        self._out: dict[str, str] = {}  # the same, for those who only follow it
        self._words: dict[str, str] = {}  # by code: what a search looks through

    def put(self, entry: TournamentEntry) -> None:
        code = entry.listing.code
        old = self.entries.get(code)
        # Someone who went out of this one earlier may since have gone out of another.
        went_on = {each for each in old.out if self._out.get(each) != code} if old else set()
        self._forget_entrants(code)
        if entry.deserted_since_s is None:
            self.making_way.discard(code)
        self.entries[code] = entry
        self._words[code] = name_key(f"{entry.listing.settings.name} {code}")
        self._still_in.update(dict.fromkeys(entry.still_in, code))
        self._out.update((each, code) for each in entry.out if each not in went_on)

    def remove(self, code: str) -> None:
        self._forget_entrants(code)
        self.entries.pop(code, None)
        self._words.pop(code, None)

    def _forget_entrants(self, code: str) -> None:
        if entry := self.entries.get(code):
            for players, index in ((entry.still_in, self._still_in), (entry.out, self._out)):
                for player_id in players:
                    if index.get(player_id) == code:
                        del index[player_id]

    # Players

    def still_in(self, player_id: str) -> str:
        """The code of the tournament that they have not gone out of, or "" if there is none."""
        return self._still_in.get(player_id, "")

    def followed_by(self, player_id: str) -> str:
        """The same, or else the one that they have gone out of."""
        return self._still_in.get(player_id) or self._out.get(player_id, "")

    def followers(self, entry: TournamentEntry) -> list[str]:
        """Its entrants, but for those who have gone on to another."""
        code = entry.listing.code
        return [each for each in entry.still_in + entry.out if self.followed_by(each) == code]

    def with_key(self, key: str) -> str:
        """The code of the one that a request with this key has made, or "" if there is none."""
        return next((code for code, entry in self.entries.items() if entry.key == key), "")

    # The limit

    def count_here(self) -> int:
        self.making_way &= self.here
        return len(self.here) - len(self.making_way)

    def most_deserted(self) -> str:
        """The code of the waiting room that has been deserted most, or "" if none is deserted."""
        since_s = {
            entry.deserted_since_s: code
            for code, entry in self.entries.items()
            if entry.deserted_since_s is not None
            and code in self.here
            and code not in self.making_way
        }
        return since_s[min(since_s)] if since_s else ""

    # The listing

    def page(self, request: r.ListTournaments, now: float) -> replies.Tournaments:
        listings = (entry.listing for entry in self.entries.values())
        shown = [
            each
            for each in listings
            if each.settings.listed and (each.host or each.starts_at or each.phase == "playing")
        ]
        if request.open_only:
            shown = [listing for listing in shown if listing.phase == "open"]
        for word in set(name_key(request.search).split()):
            shown = [listing for listing in shown if word in self._words[listing.code]]
        shown.sort(key=lambda listing: (listing.phase != "open", bool(listing.host)))
        page = [
            replace(listing, starts_in_s=seconds_until(listing.starts_at, now))
            for listing in shown[request.offset : request.offset + r.PAGE_TABLES]
        ]
        return replies.Tournaments(page, len(shown), id=request.id)
