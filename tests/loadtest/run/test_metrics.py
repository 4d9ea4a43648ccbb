import asyncio
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from holecard_common.address import Address
from holecard_loadtest.cli import main
from holecard_loadtest.plan import CannotRun, Plan
from holecard_loadtest.results.readings import Reading, Strain
from holecard_loadtest.results.report import render
from holecard_loadtest.results.summary import summarise
from holecard_loadtest.results.text import remarks
from holecard_loadtest.run import meter
from holecard_loadtest.run.metrics import metrics_url, read_all
from holecard_loadtest.run.progress import Progress
from holecard_loadtest.run.runner import run_load
from tests.loadtest.records import point, recorded
from tests.support import serving

EASY = Strain(cpu_percent=30, move_p99_ms=4, commit_p99_ms=2, loop_lag_p99_ms=1)


@pytest.mark.parametrize(
    "text",
    ["http://[::1]:91/metrics", " HTTP://[::1]:91/ ", "[::1]:91/metrics/", "[::1]:91", ":91", "91"],
)
def test_the_url_may_be_written_in_any_usual_way(text):
    assert metrics_url(text, "::1") == "http://[::1]:91/metrics"


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("--metrics 9121", "Give its ADDRESS"),
        ("127.0.0.1 --metrics file:///nowhere", "Write it as"),
        ("127.0.0.1 --metrics 127.0.0.1:port", "Write it as"),
        ("127.0.0.1 --metrics http://ana:sesame@127.0.0.1", "Write it as"),
    ],
)
def test_a_wrong_flag_is_explained(words, why):
    result = CliRunner().invoke(main, ["run", *words.split()])
    assert (result.exit_code, why in result.output, "sesame" in result.output) == (2, True, False)


async def test_a_named_servers_own_figures_reach_the_report(long_enough, unused_tcp_port):
    port = unused_tcp_port
    async with serving(metrics_port=port) as server:
        plan = Plan(
            address=Address("127.0.0.1", server.port),
            metrics=(metrics_url(str(port), "127.0.0.1"),),
            tables=2,
            duration_s=0.4,
            warm_up_s=0,
            think_s=0.005,
        )
        record = await run_load(plan, Progress(), asyncio.Event())
        with pytest.raises(CannotRun, match="does not have a Holecard server's metrics"):
            await read_all((f"http://127.0.0.1:{port}/healthz",))
    summary = summarise(plan, record)
    assert summary["metrics"]["move_p99_ms"] > 0 < summary["metrics"]["commit_p99_ms"]
    assert "Inside the server" in render(summary, record)
    if sys.platform == "linux":
        assert summary["server"]["cpu_us_per_action"] > 0 < summary["server"]["rss_mb"]
    with pytest.raises(CannotRun, match="needs --metrics-port"):
        await run_load(plan, Progress(), asyncio.Event())


async def test_metrics_that_stop_in_mid_run_cost_only_a_remark(long_enough, monkeypatch):
    answers = [[]]

    async def read_once(urls):
        if not answers:
            raise CannotRun("Gone.")
        return answers.pop()

    monkeypatch.setattr(meter, "read_all", read_once)
    async with serving() as server:
        address = Address("127.0.0.1", server.port)
        plan = Plan(address=address, metrics=("url",), tables=1, duration_s=0.1, warm_up_s=0)
        summary = summarise(plan, await run_load(plan, Progress(), asyncio.Event()))
    assert (summary["errors"], "metrics" in summary) == (0, False)
    assert any("metrics could not be read" in note for note in summary["notes"])


@pytest.mark.parametrize(
    ("latency_ms", "first", "part", "said"),
    [
        (300, {"cpu_percent": 99, "loop_lag_p99_ms": 90, "commit_p99_ms": 90}, "cpu", "CPU gave"),
        (300, {"loop_lag_p99_ms": 90, "commit_p99_ms": 90}, "loop", "loop gave out first, 4 s"),
        (300, {"commit_p99_ms": 90}, "disk", "its commits were slow"),
        (300, None, None, "all kept up"),
        (5, {"commit_p99_ms": 90}, None, None),
    ],
)
def test_what_gave_out_first(latency_ms, first, part, said):
    full = replace(EASY, cpu_percent=100)
    strains = [EASY, replace(EASY, **first), full] if first else [EASY]
    points = [
        point(1, False, strain=full),
        *(point(3 + n, strain=s) for n, s in enumerate(strains)),
    ]
    old = Reading(at=0, cpu_s=0, rss_mb=9, tasks=1, moves={}, commits={}, lags={})
    record = recorded(latency_ms, points=points, readings=([old], [replace(old, at=10, cpu_s=5)]))
    summary = summarise(Plan(address=Address("cards.invalid", 99)), record)
    assert (summary["metrics"]["gave_out"], summary["server"]["cpu_percent"]) == (part, 50)
    assert said in remarks(summary)[-1] if said else not remarks(summary)
