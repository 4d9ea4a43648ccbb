import json
import os
import random
import signal
import statistics
import subprocess
import sys
from collections import Counter

import psutil
import pytest
from click.testing import CliRunner

from holecard_loadtest.edge import simulation
from holecard_loadtest.edge.command import simulate
from holecard_loadtest.edge.simulation import LoneSeat, Nets
from holecard_protocol.cards import DECK
from holecard_protocol.rules import make_rules

# The quickest rules to calculate: one deck, and no resplits.
ONE_DECK = ("--rule", "decks=1")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal and signals")


def run(*args):
    return CliRunner().invoke(simulate, [*map(str, args), *ONE_DECK])


def report(*args):
    result = run(*args, "--json")
    assert (result.exit_code, result.stderr) == (0, "")
    return json.loads(result.stdout)


def dealt_by_round(rounds, **rules):
    """The cards out of the shoe after each round."""
    seat = LoneSeat(make_rules(rules), random.Random(1))
    for _ in range(rounds):
        before = seat.state.cards
        start = len(before)
        seat.play_round()
        yield list(seat.state.cards), start if seat.state.cards is before else 0


def test_a_seed_gives_the_same_result_on_any_number_of_processes():
    rounds = simulation.BATCH_ROUNDS + 500
    alone = report("--rounds", rounds, "--seed", 7, "--processes", 1)
    assert alone == report("--rounds", rounds, "--seed", 7, "--processes", 3)
    assert alone["rounds"] == rounds


def test_without_a_seed_it_names_the_one_it_chose():
    first = report("--rounds", 200)
    second = report("--rounds", 200)
    assert first["seed"] != second["seed"]
    assert report("--rounds", 200, "--seed", first["seed"]) == first


def test_batches_are_dealt_different_cards(monkeypatch):
    monkeypatch.setattr(simulation, "BATCH_ROUNDS", 200)
    first, second = simulation.play_batches(make_rules({"decks": 1}), 400, seed=1, processes=1)
    assert first != second


def test_the_engine_and_the_calculator_agree_on_a_crooked_game():
    """The edge is many standard errors from an honest game's, so a short run can tell."""
    rules = ("--rule", "second_chances=on", "--rule", "penetration=0")
    found = report("--rounds", 20_000, "--seed", 1, "--processes", 1, *rules)
    assert abs(found["edge_percent"] - found["calculated_percent"]) < 3 * found["stderr_percent"]
    assert found["edge_percent"] > 6 * found["stderr_percent"]


def test_the_edge_and_its_error_are_those_of_the_rounds():
    tenths = [15, -10, -10, 0, 20, -5, -10]
    nets = Nets(tenths)
    assert nets.edge_percent == pytest.approx(-10 * statistics.mean(tenths))
    assert nets.stderr_percent == pytest.approx(10 * statistics.stdev(tenths) / 7**0.5)
    assert Nets([-10, -10, 10]).edge_percent == pytest.approx(100 / 3)


def test_one_round_has_no_standard_error():
    assert report("--rounds", 1)["stderr_percent"] is None
    assert "standard error" not in run("--rounds", 1).stdout


def test_the_text_compares_with_the_calculator():
    text = run("--rounds", 1200, "--seed", 3).stdout
    assert text.startswith("Rules: 1 deck, dealer stands on soft 17")
    assert "\nRounds:          1,200, from seed 3\n" in text
    assert "standard errors away" in text
    assert "penetration=0" in text


@pytest.mark.parametrize("flag", ["--rounds", "--processes"])
def test_a_count_of_nothing_is_refused(flag):
    result = run(flag, 0)
    assert result.exit_code == 2
    assert flag in result.stderr


@pytest.mark.parametrize("penetration", [0, 50])
def test_the_shoe_is_shuffled_once_the_penetration_is_passed(penetration):
    was_dealt = 0
    for cards, start in dealt_by_round(100, decks=1, penetration=penetration):
        assert start == (0 if was_dealt > 52 * penetration / 100 else was_dealt)
        assert len(set(cards)) == len(cards)
        was_dealt = len(cards)


def test_a_dry_shoe_goes_on_without_the_cards_on_the_table():
    rounds = dealt_by_round(2000, decks=1, penetration=90)
    dry = [(cards, start) for cards, start in rounds if len(cards) > 52]
    assert dry
    for cards, start in dry:
        assert sorted(cards[:52]) == sorted(DECK)
        assert max(Counter(cards[start:]).values()) == 1


IN_SMALL_BATCHES = """
from holecard_loadtest.edge import command, simulation
simulation.BATCH_ROUNDS = 2000  # in the workers too, which import this file
if __name__ == "__main__":
    command.simulate()
"""


@pytest.fixture
def long_run(tmp_path):
    """A simulation on a terminal, once its bar shows that both workers were started."""
    ours, theirs = os.openpty()
    (script := tmp_path / "simulate.py").write_text(IN_SMALL_BATCHES)
    flags = ["--rounds", "200000", "--processes", "2", "--json", *ONE_DECK]
    process = subprocess.Popen(
        [sys.executable, script, *flags],
        stdout=subprocess.PIPE,
        stderr=theirs,
        start_new_session=True,
    )
    os.close(theirs)
    shown = b""

    def read_until(text):
        nonlocal shown
        while text not in shown:
            shown += os.read(ours, 4096)
        return shown

    try:
        read_until(b" 1%")
        children = psutil.Process(process.pid).children()
        workers = [p for p in children if "spawn_main" in " ".join(p.cmdline())]
        assert len(workers) == 2
        yield process, workers, read_until
    finally:
        process.kill()
        process.communicate()
        os.close(ours)


@posix_only
def test_ctrl_c_stops_every_process_and_reports_the_rounds_so_far(long_run):
    process, workers, read_until = long_run
    os.killpg(process.pid, signal.SIGINT)
    assert 0 < json.loads(process.stdout.read())["rounds"] < 200_000
    assert b"Traceback" not in read_until(b"of 200,000 rounds.")
    assert process.wait() == 130
    assert not any(worker.is_running() for worker in workers)


@posix_only
def test_a_worker_that_dies_ends_the_run_with_a_message(long_run):
    process, workers, read_until = long_run
    workers[0].kill()
    assert b"Traceback" not in read_until(b"has died.")
    assert process.wait() == 1
    assert not workers[1].is_running()
