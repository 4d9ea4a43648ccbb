"""/metrics for Prometheus, and /healthz. The game's own loop serves them, so a stall shows."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from http import HTTPStatus
from socket import socket
from typing import Any

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    InfoMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from holecard_server.telemetry.logs import lines_lost
from holecard_server.telemetry.meters import BOUNDS_S, Meters, Timings

_REQUEST_S = 5.0
_REQUEST_BYTES = 16_384


Summary = Callable[[], Awaitable[Mapping[str, Any]]]
"""Gives the status of this node, with its `ssh_visitors` and the cluster's `nodes`."""


class _Holecard(Collector):
    def __init__(self, status: Mapping[str, Any], meters: Meters) -> None:
        self._status = status
        self._meters = meters

    def collect(self) -> Iterator[Metric]:
        status = self._status
        meters = self._meters
        for name, meaning, value in (
            ("connections", "Open connections.", status["connections"]),
            ("players", "Players signed in.", status["players"]),
            ("ssh_visitors", "Those of the players who came by ssh.", status["ssh_visitors"]),
            ("nodes", "Nodes in the cluster, with this one.", len(status["nodes"]) or 1),
            ("tables", "Tables that run here.", status["tables"]),
            ("tournaments", "Tournaments that run here.", status["tournaments"]),
            ("tasks", "Tasks on the event loop.", len(asyncio.all_tasks())),
            ("store_up", "1 unless the store is away.", int(status["saving"])),
        ):
            yield GaugeMetricFamily(f"holecard_{name}", meaning, value)
        yield InfoMetricFamily("holecard_build", "The release.", {"version": status["version"]})
        yield CounterMetricFamily("holecard_rounds", "Rounds settled.", meters.rounds)
        yield CounterMetricFamily(
            "holecard_table_faults", "Steps that raised.", meters.faults["table"]
        )
        yield CounterMetricFamily(
            "holecard_tournament_faults", "Steps that raised.", meters.faults["tournament"]
        )
        ended = CounterMetricFamily("holecard_tournaments_ended", "By how.", labels=["phase"])
        for phase in ("finished", "cancelled"):
            ended.add_metric([phase], meters.tournaments_ended[phase])
        yield ended
        yield CounterMetricFamily("holecard_log_lines_lost", "Lines nobody read.", lines_lost())
        refusals = CounterMetricFamily("holecard_refusals", "By code or limit.", labels=["cause"])
        for cause, count in meters.refusals.items():
            refusals.add_metric([cause], count)
        yield refusals
        yield _histogram("move_latency", "From reading a move to showing it.", meters.move_s)
        yield _histogram("commit", "The time of a commit.", meters.commit_s)
        yield _histogram("loop_lag", "How late a timer runs.", meters.loop_lag_s)


def _histogram(name: str, meaning: str, timings: Timings) -> Metric:
    buckets = list(zip([*map(str, BOUNDS_S), "+Inf"], timings.running_totals(), strict=True))
    return HistogramMetricFamily(f"holecard_{name}_seconds", meaning, buckets, timings.sum_s)


async def answer_scrape(
    meters: Meters, summary: Summary, door_admits: Callable[[], bool], link: socket
) -> None:
    """Answer one HTTP request. The caller closes `link`."""
    loop = asyncio.get_running_loop()
    with suppress(OSError, ValueError):
        async with asyncio.timeout(_REQUEST_S):
            request = b""
            while b"\r\n\r\n" not in request:
                more = await loop.sock_recv(link, _REQUEST_BYTES)
                request += more
                if not more or len(request) > _REQUEST_BYTES:
                    return
            method, target, *_ = request.split()
            status, body = _page(target.partition(b"?")[0], await summary(), meters, door_admits())
            head = (
                f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\n"
                "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
                f"Content-Length: {len(body)}\r\n\r\n"
            )
            await loop.sock_sendall(link, head.encode() + (b"" if method == b"HEAD" else body))


def _page(
    path: bytes, status: Mapping[str, Any], meters: Meters, door_admits: bool
) -> tuple[HTTPStatus, bytes]:
    if path == b"/metrics":
        registry = CollectorRegistry(auto_describe=False)
        registry.register(_Holecard(status, meters))
        ProcessCollector(registry=registry)
        return HTTPStatus.OK, generate_latest(registry)
    if path != b"/healthz":
        return HTTPStatus.NOT_FOUND, b"Try /metrics or /healthz.\n"
    if not door_admits:
        return HTTPStatus.SERVICE_UNAVAILABLE, b"The ssh door admits nobody.\n"
    if status["saving"]:
        return HTTPStatus.OK, b"ok\n"
    return HTTPStatus.SERVICE_UNAVAILABLE, b"The store is away.\n"
