import datetime
import os
import random
import shutil
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from holecard_client import PRESETS, Rules
from holecard_client.coach import record as module
from holecard_client.coach.decisions import Judgment
from holecard_client.coach.record import Cell, Record, Tally
from holecard_client.coach.record_file import RecordFile
from holecard_client.coach.review import marked
from holecard_client.coach.stats import plot, stats_lines, totals

RELEASED = Path(__file__).parents[2] / "data" / "formats" / "9be14c5" / "console" / "record.db"
MISS = Judgment("hit", "stand", 0.25, cell="hard 13 6")
RIGHT = Judgment("stand", "stand", cell="hard 13 6")


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def record(tmp_path, warnings):
    return Record(tmp_path, warnings.append)


def won(hands=1):
    return Tally(Counter(won=hands))


def test_it_adds_up_by_week_and_lasts(record, warnings):
    sunday = datetime.date(2026, 3, 1)
    for days, mistakes in ((-6, 1), (0, 4), (1, 0)):
        amounts = Counter(won=2, lost=1, decisions=10, mistakes=mistakes)
        record.add(Tally(amounts, [10_000 + 5 * days]), sunday + datetime.timedelta(days))
    text = "\n".join(" ".join(line.split()) for line in stats_lines(record.stats()))
    assert "Hands: 9. Won 6, lost 3, pushed 0." in text
    assert "Bankroll: 1,000.5 credits." in text
    assert "2026-03-02 3 10 100%" in text
    assert "2026-02-23 6 20 75%" in text
    assert (record.last_stack(), warnings) == (10_005, [])


def test_consoles_that_write_at_once_lose_nothing(tmp_path, record, warnings):
    def play(_):
        own = Record(tmp_path, warnings.append)
        for _ in range(10):
            own.add(Tally(Counter(won=1), answers=[(Rules(), MISS)]))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(play, range(4)))
    assert (totals(record.stats())["hands"], warnings) == (40, [])
    assert record.cells(Rules()) == {MISS.cell: Cell(40, 0, 10.0)}


def test_a_cell_is_weak_until_it_sticks_and_only_under_its_rules(record):
    weak = []
    for judgment in (RIGHT, MISS, RIGHT, RIGHT, RIGHT):
        record.add(Tally(answers=[(Rules(), judgment)]))
        weak.append(record.cells(Rules(penetration=0))[MISS.cell].is_weak)
    assert weak == [False, True, True, True, False]
    assert record.cells(PRESETS["vegas"]) == {}


def test_it_stays_small(record, monkeypatch):
    monkeypatch.setattr(module, "KEPT_STACKS", 5)
    monkeypatch.setattr(module, "KEPT_CELLS", 3)
    misses = [(Rules(), Judgment("hit", "stand", 1, cell=str(n))) for n in range(9)]
    record.add(Tally(stacks=list(range(50)), answers=misses))
    assert record.stats().stacks == list(range(44, 50))
    assert len(record.cells(Rules())) == 3


def test_a_damaged_file_is_kept_aside(tmp_path, record, warnings):
    (tmp_path / "record.db").write_bytes(b"not a database " * 100)
    record.add(won())
    assert totals(record.stats())["won"] == 1
    (aside,) = tmp_path.glob("record.db.damaged-*")
    assert warnings == [f"record.db was damaged, and is kept as {aside}."]


@pytest.fixture
def unflushed(monkeypatch):
    """For tests that write hundreds of records."""
    connect = sqlite3.connect

    class Unflushed(sqlite3.Connection):
        def executescript(self, _):
            self.execute("PRAGMA synchronous = OFF")

    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, factory=Unflushed, **k))


def flips(sound, number):
    """Each bit of SQLite's header, and others among the bytes that are in use."""
    chance = random.Random(1)
    in_use = [place for place, byte in enumerate(sound) if byte or any(sound[place - 4 : place])]
    header = [(place, bit) for place in (*range(16, 32), *range(44, 48), 63) for bit in range(8)]
    for place, bit in header + [
        (chance.choice(in_use), chance.randrange(8)) for _ in range(number)
    ]:
        yield sound[:place] + bytes([sound[place] ^ 1 << bit]) + sound[place + 1 :]


def test_any_flipped_bit_is_harmless_or_sets_the_file_aside(tmp_path, record, unflushed):
    path = tmp_path / "record.db"
    record.add(Tally(Counter(won=7), list(range(9000, 10_500)), [(Rules(), MISS)]))
    sound = path.read_bytes()
    record.add(won())
    right = record.stats()
    set_aside = 0
    for damaged in flips(sound, 250):
        path.write_bytes(damaged)
        warnings = []
        record = Record(tmp_path, warnings.append)
        assert record.last_stack() == 10_499 or warnings
        record.add(won())
        found = Record(tmp_path, warnings.append).stats()
        if warnings:
            (aside,) = tmp_path.glob("record.db.damaged-*")
            assert warnings == [f"record.db was damaged, and is kept as {aside}."]
            assert (totals(found)["won"], found.stacks) == (1, [])
            aside.unlink()
            set_aside += 1
        else:
            assert found == right
    assert set_aside > 200


def test_the_last_releases_record_opens_whole_and_is_added_to(tmp_path, record, warnings):
    shutil.copy(RELEASED, tmp_path)
    with closing(sqlite3.connect(tmp_path / "record.db")) as db:
        weeks = db.execute("SELECT monday, what, amount FROM weeks").fetchall()
        stacks = [tenths for (tenths,) in db.execute("SELECT tenths FROM stacks")]
        cells = db.execute("SELECT rules, cell, missed, streak, cost FROM cells").fetchall()
    record.add(Tally(stacks=[5]))
    found = Record(tmp_path, warnings.append).stats()
    assert {(d, what, n) for d, week in found.weeks.items() for what, n in week.items()} == {*weeks}
    assert (found.stacks, warnings) == ([*stacks, 5], [])
    kept = RecordFile(tmp_path / "record.db", warnings.append, None).read().cells
    assert kept == {f"{rules.hex()} {name}": tuple(figures) for rules, name, *figures in cells}
    assert any(record.cells(rules) for rules in PRESETS.values())  # rules are known as they were


def test_a_flipped_bit_in_the_last_releases_record_never_stops_play(tmp_path, unflushed):
    """That format has no checksum, so a changed figure cannot be told."""
    for damaged in list(flips(RELEASED.read_bytes(), 600))[::3]:
        (tmp_path / "record.db").write_bytes(damaged)
        warnings = []
        record = Record(tmp_path, warnings.append)
        record.add(won())
        assert stats_lines(record.stats())
        assert all("was damaged" in warning for warning in warnings)


def test_drills_practice_and_weak_hands_are_shown(record):
    amounts = marked("chart_drill", True) + marked("chart_drill", False) + marked("bets", True)
    aces = Judgment("hit", "split", 0.5, cell="pair 1 1")
    record.add(Tally(amounts, answers=[(Rules(), MISS), (Rules(), aces), (Rules(decks=1), MISS)]))
    text = "\n".join(" ".join(line.split()) for line in stats_lines(record.stats()))
    assert "Drills Right\nThe chart 1 of 2 50%" in text
    assert "Bets, by your ramp 1 of 1 100%" in text
    assert "Your own rules: 13 against 6.\nClassic rules: A-A against A, 13 against 6." in text
    assert "Week of" not in text


def test_a_newer_format_is_left_alone(tmp_path, record, warnings):
    with closing(sqlite3.connect(tmp_path / "record.db")) as db:
        db.execute("PRAGMA user_version = 3")
    before = (tmp_path / "record.db").read_bytes()
    record.add(won())
    assert totals(record.stats())["won"] == 1
    assert (tmp_path / "record.db").read_bytes() == before
    assert "newer Holecard" in warnings[0]


def test_a_folder_that_cannot_be_made_costs_one_warning(tmp_path, warnings):
    (tmp_path / "file").touch()
    record = Record(tmp_path / "file" / "data", warnings.append)
    record.add(won())
    record.add(won())
    assert totals(record.stats())["won"] == 2
    assert len(warnings) == 1


def test_a_file_that_can_only_be_read_still_shows_its_record(
    tmp_path, record, warnings, monkeypatch
):
    record.add(won(5))
    connect = sqlite3.connect
    monkeypatch.setattr(os, "access", lambda *_: False)
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, *a, **k: connect(f"file:{path}?mode=ro", *a, uri=True, **k)
    )
    record = Record(tmp_path, warnings.append)
    record.add(won())
    assert totals(record.stats())["won"] == 6
    assert "not saved" in warnings[0]


@pytest.mark.parametrize("stacks", [[10_000], [0, 0], [10_000, 0, 10**13], list(range(10_001))])
def test_any_bankroll_is_plotted_within_the_screen(stacks):
    *rows, _ = plot(stacks)
    assert max(map(len, plot(stacks))) < 80
    assert "*" in rows[-1]
    assert ("*" in rows[0]) == (len(set(stacks)) > 1)


def test_a_bankroll_has_no_plot_before_its_first_round(record):
    record.add(Tally(stacks=[10_000]))
    assert stats_lines(record.stats())[-1] == "Bankroll: 1,000 credits. Fresh starts: 0."


def test_a_plot_shows_a_peak_of_one_round():
    top = plot([0] * 5000 + [990] + [0] * 5000)[0]
    assert top.split() == ["99", "|", "*"]
