"""Makes sense of the files that people write by hand, in whatever editor they have."""

import codecs
import json
import re
import tomllib
from typing import Any

from holecard_protocol.options import OptionError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_PLAIN = str.maketrans("“”‘’\xa0", "\"\"'' ", "\ufeff\u200b\x1a")
_SETTING = re.compile(r"""\s*["']?(\w[\w \t-]*?)["']?\s*=\s*(\S.*?)\s*""")


def decode_text(data: bytes) -> str:
    """Text with plain newlines, from UTF-8, UTF-16 or Windows-1252, with or without a mark."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and len(data) > 1 and 0 in data[:2] and len(data) % 2 == 0:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252" if encoding == "utf-8-sig" else encoding, errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(data: bytes) -> dict[str, Any]:
    """TOML, forgiving curly quotes, spaces in a key and a value without quotes."""
    lines = decode_text(data).split("\n")
    try:
        return tomllib.loads("\n".join(map(_mend, lines)))
    except (ValueError, RecursionError) as error:
        reason = str(error).replace("Cannot overwrite a value", "A key is set twice")
        raise OptionError(f"{reason}. Write one key = value on each line.") from None


def _mend(line: str) -> str:
    if _is_toml(line):
        return line
    line = line.translate(_PLAIN)
    setting = _SETTING.fullmatch(line)
    if not setting:
        return line
    key, value = setting.groups()
    if not _is_toml(f"key = {value}") and value[0] not in "[{\"'":
        value = json.dumps(re.split(r"\s+#", value)[0], ensure_ascii=False)
    return f'"{key}" = {value}'


def _is_toml(line: str) -> bool:
    try:
        tomllib.loads(line)
    except (ValueError, RecursionError):
        return False
    return True
