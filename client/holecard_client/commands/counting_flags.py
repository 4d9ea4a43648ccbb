"""The flags that say how someone counts and plays."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, get_args

import click

from holecard_client.counting.counts import COUNTS, DecksLeft, read_count
from holecard_client.counting.indices import LIST_NAMES, IndexList, list_named, read_indices
from holecard_client.odds.by_chart import Chart
from holecard_client.odds.own_chart.reader import read_chart
from holecard_common.files import decode_text, read_small
from holecard_common.flags import OpenFile
from holecard_common.paths import read_path
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules

T = TypeVar("T")


def read_by(
    reader: Callable[[str], T],
) -> Callable[[click.Context, click.Parameter, Any], T | None]:
    """A flag's callback, from a function that reads text and raises `OptionError`."""

    def callback(_context: click.Context, _flag: click.Parameter, text: str | None) -> T | None:
        try:
            return None if text is None else reader(text)
        except OptionError as error:
            raise click.BadParameter(str(error)) from None

    return callback


def read_file(path: str, reader: Callable[[str], T], flag: str) -> T:
    """What `reader` makes of the file that a flag names. `-` is standard input."""
    try:
        file = OpenFile("rb").convert(path, None, click.get_current_context())
        return reader(decode_text(read_small(file)))
    except (OptionError, OSError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise click.BadParameter(f"{path}: {reason}", param_hint=flag) from None
    except click.BadParameter as error:
        raise click.BadParameter(error.message, param_hint=flag) from None


def own_chart(path: str | None, rules: Rules) -> Chart | None:
    """The chart that `--chart` names, if it was given."""
    if path is None:
        return None
    return read_file(path, lambda text: read_chart(text, rules), "--chart")


def named_or_listed(text: str) -> str | IndexList:
    """One of `LIST_NAMES`, or the list in a file."""
    if name := list_named(text):
        return name
    if text != "-" and not os.path.exists(read_path(text)):
        raise OptionError(f"{text!r:.60} is no file, and is not one of {', '.join(LIST_NAMES)}.")
    return read_file(text, read_indices, "--indices")


def count_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes the command `count` and `decks_left`."""
    count = click.option(
        "--count",
        default="hi-lo",
        metavar="COUNT",
        callback=read_by(read_count),
        help=f"{', '.join(COUNTS)}, or ten tags from A to T.  [default: hi-lo]",
    )
    decks_left = click.option(
        "--decks-left",
        type=click.Choice(get_args(DecksLeft), case_sensitive=False),
        default="half",
        metavar="HOW",
        help="Judge them as exact, half or whole.  [default: half]",
    )
    return count(decks_left(command))
