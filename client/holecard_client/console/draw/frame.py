"""The parts that every screen has."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from holecard_client.console.text.spans import Line, fit, length, safe, spread, tail, wrap

Choice = tuple[str, str]
"""What to type, and what it does."""

CURSOR = ("cursor", "")


class Size(NamedTuple):
    width: int
    height: int

    @property
    def small(self) -> bool:
        return self.width < 80 or self.height < 24


def title_bar(first: Line, last: str, width: int) -> Line:
    return fit(spread([("", " "), *first], [("", last)], width), width, "bar")


def rule(width: int, title: str = "", note: str = "") -> Line:
    start: Line = [("dim", "-- "), ("strong", title), ("", " ")] if title else []
    end: Line = [("", f" {note} "), ("dim", "--")] if note else []
    return [*start, ("dim", "-" * (width - length(start) - length(end))), *end]


def choice_line(choices: Sequence[Choice], width: int) -> Line:
    """The choices in a row. Where they do not fit, costs go first, and then the last ones."""
    brief = [(key, text.partition(" (")[0]) for key, text in choices]
    line: Line = []
    fewer = (brief[:count] for count in range(len(brief), 0, -1))
    for gap, shown in (("   ", choices), ("  ", choices), *(("  ", some) for some in fewer)):
        line = []
        for key, text in shown:
            line += [("", gap if line else " "), ("key", key), ("", f" {text}" if key else text)]
        if length(line) <= width:
            break
    return line


def paragraph(text: str, width: int, style: str = "") -> list[Line]:
    return [[("", "  "), (style, part)] for part in wrap(text, width - 3)]


def rows(lines: Iterable[Line], count: int) -> list[Line]:
    """Exactly `count` rows: the first of `lines`, then blank ones."""
    kept = list(lines)[: max(count, 0)]
    return kept + [[] for _ in range(count - len(kept))]


def input_line(label: Line, text: str, cursor: int, aside: str, width: int) -> Line:
    """The text scrolls sideways to keep its cursor in view."""
    prompt: Line = [("", " "), *label, ("strong", " > " if length(label) else "> ")]
    if length(prompt) > width - 4:
        prompt = [("strong", ">")]
    room = width - length(prompt) - 1
    before = tail(safe(text[:cursor]), room)
    after = safe(text[cursor:])
    return spread([*prompt, ("", before), CURSOR, ("", after)], [("dim", aside)], width)
