"""Options that are declared once, as annotated fields, and checked."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

import msgspec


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
            raise self.refusal(value) from None
        low = self.limits.ge
        high = self.limits.le
        if low is not None and not low <= checked <= (2**53 if high is None else high):
            raise self.refusal(value)
        return checked

    def refusal(self, value: object) -> OptionError:
        """The error that says what it takes instead of `value`."""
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


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the known word most like `word`, if any is."""
    known = list(known)
    word = fold(word)[:60]
    cutoff = 0.5 if len(word) > 5 else 0.7  # a short word is a little like almost anything
    close = difflib.get_close_matches(word, known, n=1, cutoff=cutoff)
    close = close or [other for other in known if len(word) > 2 and word in other]
    return f" Did you mean {close[0]}?" if close else ""
