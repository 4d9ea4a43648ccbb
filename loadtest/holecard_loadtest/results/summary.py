"""A run's figures, in the shape of `--json`, and what they come to."""

from collections import Counter
from dataclasses import asdict
from statistics import fmean, median
from typing import Any

from holecard_common.commands import INTERRUPTED
from holecard_common.processes import usable_cores
from holecard_loadtest.plan import Plan
from holecard_loadtest.results.readings import SATURATED_PERCENT, cpu_percents, strain
from holecard_loadtest.results.record import Durations, Record
from holecard_loadtest.results.tally import Outcome, counted
from holecard_protocol import __version__
from holecard_protocol.rules import changes

Summary = dict[str, Any]

PASSED = 0
FAILED = 1
OUTPACED = 3
PROMPT_MS = 50.0  # a p99 that players do not notice
_LAGGING_MS = 50.0
_PROMPT_ANSWER_S = 0.25
_PROMPT_SEATING_S = 2.0
_GROWING = ("rss_mb", "tasks", "descriptors", "store_mb")


def summarise(plan: Plan, record: Record) -> Summary:
    whole = record.whole
    seconds = record.seconds or 1
    summary: Summary = {
        "version": __version__,
        "date": record.date.isoformat(timespec="seconds"),
        "target": _target(plan),
        "tables": plan.tables,
        "seats": plan.seats,
        "rules": changes(plan.rules),
        "rate": plan.rate,
        "think_s": None if plan.rate else plan.think_s,
        "ramp_up_s": round((record.measured_from or record.began_at) - record.began_at, 2),
        "duration_s": round(record.seconds, 2),
        "rounds": record.rounds,
        "actions": record.actions,
        "actions_per_s": round(record.actions / seconds, 1),
        "latency_ms": _percentiles(record.latency),
        "errors": whole.errors.count,
        "violations": whole.violations.count,
        "examples": {"errors": whole.errors.examples, "violations": whole.violations.examples},
        "limits": dict(whole.limits),
        "idle_tables": record.idle_tables,
        "timeouts": record.timeouts,
        "moves": dict(whole.moves.most_common()),
        "generator": {
            "processes": min(plan.processes, plan.tables),
            "cpu_percent": round(100 * record.bots_cpu_s / seconds, 1),
            "lag_p99_ms": record.lag.ms(99),
            "bottleneck": False,
        },
    }
    if not plan.address:
        summary["server"] = _server(plan.nodes, 100 * record.server_cpu_s / seconds, record)
    elif record.readings and (percents := cpu_percents(*record.readings)):
        summary["server"] = _server(len(percents), sum(percents), record)
    if record.readings:
        summary["metrics"] = asdict(strain(*record.readings)) | _gave_out(plan, record)
    if plan.crowd:
        summary["requests"] = {
            kind: {"count": durations.count, **_percentiles(durations)}
            for kind, durations in sorted(record.requests.items())
        }
    if plan.tournament:
        outcome = whole.outcome or Outcome(None, [])
        summary["tournament"] = {"entrants": plan.tournament, **asdict(outcome)}
    if plan.faults:
        done = Counter(kind for _, kind in record.faults)
        summary["faults"] = {kind: done[kind] for kind in plan.faults}
    if "kill" in plan.faults:
        summary["reseat_s"] = _spread(record.reseats_s)
    if plan.nodes > 1:
        summary["takeover_s"] = _spread(record.takeovers_s)
    if plan.churn_s:
        summary["churn"] = {"tables_opened": whole.tables_opened, **_growth(record)}
    _judge(plan, record, summary)
    return summary


def is_server_busy(summary: Summary) -> bool:
    """Whether the servers had next to no CPU to spare."""
    server = summary.get("server")
    return bool(server and server["cpu_percent"] > SATURATED_PERCENT * server["nodes"])


def _target(plan: Plan) -> str:
    """It never holds the store's URL, which may have a password in it."""
    if plan.address:
        return str(plan.address)
    store = "PostgreSQL" if plan.shares_store else "memory" if plan.store == "memory" else "SQLite"
    servers = "its own server" if plan.nodes == 1 else f"{plan.nodes} servers of its own"
    tls = " with TLS" if plan.tls_cert else ""
    return f"{servers}{tls} on {store}, on a machine with {counted(usable_cores(), 'core')}"


def _percentiles(durations: Durations) -> Summary:
    names = {"p50": 50, "p90": 90, "p99": 99, "max": 100}
    return {name: durations.ms(percentile) for name, percentile in names.items()}


def _server(nodes: int, cpu_percent: float, record: Record) -> Summary:
    peak_mb = max((point.rss_mb or 0 for point in record.points), default=0)
    cpu_us = 1e4 * cpu_percent * record.seconds / record.actions if record.actions else None
    return {
        "nodes": nodes,
        "cpu_us_per_action": cpu_us and round(cpu_us, 1),
        "cpu_percent": round(cpu_percent, 1),
        "rss_mb": round(max(peak_mb, record.empty_rss_mb), 1),
        "empty_rss_mb": round(record.empty_rss_mb, 1),
    }


def _gave_out(plan: Plan, record: Record) -> Summary:
    """In a run that was too slow, the first part of the server to fall behind, and when."""
    goal_ms = plan.max_p99_ms or PROMPT_MS
    for point in record.points if record.latency.ms(99) > goal_ms else []:
        if point.measured and point.strain and (part := point.strain.gave_out(goal_ms)):
            return {"gave_out": part, "gave_out_s": round(point.at - record.began_at, 1)}
    return {"gave_out": None, "gave_out_s": None}


def _spread(values_s: list[float]) -> Summary:
    if not values_s:
        return {"p50": None, "max": None}
    return {"p50": round(median(values_s), 2), "max": round(max(values_s), 2)}


def _growth(record: Record) -> Summary:
    """The mean of each measure over the run's last third, against that over its middle third."""
    points = [point for point in record.points if point.measured]
    third = len(points) // 3
    growth: Summary = {}
    for name in _GROWING:
        middle, last = (
            [value for point in part if (value := getattr(point, name)) is not None]
            for part in (points[third : 2 * third], points[2 * third :])
        )
        if middle and last and fmean(middle):
            growth[name] = {
                "middle": round(fmean(middle), 2),
                "last": round(fmean(last), 2),
                "growth_percent": round(100 * (fmean(last) / fmean(middle) - 1), 1),
            }
    return growth


def _judge(plan: Plan, record: Record, summary: Summary) -> None:
    broken = [
        f"{counted(summary[f'{kind}s'], kind)}."
        for kind in ("violation", "error")
        if summary[f"{kind}s"]
    ]
    complete = record.measured_from and not record.interrupted
    if complete and plan.max_growth_percent is not None:
        broken += _grown(summary["churn"], plan.max_growth_percent)
    if complete and plan.tournament and not summary["tournament"]["winner"]:
        broken.append("The tournament did not end with a winner and a place for everyone.")
    if complete and plan.tournament and summary["timeouts"]:
        broken.append("A table played on without a bot that was trying to come back to it.")
    missed = _missed(plan, summary) if complete else []
    outpaced = _outpaced(plan, record, summary)
    summary["generator"]["bottleneck"] = bool(outpaced)
    notes = [f"The server refused the bots at its limit `{name}`." for name in summary["limits"]]
    if outpaced:
        notes.append(f"The load test was the bottleneck, not the server: {outpaced}")
    if summary["timeouts"]:
        notes.append(f"Clocks ran out on {counted(summary['timeouts'], 'decision')}.")
    if record.missed_readings:
        notes.append(f"The metrics could not be read {counted(record.missed_readings, 'time')}.")
    notes += _slowness(plan, summary)
    # Other runs keep the bots busy on purpose, and are not about latency.
    timed = plan.max_p99_ms or (plan.rate and not (plan.stops_servers or plan.churn_s))
    if broken:
        status = FAILED
    elif record.interrupted:
        status = INTERRUPTED
        notes = ["The run was interrupted.", *notes]
    elif outpaced and timed:
        status = OUTPACED
        missed = []
    else:
        status = FAILED if missed else PASSED
    summary.update(status=status, failures=broken + missed, notes=notes)
    summary["checked"] = _checked(plan, summary) if complete else []
    goal_ms = plan.max_p99_ms or PROMPT_MS
    valid = bool(complete and not outpaced)
    # The time that a server is down says nothing of its speed, unless there is a goal to meet.
    judged = valid and (record.actions or missed) and (plan.max_p99_ms or not plan.stops_servers)
    prompt = not missed and summary["latency_ms"]["p99"] <= goal_ms
    summary["verdict"] = {
        "correct": not broken,
        "fast_enough": prompt if judged else None,
        "valid": valid,
        "p99_ms": goal_ms,
    }


def _checked(plan: Plan, summary: Summary) -> list[str]:
    """What a correct run vouches for."""
    claims = {
        "every hand was played and paid by the rules": True,
        "every seat got every event": True,
        "every table finished a round": not (plan.tournament or summary["idle_tables"]),
        "there was one winner": plan.tournament,
        "everyone has a place": plan.tournament,
        "nobody sat at two tables": plan.tournament,
        "nothing shown was taken back": plan.faults,
        "the server did not grow": plan.max_growth_percent is not None,
    }
    return [claim for claim, made in claims.items() if made]


def _slowness(plan: Plan, summary: Summary) -> list[str]:
    notes = []
    p99_ms = summary["latency_ms"]["p99"]
    if p99_ms > PROMPT_MS and not (plan.max_p99_ms or plan.stops_servers):
        notes.append(
            f"Players would notice a p99 over {PROMPT_MS:g} ms. To fail on it, give --max-p99-ms."
        )
    for number, stage in enumerate(summary.get("tournament", {}).get("stages", []), 1):
        if stage["seating_s"] > _PROMPT_SEATING_S and not plan.faults:
            notes.append(f"Stage {number} took over {_PROMPT_SEATING_S:g} s to be seated.")
    requests = summary.get("requests", {})
    if slow := [kind for kind, latency in requests.items() if latency["p99"] > PROMPT_MS]:
        notes.append(f"These requests had a p99 over {PROMPT_MS:g} ms: {', '.join(slow)}.")
    return notes


def _missed(plan: Plan, summary: Summary) -> list[str]:
    missed = []
    p99_ms = summary["latency_ms"]["p99"]
    if summary["idle_tables"]:
        missed.append(
            f"{summary['idle_tables']:,} of {plan.tables:,} tables finished no round. If the server"
            " is well, they need a longer --duration or a quicker pace."
        )
    if plan.max_p99_ms and p99_ms > plan.max_p99_ms:
        missed.append(f"The p99 of {p99_ms:,} ms is over --max-p99-ms {plan.max_p99_ms:g}.")
    return missed


def _grown(churn: Summary, most_percent: float) -> list[str]:
    if not {"rss_mb", "tasks", "descriptors"} <= churn.keys():
        return ["The server's growth could not be measured. Use a longer --duration."]
    return [
        f"The server's {name} grew by {churn[name]['growth_percent']}%."
        for name in _GROWING
        if name in churn and churn[name]["growth_percent"] > most_percent
    ]


def _outpaced(plan: Plan, record: Record, summary: Summary) -> str | None:
    """Why the figures say more about the load test than about the server, if they do."""
    generator = summary["generator"]
    p99_ms = summary["latency_ms"]["p99"]
    lag_ms = generator["lag_p99_ms"]
    more = "Give it more cores with --processes, or ask for less."
    server_busy = is_server_busy(summary)
    if generator["cpu_percent"] > SATURATED_PERCENT and not server_busy:
        return f"it used {generator['cpu_percent']:.0f}% of a core. {more}"
    goal_ms = plan.max_p99_ms or p99_ms
    tipped = max(p99_ms - lag_ms, p99_ms / 2) <= goal_ms < p99_ms and lag_ms > goal_ms / 4
    if tipped or lag_ms > max(_LAGGING_MS, p99_ms / 10):
        if generator["cpu_percent"] < 50:
            more = "Something else may be using this machine."
        return f"its own loop ran {lag_ms:,.1f} ms late at the 99th percentile. {more}"
    short = plan.rate and record.unsent > max(0.05 * record.actions, plan.tables)
    if short and record.slowest_answer_s < _PROMPT_ANSWER_S and not server_busy:
        return "a table makes one move at a time, so this --rate needs more --tables."
    return None
