"""The rows through which nodes agree: leases, who has which table, and orders for them all.

A node loses its tables only when its row is deleted. So for as long as it can renew that row, it
knows that it has them all, without asking about each.
"""

import os
from collections.abc import Mapping, Sequence
from time import monotonic
from typing import NamedTuple

from holecard_server.storage.postgres.pool import Pool

NEWS_KEPT_S = 300.0  # orders, and the rows of closed tables, for every node to see them


class Node(NamedTuple):
    id: str
    address: str
    house_tables: bytes  # those that its settings list, in JSON
    lease_s: float
    silent_s: float  # since it renewed its lease, by the database's clock
    status: bytes | None


class TableRow(NamedTuple):
    id: str
    node: str | None
    entry: bytes | None  # None once it has closed


class News(NamedTuple):
    cursor: str  # for the next reading to go on from
    at: float  # by the database's clock
    nodes: list[Node]
    tables: list[TableRow]
    orders: list[bytes]
    orphans: bool  # some tables have no node


# A snapshot is the cursor, so each change is read once, in whatever order transactions commit.
_SINCE = """changed >= pg_snapshot_xmin($1::text::pg_snapshot)
    AND changed < pg_snapshot_xmax(pg_current_snapshot())
    AND NOT pg_visible_in_snapshot(changed, $1::text::pg_snapshot)"""
_NODES = """SELECT id, address, house_tables, lease_s,
    extract(epoch FROM now() - renewed_at)::float8, status
    FROM holecard.nodes ORDER BY address"""
_ORPHANS = "SELECT id FROM holecard.tables WHERE node IS NULL AND closed_at IS NULL"
_NEWS = f"""
    SELECT pg_current_snapshot()::text, extract(epoch FROM now())::float8,
        ARRAY(SELECT n FROM ({_NODES}) n),
        ARRAY(SELECT (id, node, entry) FROM holecard.tables WHERE {{which}}),
        ARRAY(SELECT body FROM holecard.orders WHERE {_SINCE} ORDER BY changed),
        EXISTS ({_ORPHANS})
"""
# A tournament's table, whose code is the tournament's and a number, goes only to the node that has
# the tournament. Both are orphaned at once, so the two are never on different nodes.
_TOURNAMENT = """holecard.tables tournament
    WHERE t.code LIKE '%-%' AND tournament.code = split_part(t.code, '-', 1)"""
_ADOPT = f"""
    WITH living AS (SELECT id FROM holecard.nodes FOR KEY SHARE),
    orphan AS (
        SELECT id FROM holecard.tables t WHERE id = ANY($1) AND node IS NULL AND closed_at IS NULL
            AND NOT EXISTS (SELECT FROM {_TOURNAMENT})
        FOR UPDATE SKIP LOCKED
    )
    UPDATE holecard.tables t SET node = plan.node, epoch = epoch + 1, changed = pg_current_xact_id()
    FROM unnest($1::text[], $2::text[]) AS plan (id, node), orphan, living
    WHERE t.id = plan.id AND t.id = orphan.id AND living.id = plan.node
"""
_FOLLOW = f"""
    WITH living AS (SELECT id FROM holecard.nodes FOR KEY SHARE),
    orphan AS (
        SELECT id, (SELECT node FROM {_TOURNAMENT}) FROM holecard.tables t
        WHERE node IS NULL AND closed_at IS NULL AND code LIKE '%-%' ORDER BY id FOR UPDATE
    )
    UPDATE holecard.tables t
    SET node = orphan.node, epoch = epoch + 1, changed = pg_current_xact_id()
    FROM orphan, living WHERE t.id = orphan.id AND living.id = orphan.node
"""


class Membership:
    """This node's place among the others."""

    def __init__(self, pool: Pool, address: str, lease_s: float, house_tables: bytes) -> None:
        self.pool = pool
        self.address = address
        self.lease_s = lease_s
        self.house_tables = house_tables  # told to the others at each renewal
        self.id = ""
        self.epochs: dict[str, int] = {}  # of the tables that were read under this lease
        self.sure_until = 0.0  # the lease cannot end before this, whatever the two clocks read

    # The lease

    async def join(self) -> None:
        """We have the port, so any node at this address is dead, and need not be waited for."""
        await self.pool.fetch("DELETE FROM holecard.nodes WHERE address = $1", self.address)
        await self.renew(None)

    async def renew(self, status: bytes | None) -> bool:
        """False if the lease had been ended, with all its tables. We then have a new one."""
        sent_at = monotonic()
        kept = await self.pool.fetch(
            "UPDATE holecard.nodes SET renewed_at = now(), status = $2, house_tables = $3"
            " WHERE id = $1 RETURNING id",
            *(self.id, status, self.house_tables),
        )
        if not kept:
            self.id = os.urandom(8).hex()
            self.epochs = {}
            await self.pool.fetch(
                "INSERT INTO holecard.nodes (id, address, house_tables, lease_s, status)"
                " VALUES ($1, $2, $3, $4, $5)",
                *(self.id, self.address, self.house_tables, self.lease_s, status),
            )
        self.sure_until = sent_at + self.lease_s
        return bool(kept)

    async def leave(self) -> None:
        self.sure_until = 0.0
        await self.pool.fetch("DELETE FROM holecard.nodes WHERE id = $1", self.id)
        self.id = ""

    async def evict(self, node: Node) -> bool:
        """End another's lease, unless it has just been renewed after all."""
        return bool(
            await self.pool.fetch(
                "DELETE FROM holecard.nodes WHERE id = $1"
                " AND renewed_at + lease_s * interval '1 s' < now() RETURNING id",
                node.id,
            )
        )

    # Tables

    async def orphans(self) -> list[str]:
        return [row["id"] for row in await self.pool.fetch(_ORPHANS)]

    async def adopt(self, plan: Mapping[str, str]) -> None:
        """Give orphans to nodes. The new epoch fences whoever had them, before anyone reads."""
        await self.pool.fetch(_ADOPT, list(plan), list(plan.values()))
        await self.adopt_drawn()

    async def adopt_drawn(self) -> None:
        """Give each tournament's orphaned tables to its node."""
        await self.pool.fetch(_FOLLOW)

    # News

    async def nodes(self) -> list[Node]:
        return [Node(*row) for row in await self.pool.fetch(_NODES)]

    async def news(self, cursor: str | None, *, every_table: bool) -> News:
        sql = _NEWS.format(which="closed_at IS NULL" if every_table else _SINCE)
        ((cursor, at, nodes, tables, orders, orphans),) = await self.pool.fetch(sql, cursor)
        nodes = [Node(*n) for n in nodes]
        tables = [TableRow(*t) for t in tables]
        return News(str(cursor), at, nodes, tables, orders, orphans)

    async def give_order(self, body: bytes) -> None:
        await self.pool.fetch("INSERT INTO holecard.orders (body) VALUES ($1)", body)

    async def answer_roll_call(self, call: str, players: bytes) -> None:
        await self.pool.fetch(
            "UPDATE holecard.nodes SET players_for = $2, players = $3 WHERE id = $1",
            *(self.id, call, players),
        )

    async def end_roll_call(self, call: str) -> None:
        """The answers may hold chat and addresses, which are not to be stored."""
        await self.pool.fetch(
            "UPDATE holecard.nodes SET players_for = NULL, players = NULL WHERE players_for = $1",
            call,
        )

    async def roll_call_answers(self, call: str, nodes: Sequence[str]) -> dict[str, bytes]:
        rows = await self.pool.fetch(
            "SELECT id, players FROM holecard.nodes WHERE players_for = $1 AND id = ANY($2)",
            *(call, nodes),
        )
        return {row["id"]: row["players"] for row in rows}
