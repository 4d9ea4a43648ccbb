"""Settings from a config file, then HOLECARD_* variables, then flags.

The later source wins, and only the value that wins is read and checked.
"""

import ipaddress
import re
from collections.abc import Container, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from holecard_common.files import read_small, read_toml
from holecard_common.paths import is_url, read_path
from holecard_common.typed.options import bare, find_option, option_named, read_value, unquoted
from holecard_common.typed.rule_names import is_rule
from holecard_common.typed.table_options import TABLE_OPTIONS
from holecard_protocol.errors import Refusal
from holecard_protocol.options import OptionError
from holecard_protocol.text import read_password
from holecard_server.config.settings import SETTINGS, Settings
from holecard_server.config.tables import (
    check_table,
    check_tournament,
    read_house_tables,
    read_house_tournaments,
)

_PATHS = (
    "store",
    "tls_cert",
    "tls_key",
    "password_file",
    "operator_key",
    "ssh_host_key",
    "ssh_records",
)
_NOT_PATHS = ("", "memory", ":memory:", "none")
_NETWORKS = ("trusted", "proxy_from", "plain_from")
_PASSWORDS = ("password", "password_file")
_HOSTS = ("host", "metrics_host")
_OTHER_VARIABLES = ("config", "token", "debug")
_OTHER_WORDS = dict.fromkeys(("PASS", "PWD", "PASSPHRASE", "SERVER_PASSWORD"), "PASSWORD") | {
    "TLS_CERTIFICATE": "TLS_CERT"
}
_KUBERNETES = re.compile(r"_SERVICE_(HOST|PORT)|_PORT_\d+_|=(tcp|udp)://")
_LISTS = (*_NETWORKS, "house_tables", "house_tournaments")


class _Written(NamedTuple):
    """A value that is not yet read, and where it stands."""

    value: object
    place: str = ""  # how an error about it starts
    folder: str = ""  # what a path is relative to


def gather(
    defaults: Mapping[str, Any],
    file: Path | None,
    environment: Mapping[str, str],
    flags: Mapping[str, Any],
    only: Container[str] | None = None,
) -> Settings:
    """Raises `OptionError`, which says where the wrong key or value is.

    A command that needs `only` a few settings is not stopped by the values of the others.
    """
    if only is None:
        _check_spelling(environment)
    written = _from_file(file) if file else {}
    _overlay(written, _from_variables(environment))
    _overlay(written, {key: _Written(value) for key, value in flags.items()})
    values = dict(defaults)
    for key, each in written.items():
        if only is not None and key not in only:
            continue
        try:
            values[key] = _read(key, each, environment)
        except OptionError as error:
            raise OptionError(f"{each.place}{error}{_hint(each)}") from None
    settings = Settings(**values)
    try:
        for table in settings.house_tables:
            game = f"table {table.settings.name!r}"
            check_table(table.settings, table.rules, settings)
        for tournament in settings.house_tournaments:
            game = f"tournament {tournament.settings.name!r}"
            check_tournament(tournament.settings, tournament.rules, settings)
    except Refusal as refusal:
        raise OptionError(f"{file}: house {game}: {refusal}") from None
    return settings


def _overlay(written: dict[str, _Written], later: dict[str, _Written]) -> None:
    """The two ways to give a password are one setting, so a later one replaces either."""
    if not later.keys().isdisjoint(_PASSWORDS):
        for key in _PASSWORDS:
            written.pop(key, None)
    written |= later


def _from_file(file: Path) -> dict[str, _Written]:
    written: dict[str, _Written] = {}
    try:
        with file.open("rb") as source:
            typed = read_toml(read_small(source), is_rule)
        for name, value in typed.items():
            if (key := _key(name)) in written:
                raise OptionError(f"{key} is set twice.")
            # A service's working folder is no place to look for the files that it names.
            written[key] = _Written(value, f"{file}: ", str(file.parent))
    except OSError as error:
        raise OptionError(f"{file}: {error.strerror}.") from None
    except OptionError as error:
        raise OptionError(f"{file}: {error}") from None
    return written


def _from_variables(environment: Mapping[str, str]) -> dict[str, _Written]:
    names = {key: f"HOLECARD_{key.upper()}" for key in (*SETTINGS, *_NETWORKS)}
    return {
        key: _Written(environment[name], f"{name}: ")
        for key, name in names.items()
        if environment.get(name) or (name in environment and key in (*_PASSWORDS, *_HOSTS))
    }


def _check_spelling(environment: Mapping[str, str]) -> None:
    """A variable that is nearly one of ours was meant as that. Any other is not our business."""
    keys = [key.upper() for key in (*SETTINGS, *_NETWORKS, *_OTHER_VARIABLES)]
    for name, value in environment.items():
        spelt = name.upper().replace("-", "_")
        prefix, _, rest = re.sub("^HOLECARD_*", "HOLECARD_", spelt).partition("_")
        rest = _OTHER_WORDS.get(rest, rest)
        ours = name.removeprefix("HOLECARD_") in keys
        if ours or not get_close_matches(prefix, ["HOLECARD"], cutoff=0.8):
            continue
        for key in get_close_matches(rest, keys, n=1, cutoff=0.75):
            # HOLECARD_DB_PASSWORD is about something else, as is all that Kubernetes sets.
            if not rest.endswith(f"_{key}") and not _KUBERNETES.search(f"{name}={value}"):
                raise OptionError(f"{name!r:.60} is not a setting. Did you mean HOLECARD_{key}?")


def _key(name: str) -> str:
    name = name.removeprefix("export ").removeprefix("HOLECARD_")  # copied from a shell
    for key in _LISTS:
        if bare(name) in (bare(key), bare(key).removesuffix("s")):
            return key
    if not option_named(name, SETTINGS) and (is_rule(name) or option_named(name, TABLE_OPTIONS)):
        raise OptionError(
            f"{name!r:.60} belongs to a table. Write it below a [[house_tables]] heading."
        )
    return find_option(name, SETTINGS, "setting", also=_LISTS).key


def _read(key: str, written: _Written, environment: Mapping[str, str]) -> object:
    if key in _NETWORKS:
        return _networks(key, written.value)
    if key == "house_tables":
        return read_house_tables(written.value)
    if key == "house_tournaments":
        return read_house_tournaments(written.value)
    value = read_value(SETTINGS[key], written.value)
    if key in _PASSWORDS and not (value if key == "password" else unquoted(value)):
        raise OptionError(f"{key} is empty. To let anyone play, leave it out altogether.")
    if key == "password":
        return _password(value)
    if key in _HOSTS:
        return _host(key, unquoted(value))
    if not isinstance(value, str):
        return value
    word = unquoted(value)
    if key not in _PATHS or word.lower() in _NOT_PATHS or is_url(word):
        return word
    return read_path(value, written.folder, environment)


def _host(key: str, typed: str) -> str:
    host = typed.removeprefix("[").removesuffix("]").strip()
    if not host:  # the system would take it for every address
        raise OptionError(f"{key} is empty. Give an address, or `all` for every one.")
    return "all" if host.lower() in ("all", "*") else host


def _password(typed: str) -> str:
    """No message may show it."""
    password = read_password(typed)
    if not password:
        raise OptionError("The password is nothing but spaces, which do not count.")
    if any("\ud800" <= char <= "\udfff" for char in password):
        raise OptionError("The password is not UTF-8.")
    return password


def _networks(key: str, typed: object) -> tuple[str, ...]:
    items = typed if isinstance(typed, list | tuple) else [typed]
    words = " ".join(map(unquoted, items)).replace(",", " ").split()
    if [word.lower() for word in words] == ["none"]:
        return ()
    try:
        return tuple(str(ipaddress.ip_network(word, strict=False)) for word in words)
    except ValueError:
        raise OptionError(
            f"{key} cannot be {' '.join(words)!r:.80}: it takes networks such as 10.0.0.0/8, "
            "or none."
        ) from None


def _hint(written: _Written) -> str:
    if written.place.startswith("HOLECARD_") and str(written.value).startswith("tcp://"):
        return " Kubernetes sets this variable for a Service of that name. A flag overrides it."
    return ""
