"""A flag for each setting, for `holecard-server run` and `holecard host`."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from holecard_protocol.flags import FilePath
from holecard_protocol.options import OptionError
from holecard_server.config.settings import SETTINGS
from holecard_server.config.sources import gather

_Command = Callable[..., Any]
_FLAGGED = {key: option for key, option in SETTINGS.items() if key != "password"}
_METAVARS = {str: "TEXT", int: "N", float: "N", bool: "[yes|no]"}

config_flag = click.option(
    "--config",
    type=FilePath(dir_okay=False, path_type=Path),
    envvar="HOLECARD_CONFIG",
    help="Settings in TOML. HOLECARD_* variables override it, and flags override both.",
)


def settings_flags(**defaults: Any) -> Callable[[_Command], _Command]:
    """Adds the flags, and passes the command its `settings`."""

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def with_settings(*args: Any, config: Path | None, **given: Any) -> Any:
            flags = {key: given.pop(key) for key in (*_FLAGGED, "trusted")}
            typed = {key: value for key, value in flags.items() if value not in (None, ())}
            try:
                settings = gather(defaults, config, os.environ, typed)
            except OptionError as error:
                raise click.UsageError(str(error)) from None
            return command(*args, settings=settings, **given)

        decorated = click.option(
            "--trusted",
            multiple=True,
            metavar="CIDR",
            help="Spare these addresses the limits that would stop a load test. Repeatable; "
            "`none` behind a proxy.  [default: loopback]",
        )(with_settings)
        for key, option in reversed(_FLAGGED.items()):
            default = defaults.get(key, option.default)
            bare: dict[str, Any] = {"flag_value": "yes"} if option.type is bool else {}
            decorated = click.option(
                f"--{key.replace('_', '-')}",
                is_flag=False,
                metavar="TIME" if option.is_duration else _METAVARS[option.type],
                help=option.description + (f"  [default: {default}]" if default else ""),
                **bare,
            )(decorated)
        return config_flag(decorated)

    return decorate
