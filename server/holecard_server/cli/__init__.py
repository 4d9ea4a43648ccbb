"""`holecard-server`."""

import asyncio

import click

from holecard_common.commands import Group
from holecard_server import preflight
from holecard_server.cli import admin_club as admin_club  # which adds its commands to `admin`
from holecard_server.cli import admin_past as admin_past
from holecard_server.cli import admin_top as admin_top
from holecard_server.cli.admin import admin
from holecard_server.cli.replay import replay_command
from holecard_server.cli.run import run_until_stopped
from holecard_server.config.flags import rereader, settings_flags
from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError


@click.group(cls=Group, commands=[replay_command, admin])
def main() -> None:
    """The Holecard blackjack server."""


@main.command(
    usual="--check --config --host --port --store --tls-cert --tls-key --password-file "
    "--ssh-port --metrics-port --advertise"
)
@click.option(
    "--check", is_flag=True, help="Check the settings and exit. It is safe beside a live server."
)
@settings_flags()
def run(settings: Settings, check: bool) -> None:
    """Serve tables until SIGINT or SIGTERM. SIGHUP reads the settings again.

    Each flag is also a key in the config file, and a variable: --hold-s is hold_s and
    HOLECARD_HOLD_S.
    """
    try:
        if check:
            asyncio.run(preflight.check(settings, lambda w: click.echo(f"Warning: {w}", err=True)))
            click.echo("The settings are valid.")
            return
        clean_stop = run_until_stopped(settings, rereader())
    except StartupError as error:
        raise click.ClickException(str(error)) from None
    raise SystemExit(not clean_stop)
