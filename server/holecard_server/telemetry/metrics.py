"""/metrics for Prometheus, and /healthz. The game's own loop serves them, so a stall shows."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from itertools import accumulate

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from holecard_server.errors import cannot_listen
from holecard_server.lobby.actor import Lobby
from holecard_server.telemetry.meters import BOUNDS_S, Timings

_REQUEST_S = 5.0


class _Holecard(Collector):
    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby

    def collect(self) -> Iterator[Metric]:
        lobby, meters = self._lobby, self._lobby.house.meters
        saving = lobby.house.journal.available.is_set()
        for name, meaning, value in (
            ("connections", "Open connections.", len(lobby.door.connections)),
            ("players", "Players signed in.", len(lobby.online)),
            ("tables", "Tables that run here.", len(lobby.tables)),
            ("tasks", "Tasks on the event loop.", len(asyncio.all_tasks())),
            ("store_up", "1 unless the store is away.", int(saving)),
        ):
            yield GaugeMetricFamily(f"holecard_{name}", meaning, value)
        yield CounterMetricFamily("holecard_rounds", "Rounds settled.", meters.rounds)
        yield CounterMetricFamily(
            "holecard_table_faults", "Steps that raised.", meters.table_faults
        )
        refusals = CounterMetricFamily("holecard_refusals", "By code or limit.", labels=["cause"])
        for cause, count in meters.refusals.items():
            refusals.add_metric([cause], count)
        yield refusals
        yield _histogram("move_latency", "From reading a move to showing it.", meters.move_s)
        yield _histogram("commit", "The time of a commit.", meters.commit_s)
        yield _histogram("loop_lag", "How late a timer runs.", meters.loop_lag_s)


def _histogram(name: str, meaning: str, timings: Timings) -> Metric:
    buckets = list(zip([*map(str, BOUNDS_S), "+Inf"], accumulate(timings.counts), strict=True))
    return HistogramMetricFamily(f"holecard_{name}_seconds", meaning, buckets, timings.sum_s)


async def serve_metrics(lobby: Lobby) -> asyncio.Server:
    registry = CollectorRegistry(auto_describe=False)
    registry.register(_Holecard(lobby))
    ProcessCollector(registry=registry)
    host, port = lobby.house.limits.metrics_host, lobby.house.limits.metrics_port
    try:
        return await asyncio.start_server(partial(_answer, lobby, registry), host, port)
    except (OSError, UnicodeError) as error:
        raise cannot_listen(host, port, error) from None


async def _answer(
    lobby: Lobby,
    registry: CollectorRegistry,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> None:
    with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
        async with asyncio.timeout(_REQUEST_S):
            method, target, *_ = (await reader.readuntil(b"\r\n\r\n")).split()
            status, body = _page(lobby, registry, target.partition(b"?")[0])
            head = (
                f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\n"
                "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
                f"Content-Length: {len(body)}\r\n\r\n"
            )
            writer.write(head.encode() + (b"" if method == b"HEAD" else body))
            await writer.drain()
    writer.close()


def _page(lobby: Lobby, registry: CollectorRegistry, path: bytes) -> tuple[HTTPStatus, bytes]:
    if path == b"/metrics":
        return HTTPStatus.OK, generate_latest(registry)
    if path != b"/healthz":
        return HTTPStatus.NOT_FOUND, b"Try /metrics or /healthz.\n"
    if lobby.house.journal.available.is_set():
        return HTTPStatus.OK, b"ok\n"
    return HTTPStatus.SERVICE_UNAVAILABLE, b"The store is away.\n"
