"""Which words of an `admin` command are the name, when nothing is in quotes.

A shell splits `ban Jo Ann --for 7 days` at each space, and click would give `--for` only the 7.
"""

import itertools
import re

import click

from holecard_common.commands import Command
from holecard_common.typed.numerals import looks_like_time
from holecard_common.typed.options import QUOTES
from holecard_common.typed.starts import TIME_WORD


class LooseCommand(Command):
    """A command whose flags that take a name, a time or a reason may have several words."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, self._joined(args))
        except click.NoSuchOption as error:
            takes_words = any(param.nargs == -1 for param in self.params)
            if not takes_words or error.possibilities:
                raise
            raise click.UsageError(
                f"{error.format_message().rstrip('.')}. For a name or text that starts with -, "
                f"put -- first, after any flags: {ctx.command_path} -- -=Ace=-",
                ctx,
            ) from None

    def _joined(self, args: list[str]) -> list[str]:
        flags = (param for param in self.params if isinstance(param, click.Option))
        with_values = {name for flag in flags if not flag.is_flag for name in flag.opts}
        count_words = _words_in_schedule if self.name == "schedule" else _words_of_value
        joined: list[str] = []
        has_name = False
        rest = list(args)
        while rest and rest[0] != "--":
            word = rest.pop(0)
            flag, equals, value = word.partition("=")
            if flag not in with_values or not (equals or rest):
                has_name |= not word.startswith("-")
                joined.append(word)
                continue
            value = value if equals else rest.pop(0)
            after = list(itertools.takewhile(lambda word: not re.match("--|-h$", word), rest))
            more = count_words(flag, value, after, has_name)
            joined += [flag, " ".join([value, *after[:more]])]
            del rest[:more]
        return joined + rest


def _words_of_value(flag: str, value: str, after: list[str], has_name: bool) -> int:
    """How many of the words after a flag's value are a part of it."""
    if has_name and flag in ("--for", "--reason"):
        return len(after)
    if flag in ("--player", "--since"):
        return len(after)
    if flag == "--for":
        counts = range(min(len(after), 20), 0, -1)
        return next((n for n in counts if looks_like_time(" ".join([value, *after[:n]]))), 0)
    return 0


def _words_in_schedule(flag: str, value: str, after: list[str], has_name: bool) -> int:
    """The same for `schedule`, where nearly any value may have several words."""
    if has_name:
        return len(after)
    goes_on = re.compile(rf" {TIME_WORD}(?![^ ,])", re.IGNORECASE)
    is_whole = flag == "--starts" and not goes_on.match(" ".join([value, *after]), len(value))
    if len(after) > 1 and not is_whole and after[0][:1] not in QUOTES:
        raise click.UsageError(
            f"It is not clear where the value of {flag} ends. Put the name first, or use quotes."
        )
    return 0
