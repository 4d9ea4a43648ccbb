"""The flags of `admin top`. What draws it is in `top/`, which a running server never imports."""

import click

from holecard_common.flags import Count, Duration
from holecard_server.cli.admin import ask, subcommand
from holecard_server.cli.admin_link import Target


@subcommand
@click.option(
    "--interval",
    type=Duration(0.1, 3600),
    default=1,
    show_default=True,
    help="The time between samples.",
)
@click.option("--count", type=Count(1), metavar="N", help="Stop after this many.")
def top(target: Target, interval: float, count: int | None) -> None:
    """Watch the server live. On a pipe, print a line for each interval."""
    from holecard_server.cli.top import top

    # The server logs only the request at offset 0, as it does with the pages of a list.
    top(lambda number: ask(target, "top", offset=min(number, 1)).rows[0], interval, count)
