"""Which names pass for each other, by the confusables data of Unicode's standard UTS #39.

A name's skeleton has each character replaced by the one that stands for all that look like it.
Skeletons are stored, so a change to them needs a migration that empties the stored ones.
"""

import functools
import re
import string
import unicodedata

from holecard_protocol.text import clean
from holecard_server.engine import house_bots
from holecard_server.storage.interface import Skeletons

_RESERVED = (
    "Dealer", "The dealer", "Server", "The server", "Holecard", "Admin", "The admin",
    "Administrator", "Operator", "The operator", "Moderator", "The moderator", "System", "You",
)  # fmt: skip
_LABELS = ("you", "host", "bot", "watching", "away", "old")  # which a console puts after a name
# Unicode's Default_Ignorable_Code_Point. Many are unassigned, so no category picks them out.
_IGNORABLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)


class Lookalikes:
    """Making one reads the data, which takes long enough to matter to a solo game."""

    def __init__(self) -> None:
        self._prototypes = _prototypes()
        self._capital_i = _capitals_like_i()
        reserved = (*_RESERVED, *house_bots.names())
        self._reserved = {_unspaced(self.skeletons(name)) for name in reserved}
        self._labels = {_unspaced(self.skeletons(word)) for word in (*_LABELS, *_RESERVED)}

    def skeletons(self, name: str) -> Skeletons:
        """One cannot do for both: `Ian` passes for `lan`, which is `Lan`, but not for `Lan`."""
        plain = unicodedata.normalize("NFD", _IGNORABLE.sub("", clean(name)))
        capitals = self._skeleton(" ".join(map(self._dot_the_i, plain.split())))
        return Skeletons(self._skeleton(plain), self._skeleton(capitals.casefold()).casefold())

    def is_reserved(self, skeletons: Skeletons) -> bool:
        """In a console, a star starts the lines of the table and of the server."""
        name = _unspaced(skeletons)
        bracketed = ",".join(re.findall(r"[(\[{<]([^()\[\]{}<>]*)", name)).split(",")
        bare = name.strip(string.punctuation)  # `Dealer:` reads as `Dealer`
        return bool(self._reserved & {name, bare} or self._labels & {*bracketed}) or name[:1] == "*"

    def _skeleton(self, text: str) -> str:
        # Before NFKD as well as after: it makes some characters into ones that look different.
        plain = unicodedata.normalize("NFKD", text.translate(self._prototypes))
        return " ".join(unicodedata.normalize("NFD", plain.translate(self._prototypes)).split())

    def _dot_the_i(self, word: str) -> str:
        """Where a reader expects a capital, `I` is an i. Elsewhere it is taken for an l."""
        capitals = len(word) if word.isupper() else 1
        return word[:capitals].translate(self._capital_i) + word[capitals:]


def _unspaced(skeletons: Skeletons) -> str:
    """A wide bracket looks like a space and a bracket."""
    return skeletons.folded.replace(" ", "")


@functools.cache
def _capitals_like_i() -> dict[int, str]:
    likes = _prototypes().items()
    return {code: "i" for code, like in likes if like == "l" and chr(code).isupper()}


@functools.cache
def _prototypes() -> dict[int, str]:
    """For `str.translate`.

    The library lists each pair both ways round. A prototype is the one that has several partners,
    or several characters. In a lone pair either will do, so we take the lower.
    """
    from confusable_homoglyphs.utils import load

    partners = {
        # It puts marks of direction around what is written from right to left.
        text.strip("\u200e"): [like["c"].strip("\u200e") for like in likes]
        for text, likes in load("confusables.json").items()
    }

    def rank(text: str) -> tuple[int, int, str]:
        return -len(partners[text]), -len(text), text

    return {
        ord(text): likes[0]
        for text, likes in partners.items()
        if len(text) == 1 and rank(likes[0]) < rank(text)
    }
