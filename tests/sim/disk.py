"""A store that can be slow, fail and lose answers, on a disk that outlives its servers."""

import asyncio
import functools
import math
import sqlite3
from contextlib import closing

from holecard_server.storage.interface import StoreError
from holecard_server.storage.sqlite.file import open_memory
from holecard_server.storage.sqlite.store import MemoryStore
from tests.sim.loop import MACHINE

COMMIT_MOMENTS = ("before", "during", "after")
"""Nothing is written yet; it is written, but not answered; the answer is being acted on."""


@functools.cache
def _blank_store():
    """A copy is quicker than the migrations, which a thousand worlds would each run."""
    with closing(open_memory()) as db:
        return db.serialize()


class Disk:
    def __init__(self, random, ledger):
        self.random, self.ledger = random, ledger
        self.db = sqlite3.connect(":memory:", isolation_level=None)
        self.db.deserialize(_blank_store())
        self.delay_s = (0.0, 0.0)  # of each half of a call: the least and the most
        self.stalls_s = []  # each holds up one half of one call
        self.fails_until = -math.inf
        self.answers_to_lose = []  # names of the store's methods, one for each loss
        self.on_commit = {}  # a moment, to what happens once at the next commit

    def fail(self, for_s=math.inf):
        self.fails_until = asyncio.get_running_loop().time() + for_s

    def mend(self):
        self.fails_until = -math.inf

    def count(self, table):
        return self.db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


class FlakyStore(MemoryStore):
    """One server's handle on the disk. Recovery reads the rows as it would from a file."""

    def __init__(self, disk):
        super().__init__()
        self._disk = disk
        self._one_at_a_time = asyncio.Lock()

    def _connect(self) -> sqlite3.Connection:
        return self._disk.db

    async def close(self):
        pass

    async def _run(self, work):
        disk, name, given = self._disk, work.func.__name__, work.args[1:]
        async with self._one_at_a_time:
            await self._wait()
            await self._reach(name, "before")
            if asyncio.get_running_loop().time() < disk.fails_until:
                raise StoreError("the disk is full")
            result = work()
            if name == "commit":
                disk.ledger.committed([step for step in given[0] if step.table_id not in result])
                for step in given[0]:
                    if step.successor:
                        disk.ledger.opened(step.successor.checkpoint)
            elif name == "create_table" and result and result.id == given[0].id:
                disk.ledger.opened(given[1])
            await self._reach(name, "during")
            await self._wait()
            if name in disk.answers_to_lose:
                disk.answers_to_lose.remove(name)
                raise StoreError("the answer was lost")
            await self._reach(name, "after")
            return result

    async def _wait(self):
        least, most = self._disk.delay_s
        if self._disk.stalls_s:
            await asyncio.sleep(self._disk.stalls_s.pop())
        elif most:
            await asyncio.sleep(self._disk.random.uniform(least, most))

    async def _reach(self, name, moment):
        if name == "commit" and moment in self._disk.on_commit:
            self._disk.on_commit.pop(moment)()
        if not MACHINE.get().alive:
            await asyncio.Future()
