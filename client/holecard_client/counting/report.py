"""`--report`: one HTML page with no script. It has the plots, and a strategy card to print."""

from collections.abc import Iterable, Mapping
from html import escape
from itertools import compress

from holecard_client.counting.counts import RANK_NAMES, signed
from holecard_client.counting.findings import ACCEPTED_RISK, Trip, findings, game_in_words, money
from holecard_client.counting.simulation import Game, Simulation
from holecard_client.odds.edge import LETTERS, UP_CARDS
from holecard_client.odds.shoe import value_name

_WIDTH = 520
_HEIGHT = 150  # of the bars
_MARGIN = 20  # above and below them, for their figures

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em; margin: 0 } h2 { font-size: 1em; margin: 0 } p { margin: .4em 0 }
.findings th { text-align: left; padding-right: 1.5em; white-space: nowrap; vertical-align: top }
.plots { display: grid; gap: 1.5em 3em; margin: 2em 0;
         grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)) }
svg { width: 100% } text { font-size: 11px; text-anchor: middle }
rect { fill: #0b6fb8 } rect.loss { fill: #c62828 } .about { color: #555 }
.card { break-before: page; print-color-adjust: exact }
.grids { display: flex; flex-wrap: wrap; gap: 1em; align-items: start; margin: 1em 0 }
.grids table { border-collapse: collapse; font-size: 11px; line-height: 1.15; text-align: center }
.grids td { border: 1px solid #fff; width: 29px; height: 24px; padding: 0 }
.grids b { display: block; white-space: nowrap }
.H { background: #ddd } .S { background: #ffd787 } .D { background: #87d787 }
.P { background: #87d7ff } .U { background: #ffafaf }
@media print { body { margin: 0; font-size: 12px } .plots { grid-template-columns: 1fr 1fr } }
"""


def render(rules: str, game: Game, found: Simulation, trip: Trip) -> str:
    """`rules` are in words."""
    rows = "".join(f"<tr><th>{k}<td>{escape(v)}" for k, v in findings(found, trip).items())
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>What this game is worth</title><style>{_STYLE}</style>
<h1>What this game is worth</h1>
<p class="about">{escape(rules)} {escape(game_in_words(game, found))}</p>
<table class="findings">{rows}</table>
<div class="plots">{_plots(found, trip)}</div>
<p class="about">The first and the last count take in all those beyond them.</p>
{_card(rules, game, found)}</html>
"""


def _plots(found: Simulation, trip: Trip) -> str:
    risk = found.risk
    counts = {signed(count): each for count, each in found.by_count.items()}
    outcomes = {f"{n}%": risk.net_after(trip.rounds, n / 100) for n in (1, 5, 25, 50, 75, 95, 99)}
    horizon, when = (float("inf"), "ever") if risk.mean > 0 else (trip.rounds, "on the trip")
    safe = max(risk.bankroll_for(ACCEPTED_RISK, horizon) * trip.unit, 1)
    step = float(f"{safe / 6:.1g}")
    ruins = {f"{step * n:,.10g}": risk.ruin(step * n / trip.unit, horizon) for n in range(1, 9)}
    return "".join(
        [
            _bars(
                "How often each count comes, percent of rounds",
                {name: (often, f"{often:.1f}") for name, (often, _) in counts.items()},
            ),
            _bars(
                "Your edge at each count, percent of the bet",
                {name: (edge, f"{edge:+.1f}") for name, (_, edge) in counts.items()},
            ),
            _bars(
                f"The risk of going broke {when}, by bankroll",
                {name: (ruin, f"{ruin:.1%}") for name, ruin in ruins.items()},
            ),
            _bars(
                f"Your net after {trip.hours:,g} hours, by the share of trips that do worse",
                {name: (net, money(net * trip.unit, "+")) for name, net in outcomes.items()},
            ),
        ]
    )


def _bars(title: str, bars: Mapping[str, tuple[float, str]]) -> str:
    """By name: a height, and its figure. Each bar carries its figure, so there is no axis."""
    heights = [0, *(height for height, _ in bars.values())]
    scale = _HEIGHT / ((max(heights) - min(heights)) or 1)
    zero = _MARGIN + max(heights) * scale
    step = _WIDTH / len(bars)
    foot = _HEIGHT + 2 * _MARGIN + 12
    parts = []
    for place, (name, (height, figure)) in enumerate(bars.items()):
        x, end = step * (place + 0.5), zero - height * scale
        parts.append(
            f'<rect{" class=loss" * (height < 0)} x="{x - 0.4 * step:.1f}" '
            f'y="{min(end, zero):.1f}" width="{0.8 * step:.1f}" height="{abs(end - zero):.1f}"/>'
            f'<text x="{x:.1f}" y="{end + (13 if height < 0 else -5):.1f}">{figure}</text>'
            f'<text x="{x:.1f}" y="{foot}" font-weight="bold">{name}</text>'
        )
    svg = f'<svg viewBox="0 0 {_WIDTH} {foot + 5}" role="img" aria-label="{title}">'
    return f"<section><h2>{title}</h2>{svg}{''.join(parts)}</svg></section>"


def _card(rules: str, game: Game, found: Simulation) -> str:
    at = game.indices.insurance_at
    insurance = "Never insure." if at is None else f"Insure at {signed(at)} or more."
    steps = "".join(f", {units:g} from {signed(count)}" for count, units in found.ramp.steps)
    tags = "; ".join(
        f"{signed(tag)} for " + " ".join(compress(RANK_NAMES, (t == tag for t in game.count.tags)))
        for tag in sorted(set(game.count.tags) - {0}, reverse=True)
    )
    letters = ", ".join(f"{letter.upper()} {move}" for move, letter in LETTERS.items())
    return f"""<section class="card"><h1>Strategy card</h1><p class="about">{escape(rules)}</p>
<p><b>{game.count.name}:</b> {tags}. Start at {signed(game.count.start(game.rules.decks))}.<br>
<b>Units to bet:</b> {found.ramp.below:g}{steps}. <b>{insurance}</b></p>
<div class="grids">{"".join(_grid(game, kind) for kind in game.chart)}</div>
<p class="about">{letters}. A small letter is the move if the first is not allowed.
A bold move is made at that count or more, and not below it.</p></section>"""


def _grid(game: Game, kind: str) -> str:
    def cells(name: str, letters: Iterable[str]) -> str:
        return "".join(
            f'<td class="{escape(cell[0])}">{escape(cell)}'
            + "".join(
                f"<b>{LETTERS[index.move].upper()}{index.at:+}</b>"
                for index in game.indices.plays
                if (index.row[0], value_name(index.row[1]), index.up) == (kind, name, up)
            )
            for up, cell in zip(UP_CARDS, letters, strict=True)
        )

    rows = "".join(
        f"<tr><th>{escape(f'{name}-{name}' if kind == 'pair' else name)}{cells(name, row.split())}"
        for name, row in game.chart[kind].items()
        if name != "21"
    )
    ups = "".join(f"<th>{value_name(up)}" for up in UP_CARDS)
    return f"<table><tr><th>{kind.capitalize()}{ups}{rows}</table>"
