"""One actor's own steps in the journal: their numbers, checkpoints, and the cluster's fence."""

import math
from collections.abc import Awaitable
from functools import partial

from holecard_server.storage import codec
from holecard_server.storage.interface import SavedTable, Step
from holecard_server.storage.journal import Journal, Moved

CHECKPOINT_S = 90.0  # sooner costs CPU at slow tables; later, disk and the time to recover


class Stream:
    __slots__ = ("_epoch", "_id", "_journal", "_steps", "checkpoint_s")

    def __init__(self, saved: SavedTable, journal: Journal) -> None:
        self._journal = journal
        self._id = saved.id
        self._epoch = saved.epoch
        self._steps = saved.number
        # At once after a recovery, or a server that keeps crashing would never trim its journal.
        self.checkpoint_s = journal.now_s() if saved.steps else math.inf

    def next_step(self, facts: bytes, checkpoint: bytes | None = None) -> Step:
        """Give a `checkpoint` once the journal's clock has reached `checkpoint_s`."""
        if checkpoint:
            self.checkpoint_s = math.inf
        elif self.checkpoint_s == math.inf:
            # Spread out, so that tables that start together do not all write together.
            share = 0.5 + int(self._id[:2], 16) / 512
            self.checkpoint_s = self._journal.now_s() + share * CHECKPOINT_S
        self._steps += 1
        return Step(self._id, self._steps, codec.seal(facts), checkpoint, epoch=self._epoch)

    def save(self, step: Step | None) -> Awaitable[None]:
        """Done once the actor's state is safe to show, step or no step. Raises `Moved`."""
        if step and not self._journal.store.node:  # with no other node, there is no fence to mind
            return self._journal.save(step)
        return self._save_behind_fence(step)

    async def _save_behind_fence(self, step: Step | None) -> None:
        if step:
            await self._journal.save(step)
        if not self._journal.store.surely_holds(self._id, self._epoch) and not (step and step.last):
            await self.load()  # or a node that has slept would show what is stale

    async def load(self) -> SavedTable:
        """Raises `Moved`."""
        saved = await self._journal.until_done(partial(self._journal.store.load, self._id))
        if saved is None or saved.epoch != self._epoch:
            raise Moved
        return saved
