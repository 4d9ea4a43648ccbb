"""What `admin top` shows, as lines of text. Each has a style: a heading, a warning or neither."""

import time
from collections.abc import Sequence
from datetime import timedelta

from wcwidth import wcswidth

from holecard_protocol.text import clean
from holecard_server.cli.top.watch import Watch

Line = tuple[str, str]

BARS = "▁▂▃▄▅▆▇"  # without the full block, which would join a plot to the one above
PLAIN_BARS = "_.-=+*#@"
_PLOTS = {
    "players": "Players",
    "tables": "Tables",
    "moves_per_s": "Moves/s",
    "move_p99_ms": "Move p99 ms",
    "commits_per_s": "Commits/s",
    "commit_p99_ms": "Commit p99 ms",
    "cpu_percent": "CPU %",
    "memory_mb": "Memory MB",
}
_LATE_S = 3  # beyond the interval, after which the server is said not to answer


def line(watch: Watch) -> str:
    now = time.strftime("%Y-%m-%dT%H:%M:%S%z")
    if watch.trouble:
        return f"{now} {watch.trouble}"
    figures = watch.history[-1]._asdict().items()
    words = [f"{name}={_number(value).replace(',', '')}" for name, value in figures]
    return " ".join([now, *words, f"saving={'yes' if watch.latest['saving'] else 'no'}"])


def screen(watch: Watch, width: int, height: int, interval_s: float, bars: str) -> list[Line]:
    """Lists that are too long share the rows that the plots leave."""
    lines = [*_header(watch, width, interval_s), *_plots(watch, width, bars)]
    lists = [rows for rows in (_nodes(watch), _busiest(watch), _refusals(watch)) if rows]
    sizes = [len(rows) for rows in lists]
    while sum(sizes) + len(sizes) > height - len(lines) and max(sizes) > 2:
        sizes[sizes.index(max(sizes))] -= 1
    for rows, size in zip(lists, sizes, strict=True):
        heading, *rest = _columns(rows[:size], width)
        lines += [("", ""), ("bold", heading), *(("", text) for text in rest)]
    return lines[:height]


def _header(watch: Watch, width: int, interval_s: float) -> list[Line]:
    row = watch.latest
    title = clean(f"Holecard {row['version']}, up {timedelta(seconds=row['uptime_s'])}")
    silent_s = time.monotonic() - watch.heard_at
    warning = "" if row["saving"] else "The store is away, so play is paused."
    if watch.trouble or silent_s > interval_s + _LATE_S:
        warning = f"No answer for {silent_s:.0f} s. {watch.trouble}"
    about = f"{'This node' if row['nodes'] else 'The server'}, every {interval_s:g} s"
    return [
        ("bold", title + "q quits".rjust(width - len(title))),
        ("bold reverse", warning)
        if warning
        else ("", f"{about}, {row['ssh_visitors']:,} over ssh"),
    ]


def _plots(watch: Watch, width: int, bars: str) -> list[Line]:
    """A plot runs from 0 to its highest value, which stands at its right."""
    room = max(width - 34, 1)
    shown = list(watch.history)[-room:]
    lines = []
    for name, label in _PLOTS.items():
        values = [getattr(figures, name) for figures in shown]
        most = max((value for value in values if value is not None), default=None)
        plot = "".join(
            " " if value is None else bars[round((len(bars) - 1) * value / (most or 1))]
            for value in values
        )
        lines.append(("", f"{label:13}{_number(values[-1]):>8} {plot:>{room}} max {_number(most)}"))
    return lines


def _nodes(watch: Watch) -> list[list[str]]:
    rows = [
        [node["address"], _number(node["players"]), _number(node["tables"]), node["version"] or "-"]
        for node in watch.latest["nodes"]
    ]
    return [["NODE", "PLAYERS", "TABLES", "VERSION"], *rows] if rows else []


def _busiest(watch: Watch) -> list[list[str]]:
    rows = [
        [t["code"], _number(t["moves_per_s"]), str(t["players"]), t["name"], t["id"]]
        for t in watch.latest["busiest"]
    ]
    return [["BUSIEST", "MOVES/S", "PLAYERS", "NAME", "ID"], *(rows or [["none"]])]


def _refusals(watch: Watch) -> list[list[str]]:
    totals = watch.latest["refusals"]
    seen = watch.refused_at
    rows = [
        [
            cause,
            _number(totals[cause]),
            f"{time.monotonic() - seen[cause]:,.0f} s ago" if cause in seen else "earlier",
        ]
        for cause in sorted(totals, key=lambda c: (seen.get(c, 0), totals[c]), reverse=True)
    ]
    return [["REFUSALS", "IN ALL", "LAST"], *(rows or [["none"]])]


def _columns(rows: Sequence[Sequence[str]], width: int) -> list[str]:
    """A column that does not fit whole is left out, with those after it."""
    lines = [""] * len(rows)
    used = 0
    for column in range(len(rows[0])):
        cells = [clean(row[column]) if column < len(row) else "" for row in rows]
        size = max(map(wcswidth, cells))
        if column and used + size > width:
            break
        used += size + 2
        for number, cell in enumerate(cells):
            lines[number] += cell + " " * (size + 2 - wcswidth(cell))
    return [text.rstrip() for text in lines]


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.1f}"
