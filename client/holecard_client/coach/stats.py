"""The record in words, with a plot of the bankroll, for `/stats` and `holecard stats`."""

import math
import textwrap
from collections import Counter
from collections.abc import Sequence

from holecard_client.coach.decisions import cell_in_words
from holecard_client.coach.record import Stats
from holecard_client.coach.review import PRACTICE, accuracy, skill_lines
from holecard_protocol.credits import TENTHS, format_credits

WEEKS_SHOWN = 12
DRILLS = {"chart_drill": "The chart", "index_drill": "Indices", "count_drill": "Counting"}
_RULES_SHOWN = 3
_WEAK_SHOWN = 10
_WIDTH = 76
_PLOT_ROWS = 7
_BAR_COLUMNS = 25


def totals(stats: Stats) -> Counter[str]:
    """The sums over all weeks, with `hands` among them."""
    sums = sum(stats.weeks.values(), Counter[str]())
    sums["hands"] = _hands(sums)
    return sums


def stats_lines(stats: Stats, *, installed: bool = True, columns: int = 80) -> list[str]:
    """The plot and the bars fit `columns`. Only an `installed` console can have a bankroll."""
    width = min(columns - 4, _WIDTH)
    sums = totals(stats)
    if not any(stats):
        return ["Nothing is on your record yet. Every hand that you play is added to it."]
    lines = [
        f"Hands: {sums['hands']:,}. Won {sums['won']:,}, lost {sums['lost']:,}, "
        f"pushed {sums['pushed']:,}. Blackjacks: {sums['blackjacks']:,}."
    ]
    if decisions := sums["decisions"]:
        right = f"{decisions - sums['mistakes']:,} of {decisions:,} decisions right"
        lines.append(f"Accuracy: {accuracy(decisions, sums['mistakes'])}, with {right}.")
    if stats.stacks:
        bankroll = f"Bankroll: {format_credits(stats.stacks[-1])} credits."
        lines += ["", f"{bankroll} Fresh starts: {sums['fresh_starts']:,}."]
        if len(stats.stacks) > 1:  # the first is from before any round
            lines += plot(stats.stacks, width)
    elif installed:
        lines.append("No bankroll yet: holecard --mode credits starts one.")
    drills = skill_lines("Drills", DRILLS, sums)
    practice = skill_lines("With the count hidden", PRACTICE, sums)
    for table in (_weeks(stats, width), drills, practice, _weak_hands(stats, width)):
        lines += ["", *table] if table else []
    return lines


def plot(stacks: Sequence[int], columns: int = _WIDTH) -> list[str]:
    """A line through the stacks. Where a column has several, it spans from least to most."""
    low = math.floor(min(stacks) / TENTHS)
    high = max(math.ceil(max(stacks) / TENTHS), low + 1)
    labels = {_PLOT_ROWS - 1: high, 0: low}
    margin = len(f"{high:,}") + 2
    width = max(columns - margin - 2, 2)
    steps = len(stacks) - 1

    def row_at(place: float) -> int:
        before = stacks[math.floor(place)]
        tenths = before + (stacks[math.ceil(place)] - before) * (place % 1)
        return round((tenths / TENTHS - low) / (high - low) * (_PLOT_ROWS - 1))

    spans = []
    for column in range(width):
        start = max(column - 1, 0) * steps / (width - 1)
        end = column * steps / (width - 1)
        rows = [row_at(place) for place in (*range(math.floor(start) + 1, math.ceil(end)), end)]
        spans.append(range(min(rows), max(rows) + 1))
    lines = []
    for row in reversed(range(_PLOT_ROWS)):
        label = f"{labels[row]:,}" if row in labels else ""
        marks = "".join("*" if row in span else " " for span in spans)
        lines.append(f"{label:>{margin}} |{marks}".rstrip())
    caption = f" the last {steps:,} round{'s' * (steps != 1)} "
    return [*lines, f"{'':>{margin}} +{caption:-^{width}}"]


def _weeks(stats: Stats, width: int) -> list[str]:
    lines = [f"{'Week of':<12}{'Hands':>8}{'Decisions':>11}{'Accuracy':>10}"]
    played = [(day, week) for day, week in stats.weeks.items() if _hands(week) or week["decisions"]]
    for monday, week in reversed(played[-WEEKS_SHOWN:]):
        decisions = week["decisions"]
        line = f"{monday:<12}{_hands(week):>8,}{decisions:>11,}"
        if decisions:
            filled = _BAR_COLUMNS * (decisions - week["mistakes"]) // decisions
            line += f"{accuracy(decisions, week['mistakes']):>10}"
            bar = f"  [{'#' * filled:.<{_BAR_COLUMNS}}]"
            line += bar * (len(line + bar) <= width)
        lines.append(line)
    return lines if played else []


def _weak_hands(stats: Stats, width: int) -> list[str]:
    lines = []
    for preset, cells in stats.weak[:_RULES_SHOWN]:
        # No line breaks within a hand.
        hands = [cell_in_words(cell).replace(" ", "\xa0") for cell in cells[:_WEAK_SHOWN]]
        more = f" and {len(cells) - _WEAK_SHOWN} more" * (len(cells) > _WEAK_SHOWN)
        text = f"{(preset or 'your own').capitalize()} rules: {', '.join(hands)}{more}."
        lines += textwrap.wrap(
            text, max(width - 2, 20), subsequent_indent="  ", break_on_hyphens=False
        )
    indented = [f"  {line}".replace("\xa0", " ") for line in lines]
    return ["Weak hands, the dearest first", *indented] if lines else []


def _hands(amounts: Counter[str]) -> int:
    return amounts["won"] + amounts["lost"] + amounts["pushed"]
