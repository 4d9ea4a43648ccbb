"""Settings from a config file, then HOLECARD_* variables, then flags. The later wins."""

import ipaddress
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from holecard_protocol.errors import Refusal
from holecard_protocol.files import read_toml
from holecard_protocol.options import OptionError, fold, read_options
from holecard_server.config.settings import SETTINGS, Settings
from holecard_server.config.tables import check_table, read_house_tables

_PATHS = ("store", "tls_cert", "tls_key", "password_file", "operator_key")
_NOT_PATHS = ("", "memory", "none")


def gather(
    defaults: Mapping[str, Any],
    file: Path | None,
    environment: Mapping[str, str],
    flags: Mapping[str, Any],
) -> Settings:
    """Raises `OptionError`, which says where the wrong key or value is."""
    values = dict(defaults)
    if file:
        try:
            _overlay(values, _from_file(file))
        except OptionError as error:
            raise OptionError(f"{file}: {error}") from None
    for key in (*SETTINGS, "trusted"):
        if text := environment.get(f"HOLECARD_{key.upper()}"):
            try:
                _overlay(values, _read({key: text}))
            except OptionError as error:
                raise OptionError(f"HOLECARD_{key.upper()}: {error}") from None
    _overlay(values, _read(flags))
    settings = Settings(**values)
    for table in settings.house_tables:
        try:
            check_table(table.settings, table.rules, settings)
        except Refusal as refusal:
            raise OptionError(f"{file}: house table {table.settings.name!r}: {refusal}") from None
    return settings


def _overlay(values: dict[str, Any], later: dict[str, Any]) -> None:
    if "password" in later:
        values.pop("password_file", None)  # or the earlier source would win
    values |= later


def _read(typed: Mapping[str, Any]) -> dict[str, Any]:
    plain = {}
    lists: dict[str, Any] = {}
    for key, value in typed.items():
        if fold(key) == "trusted":
            lists["trusted"] = _networks(value)
        elif fold(key) in ("house_tables", "house_table"):
            lists["house_tables"] = read_house_tables(value)
        else:
            plain[key] = value
    return read_options(plain, SETTINGS, "setting", also=("trusted", "house_tables")) | lists


def _from_file(file: Path) -> dict[str, Any]:
    try:
        values = _read(read_toml(file.read_bytes()))
    except OSError as error:
        raise OptionError(f"{error.strerror}.") from None
    for key in _PATHS:  # a service's working folder is no place to look for them
        if values.get(key, "").lower() not in _NOT_PATHS and "://" not in values[key]:
            values[key] = str(file.parent / Path(values[key]).expanduser())
    return values


def _networks(typed: object) -> tuple[Any, ...]:
    items = typed if isinstance(typed, list | tuple) else [typed]
    words = " ".join(map(str, items)).replace(",", " ").split()
    if [word.lower() for word in words] == ["none"]:
        return ()
    try:
        return tuple(str(ipaddress.ip_network(word, strict=False)) for word in words)
    except ValueError:
        raise OptionError(
            f"trusted cannot be {' '.join(words)!r:.80}: it takes networks such as 10.0.0.0/8, "
            "or none."
        ) from None
