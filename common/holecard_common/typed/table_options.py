"""A table's options as one flat list, the way a form or a settings file has them.

Each is declared on its field of `TableSettings` or `Stakes`. Only `mode` is declared here: it
stands for whether the table has stakes.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec

from holecard_protocol.options import OptionError, about, options_of
from holecard_protocol.table import Stakes, TableSettings


class _Mode(msgspec.Struct):
    mode: Annotated[
        Literal["free", "credits"],
        about("Mode", "Free Play counts wins. Table Credits has bets, in this table's credits."),
    ] = "credits"


STAKES_OPTIONS = options_of(Stakes)
_OWN = options_of(TableSettings)
_CLOCK = {"decision_s": _OWN["decision_s"]}
TABLE_OPTIONS = (
    {key: option for key, option in _OWN.items() if key not in _CLOCK}
    | options_of(_Mode)
    | STAKES_OPTIONS
    | _CLOCK
)
"""In the order in which a form shows them."""


def make_settings(values: Mapping[str, Any]) -> TableSettings:
    """Settings from the keys of `TABLE_OPTIONS` that are in `values`. Raises `OptionError`.

    Without a `mode`, the table is Free Play unless it is given stakes.
    """
    checked = {key: o.check(values[key]) for key, o in TABLE_OPTIONS.items() if key in values}
    stakes = {key: checked.pop(key) for key in STAKES_OPTIONS if key in checked}
    mode = checked.pop("mode", "credits" if stakes else "free")
    if mode == "free" and stakes:
        raise OptionError(f"A Free Play table has no {next(iter(stakes))}.")
    return TableSettings(stakes=Stakes(**stakes) if mode == "credits" else None, **checked)
