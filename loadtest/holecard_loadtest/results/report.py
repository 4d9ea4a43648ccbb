"""`--report`: one HTML page, with its plots inline and no script."""

import math
from html import escape
from itertools import groupby

from holecard_loadtest.results.record import Record
from holecard_loadtest.results.summary import Summary
from holecard_loadtest.results.text import figures, remarks, verdict
from holecard_protocol import __version__

_PLOTS = {
    "Latency, ms": {"p99_ms": "p99", "p50_ms": "p50"},
    "Throughput, actions a second": {"actions_per_s": "accepted"},
    "CPU, percent of a core": {"server_cpu_percent": "server", "bots_cpu_percent": "load test"},
    "Memory, MB": {"rss_mb": "server", "bots_rss_mb": "load test"},
    "Tasks and descriptors": {"tasks": "tasks", "descriptors": "descriptors"},
    "Store, MB": {"store_mb": "on disk"},
}
_WIDTH = 520
_HEIGHT = 230
_LEFT = 52
_RIGHT = 505
_TOP = 10
_BOTTOM = 204

_STYLE = """
:root { color-scheme: light dark; --line0: #0b6fb8; --line1: #d9730d; --faint: #8884 }
@media (prefers-color-scheme: dark) { :root { --line0: #5cb3f5; --line1: #f5a04c } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em } h2 { font-size: 1em; margin: 0 }
h2 span { font-weight: 400; margin-left: 1em; color: var(--colour) }
th, td { text-align: left; padding: .1em 1.5em .1em 0; vertical-align: top }
th { white-space: nowrap }
.status { color: #fff; background: #a66a00; border-radius: 4px; padding: .1em .5em }
.Passed { background: #1a7f37 } .Failed { background: #c62828 }
li { overflow-wrap: anywhere }
main { display: grid; gap: 1.5em; margin: 2em 0;
       grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)) }
svg { width: 100% } text { font-size: 11px; fill: currentColor }
line { stroke: var(--faint) } rect { fill: #8882 } .fault { stroke: #c62828; opacity: .5 }
path { fill: none; stroke: var(--colour); stroke-width: 1.6; stroke-linejoin: round;
       stroke-linecap: round }
.line0 { --colour: var(--line0) } .line1 { --colour: var(--line1) }
footer { opacity: .7 }
"""


def render(summary: Summary, record: Record) -> str:
    rows = "".join(f"<tr><th>{escape(k)}<td>{escape(v)}" for k, v in figures(summary))
    said = "".join(f"<li>{escape(remark)}" for remark in remarks(summary))
    plots = "".join(_plot(title, lines, record) for title, lines in _PLOTS.items())
    faults = " A red line is a fault." if record.faults else ""
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Holecard load test</title><style>{_STYLE}</style>
<h1>Holecard load test <span class="status {verdict(summary)}">{verdict(summary)}</span></h1>
<table>{rows}</table><ul>{said}</ul>{_trials(summary)}
<main>{plots}</main>
<footer>The shaded time is the ramp-up, which the figures and the scales leave out.{faults}
Latency counts from when a move was due. Holecard {__version__}.</footer></html>
"""


def _trials(summary: Summary) -> str:
    rows = "".join(
        f"<tr><td>{trial['tables']:,}<td>{trial['p99_ms']:,}<td>{trial['result']}"
        for trial in summary.get("capacity", {}).get("trials", [])
    )
    return f"<table><tr><th>Tables<th>p99, ms<th>Trial{rows}</table>" if rows else ""


def _plot(title: str, lines: dict[str, str], record: Record) -> str:
    series = {
        label: [(point.at - record.began_at, getattr(point, key)) for point in record.points]
        for key, label in lines.items()
        if any(getattr(point, key) is not None for point in record.points)
    }
    if not series:
        return ""
    last_s = record.points[-1].at - record.began_at
    # The scale fits what was measured, which a spike in the ramp-up would flatten.
    measured = [point for point in record.points if point.measured] or record.points
    y_ticks = _ticks(max(getattr(point, key) or 0 for point in measured for key in lines))

    def x(seconds: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * min(seconds / last_s, 1), 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * min(value / y_ticks[-1], 1), 1)

    ramp = x(record.measured_from - record.began_at) if record.measured_from else _RIGHT
    parts = [f'<rect x="{_LEFT}" y="{_TOP}" width="{ramp - _LEFT:.1f}" height="{_BOTTOM - _TOP}"/>']
    for tick in y_ticks:
        parts.append(f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y(tick)}" y2="{y(tick)}"/>')
        parts.append(
            f'<text x="{_LEFT - 6}" y="{y(tick) + 4}" text-anchor="end">{tick:,.10g}</text>'
        )
    for tick in _ticks(last_s):
        if tick <= last_s:
            parts.append(f'<text x="{x(tick)}" y="222" text-anchor="middle">{tick:g} s</text>')
    for at, kind in record.faults:
        place = f'x1="{x(at - record.began_at)}" x2="{x(at - record.began_at)}"'
        parts.append(
            f'<line class="fault" {place} y1="{_TOP}" y2="{_BOTTOM}"><title>{kind}</title></line>'
        )
    legend = ""
    for number, (label, points) in enumerate(series.items()):
        # A gap stays a gap, and `h0` makes a dot of a point that stands alone.
        runs = [list(run) for gap, run in groupby(points, lambda p: p[1] is None) if not gap]
        path = "".join("M" + "L".join(f"{x(s)} {y(v)}" for s, v in run) + "h0" for run in runs)
        parts.append(f'<path class="line{number}" d="{path}"/>')
        legend += f' <span class="line{number}">━ {label}</span>'
    svg = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{title}, over time">'
    return f"<section><h2>{title}{legend}</h2>{svg}{''.join(parts)}</svg></section>"


def _ticks(top: float) -> list[float]:
    """Round numbers from 0 to `top` or just past it."""
    top = top or 1
    unit = 10 ** math.floor(math.log10(top / 5))
    step = next(unit * n for n in (1, 2, 5, 10) if unit * n * 5 >= top * 0.999)
    return [step * n for n in range(math.ceil(top / step) + 1)]
