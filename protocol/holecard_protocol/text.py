"""Names and chat: text from one person that ends up on another's terminal."""

import functools
import re
import unicodedata

from holecard_protocol.errors import Refusal

NAME_CHARS = 24
TABLE_NAME_CHARS = 32
REASON_CHARS = 200  # for a kick, a ban or a mute

_SEQUENCE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b\]|\x9d)[^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)"
)
_JOINERS = "\u200c\u200d"  # Persian, Indic scripts and emoji are spelled with these
_BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0"  # letters and marks that show nothing
_UNSEEN = re.compile(f"[{_JOINERS}\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_MAX_MARKS = 4  # on one letter: a taller pile spills into the row above


def clean(text: str) -> str:
    """One line, without escape sequences, control characters or changes of direction."""
    if not (text.isascii() and text.isprintable()):
        text = _without_hazards(text)
    return " ".join(text.split())


@functools.lru_cache(256)  # at the ssh door, every console in a room cleans the same line
def _without_hazards(text: str) -> str:
    kept = []
    marks = 0
    for char in unicodedata.normalize("NFC", _SEQUENCE.sub("", text)):
        category = unicodedata.category(char)
        if char.isspace():
            char = " "
        elif (category in ("Cc", "Cf", "Cs") and char not in _JOINERS) or char in _BLANKS:
            continue
        marks = marks + 1 if category in ("Mn", "Me", "Cf") else 0
        if marks <= _MAX_MARKS:
            kept.append(char)
    return unicodedata.normalize("NFC", "".join(kept))


def read_code(typed: str) -> str:
    """A table's code, however it was typed."""
    return typed.strip().upper()


def read_password(typed: str) -> str:
    """A password as it is compared, wherever it was written: spaces around it do not count."""
    return unicodedata.normalize("NFC", typed).strip()


def visible(name: str) -> str:
    """Without the characters that only join or style their neighbours."""
    return _UNSEEN.sub("", clean(name))


def name_key(name: str) -> str:
    """What two spellings of one name have in common, whatever their case or Unicode form."""
    plain = unicodedata.normalize("NFKD", visible(name))
    return " ".join(unicodedata.normalize("NFKC", plain.casefold()).casefold().split())


def player_name(text: str) -> str:
    """The name as others will see it. Raises `Refusal`."""
    name = clean(text)
    key = name_key(name)
    if not key or unicodedata.category(key[0]).startswith("M"):
        raise Refusal("bad_name", "A name must start with something that shows.")
    if len(name) > NAME_CHARS:
        raise Refusal("bad_name", f"A name may have at most {NAME_CHARS} characters.")
    if key.startswith("*"):
        raise Refusal("bad_name", "A name cannot start with *, which marks the table's own lines.")
    return name
