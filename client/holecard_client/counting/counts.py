"""The counts, and the one way in which a running count becomes the number that is acted on."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from holecard_protocol.options import OptionError

DecksLeft = Literal["exact", "half", "whole"]
"""How closely the counter judges the cards that are unseen."""

DECK = 52
PER_DECK = (4, 4, 4, 4, 4, 4, 4, 4, 4, 16)
"""How many cards of each value a deck holds, Aces first."""
RANK_NAMES = "A23456789T"
MOST_COUNT = 99
"""No bet or index may turn on a count further from 0 than this."""

_MOST_TAG = 12
_JUDGED_TO = {"exact": 1, "half": DECK // 2, "whole": DECK}
_SIGNS = str.maketrans(dict.fromkeys("−–—‐‑－", "-"))


class Count(NamedTuple):
    """A way to count."""

    name: str
    tags: tuple[float, ...]
    """What each value adds to the running count, Aces first. Each is a whole number or a half."""

    @property
    def imbalance(self) -> float:
        """What a whole deck adds up to."""
        return sum(tag * cards for tag, cards in zip(self.tags, PER_DECK, strict=True))

    @property
    def is_balanced(self) -> bool:
        return not self.imbalance

    def start(self, decks: int) -> float:
        """The running count after a shuffle. An unbalanced count ends a shoe on its imbalance."""
        return self.imbalance * (1 - decks) or 0

    def running(self, values: Iterable[int], decks: int) -> float:
        """The running count once these values have been seen. An Ace is 1."""
        return self.start(decks) + sum(self.tags[value - 1] for value in values)

    def true(self, running: Any, unseen: Any, decks_left: DecksLeft = "half") -> Any:
        """The whole number that bets and indices go by, from numbers or from numpy's arrays.

        It is the floor of the true count, or of the running count if the count is unbalanced.
        """
        judged = judged_cards(unseen, decks_left)
        floor = running * DECK // judged if self.is_balanced else running // 1
        return int(floor) if isinstance(floor, float) else floor

    def __str__(self) -> str:
        """What `read_count` reads."""
        return self.name if self in COUNTS.values() else self.tags_in_words

    @property
    def tags_in_words(self) -> str:
        pairs = zip(RANK_NAMES, self.tags, strict=True)
        return " ".join(f"{rank}:{signed(tag)}" for rank, tag in pairs)


COUNTS = {
    "hi-lo": Count("Hi-Lo", (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1)),
    "ko": Count("KO", (-1, 1, 1, 1, 1, 1, 1, 0, 0, -1)),
    "hi-opt-2": Count("Hi-Opt II", (0, 1, 1, 2, 2, 1, 1, 0, 0, -2)),
    "omega-2": Count("Omega II", (0, 1, 1, 2, 2, 2, 1, 0, -1, -2)),
    "zen": Count("Zen", (-1, 1, 1, 2, 2, 2, 1, 0, 0, -2)),
    "halves": Count("Halves", (-1, 0.5, 1, 1, 1.5, 1, 0.5, 0, -0.5, -1)),
}
HI_LO = COUNTS["hi-lo"]
_ALSO_CALLED = {"highlow": "hilo", "hilow": "hilo", "knockout": "ko", "wonghalves": "halves"}


def judged_cards(unseen: Any, decks_left: DecksLeft = "half") -> Any:
    """How many cards the counter takes to be unseen."""
    step = _JUDGED_TO[decks_left]
    steps = (unseen + step // 2) // step
    return step * (steps + (steps == 0))  # nobody divides by no decks


def signed(number: float) -> str:
    """A count as counters write it: +3, 0, -1.5."""
    return f"{number:+g}" if number else "0"


def plain(text: str) -> str:
    """Lower case, without the special signs and letters that a word processor puts in."""
    return unicodedata.normalize("NFKC", text.replace("½", ".5")).translate(_SIGNS).lower().strip()


def checked_count(number: int) -> int:
    if abs(number) > MOST_COUNT:
        raise OptionError(f"A count is from -{MOST_COUNT} to +{MOST_COUNT}, and not {number}.")
    return number


def read_count(text: str) -> Count:
    """A count from its name or its ten tags. Raises `OptionError`."""
    name = re.sub(r"[\W_]|count$", "", plain(text)).replace("ii", "2")
    for key, count in COUNTS.items():
        if _ALSO_CALLED.get(name, name) == key.replace("-", ""):
            return count
    tags = _read_tags(plain(text))
    if any(abs(tag) > _MOST_TAG or tag * 2 % 1 for tag in tags):
        raise OptionError(f"A tag is a whole number or a half, from -{_MOST_TAG} to +{_MOST_TAG}.")
    if len(set(tags)) == 1:
        raise OptionError("Tags that are all the same tell nothing of the cards that are left.")
    return next((each for each in COUNTS.values() if each.tags == tags), Count("Your count", tags))


def _read_tags(text: str) -> tuple[float, ...]:
    text = re.sub(r"\s*[:=]\s*", ":", text).replace("10:", "t:")
    words = re.findall(r"[^\s,;\[\]()]+", text)
    if len(words) != len(RANK_NAMES):  # the commas may be decimal ones
        words = re.findall(r"[^\s;]+", text.replace(",", "."))
    by_rank = dict(word.upper().split(":", 1) for word in words if ":" in word)
    try:
        if by_rank:
            return tuple(float(by_rank[rank]) for rank in RANK_NAMES)
        first, *middle, ninth, last = tags = tuple(map(float, words))
        if len(tags) == len(RANK_NAMES):
            # Books also list tags from the two to the Ace. No count has the Ace above 0 and the
            # nine below it, or the nine below both 0 and the ten, so the two orders can be told.
            ace_is_last = ninth < 0 and (first > 0 or last > ninth)
            return (last, first, *middle, ninth) if ace_is_last else tags
    except (KeyError, ValueError):
        pass
    raise OptionError(
        f"A count is one of {', '.join(COUNTS)}, or ten tags from the Ace to the ten, "
        'such as "-1 1 1 1 1 1 0 0 0 -1".'
    )
