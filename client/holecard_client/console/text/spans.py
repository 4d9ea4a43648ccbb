"""Styled text, measured in terminal columns. All that is shown passes through `safe`."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from wcwidth import wcwidth

from holecard_protocol.text import clean

Span = tuple[str, str]
"""Style names, and text that is never read as markup."""
Line = list[Span]

_WORD = re.compile(r"[^ ]+")
# Terminals disagree on the width of joined emoji, and agree on their parts.
_EMOJI_GLUE = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d(?=[\u2600-\U0010ffff])")
# They disagree on flags too, so a flag is shown as its country's letters, as Windows does.
_FLAG_LETTERS = {0x1F1E6 + place: ord("A") + place for place in range(26)}


def safe(text: str) -> str:
    """`text` with nothing in it that a terminal would act on. Its spacing is kept."""
    if text.isascii() and text.isprintable():
        return text
    cleaned = _WORD.sub(lambda word: clean(word[0]), text.translate(_FLAG_LETTERS))
    return _EMOJI_GLUE.sub("", cleaned)


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(max(wcwidth(char), 0) for char in text)


def head(text: str, width: int) -> str:
    """As much of the start of `text` as fits."""
    for index, char in enumerate(text):
        width -= max(wcwidth(char), 0)
        if width < 0:
            return text[:index]
    return text


def shared_start(texts: Sequence[str]) -> str:
    same = takewhile(lambda chars: len(set(chars)) == 1, zip(*texts, strict=False))
    return "".join(chars[0] for chars in same)


def shorten(text: str, width: int) -> str:
    text = safe(text)
    return text if columns(text) <= width else head(head(text, width - 2) + "..", width)


def left(text: str, width: int) -> str:
    text = shorten(text, width)
    return text + " " * (width - columns(text))


def right(text: str, width: int) -> str:
    text = shorten(text, width)
    return " " * (width - columns(text)) + text


def wrap(text: str, width: int) -> list[str]:
    """Lines of at most `width` columns, broken between words where there are any."""
    lines = []
    rest = safe(text)
    width = max(width, 2)
    while columns(rest) > width:
        fits = head(rest, width)
        cut = rest.rfind(" ", 1, len(fits) + 1)
        lines.append(rest[:cut].rstrip() if cut > 0 else fits)
        rest = rest[cut if cut > 0 else len(fits) :].lstrip()
    return [*lines, rest]


def unstyled(line: Iterable[Span]) -> str:
    return "".join(text for _, text in line)


def length(line: Line) -> int:
    return columns(safe(unstyled(line)))


def fit(line: Line, width: int, style: str = "") -> Line:
    """`line` made safe, and cut or padded to exactly `width` columns, on a ground of `style`."""
    fitted = []
    for own, whole in line:
        whole = safe(whole)
        text = whole if columns(whole) <= width else head(whole, width)
        fitted.append((f"{style} {own}".strip(), text))
        width -= columns(text)
        if text != whole:
            break
    return [*fitted, (style, " " * width)]


def spread(first: Line, last: Line, width: int) -> Line:
    """`first` at the left and `last` at the right, if there is room for both."""
    gap = width - length(first) - length(last) - 1
    return [*first, ("", " " * gap), *last] if gap > 0 else first
