"""`--report`: one HTML page, with its plots inline and no script."""

import math
from dataclasses import dataclass
from html import escape
from itertools import groupby
from operator import itemgetter

from holecard_loadtest.results.record import Point, Record
from holecard_loadtest.results.summary import Summary
from holecard_loadtest.results.text import answer, conclusions, figures, remarks, verdict

_PLOTS = {
    "Latency, ms": {"p99_ms": "p99", "p50_ms": "p50"},
    "Throughput, actions a second": {"actions_per_s": "accepted"},
    "CPU, percent of a core": {"server_cpu_percent": "server", "bots_cpu_percent": "load test"},
    "Inside the server, p99 in ms": {
        "move_p99_ms": "move",
        "commit_p99_ms": "commit",
        "loop_lag_p99_ms": "loop lag",
    },
    "Memory, MB": {"rss_mb": "server", "bots_rss_mb": "load test"},
    "Tasks and descriptors": {"tasks": "tasks", "descriptors": "descriptors"},
    "Store, MB": {"store_mb": "on disk"},
}
_COLOURS = {"Passed": "good", "Correct": "good", "Failed": "bad"}  # any other verdict is amber
_WIDTH = 520
_HEIGHT = 230
_LEFT = 52
_RIGHT = 505
_TOP = 10
_BOTTOM = 204
_GOALS_SHOWN = 3  # an overloaded trial would flatten the rest

_STYLE = """
:root { color-scheme: light dark; --line0: #0b6fb8; --line1: #d9730d; --line2: #9b59d0;
        --faint: #8884 }
@media (prefers-color-scheme: dark) { :root { --line0: #5cb3f5; --line1: #f5a04c } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em } h2 { font-size: 1em; margin: 0 }
h2 span { font-weight: 400; margin-left: 1em; color: var(--colour) }
th, td { text-align: left; padding: .1em 1.5em .1em 0; vertical-align: top }
th { white-space: nowrap }
.status { color: #fff; background: #a66a00; border-radius: 4px; padding: .1em .5em }
.good { background: #1a7f37 } .bad { background: #c62828 }
li { overflow-wrap: anywhere }
main, .plots { display: grid; gap: 1.5em; margin: 2em 0;
       grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)) }
svg { width: 100% } text { font-size: 11px; fill: currentColor }
line { stroke: var(--faint) } rect { fill: #8882 } .fault { stroke: #c62828; opacity: .5 }
path { fill: none; stroke: var(--colour); stroke-width: 1.6; stroke-linejoin: round;
       stroke-linecap: round }
.line0 { --colour: var(--line0) } .line1 { --colour: var(--line1) }
.line2 { --colour: var(--line2) }
footer, .about { opacity: .7 } .answer { font-size: 1.3em; font-weight: 600 }
.part { font-weight: 400; padding-left: 1em } circle { fill: var(--line0) }
.goal { stroke: #c62828; stroke-dasharray: 5 4 }
"""


_Points = list[tuple[float, float | None]]


@dataclass(frozen=True)
class _Axes:
    """Turns values into places on a plot. Whatever is past an axis's end is drawn at that end."""

    x_most: float
    y_most: float
    x_unit: str

    def x(self, value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * min(value / self.x_most, 1), 1)

    def y(self, value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * min(value / _ticks(self.y_most)[-1], 1), 1)

    def draw(self, title: str, series: dict[str, _Points], marks: list[str]) -> str:
        parts = list(marks)
        for tick in _ticks(self.y_most):
            y = self.y(tick)
            parts.append(f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y}" y2="{y}"/>')
            parts.append(f'<text x="{_LEFT - 6}" y="{y + 4}" text-anchor="end">{tick:,.10g}</text>')
        for tick in _ticks(self.x_most):
            if tick <= self.x_most:
                place = f'x="{self.x(tick)}" y="{_BOTTOM + 18}" text-anchor="middle"'
                parts.append(f"<text {place}>{tick:,.10g}{self.x_unit}</text>")
        legend = ""
        for number, (label, points) in enumerate(series.items()):
            parts.append(f'<path class="line{number}" d="{self._path(points)}"/>')
            legend += f' <span class="line{number}">━ {label}</span>'
        svg = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{title}">'
        return f"<section><h2>{title}{legend}</h2>{svg}{''.join(parts)}</svg></section>"

    def _path(self, points: _Points) -> str:
        """A gap stays a gap, and `h0` makes a dot of a point that stands alone."""
        runs = [list(run) for gap, run in groupby(points, lambda p: p[1] is None) if not gap]
        places = [[f"{self.x(x)} {self.y(y or 0)}" for x, y in run] for run in runs]
        return "".join(f"M{'L'.join(run)}h0" for run in places)


def render(summary: Summary, record: Record) -> str:
    rows = [*figures(summary), *conclusions(summary)]
    word = verdict(summary)
    table = "".join(
        f"<tr><th{' class=part' * label.startswith(' ')}>{escape(label)}<td>{escape(value)}"
        for label, value in rows
    )
    said = "".join(f"<li>{escape(remark)}" for remark in remarks(summary))
    plots = "".join(_plot(title, lines, record) for title, lines in _PLOTS.items())
    faults = " A red line is a fault." if record.faults else ""
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Holecard load test</title><style>{_STYLE}</style>
<h1>Holecard load test <span class="status {_COLOURS.get(word, "")}">{word}</span></h1>
<p class="about">Run on {record.date:%Y-%m-%d at %H:%M %Z} by Holecard {summary["version"]},
against {escape(summary["target"])}.</p>
{_capacity(summary) if "capacity" in summary else ""}
<table>{table}</table><ul>{said}</ul>
<main>{plots}</main>
<footer>The shaded time is the ramp-up, which the figures and the scales leave out.{faults}
Latency counts from when a move was due.</footer></html>
"""


def _capacity(summary: Summary) -> str:
    trials = sorted(summary["capacity"]["trials"], key=itemgetter("tables"))
    goal_ms = summary["capacity"]["p99_ms"]
    axes = _Axes(1.05 * trials[-1]["tables"], _GOALS_SHOWN * goal_ms, "")
    goal_y = axes.y(goal_ms)
    marks = [f'<line class="goal" x1="{_LEFT}" x2="{_RIGHT}" y1="{goal_y}" y2="{goal_y}"/>']
    marks += [
        f'<circle cx="{axes.x(trial["tables"])}" cy="{axes.y(trial["p99_ms"])}" r="3"/>'
        for trial in trials
    ]
    series: dict[str, _Points] = {
        name: [(trial["tables"], trial[f"{name}_ms"]) for trial in trials]
        for name in ("p99", "p50")
    }
    row = "<tr><td>{tables:,}<td>{actions_per_s:,.0f}<td>{p50_ms:,}<td>{p99_ms:,}<td>{result}"
    return f"""<p class="answer">{answer(summary)}</p>
<div class="plots">{axes.draw("Latency, ms, against tables of bots", series, marks)}
<table><tr><th>Tables<th>Actions a second<th>p50, ms<th>p99, ms<th>Trial
{"".join(row.format(**trial) for trial in trials)}</table></div>
<p class="about">The dashed line is the goal, and a trial that is off the scale is drawn at the top.
The rest of this page is the trial of {summary["tables"]:,} tables.</p>"""


def _value(point: Point, key: str) -> float | None:
    return getattr(point, key, getattr(point.strain, key, None))


def _plot(title: str, lines: dict[str, str], record: Record) -> str:
    series = {
        label: [(point.at - record.began_at, _value(point, key)) for point in record.points]
        for key, label in lines.items()
        if any(_value(point, key) is not None for point in record.points)
    }
    if not series:
        return ""
    # The scale fits what was measured, which a spike in the ramp-up would flatten.
    measured = [point for point in record.points if point.measured] or record.points
    most = max(_value(point, key) or 0 for point in measured for key in lines)
    axes = _Axes(record.points[-1].at - record.began_at, most, " s")
    ramp = axes.x(record.measured_from - record.began_at) if record.measured_from else _RIGHT
    marks = [f'<rect x="{_LEFT}" y="{_TOP}" width="{ramp - _LEFT:.1f}" height="{_BOTTOM - _TOP}"/>']
    for at, kind in record.faults:
        x = axes.x(at - record.began_at)
        place = f'x1="{x}" x2="{x}" y1="{_TOP}" y2="{_BOTTOM}"'
        marks.append(f'<line class="fault" {place}><title>{kind}</title></line>')
    return axes.draw(title, series, marks)


def _ticks(top: float) -> list[float]:
    """Round numbers from 0 to `top` or just past it."""
    top = top or 1
    unit = 10 ** math.floor(math.log10(top / 5))
    step = next(unit * n for n in (1, 2, 5, 10) if unit * n * 5 >= top * 0.999)
    return [step * n for n in range(math.ceil(top / step) + 1)]
