"""What the solo game remembers from one process to the next."""

import json
import re
import shutil
import subprocess

import pytest

from tests.e2e.terminal import HOLECARD, Terminal


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONUTF8", "1")
    return tmp_path / "holecard"


def run(*flags, typed=""):
    done = subprocess.run([*HOLECARD, *flags], input=typed, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_killed_console_leaves_its_hand_and_its_bankroll_to_the_next(data):
    command = [*HOLECARD, "--mode", "credits", "--preset", "european"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as first:
        for line in first.stdout:
            if "Enter: Bet" in line:
                print(15, file=first.stdin, flush=True)
            elif "YOUR TURN" in line:
                break
        assert "Another console" in run("--mode", "credits")
        first.kill()
    held = json.loads((data / "bankroll.json").read_text())["tenths"]

    second = run("--mode", "credits", typed="s\n")
    assert "under its own rules" in second
    assert line in second
    assert re.search(r"Accuracy \d+%: \d of 1 decision right", second)
    net = re.search(r"You (lost|pushed|won).* on that hand", second)[1]
    bankroll = held / 10 + {"lost": 0, "pushed": 15, "won": 30}[net]
    assert f"Your bankroll: {bankroll:,g} credits.\n" in second

    shutil.rmtree(data / "hands")
    assert f"Bankroll: {bankroll:,g} credits." in run("stats")
    assert all(not path.stat().st_mode & 0o077 for path in data.iterdir())


async def test_only_a_keyboard_returns_to_the_last_mode_and_rules():
    run("--mode", "credits", "--rule", "H17")
    piped = run()
    assert "Free Play" in piped
    assert "stands on soft 17" in piped
    with Terminal(HOLECARD) as console:
        await console.sees("PLACE YOUR BET", "Dealer hits soft 17")
    with Terminal([*HOLECARD, "--rule", "6:5"]) as console:
        await console.sees("PLACE YOUR BET", "pays 6:5. Dealer stands on soft 17")
