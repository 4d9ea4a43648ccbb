"""`holecard stats`: your record."""

import click

from holecard_client.coach.record import Record
from holecard_client.coach.stats import stats_lines
from holecard_common.commands import Command, room
from holecard_common.paths import data_folder
from holecard_protocol.text import clean


@click.command(cls=Command)
def stats() -> None:
    """Show your record: results, your bankroll, accuracy by week, drills and weak hands."""
    record = Record(data_folder(), lambda warning: click.echo(clean(warning), err=True))
    click.echo("\n".join(stats_lines(record.stats(), columns=room())))
