"""When a tournament starts, as people write it: `10m`, `20:00`, `Friday 8pm` or `daily 12:30`."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from holecard_common.typed.numerals import NumeralError, looks_like_time, read_seconds
from holecard_common.typed.options import unquoted
from holecard_protocol.options import OptionError, nearest
from holecard_protocol.tournament import LONGEST_WAIT_S

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FILLERS = re.compile(r"\b(every|each|on|at|and|next|this)\b|[,&@_]")
_CLOCK = re.compile(r"(?<![\d:.])(\d{1,2})(?:[:.h](\d\d))? ?(?:([ap])\.?m\b\.?)?(?![\d:.\w])")
_FROM_TODAY = re.compile(r"\b(today|tonight|tomorrow)\b", re.IGNORECASE)
_DAY_NAMES = "|".join(f"{day}s"[:end] for day in _DAYS for end in range(len(day) + 1, 2, -1))
_UNIT = r"(?:[ap]\.?m|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?|days?)"
TIME_WORD = (
    rf"(?:(?:at|on|in|and|next|this) )*(?:noon|midnight"
    rf"|(?:{_DAY_NAMES}|today|tonight|tomorrow)(?: (?:morning|afternoon|evening|night))?"
    rf"|(?:\d+(?:[:.,h]\d+)?{_UNIT}){{1,4}}|(?<=\d ){_UNIT}|utc|gmt|bst|ces?t|[ecmp][sd]?t"
    r"|\d+(?:[:.h]\d\d|\.\d)?(?! (?:decks?|hands|bots|chips|seats|to)\b(?! ?=)))\.?"
)
"""A pattern for a word that goes on with a start, in a line that has other words too."""


class Weekly(NamedTuple):
    """A time on the wall clock, on some days of each week."""

    days: tuple[int, ...]  # Monday is 0
    hour: int
    minute: int
    zone: str = ""  # or else the machine's

    def after(self, moment: float) -> Iterator[datetime]:
        """The starts of the week from then on. Each day has one, whatever the clocks do.

        A time that a change of clocks skips comes an hour later, and one that it repeats comes
        the first time.
        """
        zone = ZoneInfo(self.zone) if self.zone else None
        today: date = datetime.fromtimestamp(moment, zone).date()
        for days in range(8):
            start = datetime.combine(today + timedelta(days), time(self.hour, self.minute), zone)
            if start.weekday() in self.days and start.timestamp() > moment:
                yield start


def read_weekly(text: str, zone: str = "", *, day_needed: bool = True) -> Weekly:
    """Raises `OptionError`."""
    words = unicodedata.normalize("NFKC", unquoted(text)[:200]).lower()
    words = _FILLERS.sub(" ", words).replace("noon", "12:00")
    wrong = OptionError(f'{text!r:.60} is not a day and a time, such as "Friday 20:00".')
    clocks = list(_CLOCK.finditer(words))
    if len(clocks) != 1:
        raise wrong
    hour, minute, half = int(clocks[0][1]), int(clocks[0][2] or 0), clocks[0][3]
    if hour > 23 or minute > 59 or (half and not 1 <= hour <= 12):
        raise wrong
    if not half and 1 <= hour <= 12 and not (clocks[0][2] and len(clocks[0][1]) == 2):
        raise OptionError(
            f"{text!r:.60} may mean morning or evening. Write it as 08:30, 20:30 or 8:30pm."
        )
    days: set[int] = set()
    for word in _CLOCK.sub(" ", words).replace(".", " ").split():
        if word in ("daily", "day", "everyday"):
            days.update(range(7))
        elif len(word) > 2 and (day := _day(word)) is not None:
            days.add(day)
        else:
            raise wrong
    if day_needed and not days:
        raise OptionError(f'{text!r:.60} needs a day, as in "Friday 20:00" or "daily 20:00".')
    hour = hour % 12 + 12 * (half == "p") if half else hour
    return Weekly(tuple(sorted(days or range(7))), hour, minute, read_zone(zone))


def _day(word: str) -> int | None:
    return next((n for n, day in enumerate(_DAYS) if f"{day}s".startswith(word)), None)


def read_zone(text: str) -> str:
    """The name of a time zone, in any letter case. Raises `OptionError`."""
    if not (wanted := unquoted(text).lower().replace(" ", "_")):
        return ""
    zones = {zone.lower(): zone for zone in sorted(available_timezones())}
    cities = {key.rpartition("/")[2]: zone for key, zone in zones.items() if "/" in key}
    if wanted in ("est", "mst") or re.search(r"gmt[-+]", wanted):  # never what people mean by them
        raise OptionError(f"Name the time zone by a city, such as America/New_York, not {text!r}.")
    if zone := zones.get(wanted) or cities.get(wanted):
        return zone
    hint = nearest(wanted, zones) or " Write one such as Europe/Berlin."
    raise OptionError(f"There is no time zone called {text!r:.60}.{hint}")


def seconds_until(text: str, now: float, zone: str = "") -> float:
    """For a single start: a wait such as `10m`, or the next time that the clock shows this."""
    wait = unquoted(text).lower().removeprefix("in ")
    if re.fullmatch(r"\d+|\d\dh\d\d", wait):
        raise OptionError(f"{text!r:.60} may be a time or a wait. Write it as 20:30 or as 10m.")
    if not looks_like_time(wait) or ":" in wait:
        return _next_start(text, now, zone).timestamp() - now
    try:
        seconds = read_seconds(unquoted(text).removeprefix("in "))
    except NumeralError as error:
        raise OptionError(str(error)) from None
    if not 0 < seconds <= LONGEST_WAIT_S:
        raise OptionError("A tournament can be set to start at most a week from now.")
    return seconds


def _next_start(text: str, now: float, zone: str) -> datetime:
    starts = read_weekly(_FROM_TODAY.sub("", text).strip(), zone, day_needed=False).after(now)
    if not (named := _FROM_TODAY.search(text)):
        return next(starts)
    ahead = timedelta(named[0].lower() == "tomorrow")
    for start in starts:
        if start.date() == datetime.fromtimestamp(now, start.tzinfo).date() + ahead:
            return start
    raise OptionError(f"{text!r:.60} is not a time that is still to come.")
