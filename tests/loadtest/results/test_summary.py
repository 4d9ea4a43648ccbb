import pytest

from holecard_loadtest.plan import Plan
from holecard_loadtest.results.summary import summarise
from holecard_loadtest.results.tally import Tally
from holecard_loadtest.results.text import conclusions
from tests.loadtest.records import point, recorded


def test_the_ramp_up_counts_for_errors_but_not_for_figures():
    record = recorded(server_cpu_s=0.02)
    ramp_up = Tally([9.0], rounds=3)
    ramp_up.errors.add("No.")
    record.add(ramp_up, measured=False)
    summary = summarise(Plan(), record)
    assert (summary["actions"], summary["rounds"], summary["latency_ms"]["max"]) == (100, 7, 5)
    assert summary["server"]["cpu_us_per_action"] == 200
    assert (summary["errors"], summary["status"]) == (1, 1)


def test_a_move_that_was_never_sent_counts_as_late_but_not_as_an_action():
    record = recorded()
    record.add(Tally(unsent_s=[3.0] * 5), measured=True)
    summary = summarise(Plan(rate=10), record)
    assert (summary["actions"], summary["latency_ms"]["p99"]) == (100, 3000)


@pytest.mark.parametrize(
    ("plan", "facts", "status", "outpaced"),
    [
        (Plan(rate=10), {}, 0, False),
        (Plan(rate=10), {"idle_tables": 1}, 1, False),
        (Plan(rate=10), {"interrupted": True, "idle_tables": 1}, 130, False),
        (Plan(rate=10, max_p99_ms=25), {"latency_ms": 24}, 0, False),
        (Plan(rate=10, max_p99_ms=25), {"latency_ms": 40}, 1, False),
        (Plan(rate=10, max_p99_ms=25), {"latency_ms": 40, "lag_ms": 30}, 3, True),
        (Plan(rate=10, max_p99_ms=0.001), {"latency_ms": 8, "lag_ms": 9}, 1, False),
        (Plan(rate=10, max_p99_ms=25), {"latency_ms": 5000, "lag_ms": 60}, 1, False),
        (Plan(rate=10), {"latency_ms": 300, "lag_ms": 200}, 3, True),
        (Plan(rate=10), {"bots_cpu_s": 9.5, "idle_tables": 1}, 3, True),
        (Plan(rate=900), {"unsent": 800, "slowest_answer_s": 0.01}, 3, True),
        (Plan(rate=900), {"unsent": 800, "slowest_answer_s": 2}, 0, False),
        (Plan(rate=900), {"unsent": 800, "server_cpu_s": 9.8}, 0, False),
        (Plan(think_s=0), {"bots_cpu_s": 9.9}, 0, True),
        (Plan(think_s=0), {"bots_cpu_s": 9.5, "server_cpu_s": 9.8}, 0, False),
    ],
)
def test_who_is_to_blame(plan, facts, status, outpaced):
    summary = summarise(plan, recorded(**facts))
    assert (summary["status"], summary["generator"]["bottleneck"]) == (status, outpaced)
    assert any("bottleneck" in note for note in summary["notes"]) == outpaced


@pytest.mark.parametrize(("latency_ms", "remarked"), [(50, False), (51, True)])
def test_a_slow_run_with_no_goal_passes_with_a_remark(latency_ms, remarked):
    summary = summarise(Plan(think_s=1), recorded(latency_ms))
    assert summary["status"] == 0
    assert any("over 50 ms" in note for note in summary["notes"]) == remarked


def concluded(plan, **facts):
    return dict(conclusions(summarise(plan, recorded(**facts))))


def test_a_correct_run_says_what_was_checked_and_no_more():
    plain = concluded(Plan())["Correct"]
    assert plain.startswith("Yes: every hand was played and paid by the rules")
    assert "taken back" not in plain
    harder = concluded(Plan(max_p99_ms=25, faults={"drop": 1}))
    assert harder["Correct"].endswith("and nothing shown was taken back.")
    assert harder["Fast enough"] == "Yes: the p99 of 5.0 ms is within 25 ms."


@pytest.mark.parametrize(
    ("plan", "facts", "fast_enough", "valid", "result"),
    [
        (Plan(), {}, True, True, "Passed"),
        (Plan(), {"latency_ms": 489}, False, True, "Correct, but slow"),
        (Plan(), {"latency_ms": 489, "lag_ms": 300}, None, False, "Correct, but not fairly timed"),
        (Plan(), {"bots_cpu_s": 9.9}, None, False, "Correct, but not fairly timed"),
        (Plan(rate=9), {"latency_ms": 489, "lag_ms": 300}, None, False, "Inconclusive"),
        (Plan(max_p99_ms=500), {"latency_ms": 489}, True, True, "Passed"),
        (Plan(max_p99_ms=25), {"latency_ms": 40}, False, True, "Failed"),
        (Plan(), {"idle_tables": 1}, False, True, "Failed"),
        (Plan(faults={"kill": 1}), {"latency_ms": 4000}, None, True, "Correct"),
        (Plan(), {"interrupted": True}, None, False, "Stopped"),
    ],
)
def test_only_a_correct_prompt_and_valid_run_has_passed(plan, facts, fast_enough, valid, result):
    parts = summarise(plan, recorded(**facts))["verdict"]
    assert (parts["correct"], parts["fast_enough"], parts["valid"]) == (True, fast_enough, valid)
    words = concluded(plan, **facts)
    assert words["Fast enough"].startswith({True: "Yes:", False: "No:", None: "Not "}[fast_enough])
    assert words["Valid"].startswith("Yes:" if valid else "No:")
    assert words["Result"] == result


def test_a_prompt_run_that_broke_a_rule_is_not_correct():
    record = recorded()
    record.whole.violations.add("Wrong.")
    words = dict(conclusions(summarise(Plan(), record)))
    assert (words["Correct"], words["Fast enough"][:3], words["Result"]) == ("No.", "Yes", "Failed")


@pytest.mark.parametrize(("last_tasks", "status"), [(104, 0), (106, 1)])
def test_churn_compares_the_last_third_with_the_middle_one(last_tasks, status):
    tasks = [10, 50, 100, 100, last_tasks, last_tasks]
    points = [point(at, tasks=n, rss_mb=50, descriptors=9) for at, n in enumerate(tasks)]
    summary = summarise(
        Plan(rate=9, churn_s=1, max_growth_percent=5), recorded(900, 900, points=points)
    )
    assert summary["churn"]["tasks"]["growth_percent"] == last_tasks - 100
    assert summary["status"] == status
