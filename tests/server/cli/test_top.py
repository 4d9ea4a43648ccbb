"""`holecard-server admin top`."""

import asyncio
import json
import threading

import click
import pytest
from click.testing import CliRunner
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from wcwidth import wcswidth

from holecard_client import Client, Refused, TableSettings
from holecard_server.cli import main
from holecard_server.cli.top import draw, top
from holecard_server.cli.top.screen import show
from holecard_server.cli.top.watch import Watch
from holecard_server.telemetry.meters import BusyTables
from tests.support import serving


def sample(at, **changes):
    """A server that makes 100 moves a second, each within 10 ms, on a quarter of a core."""
    return {
        "version": "9.9", "uptime_s": at, "saving": True, "players": 12, "tables": 2,
        "ssh_visitors": 3, "nodes": [], "busiest": [], "process": "a", "clock_s": at,
        "cpu_s": at / 4, "rss_bytes": 50 * 2**20, "bounds_s": [0.01, 0.05], "refusals": {},
        "moves": [100 * at] * 3, "commits": [0, 20 * at, 20 * at],
    } | changes  # fmt: skip


def shown(watch, width=80, height=24):
    return [text for _, text in draw.screen(watch, width, height, 1, draw.BARS)]


async def test_a_real_server_is_watched_and_logs_one_command(monkeypatch):
    watches = []
    monkeypatch.setattr("holecard_server.cli.top.line", lambda w: watches.append(w) or draw.line(w))
    async with serving() as server, Client(server.address, "Ana") as ana:
        await ana.create(TableSettings(name="Friday", listed=False))
        await ana.move(await anext(ana.decisions()), "ready")
        with pytest.raises(Refused):
            await ana.rebuy()

        async def admin(words):
            words = f"admin {words} --server {server.address}".split()
            return (await asyncio.to_thread(CliRunner().invoke, main, words)).output

        logged = []
        monkeypatch.setattr("holecard_server.operator.commands._log", lambda *a: logged.append(a))
        lines = (await admin("top --interval 100ms --count 2")).splitlines()
        assert len(logged) == 1
        assert len(lines) == 2 and " players=1 tables=1 moves_per_s=0 " in lines[0]
        rows = [line.split() for line in shown(watches[0])]
        assert [ana.view.code, "1", "Friday", ana.view.id] in [row[:1] + row[2:] for row in rows]
        assert ["not_now", "1", "earlier"] in rows
        (table,) = json.loads(await admin("tables --json"))
        assert (table["code"], table["id"]) == (ana.view.code, ana.view.id)


def test_a_pipe_gets_a_line_each_interval_through_a_restart(capsys):
    def ask(number):
        if number == 2:
            raise click.ClickException("Cannot reach it.")
        return {
            0: sample(10),
            1: sample(12, refusals={"tables": 4}),
            3: sample(1, process="b"),
            4: sample(2, process="b", saving=False),
        }[number]

    top(ask, 0, 4)
    first, gone, back, paused = (
        line.split(" ", 1)[1] for line in capsys.readouterr().out.splitlines()
    )
    assert first == (
        "players=12 tables=2 moves_per_s=100 move_p99_ms=9.9 commits_per_s=20 commit_p99_ms=49.6 "
        "cpu_percent=25 memory_mb=50 refusals=4 saving=yes"
    )
    assert gone == "Cannot reach it."
    assert "moves_per_s=- " in back
    assert "moves_per_s=100 " in paused and paused.endswith("saving=no")


@pytest.mark.parametrize(("width", "height"), [(80, 24), (45, 30), (200, 60)])
def test_every_part_fits_however_long_the_lists_are(width, height):
    node = {"address": "cards.example:2121", "players": 18_000, "tables": 3000, "version": "9.9"}
    table = {
        "code": "K7QM",
        "id": "f" * 24,
        "name": "山\x1b[2J" * 8,
        "players": 6,
        "moves_per_s": 9,
    }
    many = {"nodes": [node] * 100, "busiest": [table] * 30}
    refusals = {f"cause_{n}": 99 for n in range(40)}
    watch = Watch(sample(1, refusals=refusals, **many))
    for at in range(2, 300):
        watch.add(sample(at, players=at * 100, refusals=refusals | {"banned": at}, **many))
    lines = shown(watch, width, height)
    assert len(lines) <= height and max(map(wcswidth, lines)) <= width
    assert "\x1b" not in "".join(lines)
    starts = [line.split()[0] for line in lines if line]
    assert {"Players", "Memory", "NODE", "cards.example:2121", "K7QM"} <= set(starts)
    assert starts[starts.index("REFUSALS") + 1] == "banned"  # the latest, though not the most
    assert lines[2].split()[:2] == ["Players", "29,900"] and "▇ max 29,900" in lines[2]


def test_the_screen_says_when_play_is_paused_or_the_server_is_gone():
    watch = Watch(sample(1, saving=False))
    assert "play is paused" in shown(watch)[1]
    watch.miss("Cannot reach it.")
    assert shown(watch)[1].endswith("s. Cannot reach it.")


@pytest.mark.parametrize("typed", ["q", "\x03"])
def test_a_key_quits_while_the_server_hangs(typed):
    answered = threading.Event()
    samples = []

    def intervals():
        yield samples.append(answered.wait(30))

    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        keys.send_text(typed)
        show(Watch(sample(1)), intervals(), 1)
    assert samples == []
    answered.set()


def test_the_busiest_tables_are_those_of_the_last_few_seconds(monkeypatch):
    monkeypatch.setattr("holecard_server.telemetry.meters.perf_counter", lambda: 0)
    busy = BusyTables()
    for at in range(35):
        for table in ["steady"] + ["early"] * 5 * (at < 10) + ["quick"] * 2:
            busy.moved(table, at + 0.5)
    assert busy.rates(35) == [("quick", 2), ("steady", 1)]
    assert busy.rates(60) == []
