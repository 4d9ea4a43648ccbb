"""The page of tables in view, and what a line typed in the lobby means."""

import math
import re
import time

from msgspec.structs import replace

from holecard_client import Client
from holecard_client.client import Mode
from holecard_client.console.input.intents import (
    Command,
    Held,
    Intent,
    Nothing,
    fold,
    is_command,
    read_command,
)
from holecard_client.console.text.spans import shorten
from holecard_common.typed.options import unquoted
from holecard_protocol.replies import Tournaments
from holecard_protocol.requests import PAGE_TABLES
from holecard_protocol.table import Listing
from holecard_protocol.text import clean
from holecard_protocol.tournament import TournamentListing

_SHORTCUTS = {
    "c": Command("create", label="CREATE A TABLE"),
    "t": Command("tournament", label="TOURNAMENT"),
    "p": Command("solo", label="PLAY SOLO"),
    "j": Command("quick", label="QUICK JOIN"),
    "q": Command("quit", label="QUIT"),
    "?": Command("help", label="HELP"),
}
_PICK = re.compile(r"(w ?)?([0-9]{1,2})?")
_CODE = re.compile(r"[0-9a-z]{4,8}(?:-[0-9]{1,5})?")
_MODES: dict[str, Mode] = {"free": "free", "credits": "credits"}
_TOURNAMENTS = ("tournament", "tournaments")
_PINNED = 3  # tournaments above the tables, unless they are searched for

Row = Listing | TournamentListing


class Lobby:
    def __init__(self) -> None:
        self.tables: list[Row] = []  # tournaments first
        self.total = 0
        self.online = 0
        self.offset = 0
        self.index = 0
        self.page_size = 9
        self.filter = ""
        self.loaded: str | None = None  # the filter that `tables` answers
        self._loaded_offset = 0
        self._tournaments = Tournaments([], 0)
        self._tournaments_for = ("", 0)  # the filter and the offset
        self._tournaments_at = -math.inf

    @property
    def chosen(self) -> Row | None:
        return self.tables[min(self.index, len(self.tables) - 1)] if self.tables else None

    def search(self, text: str) -> None:
        if text != self.filter:
            self.filter = text
            self.offset = 0
            self.index = 0

    def move(self, rows: int) -> None:
        """Choose a table further down or up, on another page if need be."""
        place = max(0, min(self.offset + self.index + rows, self.total - 1))
        self.index = place % self.page_size
        self.offset = place - self.index

    def resize(self, rows: int) -> bool:
        """Whether the page must be fetched again."""
        before = self.page_size
        self.page_size = max(1, min(rows, PAGE_TABLES))
        self.move(0)
        return self.page_size != before

    def clear(self) -> None:
        self.tables = []
        self._tournaments_at = -math.inf
        self.loaded = None
        self.filter = ""
        self.total = 0
        self.offset = 0
        self.index = 0

    async def refresh(self, client: Client, *, stale_s: float = 0) -> None:
        """Tournaments cost the server more to list, so they may be up to `stale_s` old."""
        asked = text, offset, size = self.filter, self.offset, self.page_size
        words = fold(unquoted(text)).split()
        mode = next((_MODES[word] for word in words if word in _MODES), None)
        search = " ".join(word for word in words if word not in (*_MODES, "open"))[:64]
        stale = time.monotonic() - self._tournaments_at >= stale_s
        if stale or self._tournaments_for != (text, offset):
            self._tournaments = await _list_tournaments(client, words, offset)
            self._tournaments_for = (text, offset)
            self._tournaments_at = time.monotonic()
        first = self._tournaments
        page = await client.tables(
            search,
            mode=mode,
            open_only="open" in words,
            offset=max(offset - first.total, 0),
            limit=size,
        )
        if asked != (self.filter, self.offset, self.page_size):
            return
        chosen = self.chosen if (text, offset) == (self.loaded, self._loaded_offset) else None
        age_s = time.monotonic() - self._tournaments_at
        found: list[Row] = [*(_aged(each, age_s) for each in first.tournaments), *page.tables]
        self.tables = found[:size]
        self.total = first.total + page.total
        self.online = page.online
        self.loaded = text
        self._loaded_offset = offset
        # The choice stays with its table while others come and go around it.
        codes = [table.code for table in self.tables]
        if chosen and chosen.code in codes:
            self.index = codes.index(chosen.code)
        self.move(0)

    def read_line(self, text: str) -> Intent:
        text = clean(text)
        word = fold(text)
        if is_command(text):
            return read_command(text)
        if word in _SHORTCUTS:
            return _SHORTCUTS[word]
        if pick := _PICK.fullmatch(word):
            if pick[2] and not 0 < int(pick[2]) <= len(self.tables):
                return Held(f"There is no table {pick[2]} on this page.")
            table = self.tables[int(pick[2]) - 1] if pick[2] else self.chosen
            if table:
                return _enter(table, watch=bool(pick[1]))
            if word:
                return Held("There is no table to watch.")
            return _SHORTCUTS["j"] if self.loaded == "" else Nothing()
        if self.loaded == text and self.chosen:
            return _enter(self.chosen, watch=False)
        if _CODE.fullmatch(word):
            return Command("join", word.upper(), f"JOIN {word.upper()}")
        return Command("tables", text, "FIND")


def is_search(text: str) -> bool:
    word = fold(text)
    return not (is_command(word) or word in _SHORTCUTS or _PICK.fullmatch(word))


def is_full(table: Listing) -> bool:
    """A house bot gives up its seat to a person."""
    return table.full and not table.bots


async def _list_tournaments(client: Client, words: list[str], offset: int) -> Tournaments:
    """Those that go above the tables, from `offset` on."""
    search = " ".join(word for word in words if word not in (*_TOURNAMENTS, "open", "credits"))
    page = await client.tournaments(offset, search=search[:64], open_only="open" in words)
    if words:
        return page
    return Tournaments(page.tournaments[: max(_PINNED - offset, 0)], min(page.total, _PINNED))


def _aged(listing: TournamentListing, age_s: float) -> TournamentListing:
    if listing.starts_in_s is None:
        return listing
    return replace(listing, starts_in_s=max(listing.starts_in_s - age_s, 0))


def _enter(table: Row, *, watch: bool) -> Command:
    if isinstance(table, TournamentListing):
        verb = "ENTER" if table.phase == "open" and not watch else "SEE"
        label = f"{verb} {shorten(table.settings.name, 24)}"
        return Command("watch" if watch else "join", table.code, label)
    name = "watch" if watch or is_full(table) else "join"
    return Command(name, table.code, f"{name.upper()} {shorten(table.settings.name, 24)}")
