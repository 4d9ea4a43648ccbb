"""`holecard-loadtest`."""

import click

from holecard_common.flags import CONTEXT, version_flag
from holecard_loadtest.edge.command import simulate
from holecard_loadtest.run.command import run


@click.group(context_settings=CONTEXT, commands=[run, simulate])
@version_flag
def main() -> None:
    """Put a Holecard server under load and faults, or measure a game by playing it."""
