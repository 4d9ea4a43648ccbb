"""Options that are declared once, as annotated fields, and read as people type them."""

import difflib
import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args, get_origin

import msgspec

from holecard_common.numerals import (
    NumeralError,
    read_amount,
    read_bytes,
    read_number,
    read_seconds,
)

QUOTES = "\"'“”„‘’«»「」＂"
_YES = {"yes", "y", "on", "true", "1", "enabled", "allowed"}
_NO = {"no", "n", "off", "false", "none", "0", "disabled"}


class OptionError(ValueError):
    """A key, value or file that cannot be used. The message names it."""


def about(label: str, description: str, *, also: Iterable[str] = (), **limits: Any) -> msgspec.Meta:
    """Annotates a field as an option.

    `also` has other names for its key. `limits` are msgspec's, such as `ge` and `le`.
    """
    return msgspec.Meta(title=label, description=description, extra={"also": tuple(also)}, **limits)


class Option(msgspec.Struct, frozen=True):
    key: str
    label: str
    description: str
    default: Any
    type: Any
    limits: msgspec.Meta

    @property
    def names(self) -> tuple[str, ...]:
        """Its key, and the other names that people may use for it."""
        return (self.key, *(self.limits.extra or {}).get("also", ()))

    @property
    def is_duration(self) -> bool:
        """Whether it is a number of seconds, and so takes units. A rate, `per_s`, is not."""
        return self.key.endswith("_s") and not self.key.endswith("_per_s")

    @property
    def is_size(self) -> bool:
        """Whether it is a number of bytes, and so takes units."""
        return "bytes" in self.key.split("_")

    @property
    def values(self) -> tuple[Any, ...]:
        """Every value it takes, or none if they are too many to list."""
        if self.type is bool:
            return (False, True)
        if get_origin(self.type) is Literal:
            return get_args(self.type)
        low = self.limits.ge
        high = self.limits.le
        if self.type is int and low is not None and high is not None and high - low <= 100:
            return tuple(range(int(low), int(high) + 1))
        return ()

    @property
    def takes(self) -> str:
        """Its values, in words."""
        if self.type is bool:
            return "true or false"
        if get_origin(self.type) is Literal:
            *most, last = map(str, self.values)
            return f"{', '.join(most)} or {last}"
        if self.type not in (int, float):
            return "text"
        unit = " seconds" if self.is_duration else " bytes" if self.is_size else ""
        if self.limits.le is not None:
            return f"{self.limits.ge:,} to {self.limits.le:,}{unit}"
        return f"a {'whole ' if self.type is int else ''}number from {self.limits.ge}{unit} up"

    def check(self, value: object) -> Any:
        """Take a value that came typed, as in JSON or a message."""
        if self.default is None and not value:  # it may be left empty
            return None
        if isinstance(value, float) and value.is_integer() and self.type is not float:
            value = int(value)
        try:
            checked = msgspec.convert(value, self.type)
        except msgspec.ValidationError:
            raise self._refuse(value) from None
        low = self.limits.ge
        high = self.limits.le
        if low is not None and not low <= checked <= (2**53 if high is None else high):
            raise self._refuse(value)
        return checked

    def read(self, value: object) -> Any:
        """Take a value as a person typed it."""
        if self.type is str:
            if not isinstance(value, str):  # 1_000 or true: what was typed is lost by now
                raise OptionError(f"{self.key} takes text: put its value in quotes.")
            return value
        word = unquoted(value)
        if self.type is bool and (switch := read_switch(word)) is not None:
            return switch
        if get_origin(self.type) is Literal:
            for choice in self.values:
                if (
                    bare(str(choice)) == bare(word).removesuffix(".")
                    or {str(choice), fold(word)} <= _NO
                ):
                    return choice
        elif self.type in (int, float):
            value = 0 if fold(word) in _NO else self._number(word, value)
        return self.check(value)

    def _number(self, word: str, value: object) -> float:
        try:
            if self.is_duration:
                return read_seconds(word)
            if self.is_size:
                return read_bytes(word)
            if self.type is int and (self.limits.le or 1000) >= 1000:  # where 1.000 is in doubt
                return read_amount(word)
            return float(read_number(word))
        except NumeralError as error:
            if not any(map(str.isdecimal, word)):
                raise self._refuse(value) from None
            raise OptionError(f"{self.key} cannot be {word!r:.60}: {error}") from None

    def _refuse(self, value: object) -> OptionError:
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        words = ["true", "false"] if self.type is bool else [str(v) for v in self.values]
        hint = nearest(str(value), words) if isinstance(value, str) else ""
        shown = value if value in ("nan", "inf", "-inf") else repr(value)
        if isinstance(value, str) and value in words:
            hint = " Leave out the quotes."
        return OptionError(f"{self.key} cannot be {shown:.60}: it takes {self.takes}.{hint}")


def options_of(record: type[msgspec.Struct]) -> dict[str, Option]:
    """The fields of `record` that are annotated with `about`."""
    options = {}
    for field in msgspec.structs.fields(record):
        annotated = get_args(field.type)[0] if field.default is None else field.type
        if hasattr(annotated, "__metadata__"):
            kind, meta = get_args(annotated)
            options[field.name] = Option(
                field.name, meta.title, meta.description, field.default, kind, meta
            )
    return options


def fold(word: str) -> str:
    """One spelling for any letter case or width, spaces, `-` and `_`."""
    return re.sub(r"[\s_\-‐-―]+", "_", unicodedata.normalize("NFKC", word).strip().lower())


def unquoted(value: object) -> str:
    """A value as text, without the spaces and quotes around it."""
    return str(value).strip().strip(f"{QUOTES} ")


def read_switch(value: object) -> bool | None:
    """Yes or no, in any of their spellings. None if it is neither."""
    word = fold(unquoted(value)).removesuffix(".")
    return word in _YES if word in _YES | _NO else None


@functools.lru_cache(maxsize=256)  # each key that is read is held against every option's
def bare(word: str) -> str:
    """What the spellings of a key or a choice have in common: `6 to 5` is `6:5`."""
    return re.sub(r"_?(?:to|[:/])_?(?=\d)", "_", fold(word)).replace("_", "")


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the known word most like `word`, if any is."""
    known = list(known)
    word = fold(word)[:60]
    cutoff = 0.5 if len(word) > 5 else 0.7  # a short word is a little like almost anything
    close = difflib.get_close_matches(word, known, n=1, cutoff=cutoff)
    close = close or [other for other in known if len(word) > 2 and word in other]
    return f" Did you mean {close[0]}?" if close else ""


def find_option(
    key: str, options: Mapping[str, Option], what: str, also: Iterable[str] = ()
) -> Option:
    """The option that a person means by `key`.

    For errors, `what` is the word for an option, and `also` has further keys to suggest.
    """
    if option := option_named(key, options):
        return option
    raise OptionError(f"There is no {what} called {key!r:.60}.{nearest(key, [*options, *also])}")


def option_named(key: str, options: Mapping[str, Option]) -> Option | None:
    wanted = bare(key)
    found = (option for option in options.values() if wanted in map(bare, option.names))
    return options.get(key) or next(found, None)


def read_options(
    typed: Mapping[str, object], options: Mapping[str, Option], what: str, also: Iterable[str] = ()
) -> dict[str, Any]:
    """Keys and values as a person typed them, made exact. See `find_option` for the rest."""
    exact: dict[str, Any] = {}
    for key, value in typed.items():
        option = find_option(key, options, what, also)
        if option.key in exact:
            raise OptionError(f"{option.key} is set twice.")
        exact[option.key] = option.read(value)
    return exact
