"""A summary in words, for the terminal and the report."""

from holecard_common.commands import INTERRUPTED
from holecard_loadtest.results.summary import FAILED, OUTPACED, PASSED, Summary
from holecard_loadtest.results.tally import counted
from holecard_protocol.rules import Rules, preset_name

_VERDICTS = {PASSED: "Passed", FAILED: "Failed", OUTPACED: "Inconclusive", INTERRUPTED: "Stopped"}
_GAVE_OUT = {
    "cpu": "The server's CPU gave out first, {}.",
    "disk": "The server's disk or database gave out first, {}: its commits were slow.",
    "loop": "The server's loop gave out first, {}. It ran late without filling a core, so "
    "something blocked it, or other programs took the core.",
}
_STRAINS = {"move_p99_ms": "move", "commit_p99_ms": "commit", "loop_lag_p99_ms": "loop lag"}
_MEASURES = {
    "rss_mb": "Memory, MB",
    "tasks": "Tasks",
    "descriptors": "Descriptors",
    "store_mb": "Store, MB",
}


def verdict(summary: Summary) -> str:
    """Only a run that was correct, fast enough and valid has passed, whatever its exit status."""
    parts = summary["verdict"]
    if summary["status"] == PASSED and not parts["valid"]:
        return "Correct, but not fairly timed"
    if summary["status"] == PASSED and parts["fast_enough"] is False:
        return "Correct, but slow"
    if summary["status"] == PASSED and parts["fast_enough"] is None:
        return "Correct"
    return _VERDICTS[summary["status"]]


def conclusions(summary: Summary) -> list[tuple[str, str]]:
    return [
        ("Correct", _correct(summary)),
        ("Fast enough", _fast_enough(summary)),
        ("Valid", _valid(summary)),
        ("Result", verdict(summary)),
    ]


def _correct(s: Summary) -> str:
    if not s["verdict"]["correct"]:
        return "No."
    if not s["checked"]:
        return "Yes, as far as it went."
    *most, last = s["checked"]
    return f"Yes: {', '.join(most)}, and {last}."


def _fast_enough(s: Summary) -> str:
    parts = s["verdict"]
    p99_ms = s["latency_ms"]["p99"]
    if parts["fast_enough"] is None:
        if parts["valid"] and "faults" in s:
            return "Not judged, since the latency includes the faults."
        return "Not known."
    if parts["fast_enough"]:
        return f"Yes: the p99 of {p99_ms:,} ms is within {parts['p99_ms']:g} ms."
    if p99_ms > parts["p99_ms"]:
        return f"No: the p99 of {p99_ms:,} ms is over {parts['p99_ms']:g} ms."
    return "No: not every table finished a round."


def _valid(s: Summary) -> str:
    if s["verdict"]["valid"]:
        return "Yes: the load test kept up."
    if s["generator"]["bottleneck"] or s["status"] == OUTPACED:
        return "No: the load test reached its own limit first."
    return "No: the run was cut short."


def gave_out(summary: Summary) -> list[str]:
    """What the server's own metrics say of a run that was too slow."""
    metrics = summary.get("metrics")
    if not metrics or summary["latency_ms"]["p99"] <= summary["verdict"]["p99_ms"]:
        return []
    if not metrics["gave_out"]:
        return ["The server's CPU, disk and loop all kept up, so look outside it for the delay."]
    return [_GAVE_OUT[metrics["gave_out"]].format(f"{metrics['gave_out_s']:g} s into the run")]


def answer(summary: Summary) -> str:
    """What a search for capacity comes to."""
    capacity = summary["capacity"]
    nodes = summary.get("server", {}).get("nodes")
    holder = {None: "The server holds", 1: "One core holds"}.get(nodes, f"{nodes} nodes hold")
    goal = f"a p99 under {capacity['p99_ms']:g} ms"
    if summary["violations"]:
        return "The server broke a rule of the game, so its capacity was not measured."
    if not capacity["tables"]:
        return f"No trial held {goal}."
    tables = counted(capacity["tables_of_people"], "table")
    about = "at least" if capacity["at_least"] else "about"
    return f"{holder} {about} {tables} of people, at {goal}."


def figures(summary: Summary) -> list[tuple[str, str]]:
    s = summary
    pace = f"{s['rate']:,.10g} actions/s" if s["rate"] else f"thinking for {s['think_s']:g} s"
    crowd = ", with a crowd" if "requests" in s else ""
    rows = [("Load", f"{counted(s['tables'], 'table')} of {s['seats']}, {pace}{crowd}")]
    if tournament := s.get("tournament"):
        rows = [("Load", f"a tournament of {tournament['entrants']:,}, {pace}")]
    if s["rules"]:
        listed = ", ".join(f"{key}={value}".lower() for key, value in s["rules"].items())
        rows.append(("Rules", preset_name(Rules(**s["rules"])) or listed))
    if s["duration_s"]:
        rows += _measured(s)
    for number, stage in enumerate(tournament["stages"] if tournament else [], 1):
        seated = f"{stage['entrants']:,} at {counted(stage['tables'], 'table')}"
        rows.append((f"Stage {number}", f"{seated}, seated in {stage['seating_s']:,} s"))
    if "faults" in s:
        rows.append(("Faults", ", ".join(f"{n} {kind}" for kind, n in s["faults"].items())))
    for key, label in (("reseat_s", "All seated again"), ("takeover_s", "Takeover")):
        if key in s and s[key]["max"] is not None:
            rows.append((label, f"p50 {s[key]['p50']} s, max {s[key]['max']} s after a kill"))
    if churn := s.get("churn"):
        rows.append(("Churn", f"{churn['tables_opened']:,} tables opened"))
        rows += [
            (label, "{middle:,} in the middle third, {last:,} in the last".format(**churn[key])
             + f" ({churn[key]['growth_percent']:+}%)")
            for key, label in _MEASURES.items() if key in churn
        ]  # fmt: skip
    rows.append(
        ("Checks", f"{counted(s['errors'], 'error')}, {counted(s['violations'], 'violation')}")
    )
    if "capacity" in s:
        rows.append(("Capacity", _capacity(s["capacity"])))
    return rows


def remarks(summary: Summary) -> list[str]:
    examples = summary["examples"]["violations"] + summary["examples"]["errors"]
    return [*summary["failures"], *examples, *summary["notes"], *gave_out(summary)]


def _measured(s: Summary) -> list[tuple[str, str]]:
    bots = s["generator"]
    rows = [
        ("Measured", f"{s['duration_s']:,.1f} s, leaving out {s['ramp_up_s']:,.1f} s of ramp-up"),
        ("Played", f"{s['rounds']:,} rounds, {s['actions']:,} actions, {s['actions_per_s']:,}/s"),
        ("Latency", ", ".join(f"{name} {ms:,} ms" for name, ms in s["latency_ms"].items())),
    ]
    rows += [
        (
            f"  {kind}",
            "p50 {p50:,} ms, p99 {p99:,} ms, max {max:,} ms, of {count:,}".format(**times),
        )
        for kind, times in s.get("requests", {}).items()
    ]
    if (server := s.get("server")) and server["cpu_us_per_action"]:
        cpu = f"{server['cpu_us_per_action']:,.0f} µs of CPU an action"
        busy = f"{server['cpu_percent']:.0f}% of a core"
        rows.append(("Server", f"{cpu}, {busy}, {server['rss_mb']:,.0f} MB"))
    if metrics := s.get("metrics"):
        own = [f"{name} {metrics[key]:,} ms" for key, name in _STRAINS.items() if metrics[key]]
        rows.append(("Its own p99", ", ".join(own)))
    lag = f"{bots['lag_p99_ms']:,} ms late at p99"
    return [*rows, ("Load test", f"{bots['cpu_percent']:.0f}% of a core, {lag}")]


def _capacity(capacity: Summary) -> str:
    goal = f"a p99 of {capacity['p99_ms']:g} ms"
    if not capacity["tables"]:
        return f"no trial held {goal}"
    held = f"{'at least ' if capacity['at_least'] else ''}{capacity['tables']:,} tables hold {goal}"
    if capacity["tables_of_people"] == capacity["tables"]:
        return held
    return (
        f"{held}. They make as many moves as {capacity['tables_of_people']:,} tables of people "
        "would, at 3 s a move. With --think 3, such tables are seated and not worked out."
    )
