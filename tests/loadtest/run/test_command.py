"""`holecard-loadtest run`, with servers of its own."""

import json
import resource
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import trustme
from click.testing import CliRunner
from msgspec.structs import replace

from holecard_loadtest.bots import tournament
from holecard_loadtest.cli import main
from holecard_loadtest.plan import CannotRun
from holecard_loadtest.run import command, node
from holecard_loadtest.run.meter import Meter
from holecard_loadtest.run.servers import Node, exceptions_in

pytestmark = pytest.mark.usefixtures("long_enough")
SHORT = "--processes 1 --tables 2 --seats 3 --warm-up 0 --think 0.005"


def run(words, *more):
    return CliRunner().invoke(
        main, ["run", *words.split(), *map(str, more)], catch_exceptions=False
    )


def servers():
    return [p for p in psutil.Process().children() if node.__file__ in p.cmdline()]


def test_a_plain_run_reports_and_leaves_nothing_behind(home, tmp_path, monkeypatch):
    for name in ("CONFIG", "TLS_CERT", "TLS_KEY"):  # a real server's, and any would stop this one
        monkeypatch.setenv(f"HOLECARD_{name}", str(tmp_path / "missing"))
    result = run(f"{SHORT} --duration 2 --report", tmp_path / "load.html")
    assert result.exit_code == 0, result.output
    assert "of ramp-up" in result.stdout
    assert "0 errors, 0 violations" in result.stdout
    assert (tmp_path / "load.html").read_text().count("<svg") >= 4
    assert (list(home.iterdir()), servers()) == ([], [])


def test_the_rate_is_shared_between_processes_and_a_missed_goal_fails():
    result = run("--tables 6 --rate 120 --processes 2 --duration 2 --max-p99-ms 0.001 --json")
    summary = json.loads(result.stdout)
    assert summary["actions_per_s"] == pytest.approx(120, rel=0.25)
    assert summary["server"]["cpu_us_per_action"] > 0 < summary["server"]["rss_mb"]
    assert result.exit_code == (3 if summary["generator"]["bottleneck"] else 1)


def test_faults_over_tls_with_a_password_lose_nothing(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(tmp_path / "c")
    (tmp_path / "password").write_bytes("open sesame\r\n".encode("utf-16"))
    result = run(
        f"{SHORT} --duration 2 --json --faults kill=2,drop=3,slow,garbage",
        *("--tls-cert", tmp_path / "c", "--ca", tmp_path / "ca.pem"),
        *("--password-file", tmp_path / "password"),
    )
    summary = json.loads(result.stdout)
    assert result.exit_code == 0, result.output
    assert summary["faults"] == {"kill": 2, "drop": 3, "slow": 1, "garbage": 1}
    assert summary["reseat_s"]["max"] > 0


def test_a_server_that_forgets_in_a_kill_fails_the_run(tmp_path, monkeypatch):
    begin = Meter.begin
    kill = Node.kill
    backup = {}

    async def back_up_and_begin(meter):
        backup.update({path: path.read_bytes() for path in sorted(tmp_path.glob("game.db*"))})
        await begin(meter)

    def kill_and_restore(node):
        kill(node)
        for path, content in backup.items():
            path.write_bytes(content)

    monkeypatch.setattr(Meter, "begin", back_up_and_begin)
    monkeypatch.setattr(Node, "kill", kill_and_restore)
    result = run(f"{SHORT} --duration 2 --json --faults kill --store", tmp_path / "game.db")
    assert result.exit_code == 1
    assert "taken back" in result.stderr


def test_a_tournament_outlives_a_kill_and_a_drop(monkeypatch):
    monkeypatch.setattr(tournament, "_SETTINGS", replace(tournament._SETTINGS, hands=2))
    result = run("--tournament 7 --faults kill,drop --json")
    summary = json.loads(result.stdout)
    assert result.exit_code == 0, result.output
    assert summary["faults"] == {"kill": 1, "drop": 1}
    assert [stage["entrants"] for stage in summary["tournament"]["stages"]] == [7, 4]


def test_a_freeze_is_waited_out(monkeypatch):
    monkeypatch.setenv("HOLECARD_LEASE_S", "0.5")
    result = run("--tables 2 --rate 50 --warm-up 0 --duration 1 --json --faults freeze")
    summary = json.loads(result.stdout)
    assert (summary["faults"], summary["errors"], summary["violations"]) == ({"freeze": 1}, 0, 0)
    # Two tables had a move out, but all that fell due in the freeze are counted as late.
    assert summary["latency_ms"]["p90"] > 1000


def test_tables_outlive_a_killed_node_and_a_frozen_one(database, monkeypatch):
    monkeypatch.setenv("HOLECARD_LEASE_S", "2")
    words = "--tables 4 --seats 2 --think 0.02 --duration 2 --json --nodes 2 --faults kill,freeze"
    result = run(f"{words} --store", database)
    summary = json.loads(result.stdout)
    assert result.exit_code == 0, result.output
    assert summary["faults"] == {"kill": 1, "freeze": 1}
    assert 0 < summary["takeover_s"]["p50"] <= summary["takeover_s"]["max"]


def test_churn_replaces_tables_and_reads_the_server():
    result = run("--tables 2 --seats 2 --think 0.01 --warm-up 0 --duration 3 --churn 0.5 --json")
    churn = json.loads(result.stdout)["churn"]
    assert result.exit_code == 0, result.output
    assert churn["tables_opened"] > 2
    assert all(churn[name]["last"] > 0 for name in ("rss_mb", "tasks", "descriptors", "store_mb"))


def test_a_store_that_people_use_is_refused_and_left_as_it_was(tmp_path):
    released = Path(__file__).parents[2] / "data/formats/9be14c5/sqlite.db"
    (tmp_path / "game.db").write_bytes(released.read_bytes())
    result = run("--store", tmp_path / "game.db")
    assert result.exit_code == 1 and "no load test put there" in result.stderr
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [released.read_bytes()]


def test_a_server_that_cannot_start_says_why(tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    result = run("--store", tmp_path / "notes.txt")
    assert result.exit_code == 1
    assert "did not start" in result.stderr
    assert "notes.txt" in result.stderr


def test_a_server_that_dies_by_itself_fails_the_run(monkeypatch):
    begin = Meter.begin

    async def begin_without_a_server(meter):
        await begin(meter)
        servers()[0].kill()

    monkeypatch.setattr(Meter, "begin", begin_without_a_server)
    monkeypatch.setattr("holecard_loadtest.bots.bot._RECONNECT_S", 0.1)
    result = run(f"{SHORT} --duration 100")
    assert result.exit_code == 1
    assert "stopped by itself" in result.stderr


FAULTY_SERVER = """
from holecard_server.telemetry import logs

with logs.to_stderr():
    try:
        logs.log.info("listening")
        {}["card"]
    except KeyError as error:
        logs.log_fault("table_fault", error)
"""


def test_an_exception_in_the_servers_log_is_found(tmp_path):
    (script := tmp_path / "faulty.py").write_text(FAULTY_SERVER)
    log = subprocess.run([sys.executable, script], capture_output=True, text=True).stderr
    [found] = exceptions_in(log.splitlines())
    assert "`table_fault`: KeyError at faulty.py" in found


@pytest.fixture
def planned(monkeypatch):
    """The plan that some flags make."""

    def plan_of(words):
        plans = []

        async def refuse(plan, *_):
            plans.append(plan)
            raise CannotRun("Enough.")

        monkeypatch.setattr(command, "run_load", refuse)
        assert "Enough." in run(words).stderr
        return plans[0]

    return plan_of


def test_times_take_units_and_paths_are_expanded(planned, home):
    (home / "secret").write_text("open sesame\n")
    plan = planned(
        "--duration 2m --warm-up 1.5s --think 200ms --churn 1h --max-p99-ms 0.5s --tables 1k "
        "--store=$HOME/x.db --password-file=~/secret"
    )
    assert (plan.duration_s, plan.warm_up_s, plan.think_s, plan.churn_s) == (120, 1.5, 0.2, 3600)
    assert (plan.tables, plan.store, plan.password) == (1000, str(home / "x.db"), "open sesame")
    assert plan.max_p99_ms == planned("--max-p99-ms 500").max_p99_ms == 500


@pytest.mark.parametrize(
    ("words", "cores", "processes"),
    [
        ("", 1, 1),
        ("", 8, 7),
        ("--nodes 3 --store postgresql:///x", 8, 5),
        ("localhost 2121", 8, 7),
        ("cards.invalid", 8, 8),
        ("--processes 2", 8, 2),
    ],
)
def test_every_spare_core_is_used(planned, monkeypatch, words, cores, processes):
    monkeypatch.setattr(command, "usable_cores", lambda: cores)
    assert planned(words).processes == processes


def test_no_server_at_the_address():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = run(f"127.0.0.1:{deaf.getsockname()[1]} --json")
    assert (result.exit_code, json.loads(result.stdout)["rounds"]) == (1, 0)
    assert "no server is listening" in result.stderr


def test_too_few_files_says_how_to_get_more(monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (256, 256))
    monkeypatch.setattr(resource, "setrlimit", lambda *_: None)
    result = run("--tables 100")
    assert result.exit_code == 1
    assert "ulimit -n 800" in result.stderr


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("{address} --faults drop", "--faults is only for a server that the load test starts"),
        ("{address} --store memory", "--store is only"),
        ("{address} --nodes 2", "--nodes is only"),
        ("127.0.0.1:99999", "not an address"),
        ("--faults kil", "Did you mean kill?"),
        ("--faults kill=0", "must be from 1"),
        ("--faults kill --store memory", "loses everything"),
        ("--nodes 3", "postgresql://"),
        ("--duration nan", "--duration"),
        ("--duration 3parsecs", "--duration"),
        ("--max-p99-ms soon", "--max-p99-ms"),
        ("--store $NO_SUCH_FOLDER/x.db", "NO_SUCH_FOLDER"),
        ("--tournament 1", "--tournament"),
        ("--tournament 12 --crowd", "does not go with"),
        ("--rate 0", "--rate"),
        ("--seats 7", "--seats"),
        ("--max-growth-percent 5", "needs --churn"),
        ("--find-capacity --faults drop", "does not go with"),
        ("--report {folder}/missing/load.html", "cannot be written"),
        ("--preset vegs", "vegas"),
    ],
)
def test_a_wrong_flag_is_named(words, complaint, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = run(words.format(address=f"127.0.0.1:{deaf.getsockname()[1]}", folder=tmp_path))
    assert result.exit_code == 2
    assert complaint in result.stderr
