"""The store of a solo game. It keeps nothing, but for the bankroll of one table's creator.

The console says where that is kept. Since it is saved as part of each commit, a card that has been
shown is never dealt again, however the console ends.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from holecard_protocol.credits import TENTHS
from holecard_protocol.table import Player
from holecard_server.engine.state import State
from holecard_server.storage import codec
from holecard_server.storage.entry import Entry, TournamentEntry
from holecard_server.storage.interface import Home, SavedTable, Step
from holecard_server.storage.sqlite.store import MemoryStore

Save = Callable[[int, bytes | None], None]
"""Takes the tenths that are not at stake, and the table's checkpoint if a hand is in play."""


class _Opening(NamedTuple):
    name: str
    stack_tenths: int
    unfinished: State | None
    save: Save


class BankrollStore(MemoryStore):
    def __init__(self) -> None:
        super().__init__()
        self._opening: _Opening | None = None
        self._followed: tuple[SavedTable, Save] | None = None

    def stake_next_table(
        self, name: str, stack_tenths: int, hand: bytes | None, save: Save
    ) -> bool:
        """The next table to be created is the bankroll's. It carries on with `hand`, if given.

        Returns False if `hand` cannot be read. What was staked on it is then lost.
        """
        unfinished = None
        with suppress(codec.Unreadable):
            unfinished = codec.read(hand, State) if hand else None
        self._opening = _Opening(name, stack_tenths, unfinished, save)
        return bool(unfinished) or not hand

    def let_go(self) -> None:
        """From here on, no table is the bankroll's."""
        self._opening = None
        self._followed = None

    async def create_table(self, entry: Entry | TournamentEntry, checkpoint: bytes) -> Home | None:
        if not self._opening:
            return await super().create_table(entry, checkpoint)
        name, stack_tenths, unfinished, save = self._opening
        state = codec.read(checkpoint, State)
        if unfinished:
            state = _carried_on(unfinished, state, name)
        else:
            player = Player(state.creator, name, stack_tenths=stack_tenths, net_tenths=0)
            state.past_players[player.id] = player
        checkpoint = codec.save(state)
        if home := await super().create_table(entry, checkpoint):
            self._opening = None
            self._followed = (SavedTable(home.id, checkpoint, [], 0), save)
        return home

    async def commit(self, steps: Sequence[Step]) -> set[str]:
        for step in steps:
            if self._followed and step.table_id == self._followed[0].id:
                table, save = self._followed
                state = codec.restore(table._replace(steps=[step.facts]))
                table = table._replace(checkpoint=codec.save(state))
                self._followed = (table, save)
                hand = table.checkpoint if _is_in_play(state) else None
                await asyncio.to_thread(save, _stack_tenths(state), hand)
        return await super().commit(steps)


def _carried_on(old: State, new: State, name: str) -> State:
    """The table of an earlier run, under the identities that this server has given out."""
    if seat := old.view.seat_of(old.creator):
        seat.player.id = new.creator
        seat.player.name = name
    old.view.id = new.view.id
    old.view.code = new.view.code
    old.view.host = new.creator
    old.creator = new.creator
    old.key = new.key
    return old


def _is_in_play(state: State) -> bool:
    seat = state.view.seat_of(state.creator)
    return state.view.phase == "playing" and seat is not None and bool(seat.hands)


def _stack_tenths(state: State) -> int:
    """A bet that has not been dealt to is not at stake yet."""
    seat = state.view.seat_of(state.creator)
    if not seat:
        return state.past_players[state.creator].stack_tenths or 0
    return (seat.player.stack_tenths or 0) + (seat.bet or 0) * TENTHS
