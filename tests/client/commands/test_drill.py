import functools
import math
import random
import re
import time

import pytest
from click.testing import CliRunner

from holecard_client.coach.record import Record
from holecard_client.commands import drill as module
from holecard_client.console.drills.quiz import Quiz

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
    monkeypatch.setattr(random, "Random", functools.partial(random.Random, 1))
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
    module.drill.main(["--count", "--questions=25", "--rule=decks=2"], standalone_mode=False)
    assert "You got 50 of 50 right" in capsys.readouterr().out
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


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("hard", r"\d+"),
        ("SOFT", r"soft \d+"),
        ("pairs", r"(\w+)-\1"),
        ("soft,pair", r"soft.*|.*-.*"),
    ],
)
def test_a_kind_of_hand_can_be_chosen(kind, names):
    text = drill(kind, "--questions=6", typed="s\n" * 6).stdout
    asked = re.findall(r"of 6: (.*) against", text)
    assert len(asked) == 6
    assert all(re.fullmatch(names, name) for name in asked)


def test_surrender_is_drilled_with_the_charts_own_letter_where_the_rules_have_it():
    assert "no surrender" in drill("surrender").stderr
    text = drill("surrender", "--preset=vegas", "--questions=2", typed="u\nUh\n").stdout
    assert text.startswith("Vegas: 6 decks")
    assert "none of these moves" not in text
    assert "of 2 right" in text


def test_a_hinted_answer_is_not_scored(monkeypatch, capsys):
    def ask(quiz, prompt):
        hinted = re.search(r"Hint: (\w+)", capsys.readouterr().out)
        return hinted[1] if hinted else "?"

    monkeypatch.setattr(Quiz, "ask", ask)
    module.drill.main(["--questions=1"], standalone_mode=False)
    text = capsys.readouterr().out
    assert "Right, with a hint" in text
    assert "You answered no question" in text


def test_the_count_and_the_indices_are_named_once_and_the_drills_are_recorded(tmp_path, home):
    (home / "mine").write_text("hard 12 v 3 stand +2")
    drill("--indices", "~/mine", "--count", "zen", typed="q\n")
    text = drill("--indices", "--questions=8", typed="s\n" * 8).stdout
    assert "Count: Zen. Indices: your own." in text
    marks = re.findall(r"at a true count of (\S+)\n.*\n.*\n(Right|No: hit)", text)
    assert [mark == "Right" for _, mark in marks] == [int(count) >= 2 for count, _ in marks]
    assert len(marks) == Record(tmp_path, print).stats().weeks.popitem()[1]["index_drill"] == 8
    assert (
        "Zen: +2 for 4 5 6, +1 for 2 3 7, 0 for 8 9, -1 for A, -2 for 10."
        in drill("--count").stdout
    )


def test_an_unbalanced_count_starts_from_its_own_number_and_has_no_true_count():
    text = drill("--count", "ko", "--questions=1", typed="0\n0\n").stdout
    assert "the count starts from -20" in text
    assert "True count" not in text


def test_a_drill_fits_a_phone(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    choose = module.choose_display_mode
    monkeypatch.setattr(module, "choose_display_mode", lambda *a: choose(*a)._replace(plain=False))
    lines = drill("splits", typed="q\n").stdout.splitlines()
    assert any("YOU" in line for line in lines)
    assert max(len(line) for line in lines if "? Hint" not in line) <= 40  # a pipe's prompt
