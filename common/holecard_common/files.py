"""Makes sense of the files that people write by hand, in whatever editor they have."""

import json
import logging
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

from holecard_protocol.options import OptionError

MAX_FILE_BYTES = 1 << 20
"""The most that a file of rules, of settings or with a password may hold."""

_MAX_DEPTH = 8
_TOO_DEEP = f"Its keys and brackets may nest at most {_MAX_DEPTH} deep."
_FIRST_CHARS = 4096
# tomllib's time grows with the square of the parts in a dotted key.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){64}""")
_UNSEEN = "\ufeff\u200b\x1a"
_GAP = rf"[^\S\n]|[{_UNSEEN}]"
_PIECE = re.compile(
    rf"""^(?:{_GAP})*+ ["'“‘]? (?P<key>\w[\w\ \t\xa0-]{{0,80}}?) ["'”’]? (?:{_GAP})*+ = (?:{_GAP})*+
           (?P<bare>[^\n\[{{"'“”„‘][^\n]*)?
    | ^(?:{_GAP})*+ (?P<words>\w[^\n=\#"']*+) (?![="'])
    | (?P<kept> \"\"\"(?s:\\.|[^\\])*?(?:\"\"\"|\Z) | '''(?s:.)*?(?:'''|\Z) | '[^'\n]*+' | \#[^\n]*)
    | (?P<string> "(?:\\.|[^"\\\n])*+" )
    | [“”„"](?P<curly>[^\n“”"]*+)[”“"] | ‘(?P<single>[^\n‘]*)’
    | (?P<space>\xa0) | ^```[^\n]* | [{_UNSEEN}]""",
    re.VERBOSE | re.MULTILINE,
)


def decode_text(data: bytes) -> str:
    """Text from UTF-8, Windows-1252, or UTF-16 with its mark."""
    from bs4.dammit import UnicodeDammit  # slow to import

    logging.getLogger("bs4.dammit").disabled = True  # it warns of an empty file
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def read_small(file: BinaryIO) -> bytes:
    """All of a file that people write by hand. Raises `OptionError` if it is too long for one."""
    data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise OptionError("The file is longer than the limit of 1 MiB.")
    return data


def read_toml(data: bytes, stands_alone: Callable[[str], bool] = lambda _: False) -> dict[str, Any]:
    """TOML, forgiving curly quotes, spaces in a key, a value without quotes and a code fence.

    A line that `stands_alone` accepts, such as `H17`, is both a key and its value. A number with a
    point is left as text, since `1.000` may not mean 1.
    """
    values = _parse(re.sub(r"\r\n?", "\n", decode_text(data)), stands_alone)
    level: list[Any] = [values]
    for _ in range(_MAX_DEPTH):
        groups = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for group in groups for item in group if isinstance(item, dict | list)]
    if level:
        raise OptionError(_TOO_DEEP)
    return values


def _parse(text: str, stands_alone: Callable[[str], bool]) -> dict[str, Any]:
    with suppress(ValueError):  # proper TOML is read just as it stands
        return _loads(text)
    try:
        return _loads_mended(text, stands_alone)
    except tomllib.TOMLDecodeError as error:
        reason = str(error).replace("Cannot overwrite a value", "A key is set twice")
        raise OptionError(f"{reason}. Write one key = value on each line.") from None


def _loads_mended(text: str, stands_alone: Callable[[str], bool]) -> dict[str, Any]:
    """Mending is slow, so it takes ever more lines: a log or a word list fails on its first few."""
    size = _FIRST_CHARS
    while True:
        head = text[: text.find("\n", size) + 1 or None]
        try:
            values = _loads(_PIECE.sub(lambda piece: _mend(piece, stands_alone), head))
        except tomllib.TOMLDecodeError as error:
            if head == text or not str(error).endswith("(at end of document)"):
                raise
        else:
            if head == text:
                return values
        size = 4 * len(head)


def _loads(text: str) -> dict[str, Any]:
    """Raises `TOMLDecodeError` or `OptionError`."""
    if _ENDLESS_KEY.search(text):
        raise OptionError(_TOO_DEEP)
    try:
        return tomllib.loads(text, parse_float=str)
    except RecursionError:
        raise OptionError(_TOO_DEEP) from None
    except tomllib.TOMLDecodeError:
        raise
    except ValueError:
        raise OptionError("A number in it has too many digits.") from None


def _mend(piece: re.Match[str], stands_alone: Callable[[str], bool]) -> str:
    """One piece of a file, as TOML. What stands between proper quotes stays as it is."""
    if piece["key"]:
        return f"{_quoted(piece['key'].strip())} = {_value(piece['bare'] or '')}"
    if piece["words"]:
        words = piece["words"].strip().strip(_UNSEEN)
        return f"{_quoted(words)} = {_quoted(words)} " if stands_alone(words) else piece[0]
    if piece["string"] and not _is_toml(f"key = {piece[0]}"):  # "C:\Users"
        return _quoted(piece[0][1:-1])
    if piece["kept"] or piece["string"]:
        return piece[0]
    if piece.lastgroup in ("curly", "single"):
        return _quoted(piece[piece.lastgroup])
    return " " if piece["space"] else ""


def _value(bare: str) -> str:
    if not bare or _is_toml(f"key = {bare}"):
        return bare
    return _quoted(re.split(r"\s#", bare)[0].strip().strip(_UNSEEN))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _is_toml(text: str) -> bool:
    try:
        _loads(text)
    except ValueError:
        return False
    return True
