"""Reads deals, a hand history or a secret a line at a time, in little memory at any size."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec

from holecard_common.files import read_small
from holecard_protocol.options import OptionError
from holecard_protocol.text import read_password

MAX_LINE_BYTES = 1 << 20
"""The longest line, without its ending. UTF-16 is measured as UTF-8."""

_DECODER = json.JSONDecoder(parse_float=Decimal)
_PADDING = " \t\xa0\ufeff\u200b\x1a\0"  # what editors and crashes leave around a line
_REMARKS = ("#", "//", "```")
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*+"?)|,(?=\s*+(?:[]}]|$))')  # or a string, to keep

# A stream cannot be read twice, so bytes that are not UTF-8 are taken where they are met.
_WINDOWS_1252 = "holecard-windows-1252"
codecs.register_error(
    _WINDOWS_1252,
    lambda bad: (bad.object[bad.start : bad.end].decode("cp1252", "replace"), bad.end),  # type: ignore[union-attr]
)


class JsonLine(NamedTuple):
    """One line that is not blank. It has either `fields` or a `fault`."""

    number: int
    fields: dict[str, Any] | None = None  # a number with a point is a `Decimal`
    fault: str | None = None  # a sentence
    cut_off: bool = False  # the fault is that the object has no end, as if its writer was stopped


def json_lines(file: BinaryIO) -> Iterator[JsonLine]:
    """Each object in `file` as it arrives. A line at fault stops no other. Raises `OSError`.

    Comments are skipped, and the objects may stand in a list whose brackets have their own lines.
    The file is closed at its end.
    """
    list_start = None
    for index, (number, text) in enumerate(_entries(_lines(file))):
        if text is None:
            yield JsonLine(number, fault="The line is longer than the limit of 1 MiB.")
        elif text == "[" and index == 0:
            list_start = number
        elif text == "]" and list_start:
            list_start = None
        else:
            yield _parse(number, text)
    if list_start:
        yield JsonLine(list_start, fault="The list that starts on this line has no end.")


def read_secret(path: Path) -> str:
    """The password or key on a file's first line. Raises `OSError` or `OptionError`."""
    with path.open("rb") as file:
        lines = _lines(io.BytesIO(read_small(file)))
    line = next((line for line in lines if line and line.strip()), "")
    if "\0" in line or "\ufffd" in line:
        raise OptionError("The file is not plain text. Save it as UTF-8.")
    return read_password(line)


def _entries(lines: Iterator[str | None]) -> Iterator[tuple[int, str | None]]:
    """The lines that say something, and their numbers. An indented object counts as one line."""
    spread: list[str] = []  # the lines of such an object, so far
    start = depth = size = 0
    for number, line in enumerate(lines, 1):
        text = None if line is None else line.strip().strip(_PADDING)
        if text is not None and (not text or text.startswith(_REMARKS)):
            continue
        indent = len(line) - len(line.lstrip()) if line else 0
        if spread:
            is_part = text is not None and (indent > depth or text.startswith("}"))
            if text and is_part and (size := size + len(text.encode())) <= MAX_LINE_BYTES:
                spread.append(text)
            if not is_part or indent <= depth:
                yield start, " ".join(spread) if size <= MAX_LINE_BYTES else None
                spread = []
            if is_part:
                continue
        if text == "{":
            spread = [text]
            start = number
            depth = indent
            size = 1
        else:
            yield number, text
    if spread:
        yield start, " ".join(spread) if size <= MAX_LINE_BYTES else None


def _parse(number: int, line: str) -> JsonLine:
    cut_off = False
    try:
        fields = _loads(line)
    except json.JSONDecodeError as error:
        reason = f"{error.msg.lower().removesuffix(' at')} at column {error.colno}"
        cut_off = _is_cut_off(line)
    except (ValueError, ArithmeticError, RecursionError):
        reason = "a number is too large, or it nests too deeply"
    else:
        if isinstance(fields, dict):
            return JsonLine(number, fields)
        reason = "write each object on a line of its own, between { and }"
    return JsonLine(number, None, f"The line is not one JSON object: {reason}.", cut_off)


def _loads(line: str) -> object:
    """JSON, forgiving a comma after the last item."""
    try:
        return _DECODER.decode(line)
    except json.JSONDecodeError:
        return _DECODER.decode(_LAST_COMMA.sub(lambda found: found[1] or " ", line))


def _is_cut_off(line: str) -> bool:
    try:
        # A cut just after a number's sign or point would pass for a malformed number.
        msgspec.json.decode(line.rstrip("-."))
    except (msgspec.DecodeError, RecursionError) as error:
        return line.startswith("{") and "truncated" in str(error)
    return False


def _lines(file: BinaryIO) -> Iterator[str | None]:
    """Each line, or None as soon as one is known to be too long. It closes the file."""
    source = file if isinstance(file, io.BufferedReader) else io.BufferedReader(file)  # type: ignore[type-var]
    encoding = json.detect_encoding(source.peek(3)[:3])  # three bytes hold a byte-order mark
    with io.TextIOWrapper(source, encoding, errors=_WINDOWS_1252) as text:
        while line := text.readline(MAX_LINE_BYTES + 1):
            content = line.removesuffix("\n")
            yield content if len(content.encode()) <= MAX_LINE_BYTES else None
            while line and not line.endswith("\n"):  # the rest of a line that is too long
                line = text.readline(MAX_LINE_BYTES)
