"""The `holecard` command."""

import importlib

import click
from click.core import ParameterSource

from holecard_client.commands.flags import console_flags
from holecard_common.address import Address
from holecard_common.commands import INTERRUPTED, Group
from holecard_common.flags import (
    FilePath,
    address_argument,
    fingerprint_flag,
    rules_flags,
)
from holecard_protocol.rules import Rules

# Loaded when asked for, so that numpy and the like never delay the first hand.
_LAZY = {
    "drill": "holecard_client.commands.drill",
    "host": "holecard_client.commands.host",
    "indices": "holecard_client.commands.indices",
    "odds": "holecard_client.commands.odds",
    "review": "holecard_client.commands.review",
    "simulate": "holecard_client.commands.simulate",
    "stats": "holecard_client.commands.stats",
    "verify": "holecard_client.commands.verify",
}


class _Holecard(Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # click would exit with 1, which means a refusal
            ctx.exit(INTERRUPTED)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *_LAZY])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _LAZY:
            return super().get_command(ctx, cmd_name)
        command: click.Command = getattr(importlib.import_module(_LAZY[cmd_name]), cmd_name)
        return command


@click.group(
    "holecard",
    cls=_Holecard,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
)
@click.option(
    "--mode",
    type=click.Choice(["free", "credits"], case_sensitive=False),
    help="Free Play, or for the credits of a bankroll that lasts. It is remembered.",
)
@console_flags
@rules_flags
def main(rules: Rules, mode: str | None, name: str | None, plain: bool, ascii_cards: bool) -> None:
    """Blackjack in the terminal. With no command, it deals you a hand at once."""
    context = click.get_current_context()
    given = [
        option.opts[0]
        for option in context.command.params
        if context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
    ]
    if command := context.invoked_subcommand:
        if given:
            raise click.UsageError(f"Write {given[0]} after {command}, not before it.")
        return
    from holecard_client.console.startup import runner, start

    named = None if {"--preset", "--rules", "--rule"}.isdisjoint(given) else rules
    start.solo(named, mode, name, runner.choose_display_mode(plain, ascii_cards))


@main.command()
@address_argument
@click.option("--table", metavar="CODE", help="Go straight to this table.")
@click.option("--watch", is_flag=True, help="Watch that table, and take no seat.")
@click.option(
    "--ca",
    type=FilePath(exists=True, dir_okay=False),
    metavar="FILE",
    help="Trust the certificates that this authority signed.",
)
@fingerprint_flag
@console_flags
def connect(
    address: Address | None,
    table: str | None,
    watch: bool,
    ca: str | None,
    fingerprint: str | None,
    name: str | None,
    plain: bool,
    ascii_cards: bool,
) -> None:
    """Play on a server.

    ADDRESS is as the invitation gives it, or host, host:port or [::1]:port. Without one, you choose
    among the servers that you have played on. A link to another machine is encrypted. With tls://
    first, an authority must have signed its certificate.

    If the server asks for a password, HOLECARD_PASSWORD gives it, or else you are asked.
    """
    if watch and not table:
        raise click.UsageError("--watch needs --table CODE. In the lobby, w watches a table.")
    from holecard_client.console.startup import runner, start

    mode = runner.choose_display_mode(plain, ascii_cards)
    start.connect(address, name, table, watch, ca, fingerprint, mode)


if __name__ == "__main__":
    main()
