"""Reads the keys and values of options as people type them. The protocol checks the result."""

import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_origin

from holecard_common.typed.numerals import (
    NumeralError,
    read_amount,
    read_bytes,
    read_decimal,
    read_number,
    read_seconds,
)
from holecard_protocol.options import Option, OptionError, fold, nearest
from holecard_protocol.text import TABLE_NAME_CHARS, clean

QUOTES = "\"'“”„‘’«»「」＂"
_YES = {"yes", "y", "on", "true", "1", "enabled", "allowed"}
_NO = {"no", "n", "off", "false", "none", "0", "disabled"}


def read_value(option: Option, value: object) -> Any:
    """An option's value, from the way a person typed it. Raises `OptionError`."""
    if option.type is str:
        if not isinstance(value, str):  # 1_000 or true: what was typed is lost by now
            raise OptionError(f"{option.key} takes text: put its value in quotes.")
        return value
    word = unquoted(value)
    if option.type is bool and (switch := read_switch(word)) is not None:
        return switch
    if get_origin(option.type) is Literal:
        for choice in option.values:
            if (
                bare(str(choice)) == bare(word).removesuffix(".")
                or {str(choice), fold(word)} <= _NO
            ):
                return choice
    elif option.type in (int, float):
        value = 0 if fold(word) in _NO else _number(option, word, value)
    return option.check(value)


def _number(option: Option, word: str, value: object) -> float:
    try:
        if option.is_duration:
            return read_seconds(word)
        if option.is_size:
            return read_bytes(word)
        if option.type is int and (option.limits.le or 1000) >= 1000:  # where 1.000 is in doubt
            return read_amount(word)
        return float(read_decimal(word) if option.type is float else read_number(word))
    except NumeralError as error:
        if not any(map(str.isdecimal, word)):
            raise option.refusal(value) from None
        raise OptionError(f"{option.key} cannot be {word!r:.60}: {error}") from None


def unquoted(value: object) -> str:
    """A value as text, without the spaces and quotes around it."""
    return str(value).strip().strip(f"{QUOTES} ")


def read_season(typed: str) -> str:
    """A season's name, or "" for none. Raises `OptionError`."""
    if len(name := clean(unquoted(typed))) > TABLE_NAME_CHARS:
        raise OptionError(f"A season's name may have {TABLE_NAME_CHARS} characters.")
    return "" if name.lower() in ("none", "no", "off") else name


def read_switch(value: object) -> bool | None:
    """Yes or no, in any of their spellings. None if it is neither."""
    word = fold(unquoted(value)).removesuffix(".")
    return word in _YES if word in _YES | _NO else None


@functools.lru_cache(maxsize=256)  # each key that is read is held against every option's
def bare(word: str) -> str:
    """What the spellings of a key or a choice have in common: `6 to 5` is `6:5`."""
    return re.sub(r"_?(?:to|[:/])_?(?=\d)", "_", fold(word)).replace("_", "")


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
        exact[option.key] = read_value(option, value)
    return exact
