"""How much to bet at each count."""

import itertools
import re
from typing import NamedTuple

from holecard_client.counting.counts import checked_count, plain, signed
from holecard_protocol.options import OptionError

MOST_UNITS = 1000

_UNITS = r"\d{1,9}(?:\.\d{1,9})?"
_SPREAD = re.compile(r"(\d{1,9}) ?(?:-|to|\.\.) ?(\d{1,9})")
_STEP = re.compile(rf"([-+]?\d{{1,9}})\+?:({_UNITS})")
_HOW = 'Write the lowest bet and then COUNT:UNITS steps, such as "1 +2:4 +4:8", or a spread: 1-12.'


class Ramp(NamedTuple):
    """Bets in units. A bet of 0 sits the round out."""

    below: float = 1
    """The bet until the count reaches the first step."""
    steps: tuple[tuple[int, float], ...] = ()
    """Each is a count, and the bet from there up. The lowest count is first."""

    def units(self, count: int) -> float:
        return next((units for at, units in reversed(self.steps) if count >= at), self.below)

    def __str__(self) -> str:
        """What `read_bets` reads."""
        steps = (f"{signed(at)}:{units:g}" for at, units in self.steps)
        return " ".join([f"{self.below:g}", *steps])


class Spread(NamedTuple):
    """The least and the most that a ramp may bet. A simulation finds the best such ramp."""

    least: int
    most: int

    def __str__(self) -> str:
        return f"{self.least}-{self.most}"


def read_bets(text: str) -> Ramp | Spread:
    """`1 +2:4 +4:8`, or `1-12`. Raises `OptionError`."""
    text = re.sub(r"(?<=\d) ?(?:units?|u)\b", "", " ".join(plain(text).split()))
    if spread := _SPREAD.fullmatch(text):
        least, most = sorted(map(int, spread.groups()))
        _check_bets([least, most])
        return Spread(least, most)
    text = re.sub(r"(?:[tr]c|>=|≥) ?(?=[-+>≥\d])", "", text)
    text = re.sub(r" ?(?:[:=→]|->) ?", ":", text)
    # A comma parts two steps, unless no step follows it: 1,5 is one and a half.
    text = re.sub(r"(?<=\d),(?=\d{1,2}(?:[ ;]|$))", ".", text)
    first, *rest = re.findall(r"[^ ,;]+", text) or [""]
    if not re.fullmatch(_UNITS, first):
        raise OptionError(f"{first!r:.40} is not a bet. {_HOW}")
    steps = sorted(map(_read_step, rest))
    for (at, _), (following, _) in itertools.pairwise(steps):
        if at == following:
            raise OptionError(f"There are two bets for a count of {signed(at)}.")
    _check_bets([float(first), *(units for _, units in steps)])
    return Ramp(float(first), tuple(steps))


def _read_step(word: str) -> tuple[int, float]:
    if not (step := _STEP.fullmatch(word)):
        raise OptionError(f"{word!r:.40} is not a step. {_HOW}")
    return checked_count(int(step[1])), float(step[2])


def _check_bets(bets: list[float]) -> None:
    if max(bets) > MOST_UNITS:
        raise OptionError(f"A bet is at most {MOST_UNITS:,} units.")
    if not any(bets):
        raise OptionError("Every bet is 0, so no round would be played.")
