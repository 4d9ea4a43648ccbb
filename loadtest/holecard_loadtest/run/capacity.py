"""The search for the most tables that hold a p99: double until one fails, then halve the gap."""

import dataclasses
from collections.abc import Awaitable, Callable

from holecard_common.commands import INTERRUPTED
from holecard_loadtest.plan import CannotRun, Plan
from holecard_loadtest.results.record import Record
from holecard_loadtest.results.summary import (
    FAILED,
    OUTPACED,
    PASSED,
    PROMPT_MS,
    Summary,
    is_server_busy,
    summarise,
)
from holecard_loadtest.results.text import gave_out

_PEOPLE_THINK_S = 3.0
_IDLING = 70  # percent of a core
_PRECISION = 0.1


async def find_capacity(
    plan: Plan, run: Callable[[Plan], Awaitable[Record]], say: Callable[[str], None]
) -> tuple[Summary, Record]:
    """The best trial, with a `capacity`. Every table plays at the pace that `plan` gives each."""
    goal_ms = plan.max_p99_ms or PROMPT_MS
    trials: list[Summary] = []
    shown: tuple[Summary, Record] | None = None
    held = 0
    too_many = 0
    tables = plan.tables
    ceiling: Summary | None = None  # the trial of `too_many`
    stopped: str | None = None
    while tables > held:
        rate = plan.rate and plan.rate * tables / plan.tables
        trial = dataclasses.replace(plan, tables=tables, rate=rate, max_p99_ms=goal_ms)
        try:
            record = await run(trial)
        except CannotRun as error:
            if not held:
                raise
            stopped = str(error)
            break
        summary = summarise(trial, record)
        result = _result(summary, goal_ms)
        trials.append(
            {
                "tables": tables,
                "actions_per_s": summary["actions_per_s"],
                "p50_ms": summary["latency_ms"]["p50"],
                "p99_ms": summary["latency_ms"]["p99"],
                "result": result,
            }
        )
        line = "{tables:,} tables: {actions_per_s:,.0f} actions/s, p99 {p99_ms:,} ms, {result}"
        say(line.format(**trials[-1]))
        if result == "held":
            held = tables
            shown = (summary, record)
        else:
            too_many = tables
            ceiling = summary
            if not held or result == "violations":
                shown = summary, record
            if result in ("violations", "interrupted") or not (held or record.seated):
                break
        if too_many and too_many - held <= _PRECISION * held:
            break
        tables = (held + too_many) // 2 if too_many else 2 * held
    assert shown
    best = shown[0]
    status = _status(held, ceiling, best)
    best["capacity"] = {
        "tables": held,
        "tables_of_people": _tables_of_people(best) if held else 0,
        "p99_ms": goal_ms,
        "at_least": status in (OUTPACED, INTERRUPTED),
        "trials": trials,
    }
    best["status"] = status
    best["verdict"]["valid"] &= status in (PASSED, FAILED)
    if held and not best["violations"]:
        best["verdict"].update(fast_enough=True, valid=status == PASSED)
    if status != FAILED:
        best["failures"] = []
    if ceiling and ceiling is not best:
        reasons = ceiling["notes"] + ceiling["examples"]["errors"][:1] + _why_slow(ceiling)
        best["notes"] += [f"At {too_many:,} tables: {reason}" for reason in reasons]
    if stopped:
        best["notes"].append(stopped)
    return shown


def _tables_of_people(summary: Summary) -> int:
    """How many would make as many moves, to two digits. Bots as slow as people count as people."""
    if (summary["think_s"] or 0) >= _PEOPLE_THINK_S:
        return int(summary["tables"])
    # In a round everyone bets at once, and then takes a turn of about one and a half moves.
    seats = summary["seats"]
    table_per_s = 2.5 * seats / (_PEOPLE_THINK_S * (1.3 + 1.5 * seats))
    return int(float(f"{summary['actions_per_s'] / table_per_s:.2g}"))


def _why_slow(ceiling: Summary) -> list[str]:
    if "metrics" in ceiling:
        return gave_out(ceiling)
    server = ceiling.get("server")
    if not server or ceiling["status"] != FAILED or ceiling["errors"]:
        return []
    busy = server["cpu_percent"] / server["nodes"]
    cause = "Its disk, or other programs on this machine, may have set the limit."
    return [f"the server used only {busy:.0f}% of a core. {cause}"] if busy < _IDLING else []


def _is_outpaced(summary: Summary) -> bool:
    # A server with no CPU to spare is at its limit, however busy the bots were.
    return summary["generator"]["bottleneck"] and not is_server_busy(summary)


def _result(summary: Summary, goal_ms: float) -> str:
    if summary["violations"]:
        return "violations"
    if summary["status"] == INTERRUPTED:
        return "interrupted"
    if _is_outpaced(summary):
        return "outpaced"
    if summary["errors"]:
        return "errors"
    # A trial may be too short for every table to finish a round, and still time its moves.
    return "held" if summary["actions"] and summary["latency_ms"]["p99"] <= goal_ms else "slow"


def _status(held: int, ceiling: Summary | None, best: Summary) -> int:
    if best["violations"]:
        return FAILED
    if ceiling and ceiling["status"] == INTERRUPTED:
        return INTERRUPTED
    if not ceiling or _is_outpaced(ceiling):
        return OUTPACED
    return PASSED if held else FAILED
