"""The figures of `admin top` and the metrics. Counts are totals, of which readers take rates."""

import os
from time import perf_counter, process_time

from holecard_protocol.requests import PAGE_TABLES
from holecard_server.lobby.messages import Census
from holecard_server.lobby.peers import Peers, Row
from holecard_server.operator.status import Status
from holecard_server.telemetry.meters import BOUNDS_S, Meters


class Pulse:
    def __init__(self, status: Status, peers: Peers, meters: Meters) -> None:
        self._status = status
        self._peers = peers
        self._meters = meters
        self._process = os.urandom(4).hex()  # so that `top` can tell when the totals begin again

    async def for_metrics(self) -> Row:
        """This node's own status, and in a cluster a row for each node."""
        own = await self._status.summary()
        players = (await self._status.census()).players
        return own | {
            "ssh_visitors": sum(connection.by_ssh for connection in players),
            "nodes": self._peers.status(own).get("nodes", []),
        }

    async def for_top(self) -> Row:
        import psutil  # a server that nobody watches does not need it

        meters = self._meters
        return await self.for_metrics() | {
            "busiest": self._busiest(await self._status.census()),
            "process": self._process,
            "clock_s": perf_counter(),
            "cpu_s": process_time(),
            "rss_bytes": psutil.Process().memory_info().rss,
            "bounds_s": BOUNDS_S,
            "moves": meters.move_s.running_totals(),
            "commits": meters.commit_s.running_totals(),
            "refusals": dict(meters.refusals),
        }

    def _busiest(self, census: Census) -> list[Row]:
        entries = {entry.id: entry for entry in census.entries}
        busiest = [
            pair for pair in self._meters.busy_tables.rates(perf_counter()) if pair[0] in entries
        ]
        return [
            {
                "id": table_id,
                "code": entries[table_id].listing.code,
                "name": entries[table_id].listing.settings.name,
                "players": len(entries[table_id].seated),
                "moves_per_s": round(rate, 1),
            }
            for table_id, rate in busiest[:PAGE_TABLES]
        ]
