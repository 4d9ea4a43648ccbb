"""A guest's code: a token that is short enough to write down, for an ssh visitor with no key.

It has 57 bits. With 100,000 guests, a thousand addresses that guess as fast as a server lets them
would need decades to hit on one.
"""

import re
from collections.abc import Callable

from holecard_protocol.text import name_key

_ALPHABET = "23456789BCDFGHJKMNPQRSTVWXZ"  # no vowels, so no words, and none that look alike
_CHARS = 12


def new_guest_code(random: Callable[[int], bytes]) -> str:
    number = int.from_bytes(random(16))
    base = len(_ALPHABET)
    return _grouped("".join(_ALPHABET[number // base**place % base] for place in range(_CHARS)))


def read_guest_code(typed: str) -> str | None:
    """The code, however it was typed, or None if that was not meant as one.

    A code with a slip in it still counts, or it would be taken for a name and shown to everyone.
    """
    chars = re.sub(r"[\W_]", "", name_key(typed[:100])).upper()
    slips = abs(len(chars) - _CHARS) + sum(char not in _ALPHABET for char in chars)
    return _grouped(chars) if slips <= 1 else None


def _grouped(chars: str) -> str:
    return "-".join(chars[start : start + 4] for start in range(0, len(chars), 4))
