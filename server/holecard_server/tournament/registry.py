"""Which tournaments exist, on any node, who is in each, and which of them run here."""

from collections import deque

from holecard_protocol import replies
from holecard_protocol import requests as r
from holecard_protocol.text import name_key
from holecard_server.actor.context import Context
from holecard_server.actor.mailbox import Recipient
from holecard_server.lobby.directory import Directory
from holecard_server.lobby.messages import Started, ToLobby
from holecard_server.storage.entry import TournamentEntry
from holecard_server.storage.interface import SavedTable
from holecard_server.tournament.actor import start_tournament
from holecard_server.tournament.messages import ToTournament, TournamentRef


class Registry:
    def __init__(self, context: Context, directory: Directory, lobby: Recipient[ToLobby]) -> None:
        self._context = context
        self._directory = directory
        self._lobby = lobby
        self.entries: dict[str, TournamentEntry] = {}  # by code, the oldest first
        self.running: dict[str, TournamentRef] = {}  # by code
        self.granted: dict[str, int] = {}  # tables set aside for starts that are being saved
        self.ended: deque[str] = deque(maxlen=1000)  # ids, of which a cluster's news may be stale
        self._still_in: dict[str, str] = {}  # a player's id to a code
        self._out: dict[str, str] = {}  # the same, for those who only follow it
        self._words: dict[str, str] = {}  # by code: what a search looks through

    def start(self, saved: SavedTable) -> None:
        """Unless it is running, or has ended since it was read. Raises `Unreadable`."""
        if saved.id in self.ended or any(ref.id == saved.id for ref in self.running.values()):
            return
        tournament, entry = start_tournament(saved, self._context, self._lobby)
        self.running[tournament.code] = tournament
        self.put(entry)
        self._lobby.post(Started(tournament.code))

    def post(self, code: str, message: ToTournament) -> bool:
        """To that tournament. False unless it runs here."""
        if tournament := self.running.get(code):
            tournament.mailbox.post(message)
        return tournament is not None

    def put(self, entry: TournamentEntry) -> None:
        code = entry.listing.code
        self._forget_entrants(code)
        self.entries[code] = entry
        self._words[code] = name_key(f"{entry.listing.settings.name} {code}")
        self._still_in.update(dict.fromkeys(entry.still_in, code))
        self._out.update(dict.fromkeys(entry.out, code))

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

    def is_playing(self, player_id: str) -> bool:
        """Whether they are in one that has started, with chips, and so may not sit elsewhere."""
        entry = self.entries.get(self.still_in(player_id))
        started = entry is not None and entry.listing.phase == "playing"
        return started and not self.out_of_chips_at(player_id)

    def out_of_chips_at(self, player_id: str) -> str:
        """The code of the table that plays on without them, or "" if there is none."""
        for table in self._directory.tables_of(self.still_in(player_id)):
            if table.progress and player_id in table.progress.out_of_chips:
                return table.listing.code
        return ""

    def table_of(self, player_id: str) -> str:
        """The code of the tournament's table at which they have a seat, or "" if none."""
        prefix = f"{self.still_in(player_id)}-"
        return next((c for c in self._directory.seats_of(player_id) if c.startswith(prefix)), "")

    # Tables

    def reserved(self) -> int:
        """How many tables are promised to the tournaments here, and are not running yet."""
        return sum(
            max(self.granted.get(code, 0), entry.tables, running) - running
            for code, entry in self.entries.items()
            if code in self.running
            for running in [len(self._directory.tables_of(code))]
        )

    def page(self, request: r.ListTournaments) -> replies.Tournaments:
        listings = (entry.listing for entry in self.entries.values())
        shown = [listing for listing in listings if listing.settings.listed and listing.host]
        if request.open_only:
            shown = [listing for listing in shown if listing.phase == "open"]
        for word in set(name_key(request.search).split()):
            shown = [listing for listing in shown if word in self._words[listing.code]]
        shown.sort(key=lambda listing: listing.phase != "open")
        page = shown[request.offset : request.offset + r.PAGE_TABLES]
        return replies.Tournaments(page, len(shown), id=request.id)
