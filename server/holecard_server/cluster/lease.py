"""Keeping our own lease, ending those that have run out, and finding nodes for their tables."""

import math
from collections.abc import Awaitable, Callable
from time import monotonic

from holecard_server.cluster.roster import Roster
from holecard_server.storage.interface import StoreError
from holecard_server.storage.postgres.membership import Membership
from holecard_server.telemetry.logs import log


class Lease:
    def __init__(
        self, member: Membership, roster: Roster, catch_up: Callable[[], Awaitable[None]]
    ) -> None:
        self._member = member
        self._roster = roster
        self._catch_up = catch_up
        self.every_s = min(member.lease_s / 5, 0.5)
        self._began_at = -math.inf  # the last beat
        self._steady_since = math.inf  # the database has answered promptly ever since

    async def beat(self, status: bytes) -> None:
        member = self._member
        began_at = monotonic()
        connected = member.pool.connected
        try:
            if not await member.renew(status):
                log.warning("lease_lost", node=member.address)
            await self._catch_up()
        except StoreError:
            self._began_at = -math.inf
            raise
        # A lease also runs out when the database is away or stalled, through no fault of its node.
        now = monotonic()
        if now - self._began_at > 0.7 * member.lease_s or member.pool.connected != connected:
            self._steady_since = now
        self._began_at = began_at
        for node in self._roster.expired():
            if now - self._steady_since >= node.lease_s and await member.evict(node):
                log.warning("node_lost", node=node.address)
                await self._catch_up()

    async def rehome(self) -> None:
        """Share out the tables that have no node. Any node may: each table is adopted once."""
        if plan := self._roster.share_out(await self._member.orphans()):
            await self._member.adopt(plan)
            await self._catch_up()
