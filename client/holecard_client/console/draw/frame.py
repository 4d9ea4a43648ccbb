"""The parts that every screen has."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from holecard_client.console.draw.space import ALL, share
from holecard_client.console.text.spans import (
    Line,
    columns,
    fit,
    head,
    length,
    safe,
    shorten,
    spread,
    tail,
    wrap,
)

Choice = tuple[str, str]
"""What to type, and what it does."""

CURSOR = ("cursor", "")


class Size(NamedTuple):
    width: int
    height: int
    # Rows that are only lent, since a longer prompt will need them. Negative while a message has
    # borrowed some. What would jump about if it came and went is laid out without them.
    lent: int = 0


def title_bar(name: str, width: int, about: Sequence[str] = (), notes: Sequence[str] = ()) -> Line:
    """`about` follows the name, and `notes` are at the right. Each has its most important first."""
    whole = columns(safe(name))
    ranked = [text for place in range(3) for texts in (notes, about) for text in texts[place:][:1]]
    extras = [(text, columns(safe(text)) + 2) for text in ranked if text]
    given = share(
        width - 2,
        ("", 0, min(whole, 10)),
        *extras[:2],
        ("", 0, min(whole, 16)),
        *extras,
        ("", 0, ALL),
    )
    first = [("strong", f" {shorten(name, given[''])}")]
    first.append(("", "".join(f"  {text}" for text in about if text and given[text])))
    last = "  ".join(text for text in notes if text and given[text])
    return fit(spread(first, [("", last)], width), width, "bar")


def rule(width: int, title: str = "", note: str = "") -> Line:
    end: Line = [("", f" {note} "), ("dim", "--")] if note else []
    title = shorten(title, width - length(end) - 4)
    start: Line = [("dim", "-- "), ("strong", title), ("", " ")] if title else []
    return [*start, ("dim", "-" * (width - length(start) - length(end))), *end]


def flow(items: Iterable[Line], width: int, gap: str = " ") -> list[Line]:
    """`items` side by side, on as many rows as it takes to break none."""
    lines: list[Line] = []
    for item in items:
        if lines and length(lines[-1]) + len(gap) + length(item) <= width:
            lines[-1] += [("", gap), *item]
        else:
            lines.append([*item])
    return lines


def choice_lines(choices: Sequence[Choice], width: int, height: int = 1) -> list[Line]:
    """All the choices. If they take more than `height` rows, they go without their costs."""
    brief = [(key, text.partition(" (")[0]) for key, text in choices]
    tries = [("   ", choices, 1), ("  ", choices, height), ("  ", brief, height)]
    for gap, shown, most in tries:
        items: list[Line] = []
        for key, text in shown:
            parts = [[("", part)] for part in wrap(text, width - 2)]
            items += [[("key", key), ("", f" {text}")]] if key else parts
        lines = flow(items, width - 1, gap)
        if len(lines) <= most:
            break
    return [[("", " "), *line] for line in lines] or [[]]


def prompt_rows(width: int) -> int:
    """The rows that are kept for a prompt: a sentence and its choices wrap in a narrow window."""
    return 2 if width >= 80 else 3 if width >= 60 else 4


def paragraph(text: str, width: int, style: str = "") -> list[Line]:
    return [[("", "  "), (style, part)] for part in wrap(text, width - 3)] if text else []


def cut(lines: list[Line], count: int, width: int) -> list[Line]:
    """At most `count` rows. Two dots end them if there were more."""
    if len(lines) <= count or count < 1:
        return lines[: max(count, 0)]
    *spans, (style, text) = lines[count - 1]
    return [*lines[: count - 1], [*spans, (style, head(text, width - length(spans) - 3) + "..")]]


def rows(lines: Iterable[Line], count: int) -> list[Line]:
    """Exactly `count` rows: the first of `lines`, then blank ones."""
    kept = list(lines)[: max(count, 0)]
    return kept + [[] for _ in range(count - len(kept))]


def input_line(label: Line, text: str, cursor: int, aside: str, width: int) -> Line:
    """The text scrolls sideways to keep its cursor in view."""
    label = [(style, shorten(words, max(width - 20, width // 3))) for style, words in label]
    prompt: Line = [("", " "), *label, ("strong", " > " if length(label) else "> ")]
    if length(prompt) > width - 4:
        prompt = [("strong", ">")]
    room = width - length(prompt) - 1
    before = tail(safe(text[:cursor]), room)
    after = safe(text[cursor:])
    return spread([*prompt, ("", before), CURSOR, ("", after)], [("dim", aside)], width)
