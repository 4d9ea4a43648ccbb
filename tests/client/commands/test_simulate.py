import itertools
import json

import pytest
from click.testing import CliRunner

from holecard_client import simulate
from holecard_client.commands import simulate as command
from holecard_client.counting import simulation

GAME = ("--preset", "vegas", "--bets", "1 +1:2 +2:12", "--rounds", "100k", "--seed", "2")


def run(*args):
    return CliRunner().invoke(command.simulate, list(map(str, args)))


def test_json_is_in_units_and_is_what_the_library_gives(tmp_path):
    listed = tmp_path / "mine.txt"
    listed.write_text("insurance +3\r\nhard 16 v T stand 0\r\n", encoding="utf-16")
    flags = ("--indices", listed, "--unit", 25, "--bankroll", "10,000", "--json")
    report = json.loads(run(*GAME, *flags).stdout)
    indices = "insurance 3\n16 v T stand 0"
    found = simulate("vegas", bets=GAME[3], indices=indices, rounds=100_000, seed=2, bankroll=400)
    for key in ("rounds", "win_per_100", "stderr_per_100", "sd_per_round", "average_bet"):
        assert report[key] == getattr(found, key)
    assert report["n0"] == pytest.approx((100 * found.sd_per_round / found.win_per_100) ** 2)
    assert report["score"] == pytest.approx(1e6 / report["n0"])
    assert 0 < report["ruin_percent"] == found.ruin_percent < 100
    assert report["by_count"]["0"] == found.by_count[0]._asdict()


def test_the_text_fits_a_small_terminal_and_the_report_has_the_same_figures(tmp_path):
    page = tmp_path / "report.html"
    text = run(
        *GAME, "--indices", "I18", "--unit", 25, "--bankroll", 10_000, "--report", page
    ).stdout
    lines = text.splitlines()
    assert max(map(len, lines)) <= 80
    assert len(lines) <= 23
    html = page.read_text(encoding="utf-8")
    for term in ("Win", "An hour", "Swing", "N0", "SCORE", "Ruin", "Trip", "Bring"):
        (line,) = (line for line in lines if line.startswith(term))
        assert f"<th>{term}<td>{line[8:]}" in html
    assert html.count("<svg") == 4
    assert '<td class="U">Uh<b>S+5</b>' in html  # 16 against a 9


def test_ctrl_c_prints_the_result_so_far(monkeypatch):
    def stopped(*args):
        yield from itertools.islice(simulation.play_batches(*args), 1)
        raise KeyboardInterrupt

    monkeypatch.setattr(simulation, "BATCH_SHOES", 100)
    monkeypatch.setattr(command, "play_batches", stopped)
    result = run(*GAME, "--processes", 1, "--json")
    rounds = json.loads(result.stdout)["rounds"]
    assert (result.exit_code, result.stderr) == (
        130,
        f"Stopped after {rounds:,} of 100,000 rounds.\n",
    )


def test_a_single_round_that_is_sat_out_still_has_an_answer(tmp_path):
    result = run("--preset", "vegas", "--bets", "0 +9:1", "--rounds", 1, "--report", tmp_path / "r")
    assert result.exit_code == 0
    assert "No round was bet on" in result.stdout


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("--preset spanish", "does not play Spanish 21"),
        ("--rule second_chances=true", "does not play Second chances"),
        ("--rule bonus_hands=true", "does not play Bonus hands"),
        ("--rule charlie=5", "does not play Charlie"),
        ("--indices i19", "none, i18, i18+fab4, auto"),
        ("--chart missing.csv", "No such file"),
        ("--count red-7", "ten tags"),
        ("--report missing/page.html", "cannot be written"),
    ],
)
def test_what_cannot_be_simulated_is_refused_at_once(args, cause):
    result = run(*args.split())
    assert result.exit_code == 2
    assert cause in result.stderr


def test_it_fits_a_phone_and_takes_money_as_people_write_it(monkeypatch):
    monkeypatch.setenv("COLUMNS", "45")
    text = run(*GAME, "--unit", "$2.50", "--bankroll", "10k").stdout
    assert max(map(len, text.splitlines())) <= 45
    assert "units of 2.5" in " ".join(text.split())
    assert "with 10,000" in " ".join(text.split())
    assert text.split()[-9:] == ["Count", "-3", "-2", "-1", "0", "+1", "+2", "+3", "+4"]
