"""Reads a file of JSON lines, such as deals or a hand history, in little memory at any size."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, BinaryIO, NamedTuple

import msgspec

from holecard_protocol.files import encoding_of

MAX_LINE_BYTES = 1 << 20
"""The longest line, measured in UTF-8 and without its ending."""

_DECODER = json.JSONDecoder(parse_float=Decimal)
_BLOCK_BYTES = 1 << 16
_PADDING = " \t\xa0\ufeff\u200b\x1a\0"  # what editors and crashes leave around a line
_REMARKS = ("#", "//", "```")
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*+"?)|,(?=\s*+(?:[]}]|$))')  # or a string, to keep


class JsonLine(NamedTuple):
    """One line that is not blank. It has either `fields` or a `fault`."""

    number: int
    fields: dict[str, Any] | None = None  # a number with a point is a `Decimal`
    fault: str | None = None  # a sentence
    cut_off: bool = False  # the fault is that the object has no end, as if its writer was stopped


def json_lines(file: BinaryIO) -> Iterator[JsonLine]:
    """Each object in `file` as it arrives. A line at fault stops no other. Raises `OSError`.

    Comments are skipped, and the objects may stand in a list whose brackets have their own lines.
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
    """Each line, or None as soon as one is known to be too long."""
    pieces: list[str] = []
    size = 0
    for text in _texts(file):
        for index, piece in enumerate(text.split("\n")):
            if index:
                if size <= MAX_LINE_BYTES:
                    yield "".join(pieces)
                pieces.clear()
                size = 0
            if size <= MAX_LINE_BYTES:
                pieces.append(piece)
                size += len(piece.encode())
                if size > MAX_LINE_BYTES:
                    yield None
    if size <= MAX_LINE_BYTES:
        yield "".join(pieces)


def _texts(file: BinaryIO) -> Iterator[str]:
    """The file's text, a block at a time, with plain newlines."""
    read = getattr(file, "read1", file.read)  # takes what a pipe has, and waits for no more
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    start = b""
    encoding = "ascii"
    decoder = codecs.getincrementaldecoder(encoding)()
    while block := read(_BLOCK_BYTES):
        # ASCII says nothing yet about the letters to come, so ask again once there are others.
        if encoding == "ascii" and not (start and block.isascii()):
            if not block.endswith(b"\n"):
                block += file.readline(_BLOCK_BYTES)  # so that no letter is cut in two
            encoding = encoding_of(start + block)
            start = start or block[:4]  # only a file's start can show that it is UTF-16
            decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield newlines.decode(decoder.decode(block))
    yield newlines.decode(decoder.decode(b"", final=True), final=True)
