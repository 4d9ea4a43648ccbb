"""A season's points, and its table.

A tournament's scores are written once, under a name of their own, in the commit that ends it. So
they count exactly once through any crash, and the table is only ever their sum.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator, Reversible

import msgspec

from holecard_protocol import replies
from holecard_protocol.errors import Refusal
from holecard_protocol.requests import PAGE_PLAYERS, FetchSeason
from holecard_protocol.text import clean, name_key
from holecard_protocol.tournament import SeasonRow
from holecard_server.engine.namesakes import told_apart
from holecard_server.storage.interface import Kept, Store
from holecard_server.tournament.state import State

_SCORES = "season scores"  # by season and then by time: a list of `_Score`
_LATEST = "seasons"  # by season: a `_Latest`
_LAST_NAME = "\U0010ffff"
_A_READ = 20  # tournaments
_MOST_SEASONS = 1000
_MOST_CACHED = 8
_NAMES_SHOWN = 20


class _Score(msgspec.Struct, array_like=True):
    player: str
    name: str
    points: int
    won: bool


class _Latest(msgspec.Struct, frozen=True):
    """A season's last tournament. While that is the same, so is its table."""

    name: str
    ended_at: float
    code: str


_Table = dict[str, SeasonRow]  # by player, the best first


def scores_to_keep(state: State) -> Iterator[Kept]:
    """A point for playing, and one for each person who placed below you."""
    season = state.counts_towards
    played = [m for m in state.members.values() if m.decided and not m.bot]
    if not (season and played and state.phase == "finished" and state.ended_at):
        return
    places = sorted(member.place or 0 for member in played)
    below = {place: len(places) - number for number, place in enumerate(places, 1)}
    scores = [_Score(m.id, m.name, 1 + below[m.place or 0], m.place == 1) for m in played]
    pack = msgspec.msgpack.encode
    yield Kept(_SCORES, f"{_prefix(season)}{state.ended_at:017.3f} {state.code}", pack(scores))
    yield Kept(_LATEST, _prefix(season), pack(_Latest(season, state.ended_at, state.code)))


class Seasons:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cached: dict[_Latest, _Table] = {}
        self._reading = asyncio.Lock()  # so that a crowd at the results adds a season up once

    async def page(self, request: FetchSeason, player_id: str = "") -> replies.Season:
        """Of the season that was played last, unless one is named. Raises `Refusal`."""
        async with self._reading:
            kept = await self._store.shelf(_LATEST, "", _LAST_NAME, _MOST_SEASONS)
            seasons = [msgspec.msgpack.decode(each.unsealed(), type=_Latest) for each in kept]
            seasons.sort(key=lambda season: -season.ended_at)
            wanted = name_key(clean(request.name))
            season = next((s for s in seasons if wanted in ("", name_key(s.name))), None)
            names = [each.name for each in seasons[:_NAMES_SHOWN]]
            if season is None:
                raise _no_such_season(clean(request.name), names)
            if season not in self._cached:
                if len(self._cached) >= _MOST_CACHED:
                    self._cached.clear()
                self._cached[season] = await self._add_up(season.name)
            table = self._cached[season]
        rows = list(table.values())[request.offset : request.offset + PAGE_PLAYERS]
        you = table.get(player_id)
        return replies.Season(season.name, rows, len(table), you, names, id=request.id)

    async def _add_up(self, season: str) -> _Table:
        totals: dict[str, SeasonRow] = {}
        last: list[_Score] = []
        by_age: dict[str, None] = {}  # players, the one who played last at the end
        async for scores in self._tournaments(season):
            for score in scores:
                by_age[score.player] = by_age.pop(score.player, None)
            _add(totals, last)
            last = scores
        before = _ranked(totals)
        _add(totals, last)
        table = _ranked(totals)
        gained = {score.player: score.points for score in last}
        for player, row in table.items():
            moved = before[player].place - row.place if player in before else None
            table[player] = msgspec.structs.replace(row, gained=gained.get(player, 0), moved=moved)
        return _told_apart(table, by_age)

    async def _tournaments(self, season: str) -> AsyncIterator[list[_Score]]:
        first = prefix = _prefix(season)
        while some := await self._store.shelf(_SCORES, first, prefix + _LAST_NAME, _A_READ):
            for kept in some:
                yield msgspec.msgpack.decode(kept.unsealed(), type=list[_Score])
            first = f"{some[-1].name} "


def _add(totals: dict[str, SeasonRow], scores: list[_Score]) -> None:
    for score in scores:
        old = totals.get(score.player) or SeasonRow("", 0, 0, 0)
        totals[score.player] = SeasonRow(
            score.name, old.points + score.points, old.played + 1, old.wins + score.won
        )


def _ranked(totals: dict[str, SeasonRow]) -> _Table:
    """Ties go by wins. Those who are still level share a place."""
    order = sorted(totals.items(), key=lambda each: (-each[1].points, -each[1].wins, each[1].name))
    places: dict[tuple[int, int], int] = {}
    return {
        player: msgspec.structs.replace(
            row, place=places.setdefault((row.points, row.wins), number)
        )
        for number, (player, row) in enumerate(order, 1)
    }


def _told_apart(table: _Table, by_age: Reversible[str]) -> _Table:
    """A name that was freed and taken again is shown as it is for whoever played last."""
    players = list(reversed(by_age))
    for player, name in zip(players, told_apart([table[p].name for p in players]), strict=True):
        table[player] = msgspec.structs.replace(table[player], name=name)
    return table


def _prefix(season: str) -> str:
    return f"{name_key(season).encode().hex()} "  # hex, so that no name is the start of another


def _no_such_season(name: str, names: list[str]) -> Refusal:
    which = f"the season {name}" if name else "a season"
    others = f" These have points: {', '.join(names)}." if names else ""
    return Refusal("no_such_season", f"No tournament has counted towards {which} yet.{others}")
