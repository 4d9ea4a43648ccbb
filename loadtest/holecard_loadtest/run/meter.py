"""Gathers the bots' tallies and reads the processes, into a record of the run."""

import time

from holecard_loadtest.bots.fleet import Fleet
from holecard_loadtest.plan import CannotRun, Plan
from holecard_loadtest.results.readings import Reading, Strain, cpu_percents, strain
from holecard_loadtest.results.record import Point, Record
from holecard_loadtest.results.tally import Tally
from holecard_loadtest.run.machine import Gauge
from holecard_loadtest.run.metrics import read_all
from holecard_loadtest.run.servers import Node
from holecard_loadtest.run.workers import Workers

_POINT_S = 0.5
_METRICS_POINT_S = 1.0  # how often a server times its loop
_MAX_POINTS = 2000  # in a run of the length asked for


class Meter:
    def __init__(self, plan: Plan, workers: Workers, nodes: list[Node], record: Record) -> None:
        self._plan = plan
        self._workers = workers
        self._nodes = nodes
        self._record = record
        self._bots = [Gauge(member.pid) for member in workers.members]
        self._latencies_s: list[float] = []
        self._last = self._first = self._read_clocks()
        self._urls = plan.metrics or tuple(node.metrics for node in nodes if node.metrics)
        self._readings: list[Reading] = []
        point_s = _METRICS_POINT_S if plan.metrics else _POINT_S
        self._point_s = max(point_s, plan.duration_s / _MAX_POINTS)
        self.measuring = False

    async def start(self) -> None:
        """Raises `CannotRun` if the metrics that were asked for are not there."""
        self._readings = await read_all(self._urls)
        self._record.empty_rss_mb = self._rss_mb()

    async def read(self) -> None:
        self._add(await self._workers.all(Fleet.take))
        if time.monotonic() - self._last[0] >= self._point_s:
            await self._add_point()

    async def begin(self) -> None:
        await self._add_point()
        self._add(await self._workers.all(Fleet.begin))
        self._first = self._read_clocks()
        self.measuring = True
        self._record.measured_from = self._first[0]

    async def end(self) -> None:
        record = self._record
        ends = await self._workers.all(Fleet.end)
        record.seconds, record.server_cpu_s, record.bots_cpu_s = self._since(self._first)
        record.idle_tables = sum(idle for _, idle in ends)
        self._add([tally for tally, _ in ends])
        await self._add_point()
        self.measuring = False

    def _add(self, tallies: list[Tally]) -> None:
        for tally in tallies:
            self._record.add(tally, self.measuring)
            self._latencies_s += tally.latencies_s

    def _read_clocks(self) -> tuple[float, float, list[float]]:
        server_s = sum(node.cpu_s() for node in self._nodes)
        return time.monotonic(), server_s, [gauge.cpu_s() for gauge in self._bots]

    def _since(self, then: tuple[float, float, list[float]]) -> tuple[float, float, float]:
        """Seconds: by the clock, of the servers' CPU, and of the busiest bot process's."""
        at, server_s, bots_s = self._read_clocks()
        busiest_s = max(now - before for now, before in zip(bots_s, then[2], strict=True))
        return at - then[0], server_s - then[1], busiest_s

    def _rss_mb(self) -> float:
        if self._plan.metrics:
            return sum(reading.rss_mb or 0 for reading in self._readings)
        return sum(node.gauge.rss_mb() for node in self._nodes if node.gauge)

    async def _read_metrics(self) -> Strain | None:
        """A server too busy to answer leaves a gap, which its next reading covers."""
        before = self._readings
        try:
            self._readings = await read_all(self._urls)
        except CannotRun:
            self._record.missed_readings += 1
            return None
        if self.measuring:
            first = self._record.readings[0] if self._record.readings else before
            self._record.readings = first, self._readings
        return strain(before, self._readings)

    async def _add_point(self) -> None:
        seconds, server_s, bots_s = self._since(self._last)
        if seconds < _POINT_S / 2 and any(
            p.measured == self.measuring for p in self._record.points
        ):
            return  # too short for CPU times, which move in steps of 10 ms
        self._last = self._read_clocks()
        nodes = self._nodes
        ordered = sorted(self._latencies_s)
        self._latencies_s = []
        seconds = max(seconds, 0.001)
        descriptors = tasks = None
        if self._plan.churn_s and nodes:
            descriptors = sum(node.gauge.descriptors() for node in nodes if node.gauge)
        cpu_percent = 100 * server_s / seconds if nodes else None
        before = self._readings
        if strained := await self._read_metrics() if self._urls else None:
            tasks = sum(reading.tasks for reading in self._readings)
            if not nodes and (percents := cpu_percents(before, self._readings)):
                cpu_percent = sum(percents)
        point = Point(
            at=self._last[0],
            measured=self.measuring,
            actions_per_s=len(ordered) / seconds,
            p50_ms=1000 * ordered[len(ordered) // 2] if ordered else None,
            p99_ms=1000 * ordered[len(ordered) * 99 // 100] if ordered else None,
            bots_cpu_percent=100 * bots_s / seconds,
            bots_rss_mb=sum(gauge.rss_mb() for gauge in self._bots),
            server_cpu_percent=cpu_percent,
            rss_mb=self._rss_mb() or None,
            descriptors=descriptors,
            tasks=tasks,
            store_mb=nodes[0].store_mb() if nodes else None,
            strain=strained,
        )
        self._record.points.append(point)
