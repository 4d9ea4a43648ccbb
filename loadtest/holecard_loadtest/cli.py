"""`holecard-loadtest`."""

import click

from holecard_common.commands import Group
from holecard_loadtest.edge.command import simulate
from holecard_loadtest.run.command import run


@click.group(cls=Group, commands=[run, simulate])
def main() -> None:
    """Put a Holecard server under load and faults, or measure a game by playing it."""
