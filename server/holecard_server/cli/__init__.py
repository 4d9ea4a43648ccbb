"""`holecard-server`."""

import click

from holecard_protocol.flags import CONTEXT, version_flag
from holecard_server.cli.admin import admin
from holecard_server.cli.replay import replay_command
from holecard_server.cli.run import run_until_stopped
from holecard_server.config.flags import settings_flags
from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError


@click.group(context_settings=CONTEXT, commands=[replay_command, admin])
@version_flag
def main() -> None:
    """The Holecard blackjack server."""


@main.command()
@settings_flags()
@version_flag
def run(settings: Settings) -> None:
    """Serve tables until SIGINT or SIGTERM.

    Each flag is also a key in the config file, and a variable: --hold-s is hold_s and
    HOLECARD_HOLD_S.
    """
    try:
        clean_stop = run_until_stopped(settings)
    except StartupError as error:
        raise click.ClickException(str(error)) from None
    raise SystemExit(not clean_stop)
