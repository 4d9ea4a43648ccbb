"""`holecard-server admin top`: a live screen, or on a pipe a line for each interval."""

import itertools
import os
import sys
import time
from collections.abc import Callable, Iterator

import click

from holecard_common import output
from holecard_server.cli.top.draw import line
from holecard_server.cli.top.watch import Row, Watch


def top(ask: Callable[[int], Row], interval_s: float, count: int | None) -> None:
    """`ask` is given the sample's number, and raises `ClickException`.

    Only the first sample must come, so that a restart of the server can be watched.
    """
    watch = Watch(ask(0))

    def intervals() -> Iterator[None]:
        for number in range(1, count + 1) if count else itertools.count(1):
            time.sleep(interval_s)
            try:
                watch.add(ask(number))
            except click.ClickException as error:
                watch.miss(error.message)
            yield

    try:
        if sys.stdout.isatty() and sys.stdin.isatty() and os.environ.get("TERM") != "dumb":
            from holecard_server.cli.top.screen import show

            show(watch, intervals(), interval_s)
            return
        for _ in intervals():
            click.echo(line(watch))
            if output.failure():
                return
    except KeyboardInterrupt:
        pass  # the usual way to stop it
