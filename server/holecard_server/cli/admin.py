"""`holecard-server admin`: the operator's end of the ordinary protocol."""

import asyncio
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from holecard_common.commands import Group
from holecard_common.flags import Duration, FilePath, fingerprint_flag
from holecard_protocol import wire
from holecard_protocol.framing import CLIENT_LINE_BYTES
from holecard_protocol.replies import Error, Report
from holecard_protocol.requests import LONGEST_BAN_S, Admin
from holecard_protocol.text import clean
from holecard_server.cli.admin_link import Target, exchange, find_target
from holecard_server.cli.admin_words import LooseCommand
from holecard_server.config import keys
from holecard_server.config.flags import config_flag
from holecard_server.errors import StartupError
from holecard_server.storage.choose import is_postgresql

_WIDEST = 60  # a longer cell pushes its own row along, and no other


@click.group(cls=Group)
def admin() -> None:
    """Look into a running server, and manage it. It needs the operator's key."""


def subcommand(function: Callable[..., None]) -> LooseCommand:
    """A subcommand, with the flags that say which server it is for."""

    @click.option("--server", metavar="ADDRESS", help="Default: where the settings listen.")
    @click.option(
        "--operator-key",
        type=FilePath(readable=False),
        metavar="FILE",
        help="Default: as the settings say.",
    )
    @click.option(
        "--ca", type=FilePath(), metavar="FILE", help="Trust this private certificate authority."
    )
    @fingerprint_flag
    @config_flag
    def run(
        server: str | None,
        operator_key: str | None,
        ca: str | None,
        fingerprint: str | None,
        config: Path | None,
        **rest: Any,
    ) -> None:
        try:
            target = find_target(server, operator_key, ca, fingerprint, config)
        except (ValueError, OSError) as error:
            raise click.UsageError(str(error)) from None
        function(target, **rest)

    command = click.command(function.__name__, cls=LooseCommand, help=function.__doc__)(run)
    admin.add_command(command)
    command.params[:0] = reversed(getattr(function, "__click_params__", []))
    return command


def name_argument(name: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """It may be several words, since a shell splits Jo Ann, even between curly quotes."""
    return click.argument(
        name,
        nargs=-1,
        required=True,
        metavar=name.upper(),
        callback=lambda _context, _argument, words: " ".join(words),
    )


json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_address_flag = click.option("--address", is_flag=True, help="WHO is an IP address or network.")
_for_flag = click.option(
    "--for",
    "for_s",
    type=Duration(0, LONGEST_BAN_S, min_open=True),
    help="How long, such as 30m, 2h or 7d. Default: until you lift it.",
)
_reason_flag = click.option("--reason", metavar="TEXT", default="", help="The player is told this.")


@subcommand
@json_flag
def status(target: Target, as_json: bool) -> None:
    """Show how the server is doing."""
    (row,) = ask(target, "status").rows
    if as_json:
        click.echo(json.dumps(row))
        return
    nodes = row.pop("nodes", None)
    click.echo("\n".join(f"{key:<12} {_cell(value)}" for key, value in row.items()))
    if nodes:
        click.echo()
        print_columns(nodes)


@subcommand
@json_flag
def tables(target: Target, as_json: bool) -> None:
    """List every table, unlisted ones too."""
    show_rows(target, "tables", as_json)


@subcommand
@json_flag
def tournaments(target: Target, as_json: bool) -> None:
    """List every tournament that has not ended, unlisted ones too."""
    show_rows(target, "tournaments", as_json)


@subcommand
@click.option("--recent", is_flag=True, help="List those who have left instead, or were banned.")
@json_flag
def players(target: Target, recent: bool, as_json: bool) -> None:
    """List who is connected."""
    if recent:
        show_rows(target, "recent", as_json, none="Nobody has left lately.")
    else:
        show_rows(target, "players", as_json)


@subcommand
@json_flag
def bans(target: Target, as_json: bool) -> None:
    """List the banned names and addresses."""
    show_rows(target, "bans", as_json)


@subcommand
@json_flag
def mutes(target: Target, as_json: bool) -> None:
    """List the muted names."""
    show_rows(target, "mutes", as_json)


@subcommand
@click.argument("text", nargs=-1, required=True)
def announce(target: Target, text: tuple[str, ...]) -> None:
    """Tell TEXT to everyone who is connected."""
    _tell(target, "announce", " ".join(text))


@subcommand
@click.argument("code")
@click.option("--reset", is_flag=True, help="Forget a house table's stacks, which else come back.")
def close(target: Target, code: str, reset: bool) -> None:
    """Close the table with this CODE once its round is settled, or cancel that tournament."""
    _tell(target, "close", code, reset=reset)


@subcommand
@name_argument("name")
@_reason_flag
def kick(target: Target, name: str, reason: str) -> None:
    """Remove NAME from their table, whichever it is."""
    _tell(target, "kick", name, reason=reason)


@subcommand
@name_argument("name")
@_for_flag
@_reason_flag
def mute(target: Target, name: str, for_s: float | None, reason: str) -> None:
    """Stop NAME from chatting anywhere on the server."""
    _tell(target, "mute", name, for_s=for_s, reason=reason)


@subcommand
@name_argument("name")
def unmute(target: Target, name: str) -> None:
    """Let NAME chat again."""
    _tell(target, "unmute", name)


@subcommand
@name_argument("who")
@_address_flag
@_for_flag
@_reason_flag
def ban(target: Target, who: str, address: bool, for_s: float | None, reason: str) -> None:
    """Disconnect a name, or an address, free its seat and keep it out."""
    _tell(target, "ban", who, address=address, for_s=for_s, reason=reason)


@subcommand
@name_argument("who")
@_address_flag
def unban(target: Target, who: str, address: bool) -> None:
    """Let a banned name or address in again."""
    _tell(target, "unban", who, address=address)


@subcommand
@name_argument("name")
def token(target: Target, name: str) -> None:
    """Print a fresh token for NAME. They are signed out, and the old one stops working."""
    _tell(target, "token", name)


@subcommand
@click.argument("file", type=FilePath(readable=False))
def backup(target: Target, file: str) -> None:
    """Have the server copy its store to a new FILE on its own machine."""
    _tell(target, "backup", os.path.abspath(file))


@admin.command()
@click.argument("source", type=FilePath(), metavar="FROM")
@click.argument("target", metavar="TO")
def copy(source: str, target: str) -> None:
    """Copy a stopped server's SQLite file into an empty PostgreSQL database.

    TO is a postgresql:// URL. Its password may be in PGPASSWORD or ~/.pgpass instead.
    """
    try:
        if "://" in source or not is_postgresql(target):
            raise click.UsageError("FROM is a SQLite file, and TO is a postgresql:// URL.")
        from holecard_server.cluster.copy import copy_store

        counts = asyncio.run(copy_store(Path(source), target))
    except StartupError as error:
        raise click.ClickException(str(error)) from None
    click.echo("Copied " + ", ".join(f"{what}: {n:,}" for what, n in counts.items()) + ".")


def ask(target: Target, command: Any, argument: str = "", **fields: Any) -> Report:
    try:
        key = keys.read_operator_key(target.key_file)
        line = wire.encode(Admin(key, command, argument, **fields))
    except StartupError as error:
        raise click.ClickException(str(error)) from None
    except UnicodeError:
        raise click.UsageError("What you gave is not valid UTF-8.") from None
    if len(line) > CLIENT_LINE_BYTES + 1:
        raise click.UsageError(f"That is too long: a command may be {CLIENT_LINE_BYTES:,} bytes.")
    reply = exchange(target, key, line)
    if isinstance(reply, Report):
        return reply
    if isinstance(reply, Error):
        raise click.ClickException(clean(reply.message))
    raise click.ClickException(
        f"{target.address} gave no answer. If it uses TLS, put tls:// first."
    )


def _tell(target: Target, command: str, argument: str, **fields: Any) -> None:
    click.echo(clean(ask(target, command, argument, **fields).message))


def all_rows(target: Target, command: str, argument: str = "") -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    while (page := ask(target, command, argument, offset=len(rows))).rows:
        rows += page.rows
        if len(rows) >= page.total:
            break
    return rows


def show_rows(
    target: Target, command: str, as_json: bool, argument: str = "", *, none: str = ""
) -> None:
    rows = all_rows(target, command, argument)
    if as_json or not rows:
        click.echo(json.dumps(rows) if as_json else none or f"No {command}.")
    else:
        print_columns(rows)


def print_columns(rows: list[dict[str, Any]]) -> None:
    from wcwidth import wcswidth  # its tables would cost every server 2 MB

    cells = [[key.upper() for key in rows[0]], *([_cell(v) for v in row.values()] for row in rows)]
    widths = [min(max(map(wcswidth, column)), _WIDEST) for column in zip(*cells, strict=True)]
    for line in cells:
        padded = (cell + " " * (w - wcswidth(cell)) for cell, w in zip(line, widths, strict=True))
        click.echo("  ".join(padded).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else clean(str(value))
