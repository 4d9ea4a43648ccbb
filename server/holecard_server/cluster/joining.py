"""From settings to a node's store, and the address at which players will be sent to it."""

import socket
from collections.abc import Callable

import msgspec

from holecard_common.address import Address, parse_address
from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError
from holecard_server.storage.postgres.store import PostgresStore


def store_for(settings: Settings, warn: Callable[[str], None]) -> PostgresStore:
    house_tables = msgspec.json.encode(settings.house_tables)
    return PostgresStore(
        settings.store, str(_address(settings, warn)), settings.lease_s, house_tables
    )


def _address(settings: Settings, warn: Callable[[str], None]) -> Address:
    tls = bool(settings.tls_cert)
    wildcards = ("all", "0.0.0.0", "::")
    if not settings.advertise:
        if settings.proxy_port:
            warn("Other nodes will send players past the proxy. Give its address as --advertise.")
        if settings.host not in wildcards:
            return Address(settings.host, settings.port, tls)
        guess = Address(socket.gethostname().lower(), settings.port, tls)
        warn(f"Players will be sent to this node as {guess}. If that is wrong, give --advertise.")
        return guess
    try:
        address = parse_address(settings.advertise)
    except ValueError as error:
        raise StartupError(f"--advertise: {error}") from None
    if address.host in wildcards:
        raise StartupError(f"--advertise must be an address that players can dial: not {address}.")
    return address._replace(tls=tls or address.tls, plain=False)
