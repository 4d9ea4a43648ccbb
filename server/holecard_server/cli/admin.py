"""`holecard-server admin`: the operator's end of the ordinary protocol."""

import asyncio
import json
import os
import socket
import ssl
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click

from holecard_common.address import Address, parse_address
from holecard_common.commands import Group
from holecard_common.flags import Duration, FilePath
from holecard_protocol import wire
from holecard_protocol.errors import Refusal
from holecard_protocol.framing import CLIENT_LINE_BYTES, SERVER_LINE_BYTES
from holecard_protocol.replies import Error, Report
from holecard_protocol.requests import LONGEST_BAN_S, Admin
from holecard_protocol.text import clean, name_digest
from holecard_server.config import keys
from holecard_server.config.flags import config_flag
from holecard_server.config.sources import gather
from holecard_server.errors import StartupError
from holecard_server.net import operator_socket
from holecard_server.storage.choose import is_postgresql

_WAIT_S = 60.0  # a backup may take a while
_WIDEST = 60  # a longer cell pushes its own row along, and no other
_NO_CHECK_TIME = 0x200000  # OpenSSL's X509_V_FLAG_NO_CHECK_TIME
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}


class _TooLong(click.UsageError):
    pass


class _Target(NamedTuple):
    address: Address
    key_file: Path
    tls: ssl.SSLContext | None


@click.group(cls=Group)
def admin() -> None:
    """Look into a running server, and manage it. It needs the operator's key."""


def _command(function: Callable[..., None]) -> click.Command:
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
    @config_flag
    def run(
        server: str | None,
        operator_key: str | None,
        ca: str | None,
        config: Path | None,
        **rest: Any,
    ) -> None:
        try:
            target = _target(server, operator_key, ca, config)
        except (ValueError, OSError) as error:
            raise click.UsageError(str(error)) from None
        function(target, **rest)

    command = admin.command(function.__name__, help=function.__doc__)(run)
    command.params[:0] = reversed(getattr(function, "__click_params__", []))
    return command


def _name_argument(name: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """It may be several words, since a shell splits Jo Ann, even between curly quotes."""
    return click.argument(
        name,
        nargs=-1,
        required=True,
        metavar=name.upper(),
        callback=lambda _context, _argument, words: " ".join(words),
    )


_json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_address_flag = click.option("--address", is_flag=True, help="WHO is an IP address or network.")
_for_flag = click.option(
    "--for",
    "for_s",
    type=Duration(0, LONGEST_BAN_S, min_open=True),
    help="How long, such as 30m, 2h or 7d. Default: until you lift it.",
)
_reason_flag = click.option("--reason", metavar="TEXT", default="", help="The player is told this.")


@_command
@_json_flag
def status(target: _Target, as_json: bool) -> None:
    """Show how the server is doing."""
    (row,) = _ask(target, "status").rows
    if as_json:
        click.echo(json.dumps(row))
        return
    nodes = row.pop("nodes", None)
    click.echo("\n".join(f"{key:<12} {_cell(value)}" for key, value in row.items()))
    if nodes:
        click.echo()
        _print_columns(nodes)


@_command
@_json_flag
def tables(target: _Target, as_json: bool) -> None:
    """List every table, unlisted ones too."""
    _show_rows(target, "tables", as_json)


@_command
@_json_flag
def tournaments(target: _Target, as_json: bool) -> None:
    """List every tournament that has not ended, unlisted ones too."""
    _show_rows(target, "tournaments", as_json)


@_command
@_json_flag
def players(target: _Target, as_json: bool) -> None:
    """List who is connected."""
    _show_rows(target, "players", as_json)


@_command
@_json_flag
def bans(target: _Target, as_json: bool) -> None:
    """List the banned names and addresses."""
    _show_rows(target, "bans", as_json)


@_command
@_json_flag
def mutes(target: _Target, as_json: bool) -> None:
    """List the muted names."""
    _show_rows(target, "mutes", as_json)


@_command
@click.argument("text", nargs=-1, required=True)
def announce(target: _Target, text: tuple[str, ...]) -> None:
    """Tell TEXT to everyone who is connected."""
    _tell(target, "announce", " ".join(text))


@_command
@click.argument("code")
def close(target: _Target, code: str) -> None:
    """Close the table with this CODE once its round is settled, or cancel that tournament."""
    _tell(target, "close", code)


@_command
@_name_argument("name")
@_reason_flag
def kick(target: _Target, name: str, reason: str) -> None:
    """Remove NAME from their table, whichever it is."""
    _tell(target, "kick", name, reason=reason)


@_command
@_name_argument("name")
@_for_flag
@_reason_flag
def mute(target: _Target, name: str, for_s: float | None, reason: str) -> None:
    """Stop NAME from chatting anywhere on the server."""
    _tell(target, "mute", name, for_s=for_s, reason=reason)


@_command
@_name_argument("name")
def unmute(target: _Target, name: str) -> None:
    """Let NAME chat again."""
    _tell(target, "unmute", name)


@_command
@_name_argument("who")
@_address_flag
@_for_flag
@_reason_flag
def ban(target: _Target, who: str, address: bool, for_s: float | None, reason: str) -> None:
    """Disconnect a name, or an address, free its seat and keep it out."""
    command = "ban_on_terms" if for_s or reason else "ban"
    _tell(target, command, who, address=address, for_s=for_s, reason=reason)


@_command
@_name_argument("who")
@_address_flag
def unban(target: _Target, who: str, address: bool) -> None:
    """Let a banned name or address in again."""
    try:
        _tell(target, "unban", who, address=address)
    except _TooLong:  # an older server stored names of any length, and NFKC made them longer
        _tell(target, "unban", name_digest(who), address=address)


@_command
@_name_argument("name")
def token(target: _Target, name: str) -> None:
    """Print a fresh token for NAME. The old one stops working."""
    _tell(target, "token", name)


@_command
@click.argument("file", type=FilePath(readable=False))
def backup(target: _Target, file: str) -> None:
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


def _target(server: str | None, key: str | None, ca: str | None, config: Path | None) -> _Target:
    needed = [] if server else ["host", "port", "tls_cert"]
    settings = gather({}, config, os.environ, {}, only=needed if key else [*needed, "operator_key"])
    own = Address(
        _LOOPBACK.get(settings.host, settings.host), settings.port, bool(settings.tls_cert)
    )
    address = parse_address(server) if server else own
    tls = ssl.create_default_context(cafile=ca) if address.tls else None
    if tls and not server and not ca:
        # Its public name is not the one dialled here, so trust the very certificate that it serves.
        tls = _trusting_only(settings.tls_cert)
    return _Target(address, keys.operator_key_path(key or settings.operator_key), tls)


def _trusting_only(certificate: str) -> ssl.SSLContext:
    """Even once it has expired, which is when the operator most needs to get in."""
    try:
        tls = ssl.create_default_context(cafile=certificate)
    except OSError as error:
        reason = "it holds none" if isinstance(error, ssl.SSLError) else error.strerror
        raise ValueError(f"Cannot read the certificate in {certificate}: {reason}.") from None
    tls.check_hostname = False
    tls.verify_flags = ssl.VerifyFlags(ssl.VERIFY_X509_PARTIAL_CHAIN | _NO_CHECK_TIME)
    return tls


def _ask(target: _Target, command: Any, argument: str = "", **fields: Any) -> Report:
    try:
        key = keys.read_operator_key(target.key_file)
        line = wire.encode(Admin(key, command, argument, **fields))
    except StartupError as error:
        raise click.ClickException(str(error)) from None
    except UnicodeError:
        raise click.UsageError("What you gave is not valid UTF-8.") from None
    if len(line) > CLIENT_LINE_BYTES + 1:
        raise _TooLong(f"That is too long: a command may be {CLIENT_LINE_BYTES:,} bytes.")
    try:
        link = operator_socket.connect(key, *target.address[:2], _WAIT_S)
        link = link or socket.create_connection(target.address[:2], _WAIT_S)
        if target.tls:
            link = target.tls.wrap_socket(link, server_hostname=target.address.host)
        with link, link.makefile("rb") as lines:
            link.sendall(line)
            reply = wire.from_server(lines.readline(SERVER_LINE_BYTES + 1).removesuffix(b"\n"))
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        pinned = target.tls and not target.tls.check_hostname
        if pinned and isinstance(error, ssl.SSLCertVerificationError):
            reason = "its certificate is not the one in tls_cert. If that is new, send it SIGHUP"
        raise click.ClickException(f"Cannot reach {target.address}: {reason}.") from None
    except Refusal:
        reply = None
    if isinstance(reply, Report):
        return reply
    if isinstance(reply, Error) and reply.code == "bad_message" and "`$.command`" in reply.message:
        raise click.ClickException(
            f"{target.address} runs an older Holecard, which has no kick, mute, --for or --reason. "
            "Nothing has changed."
        )
    if isinstance(reply, Error):
        raise click.ClickException(clean(reply.message))
    raise click.ClickException(
        f"{target.address} gave no answer. If it uses TLS, put tls:// first."
    )


def _tell(target: _Target, command: str, argument: str, **fields: Any) -> None:
    click.echo(clean(_ask(target, command, argument, **fields).message))


def _show_rows(target: _Target, command: str, as_json: bool) -> None:
    rows: list[dict[str, Any]] = []
    while (page := _ask(target, command, offset=len(rows))).rows:
        rows += page.rows
        if len(rows) >= page.total:
            break
    if as_json or not rows:
        click.echo(json.dumps(rows) if as_json else f"No {command}.")
    else:
        _print_columns(rows)


def _print_columns(rows: list[dict[str, Any]]) -> None:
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
