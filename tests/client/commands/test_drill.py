import math
import re
import time

import pytest
from click.testing import CliRunner

from holecard_client.commands import drill as module
from holecard_client.console.displays.quiz import Quiz

CARD = re.compile("([2-9AJQK]|10)[♠♥♦♣]")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "data_folder", lambda: tmp_path)


def drill(*flags, typed=""):
    return CliRunner().invoke(module.drill, flags, input=typed, catch_exceptions=False)


def test_it_asks_so_many_questions_and_remembers_the_misses():
    first = drill("--questions", "12", typed="what\nhit me\n" + "s\nh\n" * 9).stdout
    assert "none of these moves" in first
    assert re.findall(r"Question (\d+) of 12", first) == [str(n) for n in range(1, 13)]
    assert re.search(r"No: better to \w+, by .* bets\. .*\d", first)
    weak = int(re.search(r"marks (\d+) weak cell", first)[1])
    assert first.count("*") == weak + 1

    missed = re.findall(r"Question \d+ of 12: (.*)\n(?:(?!Question).*\n)*?No: ", first)
    second = drill(typed="q\n").stdout
    assert re.search(r"Question 1 of 20: (.*)", second)[1] in missed
    assert f"marks {weak} weak cell" in second


def test_the_counting_drill_takes_the_counts_of_the_cards_that_it_showed(monkeypatch, capsys):
    running = 0
    answers = []

    def ask(quiz, prompt):
        nonlocal running
        shown = capsys.readouterr().out
        assert "No:" not in shown
        running *= "new shoe" not in shown
        for rank in CARD.findall(shown):
            running += (rank in "23456") - (rank in ("10", "J", "Q", "K", "A"))
        decks = re.match(r"Decks left: ([\d.]+)\.", prompt)
        answers.append(math.floor(running / float(decks[1])) if decks else running)
        return f"{answers[-1]:+}".replace("-", "−")

    monkeypatch.setattr(Quiz, "ask", ask)
    module.drill.main(["--count", "--questions=60", "--rule=decks=2"], standalone_mode=False)
    assert "You got 120 of 120 right" in capsys.readouterr().out
    assert min(answers) < 0 < max(answers)


def test_the_counting_drill_keeps_its_pace_and_corrects_you(monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    text = drill("--count", "--pace", "1.5s", "--questions", "1", typed="many\n99\n99\n").stdout
    assert waits == [1.5] * len(CARD.findall(text))
    assert "Type a number" in text
    assert "rounded down, is" in text
    assert "You got 0 of 2 right" in text


def test_hi_lo_is_not_drilled_under_spanish_21():
    assert "No count fits Spanish 21" in drill("--count", "--preset", "spanish").stderr
