"""`holecard host`: a server for the local network, inside the console."""

import os

import click
from msgspec.structs import replace

from holecard_client.commands.flags import console_flags
from holecard_client.console.controller import Launch
from holecard_client.console.displays.stdio import Printer
from holecard_client.console.local_files import LocalFiles
from holecard_client.console.startup import start
from holecard_client.console.startup.invitation import invite
from holecard_client.console.startup.launcher import Settings, hosted_server, settings_flags
from holecard_client.console.startup.runner import Runner, choose_display_mode
from holecard_client.console.startup.sign_in import Login, choose_name
from holecard_client.console.startup.signals import Signals
from holecard_common.address import Address, parse_address
from holecard_common.commands import Command
from holecard_common.flags import rules_flags
from holecard_common.typed.options import read_season
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules

STORE_FILE = "host.db"
SSH_PORT = 2222
FIRST_SEASON = "Season 1"
_IN_MEMORY = "This game is not saved, and ends when you quit. --store FILE would keep it."


@click.command(
    cls=Command,
    usual="--ssh --public-address --season --name --preset --rule --rules --port "
    "--ssh-port --password-file --store --config --plain --ascii",
)
@click.option(
    "--ssh", is_flag=True, help=f"Let friends play with plain ssh too, on port {SSH_PORT}."
)
@click.option(
    "--open",
    "is_open",
    is_flag=True,
    help="Let in anyone who can reach this machine, with no passphrase.",
)
@click.option(
    "--public-address",
    metavar="HOST[:PORT]",
    help="Where friends who are elsewhere reach this machine. It heads the invitation.",
)
@click.option(
    "--season",
    metavar="NAME",
    help="What your tournaments count towards, from now on. `none` is for this evening alone.  "
    f"[default: the last one, or {FIRST_SEASON}]",
)
@console_flags
@rules_flags
# It trusts no address, since whoever comes through a tunnel seems to come from loopback.
@settings_flags(host="0.0.0.0", operator_key="none", trusted=())
def host(
    settings: Settings,
    rules: Rules,
    ssh: bool,
    is_open: bool,
    public_address: str | None,
    season: str | None,
    name: str | None,
    plain: bool,
    ascii_cards: bool,
) -> None:
    """Run a server for friends on your network, and play on it.

    It shows the command that they type, which holds a passphrase. The game is saved in a file of
    its own, so it goes on where it stopped when you run this again. The rules that you name fill
    in the form for your table.
    """
    if is_open and (settings.password or settings.password_file):
        raise click.UsageError("--open does not go with a password. Leave out one of them.")
    if public_address is not None:
        _public(public_address, settings.port)  # a mistake shows before anything starts
    named = _read_season(season)
    mode = choose_display_mode(plain, ascii_cards)
    ssh_port = settings.ssh_port or (SSH_PORT if ssh else 0)

    async def console(files: LocalFiles, signals: Signals) -> None:
        player = name or files.recall().host_name or await choose_name(files, can_ask=mode.keyboard)
        files.remember(name=player)
        store = settings.store or str(files.folder / STORE_FILE)
        warnings = []
        if not settings.store and not files.can_save():
            store = "memory"
            warnings = [_IN_MEMORY]
        hosted = replace(settings, store=store, ssh_port=ssh_port)
        if named:
            files.remember(season=named)
        usual = files.recall().season or _scheduled_season(settings) or FIRST_SEASON
        counted = usual if named is None else named
        async with hosted_server(hosted, invitation_only=not is_open, season=counted) as server:
            if settings.tls_cert:
                signals.on_hang_up(server.reload_certificate)
            public = _public(public_address, server.listening.port) if public_address else None
            invitation = invite(
                server.listening, server.certificate, ssh_port, server.host_key, public
            )
            for line in invitation.lines():
                Printer().print(line)
            launch = Launch(
                "hosting",
                rules,
                warnings=[*warnings, *server.warnings],
                invitation=invitation,
                issue_token=server.issue_token,
                owner=server,
            )
            login = Login(
                server.own_address,
                player,
                known_as=_known_as(store),
                password=server.password or server.listening.passphrase,
                issue_token=server.issue_token,
            )
            await Runner(login, launch, files, mode, signals).run(None)

    start.run(console)


def _public(typed: str, own_port: int) -> Address:
    try:
        return parse_address(typed, own_port)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--public-address") from None


def _read_season(typed: str | None) -> str | None:
    """None if the flag was left out, and "" for no season."""
    try:
        return None if typed is None else read_season(typed)
    except OptionError as error:
        raise click.BadParameter(str(error), param_hint="--season") from None


def _scheduled_season(settings: Settings) -> str:
    return next((each.season for each in settings.house_tournaments if each.season), "")


def _known_as(store: str) -> str | None:
    """The host's token goes with the store, whose port may change. A URL may hold a password."""
    if store == "memory":
        return None
    return f"host:{store.rpartition('@')[2] if '://' in store else os.path.abspath(store)}"
