"""Settings from a config file, then HOLECARD_* variables, then flags. The later wins."""

import ipaddress
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from holecard_protocol.errors import Refusal
from holecard_protocol.files import read_toml
from holecard_protocol.options import OptionError, about, fold, options_of, read_options
from holecard_protocol.rules import RULE_KEYS, make_rules
from holecard_protocol.table import MAX_CREDITS, MAX_SEATS, Stakes, TableSettings
from holecard_protocol.text import TABLE_NAME_CHARS, clean
from holecard_server.config.settings import SETTINGS, HouseTable, Settings
from holecard_server.engine.hosting import check_table

_PATHS = ("store", "tls_cert", "tls_key", "password_file", "operator_key")
_NOT_PATHS = ("", "memory", "none")
_Amount = Annotated[int, about("", "", ge=1, le=MAX_CREDITS)]


class _TableKeys(msgspec.Struct):
    """What a house table takes besides rules. The defaults are those of any table."""

    name: Annotated[str, about("", "")]
    mode: Annotated[Literal["free", "credits"], about("", "")]
    seats: Annotated[int, about("", "", ge=1, le=MAX_SEATS)]
    listed: Annotated[bool, about("", "")]
    decision_s: Annotated[int, about("", "", ge=0, le=3600)]
    min_bet: _Amount
    max_bet: _Amount
    starting_credits: _Amount
    rebuys: Annotated[bool, about("", "")]


_TABLE_KEYS = options_of(_TableKeys) | RULE_KEYS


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
    plain, lists = {}, {}
    for key, value in typed.items():
        if fold(key) == "trusted":
            lists["trusted"] = _networks(value)
        elif fold(key) in ("house_tables", "house_table"):
            lists["house_tables"] = _house_tables(value)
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


def _house_tables(typed: object) -> tuple[Any, ...]:
    items: list[Any] = typed if isinstance(typed, list) else [typed]
    if not all(isinstance(item, dict) for item in items):
        raise OptionError("Write each house table under a [[house_tables]] heading.")
    tables = tuple(map(_house_table, items))
    if len({table.settings.name for table in tables}) < len(tables):
        raise OptionError("Each house table needs a name of its own.")
    return tables


def _house_table(typed: dict[str, Any]) -> HouseTable:
    rules = typed.pop("rules") if isinstance(typed.get("rules"), dict) else {}
    values = read_options(typed | rules, _TABLE_KEYS, "house table's option")

    def take(keys: tuple[str, ...]) -> dict[str, Any]:
        return {key: values.pop(key) for key in keys if key in values}

    values["name"] = clean(values.get("name", ""))
    if not 0 < len(values["name"]) <= TABLE_NAME_CHARS:
        raise OptionError(f"A house table needs a name of 1 to {TABLE_NAME_CHARS} characters.")
    stakes = take(Stakes.__struct_fields__)
    mode = values.pop("mode", "credits" if stakes else "free")
    if mode == "free" and stakes:
        raise OptionError(f"A Free Play table has no {next(iter(stakes))}.")
    settings = take(TableSettings.__struct_fields__)
    settings["stakes"] = Stakes(**stakes) if mode == "credits" else None
    return HouseTable(TableSettings(**settings), make_rules(values))
