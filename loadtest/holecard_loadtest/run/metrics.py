"""Reads a server's /metrics."""

import asyncio
import time
from collections import defaultdict
from http.client import HTTPException
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from holecard_loadtest.plan import CannotRun
from holecard_loadtest.results.readings import Reading
from holecard_protocol.text import clean

_PATIENCE_S = 3
_MOST_BYTES = 2**20


def metrics_url(text: str, host: str) -> str:
    """The scheme and the path may be left out, and a port alone is on `host`."""
    text = text.strip()
    if text.removeprefix(":").isdecimal():
        text = f"{f'[{host}]' if ':' in host else host}:{text.removeprefix(':')}"
    url = urlsplit(text if "://" in text else f"http://{text}")
    if url.scheme not in ("http", "https") or not url.hostname or url.username or url.port == 0:
        raise ValueError
    return url._replace(path=url.path.rstrip("/") or "/metrics").geturl()


async def read_all(urls: tuple[str, ...]) -> list[Reading]:
    """Raises `CannotRun` if any of them cannot be read."""
    return await asyncio.gather(*(asyncio.to_thread(_read, url) for url in urls))


def _read(url: str) -> Reading:
    from prometheus_client.parser import text_string_to_metric_families  # few runs need it

    values: dict[str, float] = {}
    buckets: defaultdict[str, dict[float, float]] = defaultdict(dict)
    try:
        # The bots dial the server directly, so this ignores any http_proxy too.
        with build_opener(ProxyHandler({})).open(url, timeout=_PATIENCE_S) as page:
            at = time.monotonic()
            text = page.read(_MOST_BYTES).decode()
        for family in text_string_to_metric_families(text):
            for sample in family.samples:
                values[sample.name] = sample.value
                if "le" in sample.labels:
                    buckets[family.name][float(sample.labels["le"])] = sample.value
        tasks = int(values["holecard_tasks"])
    except OSError as error:
        why = getattr(error, "reason", error)
        why = clean(str(getattr(why, "strerror", None) or why))
        hint = "The server needs --metrics-port, and --metrics-host if it is on another machine."
        raise CannotRun(f"Cannot read {url}: {why}. {hint}") from None
    except (HTTPException, ValueError, LookupError, OverflowError):
        raise CannotRun(f"{url} does not have a Holecard server's metrics.") from None
    rss = values.get("process_resident_memory_bytes")
    return Reading(
        at=at,
        cpu_s=values.get("process_cpu_seconds_total"),
        rss_mb=rss and rss / 2**20,
        tasks=tasks,
        moves=buckets["holecard_move_latency_seconds"],
        commits=buckets["holecard_commit_seconds"],
        lags=buckets["holecard_loop_lag_seconds"],
    )
