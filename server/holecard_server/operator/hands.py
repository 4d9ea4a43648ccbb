"""`admin hands`: rounds out of the hand log, as the lines of a hand history."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import NamedTuple

import msgspec

from holecard_common.history import Line, Round, retired_shoe_line, round_line
from holecard_protocol.errors import Refusal
from holecard_protocol.framing import SERVER_LINE_BYTES
from holecard_protocol.replies import Report
from holecard_protocol.requests import Admin
from holecard_protocol.table import Shoe
from holecard_protocol.text import clean, name_key, read_code
from holecard_protocol.tournament import tournament_of
from holecard_server.actor.context import Context
from holecard_server.storage import codec
from holecard_server.storage.interface import unseal_sheet
from holecard_server.table.hand_log import by_code, by_name, by_player, read_round

_SHEETS_A_READ = 8  # since a commit may wait behind each read
_ROUNDS_A_PAGE = 500  # that are looked at, wanted or not
_PAGE_BYTES = SERVER_LINE_BYTES - 16384  # which leaves room for the longest round and its shoe
_DAMAGED: Line = {"damaged": True}


class _Place(NamedTuple):
    """Where a page starts: past the sheet `after`, and past that many rounds of `after` + 1."""

    after: int = 0
    rounds: int = 0


class _Wanted(NamedTuple):
    name: str  # its key
    player: str  # the id of whoever has that name now
    code: str
    since: float

    def keys(self) -> list[str]:
        return [by_name(self.name), by_player(self.player)] if self.name else [by_code(self.code)]

    def line(self, played: Round) -> Line | None:
        """None for a round that only shares a sheet with those that are wanted."""
        if played.at < self.since or self.code not in ("", played.code, _whole(played.code)):
            return None
        if not self.name:
            return round_line(played, None)
        for seat in played.seats:
            if seat.player == self.player or (not seat.bot and name_key(seat.name) == self.name):
                return round_line(played, seat.player)
        return None


def _whole(code: str) -> str:
    return tournament_of(code) or code


class Hands:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.journal.store

    async def page(self, request: Admin) -> Report:
        """Its `message` is the `start` of the next page, if there is one."""
        wanted = await self._wanted(request)
        rows: list[Line] = []
        shoes = set()
        size = looked_at = 0
        async with aclosing(self._rounds(wanted, _Place(*request.start))) as rounds:
            async for place, played in rounds:
                if size > _PAGE_BYTES or looked_at == _ROUNDS_A_PAGE:
                    return Report(f"{place.after} {place.rounds}", rows, id=request.id)
                looked_at += 1
                if line := wanted.line(played) if played else _DAMAGED:
                    lines = [line]
                    if played and (played.table, played.shoe) not in shoes:
                        shoes.add((played.table, played.shoe))
                        lines += await self._shoe(played)
                    size += len(msgspec.msgpack.encode(lines))
                    rows += lines
        return Report("", rows, id=request.id)

    async def _wanted(self, request: Admin) -> _Wanted:
        name = name_key(clean(request.argument))
        code = read_code(clean(request.table))
        if not (name or code):
            raise Refusal("bad_message", "Give --player NAME or --table CODE.")
        limits = self._context.limits
        if not limits.history_rounds:
            raise Refusal("not_now", "This server keeps no rounds: history_rounds is 0.")
        now = self._context.wall_clock()
        account = await self._store.account(name, now) if name else None
        since = now - min(request.for_s or limits.history_s, limits.history_s)
        return _Wanted(name, account.id if account else "", code, since)

    async def _rounds(
        self, wanted: _Wanted, start: _Place
    ) -> AsyncGenerator[tuple[_Place, Round | None], None]:
        """None stands for a sheet that is damaged."""
        after = start.after
        while found := await self._store.sheets(wanted.keys(), wanted.since, after, _SHEETS_A_READ):
            for sheet_id, sealed in found:
                after = sheet_id
                try:
                    bodies = unseal_sheet(sealed)
                except codec.Unreadable:
                    yield _Place(sheet_id - 1), None
                    continue
                first = start.rounds if sheet_id == start.after + 1 else 0
                for number in range(first, len(bodies)):
                    yield _Place(sheet_id - 1, number), read_round(bodies[number])

    async def _shoe(self, played: Round) -> list[Line]:
        """The store has only retired shoes, so this cannot give away one that is in play."""
        sealed = await self._store.shoe(played.table, played.shoe)
        try:
            return [retired_shoe_line(played.table, codec.read(sealed, Shoe))] if sealed else []
        except codec.Unreadable:
            return [_DAMAGED]
