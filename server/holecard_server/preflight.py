"""What can be checked of the settings before a server starts, and so by `run --check` too."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from holecard_server.config import keys
from holecard_server.config.certificate import Certificate
from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError
from holecard_server.net.listener import bind
from holecard_server.ssh import door as ssh_door
from holecard_server.ssh.files import host_key_path, read_host_key
from holecard_server.storage.choose import is_postgresql, sqlite_store
from holecard_server.storage.interface import Store
from holecard_server.storage.sqlite.file import check_sqlite

Warn = Callable[[str], None]
_T = TypeVar("_T")


def choose_store(settings: Settings, warn: Warn = lambda _: None) -> Store:
    """It is not yet opened. Raises `StartupError`."""
    if is_postgresql(settings.store):
        from holecard_server.cluster.joining import store_for  # a single server never imports it

        return store_for(settings, warn)
    return sqlite_store(settings)


def check_together(settings: Settings) -> None:
    """Raises `StartupError` for settings that are each right, and do not fit each other."""
    if settings.tls_key and not settings.tls_cert:
        raise StartupError("--tls-key needs --tls-cert as well.")
    if settings.proxy_port and not settings.proxy_from:
        raise StartupError(
            "--proxy-port needs --proxy-from, with the proxy's address, such as 127.0.0.1."
        )
    if settings.proxy_from and not settings.proxy_port:
        raise StartupError("--proxy-from needs --proxy-port as well.")
    if settings.ssh_port:
        ssh_door.check()
    others = {"--proxy-port": settings.proxy_port, "--ssh-port": settings.ssh_port}
    if settings.metrics_host == settings.host or settings.host in ("all", "0.0.0.0"):
        others["--metrics-port"] = settings.metrics_port
    users = {settings.port: "The game"}
    for flag, port in others.items():
        if port and users.setdefault(port, flag) != flag:
            raise StartupError(f"{users[port]} has port {port}: give {flag} another.")


async def check(settings: Settings, warn: Warn) -> None:
    """Raises `StartupError`. It writes nothing, opens no store, and takes none of the ports."""
    keys.read_password(settings)
    check_together(settings)
    if settings.tls_cert:
        Certificate().load_files(settings)
    await _check_host(settings.host, settings.port)
    if settings.metrics_port:
        await _check_host(settings.metrics_host, settings.metrics_port)
    store = choose_store(settings, warn)
    if store.path:
        check_sqlite()
        _check_writable(store.path, "store")
    if settings.ssh_port and (host_key := host_key_path(settings, store)):
        await asyncio.to_thread(_check_host_key, host_key)
    operator_key(settings, warn, _check_operator_key)


def operator_key(settings: Settings, warn: Warn, get: Callable[[Path], _T]) -> _T | None:
    """None if `admin` is off. Trouble with the default file turns it off, and stops nothing."""
    if settings.operator_key.lower() == "none":
        return None
    try:
        return get(keys.operator_key_path(settings.operator_key))
    except StartupError as error:
        if settings.operator_key:
            raise
        warn(f"{error} Until then, `admin` is off.")
        return None


async def _check_host(host: str, port: int) -> None:
    """Raises `StartupError` unless this machine can listen there."""
    listener = await bind(host, 0, named=port)
    listener.close()


def _check_operator_key(path: Path) -> None:
    if os.path.exists(path):
        keys.read_operator_key(path)
    else:
        _check_writable(path, "operator's key")


def _check_host_key(path: Path) -> None:
    if os.path.exists(path):
        read_host_key(path)  # it waits for a process, which is why this runs in a thread
    else:
        _check_writable(path, "ssh host key")


def _check_writable(path: Path, what: str) -> None:
    """The server makes the file, and its folders, if they are missing."""
    there = next(each for each in (path, *path.absolute().parents) if os.path.exists(each))
    if there.is_dir() == (there == path):
        problem = "is a folder" if there == path else "is no folder"
        raise StartupError(f"Cannot use {path} as the {what}: {there} {problem}.")
    if not os.access(there, os.W_OK):
        raise StartupError(f"Cannot use {path} as the {what}: this user cannot write to {there}.")
