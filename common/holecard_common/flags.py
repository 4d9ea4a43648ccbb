"""What the three command lines share: the kinds of value, and naming rules."""

import contextlib
import functools
import math
import sys
from collections.abc import Callable
from typing import Any, BinaryIO

import click

from holecard_common.address import Address, parse_address
from holecard_common.paths import is_url, read_path
from holecard_common.tls import read_fingerprint
from holecard_common.typed.numerals import NumeralError, read_amount, read_decimal, read_seconds
from holecard_common.typed.rule_names import is_rule, read_rules, read_shorthand
from holecard_protocol.options import OptionError
from holecard_protocol.rules import PRESETS, Rules, make_rules


class _AsWritten:
    """Mixed into one of click's types, to read a value as people write it."""

    def read(self, text: str) -> object:
        raise NotImplementedError

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            plain = self.read(value) if isinstance(value, str) else value
        except (NumeralError, OptionError) as error:
            raise click.BadParameter(str(error), ctx, param) from None
        return super().convert(plain, param, ctx)  # type: ignore[misc]


class Duration(_AsWritten, click.FloatRange):
    """Seconds, from `90`, `30s`, `10m` or `1h30m`. It takes the arguments of `click.FloatRange`."""

    name = "duration"

    def read(self, text: str) -> float:
        return read_seconds(text)


class Count(_AsWritten, click.IntRange):
    """A whole number, from `1000`, `1,000`, `1k` or `1e6`. Its arguments are `click.IntRange`'s."""

    name = "number"

    def read(self, text: str) -> int:
        return read_amount(text)


class Number(_AsWritten, click.FloatRange):
    """A finite number, from `0.5`, `0,5` or `1,000`. Its arguments are `click.FloatRange`'s."""

    name = "number"

    def read(self, text: str) -> float:
        if math.isinf(number := float(read_decimal(text))):
            raise NumeralError(f"{text} is too large.")
        return number


class Money(Number):
    """Also `$25` and `10k`."""

    def read(self, text: str) -> float:
        with contextlib.suppress(NumeralError):
            return read_amount(text)
        return super().read(text.strip("$€£ "))  # it may have cents


class _Expanded(_AsWritten):
    def read(self, text: str) -> str:
        return text if text in ("", "-") or is_url(text) else read_path(text)


class FilePath(_Expanded, click.Path):
    """`click.Path`, with `~` and variables expanded. A URL is left as it is."""


class OpenFile(_Expanded, click.File):
    """`click.File`, with `~` and variables expanded."""

    def read(self, text: str) -> str:
        if text == "-" and sys.stdin is None:
            raise OptionError("Standard input is closed.")
        return super().read(text)


def fingerprint_flag(command: Callable[..., Any]) -> Callable[..., Any]:
    def read(_context: click.Context, _option: object, text: str | None) -> str | None:
        try:
            return None if text is None else read_fingerprint(text)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    text = "Trust the server's certificate if it has this fingerprint, and no other."
    return click.option("--fingerprint", metavar="SHA256:...", callback=read, help=text)(command)


def address_argument(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the optional `ADDRESS [PORT]`, and passes the command an `Address` or None."""

    def read(_context: click.Context, _argument: object, words: tuple[str, ...]) -> Address | None:
        try:
            return parse_address(" ".join(words)) if words else None
        except ValueError as error:
            raise click.UsageError(str(error)) from None

    return click.argument("address", nargs=-1, metavar="[ADDRESS [PORT]]", callback=read)(command)


def rules_flags(
    command: Callable[..., Any],
    settle: Callable[[dict[str, Any], str], Rules] = lambda values, _: make_rules(values),
) -> Callable[..., Any]:
    """Adds `--preset`, `--rules` and `--rule`, and passes the command their `rules`.

    `settle` makes those from the values that were named, and the words that named them.
    """

    @click.option("--preset", metavar="NAME", help=f"Start from: {', '.join(PRESETS)}.")
    @click.option("--rules", "toml", type=OpenFile("rb"), metavar="FILE", help="Rules in TOML.")
    @click.option(
        "--rule",
        "pairs",
        multiple=True,
        metavar="KEY=VALUE",
        help="Set a rule, or name it in shorthand: H17, DAS, LS, 6:5, 2D. Repeatable.",
    )
    @functools.wraps(command)
    def with_rules(
        *args: Any, preset: str | None, toml: BinaryIO | None, pairs: tuple[str, ...], **rest: Any
    ) -> Any:
        try:
            rules = settle(*_named_rules(preset, toml, pairs))
        except OptionError as error:
            raise click.UsageError(str(error)) from None
        return command(*args, rules=rules, **rest)

    return with_rules


def _named_rules(
    preset: str | None, file: BinaryIO | None, pairs: tuple[str, ...]
) -> tuple[dict[str, Any], str]:
    in_file: dict[str, Any] = {}
    values = {} if preset is None else read_rules({"preset": preset})
    if file:
        from holecard_common.files import read_small, read_toml  # off the way to the first hand

        try:
            in_file = read_toml(read_small(file), is_rule)
            values |= read_rules(in_file)
        except OptionError as error:
            raise OptionError(f"{file.name}: {error}") from None
        except OSError as error:
            raise OptionError(f"{file.name}: {error.strerror}.") from None
    for words in pairs:
        values |= read_shorthand(words)
    return values, " ".join([*in_file, *pairs])
