import datetime
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from holecard_client import PRESETS, Rules
from holecard_client.coach import record as module
from holecard_client.coach.decisions import Judgment
from holecard_client.coach.record import Cell, Record, Tally
from holecard_client.coach.stats import plot, stats_lines, totals

MISS = Judgment("hit", "stand", 0.25, cell="hard 13 6")
RIGHT = Judgment("stand", "stand", cell="hard 13 6")


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def record(tmp_path, warnings):
    with closing(Record(tmp_path, warnings.append)) as record:
        yield record


def won(hands=1):
    return Tally(Counter(won=hands))


def test_it_adds_up_by_week_and_lasts(record, warnings):
    sunday = datetime.date(2026, 3, 1)
    for days, mistakes in ((-6, 1), (0, 4), (1, 0)):
        amounts = Counter(won=2, lost=1, decisions=10, mistakes=mistakes)
        record.add(Tally(amounts, [10_000 + 5 * days]), sunday + datetime.timedelta(days))
        record.close()
    text = "\n".join(" ".join(line.split()) for line in stats_lines(record.stats()))
    assert "Hands: 9. Won 6, lost 3, pushed 0." in text
    assert "Bankroll: 1,000.5 credits." in text
    assert "2026-03-02 3 10 100%" in text
    assert "2026-02-23 6 20 75%" in text
    assert (record.last_stack(), warnings) == (10_005, [])


def test_consoles_that_write_at_once_lose_nothing(tmp_path, record, warnings):
    def play(_):
        with closing(Record(tmp_path, warnings.append)) as own:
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
    record.close()
    assert totals(record.stats())["won"] == 1
    (aside,) = tmp_path.glob("record.db.damaged-*")
    assert warnings == [f"record.db was damaged, and is kept as {aside}."]


def test_a_newer_format_is_left_alone(tmp_path, record, warnings):
    with closing(sqlite3.connect(tmp_path / "record.db")) as db:
        db.execute("PRAGMA user_version = 2")
    before = (tmp_path / "record.db").read_bytes()
    record.add(won())
    assert totals(record.stats())["won"] == 1
    assert (tmp_path / "record.db").read_bytes() == before
    assert "newer Holecard" in warnings[0]


def test_a_folder_that_cannot_be_made_costs_one_warning(tmp_path, warnings):
    (tmp_path / "file").touch()
    with closing(Record(tmp_path / "file" / "data", warnings.append)) as record:
        record.add(won())
        record.add(won())
        assert totals(record.stats())["won"] == 2
    assert len(warnings) == 1


def test_a_file_that_can_only_be_read_still_shows_its_record(record, warnings):
    record.add(won(5))
    record._db.execute("PRAGMA query_only = ON")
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
