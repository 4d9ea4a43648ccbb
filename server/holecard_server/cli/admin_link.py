"""How `admin` reaches its server. The key is sent only once it is known who will get it."""

import os
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import click

from holecard_common.address import Address, parse_address
from holecard_common.tls import fingerprint_of, unverified
from holecard_protocol import wire
from holecard_protocol.errors import Refusal
from holecard_protocol.framing import SERVER_LINE_BYTES
from holecard_protocol.replies import Error
from holecard_protocol.requests import Ping
from holecard_server.config import keys
from holecard_server.config.certificate import fingerprint_in
from holecard_server.config.sources import gather
from holecard_server.net import operator_socket

_WAIT_S = 60.0  # a backup may take a while
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1", "all": "127.0.0.1"}
_NOT_NAMED = "its certificate is not the one that --fingerprint names"
_NOT_OWN = "its certificate is not the one in tls_cert. If that is new, send it SIGHUP"


class Target(NamedTuple):
    address: Address
    key_file: Path
    ca: str | None
    fingerprint: str | None
    mismatch: str  # what it means if the server shows another


def find_target(
    server: str | None,
    key: str | None,
    ca: str | None,
    fingerprint: str | None,
    config: Path | None,
) -> Target:
    """Raises `ValueError`."""
    needed = [] if server else ["host", "port", "tls_cert"]
    settings = gather({}, config, os.environ, {}, only=needed if key else [*needed, "operator_key"])
    host = _LOOPBACK.get(settings.host, settings.host)
    own = Address(host, settings.port, tls=bool(settings.tls_cert and ca))
    key_file = keys.operator_key_path(key or settings.operator_key)
    if settings.tls_cert and not (ca or fingerprint):
        # Its public name is not the one dialled here, so trust the very certificate that it serves,
        # even once that has expired, which is when the operator most needs to get in.
        return Target(own, key_file, None, _fingerprint_of_file(settings.tls_cert), _NOT_OWN)
    return Target(parse_address(server) if server else own, key_file, ca, fingerprint, _NOT_NAMED)


def exchange(target: Target, key: str, line: bytes) -> object:
    """The answer to `line`, or None if it makes no sense."""
    try:
        with _connect(target, key) as link:
            return _ask(link, line)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        if isinstance(error, ssl.SSLCertVerificationError):
            reason = (
                f"certificate verify failed ({error.verify_message}), so the key was not sent. "
                "Give --ca, or --fingerprint with the one that `admin status` shows on its machine"
            )
        raise click.ClickException(f"Cannot reach {target.address}: {reason}.") from None


@contextmanager
def _connect(target: Target, key: str) -> Iterator[socket.socket]:
    address = target.address
    private = operator_socket.connect(key, address.host, address.port, _WAIT_S)
    if not (address.tls or target.fingerprint) and (private or _takes_plain(address)):
        with private or socket.create_connection(address[:2], _WAIT_S) as link:
            yield link
        return
    with private or socket.create_connection(address[:2], _WAIT_S) as plain:
        pinned = target.fingerprint and not address.tls
        context = unverified() if pinned else ssl.create_default_context(cafile=target.ca)
        with context.wrap_socket(plain, server_hostname=address.host) as link:
            shown = fingerprint_of(link.getpeercert(binary_form=True) or b"")
            if target.fingerprint and shown != target.fingerprint:
                raise ConnectionError(target.mismatch)
            yield link


def _takes_plain(address: Address) -> bool:
    """Even a port on loopback may lead to another machine, so the server is asked first."""
    if not (address.is_loopback or address.plain):
        return False
    with socket.create_connection(address[:2], _WAIT_S) as link:
        reply = _ask(link, wire.encode(Ping()))
    return isinstance(reply, Error) and reply.code == "hello_first"


def _ask(link: socket.socket, line: bytes) -> object:
    link.sendall(line)
    with link.makefile("rb") as lines:
        try:
            return wire.from_server(lines.readline(SERVER_LINE_BYTES + 1).removesuffix(b"\n"))
        except Refusal:
            return None


def _fingerprint_of_file(path: str) -> str:
    try:
        if fingerprint := fingerprint_in(Path(path).read_bytes()):
            return fingerprint
        reason = "it holds none"
    except OSError as error:
        reason = str(error.strerror)
    raise ValueError(f"Cannot read the certificate in {path}: {reason}.")
