"""A flag for each setting, for `holecard-server run` and `holecard host`."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from holecard_common.flags import FilePath
from holecard_protocol.options import Option, OptionError
from holecard_server.config.settings import SETTINGS, Settings
from holecard_server.config.sources import gather

_Command = Callable[..., Any]
_FLAGGED = {key: option for key, option in SETTINGS.items() if key != "password"}
_NETWORKS = {
    "proxy_from": "Take connections to --proxy-port from these addresses alone. Repeatable.",
    "plain_from": "Take unencrypted connections from these addresses, as from loopback. "
    "Repeatable.",
    "trusted": "Spare these addresses the limits that would stop a load test. Repeatable, or "
    "`none`.  [default: loopback]",
}
_METAVARS = {str: "TEXT", int: "N", float: "N", bool: "[yes|no]"}

config_flag = click.option(
    "--config",
    type=FilePath(dir_okay=False, path_type=Path),
    envvar="HOLECARD_CONFIG",
    help="Settings in TOML. HOLECARD_* variables override it, and flags override both.",
)


def rereader() -> Callable[[], Settings]:
    """What it returns raises `OptionError`."""
    read: Callable[[], Settings] = click.get_current_context().meta[__name__]
    return read


def settings_flags(**defaults: Any) -> Callable[[_Command], _Command]:
    """Adds the flags, and passes the command its `settings`.

    `rereader` then gives a function that reads them from the same sources again.
    """

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def with_settings(*args: Any, config: Path | None, **given: Any) -> Any:
            flags = {key: given.pop(key) for key in (*_FLAGGED, *_NETWORKS)}
            typed = {key: value for key, value in flags.items() if value not in (None, ())}
            read = functools.partial(gather, defaults, config, os.environ, typed)
            click.get_current_context().meta[__name__] = read
            try:
                settings = read()
            except OptionError as error:
                raise click.UsageError(str(error)) from None
            return command(*args, settings=settings, **given)

        decorated: _Command = with_settings
        for key, text in _NETWORKS.items():
            flag = f"--{key.replace('_', '-')}"
            decorated = click.option(flag, multiple=True, metavar="CIDR", help=text)(decorated)
        for key, option in reversed(_FLAGGED.items()):
            default = defaults.get(key, option.default)
            bare: dict[str, Any] = {"flag_value": "yes"} if option.type is bool else {}
            decorated = click.option(
                f"--{key.replace('_', '-')}",
                is_flag=False,
                metavar=_metavar(option),
                help=option.description + (f"  [default: {default}]" if default else ""),
                **bare,
            )(decorated)
        return config_flag(decorated)

    return decorate


def _metavar(option: Option) -> str:
    return "TIME" if option.is_duration else "SIZE" if option.is_size else _METAVARS[option.type]
