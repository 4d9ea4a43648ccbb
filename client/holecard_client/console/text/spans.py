"""Styled text, measured in terminal columns. All that is shown passes through `safe`."""

import functools
import os.path
import re
from collections.abc import Iterable, Sequence

import wcwidth

from holecard_protocol.text import clean

Span = tuple[str, str]
"""Style names, and text that is never read as markup."""
Line = list[Span]

_WORD = re.compile(r"[^ ]+")
# Terminals disagree on the width of joined emoji, and agree on their parts.
_EMOJI_GLUE = re.compile("[\u200d\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")
# They disagree on flags too, so a flag is shown as its country's letters, as Windows does.
_FLAG_LETTERS = {0x1F1E6 + place: ord("A") + place for place in range(26)}
# Most of a frame is the same as the last one, so what was worked out for it is kept.
_remembered = functools.lru_cache(maxsize=4096)


@_remembered
def safe(text: str) -> str:
    """`text` with nothing in it that a terminal would act on. Its spacing is kept."""
    if text.isascii() and text.isprintable():
        return text
    cleaned = _WORD.sub(lambda word: clean(word[0]), text.translate(_FLAG_LETTERS))
    return _EMOJI_GLUE.sub("", cleaned)


@_remembered
def columns(text: str) -> int:
    return wcwidth.width(text)


def head(text: str, width: int) -> str:
    """As much of the start of `text` as fits."""
    return wcwidth.clip(text, 0, max(width, 0), fillchar="")


def tail(text: str, width: int) -> str:
    """As much of the end of `text` as fits."""
    return wcwidth.clip(text, max(columns(text) - width, 0), fillchar="")


def shared_start(texts: Sequence[str]) -> str:
    return os.path.commonprefix(texts)  # noqa: RUF071  (these are not paths)


@_remembered
def shorten(text: str, width: int) -> str:
    text = safe(text)
    return text if columns(text) <= width else head(head(text, width - 2) + "..", width)


@_remembered
def left(text: str, width: int) -> str:
    return wcwidth.ljust(shorten(text, width), width)


@_remembered
def right(text: str, width: int) -> str:
    return wcwidth.rjust(shorten(text, width), width)


def wrap(text: str, width: int) -> list[str]:
    """Lines of at most `width` columns, broken only at spaces, so that `/rules` stays whole."""
    return list(_wrap(text, width))


@_remembered
def _wrap(text: str, width: int) -> list[str]:
    text = safe(text)
    if columns(text) <= width:
        return [text]
    return wcwidth.wrap(text, max(width, 2), line_break="ascii", break_on_hyphens=False) or [""]


def unstyled(line: Iterable[Span]) -> str:
    return "".join([text for _, text in line])


def length(line: Line) -> int:
    return columns(safe(unstyled(line)))


def fit(line: Line, width: int, style: str = "") -> Line:
    """`line` made safe, and cut or padded to exactly `width` columns, on a ground of `style`."""
    return list(_fit(tuple(line), width, style))


@_remembered
def _fit(line: tuple[Span, ...], width: int, style: str) -> Line:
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
